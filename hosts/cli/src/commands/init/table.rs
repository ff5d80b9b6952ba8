//! Which files suggest which command, and the flags that make a command fit to run at a stop.

/// Some file matches the glob and holds one of the texts, which are parted by `|`.
pub type Sign = (&'static str, &'static str);

/// A folder with one of these files is a package.
pub const MANIFESTS: &str = "{package.json,deno.json,pyproject.toml,setup.py,requirements.txt,\
    Cargo.toml,go.mod,pom.xml,build.gradle,build.gradle.kts,build.sbt,*.sln,*.slnx,*.csproj,*.fsproj,\
    Gemfile,composer.json,Package.swift,mix.exs,pubspec.yaml}";

/// Folders that hold other people's code, built files or samples.
pub const SKIPPED_FOLDERS: &str = "node_modules vendor third_party target build dist venv \
    example examples samples fixtures testdata template templates";

pub const CI_FILES: &str = "{.github/workflows/*.y*ml,.gitlab-ci.yml,.circleci/config.yml,.travis.yml,azure-pipelines.yml}";

const PYTHON_SETTINGS: &str =
    "{pyproject.toml,setup.cfg,setup.py,tox.ini,pytest.ini,*requirements*.txt}";
const PYTHON_TESTS: &str = "**/{test_*,*_test}.py";
const NODE_TESTS: &str = "**/{*.test.*,*.spec.*,__tests__/*}";

/// The files that define tasks, and how to call one.
#[rustfmt::skip]
pub const TASK_RUNNERS: &[(&str, &str)] = &[
    ("package.json", "{npm} run"),
    ("{justfile,Justfile,.justfile}", "just"),
    ("{Makefile,makefile,GNUmakefile}", "make"),
    ("Taskfile.y*ml", "task"),
    ("{mise.toml,.mise.toml}", "mise run"),
];

/// The names under which projects define their checks, the better ones first.
pub const TASK_NAMES: &str = "test tests test:run test:ci test:unit test-unit \
    typecheck type-check check-types check:types lint lint:check";

/// A command is proposed where all its signs are found. Of two for one job, the first wins.
#[rustfmt::skip]
pub const COMMANDS: &[(&[Sign], &str)] = &[
    (&[(PYTHON_SETTINGS, "pytest"), (PYTHON_TESTS, "")], "{python} -m pytest"),
    (&[("manage.py", "django")], "{python} manage.py test"),
    (&[("**/{test_*,*_test,conftest}.py", "pytest")], "{python} -m pytest"),
    (&[("{test,tests}/__init__.py", ""), (PYTHON_TESTS, "unittest")], "{python} -m unittest"),
    (&[("tests/test_*.py", "unittest")], "{python} -m unittest discover -s tests"),
    (&[("test_*.py", "unittest")], "{python} -m unittest"),
    (&[(PYTHON_TESTS, "")], "{python} -m pytest"),
    (&[("{pyproject.toml,mypy.ini}", "[tool.mypy]|[mypy]")], "{python} -m mypy ."),
    (&[("{pyproject.toml,ruff.toml,.ruff.toml}", "[tool.ruff|[lint")], "{python} -m ruff check"),

    (&[("package.json", "\"vitest\""), (NODE_TESTS, "")], "{npx} vitest run"),
    (&[("package.json", "\"jest\""), (NODE_TESTS, "")], "{npx} jest"),
    (&[("package.json", "\"ava\"")], "{npx} ava"),
    (&[(NODE_TESTS, "bun:test")], "bun test"),
    (&[("package.json", ""), ("**/*.test.*js", "node:test")], "node --test"),
    (&[("deno.json", ""), ("**/*test.ts", "")], "deno test"),

    (&[("Cargo.toml", "")], "cargo test"),
    (&[("go.mod", "")], "go test ./..."),
    (&[("go.mod", ""), (".golangci.*", "")], "golangci-lint run"),

    (&[("gradlew", "")], "./gradlew test"),
    (&[("build.gradle*", "")], "gradle test"),
    (&[("mvnw", "")], "./mvnw test"),
    (&[("pom.xml", "")], "mvn test"),
    (&[("build.sbt", "")], "sbt test"),

    (&[("*.{sln,slnx}", "")], "dotnet test"),
    (&[("*.{csproj,fsproj}", "Test.Sdk|MSTest|xunit")], "dotnet test"),

    (&[("Gemfile", ""), ("spec/**/*_spec.rb", "")], "bundle exec rspec"),
    (&[("bin/rails", "")], "bin/rails test"),
    (&[("Gemfile", ""), ("Rakefile", "TestTask")], "bundle exec rake test"),

    (&[("artisan", "")], "php artisan test"),
    (&[("composer.json", "pestphp/pest")], "vendor/bin/pest"),
    (&[("phpunit.*", "")], "vendor/bin/phpunit"),
    (&[("composer.json", "\"test\":")], "composer test"),

    (&[("Package.swift", "testTarget")], "swift test"),
    (&[("mix.exs", "")], "mix test"),
    (&[("pubspec.yaml", "flutter_test")], "flutter test"),
    (&[("pubspec.yaml", " test:")], "dart test"),
];

/// What `{python}`, `{npm}` and `{npx}` stand for, by a file in the package or a folder above it.
/// `{file}` is the path to that file. The row without a file is the default.
#[rustfmt::skip]
pub const LAUNCHERS: &[(&str, &str, &str)] = &[
    ("{python}", "uv.lock", "uv run python"),
    ("{python}", "poetry.lock", "poetry run python"),
    ("{python}", "pdm.lock", "pdm run python"),
    ("{python}", "Pipfile.lock", "pipenv run python"),
    ("{python}", ".venv/bin/python", "{file}"),
    ("{python}", "venv/bin/python", "{file}"),
    ("{python}", ".venv\\Scripts\\python.exe", "{file}"),
    ("{python}", "", if cfg!(windows) { "python" } else { "python3" }),
    ("{npm}", "pnpm-lock.yaml", "pnpm"),
    ("{npm}", "pnpm-workspace.yaml", "pnpm"),
    ("{npm}", "bun.lock", "bun"),
    ("{npm}", "bun.lockb", "bun"),
    ("{npm}", "yarn.lock", "yarn"),
    ("{npm}", "", "npm"),
    ("{npx}", "pnpm-lock.yaml", "pnpm exec"),
    ("{npx}", "yarn.lock", "yarn"),
    ("{npx}", "", "npx --no-install"),
];

/// When a command needs a flag.
pub enum Needed {
    Always,
    With(&'static str),
    Without(&'static str),
    Where(Sign),
}

/// Flags that keep a command from watching, from fixing, or from stopping at its first failure. If it stopped
/// there, an old failure would hide every new one.
#[rustfmt::skip]
pub const ADDED_FLAGS: &[(&str, Needed, &str)] = &[
    ("cargo test", Needed::Where(("Cargo.toml", "[workspace")), "--workspace"),
    ("cargo test", Needed::Always, "--no-fail-fast"),
    ("cargo nextest", Needed::Always, "--no-fail-fast"),
    ("gradle", Needed::Always, "--continue"),
    ("mvn", Needed::Always, "--fail-at-end"),
    ("pytest", Needed::With("-x"), "--maxfail=0"),
    ("pytest", Needed::Where((PYTHON_SETTINGS, "--exitfirst|--maxfail|\"-x| -x")), "--maxfail=0"),
    ("ruff check", Needed::Where(("{pyproject.toml,ruff.toml,.ruff.toml}", "\nfix = true")), "--no-fix"),
    ("mocha", Needed::With("--bail"), "--no-bail"),
    ("vitest", Needed::Without("run"), "--run"),
    ("react-scripts test", Needed::Always, "--watchAll=false"),
    ("ng test", Needed::Always, "--watch=false"),
    ("karma start", Needed::Always, "--single-run"),
];

/// With one of these, a check waits for a person or rewrites what it checks.
pub const UNFIT_WORDS: &str = "watch --watch --watchAll --ui --open -u --update --updateSnapshot --snapshot-update --fix --write";

/// Beside a check's own name, all that a line from a session or from CI may hold.
pub const PLAIN_WORDS: &str = "uv poetry pdm pipenv hatch python python3 -m npx bunx pnpm yarn bun \
    bundle php bash sh run exec discover . ./... src test tests tests/ spec -- --run --noEmit \
    --workspace --all --all-targets --all-features --locked --no-fail-fast -D warnings -race";

/// Words that are left out of such a line, as they only change what is printed or when it stops.
pub const DROPPED_WORDS: &str = "2>&1 -q -qq --quiet -v -vv --verbose --silent -x --tb=short \
    --tb=line --tb=no --no-header --nocapture -count=1 CI=true CI=1";

/// Whether `word` is in one of the lists above.
pub fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
