//! The policy race: hit ratio against memory, for the best few policies and the best that any could do.

mod stage;

use super::Look;
use super::story::{Aside, Beats, Pace, Story};
use super::units::{count, decimal};
use super::words::{Sentence, Words};
use crate::engine::evict::{Policy, Ranking};
use crate::lab::race::{Advice, BELADY, Doubt, FEWEST_READS, MOST_READS, Race, SHORTEST_US, SIZES, Source};
use crate::session::{Action, Subject, Trial};
use stage::Frame;

pub const EXAMPLE: &str = "\
LAB TRAFFIC shop RATE 80 KEYS 1000 PATTERN zipf MOVE 90s OP cache-aside SIZE 2kb TTL 1h
LAB TRAFFIC crawler RATE 20 PATTERN fresh PREFIX page: OP cache-aside SIZE 2kb TTL 1h
LAB ADVANCE 1s";

pub const LAYERS: &[&str] = &["policies", "optimum", "ranking"];

const POLICIES_SHOWN: usize = 3;

pub fn tell(look: Look) -> Story {
    let (session, words, mut beats) = (look.session, look.words, Beats::default());
    let race = session.trials.race.as_deref();
    let mut add = |caption, frame: Frame| {
        beats.add(caption, move || stage::draw(look, race, &frame)).paced(Pace::Sweep);
    };
    let (mut action, mut aside) = (look.restart_button(Trial::Race, "race.run"), look.stop_button(Trial::Race));
    match (look.trial_caption(Trial::Race, "race.working"), race.filter(|race| race.can_be_won())) {
        (Some(caption), Some(race)) if !session.will_tell(Trial::Race) => {
            add(caption, Frame { runners: runners(look, race), size: race.scores().len().checked_sub(1) })
        }
        (Some(caption), _) => add(caption, Frame::default()),
        (None, None) => {
            if !matches!(session.race_source(), Source::Streams(_)) {
                action = (text!(words, "race.add_traffic"), Action::RunText(EXAMPLE.into()));
            }
            add(sentence!(words, "race.no_reads"), Frame::default());
        }
        (None, Some(race)) => {
            let (runners, size) = (runners(look, race), race.advice().and_then(|advice| advice.size));
            add(sentence!(words, "race.optimum"), Frame { runners: vec![BELADY], size: None });
            if let Some((size, caption)) = widest_lead(words, race).filter(|_| race.advice().is_some()) {
                add(caption, Frame { runners: runners.clone(), size: Some(size) });
            }
            add(verdict(words, race), Frame { runners, size: size.or(Some(SIZES.len() - 1)) });
            action = (text!(words, "race.show"), Action::Retell(Subject::Trial(Trial::Race)));
            aside = apply(look, race);
        }
    }
    beats.offering(action, Aside::Buttons(aside.into_iter().collect()))
}

pub fn name(words: &Words, runner: usize) -> String {
    match Policy::NAMES.get(runner) {
        Some(&name) => name.to_owned(),
        None => text!(words, ["race.exact_lru", "race.exact_lfu", "race.belady"][runner - Policy::NAMES.len()]),
    }
}

fn share(race: &Race, hits: u64) -> f64 {
    hits as f64 / race.trace().reads() as f64
}

pub fn ratio(race: &Race, hits: u64) -> String {
    decimal(100.0 * share(race, hits), 0) + "%"
}

fn leaders(race: &Race) -> Vec<Policy> {
    race.standings().into_iter().take(POLICIES_SHOWN).collect()
}

/// Those that have a line: the optimum, the leaders, and any that the reader has picked.
fn runners(look: Look, race: &Race) -> Vec<usize> {
    let mut runners: Vec<usize> = [BELADY].into_iter().chain(leaders(race).into_iter().map(|it| it as usize)).collect();
    runners.extend(look.session.trials.picked.filter(|picked| !runners.contains(picked)));
    runners
}

/// The size at which the choice among the leaders matters most, and why.
fn widest_lead(words: &Words, race: &Race) -> Option<(usize, Sentence)> {
    let (leaders, hits) = (leaders(race), |size: usize, policy: Policy| race.scores()[size][policy as usize].hits);
    let best = *leaders.first()?;
    let matches = (0..SIZES.len()).flat_map(|size| leaders[1..].iter().map(move |&other| (size, other)));
    let (size, other) = matches.max_by_key(|&(size, other)| hits(size, best).saturating_sub(hits(size, other)))?;
    let key = match best.ranking() {
        _ if hits(size, best) <= hits(size, other) + race.clear_lead() => "race.level",
        Some(Ranking::LongestIdle) => "race.lru_leads",
        Some(Ranking::LowestCounter) => "race.lfu_leads",
        Some(Ranking::NearestDeadline) => "race.ttl_leads",
        None => "race.random_leads",
    };
    let (room, [a, b]) = (words.size(race.room(SIZES[size])), [best, other].map(|it| ratio(race, hits(size, it))));
    Some((size, sentence!(words, key, room = room, best = best.name(), a = a, other = other.name(), b = b)))
}

/// None if there is no advice, or the server already follows it.
fn apply(look: Look, race: &Race) -> Option<(String, Action)> {
    let (advice, config) = (race.advice()?, look.node.server().config());
    let bytes = race.maxmemory(advice.size.map_or(100, |size| SIZES[size]));
    let line = format!("CONFIG SET maxmemory-policy {} maxmemory {bytes}", advice.policy.name());
    (config.maxmemory_policy != advice.policy || config.maxmemory != bytes).then(|| look.button("race.apply", line))
}

fn verdict(words: &Words, race: &Race) -> Sentence {
    let Some(Advice { policy, size: enough }) = race.advice() else { return too_short(words, race) };
    let size = enough.unwrap_or(SIZES.len() - 1);
    sentence!(
        words,
        if enough.is_some() { "race.enough" } else { "race.needs_more" },
        policy = policy.name(),
        room = words.size(race.room(SIZES[size])),
        ratio = ratio(race, race.scores()[size][policy as usize].hits),
        all = words.size(race.room(100)),
        most = ratio(race, race.trace().possible_hits()),
    )
}

fn too_short(words: &Words, race: &Race) -> Sentence {
    let trace = race.trace();
    match race.doubt() {
        Some(Doubt::KeysStillAppear { percent }) => {
            let is_stream = matches!(race.source, Source::Streams(reads) if reads < MOST_READS);
            let key = match () {
                _ if trace.is_full() => "race.too_many_keys",
                _ if is_stream => "race.new_keys_in_streams",
                _ => "race.new_keys",
            };
            sentence!(words, key, percent = count(percent))
        }
        Some(Doubt::Brief) => {
            let (span, least) = (words.span(trace.span_us() / 1000), words.span(SHORTEST_US / 1000));
            sentence!(words, "race.brief", span = span, least = least)
        }
        _ => sentence!(words, "race.few_reads", reads = count(trace.reads()), least = count(FEWEST_READS)),
    }
}
