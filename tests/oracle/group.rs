//! Several real servers beside a lab whose nodes have the same roles, and the same lines sent to both.

use crate::redis::{Connection, Frame, PATIENCE, Redis, words};
use crate::sides::frame;
use keyspace_lab::{Lab, Options};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

/// PINGs would count in the offsets, and a sync would otherwise wait five seconds for more replicas.
const QUIET: &str = "--repl-ping-replica-period 3600 --repl-diskless-sync-delay 0 --repl-diskless-load swapdb";

pub struct Member {
    pub name: &'static str,
    pub redis: Redis,
    pub connection: Connection,
}

pub struct Group {
    pub lab: Lab,
    pub members: Vec<Member>,
    folder: PathBuf,
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn field(report: &Frame, name: &str) -> String {
    report.text().lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap_or("").to_owned()
}

impl Group {
    /// The real servers start as strangers, and the lab after `lines`.
    pub fn start(test: &str, names: &[&'static str], is_cluster: bool, lines: &[&str]) -> Self {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{test}-{}", std::process::id()));
        let member = |&name: &&'static str| {
            let own = folder.join(name);
            std::fs::create_dir_all(&own).unwrap();
            let bus = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port().to_string();
            let mut options: Vec<_> = QUIET.split(' ').chain(["--dir", own.to_str().unwrap()]).collect();
            options.extend(if is_cluster { vec!["--cluster-enabled", "yes", "--cluster-port", &bus] } else { vec![] });
            let redis = Redis::start_with(&options);
            Member { name, connection: redis.connect(), redis }
        };
        let members = names.iter().map(member).collect();
        let start_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64;
        let mut lab = Lab::new(Options { seed: 1, start_ms }).unwrap();
        lines.iter().for_each(|line| assert_eq!(lab.exec(line), "OK"));
        Self { lab, members, folder }
    }

    pub fn member(&mut self, name: &str) -> &mut Member {
        self.members.iter_mut().find(|member| member.name == name).unwrap()
    }

    /// The real server's reply. Addresses are written both ways as the lab's: a name, and port 6379.
    pub fn real(&mut self, name: &str, line: &str) -> Frame {
        let mut line = line.to_owned();
        for member in &self.members {
            line = line.replace(&format!("{} 6379", member.name), &format!("127.0.0.1 {}", member.redis.port));
        }
        let reply = self.member(name).connection.ask(words(&line));
        self.renamed(reply)
    }

    pub fn with_names(&self, text: &str) -> String {
        self.members.iter().fold(text.to_owned(), |text, Member { name, redis, .. }| {
            ["{host}:{port}", "ip={host},port={port}", "host:{host}\r\nmaster_port:{port}"].iter().fold(
                text,
                |text, form| {
                    let address = |host, port: u16| form.replace("{host}", host).replace("{port}", &port.to_string());
                    text.replace(&address("127.0.0.1", redis.port), &address(name, 6379))
                },
            )
        })
    }

    fn renamed(&self, reply: Frame) -> Frame {
        match reply {
            Frame::Error(text) => Frame::Error(self.with_names(&text)),
            Frame::Bulk(_) => Frame::Bulk(self.with_names(&reply.text()).into()),
            Frame::Array(mut items) => {
                if let Some(at) = items.iter().position(|item| item.text() == "127.0.0.1") {
                    let (port, renamed) = match &items[at + 1] {
                        Frame::Integer(port) => (port.to_string(), Frame::Integer(6379)),
                        port => (port.text(), Frame::Bulk("6379".into())),
                    };
                    let member = self.members.iter().find(|member| member.redis.port.to_string() == port).unwrap();
                    (items[at], items[at + 1]) = (Frame::Bulk(member.name.into()), renamed);
                }
                Frame::Array(items.into_iter().map(|item| self.renamed(item)).collect())
            }
            other => other,
        }
    }

    pub fn ours(&mut self, name: &str, line: &str) -> Frame {
        self.lab.exec(&format!("LAB NODE {name}"));
        frame(&self.lab.perform(line).replies[0].0)
    }

    /// Each of the lines, which `;` separates, gets the same reply from both.
    #[track_caller]
    pub fn agree(&mut self, name: &str, lines: &str) {
        for line in lines.split(';').map(str::trim) {
            assert_eq!(self.ours(name, line), self.real(name, line), "{name}> {line}");
        }
    }

    /// Every field of the lab's report is in the real one, in the same order.
    #[track_caller]
    pub fn agree_on_report(&mut self, name: &str, line: &str) {
        let real = self.real(name, line).text().replace("lag=1", "lag=0");
        let (ours, mut rest) = (self.ours(name, line).text(), real.lines());
        assert!(ours.lines().count() > 3 && ours.lines().all(|line| rest.any(|real| real == line)), "{ours}\n{real}");
    }

    /// Until the real replica has applied all that its master has sent.
    pub fn catch_up(&mut self, master: &str, replica: &str) {
        eventually("the replica has caught up", || {
            let [sent, applied] = [master, replica].map(|name| self.real(name, "INFO replication"));
            field(&applied, "master_link_status") == "up"
                && field(&sent, "slave0").contains("state=online")
                && field(&sent, "master_repl_offset") == field(&applied, "slave_repl_offset")
        });
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.members.clear();
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}
