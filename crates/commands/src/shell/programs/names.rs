//! What the name of a script, a task or a target says that it does.

use turnproof_base::{CheckKind, Ecosystem, OperationKind};

use super::{AnyOf, Meaning, Role, Words, Write, named_check};
use crate::shell::path;

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Check(CheckKind),
    Operation(OperationKind),
    Format,
    /// Tidies up or prints something.
    Harmless,
    /// Prepares or serves something, even in `test:setup` or `build-fixtures`.
    Chore,
}

const PURPOSES: &[(Purpose, Words)] = &[
    (
        Purpose::Check(CheckKind::Test),
        Words(
            "test tests t spec specs unittest unittests runtests pytest jest vitest mocha rspec phpunit e2e unit integration smoke coverage cov",
        ),
    ),
    (
        Purpose::Check(CheckKind::Typecheck),
        Words("typecheck typechecks types type typing tsc mypy pyright"),
    ),
    (
        Purpose::Check(CheckKind::Lint),
        Words(
            "lint lints linter eslint stylelint biome oxlint clippy vet ruff flake8 pylint rubocop checkstyle ktlint detekt knip",
        ),
    ),
    (Purpose::Check(CheckKind::Build), Words("build rebuild compile assemble bundle")),
    (
        Purpose::Check(CheckKind::Check),
        Words("check checks verify validate ci qa precommit prepush preflight presubmit"),
    ),
    (Purpose::Operation(OperationKind::Deploy), Words("deploy release publish")),
    (Purpose::Operation(OperationKind::Migration), Words("migrate")),
    (Purpose::Format, Words("fmt format prettier prettify spotless")),
    (Purpose::Harmless, Words("clean distclean help list version tasks routes")),
    (
        Purpose::Chore,
        Words(
            "setup teardown seed generate gen create prepare start serve server stop up down data fixtures status notes new init",
        ),
    ),
];

/// Words that say how a check runs, not on what: `test:watch` runs all the tests.
const MANNERS: Words = Words(
    "run all and full ci coverage cov fix write watch verbose quiet silent once local strict race \
     parallel report json prod production debug pre no cache suite code",
);
const FIXES: Words = Words("fix write apply");
const SCRIPT_EXTENSIONS: &[(Words, Option<Ecosystem>)] = &[
    (Words("py"), Some(Ecosystem::Python)),
    (Words("js mjs cjs ts mts tsx jsx"), Some(Ecosystem::Node)),
    (Words("rb"), Some(Ecosystem::Ruby)),
    (Words("php"), Some(Ecosystem::Php)),
    (Words("pl t"), Some(Ecosystem::Perl)),
    (Words("sh bash zsh ps1 bat cmd exe"), None),
];
/// Modules of Python and scripts that only set the shell up.
const HARMLESS_FILES: Words = Words("activate http.server timeit pydoc platform sysconfig");

pub fn is_check(name: &str) -> bool {
    matches!(of_task(name).role, Role::Check(_))
}

/// `test:unit`, `lint-fix`, `integrationTest`.
pub fn of_task(name: &str) -> Meaning {
    let words = split(name);
    let purposes: Vec<Purpose> = words.iter().filter_map(|word| purpose(word)).collect();
    let has = |purpose| purposes.contains(&purpose);
    let fixes = words.iter().any(|word| FIXES.has(word));
    let checks = has(Purpose::Check(CheckKind::Check)) || has(Purpose::Check(CheckKind::Lint));
    let kind = match purposes.first() {
        Some(Purpose::Harmless) if purposes.len() == 1 => return Role::Inert.into(),
        _ if has(Purpose::Chore) || has(Purpose::Harmless) => return Role::Opaque.into(),
        Some(&Purpose::Operation(kind)) if !checks && !words.iter().any(|word| word == "dry") => {
            return Role::Operation(kind).into();
        }
        Some(Purpose::Format) if !checks => return Meaning::writing(Role::Inert, [Write::Format]),
        Some(Purpose::Format) => CheckKind::Lint,
        Some(&Purpose::Check(first)) => kind(first, &purposes, &words),
        _ => return Meaning::writing(Role::Opaque, fixes.then_some(Write::Format)),
    };
    let mut check = named_check(kind);
    // `lint-and-test`
    if words.iter().any(|word| word == "and") {
        let kinds = purposes.iter().filter_map(|purpose| match *purpose {
            Purpose::Check(other) if other != kind => Some(other),
            _ => None,
        });
        check.implies = kinds.collect();
    }
    let narrows = |word: &&String| {
        !MANNERS.has(word)
            && (purpose(word).is_none() || Words("e2e unit integration smoke").has(word))
    };
    check.scope.filters = words.iter().filter(narrows).cloned().collect();
    Meaning::writing(Role::Check(check), fixes.then_some(Write::Format))
}

/// The first word decides, unless a later one is more exact: `check:types`, `test:lint`.
fn kind(first: CheckKind, purposes: &[Purpose], words: &[String]) -> CheckKind {
    let has = |kind| purposes.contains(&Purpose::Check(kind));
    match first {
        _ if has(CheckKind::Test) && words.iter().any(|word| word == "and") => CheckKind::Test,
        CheckKind::Check if purposes.contains(&Purpose::Format) => CheckKind::Lint,
        CheckKind::Check | CheckKind::Test | CheckKind::Lint if has(CheckKind::Typecheck) => {
            CheckKind::Typecheck
        }
        CheckKind::Check | CheckKind::Test if has(CheckKind::Lint) => CheckKind::Lint,
        CheckKind::Check if has(CheckKind::Test) => CheckKind::Test,
        CheckKind::Check if has(CheckKind::Build) => CheckKind::Build,
        first => first,
    }
}

/// `./scripts/test.sh`, `test_slug.py`, `slug.test.js`.
pub fn of_file(spelled: &str, args: &[String], interpreter: Option<Ecosystem>) -> Meaning {
    let name = path::file_name(spelled);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let known = SCRIPT_EXTENSIONS.iter().find(|(extensions, _)| extensions.has(extension));
    let stem = if known.is_some() { stem } else { name };
    let ecosystem = known.and_then(|&(_, ecosystem)| ecosystem).or(interpreter);
    if HARMLESS_FILES.has(&stem.to_ascii_lowercase()) {
        return Role::Inert.into();
    } else if name.contains('$') {
        return Role::Opaque.into();
    }
    // In `tests/run.sh` and `mise-tasks/lint/go` the folder is part of the name.
    let mut folders = spelled.rsplit(['/', '\\']).skip(1);
    let mut meaning = match (folders.next(), folders.next()) {
        (Some(group), Some(tasks)) if tasks.ends_with("tasks") => {
            return of_task(&format!("{group}:{stem}"));
        }
        (Some(folder), _) if matches!(stem, "run" | "run-all" | "run_all" | "all") => {
            of_task(folder)
        }
        _ => of_task(stem),
    };
    // `run_test.py` runs the tests, and is not one of them.
    let ends_as_a_test =
        stem.ends_with_any(&["_test", ".test", "_spec", ".spec"]) && !stem.starts_with("run");
    let is_test_file =
        ecosystem.is_some() && (extension == "t" || stem.starts_with("test_") || ends_as_a_test);
    match &mut meaning.role {
        role if is_test_file => {
            let mut check = named_check(CheckKind::Test);
            (check.ecosystem, check.scope.targets) = (ecosystem, vec![spelled.to_owned()]);
            *role = Role::Check(check);
        }
        // `check_prices.py` and `build_index.js` are as likely to be the product as a check of it.
        Role::Check(check) if check.kind != CheckKind::Test && !check.scope.filters.is_empty() => {
            return Role::Opaque.into();
        }
        Role::Check(check) => {
            let operands = args.iter().filter(|arg| !arg.starts_with('-'));
            check.scope.targets.extend(operands.cloned());
        }
        Role::Operation(_) if args.iter().any(|arg| arg == "--dry-run") => {
            return Role::Opaque.into();
        }
        Role::Inert if meaning.writes.is_empty() => return Role::Opaque.into(),
        _ => {}
    }
    meaning
}

fn purpose(word: &str) -> Option<Purpose> {
    PURPOSES.iter().find(|(_, words)| words.has(word)).map(|&(purpose, _)| purpose)
}

/// The words of a name, in lower case.
fn split(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for c in turnproof_base::text::head(name, 120).chars() {
        let continues =
            previous.is_alphanumeric() && !(previous.is_lowercase() && c.is_uppercase());
        match words.last_mut() {
            _ if !c.is_alphanumeric() => {}
            Some(word) if continues => word.push(c.to_ascii_lowercase()),
            _ => words.push(c.to_ascii_lowercase().to_string()),
        }
        previous = c;
    }
    words
}
