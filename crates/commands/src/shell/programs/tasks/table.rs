//! Package managers, build systems and task runners.

use turnproof_base::CheckKind::{self, Build, Check, Test, Typecheck};
use turnproof_base::Ecosystem;

use super::super::Words;
use turnproof_base::Ecosystem::*;

#[derive(Clone, Copy)]
pub struct Runner {
    pub programs: Words,
    pub ecosystem: Option<Ecosystem>,
    /// Words that may come before the task: `run`.
    pub verbs: Words,
    pub operands: LaterOperands,
    /// The task that runs when none is named.
    pub default: Option<&'static str>,
    /// Tasks that the runner itself defines.
    pub builtins: &'static [Builtin],
    pub valued: Words,
    pub dirs: Words,
    /// Flags whose values name tasks.
    pub tasks: Words,
    pub targets: Words,
    pub filters: Words,
    pub excludes: Words,
    /// Flags with which it runs nothing.
    pub dry_run: Words,
}

/// What the operands after the first task are.
#[derive(Clone, Copy, PartialEq)]
pub enum LaterOperands {
    MoreTasks,
    /// They are forwarded to the task.
    Arguments,
}

pub struct Builtin {
    pub tasks: Words,
    pub kind: CheckKind,
    pub implies: &'static [CheckKind],
}

const fn builtin(tasks: &'static str, kind: CheckKind, implies: &'static [CheckKind]) -> Builtin {
    Builtin { tasks: Words(tasks), kind, implies }
}

const COMPILES: &[CheckKind] = &[Build, Typecheck];

const ANY: Runner = Runner {
    programs: Words::NONE,
    ecosystem: None,
    verbs: Words("run"),
    operands: LaterOperands::Arguments,
    default: None,
    builtins: &[],
    valued: Words::NONE,
    dirs: Words::NONE,
    tasks: Words::NONE,
    targets: Words::NONE,
    filters: Words::NONE,
    excludes: Words::NONE,
    dry_run: Words("--dry-run --dry --list"),
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: Words("npm pnpm yarn bun lerna"),
        ecosystem: Some(Node),
        verbs: Words("run run-script workspaces foreach"),
        valued: Words("--loglevel --workspace-concurrency"),
        dirs: Words("--prefix -C --dir --cwd"),
        targets: Words("--filter -F --workspace --scope"),
        ..ANY
    },
    Runner {
        programs: Words("turbo run-s run-p npm-run-all gulp grunt"),
        ecosystem: Some(Node),
        operands: LaterOperands::MoreTasks,
        valued: Words("--concurrency --output-logs --log-order --ui --cache-dir"),
        dirs: Words("--cwd"),
        targets: Words("--filter -F"),
        ..ANY
    },
    Runner {
        programs: Words("nx ng"),
        ecosystem: Some(Node),
        verbs: Words("run run-many affected"),
        valued: Words("--base --head -c --configuration --browsers"),
        tasks: Words("-t --target --targets"),
        targets: Words("-p --projects --include"),
        ..ANY
    },
    Runner {
        programs: Words("deno"),
        ecosystem: Some(Node),
        verbs: Words("task"),
        dirs: Words("--cwd"),
        ..ANY
    },
    Runner {
        programs: Words("make ninja"),
        operands: LaterOperands::MoreTasks,
        default: Some("all"),
        builtins: &[builtin("all", Build, &[])],
        valued: Words("-f --file -I -o -W"),
        dirs: Words("-C --directory"),
        dry_run: Words("-n --dry-run --just-print --recon -q --question -p -qp -pn -np -Bn -nB -v"),
        ..ANY
    },
    Runner {
        programs: Words("just mise mage moon earthly poe invoke inv"),
        verbs: Words("run r"),
        valued: Words("-f --justfile -j --jobs"),
        dirs: Words("-C --cd --working-directory"),
        dry_run: Words("-n --dry-run -l --list --summary --show --dump"),
        ..ANY
    },
    Runner { programs: Words("cargo"), ecosystem: Some(Rust), verbs: Words("xtask make"), ..ANY },
    Runner {
        programs: Words("task"),
        operands: LaterOperands::MoreTasks,
        valued: Words("-t --taskfile"),
        dirs: Words("-d --dir"),
        dry_run: Words("-n --dry -l --list -a --list-all --summary"),
        ..ANY
    },
    Runner {
        programs: Words("rake rails"),
        ecosystem: Some(Ruby),
        default: Some("check"),
        dry_run: Words("-n --dry-run -T --tasks"),
        ..ANY
    },
    Runner {
        programs: Words("tox nox"),
        ecosystem: Some(Python),
        verbs: Words("run r run-parallel p"),
        default: Some("test"),
        valued: Words("-c -f --python"),
        tasks: Words("-e -s --session --sessions"),
        dry_run: Words("-l --list -a --listenvs --notest --showconfig"),
        ..ANY
    },
    Runner {
        programs: Words("uv poetry pdm hatch pipenv rye pixi"),
        ecosystem: Some(Python),
        valued: Words("-e --environment"),
        ..ANY
    },
    Runner {
        programs: Words("composer"),
        ecosystem: Some(Php),
        verbs: Words("run run-script"),
        dirs: Words("-d --working-dir"),
        ..ANY
    },
    Runner {
        programs: Words("gradle"),
        ecosystem: Some(Jvm),
        operands: LaterOperands::MoreTasks,
        builtins: &[
            builtin("test", Test, COMPILES),
            builtin("build check", Test, &[Build, Typecheck, Check]),
            builtin("assemble classes testClasses jar bootJar shadowJar", Build, &[Typecheck]),
        ],
        valued: Words("--console --warning-mode --max-workers -g -I"),
        dirs: Words("-p --project-dir"),
        filters: Words("--tests"),
        excludes: Words("-x --exclude-task"),
        dry_run: Words("-m --dry-run -v --stop --status"),
        ..ANY
    },
    Runner {
        programs: Words("mvn"),
        ecosystem: Some(Jvm),
        operands: LaterOperands::MoreTasks,
        builtins: &[
            builtin("test package install integration-test surefire:test", Test, COMPILES),
            builtin("verify", Test, &[Build, Typecheck, Check]),
            builtin("compile test-compile", Build, &[Typecheck]),
        ],
        valued: Words("-f --file -P -T -s --settings -rf"),
        targets: Words("-pl --projects"),
        filters: Words("-Dtest -Dit.test -Dgroups"),
        excludes: Words("-DexcludedGroups"),
        dry_run: Words("-v"),
        ..ANY
    },
    Runner {
        programs: Words("sbt ant lein mill"),
        ecosystem: Some(Jvm),
        operands: LaterOperands::MoreTasks,
        builtins: &[
            builtin("test", Test, COMPILES),
            builtin("compile package", Build, &[Typecheck]),
        ],
        ..ANY
    },
    Runner {
        programs: Words("xcodebuild"),
        ecosystem: Some(Swift),
        operands: LaterOperands::MoreTasks,
        default: Some("build"),
        builtins: &[
            builtin("test", Test, COMPILES),
            builtin("test-without-building", Test, &[]),
            builtin("build build-for-testing archive", Build, &[Typecheck]),
        ],
        valued: Words(
            "-project -workspace -scheme -target -configuration -destination -sdk -arch -testPlan \
             -derivedDataPath -resultBundlePath -archivePath -parallel-testing-enabled \
             -enableCodeCoverage -clonedSourcePackagesDirPath",
        ),
        filters: Words("-only-testing"),
        excludes: Words("-skip-testing"),
        dry_run: Words(
            "-list -showBuildSettings -showdestinations -showsdks -resolvePackageDependencies -dry-run",
        ),
        ..ANY
    },
];

/// Flags with which Maven and Gradle build without testing.
pub const SKIPS_TESTS: Words = Words("-DskipTests -Dmaven.test.skip -Dmaven.test.skip.exec");

/// The flags of the usual test runners, for the arguments that are forwarded to a script.
pub mod forwarded {
    use super::Words;

    pub const FILTERS: Words =
        Words("-t --testNamePattern --test-name-pattern -k --grep -g --filter -run -m --project");
    pub const TARGETS: Words = Words("--testPathPattern --testPathPatterns --testFile --spec");
    pub const EXCLUDES: Words =
        Words("--testPathIgnorePatterns --exclude --ignore --deselect --skip --grep-invert");
    pub const ONLY_FAILED: Words = Words("--lf --last-failed --onlyFailures --only-failures");
    pub const DRY_RUN: Words = Words("--listTests --collect-only --co --showConfig");
    /// Variables of a makefile that narrow its tests.
    pub const VARIABLES: Words =
        Words("TEST TESTS T PKG PKGS PACKAGE FILE FILES FILTER RUN K ARGS SPEC");
}
