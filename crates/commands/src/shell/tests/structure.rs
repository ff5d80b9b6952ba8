use super::*;

#[test]
fn output_is_followed_through_pipes_and_redirects() {
    assert_steps(&[
        ("pytest 2>&1 | tail -5", "Test(pytest) >Tail, Show"),
        ("pytest |& tail -n 5", "Test(pytest) >Tail, Show"),
        ("pytest | grep x | tail", "Test(pytest) >Filtered, Show >Tail, Show"),
        ("pytest | tail | head -1", "Test(pytest) >Filtered, Show >Head(1), Show"),
        ("pytest | cat", "Test(pytest), Show"),
        ("pytest | tee log", "Test(pytest), Show [Write log]"),
        ("pytest | tee log >/dev/null", "Test(pytest) >log, Show >Discarded [Write log]"),
        ("pytest | grep -q passed", "Test(pytest) >Discarded, Show"),
        ("pytest >log 2>&1; tail log", "Test(pytest) >log [Write log], Show log"),
        ("pytest &>>log", "Test(pytest) >log [Modify log]"),
        ("pytest >/dev/null 2>&1", "Test(pytest) >Discarded"),
        ("jest 2>/dev/null", "Test(jest) >Filtered"),
        ("pytest >&2", "Test(pytest)"),
        ("(mypy; pytest) |& tail", "Typecheck(mypy) >Tail, Test(pytest) >Tail, Show"),
        ("{ mypy; pytest; } >log", "Typecheck(mypy) >log, Test(pytest) >log [Write log]"),
        ("out=$(pytest); echo \"$out\"", "Test(pytest) >Filtered, Show"),
        ("echo `pytest`", "Test(pytest) >Filtered, Show"),
        ("pytest >\"$LOG\"", "Test(pytest) >$LOG [Unnamed]"),
        ("pytest & sleep 5", "Test(pytest) &, Inert"),
        ("pytest & wait", "Test(pytest), Inert"),
    ]);
}

#[test]
fn steps_are_found_inside_every_construct() {
    assert_steps(&[
        ("if ! pytest; then echo no; else mypy; fi", "Test(pytest), Echo, Typecheck(mypy)"),
        ("for i in 1 2; do pytest; done", "Test(pytest)"),
        ("for ((i=0; i<3; i++)); do pytest; done", "Test(pytest)"),
        ("until pytest; do sleep $((1 + 2)); done", "Test(pytest), Inert"),
        ("case $x in a|b) pytest;; *) mypy;; esac", "Test(pytest), Typecheck(mypy)"),
        ("[[ -f a && ( -d b || $c < d ) ]] && pytest", "Inert, Test(pytest)"),
        ("((mypy && pytest) || true)", "Typecheck(mypy), Test(pytest), Inert"),
        ("go() { pytest; }; go", "Test(pytest), Opaque"),
        ("diff <(pytest) want", "Test(pytest) >Filtered, Show /dev/fd/63 want"),
        ("time pytest \\\n  -q # it's (slow", "Test(pytest)"),
        ("eval 'pytest -q'", "Test(pytest)"),
        ("files=(a b); pytest", "Test(pytest)"),
        ("pytest 'unclosed", "Opaque >Filtered"),
        ("pytest && && x", "Opaque >Filtered"),
        ("", ""),
    ]);
}

#[test]
fn a_heredoc_is_data_unless_a_shell_reads_it() {
    assert_steps(&[
        ("cat >a.sh <<'E'\npytest\nit's (\nE\nmypy", "Edit >a.sh [Write a.sh], Typecheck(mypy)"),
        ("cat <<-E\n\t5 passed\n\tE", "Echo"),
        ("git commit -m \"$(cat <<'E'\nIt's pytest :)\nE\n)\"", "Echo >Discarded, Commit"),
        ("bash <<E\ncd a\npytest\nE", "Inert, Test(pytest) in a"),
        ("echo pytest | sh", "Echo >Filtered, Test(pytest)"),
        ("psql <<E\nALTER TABLE t ADD c int;\nE", "Migration"),
        ("tee a.py <<E\nx\nE", "Edit [Write a.py]"),
        ("apply_patch <<E\n*** Add File: a.py\n+x\nE", "Edit [Create a.py]"),
    ]);
}

#[test]
fn folders_and_variables_are_tracked() {
    assert_steps(&[
        ("cd a && cd ../b && rm c", "Inert, Inert in a, Edit in b [Delete b/c]"),
        ("(cd a; mypy); pytest", "Inert, Typecheck(mypy) in a, Test(pytest)"),
        ("pushd a; popd; pytest", "Inert, Inert in a, Test(pytest)"),
        ("cd /a; cd -; pytest", "Inert, Inert in /a, Test(pytest)"),
        ("cd \"$HOME/my app\"; pytest", "Inert, Test(pytest) in ~/my app"),
        ("npm --prefix web test", "Test() in web"),
        ("make -C lib -j 8", "Build() in lib"),
        ("tsc -p web/tsconfig.json", "Typecheck(tsc) in web"),
        ("git -C a rm b", "Edit in a [Delete a/b]"),
        ("cargo test --manifest-path a/Cargo.toml", "Test(cargo test) in a"),
        ("T='pytest -q'; $T tests", "Test(pytest) tests"),
        ("export F=a.py; sed -i s/a/b/ \"$F\"", "Inert, Edit [Modify a.py]"),
        ("${PYTHON:-python3} -m pytest", "Test(pytest)"),
        ("T=ls; [ -f x ] && T=pytest; $T", "Inert, Opaque"),
        ("(T=pytest); $T", "Opaque"),
        ("f=$(mktemp); pytest >$f", "Inert >Filtered, Test(pytest) >/tmp/tmp.0 [Write /tmp/tmp.0]"),
    ]);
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
    assert_steps(&[
        ("/bin/zsh -lc 'cd a && pytest' | tail", "Inert >Tail, Test(pytest) in a >Tail, Show"),
        ("ssh host 'rm a; pytest'", "Edit, Test(pytest)"),
        ("docker run -d image pytest", "Test(pytest) &"),
        ("pnpm --filter web exec vitest run", "Test(vitest) web"),
        ("rtk lint npm run lint", "Lint()"),
        ("rtk git push", "Push"),
        ("node node_modules/.bin/jest", "Test(jest)"),
        ("pdm run test", "Test()"),
        ("command -v pytest", "Inert"),
    ]);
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
    assert_steps(&[
        (r".\gradlew.bat test", "Test(gradle)"),
        (r"pwsh -NoProfile -Command '.\mvnw.cmd test'", "Test(mvn)"),
    ]);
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
