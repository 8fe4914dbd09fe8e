//! A figure that is a scene: one caption, one stage, one primary button, and the timer that goes from beat to beat.

mod foot;
mod probe;
mod ruler;
mod stage;

use super::controls::{div, element, fold, group};
use super::figures::{More, Teller};
use super::store::use_redraws;
use super::{Authored, Cx, Store};
use crate::scene::Look;
use crate::scene::picture::Picture;
use crate::scene::story::Story;
use crate::scene::words::Words;
use crate::session::{Action, Figure, Playhead};
pub(super) use foot::Telling;
use gloo_timers::callback::Timeout;
use stage::{Motion, Stage};
use std::collections::HashSet;
use std::rc::Rc;
use yew::prelude::*;

#[derive(Properties)]
pub struct SceneProps {
    pub store: Rc<Store>,
    pub words: Rc<Words>,
    pub figure: Figure,
    pub teller: &'static Teller,
    /// The server that a card is held to.
    pub held_to: Option<usize>,
    /// A lone figure's card has no controls of its own, and puts them under More.
    pub card_controls: Option<Html>,
    /// What stands in the place of the picture.
    #[prop_or_default]
    pub stage: Option<Html>,
    #[prop_or_default]
    pub authored: Rc<Authored>,
    /// The first figure of a card gets the author's caption and steps.
    #[prop_or_default]
    pub leads: bool,
}

/// It is drawn again whenever its parent is, since both follow the session.
impl PartialEq for SceneProps {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

#[component]
pub fn Scene(props: &SceneProps) -> Html {
    use_redraws(&props.store);
    use_watching(&props.store, props.figure);
    let (ruler, is_open) = (use_node_ref(), use_state(|| false));
    let room = ruler::use_room(&ruler);
    let onselect = use_callback(props.store.clone(), |key, store| store.dispatch(Action::Select(Some(key))));

    let (session, words, figure) = (props.store.session(), &*props.words, props.figure);
    let cx = Cx { session: &session, store: &props.store, words, held_to: props.held_to };
    let authored = &*props.authored;
    let layers = authored.layers_among(props.teller.layers);
    let story =
        cx.story(figure, props.teller, Look { width: room.width, layers: &layers, rows: authored.rows, ..cx.look() });
    let own_caption = cx.authored_caption(authored).filter(|_| props.leads);
    let playhead = session.playhead(figure);
    let telling = Telling { figure, story: &story, playhead, index: story.index_at(playhead.cue) };
    let is_running = playhead.is_running && session.player.is_visible;
    use_beat_timer(cx, telling, is_running, own_caption.is_some());

    let (beat, is_behind) = (&story.beats[telling.index], telling.index + 1 < story.beats.len());
    let picture = Rc::new(beat.picture());
    let is_changing = session.is_flowing() || session.is_busy();
    let motion = match is_changing {
        _ if session.reduces_motion || !session.player.is_visible || session.is_setting_up() => Motion::None,
        true => Motion::Flow,
        false if session.page.playheads.has_jumped => Motion::None,
        false => Motion::Glide { ms: beat.motion_ms() },
    };
    let toggle = {
        let (is_open, store) = (is_open.clone(), props.store.clone());
        move |_| {
            let is_open = is_open.clone();
            store.with_parts(&["more"], move || is_open.set(!*is_open));
        }
    };
    let is_slowed = session.player.is_playing() && playhead != Playhead::OVER;
    let is_alone = props.card_controls.is_some();
    let has_steps = props.leads && !authored.steps.is_empty();
    let caption = html! {
        // While time or long work runs, the caption changes too often to be read aloud.
        <p class="sentence" part="caption" aria-live={if is_changing { "off" } else { "polite" }}>
            {own_caption.unwrap_or_else(|| super::words::caption(beat.caption.clone()))}
        </p>
    };
    let caption = match &authored.caption {
        Some(own) if props.leads && own.is_empty() && authored.steps.iter().all(|step| step.caption.is_empty()) => {
            Html::default()
        }
        Some(_) if props.leads => div("captions own", [caption, authored.room_for_captions()]),
        _ if has_steps => div("captions", [caption, authored.room_for_captions()]),
        _ => caption,
    };
    let place = match cx.progress().filter(|_| is_alone || authored.is_bare) {
        Some(progress) => progress,
        None if authored.is_bare && session.page.is_fresh => Html::default(),
        None => cx.stepper(telling),
    };
    let more_button = html! {
        <button type="button" class="quiet more-button" part="more" aria-expanded={is_open.to_string()} onclick={toggle}>
            {text!(words, "beats.more")}
        </button>
    };
    let foot = match (has_steps, authored.is_bare) {
        (false, false) => div(
            "scene-foot",
            [cx.primary_button(telling, !is_alone), cx.aside(figure, &story.aside), place, more_button],
        ),
        (true, false) => div("own-foot", [cx.step_buttons(&authored.steps), div("place", [place]), more_button]),
        (_, true) => {
            let steps = has_steps.then(|| cx.step_buttons(&authored.steps));
            let controls = is_alone.then(|| cx.authored_controls(authored));
            let can_play = has_steps || !authored.buttons.is_empty() || authored.is_shared || !is_alone;
            let place = if can_play { div("place", [place]) } else { place };
            div("own-foot", [steps.unwrap_or_default(), controls.unwrap_or_default(), place])
        }
    };
    html! {
        <div class="figure scene" role="group" aria-label={cx.name_of(figure)} aria-busy={session.is_setting_up().then_some("true")}
            data-figure={figure.name} data-playing={playhead.is_running.then_some("")} data-behind={is_behind.then_some("")}
            data-unmeasured={(!room.is_measured).then_some("")}>
            {figure.shows_one_server().then(|| cx.node_picker())}
            {caption}
            <div class="theatre">
                <div ref={ruler} class="ruler" />
                // Each keeps its place in the list when it is absent, or Yew would give the ruler's element to another.
                {if is_slowed { element("span", "slowed", say!(words, "beats.slowed")) } else { Html::default() }}
                {props.stage.clone().unwrap_or_else(|| html!(<Stage picture={picture.clone()} {motion} scale={room.scale} {onselect} />))}
                {picture.probe.as_ref().map(|probe| cx.probe(probe)).unwrap_or_default()}
            </div>
            {has_steps.then(|| cx.step_list(&authored.steps))}
            {foot}
            <div class="more" hidden={!*is_open}>
                {is_open.then(|| more(cx, figure, (props.teller.more)(cx), &picture))}
                {props.card_controls.clone().filter(|_| !authored.is_bare)}
            </div>
        </div>
    }
}

/// The console holds its notes back, and Play slows down, only for a figure that is on the page.
#[hook]
fn use_watching(store: &Rc<Store>, figure: Figure) {
    use_effect_with((store.clone(), figure), |(store, figure)| {
        let (store, figure) = (store.clone(), *figure);
        store.watch(figure, true);
        move || store.watch(figure, false)
    });
}

/// Moves on when a beat has moved and been read. The last one needs no time for reading, since it stays.
#[hook]
fn use_beat_timer<'a>(cx: Cx<'a>, telling: Telling<'a>, is_running: bool, has_one_caption: bool) {
    let captions_met = use_mut_ref(HashSet::<String>::new);
    let (Telling { story: Story { beats, .. }, index, .. }, store) = (telling, cx.store.clone());
    let (beat, next) = (&beats[index], telling.go_to(index + 1, true));
    let kind = beat.caption.kind.clone();
    let is_familiar = has_one_caption || captions_met.borrow().contains(&kind);
    let rest_ms = if index + 1 < beats.len() { beat.rest_ms(is_familiar) } else { 0.0 };
    let wait_ms = (beat.motion_ms() + rest_ms) as u32;
    use_effect_with((cx.session.page.playheads.take, index, is_running), move |_| {
        let move_on = move || {
            captions_met.borrow_mut().insert(kind);
            store.dispatch(next);
        };
        let timer = is_running.then(|| Timeout::new(wait_ms, move_on));
        move || drop(timer)
    });
}

fn more(cx: Cx, figure: Figure, more: More, picture: &Picture) -> Html {
    let button = |(label, action)| cx.button("", label, Some(cx.routed(figure, action)));
    let row = |(name, fact): &(String, String)| html!(<tr><th scope="row">{name}</th><td>{fact}</td></tr>);
    let table = group("table", "facts", vec![group("tbody", "", picture.facts.iter().map(row).collect())]);
    html! {
        <>
            {group("div", "controls settings", more.settings)}
            {group("div", "controls", more.actions.into_iter().map(button).collect())}
            {div("detail", [more.detail])}
            {(!picture.facts.is_empty()).then(|| div("folds", [fold("", text!(cx.words, "beats.table"), table)]))}
        </>
    }
}
