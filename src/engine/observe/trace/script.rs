//! The commands that the latest script called, each with the server as it left it.

use super::Trace;
use crate::engine::observe::journal::Change;
use crate::engine::{Bytes, Error, Reply, Server};
use std::mem::take;
use std::rc::Rc;

const CALLS_KEPT: usize = 8;
const CHANGES_KEPT: usize = 16;

#[derive(Clone, Debug)]
pub struct ScriptTrace {
    /// After the eviction pass that came first.
    pub at_start: Rc<Server>,
    /// The first ones, and how many there were in all.
    pub calls: Vec<Rc<CallTrace>>,
    pub count: u64,
}

#[derive(Debug)]
pub struct CallTrace {
    pub db: usize,
    pub words: Vec<Bytes>,
    pub reply: Reply,
    pub changes: Vec<Change>,
    pub after: Server,
}

impl Trace {
    /// Of the present line, if it has run a script.
    pub fn script(&self) -> Option<&ScriptTrace> {
        self.script.as_ref()
    }
}

impl Server {
    /// It shares the keys' pages, and has no past.
    fn bare_copy(&mut self) -> Self {
        let past = (take(&mut self.trace), take(&mut self.journal));
        let copy = self.clone();
        (self.trace, self.journal) = past;
        copy
    }

    pub(in crate::engine) fn begin_script_trace(&mut self) {
        if self.trace.enabled && self.trace.is_watching(self.now_us) && self.trace.script.is_none() {
            let at_start = Rc::new(self.bare_copy());
            self.trace.script = Some(ScriptTrace { at_start, calls: Vec::new(), count: 0 });
        }
    }

    pub(in crate::engine) fn trace_script_call(
        &mut self,
        db: usize,
        words: &[Bytes],
        result: &Result<Reply, Error>,
        first_change: usize,
    ) {
        let Some(mut script) = self.trace.script.take() else { return };
        script.count += 1;
        if script.calls.len() < CALLS_KEPT {
            script.calls.push(Rc::new(CallTrace {
                db,
                words: words.to_vec(),
                reply: result.clone().unwrap_or_else(Reply::from),
                changes: self.journal.iter().skip(first_change).take(CHANGES_KEPT).cloned().collect(),
                after: self.bare_copy(),
            }));
        }
        self.trace.script = Some(script);
    }
}
