use super::*;

#[test]
fn a_pass_can_prove_more_than_its_kind() {
    let rows = [
        ("cargo test", "Test [Build, Typecheck]"),
        ("cargo test --no-run", "Build [Typecheck]"),
        ("go vet ./...", "Lint [Build, Typecheck]"),
        ("tsc", "Typecheck [Build]"),
        ("mvn package", "Test [Build, Typecheck]"),
        ("mvn package -DskipTests", "Build [Typecheck]"),
        ("mvn package -DskipTests=false", "Test [Build, Typecheck]"),
        ("gradle build -x test", "Build [Typecheck]"),
        ("dotnet test --no-build", "Test []"),
        ("make lint test", "Test [Lint]"),
        ("pytest", "Test []"),
    ];
    assert_rows(&rows, |line| match &parse(line).steps[0].role {
        Role::Check(check) => format!("{:?} {:?}", check.kind, check.implies),
        role => format!("{role:?}"),
    });
}

#[test]
fn look_alikes_run_nothing() {
    for line in [
        "pytest --co -q",
        "npm test -- --listTests",
        "npx tsc --version",
        "cargo test --help",
        "cargo test -- --list",
        "go test -list . ./...",
        "vitest list",
        "make -n test",
        "gradle test --dry-run",
        "which pytest",
        "pip show pytest",
        "python -m pip list",
        "npm run",
        "git push --dry-run",
        "kubectl apply --dry-run=client -f a.yml",
        "source .venv/bin/activate",
        "prettier a.js",
    ] {
        assert_eq!(describe(&parse(line)), "Inert", "{line}");
    }
}

#[test]
fn every_tool_is_reached_by_its_own_name() {
    for tool in super::super::programs::tools::all() {
        let verifies = tool.verifies.map(|flags| flags.iter().next());
        let script = parse(&format!("{} {}", tool.name, verifies.flatten().unwrap_or_default()));
        match &script.steps[0].role {
            Role::Check(check) => assert_eq!(check.tool, Some(tool.name)),
            // A formatter that cannot verify is never a check.
            _ => assert_eq!(verifies, Some(None), "{}", tool.name),
        }
    }
}

#[test]
fn wrappers_are_taken_off() {
    for wrapper in [
        "A=1 B='x y'",
        "env -u A B=1",
        "timeout -k 5 60s nice -n 5",
        "sudo -u app -E",
        "xvfb-run -a",
        "/usr/bin/time -f %e",
        "uv run --with x --frozen",
        "uv run python3.12 -W error -m",
        "poetry run coverage run --source app -m",
        "conda run -n base",
        "npx -y",
        "pnpm exec",
        "yarn",
        "bundle exec",
        "docker run --rm -v .:/app -e A=1 image",
        "docker compose -f ci.yml exec -T web",
        "kubectl exec pod -c app --",
        "doppler run -p app -c dev --",
        "rtk",
        "mise exec python@3 --",
        "nix develop .#ci -c",
        "ssh -p 22 host",
        "with-secrets",
        "./in-sandbox --profile a -x b --",
    ] {
        let script = parse(&format!("{wrapper} pytest -q"));
        assert_eq!(describe(&script), "Test(pytest)", "{wrapper}");
        assert_eq!(script.steps[0].words, ["pytest", "-q"], "{wrapper}");
    }
}

#[test]
fn powershell_and_windows_paths_are_read() {
    let rows = [
        (r".\gradlew.bat test", "Test(gradle)"),
        (r#"& "C:\my env\pytest.exe" tests\unit"#, "Test(pytest) tests/unit"),
        ("npm test 2>&1 | Select-Object -Last 5", "Test() >Tail, Inert"),
        (
            r"Set-Location C:\app; $env:CI = 'true'; pytest",
            "Inert, Inert in C:/app, Test(pytest) in C:/app",
        ),
        ("$out = pytest 2>&1", "Test(pytest)"),
        ("pytest *> $null", "Test(pytest) >Discarded"),
        ("if (Test-Path a) { pytest }", "Inert >Filtered, Test(pytest) >Filtered, Inert"),
        (r"Remove-Item -Recurse src\old", "Edit [Delete src/old]"),
        ("@'\npytest\n'@ | Set-Content a.txt", "Echo >Filtered, Edit [Write a.txt]"),
        ("cmd /c \"npm test\"", "Test()"),
    ];
    assert_rows(&rows, |line| describe(&Script::parse(line, Dialect::PowerShell, &[])));
}

#[test]
fn the_policy_can_name_test_commands() {
    let declared = ["./go.sh all".to_owned(), "make".to_owned(), String::new()];
    let rows = [
        ("timeout 5 ./go.sh all -v", "Test()"),
        ("./go.sh other", "Opaque"),
        ("make", "Test()"),
        ("echo make", "Echo"),
    ];
    assert_rows(&rows, |line| describe(&Script::parse(line, Dialect::Posix, &declared)));
}
