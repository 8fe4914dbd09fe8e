//! The policy race: hit ratio against memory, for the best few policies and the best that any could do.

mod stage;

use super::Look;
use super::story::{Aside, Beats, Pace, Story};
use super::units::{count, decimal};
use super::words::{Sentence, Words};
use crate::engine::evict::{Policy, Ranking};
use crate::lab::race::{
    Advice, BELADY, Doubt, EXACT_LFU, EXACT_LRU, FEWEST_READS, MOST_READS, Race, SHORTEST_US, SIZES, Source,
};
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
            add(caption, Frame::whole(runners(look, race), race.scores().len().checked_sub(1)))
        }
        (Some(caption), _) => add(caption, Frame::default()),
        (None, None) => {
            if !matches!(session.race_source(), Source::Streams(_)) {
                action = (text!(words, "race.add_traffic"), Action::RunText(EXAMPLE.into()));
            }
            add(sentence!(words, "race.no_reads"), Frame::default());
        }
        (None, Some(race)) if session.page.playheads.awaits_press => {
            let runners = leaders(race).into_iter().rev().map(|policy| policy as usize).collect();
            let caption = sentence!(words, "race.before", reads = count(race.trace().reads()));
            add(caption, Frame { runners, ..Frame::default() });
            action = (text!(words, "race.begin"), Action::Retell(Subject::Trial(Trial::Race)));
        }
        (None, Some(race)) => {
            lines_in_turn(words, race).into_iter().for_each(|(caption, frame)| add(caption, frame));
            let size = race.advice().and_then(|advice| advice.size).unwrap_or(SIZES.len() - 1);
            add(verdict(words, race), Frame::whole(runners(look, race), Some(size)));
            action = (text!(words, "race.show"), Action::Retell(Subject::Trial(Trial::Race)));
            aside = apply(look, race);
        }
    }
    beats.offering(action, Aside::Buttons(aside.into_iter().collect()))
}

pub fn name(words: &Words, runner: usize) -> String {
    match Policy::ALL.get(runner) {
        Some(policy) => policy.name().to_owned(),
        None => text!(words, ["race.exact_lru", "race.exact_lfu", "race.belady"][runner - Policy::ALL.len()]),
    }
}

fn share(race: &Race, hits: u64) -> f64 {
    hits as f64 / race.trace().reads() as f64
}

pub fn ratio(race: &Race, hits: u64) -> String {
    decimal(100.0 * share(race, hits), 0) + "%"
}

/// For a caption, where the number must not be parted from its unit.
fn unbroken_room(words: &Words, race: &Race, percent: u64) -> String {
    words.size(race.room(percent)).replace(' ', "\u{a0}")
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

/// The keys of what a runner drops: in a few words, and in a sentence.
fn habit(race: &Race, runner: usize) -> [&'static str; 2] {
    if Policy::ALL.get(runner).is_some_and(|policy| policy.is_volatile()) && race.trace().keys_with_ttl == 0 {
        return ["race.does.noeviction", "race.drops_none"];
    }
    let ranking = match runner {
        BELADY => return ["race.does.belady", "race.optimum"],
        EXACT_LRU => Some(Ranking::LongestIdle),
        EXACT_LFU => Some(Ranking::LowestCounter),
        _ => Policy::ALL[runner].ranking(),
    };
    match ranking {
        _ if runner == Policy::NoEviction as usize => ["race.does.noeviction", "race.refuses"],
        Some(Ranking::LongestIdle) => ["race.does.lru", "race.drops_lru"],
        Some(Ranking::LowestCounter) => ["race.does.lfu", "race.drops_lfu"],
        Some(Ranking::NearestDeadline) => ["race.does.ttl", "race.drops_ttl"],
        None => ["race.does.random", "race.drops_random"],
    }
}

/// Each line gets a beat: the leaders from last to first, the optimum, and what no amount of memory can pass.
fn lines_in_turn(words: &Words, race: &Race) -> Vec<(Sentence, Frame)> {
    let mut runners: Vec<usize> = leaders(race).into_iter().rev().map(|policy| policy as usize).collect();
    let (size, lead) = widest_lead(race, &runners);
    let (room, mut beats) = (unbroken_room(words, race, SIZES[size]), Vec::new());
    let frame =
        |runners: &[usize], drawn| Frame { runners: runners.to_vec(), drawn, size: Some(size), has_ceiling: false };
    for (nth, &runner) in runners.iter().enumerate() {
        let (policy, ratio) = (name(words, runner), ratio(race, race.scores()[size][runner].hits));
        let key = text!(words, if policy.starts_with("volatile") { "race.key_with_ttl" } else { "race.any_key" });
        let drops = sentence!(words, habit(race, runner)[1], policy = policy, key = key);
        let score =
            sentence!(words, if nth == 0 { "race.first_score" } else { "race.score" }, room = room, ratio = ratio);
        beats.push((drops.and(score), frame(&runners, nth + 1)));
    }
    if lead <= race.clear_lead() && race.advice().is_some() {
        beats.push((sentence!(words, "race.level"), frame(&runners, runners.len())));
    }
    runners.push(BELADY);
    beats.push((sentence!(words, habit(race, BELADY)[1]), frame(&runners, runners.len())));
    let most = ratio(race, race.trace().possible_hits());
    if most != "100%" {
        beats.push((sentence!(words, "race.unlimited", most = most), Frame::whole(runners, None)));
    }
    beats
}

/// The size at which the choice among some runners matters most, and how many hits apart they are there.
fn widest_lead(race: &Race, runners: &[usize]) -> (usize, u64) {
    let lead = |size: usize| {
        let hits = runners.iter().map(|&runner| race.scores()[size][runner].hits);
        hits.clone().max().unwrap_or(0) - hits.min().unwrap_or(0)
    };
    (0..SIZES.len()).map(|size| (size, lead(size))).max_by_key(|&(_, lead)| lead).unwrap_or_default()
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
        room = unbroken_room(words, race, SIZES[size]),
        ratio = ratio(race, race.scores()[size][policy as usize].hits),
        all = unbroken_room(words, race, 100),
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
