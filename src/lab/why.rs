//! A key's story in words, for `LAB WHY` and for the figure.
//!
//! The English is in `why.txt`, because `exec` needs it without a page. A language's text file may override its lines.

use super::rounding::{self, SizeUnit};
use super::template::{Values, fill};
use super::{cli, duration};
use crate::engine::Bytes;
use crate::engine::commands::title;
use crate::engine::evict::Ranking;
use crate::engine::keyspace::memory::Outside;
use crate::engine::observe::journal::{Cause, Change, What};
use crate::engine::replication::replica::FROM_MASTER;
use crate::sim::NodeView;

pub struct Account {
    /// The one word for the key's present state.
    pub state: &'static str,
    pub summary: String,
    /// Each of `steps` in words.
    pub lines: Vec<String>,
    pub steps: Vec<Change>,
    /// These two may be empty.
    pub caveat: String,
    pub evidence: String,
}

pub struct Teller<'a> {
    pub node: NodeView<'a>,
    /// A template in another language, or nothing.
    pub translate: &'a dyn Fn(&str) -> Option<String>,
}

/// What `LAB WHY` prints.
#[inline(never)]
pub(super) fn text(node: NodeView, key: &Bytes) -> String {
    let account = Teller { node, translate: &|_| None }.account(key);
    let mut text = format!("{} - {}\n", account.state, account.summary);
    for (index, step) in account.steps.iter().enumerate() {
        text += &format!("  {} ago: {}\n", span((node.now_us() - step.at_us) / 1000), account.lines[index]);
    }
    for line in [&account.caveat, &account.evidence] {
        if !line.is_empty() {
            text += line;
            text.push('\n');
        }
    }
    text.pop();
    text
}

/// To the millisecond, or to the second or the minute once those digits would be noise.
fn span(ms: i64) -> String {
    let unit_ms = match ms {
        ..60_000 => 1,
        60_000..600_000 => 1000,
        _ => 60_000,
    };
    duration::format((ms.min(i64::MAX / 1000) / unit_ms * unit_ms) * 1000)
}

fn size(bytes: u64) -> String {
    match rounding::size(bytes) {
        (number, SizeUnit::Kb) => number + " kB",
        (number, SizeUnit::Mb) => number + " MB",
        (number, SizeUnit::Gb) => number + " GB",
    }
}

/// The templates that blame it, and that say where a real server would show it.
fn templates_of(crowder: Outside) -> (&'static str, &'static str) {
    match crowder {
        Outside::Replies => ("story.crowded_by_replies", "story.saw_replies"),
        Outside::Queues => ("story.crowded_by_queues", "story.saw_queues"),
        Outside::Scripts => ("story.crowded_by_scripts", "story.saw_scripts"),
        Outside::Backlog => ("story.crowded_by_backlog", "story.saw_backlog"),
        Outside::Arguments => ("story.crowded_by_arguments", "story.saw_arguments"),
    }
}

fn is_sync(step: &Change) -> bool {
    matches!(step.cause, Cause::FullSync { .. })
}

impl Teller<'_> {
    fn say(&self, name: &str, values: Values) -> String {
        let english = || {
            include_str!("why.txt").lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(" = ")).unwrap_or("")
        };
        fill((self.translate)(name).as_deref().unwrap_or_else(|| english()), values)
    }

    pub fn account(&self, key: &Bytes) -> Account {
        let (node, now_ms) = (self.node, self.node.now_ms());
        let entry = node.server().peek(node.db_index(), key).map(|id| node.db().entry(id));
        let story = node.history().story(node.db_index(), key, entry.is_some());
        let (mut lines, mut steps, mut was_overwritten) = (Vec::new(), Vec::new(), false);
        for step in &story.steps {
            // The line about a lost TTL already tells of the write that follows it.
            if !(was_overwritten && matches!(step.what, What::Written(..))) {
                lines.push(self.line(key, step));
                steps.push(step.clone());
            }
            was_overwritten = matches!(step.what, What::TtlLost { .. });
        }
        let deadline_ms = entry.and_then(|entry| entry.deadline_ms());
        let (state, summary, evidence) = match (entry, story.steps.last().map(|step| step.what)) {
            _ if node.server().role.own.is_down => ("unknown", "story.down", "-"),
            (Some(entry), _) if entry.is_dead(now_ms) && node.server().role.is_replica() => {
                ("dead", "story.hidden", "story.saw_dead")
            }
            (Some(entry), _) if entry.is_dead(now_ms) => ("dead", "story.dead", "story.saw_dead"),
            (Some(_), _) => ("alive", if deadline_ms.is_some() { "story.alive_ttl" } else { "story.alive" }, "-"),
            (_, None) => ("unknown", if story.is_partial { "story.unknown" } else { "story.never" }, "-"),
            (_, Some(What::Expired { .. })) => ("expired", "story.expired", "story.saw_expired"),
            (_, Some(What::Evicted { crowding: Some(crowding), .. })) => {
                ("evicted", "story.gone", templates_of(crowding.by).1)
            }
            (_, Some(What::Evicted { .. })) => ("evicted", "story.gone", "story.saw_evicted"),
            (_, Some(What::Skipped { .. })) => ("expired", "story.expired", "story.saw_skipped"),
            (_, Some(What::Lost)) if story.steps.last().is_some_and(is_sync) => {
                ("lost", "story.gone", "story.saw_sync")
            }
            (_, Some(What::Lost)) => ("lost", "story.gone", "story.saw_lost"),
            (_, Some(What::Deleted)) if story.steps.last().is_some_and(|step| step.cause == Cause::ExpireCycle) => {
                ("deleted", "story.gone", "story.saw_fields")
            }
            (_, Some(What::Deleted)) if story.steps.last().is_some_and(|step| self.counts_as_expiry(step)) => {
                ("deleted", "story.gone", "story.saw_past")
            }
            (_, Some(What::Left(_))) => ("renamed", "story.gone", "story.saw_command"),
            (_, Some(What::Flushed)) => ("flushed", "story.gone", "story.saw_command"),
            _ => ("deleted", "story.gone", "story.saw_command"),
        };
        let (span, ending) = (span((deadline_ms.unwrap_or(0) - now_ms).abs()), lines.last().map_or("", String::as_str));
        let key = cli::word(&key[..key.len().min(300)]);
        Account {
            state,
            summary: self.say(summary, &[("key", &key), ("span", &span), ("ending", &ending)]),
            caveat: self.say(if story.is_partial && state != "unknown" { "story.partial" } else { "-" }, &[]),
            evidence: self.say(evidence, &[]),
            lines,
            steps,
        }
    }

    /// The newer servers count some deadlines in the past in `expired_keys`.
    fn counts_as_expiry(&self, step: &Change) -> bool {
        match step.cause {
            Cause::Command("set") => true,
            Cause::Command("expire" | "pexpire" | "expireat" | "pexpireat" | "getex") => {
                self.node.server().version().past_deadline_is_expiry()
            }
            _ => false,
        }
    }

    fn line(&self, key: &Bytes, step: &Change) -> String {
        let command = if let Cause::Command(command) = step.cause { command } else { "" };
        let (at_ms, is_move) = (self.node.server().wall_ms(step.at_us), matches!(command, "move" | "swapdb"));
        let (name, deadline_ms) = match step.what {
            What::TtlSet { deadline_ms } if deadline_ms < at_ms => ("story.stored_dead", at_ms),
            What::TtlSet { deadline_ms } => ("story.ttl_set", deadline_ms),
            What::TtlRemoved => ("story.persisted", at_ms),
            What::TtlLost { deadline_ms } => ("story.ttl_lost", deadline_ms),
            What::Expired { deadline_ms } => {
                (if command.is_empty() { "story.cycle" } else { "story.lazy" }, deadline_ms)
            }
            What::Evicted { deadline_ms, policy, score, crowding } => {
                let score_name = match policy.ranking() {
                    Some(Ranking::LongestIdle) => "story.idle",
                    Some(Ranking::LowestCounter) => "story.counter",
                    _ => "-",
                };
                let left = match deadline_ms.map(i64::from) {
                    None => self.say("story.no_ttl", &[]),
                    Some(deadline_ms) if deadline_ms < at_ms => self.say("story.overdue", &[]),
                    Some(deadline_ms) => self.say("story.left", &[("span", &span(deadline_ms - at_ms))]),
                };
                let score = self.say(score_name, &[("n", &score)]);
                let cause = crowding.map_or(String::new(), |crowding| {
                    self.say(templates_of(crowding.by).0, &[("size", &size(crowding.bytes()))])
                });
                let values: Values =
                    &[("policy", &policy.name()), ("score", &score), ("left", &left), ("cause", &cause)];
                return self.say("story.evicted", values);
            }
            What::Deleted => match command {
                "" => ("story.last_field", at_ms),
                "del" | "unlink" | "getdel" | "delex" | "delifeq" => ("story.deleted", at_ms),
                "expire" | "pexpire" | "expireat" | "pexpireat" | "getex" | "set" | "increx" => ("story.past", at_ms),
                _ => ("story.emptied", at_ms),
            },
            What::Written(_, "hexpired") if command.is_empty() => ("story.fields_found", at_ms),
            What::Written(_, "hexpired") => ("story.fields_met", at_ms),
            What::Written(_, "hexpire") => ("story.fields_timed", at_ms),
            What::Flushed => ("story.flushed", at_ms),
            What::Lost if !command.is_empty() => ("story.lost_in_flight", at_ms),
            What::Lost if step.cause == (Cause::FullSync { is_empty: true }) => ("story.wiped", at_ms),
            What::Lost if is_sync(step) => ("story.lost_in_sync", at_ms),
            What::Lost => ("story.lost", at_ms),
            What::Skipped { deadline_ms } => ("story.skipped", deadline_ms),
            What::Reverted if is_sync(step) => ("story.resynced", at_ms),
            What::Reverted => ("story.reverted", at_ms),
            What::Restored => ("story.restored", at_ms),
            What::Left(_) => (if is_move { "story.moved" } else { "story.renamed" }, at_ms),
            What::Arrived(_) if command == "copy" => ("story.copied", at_ms),
            What::Arrived(_) => (if is_move { "story.moved_from" } else { "story.renamed_from" }, at_ms),
            _ => ("story.written", at_ms),
        };
        let who = self.say("story.who", &[("command", &title(command)), ("client", &self.client(step))]);
        let other = if step.key == *key { self.say("story.long_name", &[]) } else { cli::word(&step.key) };
        self.say(
            name,
            &[("who", &who), ("span", &span((deadline_ms - at_ms).abs())), ("other", &other), ("n", &step.db)],
        )
    }

    fn client(&self, step: &Change) -> String {
        let (node, id) = (self.node, step.client);
        match (node.world().name_of(id).or(node.history().closed_client(id)), node.server().clients().get(id)) {
            (Some(name), _) => name.to_owned(),
            (_, Some(client)) if !client.name.is_empty() => client.name.text(),
            _ if id == FROM_MASTER => self.say("story.master", &[]),
            _ if id == 0 => "LAB FILL".to_owned(),
            _ => format!("id={id}"),
        }
    }
}
