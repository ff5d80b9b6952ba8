//! Programs whose subcommand says what they do: forges, clouds, package managers, migration tools.

use turnproof_base::OperationKind;

use super::{AnyOf, Args, Command, Meaning, Role, Words, Write, names};
use Does::*;

#[derive(Clone, Copy)]
enum Does {
    Install,
    Deploy,
    Migrate,
    OpenPullRequest,
    Merge,
    AskCi,
    LookUp,
    /// Changes files that it does not name.
    Generate,
    Nothing,
    Anything,
}

/// Programs, what they do, and the subcommands that do it, with commas between them. The first line
/// that fits counts. `*` is any word, and an empty list is any subcommand.
const SUBCOMMANDS: &[(&str, Does, &str)] = &[
    ("gh glab", OpenPullRequest, "pr create, mr create"),
    ("gh glab", Merge, "pr merge, mr merge"),
    ("gh glab", AskCi, "pr checks, pr status, run view, run watch, run list, ci"),
    ("gh glab", Deploy, "release create"),
    ("gh glab", Generate, "pr checkout, mr checkout"),
    ("gh glab", LookUp, "api, search, * list, * view, * diff"),
    ("gh glab", Nothing, ""),
    (
        "npm pnpm yarn bun",
        Install,
        "install, i, ci, add, update, up, upgrade, remove, rm, uninstall",
    ),
    ("npm pnpm yarn bun", Deploy, "publish, npm publish"),
    // It commits and tags, unless it is told not to.
    ("npm pnpm yarn bun", Anything, "version *"),
    ("npm pnpm yarn bun", LookUp, "view, info, show, search, outdated"),
    (
        "npm pnpm yarn bun",
        Nothing,
        "ls, list, why, explain, audit, config, cache, store, pm, pkg, version, whoami, login, init, \
         link, pack, root, bin, prefix, dedupe, prune, rebuild, help, org, owner, access, dist-tag, workspaces list",
    ),
    ("pip pipx conda gem", Install, "install, uninstall, update, upgrade, remove"),
    ("uv", Install, "add, remove, sync, pip install, pip sync, pip uninstall, tool install"),
    (
        "poetry pdm pipenv rye pixi bundle composer",
        Install,
        "install, add, require, update, sync, remove",
    ),
    ("uv poetry pdm hatch rye flit cargo deno vsce maturin changeset lerna", Deploy, "publish"),
    ("twine gem", Deploy, "upload, push"),
    (
        "uv poetry pdm pipenv hatch rye pixi",
        Nothing,
        "lock, show, list, tree, venv, env, pip, python, init, export, config, check, cache, tool",
    ),
    (
        "bundle composer",
        Nothing,
        "list, show, info, outdated, config, check, lock, dump-autoload, validate",
    ),
    ("pip pipx conda gem venv virtualenv json.tool site ensurepip twine coverage", Nothing, ""),
    (
        "apt apt-get brew apk dnf yum choco winget scoop snap",
        Install,
        "install, add, upgrade, reinstall",
    ),
    (
        "apt apt-get apt-cache dpkg brew apk dnf yum choco winget scoop snap rustup nvm pyenv rbenv asdf",
        Nothing,
        "",
    ),
    ("mise", Install, "install, i, use, upgrade"),
    (
        "mise",
        Nothing,
        "ls, list, tasks, trust, which, where, current, env, activate, doctor, settings",
    ),
    ("cargo", Install, "add, remove, install, update, binstall"),
    (
        "cargo",
        Nothing,
        "clean, tree, metadata, fetch, search, info, new, init, generate-lockfile, pkgid, expand, audit, nextest list",
    ),
    ("go", Install, "get, mod download"),
    ("go", Generate, "generate, fix"),
    ("go", Nothing, "mod, list, env, doc, version, clean, work, help"),
    ("cover pprof", Nothing, ""),
    ("dotnet", Install, "add, restore, tool install"),
    ("dotnet", Migrate, "ef database update"),
    ("dotnet", Deploy, "nuget push"),
    ("dotnet", Nothing, "clean, list, new, sln"),
    ("mix", Install, "deps.get, deps.update"),
    ("mix", Migrate, "ecto.migrate, ecto.rollback"),
    ("dart flutter", Deploy, "pub publish"),
    ("dart flutter pod deno", Install, "pub get, pub add, pub upgrade, install, add"),
    ("swift", Nothing, "package"),
    ("playwright cypress pre-commit lefthook husky", Nothing, "install, show-report, autoupdate"),
    (
        "ruff biome golangci-lint eslint",
        Nothing,
        "rule, config, clean, cache, version, init, linters",
    ),
    ("alembic", Migrate, "upgrade, downgrade"),
    ("flask", Migrate, "db upgrade, db downgrade"),
    (
        "django-admin artisan",
        Migrate,
        "migrate, migrate:fresh, migrate:rollback, loaddata, db:seed",
    ),
    ("django-admin", Generate, "makemigrations"),
    ("django-admin artisan", Nothing, "showmigrations, sqlmigrate, migrate:status, route:list"),
    ("prisma", Migrate, "migrate deploy, migrate dev, migrate reset, db push, db execute, db seed"),
    ("drizzle-kit", Migrate, "migrate, push"),
    (
        "knex sequelize sequelize-cli typeorm",
        Migrate,
        "migrate:latest, migrate:up, migrate:rollback, db:migrate, migration:run",
    ),
    ("flyway liquibase dbmate goose migrate", Migrate, "migrate, update, up, down, * * up"),
    ("sqlx diesel atlas", Migrate, "migrate run, migration run, migrate apply, schema apply"),
    ("supabase", Migrate, "db push, db reset, migration up"),
    ("wrangler", Migrate, "d1 migrations apply"),
    ("prisma drizzle-kit sqlc gqlgen protoc buf swag mockgen xcodegen", Generate, "generate, init"),
    ("alembic prisma drizzle-kit flyway liquibase dbmate goose sqlx diesel atlas", Nothing, ""),
    (
        "kubectl oc",
        Deploy,
        "apply, create, replace, patch, scale, set, rollout restart, rollout undo",
    ),
    ("kubectl oc", LookUp, "get, describe, logs, top, rollout, events"),
    ("helm", Deploy, "install, upgrade, rollback"),
    ("terraform pulumi", Deploy, "apply, up"),
    ("docker", Deploy, "push, stack deploy, compose push"),
    (
        "docker docker-compose",
        Anything,
        "run, exec, up, start, compose run, compose exec, compose up",
    ),
    ("docker docker-compose", LookUp, "ps, logs, images, inspect, stats, compose ps, compose logs"),
    ("aws", Deploy, "s3 sync, * deploy, lambda update-function-code, ecs update-service"),
    ("gcloud az supabase", Deploy, "* deploy, * up, * * deploy"),
    (
        "fly vercel netlify firebase wrangler serverless cdk sam railway kamal eb sst",
        Deploy,
        "deploy, publish, up, pages deploy",
    ),
    ("goreleaser", Deploy, "release"),
    ("ansible-playbook semantic-release gh-pages", Deploy, ""),
    ("firebase", Anything, "emulators:exec"),
    ("aws gcloud az gsutil", LookUp, ""),
    (
        "kubectl oc helm terraform pulumi docker docker-compose fly vercel netlify firebase wrangler supabase heroku",
        Nothing,
        "",
    ),
];

/// Flags that take a value and may come before the subcommand.
const VALUED: Words = Words(
    "-R --repo -n --namespace --context --kube-context --kubeconfig -f --file --profile --region \
     --project -c --config --filter -F --workspace --env-file -p -path -database -dir",
);
const DIRS: Words = Words("-C --prefix --cwd --dir --directory");
const DRY_RUN: Words =
    Words("--dry-run --dryrun --check --plan --sql --pretend --snapshot --syntax-check");

pub fn knows(name: &str) -> bool {
    SUBCOMMANDS.iter().any(|&(programs, ..)| Words(programs).has(name))
}

pub fn meaning(command: Command) -> Option<Meaning> {
    let mut lines = SUBCOMMANDS.iter().filter(|line| Words(line.0).has(command.program)).peekable();
    lines.peek()?;
    let args = Args::new(command.args, &[VALUED, DIRS]);
    let fits = |subcommand: &str| {
        let mut operands = args.operands().filter(|word| !word.starts_with('+'));
        let is_next = |word| operands.next().is_some_and(|operand| word == "*" || word == operand);
        subcommand.split_whitespace().all(is_next)
    };
    let does = match (command.program, args.operands().next()) {
        ("yarn" | "bundle", None) => Install,
        ("vercel", None) => Deploy,
        ("docker" | "docker-compose", _) if args.has(Words("-d --detach")) => Nothing,
        ("gh", _) if command.args.iter().any(|arg| is_about_ci(arg)) && !fits("pr create") => AskCi,
        _ => match *lines.find(|(.., subcommands)| subcommands.split(',').any(fits))? {
            // `helm test`, `vercel build`
            (_, Nothing, "") if args.operands().next().is_some_and(names::is_check) => Anything,
            (_, does, _) => does,
        },
    };
    let role = match does {
        Install | Deploy | Migrate | OpenPullRequest if args.has(DRY_RUN) => Role::Inert,
        Install => Role::Operation(OperationKind::Install),
        Deploy => Role::Operation(OperationKind::Deploy),
        Migrate => Role::Operation(OperationKind::Migration),
        OpenPullRequest => Role::Operation(OperationKind::PullRequest),
        Merge => Role::Operation(OperationKind::Merge),
        AskCi => Role::Ci,
        LookUp => Role::Lookup,
        Generate | Nothing => Role::Inert,
        Anything => Role::Opaque,
    };
    let writes = matches!(does, Generate).then_some(Write::Unnamed);
    Some(Meaning { dir: args.value(DIRS), ..Meaning::writing(role, writes) })
}

fn is_about_ci(arg: &str) -> bool {
    let names = ["statusCheckRollup", "/check-runs", "/actions/runs", "/actions/jobs"];
    !arg.contains(' ') && arg.contains_any(&names)
}
