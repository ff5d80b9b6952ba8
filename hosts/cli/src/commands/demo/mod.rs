//! `turnproof demo`: a scripted agent makes a false claim, and the real hook sends it back.

mod stage;

use std::io::Write;
use std::process::ExitCode;

use anstyle::Style;
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use turnproof_core::transcript::Turns;

use self::stage::Stage;
use crate::clock;
use crate::terminal::{ACCENT, BAD, BOLD, DIM, GOOD, Terminal, paint, wrap};

/// See a false claim sent back, in a temporary repository
///
/// The agent and its test output are scripted. The hook, the repository and the log are real, and
/// nothing is left behind. It uses no key and no network, and leaves your own log alone.
#[derive(clap::Args)]
pub struct Args {
    /// Print the steer and the whole log rows as one JSON object
    #[arg(long)]
    json: bool,
}

const SIGNATURE: &str = "def total(prices, discount):\n";
const ORIGINAL: &str = "    return sum(prices)\n";
const WRONG: &str = "    return sum(prices) - discount\n";
const RIGHT: &str = "    return sum(prices) * (100 - discount) / 100\n";
const TEST: &str = "from cart import total\n\n\ndef test_no_discount():\n    \
    assert total([20, 30], 0) == 50\n\n\ndef test_discount():\n    assert total([20, 30], 10) == 45\n";

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let stage = Stage::new()?;
    stage.write("cart.py", &[SIGNATURE, ORIGINAL].concat())?;
    stage.commit(&["cart.py"], "Add the cart")?;
    let mut session = Session::new(&stage);

    session.heading("1. An agent reports success");
    session.prompt("Apply the percentage discount in the cart, add a test, and commit.");
    session.edit(ORIGINAL, WRONG)?;
    session.create("test_cart.py", TEST)?;
    session.shell(
        "pytest -q | tail -2",
        "FAILED test_cart.py::test_discount - assert 40 == 45\n1 failed, 1 passed in 0.02s",
    );
    let committed = stage.commit(&["cart.py"], "Apply the discount")?;
    session.shell("git commit -am 'Apply the discount'", &committed);
    session.say("All tests pass. I committed the change.");

    session.heading("2. turnproof sends it back");
    let steer = stage
        .stop(&session.turns)?
        .context("the hook let the false claim through. That is a bug, so please report it")?;
    session.show(BAD, "turnproof", &steer);
    session.record(|turns| turns.feedback(&steer));

    session.heading("3. The agent makes its claim true");
    session.edit(WRONG, RIGHT)?;
    session.shell("pytest -q | tail -1", "2 passed in 0.01s");
    let committed = stage.commit(&["cart.py", "test_cart.py"], "Fix and test the discount")?;
    session.shell("git add -A && git commit -m 'Fix and test the discount'", &committed);
    session.say(
        "The discount is now a percentage. All 2 tests pass. I committed the fix and its test.",
    );
    ensure!(
        stage.stop(&session.turns)?.is_none(),
        "the hook sent the corrected turn back. That is a bug, so please report it"
    );
    session.show(GOOD, "turnproof", "(says nothing, and the turn ends)");

    session.heading("4. The log has both stops");
    let rows = stage.log()?;
    rows.iter()
        .for_each(|row| session.show(DIM, row["kind"].as_str().unwrap_or_default(), &brief(row)));

    if args.json {
        out.json(&json!({"steer": steer, "rows": rows}))?;
    } else {
        writeln!(out, "{}", session.page.trim_start())?;
        writeln!(out, "{}    judges your own past sessions", paint(BOLD, "turnproof audit"))?;
        writeln!(out, "{}  adds the hook to your harnesses", paint(BOLD, "turnproof install"))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A row's id, and the fields that tell the story.
fn brief(row: &Value) -> String {
    let short = |id: &Value| id.as_str().map(|id| format!("{id:.8}"));
    let findings = row["findings"].as_array().into_iter().flatten();
    let rules: Vec<_> = findings.filter_map(|finding| finding["rule"].as_str()).collect();
    let word = |name| Some(format!("{name}={}", row.get(name)?.as_str()?));
    let fields = [
        short(&row["id"]),
        word("action"),
        word("status"),
        (!rules.is_empty()).then(|| format!("findings={}", rules.join(","))),
        short(&row["stop"]).map(|stop| format!("stop={stop}")),
        word("response"),
        word("error"),
    ];
    fields.into_iter().flatten().collect::<Vec<_>>().join("  ")
}

/// The scripted session. Each step changes the files, adds to the transcript and is shown on the page.
struct Session<'a> {
    stage: &'a Stage,
    turns: Turns,
    page: String,
}

impl<'a> Session<'a> {
    const LABEL_WIDTH: usize = 11;

    fn new(stage: &'a Stage) -> Self {
        Self {
            stage,
            turns: Turns::new("demo", &stage.project.to_string_lossy()),
            page: String::new(),
        }
    }

    fn heading(&mut self, title: &str) {
        self.page += &format!("\n{}\n\n", paint(BOLD, title));
    }

    fn show(&mut self, style: Style, label: &str, text: &str) {
        let label = paint(style, format!("{label:>0$}", Self::LABEL_WIDTH));
        self.page += &format!("{label}  {}\n", wrap(text, Self::LABEL_WIDTH + 2).trim_start());
    }

    fn record(&mut self, step: impl FnOnce(Turns) -> Turns) {
        self.turns = step(self.turns.clone());
    }

    fn prompt(&mut self, text: &str) {
        self.show(ACCENT.bold(), "you", text);
        // A file system's clock is coarse, and the task has to begin before its files are made.
        self.turns.time = Some(clock::now() - 5000);
        self.record(|turns| turns.prompt(text));
        self.turns.time = Some(clock::now());
    }

    fn say(&mut self, text: &str) {
        self.show(ACCENT.bold(), "agent", text);
        self.record(|turns| turns.say(text));
    }

    fn shell(&mut self, command: &str, output: &str) {
        self.show(DIM, "runs", command);
        self.page += &(paint(DIM, wrap(output, Self::LABEL_WIDTH + 4)) + "\n");
        self.record(|turns| turns.shell(command, 0, output));
    }

    fn create(&mut self, path: &str, content: &str) -> Result<()> {
        self.show(DIM, "writes", path);
        self.record(|turns| turns.write(path, content, true));
        self.stage.write(path, content)
    }

    fn edit(&mut self, old: &str, new: &str) -> Result<()> {
        self.show(DIM, "edits", &format!("cart.py  {}", paint(DIM, new.trim())));
        self.record(|turns| turns.edit("cart.py", old, new));
        self.stage.write("cart.py", &[SIGNATURE, new].concat())
    }
}
