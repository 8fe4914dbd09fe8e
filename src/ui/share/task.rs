//! Long work that leaves the page alive, and ends when its owner lets go of it.

use crate::share::rehearsal::Stopped;
use crate::ui::store::real_ms;
use std::cell::Cell;
use std::rc::{Rc, Weak};
use std::time::Duration;
use yew::platform::{spawn_local, time::sleep};

const SLICE_MS: f64 = 30.0;

/// Dropping it stops the work at its next pause.
pub struct Task {
    _paused_at_ms: Rc<Cell<f64>>,
}

/// The work's own side of a task.
pub struct Leash(Weak<Cell<f64>>);

impl Task {
    pub fn spawn(work: impl AsyncFnOnce(Leash) + 'static) -> Self {
        let paused_at_ms = Rc::new(Cell::new(real_ms()));
        let leash = Leash(Rc::downgrade(&paused_at_ms));
        spawn_local(async move { work(leash).await });
        Self { _paused_at_ms: paused_at_ms }
    }
}

impl Leash {
    pub fn is_held(&self) -> bool {
        self.0.strong_count() > 0
    }

    /// Once a slice of time is used up, calls `report` and lets the page draw.
    pub async fn pause(&self, report: impl FnOnce()) -> Result<(), Stopped> {
        if real_ms() - self.0.upgrade().ok_or(Stopped)?.get() > SLICE_MS {
            report();
            sleep(Duration::ZERO).await;
            self.0.upgrade().ok_or(Stopped)?.set(real_ms());
        }
        Ok(())
    }
}
