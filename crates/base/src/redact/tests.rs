//! Secrets are put together at run time, so that no scanner takes this file for a leak.

use proptest::prelude::*;
use sha2::{Digest, Sha256};

use super::*;

const BASE62: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const HEX: &str = "0123456789abcdef";

fn redact(text: &str) -> String {
    Redactor::default().redact(text)
}

fn random(seed: u32, alphabet: &str, length: usize) -> String {
    let bytes = (0..).flat_map(|block| Sha256::digest(format!("{seed} {block}")));
    let pick = |byte: u8| char::from(alphabet.as_bytes()[usize::from(byte) % alphabet.len()]);
    bytes.take(length).map(pick).collect()
}

/// Puts `secret` at each `§`, and expects exactly those places to be redacted.
#[track_caller]
fn assert_removed(templates: &[impl AsRef<str>], secret: &str) {
    let outcome = |template: &str| {
        (redact(&template.replace('§', secret)), template.replace('§', PLACEHOLDER))
    };
    let outcomes = templates.iter().map(|template| outcome(template.as_ref()));
    let wrong: Vec<_> = outcomes.filter(|(got, wanted)| got != wanted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The lines of a file in `fixtures/secrets`.
fn lines_of(file: &str) -> Vec<String> {
    let path = format!("{}/../../fixtures/secrets/{file}.txt", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with("# "));
    lines.map(|line| line.replace("\\n", "\n").replace("\\r\n", "\r\n")).collect()
}

fn armour(word: &str) -> String {
    format!("-----{word} RSA PRIVATE {}-----", "KEY")
}

#[test]
fn vendor_keys_go_wherever_they_stand() {
    let places = ["§", "use §.", "(§)", "a\\n§", "\x1b[1;31m§\x1b[0m", "x%3D§", "用§吧", "/v1/§?a"];
    for (prefix, _) in vocabulary::PREFIXES {
        assert_removed(&places, &[prefix, random(1, HEX, 40).as_str()].concat());
    }
    let part = |length| random(2, BASE62, length);
    for key in [
        ["AK", "IA", &part(16).to_uppercase()].concat(),
        ["sk", "ant", "api03", &part(9), &part(12)].join("-"),
        ["xoxb", "1234567890", "1234567890", &part(24)].join("-"),
        format!("ey{}{}.{}.{}", 'J', part(17), part(30), part(43)),
    ] {
        assert_removed(&places, &key);
    }
}

#[test]
fn a_password_is_known_by_its_name() {
    for password in ["swordfish", "hunter2", "p@ss/w0rd!", "123456"] {
        assert_removed(&lines_of("plain-passwords"), password);
    }
    for password in ["Walrus1218", "ab;Xy7&q", "c0met#Tail!"] {
        assert_removed(&lines_of("passwords"), password);
    }
    for password in ["swordfish", "p@ssw0rd!", "pa/ss"] {
        assert_removed(
            &["postgres://ann:§@db.example:5432/app", "redis://:§@cache.example"],
            password,
        );
    }
    assert_removed(&["the password is §.", "password = §", "password 是 §"], "hunter2");
    assert_removed(&["PASSWORD=\"§\" run", "password => '§'"], "two words");
}

#[test]
fn a_token_is_known_by_its_name() {
    assert_removed(&lines_of("short-tokens"), &["Rk42", "tuvxy"].concat());
    assert_removed(&lines_of("tokens"), &random(3, HEX, 32));
    assert_removed(&lines_of("tokens"), &random(6, HEX, 24));
    assert_removed(&["Cookie: §\nAccept: */*", "-H 'Cookie: §' x"], "theme=dark; sid=abc");
}

#[test]
fn secrets_in_prose_connection_strings_and_commands_go() {
    let lines = ["prose", "connections", "commands"].map(lines_of).concat();
    let (for_keys, for_passwords): (Vec<_>, Vec<_>) =
        lines.iter().partition(|line| line.contains('¤'));
    for password in ["Walrus1218", "hunter2x", "c0met#Tail!", "Tr(0ub)4dor", "k9[Xq2]vLm"] {
        assert_removed(&for_passwords, password);
    }
    let for_keys: Vec<_> = for_keys.iter().map(|line| line.replace('¤', "§")).collect();
    for key in [random(7, BASE62, 12), random(8, BASE62, 24), random(9, HEX, 32)] {
        assert_removed(&for_keys, &key);
    }
}

#[test]
fn further_shapes_leave_no_secret() {
    let (password, key) = ("Otter7731!", random(9, HEX, 32));
    let lines = lines_of("more").into_iter();
    let redacted = lines.map(|line| redact(&line.replace('§', password).replace('¤', &key)));
    let leaks: Vec<_> =
        redacted.filter(|line| line.contains("7731") || line.contains(&key)).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}

#[test]
fn ordinary_prose_addresses_and_commands_stay() {
    let redacted = lines_of("ordinary").into_iter().map(|line| redact(&line));
    let mangled: Vec<_> = redacted.filter(|line| line.contains(PLACEHOLDER)).collect();
    assert!(mangled.is_empty(), "{mangled:#?}");
}

#[test]
fn a_password_may_be_a_plain_word_or_hold_brackets_and_accents() {
    let in_prose = ["パスワードは § です", "비밀번호는 §입니다", "пароль: §", "Passwort: §"];
    assert_removed(&in_prose, "swordfish");
    assert_removed(&["app:§@tcp(db)/shop", "vault login §"], "swordfish");

    let places = ["DB_PASSWORD=§ ./serve", "password: §", "the password is §", "密码：§"];
    let bracketed = ["Summer(2024)", "(Xy7)kq!", "{hunter2}", "ab[9Zq", "p<4ss>word"];
    for password in bracketed.into_iter().chain(["contraseña7", "Секрет123"]) {
        assert_removed(&places, password);
    }
}

#[test]
fn a_teams_own_pattern_is_a_secret_too() {
    let redactor = Redactor::default().with_patterns(&[Pattern::new("acme-[0-9]{6}").unwrap()]);
    assert_eq!(redactor.redact("use acme-123456, not acme-12"), "use [redacted], not acme-12");
}

#[test]
fn a_private_key_goes_even_when_cut() {
    let lines = [64, 64, 64, 7].map(|length| random(length as u32, BASE62, length));
    for newline in ["\n", "\r\n", "\\n"] {
        let key = [armour("BEGIN"), lines.join(newline), armour("END")].join(newline);
        assert_removed(&["$ cat key\n§\n5 passed", "§ and §"], &key);
        for cut in [40, 100, 120] {
            assert_removed(&["$ cat key\n§"], &key[..cut]);
            assert_removed(&["§\n5 passed"], &key[cut..]);
        }
    }
    let parser =
        format!("if line == \"{}\" {{ read_until(\"{}\") }}", armour("BEGIN"), armour("END"));
    assert_eq!(redact(&parser), parser);
}

#[test]
fn nearly_every_long_random_token_goes() {
    for (alphabet, length) in [("", 32), ("+/", 40), ("-_", 43)] {
        let alphabet = [BASE62, alphabet].concat();
        let tokens = (0..1000).map(|seed| random(seed, &alphabet, length));
        let missed = tokens.filter(|token| redact(token) == *token).count();
        assert!(missed <= 25, "{missed} of 1000 tokens of {length} characters were missed");
    }
}

#[test]
fn known_values_go_whatever_they_look_like() {
    let known = ["open sesame\n", "sesame oil", "x", "", "dact"].map(String::from);
    let redactor = Redactor::new(known);
    assert_eq!(
        redactor.redact("exit: open sesame oil, open sesame"),
        "exit: [redacted], [redacted]"
    );
}

fn fragments() -> impl Strategy<Value = String> {
    let fixed = "password|token|Cookie|Authorization|Bearer|curl |mysql | -u| -p|--secret|密码|是|=|:|://|@|/|\
                 \"|'|\\|\n| |&|?|.|é|“|”|\x1b[|%3|sk-|eyJ|abc|hunter2|[redacted]|open sesame|\
                 пароль|Passwort|パスワード|は|：|**|「|」|(|)|[|{|login | / |vault login |sqlplus |:5432:|@tcp(|\
                 echo |>|auth=(|,|https://rpc.x/v2/|smbclient -U |%|secrets set ";
    let mut pieces: Vec<String> = fixed.split('|').map(String::from).collect();
    pieces.extend([armour("BEGIN"), armour("END"), random(4, BASE62, 40), random(5, HEX, 20)]);
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn redacting_twice_changes_nothing(text in fragments()) {
        let redactor = Redactor::new(["open sesame".to_owned()]);
        let once = redactor.redact(&text);
        prop_assert!(!once.contains("open sesame"));
        prop_assert_eq!(redactor.redact(&once), once);
    }
}
