//! JavaScript and TypeScript.

use turnproof_base::CheckKind::{Build, Lint, Test, Typecheck};
use turnproof_base::Ecosystem::Node;

use super::{CheckTool, Operands, formatter, tool};

const JEST: CheckTool = tool("jest", Test, Node)
    .operands(Operands::Either)
    .valued("-c -w --rootDir --reporters --outputFile --testTimeout --coverageDirectory --collectCoverageFrom")
    .targets("--testPathPattern --testPathPatterns --selectProjects --projects")
    .filters("-t --testNamePattern")
    .excludes("--testPathIgnorePatterns --ignoreProjects")
    .parts("-o --onlyChanged")
    .only_failed("-f --onlyFailures")
    .dry_run("--listTests --showConfig --clearCache --init");

const BUNDLER: CheckTool = tool("", Build, Node).operands(Operands::Other);
const BIOME: CheckTool = tool("biome check", Lint, Node).aliases("lint ci").valued("--config-path");

pub const TOOLS: &[CheckTool] = &[
    JEST,
    JEST.named("react-scripts test"),
    tool("vitest", Test, Node)
        .verbs("run watch related")
        .operands(Operands::Either)
        .valued("-c --pool --mode --outputFile")
        .dirs("-r --root")
        .targets("--project --dir")
        .filters("-t --testNamePattern")
        .excludes("--exclude")
        .parts("--changed")
        .dry_run("list init"),
    tool("mocha", Test, Node)
        .valued("-R -r --require -t -u --ui -s --slow --file --extension")
        .targets("--spec")
        .filters("-g --grep -f --fgrep")
        .excludes("--ignore --exclude")
        .dry_run("--dry-run --list-reporters"),
    tool("node --test", Test, Node)
        .valued("-r --require --import --loader --env-file --test-reporter --test-reporter-destination --test-concurrency --test-timeout")
        .filters("--test-name-pattern")
        .excludes("--test-skip-pattern")
        .parts("--test-only"),
    tool("node --check", Build, Node),
    tool("node -c", Build, Node),
    tool("bun test", Test, Node).operands(Operands::Either).valued("--preload --rerun-each").dirs("--cwd").filters("-t --test-name-pattern"),
    tool("deno test", Test, Node).valued("-c").filters("--filter").excludes("--ignore").only_builds("--no-run").implies(&[Typecheck]),
    tool("playwright test", Test, Node)
        .operands(Operands::Either)
        .valued("-c -j --trace --repeat-each")
        .filters("-g --grep --project")
        .excludes("--grep-invert")
        .only_failed("--last-failed")
        .dry_run("--list"),
    tool("cypress run", Test, Node).valued("-b --browser").targets("-s --spec"),
    tool("ava", Test, Node).filters("-m --match"),
    tool("tap", Test, Node).verbs("run").valued("-R").filters("-g --grep"),
    tool("tape", Test, Node),
    tool("uvu", Test, Node),
    tool("jasmine", Test, Node).filters("--filter"),
    tool("karma start", Test, Node).operands(Operands::Other),
    tool("hardhat test", Test, Node).filters("--grep"),
    tool("tsc", Typecheck, Node)
        .implies(&[Build])
        .operands(Operands::Other)
        .dirs("-p --project").dry_run("--init --showConfig --listFilesOnly --clean --dry -v"),
    tool("svelte-check", Typecheck, Node).operands(Operands::Other),
    tool("astro check", Typecheck, Node),
    tool("nuxi typecheck", Typecheck, Node),
    tool("flow check", Typecheck, Node),
    tool("deno check", Typecheck, Node),
    tool("eslint", Lint, Node)
        .valued("-c -f -o --ext --rule --ignore-path --cache-location")
        .excludes("--ignore-pattern")
        .dry_run("--print-config --init --env-info -v"),
    BIOME,
    tool("biome format", Lint, Node),
    tool("oxlint", Lint, Node).valued("-c -D -A -W"),
    tool("stylelint", Lint, Node),
    tool("standard", Lint, Node),
    tool("xo", Lint, Node),
    tool("knip", Lint, Node),
    tool("next lint", Lint, Node),
    tool("deno lint", Lint, Node),
    tool("dprint check", Lint, Node),
    formatter("prettier", Node, "--check -c -l --list-different").valued("--ignore-path").fixes("-w"),
    formatter("oxfmt", Node, "--check"),
    formatter("deno fmt", Node, "--check"),
    formatter("dprint fmt", Node, ""),
    BUNDLER.named("next build").implies(&[Typecheck]),
    BUNDLER.named("vite build"),
    BUNDLER.named("astro build"),
    BUNDLER.named("nuxt build"),
    BUNDLER.named("nest build"),
    BUNDLER.named("parcel build"),
    BUNDLER.named("vitepress build"),
    BUNDLER.named("docusaurus build"),
    BUNDLER.named("react-scripts build"),
    BUNDLER.named("bun build"),
    BUNDLER.named("webpack").dry_run("serve"),
    BUNDLER.named("rollup"),
    BUNDLER.named("esbuild"),
    BUNDLER.named("tsup"),
    BUNDLER.named("tsdown"),
];
