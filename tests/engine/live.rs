//! A page that follows a live run.

use crate::resp::ask;
use crate::session::{act, finish};
use keyspace_lab::Lab;
use keyspace_lab::lab::ConnectionId;
use keyspace_lab::lab::privacy::StandIns;
use keyspace_lab::session::{About, Action, Session, Source, Subject};

static KEYS: About = About { name: "keys", example: "", subject: Subject::Commands };

struct Room {
    run: Lab,
    program: ConnectionId,
    page: Session,
    real_ms: f64,
}

impl Room {
    fn new() -> Self {
        let (mut run, mut page) = (Lab::default(), Session::new(&KEYS));
        act(&mut page, Action::BeginLive { may_type: true, is_clock_paused: false });
        Self { program: run.connect(), run, page, real_ms: 0.0 }
    }

    /// A program sends these, and the page has a second to follow.
    fn send(&mut self, requests: &str) {
        ask(&mut self.run, self.program, requests);
        self.run.exec("LAB ADVANCE 100ms");
        act(&mut self.page, Action::Hear(self.run.take_script().into()));
        self.wait(1);
    }

    fn wait(&mut self, seconds: u32) {
        for _ in 0..seconds * 10 {
            self.real_ms += 100.0;
            self.page.frame(self.real_ms);
            finish(&mut self.page);
        }
    }

    fn is_level(&mut self) -> bool {
        self.wait(5);
        self.page.world() == self.run.world()
    }
}

#[test]
fn a_lone_command_is_told_and_its_ending_stays_while_the_clock_waits() {
    let mut room = Room::new();
    room.send("SET otp 1 EX 9\r\n");
    assert_eq!(room.page.last_line().unwrap().words[0], "SET".into());
    assert_eq!((room.page.page.selected.clone(), room.page.elapsed_ms()), (Some("otp".into()), 0));
    assert!(room.is_level());
}

#[test]
fn a_flood_flows_and_only_its_latest_commands_are_logged() {
    let mut room = Room::new();
    room.send(&(0..30_000).map(|number| format!("SET k{number} v PX 50\r\n")).collect::<String>());
    assert!(room.page.last_line().is_none() && room.is_level());
    let log: Vec<_> = room.page.page.log.lines().collect();
    assert!(log.len() < 20 && log.iter().all(|entry| entry.source == Source::Program && entry.prompt == "resp-2> "));
    assert_eq!(log.last().unwrap().line, "SET k29999 v PX 50");
}

#[test]
fn going_back_touches_nothing_and_the_page_catches_up_again() {
    let mut room = Room::new();
    room.send("INCR n\r\nINCR n\r\n");
    room.wait(5);
    act(&mut room.page, Action::Scrub(0));
    room.send("INCR n\r\n");
    for action in [Action::Undo, Action::Reset, Action::Stop, Action::Type("LAB WHY n".into())] {
        act(&mut room.page, action);
    }
    assert_eq!((room.page.world().server().key_count(), room.page.take_sent()), (0, vec![]));
    act(&mut room.page, Action::Play(true));
    assert!(room.is_level());
}

#[test]
fn what_is_typed_is_sent_off_and_runs_only_when_it_comes_back() {
    let mut room = Room::new();
    act(&mut room.page, Action::Type("SET k v".into()));
    assert_eq!((room.page.take_sent(), room.page.world().server().key_count()), (vec!["SET k v".to_owned()], 0));
    room.run.exec("SET k v");
    room.send("");
    assert_eq!(room.page.page.log.lines().last().unwrap().replies[0].text, "OK");
    assert!(room.is_level());
}

#[test]
fn a_shared_moment_has_none_of_what_programs_sent_and_their_scripts_still_work() {
    let script = "-- by Hypatia\\nif redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('SET', 'audit:hypatia', [[swordfish]], 'EX', ARGV[2]) end";
    let mut run = Lab::default();
    let program = run.connect();
    ask(&mut run, program, "AUTH default hunter2\r\nCLIENT SETNAME billing\r\nSET lock:ada@example.org 48151623\r\n");
    let name = ask(&mut run, program, &format!("SCRIPT LOAD \"{script}\"\r\n"))[5..45].to_owned();
    ask(&mut run, program, &format!("EVALSHA {name} 1 lock:ada@example.org 48151623 3600\r\n"));
    run.exec("SET typed:here visible");

    let real = run.script().saved();
    let shared = StandIns::new([&*real]).text(&real);
    for secret in ["hunter2", "billing", "example", "48151623", "ypatia", "swordfish", &name] {
        assert!(!shared.contains(secret), "{secret} in {shared}");
    }
    let mut copy = Lab::default();
    copy.load(&shared);
    assert_eq!(
        (copy.exec("INFO keyspace"), copy.exec("GET typed:here")),
        (run.exec("INFO keyspace"), "\"visible\"".into())
    );
    assert!(run.exec("INFO keyspace").contains("keys=3,expires=1"));
}
