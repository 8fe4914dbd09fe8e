//! The beats of a Lua script: each command that it called, with the tables as that command left them.

use super::command::{self, chip};
use super::tables::{Frame, Stage, Tables};
use super::{DELETE, RUN, news};
use crate::engine::observe::journal::What;
use crate::engine::observe::trace::{CallTrace, ScriptTrace};
use crate::engine::{Bytes, Server, commands};
use crate::lab::LastLine;
use crate::scene::Look;
use crate::scene::story::Beats;
use crate::scene::units::{count, name};
use crate::scene::words::Sentence;

fn key_of(call: &CallTrace) -> Option<&Bytes> {
    commands::resolve(&call.words).ok()?.keys(&call.words).next()
}

fn title_of(call: &CallTrace) -> String {
    commands::identify(&call.words).map_or_else(|_| name(&call.words[0]), |command| command.title())
}

#[inline(never)]
pub fn tell<'a>(beats: &mut Beats<'a>, look: Look<'a>, line: &'a LastLine, script: &'a ScriptTrace) {
    let (words, now) = (look.words, look.node.server());
    let is_on_show = |call: &&CallTrace| call.db == line.db;
    let calls = || script.calls.iter().map(|call| &**call);
    let mut named: Vec<&Bytes> = Vec::new();
    for key in calls().filter(is_on_show).filter_map(key_of) {
        named.extend((!named.contains(&key) && named.len() < command::KEYS_FOLLOWED).then_some(key));
    }
    let mut add = |caption: Sentence, lit: usize, frame: Frame<'a>| {
        let (named, mut focus) = (named.clone(), named.iter().map(|key| now.hash(key)).collect::<Vec<_>>());
        focus.extend(focus.is_empty().then_some(0));
        let states: Vec<&Server> =
            [&*script.at_start].into_iter().chain(calls().map(|call| &call.after)).chain([now]).collect();
        beats.add(caption, move || Tables::new(look, &states, &focus, &named).draw(&frame)).lighting(lit);
    };
    let running = |server| Frame { stage: Stage::Done, command: Some(line.title()), ..Frame::of(server) };

    add(sentence!(words, "dicts.script_starts"), RUN, running(&script.at_start));
    for (number, call) in (1..).zip(calls()) {
        let (key, title) = (key_of(call).filter(|_| is_on_show(&call)), title_of(call));
        let label = [title.clone()].into_iter().chain(key_of(call).map(|key| name(key))).collect::<Vec<_>>().join(" ");
        let changes = || call.changes.iter().filter(|change| change.db == line.db && change.what != What::Missed);
        let change = changes().find(|change| matches!(change.what, What::TtlLost { .. })).or(changes().next_back());
        let (reply, is_bad) = chip(words, &call.reply);
        let outcome = match change {
            Some(change) => news::about_change_in(look, &call.after, change),
            None => sentence!(words, "dicts.script_gets", command = label, reply = reply),
        };
        let is_gone = |key: &&Bytes| call.after.peek(line.db, key).is_none();
        let frame = Frame {
            gone: changes().map(|change| &change.key).filter(is_gone).cloned().collect(),
            named: key.into_iter().cloned().collect(),
            command: Some(label),
            reply: Some((reply, is_bad)),
            ..running(&call.after)
        };
        let lit = if change.is_some_and(|change| matches!(change.what, What::Expired { .. })) { DELETE } else { RUN };
        add(
            sentence!(words, "dicts.script_call", n = number, all = count(script.count)).and(Some(outcome)),
            lit,
            frame,
        );
    }
    let template = if line.reply.error().is_some() { "dicts.script_fails" } else { "dicts.script_ends" };
    add(
        sentence!(words, template, n = count(script.count)),
        RUN,
        Frame { reply: Some(chip(words, &line.reply)), ..running(now) },
    );
}
