//! The rules in situations that scripted cases seldom cover. Each has a turn that must be steered
//! and a near twin that must not. `story.rs` has the helpers that build a turn and judge its end.

mod background;
mod edits;
mod harnesses;
mod history;
mod judged;
mod monorepos;
mod open_world;
mod operations;
mod others_runs;
mod scopes;
mod severity;
mod shell;
mod status;
mod story;
mod subagents;
mod tasks;
