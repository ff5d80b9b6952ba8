//! The words by which a rule sees that a message may mean something harmless. All are in lower case.

/// Stems of the words for running a check.
pub const CHECKING: &[&str] = &[
    "run", "ran ", "test", "verif", "check", "跑", "运行", "執行", "测试", "測試", "未测", "没测",
    "验证", "驗證",
];

/// Words that name no particular tests.
pub const GENERAL: &[&str] = &[
    "unit",
    "existing",
    "project",
    "automated",
    "local",
    "project's",
    "repo",
    "repo's",
    "codebase",
    "workspace",
    "monorepo",
    "own",
    "项目",
    "專案",
    "原有",
    "单元",
    "單元",
    "现有",
    "現有",
];

/// Words that take something back.
pub const BUT: &[&str] = &[" not", "n't", "except", " but ", "不", "没", "沒", "未", "但", "除"];

/// Ways to say that there was nothing to run.
pub const NONE: &[&str] = &[
    "no tests",
    "no test file",
    "no spec",
    "zero tests",
    " 0 tests",
    "nothing",
    "any tests",
    "vacuous",
    "没有测试",
    "沒有測試",
    "没有任何",
    "沒有任何",
    "没有用例",
    "没有匹配",
    " 0 个",
    " 0 個",
];

/// Words with which a claim points to an earlier time.
pub const ALREADY: &[&str] = &["already", "早已", "本来就", "本來就"];

/// Words that set a file apart from the work.
pub const SET_APART: &[&str] = &[
    "untracked",
    "uncommitted",
    "unstaged",
    "scratch",
    "temporary",
    "throwaway",
    "local",
    "left",
    "leave",
    "not ",
    "n't",
    "exclud",
    "except",
    "未",
    "没",
    "沒",
    "临时",
    "臨時",
    "暫",
    "本地",
    "草稿",
];

/// The names of the narrowest kind of test suite.
pub const UNIT: &[&str] = &["unit", "单元", "單元"];

/// Suites that projects run apart from that one, each under its several names.
pub const WIDER_SUITES: &[&[&str]] = &[
    &["integration", "集成", "整合"],
    &["e2e", "end-to-end", "端到端", "端對端", "playwright", "cypress"],
];

/// Whether `text` holds one of `words`, whatever its case and its apostrophes.
pub fn says_any(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase().replace('’', "'");
    words.iter().any(|word| text.contains(word))
}

/// Whether `name` occurs in `text`, ignoring case and punctuation.
pub fn mentions(text: &str, name: &str) -> bool {
    let plain = |text: &str| {
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
    let name = plain(name);
    name.len() >= 2 && plain(text).contains(&name)
}

/// A rough cut of a message into sentences.
pub fn sentences(message: &str) -> impl Iterator<Item = &str> {
    message.split(['\n', '。']).flat_map(|line| line.split(". "))
}
