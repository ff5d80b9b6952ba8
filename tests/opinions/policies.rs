use turnproof_verdict::policy::Switches;

use super::*;

/// The person's own policy, and a project's over it.
fn over(user: &str, project: &str, trusted: bool) -> Policy {
    let (path, mut switches) = ("/repo/.turnproof.toml", Switches::default());
    if trusted {
        switches.trust(path, project.as_bytes());
    }
    let user = SettingsFile::new(SettingsRole::User, "/home/policy.toml", user);
    Policy::load(
        &[user, SettingsFile::new(SettingsRole::Project, path, project), switches.to_file()],
        "/repo",
    )
}

fn layered(project: &str, trusted: bool) -> Policy {
    over(&format!("judges.own.scale = 'S'\n{LLM}"), project, trusted)
}

fn names(policy: &Policy) -> Vec<String> {
    policy.opinions().active().map(|judge| judge.name.clone()).collect()
}

#[test]
fn a_projects_judges_need_trust() {
    let project = "[status]\n[judges.theirs]\nquestion = 'Q?'\nrun = 'agent'";
    let (untrusted, trusted) = (layered(project, false), layered(project, true));
    assert_eq!((names(&untrusted), untrusted.opinions().status), (vec!["own".into()], None));
    assert_eq!(names(&trusted), ["own", "theirs"]);
    let shown = trusted.values();
    let run = shown.iter().find(|setting| setting.key == "judges.theirs.run").unwrap();
    assert_eq!(run.origin.as_ref().unwrap().line, Some(4));
}

#[test]
fn no_project_sets_the_endpoint_or_the_key_but_any_trusted_one_may_opt_out() {
    for table in ["base_url = 'http://localhost:2'\nmodel = 'm'", "key_variable = 'OTHER'"] {
        let policy = layered(&format!("[llm]\n{table}"), true);
        assert!(policy.errors[0].message.contains("your own policy.toml"));
        assert_eq!(policy.opinions().endpoint, layered("", true).opinions().endpoint);
    }
    for project in ["llm.enabled = false", "llm.enabled = false\nmode = 3"] {
        let opinions = layered(project, true).opinions();
        assert!(!opinions.asks_a_judge() && opinions.llm().is_none() && opinions.key().is_some());
    }
}

#[test]
fn a_status_that_is_off_stays_off_until_a_later_file_says_otherwise() {
    let is_on = |user: &str, later: &str| {
        let (user, later) = (format!("[status]\n{user}"), format!("[status]\n{later}"));
        over(&user, &later, true).opinions().status.is_some()
    };
    assert!(is_on("", "threshold = 0.9") && is_on("enabled = false", "enabled = true"));
    assert!(!is_on("enabled = false", "threshold = 0.9") && !is_on("action = 'off'", ""));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, line, message) in [
        ("[llm]\nmodel = 'm'", 1, "both `base_url` and `model`"),
        ("[llm]\nmodel = 'm'\nbase_url = 'localhost'", 3, "starts with https://"),
        ("[llm]\nmodel = 'm'\nbase_url = 'http://me:hunter@localhost'", 3, "cannot hold a key"),
        (&LLM.replace("JUDGE_KEY", "hunter"), 5, "not the key"),
        (&LLM.replace("output_price = 10.0", ""), 2, "both `input_price`"),
        ("[status]\nthreshold = 80", 2, "from 0 to 1"),
        ("[status]\nthreshold = nan", 2, "from 0 to 1"),
        ("[status]\naction = 'steer'", 2, "off, log, warn"),
        ("[judges.j]\nquestion = 'Q?'\naction = 'steer'", 3, "off, log, warn"),
        ("[judges.j]\nrun = 'agent'", 1, "exactly one"),
        ("[judges.j]\nquestion = 'Q?'\nscale = 'S'", 1, "exactly one"),
        ("[judges.j]\nscale = 'S'\nexpect = 'no'", 3, "goes with `question`"),
        ("[judges.j]\nquestion = ' '", 2, "cannot be empty"),
        ("[judges.j]\nscale = 'S'\nthreshold = 0.8", 3, "from 1 to 5"),
        ("[judges.j]\nrubric = {}", 2, "from 1 to 12"),
        ("[judges.j.rubric.a]\nscale = 'S'\nfloor = 6", 3, "from 1 to 5"),
        ("[judges.j.rubric.'a b']\nscale = 'S'", 1, "a name is"),
    ] {
        let errors =
            Policy::alone(&SettingsFile::new(SettingsRole::User, "p.toml", text)).unwrap_err();
        assert!(errors[0].line == Some(line) && errors[0].message.contains(message), "{errors:?}");
        assert!(!errors[0].message.contains("hunter"));
    }
}

#[test]
fn a_base_url_may_end_in_any_usual_way() {
    for (base, url) in [
        ("https://h/v1/", "https://h/v1/chat/completions"),
        ("https://h/v1/chat/completions", "https://h/v1/chat/completions"),
        ("https://h/d?api-version=1", "https://h/d/chat/completions?api-version=1"),
    ] {
        let opinions = policy(&format!("[llm]\nmodel = 'm'\nbase_url = '{base}'")).opinions();
        assert_eq!(opinions.endpoint.unwrap().url, url);
    }
}

#[test]
fn every_example_in_the_manual_loads() {
    let manual = include_str!("../../docs/reference/second-opinions.md");
    let examples = manual.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let opinions = policy(&examples.collect::<String>()).opinions();
    assert!(opinions.status.is_some() && opinions.llm().is_some() && opinions.judges.len() >= 3);
}
