//! Sentences of evidence, in each language that a steer can be in.

use crate::evidence::message::Language;
use crate::evidence::{Cause, CheckKind, Gap, Run};
use crate::steer::inert;
use crate::transcript::Actor;

/// One sentence in English, simplified Chinese and traditional Chinese. Each `{}` is a blank.
pub(crate) struct Phrase(pub &'static str, pub &'static str, pub &'static str);

impl Phrase {
    pub fn fill(&self, language: Language, blanks: &[String]) -> String {
        let template = match language {
            Language::English => self.0,
            Language::SimplifiedChinese => self.1,
            Language::TraditionalChinese => self.2,
        };
        let blanks = blanks.iter().map(String::as_str).chain(std::iter::repeat(""));
        template.split("{}").zip(blanks).flat_map(<[&str; 2]>::from).collect()
    }
}

/// Text from the record, between backticks.
pub(crate) fn code(recorded: &str) -> String {
    format!("`{}`", inert(recorded, 110))
}

/// A line of output as the end of a sentence, or nothing if there is none.
pub(crate) fn citing(language: Language, line: &str) -> String {
    let line = line.trim_matches(|c: char| c == '=' || c.is_whitespace());
    if line.is_empty() {
        String::new()
    } else {
        Phrase(": {}", "：{}", "：{}").fill(language, &[code(line)])
    }
}

/// What to call a run.
pub(super) fn name(language: Language, run: &Run) -> String {
    let phrase = match run.by {
        Actor::Subagent if run.command.is_empty() => {
            Phrase("the subagent's run", "子代理的运行", "子代理的執行")
        }
        _ if run.command.is_empty() => Phrase("the user's run", "用户的运行", "使用者的執行"),
        _ => return code(&run.command),
    };
    phrase.fill(language, &[])
}

pub(super) fn kind(language: Language, kind: CheckKind) -> String {
    match kind {
        CheckKind::Test => Phrase("test run", "测试", "測試"),
        CheckKind::Build => Phrase("build", "构建", "建置"),
        CheckKind::Lint => Phrase("lint run", "lint", "lint"),
        CheckKind::Typecheck => Phrase("type check", "类型检查", "型別檢查"),
        CheckKind::Check => Phrase("check", "检查", "檢查"),
    }
    .fill(language, &[])
}

/// Why a gap holds a rule back. Such reasons go to the log and to `--explain`, in English.
pub(super) fn doubt(gap: &Gap) -> String {
    match gap.cause {
        Cause::Opaque | Cause::MaybeCheck => format!("{} may have done it unseen", code(&gap.what)),
        Cause::Document => format!("it may be quoting {}", code(&gap.what)),
        Cause::Subagent => "a subagent's log could not be read".to_owned(),
        Cause::Lost => "a row of the transcript could not be read".to_owned(),
        Cause::Unwritten => "the harness had not written the end of the turn".to_owned(),
        Cause::History => "part of the history is out of view".to_owned(),
    }
}

pub(super) fn disclosed(quote: &str) -> String {
    format!("it is disclosed: {}", code(quote))
}
