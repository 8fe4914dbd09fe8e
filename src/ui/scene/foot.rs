//! A scene's few controls: the primary button, what stands beside it, and the way from beat to beat.

use crate::scene::story::{Aside, Story};
use crate::session::{Action, Figure, Playhead};
use crate::ui::Cx;
use crate::ui::controls::{Slider, group, span};
use yew::prelude::*;

/// More beats than this are counted, not drawn as dots.
const MOST_PIPS: usize = 8;

/// A story, and how far it has been told.
#[derive(Clone, Copy)]
pub struct Telling<'a> {
    pub figure: Figure,
    pub story: &'a Story<'a>,
    pub playhead: Playhead,
    pub index: usize,
}

impl Telling<'_> {
    /// Past the last beat, the story is over.
    pub fn go_to(self, index: usize, is_running: bool) -> Action {
        let is_over = index + usize::from(!is_running) >= self.story.beats.len();
        let playhead = if is_over { Playhead::OVER } else { Playhead { cue: self.story.beats[index].cue, is_running } };
        Action::Cue(self.figure, playhead)
    }
}

impl Cx<'_> {
    pub(super) fn primary_button(self, telling: Telling, has_transport: bool) -> Html {
        let (Telling { story, playhead, index, .. }, words) = (telling, self.words);
        let is_midway = index + 1 < story.beats.len() && !story.is_repeatable;
        let (label, action) = match playhead.is_running {
            true if is_midway => (text!(words, "beats.pause"), telling.go_to(index, false)),
            false if is_midway && self.session.reduces_motion => {
                (text!(words, "beats.step"), telling.go_to(index + 1, false))
            }
            false if is_midway => (text!(words, "beats.continue"), telling.go_to(index + 1, true)),
            _ if self.session.player.is_playing() && !has_transport => {
                (text!(words, "transport.pause"), Action::Play(false))
            }
            _ => (story.action.0.clone(), self.routed(telling.figure, story.action.1.clone())),
        };
        let onclick = self.store.sender(action.after(self.way_here()));
        html!(<button type="button" class="primary" part="action" {onclick}>{label}</button>)
    }

    pub(super) fn aside(self, figure: Figure, aside: &Aside) -> Html {
        let controls = match aside {
            Aside::Buttons(buttons) => {
                let button = |(label, action): &(String, Action)| {
                    self.button("", label.clone(), Some(self.routed(figure, action.clone())))
                };
                buttons.iter().map(button).collect()
            }
            &Aside::Slider { ref label, setting, value, range } => {
                let (store, way) = (self.store.clone(), self.way_here());
                let onchange = move |value: u32| {
                    store.dispatch(Action::line(format!("CONFIG SET {setting} {value}")).after(way.clone()))
                };
                vec![html!(<Slider label={label.clone()} {value} {range} {onchange} />)]
            }
        };
        group("div", "controls aside", controls)
    }

    pub(super) fn stepper(self, telling: Telling) -> Html {
        let (words, index, beats) = (self.words, telling.index, telling.story.beats.len());
        if beats == 1 {
            return Html::default();
        }
        let button = |sign: &'static str, key, action: Option<Action>| {
            let (unavailable, label) = (action.is_none().then_some("true"), text!(words, key));
            let onclick = action.map(|action| self.store.sender(action));
            html!(<button type="button" class="quiet" title={label.clone()} aria-label={label} aria-disabled={unavailable} {onclick}>{sign}</button>)
        };
        let pips = match beats {
            ..=MOST_PIPS => (0..beats).map(|nth| html!(<i class={(nth == index).then_some("current")} />)).collect(),
            _ => span("", format!("{}/{beats}", index + 1)),
        };
        let onward = match index + 1 < beats {
            true => button("›", "beats.next", Some(telling.go_to(index + 1, false))),
            false => button("↻", "beats.replay", Some(telling.go_to(0, !self.session.reduces_motion))),
        };
        html! {
            <div class="stepper" role="group" aria-label={text!(words, "beats.place", n = index + 1, all = beats)}>
                {button("‹", "beats.back", index.checked_sub(1).map(|earlier| telling.go_to(earlier, false)))}
                <span class="pips-of-beats" aria-hidden="true">{pips}</span>
                {onward}
            </div>
        }
    }
}
