//! Takes off the programs that only start another one: `timeout 60 uv run pytest` is `pytest`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::args::{self, Arg};
use super::unwrapped::{Launch, RunMode, Unwrapped};
use super::{Input, Role, Words, is_known, is_tool, names, table_name, tools};

const MAX_WRAPPERS: usize = 8;

/// What a wrapper's next word has to be, where it could also name a script of the project.
#[derive(Clone, Copy, PartialEq)]
enum Wraps {
    Anything,
    KnownTools,
    AllButScripts,
}

#[derive(Clone, Copy)]
struct Wrapper {
    programs: Words,
    /// The subcommand, word by word.
    subcommand: &'static [Words],
    valued: Words,
    dirs: Words,
    packages: Words,
    /// Flags after which the command starts.
    starts: Words,
    /// Operands before the command: an image, a host, a duration.
    operands: usize,
    mode: RunMode,
    wraps: Wraps,
}

const fn wrapper(
    programs: &'static str,
    subcommand: &'static [Words],
    valued: &'static str,
) -> Wrapper {
    Wrapper {
        programs: Words(programs),
        subcommand,
        valued: Words(valued),
        dirs: Words::NONE,
        packages: Words::NONE,
        starts: Words("--"),
        operands: 0,
        mode: RunMode::Here,
        wraps: Wraps::Anything,
    }
}

const RUN: &[Words] = &[Words("run")];
const EXEC: &[Words] = &[Words("exec x dlx")];
const RUN_OR_EXEC: Words = Words("run exec");
const UV: &str = "--with --with-editable --with-requirements --from -p --python --extra --group \
    --only-group --no-group --env-file --index --index-url --cache-dir --package --project";
const DOCKER: &str = "-e --env --env-file -v --volume --mount -w --workdir -u --user -p --publish \
    --name --network --net --platform --entrypoint -f --file --profile --project-name -l --label \
    --add-host --cpus -m --memory --gpus --cap-add --tmpfs --shm-size --pull --context --index";
const PACKAGE_MANAGER: Wrapper = Wrapper {
    dirs: Words("-C --dir --cwd --prefix"),
    packages: Words("--filter -F --workspace"),
    ..wrapper("npm pnpm yarn bun", EXEC, "-p --package")
};
const CONTAINER: Wrapper =
    Wrapper { operands: 1, mode: RunMode::Elsewhere, ..wrapper("", &[RUN_OR_EXEC], DOCKER) };
/// For one that takes any number of operands, up to a `--`.
const UNTIL_DASHES: usize = usize::MAX;

const WRAPPERS: &[Wrapper] = &[
    wrapper("command builtin exec nohup unbuffer chronic call winpty setsid ccache", &[], ""),
    wrapper("nice ionice stdbuf caffeinate arch", &[], "-n -c -o -e -i -arch"),
    wrapper("time", &[], "-f -o"),
    wrapper("sudo doas", &[], "-u -g --user"),
    wrapper("xvfb-run", &[], "-s --server-args -n -e"),
    wrapper("xcrun", &[], "--sdk -sdk --toolchain"),
    wrapper(
        "cross-env dotenv env-cmd c8 nyc valgrind",
        &[],
        "-e -f -r --reporter --include --exclude",
    ),
    wrapper("strace", &[], "-e -o -s"),
    wrapper("corepack fvm", &[], ""),
    wrapper("npx bunx pnpx", &[], "-p --package --cache --prefix"),
    wrapper("uvx", &[], UV),
    wrapper("uv", &[Words("tool"), Words("run")], UV),
    wrapper("pipx", RUN, "--spec --python"),
    wrapper("conda", RUN, "-n --name -p --prefix"),
    wrapper("coverage", RUN, "--source --include --omit --rcfile --data-file"),
    wrapper("bundle rbenv pyenv asdf opam carton composer", &[Words("exec")], ""),
    wrapper("rtk", &[Words("proxy err test summary")], ""),
    Wrapper { wraps: Wraps::KnownTools, ..wrapper("rtk", &[Words("lint")], "") },
    wrapper("rtk", &[], ""),
    wrapper("go", &[Words("tool")], ""),
    PACKAGE_MANAGER,
    Wrapper {
        programs: Words("pnpm yarn bun"),
        subcommand: RUN,
        wraps: Wraps::KnownTools,
        ..PACKAGE_MANAGER
    },
    Wrapper {
        programs: Words("pnpm yarn bun"),
        subcommand: &[],
        wraps: Wraps::KnownTools,
        ..PACKAGE_MANAGER
    },
    Wrapper { dirs: Words("-C --chdir"), ..wrapper("env", &[], "-u --unset") },
    Wrapper { dirs: Words("--directory"), wraps: Wraps::AllButScripts, ..wrapper("uv", RUN, UV) },
    Wrapper {
        dirs: Words("-C --directory"),
        wraps: Wraps::AllButScripts,
        ..wrapper("poetry pdm hatch pipenv rye pixi devbox", RUN, "-e --environment -p -P")
    },
    Wrapper { operands: 1, ..wrapper("timeout", &[], "-k --kill-after -s --signal") },
    Wrapper { operands: 1, ..wrapper("flock taskset", &[], "-w") },
    Wrapper { operands: 1, ..wrapper("rustup direnv nvm", &[RUN_OR_EXEC], "") },
    Wrapper { operands: UNTIL_DASHES, ..wrapper("mise rtx aws-vault", EXEC, "") },
    Wrapper { operands: UNTIL_DASHES, ..wrapper("doppler op infisical dotenvx", RUN, "") },
    Wrapper {
        operands: UNTIL_DASHES,
        starts: Words("-c --command --run"),
        ..wrapper("nix nix-shell", &[], "")
    },
    Wrapper { programs: Words("docker docker-compose"), ..CONTAINER },
    Wrapper {
        programs: Words("docker"),
        subcommand: &[Words("compose container"), RUN_OR_EXEC],
        ..CONTAINER
    },
    Wrapper {
        operands: UNTIL_DASHES,
        mode: RunMode::Elsewhere,
        ..wrapper("kubectl", EXEC, "-n --namespace --context")
    },
    Wrapper { operands: 1, mode: RunMode::Elsewhere, ..wrapper("ssh", &[], "-i -p -o -l -J -F") },
    Wrapper { mode: RunMode::EachFile, ..wrapper("xargs", &[], "-I -n -P -L -d -a -s -J") },
];

pub fn without_wrappers(words: &[String]) -> Unwrapped<'_> {
    let mut inner = Unwrapped::new(words);
    for _ in 0..MAX_WRAPPERS {
        let Some((program, args)) = inner.words.split_first() else { break };
        let launch = if inner.is_module { Launch::Module } else { Launch::Program };
        inner.launches.push(launch(program.clone()));
        let name = table_name(program);
        let next = wrappers_named(&name)
            .find_map(|wrapper| wrapper.take_off(&name, args))
            .or_else(|| super::interpreters::take_off(&name, args))
            .or_else(|| take_off_unknown(&name, args));
        let Some(mut next) = next else { break };
        (inner.words, inner.is_module) = (next.words, next.is_module);
        inner.mode = inner.mode.max(next.mode);
        inner.dirs.append(&mut next.dirs);
        inner.packages.append(&mut next.packages);
        inner.launches.append(&mut next.launches);
    }
    inner
}

/// In the table's order. Every command is looked up here, and few are wrappers.
fn wrappers_named(name: &str) -> impl Iterator<Item = &'static Wrapper> {
    static NAMES: LazyLock<BTreeSet<&str>> =
        LazyLock::new(|| WRAPPERS.iter().flat_map(|wrapper| wrapper.programs.iter()).collect());
    let table = if NAMES.contains(name) { WRAPPERS } else { &[] };
    table.iter().filter(move |wrapper| wrapper.programs.has(name))
}

impl Wrapper {
    fn take_off<'a>(&self, name: &str, args: &'a [String]) -> Option<Unwrapped<'a>> {
        let mut inner = Unwrapped { mode: self.mode, ..Unwrapped::new(args) };
        let (mut subcommand, mut operands) = (self.subcommand, self.operands);
        loop {
            let (arg, rest) = args::next(inner.words, &[self.valued, self.dirs, self.packages])?;
            match (arg, subcommand) {
                (Arg::Flag(flag, None), []) if self.starts.has(flag) => operands = 0,
                // `command -v pytest` only asks where it is.
                (Arg::Flag("-v" | "-V", _), _) if name == "command" => return None,
                (Arg::Flag("--help" | "--version", _), _) => return None,
                (Arg::Flag("-d" | "--detach", None), _) if name.starts_with("docker") => {
                    inner.mode = RunMode::Detached;
                }
                (Arg::Flag(flag, Some(dir)), _) if self.dirs.has(flag) => inner.dirs.push(dir),
                (Arg::Flag(flag, Some(package)), _) if self.packages.has(flag) => {
                    inner.packages.push(package)
                }
                // `coverage run -m pytest`
                (Arg::Flag(flag, _), _) => inner.is_module = flag == "-m",
                (Arg::Operand(word), [first, later @ ..]) => {
                    subcommand = first.has(word).then_some(later)?
                }
                (Arg::Operand(_), []) if operands > 0 => operands -= 1,
                (Arg::Operand(word), []) if is_assignment(word) || word.starts_with('+') => {}
                (Arg::Operand(word), []) if self.wraps.allows(word) => break,
                (Arg::Operand(_), []) => return None,
            }
            inner.words = rest;
        }
        if name.starts_with("docker") {
            inner.launches.push(Launch::Container);
        }
        Some(inner)
    }
}

impl Wraps {
    fn allows(self, word: &str) -> bool {
        match self {
            Self::Anything => true,
            // `yarn coverage` and `pnpm migrate` are scripts, though there are tools of those names.
            Self::KnownTools if word.contains('/') => false,
            Self::KnownTools => {
                let name = table_name(word);
                tools::of_program(&name).next().is_some()
                    || (is_tool(&name) && names::of_task(word).role == Role::Opaque)
            }
            Self::AllButScripts => is_tool(word) || word.contains('.') || !names::is_check(word),
        }
    }
}

/// An unknown program that is given a known check, as in `with-secrets pytest`, is most likely a wrapper.
fn take_off_unknown<'a>(name: &str, args: &'a [String]) -> Option<Unwrapped<'a>> {
    if args.is_empty() || is_known(name) || names::is_check(name) {
        return None;
    }
    let after_dashes = args.iter().position(|arg| arg == "--").map(|dashes| dashes + 1);
    let starts = after_dashes.into_iter().chain(0..args.len().min(3));
    let is_a_value = |start: usize| {
        args[..start].last().is_some_and(|flag| flag.starts_with("--") && flag != "--")
    };
    let is_a_tool =
        |start: usize| args.get(start).is_some_and(|word| !word.contains('/') && is_tool(word));
    let mut commands = starts
        .filter(|&start| !is_a_value(start) && is_a_tool(start))
        .map(|start| Unwrapped::new(&args[start..]));
    commands.find(|inner| matches!(super::meaning(inner, &Input::Unknown).role, Role::Check(_)))
}

pub(super) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}
