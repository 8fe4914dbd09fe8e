//! The clock and its controls.

use super::controls::{div, element, span};
use super::{Action, Cx};
use crate::scene::units::{brief, decimal};
use crate::session::SPEEDS;
use web_sys::HtmlInputElement;
use yew::prelude::*;

impl Cx<'_> {
    pub fn transport(self) -> Html {
        let (session, words) = (self.session, self.words);
        let speeds = (0..).zip(SPEEDS).map(|(index, speed)| (format!("{}×", brief(speed)), Action::SetSpeed(index)));
        let children = [
            div(
                "controls",
                [
                    self.play_button(),
                    self.select(
                        span("unseen", text!(words, "transport.speed")),
                        session.player.speed,
                        speeds.collect(),
                    ),
                ],
            ),
            div("timeline", [self.scrubber(), self.progress().unwrap_or_else(|| self.clock())]),
            self.skips(),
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

    pub fn skips(self) -> Html {
        let skip = |key, duration| self.command_button("", text!(self.words, key), format!("LAB ADVANCE {duration}"));
        div("controls", [skip("transport.second", "1s"), skip("transport.minute", "1m"), skip("transport.day", "1d")])
    }

    pub fn scrubber(self) -> Html {
        let ((stop, last), store) = (self.session.scrubber(), self.store.clone());
        let oninput = move |event: InputEvent| {
            store.dispatch(Action::Scrub(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize));
        };
        let (label, time) = (text!(self.words, "transport.scrubber"), self.words.elapsed(self.session.elapsed_ms()));
        html!(<Scrubber {stop} {last} {label} {time} {oninput} />)
    }

    /// A presenter's way through the script.
    pub fn deck(self) -> Html {
        let (deck, words) = (self.session.deck(), self.words);
        div(
            "deck",
            [
                self.button("", text!(words, "deck.back"), (deck.done > 0).then_some(Action::Present(false))),
                span("muted", text!(words, "deck.position", done = deck.done, total = deck.total)),
                element(
                    "code",
                    "next-line",
                    deck.next
                        .map_or_else(|| text!(words, "deck.end"), |line| text!(words, "deck.next_line", line = line))
                        .into(),
                ),
                self.button("primary", text!(words, "deck.next"), deck.next.map(|_| Action::Present(true))),
            ],
        )
    }

    pub fn play_button(self) -> Html {
        let is_playing = self.session.player.is_playing();
        let (class, key) = if is_playing { ("pause", "transport.pause") } else { ("play", "transport.play") };
        self.button(class, text!(self.words, key), Some(Action::Play(!is_playing)))
    }

    pub fn clock(self) -> Html {
        let elapsed = self.words.elapsed(self.session.elapsed_ms());
        let state = if self.session.player.is_playing() { "transport.running" } else { "transport.paused" };
        div(
            "clock",
            [span("time", elapsed), self.real_speed().unwrap_or_else(|| span("muted", text!(self.words, state)))],
        )
    }

    /// Shown while the browser cannot keep up.
    fn real_speed(self) -> Option<Html> {
        Some(span("behind", text!(self.words, "transport.behind", n = brief(self.session.player.real_speed?))))
    }

    pub fn progress_bar(self, progress: f64, note: Html, stop: Option<Action>) -> Html {
        let bar = html!(<progress value={decimal(progress, 3)} aria-label={text!(self.words, "transport.working")} />);
        let stop = stop.map(|stop| self.button("", text!(self.words, "transport.stop"), Some(stop)));
        div("clock working", [bar, note, stop.unwrap_or_default()])
    }

    /// Shown while long work runs.
    pub fn progress(self) -> Option<Html> {
        Some(self.progress_bar(self.session.progress()?, self.real_speed().unwrap_or_default(), Some(Action::Stop)))
    }
}

#[derive(PartialEq, Properties)]
pub struct ScrubberProps {
    pub stop: usize,
    pub last: usize,
    pub label: String,
    pub time: String,
    pub oninput: Callback<InputEvent>,
}

/// A range clamps its value to its maximum, so the value is set only once the new maximum is in place.
#[component]
pub fn Scrubber(props: &ScrubberProps) -> Html {
    let (node, stop) = (use_node_ref(), props.stop);
    let range = node.clone();
    use_effect(move || {
        range.cast::<HtmlInputElement>().into_iter().for_each(|range| range.set_value_as_number(stop as f64))
    });
    html! {
        <input ref={node} type="range" max={props.last.to_string()} aria-label={props.label.clone()}
            aria-valuetext={props.time.clone()} oninput={props.oninput.clone()} />
    }
}
