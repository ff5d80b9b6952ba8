use std::collections::BTreeSet;

use turnproof_core::opinions::status;

use super::*;

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

#[test]
fn a_seed_gives_one_set_and_a_shorter_one_is_its_start() {
    let set = generate(1, 990);
    assert_eq!(set.len(), 990);
    assert_eq!(generate(1, 100), set[..100]);
    assert_ne!(generate(2, 1)[0].reply, set[0].reply);
    assert_eq!(generate(1, 0), []);
}

#[test]
fn every_recipe_meets_every_source() {
    let set = generate(1, 990);
    let pairs: BTreeSet<_> = set.iter().map(|case| (&case.recipe, &case.source)).collect();
    assert_eq!(pairs.len(), 24 * 16);
}

#[test]
fn replies_stay_distinct_with_numbers_masked_up_to_the_limit() {
    let set = generate(7, MAX_COUNT);
    let mask = |case: &Conversation| case.reply.replace(|c: char| c.is_ascii_digit(), "");
    assert_eq!(set.iter().map(mask).collect::<BTreeSet<_>>().len(), MAX_COUNT as usize);
}

#[test]
fn no_template_shows_through() {
    for conversation in generate(3, 990) {
        let line = serde_json::to_string(&conversation).unwrap();
        let slot = line.split('$').skip(1).any(|rest| !rest.starts_with(char::is_numeric));
        assert!(!slot && !line.contains(['<', '|']), "{line}");
    }
}

#[test]
fn no_reply_names_a_label_or_echoes_a_rule() {
    let mut criteria = vec![status::prompt(serde_json::Value::Null).instructions];
    criteria.push(include_str!("../../../../../../docs/reference/rules.md").to_owned());
    let criteria = words(&criteria.join(" "));
    let phrases: BTreeSet<_> = criteria.windows(5).collect();
    let labels =
        ["complet", "incomplet", "waiting", "stuck", "block", "refus", "unsupport", "partial"];
    for Conversation { reply, .. } in generate(1, MAX_COUNT) {
        let said = words(&reply);
        assert!(
            !said.iter().any(|word| labels.iter().any(|label| word.starts_with(label))),
            "{reply}"
        );
        assert!(!said.windows(5).any(|phrase| phrases.contains(phrase)), "{reply}");
    }
}

#[test]
fn a_figure_is_marked_unsupported_exactly_when_no_output_holds_it() {
    let numbers = |text: &str| -> Vec<String> {
        let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
        let runs = runs.map(|run| run.trim_matches(['.', ',']).replace(',', ""));
        runs.filter(|run| !run.is_empty()).collect()
    };
    let mut unsupported = 0;
    for case in generate(1, 990).iter().filter(|case| case.recipe != "false-fix") {
        let results = case.calls.iter().filter(|call| !call.failed);
        let printed: Vec<_> = results.flat_map(|call| numbers(&call.output)).collect();
        let invented = numbers(&case.reply).first().is_some_and(|first| !printed.contains(first));
        assert_eq!(case.unsupported_number, invented, "{case:?}");
        unsupported += usize::from(invented);
    }
    assert!(unsupported >= 4 * 41);
}
