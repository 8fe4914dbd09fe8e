//! What there is to press: letting keys expire, the cures for a stampede, and work that holds the thread.

use super::EXAMPLE;
use crate::engine::Bytes;
use crate::lab::{advance_line, cli, duration};
use crate::scene::Look;
use crate::scene::story::Aside;
use crate::session::Action;
use crate::sim::traffic::watch::{Highlight, Holder, Moment};
use crate::sim::traffic::{Guard, Op, Pattern, Stream};
use std::rc::Rc;

const SECOND_US: i64 = 1_000_000;
/// After the last deadline, the time that a stampede is given to clear.
const SETTLE_US: i64 = 8 * SECOND_US;
/// A trial writes the keys with no longer a TTL than this, and no more keys than that, so that it is soon over.
const LONGEST_TRIAL_TTL_US: i64 = 30 * SECOND_US;
const MOST_TRIAL_KEYS: i64 = 100_000;
const JITTER_PERCENT: i64 = 80;
/// One press lets no more requests than this go by.
const MOST_REQUESTS: i64 = 2_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Cure {
    None,
    Jitter,
    Lock,
    Refresh,
}

/// Each label's key, and the lines that bring its work about. They run beside a second of brisk reads.
const HOLDS: [(&str, &[&str]); 5] = [
    ("flow.try_del", &["LAB FILL 300000 INTO big TYPE set", "DEL big"]),
    ("flow.try_unlink", &["LAB FILL 300000 INTO big TYPE set", "UNLINK big"]),
    ("flow.try_keys", &["LAB FILL 150000 PREFIX row:", "KEYS api:*"]),
    ("flow.try_expiry", &["LAB FILL 40000 PREFIX token: TTL 150ms"]),
    ("flow.try_fork", &["LAB FILL 1000 PREFIX blob: SIZE 1mb", "BGSAVE"]),
];
const READS: [&str; 3] =
    ["LAB FILL 12 PREFIX api:", "LAB TRAFFIC api RATE 1000 KEYS 12 PREFIX api: OVER 750ms", "LAB ADVANCE 100ms"];

impl Cure {
    pub const ALL: [Self; 4] = [Self::None, Self::Jitter, Self::Lock, Self::Refresh];

    pub(super) fn of(stream: &Stream) -> Self {
        match stream.spec.guard {
            Guard::Mutex => Self::Lock,
            Guard::Refresh => Self::Refresh,
            Guard::None if stream.spec.has_cure() => Self::Jitter,
            Guard::None => Self::None,
        }
    }
}

/// The main stream, if it fills a cache whose keys could be made to expire together.
fn curable(look: Look<'_>) -> Option<&Stream> {
    look.node.main_stream().filter(|stream| {
        let spec = &stream.spec;
        (stream.is_running() && stream.db == look.node.db_index() && spec.op == Op::CacheAside)
            && (spec.values.ttl_ms.is_some() && spec.pattern != Pattern::Fresh && spec.keys <= MOST_TRIAL_KEYS)
    })
}

/// Gives the reader's own stream that cure and no other, writes its keys afresh, and waits until each has expired once.
pub fn try_cure(look: Look, cure: Cure) -> Option<(String, Action)> {
    let stream = curable(look)?;
    let (spec, jitter) = (&stream.spec, format!(" JITTER {JITTER_PERCENT}%"));
    let options = |is_kept: fn(&Bytes) -> bool| -> String {
        let pairs = spec.typed.0.chunks(2).filter(|pair| is_kept(&pair[0]));
        pairs.map(|pair| format!(" {}", cli::join(pair))).collect()
    };
    let (label, option) = match cure {
        Cure::None => (if spec.has_cure() { "flow.no_cure" } else { "flow.again" }, ""),
        Cure::Jitter => ("flow.add_jitter", jitter.as_str()),
        Cure::Lock => ("flow.use_lock", " GUARD mutex"),
        Cure::Refresh => ("flow.refresh_early", " GUARD refresh"),
    };
    let ttl_us = (spec.values.ttl_ms?.0 * 1000).min(LONGEST_TRIAL_TTL_US);
    let (fill_jitter, spread_us) = if cure == Cure::Jitter { (option, ttl_us * JITTER_PERCENT / 100) } else { ("", 0) };
    let (name, values) = (cli::word(stream.name.as_bytes()), options(|name| name.is("prefix") || name.is("size")));
    let lines = vec![
        format!("LAB TRAFFIC {name}{}{option}", options(|name| !name.is("guard") && !name.is("jitter"))),
        format!("LAB FILL {}{values} TTL {}{fill_jitter}", spec.keys, duration::format(ttl_us)),
        // It ends before a reloaded key can expire again.
        advance_line(ttl_us + (ttl_us / 2).min(SETTLE_US).max(spread_us + ttl_us / 10)),
    ];
    Some((text!(look.words, label), Action::Run(lines)))
}

pub fn try_holds(look: Look) -> Vec<(String, Action)> {
    let trial = |(label, lines): (&str, &[&str])| {
        let lines = READS.iter().chain(lines).chain(&["LAB ADVANCE 700ms"]).map(|&line| line.to_owned());
        (text!(look.words, label), Action::Run(lines.collect()))
    };
    HOLDS.into_iter().map(trial).collect()
}

pub fn try_pipelines(look: Look) -> Vec<(String, Action)> {
    let trial = |(label, depth)| {
        let each = format!("LAB EACH job:* PIPELINE {depth} RTT 1ms DO EXPIRE {{key}} 3600");
        let lines = vec!["LAB FILL 500 PREFIX job:".to_owned(), each, advance_line(SECOND_US)];
        (text!(look.words, label), Action::Run(lines))
    };
    [("flow.try_singly", 1), ("flow.try_pipeline", 50)].map(trial).into()
}

/// The time until the keys on show expire, if they are all alive and will do so within a second of each other.
pub(super) fn common_deadline_ms(moment: &Moment) -> Option<i64> {
    let deadlines: Vec<i64> = moment.keys.iter().map(|key| key.as_ref()?.deadline_ms).collect::<Option<_>>()?;
    let (first, last) = (*deadlines.iter().min()?, *deadlines.iter().max()?);
    (first >= moment.now_ms && last - first <= 1000).then_some(first - moment.now_ms)
}

pub(super) fn next_action(look: Look, now: &Moment) -> (String, Action) {
    let (node, words) = (look.node, look.words);
    if node.world().streams().is_empty() {
        return (text!(words, "flow.start"), Action::RunText(EXAMPLE.into()));
    }
    let held_us = node.server().free_at_us() - node.now_us();
    if now.hold.as_ref().is_some_and(|hold| hold.is_long()) || now.at_thread > 1 {
        return look.button("flow.let_pass", advance_line((held_us.max(0) / SECOND_US + 1) * SECOND_US));
    }
    let is_calm = now.queued + now.at_lock == 0 && !now.is_walking;
    let milli_rate = node.world().streams().iter().map(|stream| stream.spec.milli_rate).sum::<i64>();
    let is_near = |wait_ms: &i64| wait_ms.saturating_mul(milli_rate) / 1_000_000 <= MOST_REQUESTS;
    if let Some(wait_ms) = common_deadline_ms(now).filter(is_near).filter(|_| is_calm && now.guard == Some(Guard::None))
    {
        let ttl_us = node.main_stream().and_then(|stream| stream.spec.values.ttl_ms).map(|(least, _)| least * 1000);
        let settle_us = ttl_us.map_or(SETTLE_US, |ttl_us| SETTLE_US.min(ttl_us / 2));
        return look.button("flow.let_expire", advance_line(wait_ms * 1000 + settle_us));
    }
    try_cure(look, Cure::None).filter(|_| is_calm).unwrap_or_else(|| look.button("flow.wait", advance_line(SECOND_US)))
}

/// The two things to compare with what has just been shown.
pub(super) fn aside(look: Look, told: &[(Highlight, Rc<Moment>)]) -> Aside {
    let is_deletion = |moment: &Moment| {
        moment.hold.as_ref().is_some_and(|hold| matches!(hold.holder, Holder::Command("del" | "unlink", _)))
    };
    let buttons = if told.iter().any(|(highlight, _)| *highlight == Highlight::Pipeline) {
        try_pipelines(look)
    } else if let Some(stream) = curable(look).filter(|_| !told.iter().any(|(_, moment)| is_deletion(moment))) {
        let cures = match Cure::of(stream) {
            Cure::None | Cure::Refresh => [Cure::Jitter, Cure::Lock],
            Cure::Jitter => [Cure::Refresh, Cure::Lock],
            Cure::Lock => [Cure::Jitter, Cure::Refresh],
        };
        cures.into_iter().filter_map(|cure| try_cure(look, cure)).collect()
    } else {
        try_holds(look).into_iter().take(2).collect()
    };
    Aside::Buttons(buttons)
}
