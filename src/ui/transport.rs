//! The clock and its controls.

use super::controls::{div, span};
use super::session::SPEEDS;
use super::units::{brief, decimal};
use super::{Action, Cx};
use yew::prelude::*;

impl Cx<'_> {
    pub fn transport(self, step: Option<Action>) -> Html {
        let (session, words) = (self.session, self.words);
        let speeds = (0..).zip(SPEEDS).map(|(index, speed)| (format!("{}×", brief(speed)), Action::SetSpeed(index)));
        let skip = |key, duration| self.command_button("", text!(words, key), format!("LAB ADVANCE {duration}"));
        let children = [
            div(
                "controls",
                [
                    self.play_button(),
                    self.button("", text!(words, "transport.step"), step),
                    self.select(
                        span("unseen", text!(words, "transport.speed")),
                        session.player.speed,
                        speeds.collect(),
                    ),
                ],
            ),
            self.progress().unwrap_or_else(|| self.clock()),
            div(
                "controls",
                [skip("transport.second", "1s"), skip("transport.minute", "1m"), skip("transport.day", "1d")],
            ),
            div(
                "controls",
                [
                    self.button("quiet", text!(words, "transport.undo"), session.can_undo().then_some(Action::Undo)),
                    self.button("quiet", text!(words, "transport.reset"), Some(Action::Reset)),
                ],
            ),
        ];
        html!(<div class="transport" role="group" aria-label={text!(words, "transport.label")}>{for children}</div>)
    }

    pub fn play_button(self) -> Html {
        let is_playing = self.session.player.is_playing();
        let (class, key) = if is_playing { ("pause", "transport.pause") } else { ("play", "transport.play") };
        self.button(class, text!(self.words, key), Some(Action::Play(!is_playing)))
    }

    pub fn clock(self) -> Html {
        let elapsed = self.words.elapsed(self.session.elapsed_ms(self.session.world().now_us()));
        let state = if self.session.player.is_playing() { "transport.running" } else { "transport.paused" };
        div("clock", [span("time", elapsed), span("muted", text!(self.words, state))])
    }

    /// Shown while long work runs.
    pub fn progress(self) -> Option<Html> {
        let value = decimal(self.session.progress()?, 3);
        let bar = html!(<progress {value} aria-label={text!(self.words, "transport.working")} />);
        Some(div("clock working", [bar, self.button("", text!(self.words, "transport.stop"), Some(Action::Stop))]))
    }
}
