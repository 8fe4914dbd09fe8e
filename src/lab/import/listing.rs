//! A console listing: commands after prompts, and their replies between them.

use super::shell::{self, Call, Step};
use super::text::{Cursor, Line, first_word, is_among, strip};
use super::{Plan, Planned, Report, format};
use crate::engine::commands::{self, flag};
use crate::engine::{Bytes, Error};
use crate::lab::cli::repeat_count;
use crate::lab::{advance_line, cli};
use crate::sim::World;

const FOR_THE_SHELL: &str = "Skipped, for the shell or redis-cli";
const MAY_BE_REPLY: &str =
    "not run, because it may be the reply to the command above. Put a prompt before it to run it";
const MAY_BE_PROSE: &str = "not run, because it reads as a sentence. Put a prompt such as redis> before it to run it";
/// These change only their connection, which a single call of redis-cli closes at once.
const OF_THE_CONNECTION: &str =
    "auth hello select multi watch monitor subscribe psubscribe ssubscribe reset quit exit clear";
const SENTENCE_WORDS: &str = "the this that these your our it is are to and of with then you will can when";
const MOST_PACED_REPEATS: u64 = 10_000;

/// redis-cli's prompt, and what was typed at it.
fn split_prompt(code: &str) -> Option<(&str, &str)> {
    let code = strip(code, "redis ").unwrap_or(code).trim_ascii();
    let (prompt, typed) = code.split_once('>')?;
    let is_name = !prompt.bytes().any(|byte| b" \t\"'<=".contains(&byte)) && !prompt.ends_with('-');
    is_name.then(|| (prompt, typed.trim_ascii()))
}

/// `> Note: …` is a quotation in Markdown, and not a prompt.
fn is_quotation(prompt: &str, typed: &str) -> bool {
    let name = first_word(typed).0;
    match format::is_command(name) {
        _ if !prompt.is_empty() || typed.is_empty() => false,
        true => is_capitalised(name) && reads_as_sentence(typed),
        false => is_capitalised(name) || reads_as_sentence(typed) || !name.bytes().all(|b| b.is_ascii_alphanumeric()),
    }
}

/// What was typed at redis-cli's prompt, if the line has one.
pub fn command(code: &str) -> Option<&str> {
    let (prompt, typed) = split_prompt(code).filter(|_| shell::typed(code).is_none())?;
    (!is_quotation(prompt, typed)).then_some(typed)
}

/// Whether a command stands after a prompt, or in a call of redis-cli. Ways in and out of a session do not count.
pub fn has_prompted_command(code: &str) -> bool {
    let counts = |name: &str| !is_among(name, " monitor auth exit quit");
    let is_call =
        |step: &Step| matches!(step, Step::Call(call) if call.words.first().is_some_and(|name| counts(&name.text())));
    match shell::typed(code) {
        Some(typed) => shell::steps(typed).iter().any(is_call),
        None => command(code).is_some_and(|typed| counts(first_word(typed).0)),
    }
}

/// Whether the line begins with a prompt or a quotation mark, or is a shell's.
pub fn is_marked(code: &str) -> bool {
    shell::typed(code).is_some() || split_prompt(code).is_some()
}

/// No reply looks like a LAB command, so one needs no prompt.
pub fn is_lab_line(code: &str) -> bool {
    let (first, rest) = first_word(code);
    is_among(first, "lab") && crate::lab::command::find(&first_word(rest).0.into()).is_some()
}

/// What may come next as a reply. Into a pipe, redis-cli prints values without quotes, and one can look like a command.
#[derive(Clone, Copy, Default, PartialEq)]
enum Awaited {
    #[default]
    Nothing,
    /// Until a blank line, or a reply as a terminal shows it.
    Values,
    /// Until the next prompt.
    Help,
}

#[derive(Default)]
pub struct Listing {
    awaited: Awaited,
    /// A shell's line that ended in a backslash.
    unfinished: String,
    /// The last prompt that showed a database, without it.
    numbered_prompt: Option<String>,
    last_number: usize,
}

impl Listing {
    /// A shell's line is rewritten without its options, so that no report can quote a password from them.
    #[inline(never)]
    pub fn read(&mut self, line: &mut Line, world: &World, plan: &mut Plan, report: &mut Report) {
        let follows_gap = std::mem::replace(&mut self.last_number, line.number) + 1 < line.number;
        if follows_gap && self.awaited == Awaited::Values {
            self.awaited = Awaited::Nothing;
        }
        let code = std::mem::take(&mut self.unfinished) + &line.code;
        if let Some(typed) = shell::typed(&code) {
            match code.strip_suffix('\\') {
                Some(start) => {
                    self.unfinished = start.to_owned();
                    report.count("Joined to the next line", "", line);
                }
                None => self.read_shell(typed, line, world, plan, report),
            }
            return;
        }
        match split_prompt(&code).filter(|(prompt, typed)| !is_quotation(prompt, typed)) {
            Some((_, typed)) if is_among(first_word(typed).0, " exit quit clear") => {
                self.awaited = Awaited::Nothing;
                report.count(FOR_THE_SHELL, "", line);
            }
            Some((prompt, typed)) => {
                plan.helpers.extend(self.db_of(prompt).and_then(|db| select(db, world)));
                self.awaited = awaited(&cli::split(typed.as_bytes()).unwrap_or_default());
                plan.command = Some(typed.to_owned());
            }
            None if is_lab_line(&code) => plan.command = Some(code),
            None => self.read_bare(line, plan, report),
        }
    }

    /// redis-cli shows every database but 0 after its address. A prompt such as `redis>` may never show one.
    fn db_of(&mut self, prompt: &str) -> Option<u64> {
        let numbered = prompt.strip_suffix(']').and_then(|start| start.rsplit_once('['));
        if let Some((name, Ok(db))) = numbered.map(|(name, db)| (name, db.parse())) {
            self.numbered_prompt = Some(name.to_owned());
            return Some(db);
        }
        let has_port = prompt.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        (has_port || prompt.ends_with(".sock") || self.numbered_prompt.as_deref() == Some(prompt)).then_some(0)
    }

    fn read_bare(&mut self, line: &Line, plan: &mut Plan, report: &mut Report) {
        let words = cli::split(line.code.as_bytes()).unwrap_or_default();
        let words = &words[usize::from(repeat_count(&words).is_some())..];
        let name = first_word(&line.code).0;
        let is_command = match commands::resolve(words) {
            Ok(_) => !name.starts_with('"'),
            Err(Error::UnknownCommand(..)) => false,
            // It is evidently meant as one, and running it tells what is wrong.
            Err(_) => name != line.code && format::is_command(name) && !name.contains(char::is_lowercase),
        };
        let is_prose = is_capitalised(name) || line.code.starts_with("set -");
        if !is_command || is_prose || self.awaited == Awaited::Help {
            if self.awaited == Awaited::Values && (name.starts_with(['"', '(']) || name.ends_with(')') || name == "OK")
            {
                self.awaited = Awaited::Nothing;
            }
            report.count("Skipped, replies and other text", "", line);
        } else if self.awaited == Awaited::Values {
            report.problem(line, MAY_BE_REPLY);
        } else if reads_as_sentence(&line.code) {
            report.problem(line, MAY_BE_PROSE);
        } else {
            plan.command = Some(line.code.clone());
        }
    }

    fn read_shell(&mut self, typed: &str, line: &mut Line, world: &World, plan: &mut Plan, report: &mut Report) {
        let steps = shell::steps(typed);
        let shown = |step: &Step| match step {
            Step::Call(call) => format!("redis-cli {}", cli::join(&call.words)),
            Step::Sleep { .. } => "sleep".to_owned(),
            Step::Refused(_) => "redis-cli …".to_owned(),
        };
        line.code = steps.iter().map(shown).collect::<Vec<_>>().join("; ");
        self.awaited = Awaited::Nothing;
        // Each call is a new connection, so it leaves the database of the lines around it alone.
        let (mut home, mut selected) = (world.db_index() as u64, world.db_index() as u64);
        let mut go_to = |db: u64, plan: &mut Plan| {
            if std::mem::replace(&mut selected, db) != db {
                plan.later.push_back(Planned::Helper(format!("SELECT {db}")));
            }
        };
        let mut is_skipped = true;
        for step in steps {
            match step {
                Step::Call(call) if call.words.is_empty() => {
                    home = call.db;
                    continue;
                }
                Step::Call(call) if is_among(&call.words[0].text(), OF_THE_CONNECTION) => continue,
                Step::Call(call) => {
                    go_to(call.db, plan);
                    self.awaited = if typed.contains('>') { Awaited::Nothing } else { awaited(&call.words) };
                    match repeated(&call) {
                        Some(lines) => plan.later.extend(lines.into_iter().map(Planned::Command)),
                        None => report.problem(line, "not run, because -i allows a -r of at most 10,000 here"),
                    }
                }
                Step::Sleep { us } => plan.later.push_back(Planned::Command(advance_line(us))),
                Step::Refused(why) => report.problem(line, why),
            }
            is_skipped = false;
        }
        go_to(home, plan);
        if is_skipped {
            report.count(FOR_THE_SHELL, "", line);
        }
    }
}

/// Inside a transaction a SELECT would only be queued.
fn select(db: u64, world: &World) -> Option<String> {
    let is_queuing = world.client().is_some_and(|client| client.is_in_transaction());
    (db != world.db_index() as u64 && !is_queuing).then(|| format!("SELECT {db}"))
}

fn repeated(call: &Call) -> Option<Vec<String>> {
    let command = cli::join(&call.words);
    match call.repeat {
        None => Some(vec![command]),
        Some(times) if call.interval_us == 0 => Some(vec![format!("{times} {command}")]),
        Some(times @ ..=MOST_PACED_REPEATS) => {
            Some((0..times).flat_map(|_| [command.clone(), advance_line(call.interval_us)]).collect())
        }
        Some(_) => None,
    }
}

fn awaited(words: &[Bytes]) -> Awaited {
    const WRITES_WITH_VALUES: &str = "getset getdel getex lmove rpoplpush";
    const NUMBERS_OR_OK: &str =
        "ttl pttl exists dbsize strlen llen hlen scard zcard select multi watch auth config|set";
    let Ok(command) = commands::identify(words) else {
        return match words.first() {
            Some(name) if name.is("help") => Awaited::Help,
            Some(name) if name.is("lab") => Awaited::Nothing,
            _ => Awaited::Values,
        };
    };
    let gives_values = match command.has(flag::WRITE) {
        true => {
            command.name.contains("pop")
                || is_among(command.name, WRITES_WITH_VALUES)
                || words.iter().skip(3).any(|word| word.is("get"))
        }
        false => !is_among(command.name, NUMBERS_OR_OK) && (command.name, words.len()) != ("ping", 1),
    };
    match command.name.ends_with("|help") {
        true => Awaited::Help,
        false if gives_values => Awaited::Values,
        false => Awaited::Nothing,
    }
}

/// A sentence such as "Set a key" has a capital and then small letters.
fn is_capitalised(word: &str) -> bool {
    matches!(word.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..])
}

/// As "DEL removes the key" and "SET 명령으로 저장합니다" do.
fn reads_as_sentence(code: &str) -> bool {
    let is_sentence_word = |word: &str| SENTENCE_WORDS.split(' ').any(|other| other == word);
    !code.contains(['"', '\''])
        && (code.ends_with(['.', ':', '!', '다', '요']) || code.split(' ').skip(1).any(is_sentence_word))
}

/// Whether the reply that follows `cursor` is an error.
pub fn shows_error(text: &str, mut cursor: Cursor) -> bool {
    while let Some(line) = cursor.next(text) {
        if !line.code.is_empty() && !is_lab_line(&line.code) {
            return is_among(first_word(&line.code).0, "(error) err -err");
        }
    }
    false
}
