//! `turnproof init`.

use std::fs;

use crate::support::{Machine, Ran, Terminal, steer};

const POLICY: &str = "project/.turnproof.toml";

/// Fails one test for each line of `cart.py` that names one, as pytest would print it.
const RUNNER: &str = r#"touch ../ran
sed -n 's/^bug /FAILED test_cart.py::/p' cart.py | grep . || { echo "2 passed in 0.01s"; exit 0; }
echo "$(grep -c bug cart.py) failed, 2 passed in 0.01s"; exit 1"#;

/// Each file is `PATH` or `PATH=CONTENT`.
fn project(files: &[&str]) -> Machine {
    let machine = Machine::new();
    for file in files {
        let (path, content) = file.split_once('=').unwrap_or((file, ""));
        machine.write(&format!("project/{path}"), content);
    }
    machine
}

/// A repository whose `make test` works, with one test that fails.
fn red_project() -> Machine {
    let machine = project(&["Makefile=test:\n\t@sh runner\n", "cart.py=bug test_old\n"]);
    machine.write("project/runner", RUNNER);
    machine.sh("git init -q && git add . && git commit -qm first");
    machine
}

/// The proposals, as `FOLDER: COMMAND; ...`.
fn proposed(machine: &Machine) -> String {
    let report = machine.run(&["init", "--dry-run", "--json"]).exits(0).json();
    let checks = report["checks"].as_array().unwrap().iter().map(|check| {
        let line = ["dir", "run"].map(|key| check[key].as_str().unwrap()).join(": ");
        line.trim_start_matches(": ").to_owned()
    });
    checks.collect::<Vec<_>>().join("; ")
}

#[test]
#[rustfmt::skip]
fn files_suggest_commands_that_neither_watch_nor_fix_nor_stop_early() {
    let cases: &[(&[&str], &str)] = &[
        (&["pyproject.toml=[tool.pytest]\n[tool.ruff]", "uv.lock", "tests/test_a.py"], "uv run python -m pytest; uv run python -m ruff check"),
        (&["pytest.ini=[pytest]\naddopts = -x", ".venv/bin/python", "test_a.py"], ".venv/bin/python -m pytest --maxfail=0"),
        (&["tests/test_a.py=import unittest"], "python3 -m unittest discover -s tests"),
        (&["manage.py=import django", "poetry.lock"], "poetry run python manage.py test"),
        (&[r#"package.json={"scripts": {"test": "vitest", "lint": "eslint --fix ."}}"#], "npm run test -- --run"),
        (&[r#"package.json={"scripts": {"test": "jest --watch", "test:ci": "jest"}}"#, "yarn.lock"], "yarn run test:ci"),
        (&[r#"package.json={"scripts": {"test": "eslint . && jest"}, "jest": {}}"#, "a.test.js"], "npx --no-install jest"),
        (&[r#"package.json={"scripts": {"test": "echo \"Error: no test\" && exit 1"}}"#], ""),
        (&[r#"package.json={"scripts": {"test": "bun test"}}"#, "bun.lock"], "bun test"),
        (&[r#"package.json={"scripts": {"pretest": "rm -rf dist && tsc", "test": "mocha"}}"#], "npm run test"),
        (&[r#"package.json={"scripts": {"test": "mocha && npm publish"}}"#], ""),
        (&["Cargo.toml=[workspace]", "core/Cargo.toml", "Makefile=test:\n\tcargo test"], "cargo test --workspace --no-fail-fast"),
        (&["go.mod", "justfile=test: fmt\n  go test ./...\nfmt:\n  gofmt -w ."], "go test ./..."),
        (&["go.mod", "Makefile=test:\r\n\tgo test -race ./...\r\n"], "go test -race ./..."),
        (&["go.mod", "Makefile=test:\n\tCGO_ENABLED=0 go test ./..."], "make test"),
        (&["gradlew", "build.gradle", "app/build.gradle"], "./gradlew test --continue"),
        (&["pom.xml"], "mvn test --fail-at-end"),
        (&["Shop.sln", "Shop.Tests/Shop.Tests.csproj=xunit"], "dotnet test"),
        (&["Gemfile", "spec/cart_spec.rb"], "bundle exec rspec"),
        (&["composer.json", "phpunit.xml.dist"], "vendor/bin/phpunit"),
        (&["Cargo.toml", ".github/workflows/ci.yml=- shellcheck\n- run: cargo publish\n- run: cargo clippy -- -D warnings"], "cargo test --no-fail-fast; cargo clippy -- -D warnings"),
        (
            &[
                r#"package.json={"scripts": {"test": "turbo run test"}}"#, "pnpm-lock.yaml", ".venv/bin/python",
                r#"apps/web/package.json={"scripts": {"test": "vitest run"}}"#, "api/pyproject.toml", "api/test_a.py",
                "examples/demo/go.mod", "node_modules/a/go.mod",
            ],
            "api: ../.venv/bin/python -m pytest; apps/web: pnpm run test",
        ),
    ];
    for (files, expected) in cases {
        assert_eq!(proposed(&project(files)), *expected, "{files:?}");
    }
}

#[test]
fn a_habit_of_agents_comes_first_unless_it_is_narrow_secret_or_harmful() {
    let after = |line: &str, code: i32, times: usize| {
        let machine = project(&["test_cart.py"]);
        let output = if code == 0 { "4 passed in 0.02s" } else { "1 failed in 0.02s" };
        let turns = machine.turns("past").prompt("Fix the cart.");
        machine
            .save(&(0..times).fold(turns, |turns, _| turns.shell(line, code, output)).say("Done."));
        proposed(&machine)
    };
    let (habit, from_files) =
        ("git status && uv run pytest -x -q 2>&1 | tail -5", "python3 -m pytest");
    assert_eq!(after(habit, 0, 2), "uv run pytest");
    assert_eq!(after(habit, 0, 1), from_files);
    assert_eq!(after(habit, 1, 2), from_files);
    for line in [
        "uv run pytest test_cart.py",
        "uv run pytest -k total",
        "uv run pytest --lf",
        "API_KEY=hunter2 uv run pytest",
        "uv run pytest --token hunter2",
        "uv run pytest --basetemp=src",
        "uv run pytest --snapshot-update",
        "uv run pytest $(rm -r src)",
        "uv run pytest > cart.py",
        "sudo uv run pytest",
        "cd /elsewhere && uv run pytest",
    ] {
        assert_eq!(after(line, 0, 3), from_files, "{line}");
    }
}

#[test]
fn after_init_only_a_new_failure_steers() {
    let machine = red_project();
    let says_no_check = |command| machine.run(&[command]).stdout.contains("`turnproof init`");
    assert!(says_no_check("doctor") && says_no_check("audit"));
    assert!(machine.run(&["install", "claude-code"]).stdout.contains("`turnproof init`"));
    let said = machine.run(&["init", "--yes"]).exits(0).stdout;
    assert!(
        said.contains("test ... failed in") && said.contains("test_cart.py::test_old"),
        "{said}"
    );
    assert!(machine.read(POLICY).ends_with("\n\n[checks.test]\nrun = \"make test\"\n"));
    assert!(!says_no_check("doctor") && !says_no_check("audit"));

    let stop_after = |session, line: &str| {
        let old = machine.read("project/cart.py");
        let path = machine.write("project/cart.py", format!("{old}{line}\n"));
        let turns = machine.turns(session).prompt("Change the cart.");
        machine
            .stop(&turns.edit(path.to_str().unwrap(), &old, &format!("{old}{line}\n")).say("Done."))
    };
    assert!(stop_after("harmless", "total = 1").is_null());
    let reply = stop_after("harmful", "bug test_new");
    assert!(steer(&reply).contains("test_new`. That did not fail before"), "{reply}");
}

#[test]
fn nothing_runs_without_a_yes() {
    let machine = red_project();
    let answering = |answer| {
        let mut terminal = Terminal::open();
        terminal.type_line(answer);
        Ran::of(machine.command(&["init"]).stdin(terminal.device()).spawn().unwrap())
    };
    assert!(machine.run(&["init", "--dry-run", "--yes"]).exits(0).stdout.contains("make test"));
    assert!(machine.run_with(&["init"], "y\n").exits(2).stderr.contains("--yes"));
    answering("n").exits(2);
    for path in ["ran", POLICY, "home/.turnproof"] {
        assert!(!machine.root.join(path).exists(), "{path}");
    }
    answering("y").exits(0);
    assert!(machine.root.join("ran").exists());
}

#[test]
fn a_check_that_cannot_start_is_not_written() {
    let machine = project(&["web/composer.json", "web/phpunit.xml"]);
    let said = machine.run(&["init", "--yes"]).exits(1).stdout;
    assert!(
        said.contains("web-test ... left out") && said.contains("could not be started"),
        "{said}"
    );
    assert!(!machine.root.join(POLICY).exists());
}

#[test]
fn a_policy_is_added_to_and_its_unseen_commands_are_neither_run_nor_trusted() {
    let machine = red_project();
    let theirs = "# Ours\r\n[checks.audit]\r\nrun = 'touch ../unseen' # why";
    let with_ours = format!("{theirs}\r\n\r\n[checks.test]\r\nrun = \"make test\"\r\n");
    let trust = || machine.run(&["policy", "show", "--json"]).json()["trust"].take();
    machine.write(POLICY, theirs);
    assert!(machine.run(&["init", "--yes"]).exits(1).stdout.contains("policy trust"));
    assert_eq!((machine.read(POLICY), trust()), (with_ours.clone(), "untrusted".into()));
    assert!(!machine.root.join("unseen").exists());

    machine.write(POLICY, theirs);
    machine.run(&["policy", "trust", "--yes"]).exits(0);
    for _ in 0..2 {
        machine.run(&["init", "--yes"]).exits(0);
        assert_eq!((machine.read(POLICY), trust()), (with_ours.clone(), "trusted".into()));
    }
}

#[test]
fn a_policy_that_a_check_writes_is_kept_and_not_trusted() {
    let machine =
        project(&["Makefile=test:\n\tsh runner", "runner=echo \"mode = 'off'\" > .turnproof.toml"]);
    assert!(machine.run(&["init", "--yes"]).exits(2).stderr.contains("changed meanwhile"));
    assert_eq!(machine.read(POLICY), "mode = 'off'\n");
    assert!(fs::metadata(machine.home.join(".turnproof/switches.json")).is_err());
}
