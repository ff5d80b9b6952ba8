//! Python, Ruby, PHP, Perl and shell, and tools for files of any kind.

use turnproof_base::CheckKind::{Build, Check, Lint, Test, Typecheck};
use turnproof_base::Ecosystem::{Perl, Php, PowerShell, Python, Ruby, Shell};

use super::{CheckTool, Operands, formatter, general, tool};

const PYTEST: CheckTool = tool("pytest", Test, Python)
    .valued(
        "-c -p -n -o -r -W --tb --maxfail --cov --cov-report --cov-config --cov-fail-under --rootdir \
         --junitxml --junit-xml --durations --basetemp --dist --color --capture --log-level \
         --log-cli-level --import-mode --override-ini --confcutdir --html --ds",
    )
    .filters("-k -m")
    .excludes("--ignore --ignore-glob --deselect")
    .only_failed("--lf --last-failed")
    .dry_run("--collect-only --collectonly --co --fixtures --markers --setup-plan --setup-only --cache-show");

const PHPUNIT: CheckTool = tool("phpunit", Test, Php)
    .valued("-c --configuration --bootstrap -d --log-junit --coverage-html --coverage-clover")
    .filters("--filter --testsuite --group")
    .excludes("--exclude-group --exclude-testsuite --exclude-filter")
    .dry_run("--list-tests --list-suites --list-groups");

const RUBOCOP: CheckTool =
    tool("rubocop", Lint, Ruby).valued("-c -f --only --except").fixes("-a -A -x");

pub const TOOLS: &[CheckTool] = &[
    PYTEST,
    PYTEST.named("hatch test"),
    tool("unittest", Test, Python)
        .verbs("discover")
        .targets("-s --start-directory")
        .filters("-k -p --pattern")
        .valued("-t"),
    tool("django-admin test", Test, Python)
        .valued("-v --verbosity --settings")
        .filters("-k --tag")
        .excludes("--exclude-tag"),
    tool("django-admin check", Check, Python),
    tool("nose2", Test, Python),
    tool("nosetests", Test, Python),
    tool("doctest", Test, Python),
    tool("behave", Test, Python).filters("-t --tags -n --name").dry_run("--dry-run"),
    tool("mypy", Typecheck, Python)
        .valued("--config-file --python-version")
        .targets("-p -m")
        .excludes("--exclude"),
    tool("pyright", Typecheck, Python).valued("-p --project --pythonpath --venvpath"),
    tool("ty check", Typecheck, Python),
    tool("pyrefly check", Typecheck, Python),
    tool("pytype", Typecheck, Python),
    tool("ruff check", Lint, Python)
        .valued("--select --ignore --extend-select")
        .excludes("--exclude")
        .dry_run("--show-settings --show-files"),
    formatter("ruff format", Python, "--check --diff"),
    tool("flake8", Lint, Python).valued("--select --ignore").excludes("--exclude"),
    tool("pylint", Lint, Python).valued("--rcfile -d -e -j"),
    tool("pyflakes", Lint, Python),
    tool("pycodestyle", Lint, Python),
    tool("bandit", Lint, Python).valued("-c -f"),
    formatter("black", Python, "--check --diff").valued("-l"),
    formatter("isort", Python, "--check --check-only -c --diff"),
    formatter("yapf", Python, "-d --diff").fixes("-i --in-place"),
    formatter("autopep8", Python, "-d --diff").fixes("-i --in-place"),
    tool("py_compile", Build, Python),
    tool("compileall", Build, Python),
    tool("maturin build", Build, Python).aliases("develop"),
    tool("rspec", Test, Ruby)
        .valued("-f -r --require -I -o --out --order")
        .filters("-e --example -t --tag -P --pattern")
        .excludes("--exclude-pattern")
        .only_failed("--only-failures --next-failure -n")
        .dry_run("--dry-run --init"),
    tool("rails test", Test, Ruby).aliases("t").filters("-n --name").excludes("--exclude"),
    tool("cucumber", Test, Ruby).filters("-t --tags -n --name").dry_run("--dry-run"),
    RUBOCOP,
    RUBOCOP.named("standardrb"),
    tool("srb tc", Typecheck, Ruby),
    tool("steep check", Typecheck, Ruby),
    tool("ruby -c", Build, Ruby),
    PHPUNIT,
    PHPUNIT.named("pest"),
    PHPUNIT.named("paratest"),
    PHPUNIT.named("artisan test"),
    tool("behat", Test, Php),
    tool("phpstan", Typecheck, Php)
        .verbs("analyse analyze")
        .valued("-c -l --level")
        .implies(&[Lint]),
    tool("psalm", Typecheck, Php).implies(&[Lint]),
    tool("phpcs", Lint, Php),
    tool("php -l", Lint, Php).implies(&[Build]),
    formatter("php-cs-fixer", Php, "--dry-run").verbs("fix"),
    formatter("pint", Php, "--test"),
    tool("prove", Test, Perl).valued("-I -j -e --exec").dry_run("-D --dry"),
    tool("perl -c", Build, Perl),
    tool("perlcritic", Lint, Perl),
    tool("bats", Test, Shell).filters("-f --filter").dry_run("-c --count"),
    tool("shellcheck", Lint, Shell).valued("-e -s -S -f"),
    tool("bash -n", Lint, Shell).implies(&[Build]),
    tool("sh -n", Lint, Shell).implies(&[Build]),
    formatter("shfmt", Shell, "-d -l").valued("-i").fixes("-w"),
    general("busted", Test),
    tool("invoke-pester", Test, PowerShell)
        .targets("-Path -Script")
        .valued("-Output -Configuration")
        .filters("-Tag -TagFilter -FullNameFilter -TestName")
        .excludes("-ExcludeTag -ExcludeTagFilter"),
    tool("invoke-scriptanalyzer", Lint, PowerShell).targets("-Path"),
    general("pre-commit run", Check).operands(Operands::Filters).implies(&[Lint]),
    general("lefthook run", Check).operands(Operands::Other),
    general("lint-staged", Lint),
    general("markdownlint", Lint),
    general("markdownlint-cli2", Lint),
    general("vale", Lint),
    general("yamllint", Lint).valued("-c -d"),
    general("actionlint", Lint),
    general("hadolint", Lint),
    general("codespell", Lint),
    general("typos", Lint),
    general("sqlfluff lint", Lint),
    general("buf lint", Lint),
    general("helm lint", Lint),
    general("tflint", Lint),
    general("terraform validate", Check),
    general("terraform test", Test),
    CheckTool { ecosystem: None, ..formatter("terraform fmt", Shell, "-check") },
    general("mkdocs build", Build),
    general("sphinx-build", Build).operands(Operands::Other),
    general("hugo", Build).dry_run("server new"),
    general("docker build", Build).operands(Operands::Other),
    general("docker buildx build", Build).operands(Operands::Other),
    general("docker compose build", Build).valued("-f"),
    general("docker-compose build", Build).valued("-f"),
    general("nix build", Build),
    general("nix flake check", Check),
];
