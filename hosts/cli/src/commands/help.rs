//! Lists the commands in `--help` by who needs them. clap has only one list.

use crate::terminal::{BOLD, paint};

/// The width of the column of names, with its margins.
const INDENT: &str = "               ";

const GROUPS: [(&str, &str); 6] = [
    ("For everybody", "install init audit demo doctor uninstall completions"),
    ("When a stop surprises you", "why wrong off on log"),
    ("For pull requests and CI", "receipt check"),
    ("For whoever looks after a team's policy", "policy review label report export"),
    ("For trying out Jev and other models", "key eval"),
    ("For harnesses", "hook"),
];

pub fn grouped(command: clap::Command) -> clap::Command {
    let heading = |title: &str| paint(BOLD.underline(), format!("{title}:"));
    let mut list = String::new();
    for (title, names) in GROUPS {
        list += &format!("{}\n", heading(title));
        for found in names.split(' ').filter_map(|name| command.find_subcommand(name)) {
            let about = found.get_about().map(ToString::to_string).unwrap_or_default();
            let about = textwrap::wrap(&about, 100 - INDENT.len()).join(&format!("\n{INDENT}"));
            list += &format!("  {}{about}\n", paint(BOLD, format!("{:13}", found.get_name())));
        }
        list += "\n";
    }
    let options = heading("Options");
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{options}\n{{options}}{{after-help}}"
    ))
}

#[test]
fn every_command_is_in_one_group() {
    let command = <super::Cli as clap::CommandFactory>::command();
    for name in command.get_subcommands().filter(|sub| !sub.is_hide_set()).map(|sub| sub.get_name())
    {
        let listed = GROUPS.iter().flat_map(|(_, names)| names.split(' '));
        assert_eq!(listed.filter(|listed| *listed == name).count(), 1, "{name}");
    }
}
