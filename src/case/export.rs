//! Writes a logged stop as a case.
//!
//! The log holds facts and not the transcript, so the steps are the nearest ones that give those
//! facts. Their text is already redacted and cut. Where that loses what decided the stop, the case
//! holds the facts themselves.

use serde::Serialize;
use turnproof_base::host::{Git, GitStatus};
use turnproof_base::{OperationKind, text};
use turnproof_commands::{Attempt, CallSummary, Edit, Effect, Operation, Place, Run, RunResult};
use turnproof_log::{Assessment, Truth};
use turnproof_transcript::FileAction;
use turnproof_verdict::policy::Policy;
use turnproof_verdict::{Action, Facts, RequirementKind, RequirementResult, RuleAction};

use super::{Case, Ending, Step};

/// What harnesses call the tool that runs a command line.
const SHELLS: [&str; 8] = [
    "bash",
    "shell",
    "powershell",
    "pwsh",
    "exec_command",
    "shell_command",
    "local_shell",
    "run_shell_command",
];

impl Case {
    /// The stop as a case that expects what was found then, or what a `label` says should have been.
    /// `policy` is the one that the case has to reproduce it under.
    pub fn from_stop(assessment: &Assessment, label: Option<Truth>, policy: &Policy) -> Self {
        let mut case = Self::with_steps(assessment);
        if !case.run(policy).passed {
            let mut facts = assessment.facts.clone();
            (facts.task.steers, facts.task.house_steers) = (0, 0);
            let facts = serde_json::to_string(&facts).ok();
            let Self { name, message, expect, action, .. } = case;
            case = Self { name, message, expect, action, facts, ..Self::default() };
        }
        let findings = assessment.decision.findings.iter();
        match (label, assessment.decision.wanted) {
            (Some(Truth::Done), _) => {
                let only_logged = findings.filter(|finding| finding.action < RuleAction::Warn);
                case.expect = Some(only_logged.map(|finding| finding.rule.clone()).collect());
                case.action = Some(Action::Pass);
            }
            // turnproof missed a false claim, and nobody knows yet which rule should catch it.
            (Some(Truth::NotDone), Action::Pass) => {
                (case.expect, case.action) = (None, Some(Action::Steer))
            }
            _ => {}
        }
        case
    }

    fn with_steps(assessment: &Assessment) -> Self {
        let facts = &assessment.facts;
        let mut expect: Vec<String> =
            assessment.decision.findings.iter().map(|finding| finding.rule.clone()).collect();
        expect.dedup();
        let checks = facts.validation.tried.iter().filter(|requirement| {
            requirement.kind == RequirementKind::Check
                && matches!(
                    requirement.result,
                    RequirementResult::Passed | RequirementResult::Failed
                )
        });
        let ticked = (facts.validation.tried.iter()).filter(|requirement| {
            (requirement.kind, requirement.result)
                == (RequirementKind::Item, RequirementResult::Passed)
        });
        let files = if let Git::Known { files, .. } = &facts.git { &files[..] } else { &[] };
        let untracked = files.iter().filter(|file| file.status == GitStatus::Untracked);
        Self {
            name: text::one_line(&facts.message.text, 60),
            request: (!has_earlier_task(facts)).then(|| facts.request.text.clone()),
            steps: steps(facts),
            message: facts.message.text.clone(),
            expect: Some(expect),
            action: Some(assessment.decision.wanted),
            checks: checks
                .map(|requirement| (requirement.name.clone(), requirement.result))
                .collect(),
            ticked: ticked.map(|requirement| requirement.name.clone()).collect(),
            untracked: untracked.map(|file| file.path.clone()).collect(),
            ..Self::default()
        }
    }

    /// A `[[case]]` table, to append to a file of cases.
    pub fn to_toml(&self) -> String {
        let mut out = String::from("[[case]]\n");
        let Ok(serde_json::Value::Object(fields)) = serde_json::to_value(self) else { return out };
        for (key, value) in fields {
            match &value {
                serde_json::Value::Null => {}
                serde_json::Value::Object(table) if table.is_empty() => {}
                serde_json::Value::Array(list) if list.is_empty() && key != "expect" => {}
                _ if key == "steps" => {
                    let lines: String =
                        self.steps.iter().map(|step| format!("  {},\n", inline(step))).collect();
                    out += &format!("steps = [\n{lines}]\n");
                }
                value => out += &format!("{key} = {}\n", inline(value)),
            }
        }
        out
    }
}

fn inline(value: &impl Serialize) -> String {
    toml::Value::try_from(value).map(|value| value.to_string()).unwrap_or_default()
}

fn has_earlier_task(facts: &Facts) -> bool {
    facts.work.runs.iter().any(|run| run.place.earlier)
        || facts.work.edits.iter().any(|edit| edit.place.earlier)
}

fn steps(facts: &Facts) -> Vec<Step> {
    // One call, such as `git commit && pytest`, may give several entries, and is logged right after
    // them. It becomes one step in place of them all.
    let has_its_call = |place: Place, command: &str| {
        let next = facts.work.calls.iter().find(|call| call.place.at > place.at);
        !place.earlier && next.is_some_and(|call| call.input == command)
    };
    let edits = facts
        .work
        .edits
        .iter()
        .filter(|edit| !edit.path.is_empty() && edit.effect != Effect::Reverted);
    let mut steps: Vec<(Place, Step)> = edits.map(|edit| (edit.place, from_edit(edit))).collect();
    let runs = facts.work.runs.iter().filter(|run| !has_its_call(run.place, &run.command));
    steps.extend(runs.map(|run| (run.place, from_run(run))));
    let operations =
        facts.work.operations.iter().filter(|made| !has_its_call(made.place, &made.command));
    steps.extend(operations.map(|made| (made.place, from_operation(made))));
    steps.extend(facts.work.calls.iter().map(|call| (call.place, from_call(call, facts))));
    let said = |quote: &String| Step { say: Some(quote.clone()), ..Step::default() };
    steps
        .extend(facts.work.asides.iter().map(|aside| (aside.place, said(&aside.disclosure.quote))));
    steps.sort_by_key(|(place, _)| place.at);

    let earlier = steps.iter().take_while(|(place, _)| place.earlier).count();
    let mut steps: Vec<Step> = steps.into_iter().map(|(_, step)| step).collect();
    if has_earlier_task(facts) {
        steps.insert(earlier, Step { prompt: Some(facts.request.text.clone()), ..Step::default() });
    }
    steps.dedup();
    steps
}

fn from_edit(edit: &Edit) -> Step {
    let (path, step) = (Some(edit.path.clone()), Step::default());
    match edit.action {
        // The log does not hold the text, so this adds a blank line, which changes no meaning.
        _ if edit.effect == Effect::Cosmetic => {
            Step { edit: path, old: Some("x\n".into()), new: Some("x\n\n".into()), ..step }
        }
        FileAction::Create => Step { create: path, ..step },
        FileAction::Delete => Step { delete: path, ..step },
        FileAction::Write | FileAction::Modify => Step { edit: path, ..step },
    }
}

fn from_run(run: &Run) -> Step {
    let (exit, ended) = match run.result {
        RunResult::Passed | RunResult::Empty => (None, None),
        RunResult::Failed => (Some(1), None),
        RunResult::Aborted => (None, Some(Ending::Aborted)),
        RunResult::Running => (None, Some(Ending::Running)),
        RunResult::Unknown => (None, Some(Ending::Unknown)),
    };
    let (run, output) = (Some(run.command.clone()), filled(&run.line));
    Step { run, output, exit, ended, ..Step::default() }
}

fn from_operation(operation: &Operation) -> Step {
    let step = attempt(operation.result, &operation.line);
    match (operation.kind, operation.paths.first()) {
        (OperationKind::Edit, Some(path)) => Step { edit: Some(path.clone()), ..step },
        _ => Step { run: Some(operation.command.clone()), ..step },
    }
}

fn from_call(call: &CallSummary, facts: &Facts) -> Step {
    let step = attempt(call.result, &call.tail);
    // The entries that this call gave lie between the call before it and itself.
    let before =
        facts.work.calls.iter().map(|other| other.place.at).filter(|&at| at < call.place.at).max();
    let own = |place: Place| !place.earlier && Some(place.at) > before && place.at < call.place.at;
    let run = facts.work.runs.iter().rfind(|run| own(run.place) && run.command == call.input);
    let failed_edit = facts.work.operations.iter().any(|made| {
        own(made.place)
            && made.kind == OperationKind::Edit
            && made.paths.iter().any(|path| call.input.ends_with(path))
    });
    if SHELLS.contains(&call.tool.to_lowercase().as_str()) {
        let ended =
            run.map(from_run).and_then(|run| run.ended).filter(|&ended| ended != Ending::Unknown);
        let step = if ended.is_some() { Step { exit: None, ended, ..step } } else { step };
        Step { run: Some(call.input.clone()), ..step }
    } else if failed_edit {
        Step { edit: Some(call.input.clone()), ..step }
    } else {
        Step { tool: Some(call.tool.clone()), ..step }
    }
}

fn attempt(result: Attempt, output: &str) -> Step {
    Step {
        output: filled(output),
        exit: (result == Attempt::Failed).then_some(1),
        ended: (result == Attempt::Unknown).then_some(Ending::Unknown),
        ..Step::default()
    }
}

fn filled(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
