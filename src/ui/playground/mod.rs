//! The playground: one figure at a time, the transport, and the console beside them. A lesson shows it as its bench.

mod inside;
mod live;
mod tabs;

use super::console::Console;
use super::controls::{div, element, fold, group, span};
use super::scene::{Scene, Telling};
use super::store::use_redraws;
use super::words::Words;
use super::{Action, Cx, Figure, Store, figures};
use crate::engine::Version;
use std::rc::Rc;
use tabs::Tabs;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct PlaygroundProps {
    pub store: Rc<Store>,
    pub words: Rc<Words>,
}

#[component]
pub fn Playground(props: &PlaygroundProps) -> Html {
    use_redraws(&props.store);
    let (session, words) = (props.store.session(), &*props.words);
    let cx = Cx { session: &session, store: &props.store, words, held_to: None };
    let (figure, lesson) = (session.page.figure, session.lesson());
    if lesson.is_some_and(|lesson| lesson.figures.is_empty()) {
        let console = html!(<Console store={props.store.clone()} words={props.words.clone()} />);
        return div("lab bench bare", [div("stage", [cx.transport()]), console]);
    }
    let class = match lesson {
        Some(_) => "lab bench",
        None if session.is_presenting => "lab playground presenting",
        None => "lab playground",
    };
    let teller = &figures::row(figure).teller;
    let story = cx.story(figure, teller, cx.look());
    let beat = &story.beats[story.index_at(session.playhead(figure).cue)];
    let shown = html!(<Scene key={figure.name} store={props.store.clone()} words={props.words.clone()} {figure} {teller} held_to={None} card_controls={None} />);
    let sentence = Html::from(beat.caption.clone());
    let inside = teller.listing.as_ref().filter(|_| lesson.is_none()).map(|listing| inside::panel(cx, listing, beat));
    html! {
        <div {class}>
            <div class="stage">
                <div class="stage-bar">
                    <Tabs store={props.store.clone()} words={props.words.clone()} />
                    {lesson.is_none().then(|| run_choice(cx))}
                </div>
                <div class="panel" role="tabpanel" aria-label={cx.name_of(figure)}>
                    {shown}
                    {lesson.is_none().then(|| terms(cx, figure))}
                </div>
                {session.live().map_or_else(|| cx.transport(), |live| live::transport(cx, live))}
                {session.is_presenting.then(|| cx.deck())}
            </div>
            {inside}
            {lesson.is_none().then(|| version_picker(cx)).flatten()}
            <Console store={props.store.clone()} words={props.words.clone()} {sentence} why={figures::named("why")} folds_set_up=true />
        </div>
    }
}

/// What takes the figure on show one beat on, or one back. None at either end of its story.
pub fn next_beat(store: &Rc<Store>, words: &Words, is_forward: bool) -> Option<Action> {
    let session = store.session();
    let (cx, figure) = (Cx { session: &session, store, words, held_to: None }, session.page.figure);
    let teller = &figures::row(figure).teller;
    let (story, playhead) = (cx.story(figure, teller, cx.look()), session.playhead(figure));
    let index = story.index_at(playhead.cue);
    let next = index.checked_add_signed(if is_forward { 1 } else { -1 }).filter(|&next| next < story.beats.len())?;
    Some(Telling { figure, story: &story, playhead, index }.go_to(next, false))
}

/// What a figure's jargon means. A lesson explains its own.
fn terms(cx: Cx, figure: Figure) -> Html {
    let term = |name: &str| element("li", "", say!(cx.words, &format!("term.{name}")));
    let list = group("ul", "", figures::row(figure).terms.split(' ').map(term).collect());
    div("folds terms", [fold("", text!(cx.words, "term.title"), list)])
}

/// It is drawn into its place in the page's header.
fn version_picker(cx: Cx) -> Option<Html> {
    let place = web_sys::window()?.document()?.get_element_by_id("server")?;
    let choices = Version::ALL.map(|version| (version.title().to_owned(), Action::SetVersion(version)));
    let label = span("unseen", text!(cx.words, "header.server"));
    Some(create_portal(cx.select(label, cx.session.world().version() as usize, choices.into()), place))
}

/// Says whose run this is, and offers the other kind.
fn run_choice(cx: Cx) -> Html {
    let (page, words) = (&cx.session.page, cx.words);
    if let Some(live) = cx.session.live() {
        return div("controls", [span("", text!(words, if live.may_type { "live.own" } else { "live.watched" }))]);
    }
    let example =
        cx.button("quiet", text!(words, "page.load_example"), Some(Action::open(cx.session.example(page.figure))));
    let empty = cx.button("quiet", text!(words, "page.start_empty"), Some(Action::open(cx.session.empty_run())));
    match page.is_own {
        true => div("controls", [span("muted", text!(words, "page.own_run")), example, empty]),
        false => div("controls", [span("muted", text!(words, "page.example")), empty]),
    }
}
