//! Modelled subscribers, which read at their own pace and can be away.
//!
//! Pub/Sub stores nothing. What a subscriber has not read waits in its output buffer, and when that passes
//! `client-output-buffer-limit` Redis closes the connection, which loses the buffer and everything sent afterwards.
//! Until then the buffer counts against `maxmemory`. Here it is only a count of messages and bytes.

use crate::engine::basics::glob;
use crate::engine::basics::limits::Limit;
use crate::engine::clients::interests::Interest;
use crate::engine::clients::{ClientId, Delivery, Overflow};
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Reply, Server};

/// The rate of a subscriber that reads each message as it is sent.
pub const KEEPS_UP: u64 = u64::MAX;
const NOTICES_KEPT: usize = 32;
const NOTICE_NAME_BYTES: usize = 200;
const SECOND_US: u64 = 1_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Link {
    Up(ClientId),
    #[default]
    Down,
    Dropped(Overflow),
}

/// One message that matched a subscriber's pattern, whether or not it was there to hear it.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub at_us: i64,
    /// The key, or for PUBLISH the channel.
    pub subject: Bytes,
    pub event: &'static str,
    pub deadline_ms: Option<i64>,
    pub is_lost: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Backlog {
    pub messages: u64,
    pub bytes: u64,
    as_of_us: i64,
    /// Millionths of the next message that have been read.
    progress: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subscriber {
    pub name: Bytes,
    pub pattern: Bytes,
    /// Messages a second.
    pub rate: u64,
    pub link: Link,
    /// All that matched, and those of them that it will never get.
    pub published: u64,
    pub lost: u64,
    /// The latest, oldest first. The backlog is always the last of them.
    pub notices: Vec<Notice>,
    backlog: Backlog,
}

/// What `LAB SUBSCRIBER` asks for. Whatever it leaves out stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SubscriberSpec {
    pub name: Bytes,
    pub pattern: Option<Bytes>,
    pub rate: Option<u64>,
    pub is_up: Option<bool>,
    pub stops: bool,
}

impl Subscriber {
    /// Reading needs no timer: it follows from the rate. Each message read takes an average one's bytes with it.
    pub fn backlog(&self, now_us: i64) -> Backlog {
        let Backlog { messages, bytes, as_of_us, progress } = self.backlog;
        let progress = self.rate.saturating_mul((now_us - as_of_us).max(0) as u64).saturating_add(progress);
        let read = progress / SECOND_US;
        if read >= messages || self.rate == KEEPS_UP {
            return Backlog { as_of_us: now_us, ..Backlog::default() };
        }
        let bytes = bytes - bytes / messages * read;
        Backlog { messages: messages - read, bytes, as_of_us: now_us, progress: progress % SECOND_US }
    }
}

impl Server {
    pub fn subscribers(&self) -> &[Subscriber] {
        &self.subscribers
    }

    pub fn set_subscriber(&mut self, spec: &SubscriberSpec) -> Result<(), Error> {
        let known = self.subscribers.iter().position(|subscriber| subscriber.name == spec.name);
        let index = known.unwrap_or(self.subscribers.len());
        if known.is_none() {
            if spec.stops {
                return Err(Error::said("no subscriber has that name"));
            }
            Limit::Subscribers.check(index as u64 + 1)?;
            let (name, pattern) = (spec.name.clone(), "__key*__:*".into());
            self.subscribers.push(Subscriber { name, pattern, rate: KEEPS_UP, ..Subscriber::default() });
        }
        self.meter.count(self.clients.patterns.len());
        let subscriber = &mut self.subscribers[index];
        subscriber.backlog = subscriber.backlog(self.now_us);
        subscriber.rate = spec.rate.unwrap_or(subscriber.rate);
        subscriber.pattern = spec.pattern.as_ref().unwrap_or(&subscriber.pattern).clone();
        let is_up = !spec.stops && spec.is_up.unwrap_or(known.is_none() || matches!(subscriber.link, Link::Up(_)));
        match subscriber.link {
            Link::Up(client) if !is_up => self.disconnect(client),
            Link::Up(client) => self.listen(index, client),
            _ if is_up => {
                let client = self.connect();
                self.listen(index, client);
            }
            _ => {}
        }
        if spec.stops {
            self.subscribers.remove(index);
        }
        Ok(())
    }

    fn listen(&mut self, index: usize, id: ClientId) {
        let subscriber = &mut self.subscribers[index];
        subscriber.link = Link::Up(id);
        if let Some(client) = self.clients.get_mut(id) {
            (client.name, client.patterns, client.is_modelled) = (subscriber.name.clone(), 1, true);
            client.last_command = Some("psubscribe");
        }
        let interest = Interest { name: subscriber.pattern.clone(), client: id, ..Interest::default() };
        self.clients.patterns.remove_client(id, &mut self.meter);
        self.clients.patterns.add(interest, &mut self.meter);
        self.catch_up(index);
    }

    /// A closed connection takes its buffer with it.
    pub(in crate::engine) fn lose_backlog(&mut self, client: ClientId, farewell: &Delivery) {
        for subscriber in &mut self.subscribers {
            if subscriber.link == Link::Up(client) {
                let unread = subscriber.backlog(self.now_us).messages;
                for notice in subscriber.notices.iter_mut().rev().take(unread.min(NOTICES_KEPT as u64) as usize) {
                    notice.is_lost = true;
                }
                subscriber.lost += unread;
                subscriber.backlog = Backlog::default();
                subscriber.link = if let Delivery::Dropped(why) = farewell { Link::Dropped(*why) } else { Link::Down };
            }
        }
    }

    /// `change` is the key and what happened to it, if this is a notification.
    pub(in crate::engine) fn tell_subscribers(
        &mut self,
        channel: &Bytes,
        message: &Bytes,
        change: Option<(&Bytes, What)>,
    ) {
        for index in 0..self.subscribers.len() {
            let (subscriber, mut steps) = (&mut self.subscribers[index], 0);
            let matches = glob::matches_counting(&subscriber.pattern, channel, &mut steps, Limit::Comparisons.max());
            self.meter.count(4 + steps / 4);
            if !matches {
                continue;
            }
            let (subject, what) = change.map_or((channel, None), |(key, what)| (key, Some(what)));
            let is_lost = !matches!(subscriber.link, Link::Up(_));
            if subscriber.notices.len() == NOTICES_KEPT {
                subscriber.notices.remove(0);
            }
            subscriber.notices.push(Notice {
                at_us: self.now_us,
                subject: Bytes::new(&subject[..subject.len().min(NOTICE_NAME_BYTES)]),
                event: what.and_then(What::event).map_or("publish", |(_, name)| name),
                deadline_ms: match what {
                    Some(What::Expired { deadline_ms } | What::TtlSet { deadline_ms }) => Some(deadline_ms),
                    Some(What::Evicted { deadline_ms, .. }) => deadline_ms.map(i64::from),
                    _ => None,
                },
                is_lost,
            });
            subscriber.published += 1;
            subscriber.lost += u64::from(is_lost);
            if let (Link::Up(client), true) = (subscriber.link, subscriber.rate != KEEPS_UP) {
                let reply =
                    Reply::bulks(["pmessage".into(), subscriber.pattern.clone(), channel.clone(), message.clone()]);
                self.catch_up(index);
                let backlog = &mut self.subscribers[index].backlog;
                backlog.messages += 1;
                reply.measure_pieces(&mut |bytes| backlog.bytes += bytes);
                self.hold_reply(client, &reply);
            }
        }
    }

    /// Frees what a subscriber has read by now.
    fn catch_up(&mut self, index: usize) {
        let subscriber = &mut self.subscribers[index];
        subscriber.backlog = subscriber.backlog(self.now_us);
        if let (Link::Up(client), unread_bytes) = (subscriber.link, subscriber.backlog.bytes) {
            self.leave_unread(client, unread_bytes);
        }
    }

    /// What a subscriber's unread messages add to `used_memory`.
    pub fn subscriber_bytes(&self, subscriber: &Subscriber) -> u64 {
        let Link::Up(client) = subscriber.link else { return 0 };
        self.clients.get(client).map_or(0, |client| client.reply_bytes())
    }

    fn is_draining(&self, subscriber: &Subscriber) -> bool {
        subscriber.rate > 0 && self.subscriber_bytes(subscriber) > 0
    }

    /// Cron's part.
    pub(in crate::engine) fn drain_subscribers(&mut self) {
        for index in 0..self.subscribers.len() {
            if self.is_draining(&self.subscribers[index]) {
                self.catch_up(index);
            }
        }
    }

    pub(in crate::engine) fn subscribers_are_idle(&self) -> bool {
        !self.subscribers.iter().any(|subscriber| self.is_draining(subscriber))
    }
}
