//! What listeners hear: published messages, keyspace notifications and MONITOR's lines.
//!
//! Nothing is stored for later. A client that is not listening when a key expires never learns of it.

use crate::engine::basics::glob;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::quote::quoted;
use crate::engine::clients::{ClientId, Delivery, address};
use crate::engine::commands::Command;
use crate::engine::observe::journal::{Event, What};
use crate::engine::{Bytes, Reply, Server};

const COMPARISONS_PER_STEP: u64 = 4;

impl Server {
    /// Returns the number of subscriptions that it reached.
    pub(in crate::engine) fn publish(
        &mut self,
        channel: &Bytes,
        message: &Bytes,
        change: Option<(&Bytes, What)>,
    ) -> usize {
        let channels = &self.clients.channels;
        let mut receivers: Vec<_> = channels.0[channels.range(channel)].iter().map(|to| (to.client, None)).collect();
        let mut too_slow = Vec::new();
        for to in &self.clients.patterns.0 {
            if self.clients.comparisons > Limit::Comparisons.max() {
                too_slow.push(to.client);
                continue;
            }
            let before = self.clients.comparisons;
            if glob::matches_counting(&to.name, channel, &mut self.clients.comparisons, Limit::Comparisons.max()) {
                receivers.push((to.client, Some(to.name.clone())));
            } else if self.clients.comparisons > Limit::Comparisons.max() {
                too_slow.push(to.client);
            }
            self.clients.comparisons += 1;
            self.meter.count(1 + (self.clients.comparisons - before) / COMPARISONS_PER_STEP);
        }
        let reached = receivers.len();
        for (client, pattern) in receivers {
            if self.clients.get(client).is_some_and(|client| client.is_modelled) {
                continue;
            }
            let kind = if pattern.is_some() { "pmessage" } else { "message" };
            let parts = [Some(kind.into()), pattern, Some(channel.clone()), Some(message.clone())];
            self.deliver(client, Reply::bulks(parts.into_iter().flatten()));
        }
        for client in too_slow {
            self.close(client, Delivery::CutOff(Limit::Comparisons));
        }
        self.tell_subscribers(channel, message, change);
        reached
    }

    #[inline(always)]
    pub(in crate::engine) fn has_listeners(&self) -> bool {
        !(self.clients.channels.is_empty() && self.clients.patterns.is_empty() && self.subscribers.is_empty())
    }

    #[cold]
    pub(in crate::engine) fn notify(&mut self, db: usize, key: &Bytes, what: What, event: Option<Event>) {
        let flags = self.config.keyspace_events;
        let Some((_, event)) = event.filter(|&(class, _)| flags.has(class)) else { return };
        let event = Bytes::from(event);
        for (letter, kind, subject, message) in [(b'K', "space", key, &event), (b'E', "event", &event, key)] {
            if flags.has(letter) {
                let channel = [format!("__key{kind}@{db}__:").as_bytes(), subject].concat();
                self.meter.count(8 + channel.len() as u64 / 64);
                self.publish(&channel.into(), message, Some((key, what)));
            }
        }
    }

    #[inline(always)]
    pub(in crate::engine) fn announces_overwrites(&self) -> bool {
        self.has_listeners() && b"oc".iter().any(|&class| self.config.keyspace_events.has(class))
    }

    /// Redis 8.8 has two events for a key whose value is replaced whole.
    #[cold]
    pub(in crate::engine) fn announce_overwrite(&mut self, db: usize, key: &Bytes, changes_type: bool) {
        for (class, name) in
            [(b'o', "overwritten"), (b'c', "type_changed")].into_iter().take(1 + usize::from(changes_type))
        {
            self.notify(db, key, What::Written(class, name), Some((class, name)));
        }
    }

    /// Redis 8.8 has four more kinds of channel, which name the fields that an event is about.
    #[cold]
    pub(in crate::engine) fn notify_of_fields(&mut self, db: usize, key: &Bytes, what: What, fields: &[Bytes]) {
        let flags = self.config.keyspace_events;
        let is_wanted = |&(class, _): &Event| flags.has(class) && b"STIV".iter().any(|&letter| flags.has(letter));
        let Some((_, event)) = what.event().filter(is_wanted) else { return };
        let sized = |name: &Bytes| [format!("{}:", name.len()).as_bytes(), name].concat();
        let (event, list) = (event.as_bytes(), fields.iter().map(sized).collect::<Vec<_>>().join(&b','));
        let mut send = |letter, kind: &str, subject: &[&[u8]], message: &[&[u8]]| {
            if flags.has(letter) {
                let channel = [format!("__subkey{kind}@{db}__:").as_bytes(), &subject.concat()].concat();
                self.meter.count(8 + (channel.len() + list.len()) as u64 / 64);
                self.publish(&channel.into(), &message.concat().into(), None);
            }
        };
        send(b'S', "space", &[key], &[event, b"|", &list]);
        send(b'T', "event", &[event], &[&sized(key), b"|", &list]);
        // A line break parts the key from the field, so a key that has one is left out.
        for field in fields.iter().filter(|_| !key.contains(&b'\n')) {
            send(b'I', "spaceitem", &[key, b"\n", field], &[event]);
        }
        send(b'V', "spaceevent", &[event, b"|", key], &[&list]);
    }

    /// Call it after the command has run: that is why an EXEC is shown after its commands.
    #[cold]
    pub(in crate::engine) fn tell_monitors(&mut self, sender: ClientId, db: usize, command: &Command, args: &[Bytes]) {
        let db = self.clients.get(sender).map_or(db, |client| client.db);
        let (seconds, micros) = (self.wall_us(self.now_us) / 1_000_000, self.wall_us(self.now_us) % 1_000_000);
        let stream = self.clients.get(sender).filter(|client| client.is_stream);
        let source = match self.clients.script_speaks_resp3 {
            Some(_) => "lua".to_owned(),
            None => stream.map_or_else(|| address(sender), |client| client.name.text()),
        };
        let mut line = format!("{seconds}.{micros:06} [{db} {source}]");
        let secrets = secrets(command, args);
        for (index, arg) in args.iter().enumerate() {
            line.push(' ');
            line += &quoted(if secrets[index] { b"(redacted)" } else { arg });
        }
        self.meter.count(line.len() as u64);
        for monitor in self.clients.monitors.clone() {
            self.deliver(monitor, Reply::Status(line.clone().into()));
        }
    }
}

const SECRET_SETTINGS: [&str; 5] =
    ["requirepass", "masterauth", "masteruser", "tls-key-file-pass", "tls-client-key-file-pass"];

/// Which arguments MONITOR and SLOWLOG hide: a login's, as far as the command got in reading them, and a setting's password.
pub(in crate::engine) fn secrets(command: &Command, args: &[Bytes]) -> Vec<bool> {
    let mut hidden = vec![false; args.len()];
    if command.name == "auth" && args.len() <= 3 {
        hidden[1..].fill(true);
    }
    if command.name == "config|set" {
        for at in (3..args.len()).step_by(2) {
            hidden[at] = SECRET_SETTINGS.iter().any(|name| args[at - 1].is(name));
        }
    }
    let is_greeting = command.name == "hello" && args.get(1).is_some_and(|version| version.is("2") || version.is("3"));
    let mut at = if is_greeting { 2 } else { args.len() };
    loop {
        match &args[at..] {
            [option, _, _, ..] if option.is("auth") => {
                hidden[at + 1..at + 3].fill(true);
                at += 3;
            }
            [option, name, ..] if option.is("setname") && name.iter().all(u8::is_ascii_graphic) => at += 2,
            _ => return hidden,
        }
    }
}
