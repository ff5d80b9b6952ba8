//! The calls that one of Pi's tools made to others, as a `codemode` script does.
//!
//! Pi lists them with their arguments and whether they succeeded. Their output is on record only
//! if the script printed it.

use super::TOOLS;
use crate::event::{Cut, Event, Exit, Return};
use crate::format::Sink;
use crate::json::{self, Json};
use crate::tools::{self, ToolKind};

/// Reports the calls that are listed in the result `message`.
pub(super) fn report(message: Json<'_>, out: &mut Sink<'_>) {
    let list = message.get("nestedCalls");
    if !list.exists() {
        return;
    }
    // What a script gets back from `bash` is `{"output": "…", "exit_code": 0}`.
    let text = message.get("content").text();
    let lines: Vec<_> = text.lines().map(json::object).collect();
    let is_result = |line: &Json<'_>| line.has("exit_code") && line.has("output");
    let printed = || lines.iter().map(|line| line.root()).filter(is_result);
    // Printed results belong to the commands in order, if none is missing and each ended alike.
    let commands = || list.get("calls").items().filter(is_command);
    let agree = |(call, result): (Json<'_>, Json<'_>)| {
        (call.get("status").word() == "ok") == (result.get("exit_code").raw() == "0")
    };
    let are_paired =
        printed().count() == commands().count() && commands().zip(printed()).all(agree);
    let mut printed = printed().filter(|_| are_paired);

    for call in list.get("calls").items() {
        super::call(call, out);
        let id = call.get("id").word();
        if is_command(&call)
            && let Some(result) = printed.next()
        {
            let exit = Exit::from_known(result.get("exit_code").number());
            let cut = Cut::BeforeEnd.only_if(result.get("truncated").is_true());
            out.finish(Return::new(id, exit, &result.get("output").text()).missing(cut));
            continue;
        }
        let exit = match call.get("status").word() {
            "ok" => Exit::Ok,
            "error" => Exit::Failed(None),
            _ => Exit::Unknown,
        };
        out.finish(Return::new(id, exit, &call.get("error").text()).missing(Cut::End));
    }
    // A script can do nothing but call tools. Any other tool may have done more.
    if list.get("complete").is_true() && message.get("toolName").word() == "codemode" {
        out.push(Event::Inlined { call: message.get("toolCallId").word().to_owned() });
    }
}

fn is_command(call: &Json<'_>) -> bool {
    matches!(tools::kind_of(TOOLS, call.get("name").word()), ToolKind::Shell(_))
}
