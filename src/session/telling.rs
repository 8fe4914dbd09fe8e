//! When the figures tell a story, and what waits for them meanwhile.

use super::{Figure, Live, Playhead, Session, Source};
use crate::lab::LastLine;

impl Session {
    pub fn playhead(&self, figure: Figure) -> Playhead {
        self.page.playheads.of(figure)
    }

    /// Whether a scene on the page has yet to reach the present.
    pub fn is_telling(&self) -> bool {
        self.watched.iter().any(|figure| self.playhead(figure) != Playhead::OVER)
    }

    /// Whether Play is moving the clock at its own speed, with no story to slow down for.
    pub fn is_flowing(&self) -> bool {
        self.player.is_playing() && !self.is_telling() && self.live.as_ref().is_none_or(Live::is_moving)
    }

    pub(super) fn plays_by_itself(&self) -> bool {
        !(self.reduces_motion || (self.holds_beats && self.is_presenting))
    }

    pub fn wants_frames(&self) -> bool {
        if self.live.is_some() { self.has_lines_to_follow() } else { self.is_flowing() && self.player.is_visible }
    }

    pub fn last_line(&self) -> Option<&LastLine> {
        self.run.last_line().filter(|_| self.page.views.tells_last_line)
    }

    pub fn last_line_on_any_server(&self) -> Option<&LastLine> {
        self.run.last_line().filter(|_| self.page.views.tells_last_line || self.page.views.has_changed_server)
    }

    /// The time that the latest action let pass before its last line.
    pub fn waited_before_last_line_us(&self) -> i64 {
        self.last_line().map_or(0, |line| (line.began_us - self.page.views.began_us).max(0))
    }

    /// When the latest action began, if it has a story.
    pub fn told_since_us(&self) -> Option<i64> {
        self.page.views.tells_last_line.then_some(self.page.views.began_us)
    }

    /// When the reader's action began, while its lines are still running.
    pub fn working_since_us(&self) -> Option<i64> {
        (self.owes_replies() && !self.is_setting_up() && !self.player.is_playing()).then_some(self.page.views.began_us)
    }

    pub fn watch(&mut self, figure: Figure, is_on_page: bool) {
        if is_on_page {
            self.watched.push(figure);
        } else if let Some(index) = self.watched.iter().position(|watched| *watched == figure) {
            self.watched.remove(index);
        }
    }

    pub(super) fn cue(&mut self, figure: Figure, playhead: Playhead, real_ms: f64) {
        self.page.playheads.set(figure, playhead);
        if self.is_flowing() {
            // The time that the story took is not owed to the clock.
            self.player.play(real_ms);
        }
    }

    /// The lines of an action have all run.
    pub(super) fn begin_stories(&mut self, source: Source) {
        let plays_by_itself = self.plays_by_itself();
        let (world, page) = (self.run.lab().world(), &mut self.page);
        let live = self.live.as_ref();
        if self.player.is_playing() && !live.is_some_and(|live| live.is_telling) {
            // A live run does not wait.
            let may_slow = !self.reduces_motion && live.is_none();
            let slows_for = |subject| may_slow && self.watched.iter().any(|figure| figure.subject == subject);
            return page.playheads.begin(page.views.end_frame(world, slows_for), true);
        }
        let news = page.views.end_action(world);
        match source {
            Source::Setup => {
                page.views.began_us = self.run.last_line().map_or(world.now_us(), |line| line.began_us);
                page.playheads.jump_to_end();
            }
            // A step's caption tells how it ends, so a reader who wants no motion is shown the end.
            _ if (page.is_at_step || live.is_some()) && self.reduces_motion => page.playheads.jump_to_end(),
            Source::Play => page.views.tells_last_line = false,
            _ => page.playheads.begin(news, plays_by_itself),
        }
        // An example or a lesson opens before its moment, so how it was set up is no part of the story.
        if source == Source::Setup && (page.opening.is_example || page.opening.lesson.is_some()) {
            (page.views.tells_last_line, page.views.cycle, page.views.pass) = (false, None, None);
            page.views.flow.highlights.clear();
            (page.views.changes_before, page.views.has_changed_server) = (world.change_count(), false);
        }
        if source == Source::Setup {
            self.take_vantage();
        }
    }
}
