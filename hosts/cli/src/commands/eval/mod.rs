//! `turnproof eval`: measures the rules and the models before anyone trusts them.

mod cases;
mod generate;
mod journal;
mod models;
mod print;
mod run;

use std::process::ExitCode;

use anyhow::Result;

use self::generate::{MAX_COUNT, generate};
use crate::terminal::Terminal;

/// Score the evidence rules, Jev and the judge on labelled stops
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof eval generate --seed 1 --count 990 > set.jsonl
  turnproof eval run set.jsonl --save baseline.json
  turnproof eval run set.jsonl --baseline baseline.json
  turnproof eval run --labelled")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print labelled conversations, one JSON object a line
    ///
    /// They test known situations, and are no stand-in for real traffic.
    Generate {
        /// The same seed gives the same set
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// How many conversations
        #[arg(long, default_value_t = 990)]
        #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_COUNT)))]
        count: u32,
    },
    Run(run::Args),
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    match args.command {
        Command::Generate { seed, count } => {
            generate(seed, count).iter().try_for_each(|conversation| out.json(conversation))?;
            Ok(ExitCode::SUCCESS)
        }
        Command::Run(args) => run::run(args, out),
    }
}
