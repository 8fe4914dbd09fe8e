//! A real `redis-server` of the test's own, and RESP to talk to it.

use keyspace_lab::engine::Version;
use std::ffi::OsString;
use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// Long enough that only a hang reaches it, however busy the machine is.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub type Words = Vec<Vec<u8>>;

pub fn words(line: &str) -> Words {
    line.split(' ').map(Into::into).collect()
}

/// As they would be typed into redis-cli.
pub fn typed(words: &Words) -> String {
    let is_bare = |word: &[u8]| !word.is_empty() && word.iter().all(|b| b.is_ascii_graphic() && !b"\"'\\".contains(b));
    let show = |word: &Vec<u8>| match word.escape_ascii() {
        text if is_bare(word) => text.to_string(),
        text => format!("\"{text}\""),
    };
    words.iter().map(show).collect::<Vec<_>>().join(" ")
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Frame {
    Status(String),
    Error(String),
    Integer(i64),
    Bulk(Vec<u8>),
    Nil,
    NilArray,
    Array(Vec<Frame>),
    /// RESP3's kinds, by their first byte, around the nearest of the others.
    Marked(char, Box<Frame>),
}

impl Frame {
    pub fn read(input: &mut dyn BufRead) -> Self {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).expect("no answer from redis-server");
        let [kind, text @ .., b'\r', b'\n'] = &line[..] else { panic!("the connection closed") };
        let text = String::from_utf8_lossy(text);
        let marked = |frame| Self::Marked(char::from(*kind), Box::new(frame));
        match (kind, text.parse::<i64>()) {
            (b'+', _) => Self::Status(text.into()),
            (b'-', _) => Self::Error(text.into()),
            (b':', Ok(number)) => Self::Integer(number),
            (b'$', Ok(-1)) => Self::Nil,
            (b'*', Ok(-1)) => Self::NilArray,
            (b'*', Ok(len)) => Self::Array((0..len).map(|_| Self::read(input)).collect()),
            (b'%', Ok(len)) => marked(Self::Array((0..2 * len).map(|_| Self::read(input)).collect())),
            (b'~' | b'>', Ok(len)) => marked(Self::Array((0..len).map(|_| Self::read(input)).collect())),
            (b'_', _) => marked(Self::Nil),
            (b',' | b'#' | b'(', _) => marked(Self::Bulk(text.as_bytes().to_vec())),
            (b'$' | b'=', Ok(len)) => {
                let mut bytes = vec![0; len as usize + 2];
                input.read_exact(&mut bytes).unwrap();
                bytes.truncate(len as usize);
                if *kind == b'$' { Self::Bulk(bytes) } else { marked(Self::Bulk(bytes.split_off("txt:".len()))) }
            }
            _ => panic!("not RESP: {text}"),
        }
    }

    /// An array's elements, or a lone string.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            Self::Marked(_, inner) => inner.items(),
            Self::Bulk(_) => std::slice::from_ref(self),
            _ => &[],
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Bulk(bytes) => String::from_utf8_lossy(bytes).into(),
            Self::Status(text) | Self::Error(text) => text.clone(),
            Self::Marked(_, inner) => inner.text(),
            _ => String::new(),
        }
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Status(text) => write!(f, "+{text}"),
            Self::Error(text) => write!(f, "-{text}"),
            Self::Integer(number) => write!(f, "{number}"),
            Self::Bulk(bytes) => write!(f, "\"{}\"", bytes.escape_ascii()),
            Self::Nil => write!(f, "nil"),
            Self::NilArray => write!(f, "nil array"),
            Self::Array(items) => items.fmt(f),
            Self::Marked(kind, inner) => write!(f, "{kind}{inner:?}"),
        }
    }
}

/// `scripts/bootstrap` puts Redis 7.2 on PATH, and names the others in these variables.
fn program(version: Version) -> OsString {
    let variable = match version {
        Version::Redis72 => return "redis-server".into(),
        Version::Redis88 => "REDIS_8_8",
        Version::Valkey91 => "VALKEY_9_1",
    };
    std::env::var_os(variable).unwrap_or_else(|| format!("${variable}").into())
}

pub fn is_installed(test: &str) -> bool {
    is_installed_as(Version::Redis72, test)
}

/// Whether the tests can run. Without that server they are skipped with a notice, or fail under CI.
pub fn is_installed_as(version: Version, test: &str) -> bool {
    let found = Command::new(program(version)).arg("--version").output();
    let found = found.map_or("none".into(), |output| String::from_utf8_lossy(&output.stdout).into_owned());
    if found.contains(&format!("v={}", &version.release()[..4])) && found.contains("malloc=jemalloc") {
        return true;
    }
    let notice = format!(
        "{test} needs {} with jemalloc as {:?}, and found: {}",
        version.title(),
        program(version),
        found.trim()
    );
    assert!(std::env::var_os("CI").is_none(), "{notice}");
    announce(&format!("SKIPPED: {notice}. scripts/test installs it."));
    false
}

/// Unlike `eprintln!`, this is not captured by the test harness.
pub fn announce(text: &str) {
    std::io::stderr().write_all(format!("{text}\n").as_bytes()).unwrap();
}

/// Stops when dropped, also during a panic.
pub struct Redis {
    process: Child,
    pub port: u16,
}

impl Redis {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    pub fn start_with(options: &[&str]) -> Self {
        Self::start_as(Version::Redis72, options)
    }

    pub fn start_as(version: Version, options: &[&str]) -> Self {
        // Another program may take the port between our finding it free and Redis binding it.
        (0..20).find_map(|_| Self::try_start(version, options)).expect("redis-server does not start")
    }

    fn try_start(version: Version, options: &[&str]) -> Option<Self> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
        // A config file has to come first.
        let (file, options) = options.split_at(options.iter().take_while(|word| !word.starts_with("--")).count());
        let process = Command::new(program(version))
            .args(file)
            .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", "", "--enable-debug-command", "yes"])
            .args(options)
            .current_dir(env!("CARGO_TARGET_TMPDIR"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut redis = Self { process, port };
        let mut log = BufReader::new(redis.process.stdout.take()?).lines().map_while(Result::ok);
        log.any(|line| line.contains("Ready to accept connections")).then_some(redis)
    }

    /// After SHUTDOWN.
    pub fn wait_for_exit(mut self) {
        self.process.wait().unwrap();
    }

    pub fn connect(&self) -> Connection {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Connection(BufReader::new(stream))
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub struct Connection(BufReader<TcpStream>);

impl Connection {
    pub fn send(&mut self, requests: &[Words]) {
        let mut bytes = Vec::new();
        for request in requests {
            write!(bytes, "*{}\r\n", request.len()).unwrap();
            for word in request {
                write!(bytes, "${}\r\n", word.len()).unwrap();
                bytes.extend(word);
                bytes.extend(b"\r\n");
            }
        }
        self.0.get_mut().write_all(&bytes).unwrap();
    }

    pub fn read(&mut self) -> Frame {
        Frame::read(&mut self.0)
    }

    pub fn ask(&mut self, request: Words) -> Frame {
        self.send(&[request]);
        self.read()
    }
}
