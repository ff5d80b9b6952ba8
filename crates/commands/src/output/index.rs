//! Finds the rows that a line matches without trying them all.
//!
//! The compiler works out which rows allow each first, second and last byte, so most lines are
//! dismissed with three look-ups and nothing is built at start-up. A row that is left is tried
//! only if the line holds every byte that the row spells out.

use super::captures::Captures;
use super::template;
use super::tools::ALL;

const ROWS: usize = {
    let (mut rows, mut tool) = (0, 0);
    while tool < ALL.len() {
        rows += ALL[tool].rows.len();
        tool += 1;
    }
    rows
};
const WORDS: usize = ROWS.div_ceil(64);

/// Bytes outside ASCII share buckets with those inside, which only lets a few more rows through.
const BUCKETS: usize = 128;

/// For each byte, a bit for each row.
type Sets = [[u64; WORDS]; BUCKETS];

struct Index {
    /// Each bit's tool and row.
    rows: [(u8, u8); ROWS],
    /// The bytes that each row spells out.
    spelled: [Bytes; ROWS],
    first: Sets,
    second: Sets,
    last: Sets,
    /// Rows that begin with `{file}`, by the first letter of the extension.
    extension: Sets,
}

static INDEX: Index = Index::new();

/// Calls `found` with the tool's and the row's position, at most once for a tool.
pub fn for_each_match<'a>(line: &'a str, mut found: impl FnMut(usize, usize, &Captures<'a>)) {
    let bytes = line.as_bytes();
    let (&[first, .., last] | &[first @ last]) = bytes else { return };
    let set = |sets: &'static Sets, byte: u8| &sets[usize::from(byte) % BUCKETS];
    let second = set(&INDEX.second, bytes.get(1).copied().unwrap_or(0));
    let (first, last) = (set(&INDEX.first, first), set(&INDEX.last, last));
    let extension = template::leading_path(line).and_then(|(_, dot)| bytes.get(dot + 1));
    let extension = extension.map_or(&[0; WORDS], |&letter| set(&INDEX.extension, letter));

    let mut present = None;
    let mut matched = None;
    for word in 0..WORDS {
        let mut bits = ((first[word] & second[word]) | extension[word]) & last[word];
        while bits != 0 {
            let bit = word * 64 + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            let (tool, row) = (usize::from(INDEX.rows[bit].0), usize::from(INDEX.rows[bit].1));
            if matched != Some(tool)
                && INDEX.spelled[bit] & !*present.get_or_insert_with(|| set_of(bytes)) == 0
                && let Some(captures) = template::matches(ALL[tool].rows[row].template, line)
            {
                matched = Some(tool);
                found(tool, row, &captures);
            }
        }
    }
}

impl Index {
    const fn new() -> Self {
        let none = [[0; WORDS]; BUCKETS];
        let mut index = Self {
            rows: [(0, 0); ROWS],
            spelled: [0; ROWS],
            first: none,
            second: none,
            last: none,
            extension: none,
        };
        let (mut bit, mut tool) = (0, 0);
        while tool < ALL.len() {
            let mut row = 0;
            while row < ALL[tool].rows.len() {
                assert!(tool < 256 && row < 256);
                index.rows[bit] = (tool as u8, row as u8);
                index.add(bit, ALL[tool].rows[row].template.as_bytes());
                (bit, row) = (bit + 1, row + 1);
            }
            tool += 1;
        }
        index
    }

    const fn add(&mut self, bit: usize, template: &[u8]) {
        self.spelled[bit] = spelled(template);
        let last = match template {
            [.., b'{', b'#', b'}'] => DIGITS,
            [.., b'}'] | [] => ANY,
            [.., last] => only(*last),
        };
        allow(&mut self.last, bit, last);
        match template {
            [b'{', b'f', b'i', b'l', b'e', b'}', b'.', extension @ ..] => {
                allow(&mut self.extension, bit, openers(extension));
            }
            _ => {
                allow(&mut self.first, bit, openers(template));
                let second = match template {
                    [b'{', ..] | [_, b'{' | b' ', ..] | [_] | [] => ANY,
                    [_, second, ..] => only(*second),
                };
                allow(&mut self.second, bit, second);
            }
        }
    }
}

/// A set of buckets.
type Bytes = u128;

const ANY: Bytes = Bytes::MAX;
const DIGITS: Bytes = 0x3ff << b'0';

const fn only(byte: u8) -> Bytes {
    1 << (byte as usize % BUCKETS)
}

const fn set_of(bytes: &[u8]) -> Bytes {
    // A table is several times faster than shifting 128 bits.
    static ONLY: [Bytes; 256] = {
        let (mut table, mut byte) = ([0; 256], 0);
        while byte < 256 {
            table[byte] = only(byte as u8);
            byte += 1;
        }
        table
    };
    let (mut set, mut at) = (0, 0);
    while at < bytes.len() {
        set |= ONLY[bytes[at] as usize];
        at += 1;
    }
    set
}

/// The bytes outside a template's holes, other than spaces, which also match tabs.
const fn spelled(mut template: &[u8]) -> Bytes {
    let (mut set, mut is_in_hole) = (0, false);
    while let [byte, rest @ ..] = template {
        match *byte {
            b'{' | b'}' => is_in_hole = *byte == b'{',
            b' ' => {}
            _ if is_in_hole => {}
            literal => set |= only(literal),
        }
        template = rest;
    }
    set
}

const fn allow(sets: &mut Sets, bit: usize, mut bytes: Bytes) {
    while bytes != 0 {
        sets[bytes.trailing_zeros() as usize][bit / 64] |= 1 << (bit % 64);
        bytes &= bytes - 1;
    }
}

/// The bytes that a match of `template` can begin with.
const fn openers(template: &[u8]) -> Bytes {
    if template[0] != b'{' {
        return only(template[0]);
    }
    let (mut at, mut choices, mut is_choice) = (0, 0, false);
    while template[at] != b'}' {
        if at == 0 || template[at] == b'|' {
            is_choice = at > 0;
            choices |= if template[at + 1] == b'}' { ANY } else { only(template[at + 1]) };
        }
        at += 1;
    }
    match template.split_at(at).0 {
        _ if is_choice => choices,
        b"{{" => choices,
        [_, repeated, b'+'] => only(*repeated),
        b"{*" | b"{name" | b"{word" | b"{path" => ANY,
        // A list that opens a line begins with a number, or with its passes, failures or total.
        b"{tally" => DIGITS | set_of("PpFfTt通".as_bytes()),
        _ => DIGITS,
    }
}
