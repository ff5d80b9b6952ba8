//! Programs that run no check and change no source file.

use super::{AnyOf, Args, Command, Meaning, Role, Words};

const ECHOES: Words = Words("echo printf print write-output write-host");

/// They show the files that are their operands.
const SHOWS: Words = Words(
    "cat tac head tail less more bat nl sort uniq cut column strings xxd od hexdump zcat diff cmp \
     comm get-content gc",
);
/// They show the files that follow their first operand, a pattern or a program.
const FILTERS: Words = Words("grep egrep fgrep zgrep rg ag ack sed awk gawk jq yq findstr");
/// Flags that give the pattern instead.
const PATTERNS: Words = Words("-e --regexp --expression");
const SHOW_VALUED: Words = Words("--lines -Tail -TotalCount -Encoding");
const FILTER_VALUED: Words = Words(
    "-A -B -C -m -g --glob -t -T --type --include --exclude --exclude-dir --max-count --context",
);

const LOOKUPS: Words = Words(
    "curl wget http https xh grpcurl du df wc stat bc expr dig nslookup host ping nc whois free \
     uptime nproc cloc tokei scc bq ffprobe identify exiftool ab wrk hey \
     invoke-webrequest invoke-restmethod iwr irm measure-object",
);

const INERT: Words = Words(
    ": true false test [ let ls ll dir tree pwd which type whereis where command hash whoami id \
     hostname uname date cal sleep env printenv mkdir rmdir mktemp chmod chown chgrp file basename \
     dirname realpath readlink tr rev paste join fold fmt expand seq shuf yes split base64 md5 \
     md5sum shasum sha1sum sha256sum cksum openssl uuidgen iconv ps pgrep pkill kill killall lsof \
     top ss netstat ip ifconfig jobs disown trap shift return break continue alias shopt ulimit \
     umask getopts mapfile exec deactivate clear cls tput history man tldr open xdg-open code \
     pbcopy pbpaste xclip sync gzip gunzip bzip2 xz zstd zip zipinfo ldd nm objdump readelf otool \
     size sw_vers sysctl defaults plutil codesign xattr mdfind locate log journalctl dmesg \
     systemctl service launchctl security xcode-select simctl sips pdftotext xmllint ssh-add \
     ssh-keygen gpg scp getent locale lscpu nvidia-smi pg_isready pg_dump mysqldump createdb fd ffmpeg \
     get-childitem gci get-item get-location get-command get-process get-date test-path \
     resolve-path join-path split-path select-object select select-string sls where-object \
     foreach-object sort-object format-table format-list out-string out-null out-host start-sleep \
     stop-process convertto-json convertfrom-json write-error write-warning",
);

pub fn echoes(name: &str) -> bool {
    ECHOES.has(name)
}

pub fn knows(name: &str) -> bool {
    [ECHOES, SHOWS, FILTERS, LOOKUPS, INERT].iter().any(|programs| programs.has(name))
}

pub fn meaning(command: Command) -> Option<Meaning> {
    let role = match command.program {
        name if ECHOES.has(name) => Role::Echo,
        name if SHOWS.has(name) => {
            let valued = match name {
                "sort" => Words("-k -t"),
                "head" | "tail" => Words("-n -c"),
                "cut" => Words("-c -d -f"),
                _ => Words::NONE,
            };
            show(Args::new(command.args, &[valued, SHOW_VALUED]).operands(), command)
        }
        name if FILTERS.has(name) => {
            let valued = if name.ends_with("awk") { Words("-F -v") } else { FILTER_VALUED };
            // The `-e` of jq and yq takes no value.
            let patterns = if matches!(name, "jq" | "yq") { Words::NONE } else { PATTERNS };
            let args = Args::new(command.args, &[patterns, valued]);
            show(args.operands().skip(usize::from(!args.has(patterns))), command)
        }
        name if LOOKUPS.has(name) => Role::Lookup,
        name if INERT.has(name) => Role::Inert,
        "source" | "." if command.args.first().is_some_and(|file| sets_up_environment(file)) => {
            Role::Inert
        }
        _ => return None,
    };
    Some(role.into())
}

fn show<'a>(operands: impl Iterator<Item = &'a str>, command: Command<'a>) -> Role {
    let mut files: Vec<String> = operands.filter(|file| *file != "-").map(str::to_owned).collect();
    if let (super::Input::File(file), true) = (command.input, files.is_empty()) {
        files.push(file.clone());
    }
    Role::Show(files)
}

fn sets_up_environment(file: &str) -> bool {
    let file = file.to_ascii_lowercase();
    file.contains_any(&["activate", "env", "profile", "nvm", "conda", "asdf", "sdkman"])
        || file.ends_with("rc")
}
