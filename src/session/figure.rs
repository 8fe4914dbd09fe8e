//! What a session needs to know of a figure. The table in `ui::figures` lists them.

pub type Figure = &'static About;

#[derive(Debug)]
pub struct About {
    /// As an element's `figure` attribute and a link have it. Its words' keys start with this too.
    pub name: &'static str,
    /// The script that it opens on.
    pub example: &'static str,
    pub subject: Subject,
}

/// What a figure is drawn from, which decides when it has news and what work it calls for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    /// The latest line, and the server that it ran on.
    Commands,
    Cycles,
    Passes,
    /// The keys' lives, in the run or in two variants of it.
    Lives,
    /// The latest line, on this server and on the other one whose fields have deadlines.
    Fields,
    /// The console's own lines, which need no telling.
    Log,
    /// The streams' requests.
    Traffic,
    /// All the servers at once.
    Servers,
    /// Work on copies of the run.
    Trial(Trial),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trial {
    Comparison,
    Race,
}

impl PartialEq for About {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl About {
    pub fn shows_one_server(&self) -> bool {
        !matches!(self.subject, Subject::Log | Subject::Servers | Subject::Trial(_))
    }
}
