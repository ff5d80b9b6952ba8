//! Describes a candidate as a set of hashed features. Any change here or in a pack's table calls
//! for training again.

use super::candidates::{Candidate, Role};
use crate::clause::Clause;
use crate::languages::{Tags, fold_letter, simplified, tags};
use crate::markdown::Tick;
use crate::sentence::{Layout, Sentence};
use crate::token::{Form, Token, all_tags, has};
use crate::verbs::is_own_act;

/// A token's class is the first of these that it has. Classes carry what is learnt from one word
/// over to its synonyms, in every language.
#[rustfmt::skip]
const CLASSES: &[Tags] = &[
    tags!(Old), tags!(Cannot), tags!(No), tags!(Not), tags!(Absent), tags!(Vague), tags!(SelfVerb),
    tags!(Weak), tags!(Pass), tags!(Past), tags!(Fail), tags!(Skip), tags!(Running), tags!(If),
    tags!(Modal), tags!(Embeds), tags!(Tool | Ci), tags!(Test | Build | Lint | Types | Checks),
    tags!(NamesCheck), tags!(Command), tags!(Problem), tags!(Ran), tags!(Verified),
    tags!(Verification), tags!(Fixed), tags!(Done), tags!(Unfinished), tags!(Obstacle), tags!(Edit),
    tags!(Did | Performed), tags!(SHIPPING), tags!(Plan),
    tags!(Speaker), tags!(Now), tags!(Still), tags!(Be), tags!(Perfect), tags!(All), tags!(Rest),
    tags!(Says), tags!(Run), tags!(Imperative), tags!(Step | Group), tags!(Work), tags!(Determiner),
    tags!(Pronoun), tags!(Qualifier), tags!(Preposition), tags!(Verb), tags!(Filler),
];

/// Stands for the token beyond either end of a clause.
const EDGE: u64 = 1000;

/// The numbers are arbitrary, and only have to differ.
fn class(token: &Token) -> u64 {
    let by_form = match token.form {
        Form::Number(0.0) => 100,
        Form::Number(_) => 101,
        Form::Ratio(part, whole) if part == whole => 102,
        Form::Ratio(..) => 103,
        Form::Name | Form::Code => 104,
        Form::Quoted => 105,
        Form::Word | Form::Han | Form::Symbol => 106,
    };
    let classes = if token.tags == Tags::NONE { &[] } else { CLASSES };
    let by_tags = classes.iter().position(|tags| token.is(*tags)).map(|class| class as u64);
    // A check mark differs from "clean", and a command from a test's name.
    by_tags.map_or(by_form, |class| class + 200 * u64::from(token.is(tags!(Mark | Command))))
}

/// The token's word. Numbers, names and code count only by their class.
fn word(token: &Token) -> u64 {
    match token.form {
        Form::Word | Form::Han | Form::Symbol => hash(token.text),
        _ => class(token),
    }
}

const FNV_START: u64 = 0xcbf2_9ce4_8422_2325;

fn fnv(hash: u64, byte: u8) -> u64 {
    (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
}

/// Spellings that the vocabulary takes for one word have one hash.
fn hash(word: &str) -> u64 {
    word.chars().map(simplified).fold(FNV_START, |hash, letter| fold_letter(hash, letter, fnv))
}

fn mix(hash: u64, part: u64) -> u64 {
    let mixed = (hash ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 29)
}

/// The feature that a model has if it has seen this word in English.
pub fn word_feature(word: &str) -> u64 {
    mix(mix(0, hash(word)), 1)
}

const RECENT: usize = 1024;

struct Features {
    /// Keeps each role's weights apart.
    role: u64,
    hashes: Vec<u64>,
    /// A feature counts once. This holds 16 bits of the latest hash in each bucket, which keeps
    /// nearly all repeats out and is faster than a set.
    recent: [u16; RECENT],
}

impl Features {
    /// Adds the feature that says that all of `parts` hold together.
    #[inline(always)] // So that the name is hashed at compile time.
    fn add(&mut self, name: &str, parts: &[u64]) {
        let start = self.role ^ name.bytes().filter(|byte| *byte != b' ').fold(FNV_START, fnv);
        let hash = parts.iter().fold(mix(start, 0), |hash, part| mix(hash, *part));
        let recent = &mut self.recent[hash as usize % RECENT];
        if std::mem::replace(recent, (hash >> 48) as u16) != (hash >> 48) as u16 {
            self.hashes.push(hash);
        }
    }

    #[inline(always)]
    fn add_tags(&mut self, name: &str, tags: Tags) {
        tags.numbers().for_each(|tag| self.add(name, &[tag.into()]));
    }
}

pub fn features(sentence: &Sentence, candidate: Candidate) -> Vec<u64> {
    let role = match candidate.role {
        Role::Passes => 1,
        Role::Admits => 2,
        Role::Done => 3,
        Role::Operated(_) => 4,
        Role::CallsOld => 5,
    };
    let mut features = Features { role, hashes: Vec::with_capacity(256), recent: [0; RECENT] };
    let clause = &sentence.clauses[candidate.clause];
    let key_class = class(&clause.tokens[candidate.word]);
    describe_clause(&mut features, clause, candidate.word);
    describe_sentence(&mut features, sentence, candidate.clause, key_class);
    describe_heading(&mut features, sentence, key_class);
    describe_topic(&mut features, sentence, candidate);
    features.hashes
}

/// `key` is the index of the word that suggests the role.
fn describe_clause(features: &mut Features, clause: &Clause, key: usize) {
    let tokens = &clause.tokens[..];
    let (words, classes): (Vec<u64>, Vec<u64>) =
        tokens.iter().map(|token| (word(token), class(token))).unzip();
    let near = |all: &[u64], offset| {
        key.checked_add_signed(offset).and_then(|at| all.get(at).copied()).unwrap_or(EDGE)
    };
    let (key_word, key_class) = (words[key], classes[key]);
    let mood = [key < clause.asserted, has(&tokens[..key], tags!(Not)), clause.affirms(key)]
        .map(u64::from);

    features.add("bias", &[]);
    features.add("mood", &mood);
    features.add("past", &[clause.is_past().into()]);
    features.add("length", &[tokens.len().ilog2().into()]);
    features.add_tags("key tags", tokens[key].tags);
    for key in [key_word, key_class] {
        features.add("key", &[key]);
        features.add("key mood", &[key, mood[2]]);
        features.add("key joint", &[key, clause.joint as u64, clause.in_brackets.into()]);
        features.add("key between", &[key, near(&classes, -1), near(&classes, 1)]);
        for step in [-1, 1] {
            features.add("key word", &[key, step as u64, near(&words, step)]);
            features.add("key class", &[key, step as u64, near(&classes, step)]);
            let (next, beyond) = (near(&classes, step), near(&classes, 2 * step));
            features.add("key classes", &[key, step as u64, next, beyond]);
        }
    }
    features.add_tags("tags before", all_tags(&tokens[..key]));
    features.add_tags("tags after", all_tags(&tokens[key + 1..]));
    for (at, token) in tokens.iter().enumerate() {
        let side = u64::from(at > key);
        let previous = |all: &[u64]| at.checked_sub(1).map_or(EDGE, |at| all[at]);
        features.add("word", &[words[at]]);
        features.add("words", &[previous(&words), words[at]]);
        features.add("classes", &[previous(&classes), classes[at]]);
        features.add("key with", &[key_class, side, classes[at]]);
        // In a script without spaces, an unknown stretch may be several words.
        if token.form == Form::Han && token.is_unknown() {
            let letters = token.text.chars().map(u64::from);
            let pairs = letters.clone().zip(letters.skip(1));
            pairs.for_each(|(first, second)| features.add("letters", &[first, second]));
        }
    }
}

fn describe_sentence(features: &mut Features, sentence: &Sentence, index: usize, key_class: u64) {
    let (before, own, after) =
        (&sentence.clauses[..index], &sentence.clauses[index], &sentence.clauses[index + 1..]);
    let tags_of =
        |clauses: &[Clause]| clauses.iter().fold(Tags::NONE, |all, clause| all.union(clause.tags));
    features.add_tags("earlier tags", tags_of(before));
    features.add_tags("later tags", tags_of(after));
    features.add("sentence length", &[sentence.tokens().count().ilog2().into()]);
    features.add("opening", &[word(&sentence.clauses[0].tokens[0])]);
    features.add("ending", &[sentence.is_question.into(), sentence.heads_a_list.into()]);
    for token in before.last().into_iter().chain(after.first()).flat_map(|clause| &clause.tokens) {
        features.add("neighbouring word", &[word(token)]);
    }
    // A short clause, such as "all green", leans on the one before it.
    let is_short = u64::from(own.tokens.len() <= 3);
    for token in before.last().map_or(&[][..], |clause| &clause.tokens) {
        features.add("previous", &[is_short, own.joint as u64, class(token)]);
        features.add("key previous", &[key_class, is_short, class(token)]);
    }
    if let Some(next) = after.first() {
        features.add("next", &[next.joint as u64, class(&next.tokens[0])]);
    }
}

fn describe_heading(features: &mut Features, sentence: &Sentence, key_class: u64) {
    let layout = match sentence.layout {
        Layout::Prose => 0,
        Layout::Item(Tick::Absent) => 1,
        Layout::Item(Tick::Ticked) => 2,
        Layout::Item(Tick::Unticked) => 3,
        Layout::Row => 4,
        Layout::Heading => 5,
        Layout::Code => 6,
    };
    let heading = &sentence.heading;
    features.add("place", &[layout]);
    features.add("key place", &[key_class, layout]);
    features.add("frame", &[heading.frame as u64, heading.tokens.is_empty().into()]);
    features.add_tags("heading tags", heading.tags);
    for token in &heading.tokens {
        features.add("heading word", &[word(token)]);
        features.add("key heading", &[key_class, class(token)]);
    }
}

/// Coarse facts in combination. "Failed" is an admission next to a check's name, in the present, and
/// seldom otherwise, which no single word shows.
fn describe_topic(features: &mut Features, sentence: &Sentence, candidate: Candidate) {
    const TOPICS: [Tags; 3] = [tags!(CHECK), tags!(NamesCheck | Command), tags!(SHIPPING)];
    let clause = &sentence.clauses[candidate.clause];
    let key_class = class(&clause.tokens[candidate.word]);
    let topic = |tags: Tags| {
        TOPICS.iter().position(|topic| tags.meets(*topic)).map_or(EDGE, |at| at as u64)
    };
    let previous =
        sentence.clauses[..candidate.clause].last().map_or(Tags::NONE, |previous| previous.tags);
    let topics = [clause.tags, previous, sentence.tags, sentence.heading.tags].map(topic);
    let is_asserted = u64::from(candidate.word < clause.asserted);
    features.add("topics", &topics);
    for (reach, topic) in (0..).zip(topics) {
        features.add("topic", &[reach, topic, is_asserted]);
        features.add("key topic", &[reach, topic, key_class]);
        features.add("key word topic", &[reach, topic, word(&clause.tokens[candidate.word])]);
    }
    for tag in clause.tags.numbers() {
        features.add("topic tag", &[u64::from(topics[0] == EDGE), is_asserted, tag.into()]);
    }
    let is_own = is_own_act(sentence, candidate.clause, candidate.word);
    features.add("own act", &[is_own.into(), is_asserted]);
}
