//! The `[watch]` table.

use super::*;

#[test]
fn a_mistake_is_named_with_its_line() {
    for (table, line, cause) in [
        ("[watch.drift]\naction = 'steer'", 2, "steer"),
        ("[watch.drfit]", 1, "`drift`"),
        ("[watch.risk]\nthreshold = 70", 2, "from 0 to 1"),
        ("[watch.risk]\nthreshold = nan", 2, "from 0 to 1"),
        ("[watch.risk]\nmiss_cost = 2", 1, "give both"),
        ("[watch.risk]\nmiss_cost = 0\nfalse_alarm_cost = 1", 1, "above 0"),
        ("[watch.risk]\nmiss_cost = 2\nthreshold = 0.5", 3, "not both"),
        ("[watch.repeat]\ntimes = 1", 2, "from 2 to 20"),
        ("[watch.budget]\nsteps = -4", 2, "1 or more"),
    ] {
        let problems = Policy::alone(&file(SettingsRole::User, table)).unwrap_err();
        assert_eq!(problems[0].line, Some(line), "{table}");
        assert!(problems[0].to_string().contains(cause), "{table}: {}", problems[0]);
    }
}

#[test]
fn mutes_are_obeyed() {
    for (mute, is_idle) in
        [("{}", true), (r#"{"rule": "watch.repeat"}"#, true), (r#"{"rule": "watch.drift"}"#, false)]
    {
        let mut agent = Loop::new("");
        let switches = file(SettingsRole::Switches, &format!(r#"{{"muted": [{mute}]}}"#));
        agent.policy = Policy::load(&[file(SettingsRole::User, "[watch]"), switches], "/p");
        assert_eq!(agent.fail(3).hook().is_idle(), is_idle, "{mute}");
    }
}

#[test]
fn an_untrusted_project_cannot_turn_it_on() {
    assert!(!Policy::load(&[file(SettingsRole::Project, "[watch]")], "/p").watches());
}
