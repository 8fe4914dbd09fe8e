//! The transport of a page that follows a live run. It moves this view, and only the skips reach the run.

use crate::scene::units::count;
use crate::session::Live;
use crate::ui::controls::{div, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

/// Fewer lines than this are always on their way.
const NOTICEABLY_BEHIND: usize = 30_000;

pub fn transport(cx: Cx, live: &Live) -> Html {
    let (words, is_following) = (cx.words, cx.session.player.is_playing());
    let (class, label) = if is_following { ("pause", "live.pause") } else { ("play", "live.rejoin") };
    let state = match live.lines_behind {
        _ if !is_following => text!(words, "live.held"),
        lines @ NOTICEABLY_BEHIND.. => text!(words, "live.behind", n = count(lines as u64)),
        _ => text!(words, if live.is_clock_paused { "live.clock_paused" } else { "live.following" }),
    };
    let clock = div("clock", [span("time", words.elapsed(cx.session.elapsed_ms())), span("muted", state)]);
    html! {
        <div class="transport" role="group" aria-label={text!(words, "transport.label")}>
            {div("controls", [cx.button(class, text!(words, label), Some(Action::Play(!is_following)))])}
            {div("timeline", [cx.scrubber(), clock])}
            {live.may_type.then(|| cx.skips())}
        </div>
    }
}
