//! Seeded sequences of commands: mostly sensible, over a few keys, with a steady share of slips.

use crate::duel::Step;
use crate::redis::{Frame, Words, words};
use crate::sides::{Model, SUBSCRIBER, Side};
use crate::templates;
use keyspace_lab::engine::Version;
use keyspace_lab::engine::basics::random::{Random, Seed};
use keyspace_lab::engine::basics::sha;

const ODD_WORDS: &[&str] = &[
    "",
    " ",
    "0",
    "-0",
    "1",
    "-1",
    "+1",
    "01",
    " 1",
    "1 ",
    "1.0",
    "1e3",
    "0x10",
    "x",
    "nan",
    "inf",
    "-inf",
    "(",
    "[",
    "(1",
    "-",
    "+",
    "*",
    "1\0",
    "a\r\nb",
    "2147483647",
    "2147483648",
    "-2147483649",
    "4294967296",
    "9223372036854775",
    "9223372036854776",
    "-9223372036854776",
    "4611686018427387904",
    "9223372036854775807",
    "-9223372036854775807",
    "-9223372036854775808",
    "9223372036854775808",
    "18446744073709551616",
    "nx",
    "count",
    "limit",
    "withscores",
    "rev",
    "byscore",
    "weights",
    "match",
    "px",
];
const ODD_FLOATS: &str = "inf -inf +Infinity -0 0.0 .5 5. 1e 1e400 1e-400 5e-324 2e-324 1.7976931348623157e308 1e23 1e22 \
    0x1p-3 0x.8 0x 0x1.fffffffffffff8p1023 1e4932 1.2e4932 1e-4950 1e-4952 9007199254740993 4611686018427387904 \
    4611686018427388928 0.000000000000000005 0.000000000000000015 1E5 2.2250738585072014e-308";
const EDGE_INTEGERS: &str = "127 128 -4096 -4097 4095 4096 9999 10000 32767 32768 -32769 8388607 8388608 2147483647 \
    2147483648 -2147483649 9223372036854775807 9223372036854775806 -9223372036854775808";
const THRESHOLDS: &str = "hash-max-listpack-entries hash-max-listpack-value set-max-intset-entries \
    set-max-listpack-entries set-max-listpack-value zset-max-listpack-entries zset-max-listpack-value";
const SWITCHES: &str = "lazyfree-lazy-expire lazyfree-lazy-eviction lazyfree-lazy-server-del lazyfree-lazy-user-del \
    lazyfree-lazy-user-flush activerehashing";
const KEY_FAMILIES: [&str; 6] = ["string", "hash", "list", "set", "zset", "lexical"];

pub struct Generator {
    version: Version,
    random: Random,
    /// A run keeps to LFU policies or away from them: a switch reads a clock's bits as a counter.
    is_lfu: bool,
    /// How many times a group may repeat, which decides how big collections get.
    burst: u32,
    last_family: &'static str,
}

/// The same seed gives the same steps.
pub fn sequence(version: Version, seed: u64, len: usize) -> Vec<Step> {
    let random = Seed(seed).generator("oracle");
    let mut generator = Generator { version, random, is_lfu: false, burst: 0, last_family: "string" };
    (generator.is_lfu, generator.burst) = (generator.one_in(2), *generator.pick(&[6, 12, 40, 300]));
    generator.steps(len)
}

impl Generator {
    fn one_in(&mut self, odds: u32) -> bool {
        self.random.below(odds) == 0
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.random.below(choices.len() as u32) as usize]
    }

    fn word<'a>(&mut self, choices: &'a str) -> &'a str {
        self.pick::<&str>(&choices.split_whitespace().collect::<Vec<_>>())
    }

    fn steps(&mut self, len: usize) -> Vec<Step> {
        let mut setup = vec!["config set maxmemory-policy $policy".to_owned(), "command".into()];
        if !self.one_in(3) {
            setup.extend(THRESHOLDS.split_whitespace().map(|name| format!("config set {name} 2|4|8|16|64")));
            setup.push("config set list-max-listpack-size -1|1|2|3|5|8".into());
        }
        let mut steps: Vec<_> =
            setup.iter().map(|template| Step { connection: 0, request: self.expand(template) }).collect();

        // Each run dwells on one family, so that its values get somewhere.
        let mut families =
            vec![templates::STRINGS, templates::HASHES, templates::LISTS, templates::SETS, templates::SORTED_SETS];
        if self.version != Version::Redis72 {
            families.extend([templates::FIELDS, templates::FIELDS, templates::FIELDS, templates::NEWER_STRINGS]);
        }
        let mut groups = vec![*self.pick(&families); 8];
        groups.extend(families);
        groups.extend([
            templates::KEYS,
            templates::KEYS,
            templates::KEYS,
            templates::SORTED_SETS,
            templates::CONNECTIONS,
            templates::SERVER,
            templates::SCRIPTS,
        ]);
        let mut in_transaction = [false; 2];
        while steps.len() < len {
            let connection = usize::from(self.one_in(4));
            let step = if self.one_in(70) {
                Step { connection: SUBSCRIBER, request: self.draw(templates::SUBSCRIBER) }
            } else if in_transaction[connection] && self.one_in(4) {
                in_transaction[connection] = false;
                Step { connection, request: self.expand("exec|exec|exec|exec|exec|discard") }
            } else {
                let group = *self.pick(&groups);
                let mut request = self.draw(group);
                while group != templates::SERVER && self.one_in(8) {
                    self.slip(&mut request);
                }
                in_transaction[connection] |= request == words("multi");
                Step { connection, request }
            };
            steps.push(step);
        }
        steps
    }

    fn draw(&mut self, group: &str) -> Words {
        let lines = group.lines().filter_map(|line| line.trim().split_once(' '));
        let weighted = lines.flat_map(|(weight, template)| std::iter::repeat_n(template, weight.parse().unwrap()));
        let template = *self.pick(&weighted.collect::<Vec<_>>());
        self.expand(template)
    }

    fn slip(&mut self, request: &mut Words) {
        let place = 1 + self.random.below(request.len() as u32) as usize;
        let odd = self.pick(ODD_WORDS).as_bytes().to_vec();
        match self.random.below(8) {
            0 => request.truncate(place),
            1 => request.insert(place, odd),
            2 => request[place - 1].make_ascii_uppercase(),
            3 => request.extend_from_within(place..),
            _ if place == request.len() => request.push(odd),
            4 => drop(request.remove(place)),
            _ => request[place] = odd,
        }
    }

    fn expand(&mut self, template: &str) -> Words {
        let mut request = Vec::new();
        self.expand_into(&template.split(' ').collect::<Vec<_>>(), &mut request);
        request
    }

    fn expand_into(&mut self, mut tokens: &[&str], request: &mut Words) {
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            if !matches!(*token, "[" | "(") {
                let choice = *self.pick(&token.split('|').collect::<Vec<_>>());
                request.push(choice.strip_prefix('$').map_or_else(|| choice.into(), |pool| self.fill(pool)));
                continue;
            }
            let mut depth = 1;
            let end = rest.iter().position(|token| {
                depth += i32::from(matches!(*token, "[" | "(")) - i32::from(matches!(*token, "]" | ")"));
                depth == 0
            });
            let (inner, after) = rest.split_at(end.expect("an unclosed group"));
            let most = if self.one_in(6) && !inner.iter().any(|token| ["$key", "$set", "$string"].contains(token)) {
                self.burst
            } else {
                3
            };
            for _ in 0..if *token == "[" { self.random.below(2) } else { 1 + self.random.below(most) } {
                self.expand_into(inner, request);
            }
            tokens = &after[1..];
        }
    }

    fn key(&mut self, family: &'static str) -> String {
        self.last_family = if self.one_in(16) { self.pick(&KEY_FAMILIES) } else { family };
        [self.last_family, self.word("1 1 2 2 :열쇠:with-a-name-of-more-than-32-bytes")].concat()
    }

    fn number(&mut self, low: i64, high: i64) -> String {
        self.random.between(low, high).to_string()
    }

    fn text(&mut self, pool: &str) -> String {
        if let Some(family) = KEY_FAMILIES.iter().find(|&&family| family == pool) {
            return self.key(family);
        }
        let burst = i64::from(self.burst);
        match (pool, self.random.below(12)) {
            ("key", _) => {
                let family = self.pick(&KEY_FAMILIES);
                self.key(family)
            }
            ("sibling", _) => self.key(self.last_family),
            ("integer", 0) => self.word(EDGE_INTEGERS).into(),
            ("integer", 1..4) => self.number(-burst, 4 * burst),
            ("integer", _) => self.number(-2, 12),
            ("float", 0) => self.word(ODD_FLOATS).into(),
            ("float", 1) => format!("{:e}", f64::from_bits(self.random.between(i64::MIN, i64::MAX) as u64)),
            ("float", 2) => format!("{}e{}", self.number(i64::MIN, i64::MAX), self.number(-30, 8)),
            ("float", 3..7) => format!("{}.{}", self.number(-3, 12), self.number(0, 999)),
            ("float", _) | ("member", 0..2) | ("value", 0..3) => self.text("integer"),
            ("member", 2) if self.one_in(8) => self.text("value"),
            ("member", 2..6) => format!("m{}", self.number(0, 2 * burst)),
            ("member", _) | ("value", 3..7) => self.word("a b c d aa ab B é").into(),
            ("value", 7) => self.text("float"),
            ("value", 8) => (*self.pick(ODD_WORDS)).into(),
            ("value", 9) if self.one_in(4) => {
                "w".repeat(*self.pick(&[125, 126, 255, 256, 1000, 2040, 4080, 4096, 8200]))
            }
            ("value", _) => "v".repeat(self.random.below(70) as usize),
            ("index", 0) => self.number(-burst, burst),
            ("index", 1..4) => self.word("0 -1").into(),
            ("index", _) => self.number(-5, 6),
            ("count", 0) => self.word("1000 -1").into(),
            ("count", 1) => self.number(0, burst),
            ("count", _) => self.number(0, 4),
            ("offset", 0) => self.word("255 256 4000 70000 536870912 4294967296").into(),
            ("offset", _) => self.number(0, 70),
            ("bound", 0..4) => self.word("-inf +inf (-inf (inf").into(),
            ("bound", 4..7) => format!("({}", self.text("float")),
            ("bound", _) => self.text("float"),
            ("name-bound", 0..4) => self.word("- +").into(),
            ("name-bound", _) => format!("{}{}", self.word("( ["), self.text("member")),
            ("ttl", _) => self.word("0 -1 10000000 10000000 10000001 10000499 10000500 86400000").into(),
            ("deadline", _) => self.word("0 1 1000 -5 7000000000 7000000000000 7000000000499 7000000000500").into(),
            ("db", _) => self.word("0 0 0 1 1 1 2 15 16 -1").into(),
            ("cursor", _) => self.word("0 0 0 0 1 6 -1").into(),
            ("pattern", _) => self.word(r"* * s* *1 ?? [a-c]* [^m]* m? *[12] \a [ a[b-").into(),
            ("type", _) => self.word("string hash list set zset STRING other").into(),
            ("channel", _) => self.word("news sport other").into(),
            ("threshold", _) => self.word(THRESHOLDS).into(),
            ("switch", _) => self.word(SWITCHES).into(),
            ("policy", _) if self.is_lfu => self.word("allkeys-lfu volatile-lfu volatile-lfu").into(),
            ("policy", 0..3) if self.version == Version::Redis88 => self.word("allkeys-lrm volatile-lrm").into(),
            ("script", _) => (*self.pick(templates::LUA)).into(),
            ("script-name", _) => sha::hex(&sha::of(self.pick(templates::LUA).as_bytes())),
            ("field", _) => self.word("a b c d 7").into(),
            // The first is that of `a`.
            ("digest", _) => self.word("e6c632b61e964e1f E6C632B61E964E1F 0000000000000000 e6").into(),
            ("policy", _) => self
                .word("noeviction noeviction allkeys-lru allkeys-random volatile-lru volatile-random volatile-ttl")
                .into(),
            _ => panic!("no pool is called {pool}"),
        }
    }

    /// Of a new key of any type, as the engine dumps it.
    fn payload(&mut self) -> Vec<u8> {
        let makers = [
            "set k $value",
            "set k $value",
            "rpush k ( $value )",
            "hset k ( $member $value )",
            "zadd k ( 1.5 $member )",
        ];
        let (template, mut model) = (*self.pick(&makers), Model::of_version(self.version, 0));
        model.send(0, &[self.expand(template)]);
        let Frame::Bulk(payload) = model.preview(0, words("dump k")) else { panic!("{template} made no key") };
        payload
    }

    fn fill(&mut self, pool: &str) -> Vec<u8> {
        if pool == "payload" {
            return self.payload();
        }
        if pool == "value" && self.one_in(40) { b"\xff\0\x80".to_vec() } else { self.text(pool).into() }
    }
}
