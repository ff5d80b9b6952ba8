use super::*;

#[test]
fn a_flags_value_is_not_a_target() {
    assert_steps(&[
        ("pytest -n 4 --cov app -p no:x .", "Test(pytest)"),
        ("pytest --made-up value a.py::b", "Test(pytest) a.py::b"),
        ("pytest -kslug --deselect a.py --lf", "Test(pytest) +slug -a.py failed"),
        ("pytest -m 'not slow'", "Test(pytest) -slow"),
        ("python manage.py test shop", "Test(django-admin test) shop"),
        ("cargo +nightly t -p core ring -- --skip slow", "Test(cargo test) core +ring -slow"),
        ("cargo clippy -- -D warnings", "Lint(cargo clippy)"),
        ("go test -count 1 -race -cover -run=TestA ./a/...", "Test(go test) ./a/... +TestA"),
        ("go test -bench . -run '^$' ./...", "Test(go test) +^$"),
        ("npx vitest@latest run src/a.test.ts -t adds", "Test(vitest) src/a.test.ts +adds"),
        ("jest avatar --onlyFailures", "Test(jest) +avatar failed"),
        ("node --import tsx --test", "Test(node --test)"),
        ("dotnet test -c Release --filter Cart", "Test(dotnet test) +Cart"),
        ("bin/rspec spec/a_spec.rb:12", "Test(rspec) spec/a_spec.rb:12"),
        ("php vendor/bin/phpunit --filter Cart", "Test(phpunit) +Cart"),
        ("ctest --test-dir build -E slow", "Test(ctest) -slow"),
        ("mvn -q -pl api clean test -Dtest=CartTest", "Test(mvn) api +CartTest"),
        ("./gradlew :app:test --tests Cart", "Test(gradle) app +Cart"),
        ("xcodebuild -scheme A clean test -only-testing:A/B", "Test(xcodebuild) +A/B"),
        ("bazel test //...", "Test(bazel test)"),
    ]);
}

#[test]
fn tasks_and_scripts_are_known_by_name() {
    assert_steps(&[
        ("npm run test:unit -- -t adds a.test.js", "Test() a.test.js +unit +adds"),
        ("npm test -w api", "Test() api"),
        ("yarn workspace api test", "Test() api"),
        ("pnpm -r run type-check", "Typecheck()"),
        ("bun run check:types", "Typecheck()"),
        ("bun verify", "Check()"),
        ("npm run lint:fix", "Lint() [Format]"),
        ("npm run format", "Inert [Format]"),
        ("npm run format:check", "Lint()"),
        ("npm run test:setup", "Opaque"),
        ("npm run dev", "Opaque"),
        ("yarn coverage", "Test()"),
        ("helm test a", "Opaque"),
        ("tests/run.sh", "Test()"),
        ("mise-tasks/lint/go", "Lint() +go"),
        ("turbo run build test --filter=web", "Test() web"),
        ("nx run-many -t lint", "Lint()"),
        ("nx run web:test", "Test() web"),
        ("make clean all", "Build()"),
        ("make test CC=clang TEST=ring", "Test() +ring"),
        ("just ci", "Check()"),
        ("mise run lint", "Lint()"),
        ("tox -e py312", "Test()"),
        ("./gradlew spotlessCheck", "Lint()"),
        ("./gradlew testDebugUnitTest", "Test() +unit"),
        ("bash scripts/run_tests.sh", "Test()"),
        ("./test", "Test()"),
        ("python test_slug.py", "Test() test_slug.py"),
        ("node a.test.js", "Test() a.test.js"),
        ("python check_prices.py", "Opaque"),
        ("./scripts/go.sh", "Opaque"),
        ("./install", "Opaque"),
        ("cargo xtask test", "Test()"),
        ("python -m build", "Build()"),
    ]);
}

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
    assert_steps(&[
        ("rg -g '*.ts' vitest src", "Show src"),
        ("git commit -m 'pytest --help; npm test'", "Commit"),
        ("git commit -m --version", "Commit"),
        ("echo pytest --version", "Echo"),
    ]);
}

#[test]
fn operations_are_told_from_lookups() {
    assert_steps(&[
        ("git -c a=b push -u origin x", "Push"),
        ("git pull --rebase", "Merge [Unnamed]"),
        ("git rebase --abort", "Inert [Unnamed]"),
        ("git stash -u && git stash pop", "Stash, Unstash"),
        ("git my-alias", "Opaque"),
        ("gh pr create -t x", "PullRequest"),
        ("gh -R a/b pr merge 1", "Merge"),
        ("gh pr checks 1", "Ci"),
        ("gh pr view --json statusCheckRollup", "Ci"),
        ("gh issue list", "Lookup"),
        ("kubectl -n prod apply -f a.yml", "Deploy"),
        ("kubectl get pods", "Lookup"),
        ("helm upgrade a b --version 1.2", "Deploy"),
        ("npm run deploy:staging", "Deploy"),
        ("./scripts/release.sh", "Deploy"),
        ("npx prisma migrate deploy", "Migration"),
        ("bin/rails db:migrate", "Migration"),
        ("bin/rails db:migrate:status", "Opaque"),
        ("psql -c 'begin; delete from t; commit'", "Migration"),
        ("psql -c \"select * from t where a = 'update'\"", "Lookup"),
        ("uv pip install pytest", "Install"),
        ("pnpm add -D vitest", "Install"),
        ("python -c 'print(1 + 1)'", "Lookup"),
        ("python -c 'import subprocess'", "Opaque"),
        ("python -c 'assert slug(1)'", "Opaque"),
        ("node -e \"require('child_process')\"", "Opaque"),
    ]);
}

#[test]
fn edits_through_the_shell_are_seen() {
    assert_steps(&[
        ("sed -i '' -e s/a/b/ a b", "Edit [Modify a] [Modify b]"),
        ("sed -Ei.bak s/a/b/ a", "Edit [Modify a]"),
        ("sed -n 1,5p a", "Show a"),
        ("perl -0pi -e s/a/b/ a", "Edit [Modify a]"),
        ("perl -pie s/a/b/ a", "Edit [Modify a]"),
        ("perl -Ilib -Mstrict t/a.t", "Test() t/a.t"),
        ("mv a b", "Edit [Delete a] [Write b]"),
        ("cp -r a b c", "Edit [Write c/a] [Write c/b]"),
        ("cp a.py.bak a.py", "Edit [Restore a.py]"),
        ("rm -f *.{c,h}", "Edit [Delete *.{c,h}]"),
        ("echo x >>a", "Edit >a [Modify a]"),
        (">a", "Inert >a [Write a]"),
        ("ls | tee /dev/null", "Inert, Show"),
        ("git restore a.py", "Inert [Restore a.py]"),
        ("git restore --staged a.py", "Inert"),
        ("git checkout main -- a.py", "Inert [Modify a.py]"),
        ("git checkout -b topic", "Inert"),
        ("git checkout v1.2", "Inert [Unnamed]"),
        ("patch -p1 <a.diff", "Edit [Unnamed]"),
        ("rg -l a | xargs sed -i s/a/b/", "Show >Filtered, Edit [Unnamed]"),
        (r"find . -exec sed -i s/a/b/ {} \;", "Edit [Unnamed]"),
        ("for f in *; do rm $f; done", "Edit [Unnamed]"),
        ("gofmt -w . && cargo fmt", "Inert [Format], Inert [Format]"),
        ("cargo fmt -- --check", "Lint(cargo fmt)"),
        ("eslint --fix src", "Lint(eslint) src [Format]"),
        ("biome format --write", "Inert [Format]"),
        ("python - <<E\nopen('a', 'w').write(s)\nE", "Edit [Unnamed]"),
        ("python -c \"print(open('a').read())\"", "Lookup"),
    ]);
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
