//! An embedded card: some figures, perhaps the console, and only the controls that they need.

use super::console::Console;
use super::controls::{div, element, group};
use super::figures::Kind;
use super::scene::Scene;
use super::store::use_redraws;
use super::words::Words;
use super::{Action, Cx, Figure, Store, figures};
use std::rc::Rc;
use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Figure(Figure),
    Console,
}

#[derive(Properties)]
pub struct CardProps {
    pub store: Rc<Store>,
    pub words: Rc<Words>,
    pub parts: Vec<Part>,
    /// The server that its figures show, wherever the console is.
    pub node: Option<String>,
    /// The author's own.
    pub buttons: Vec<(String, Action)>,
}

/// A card is the root of its app, and is never given other properties.
impl PartialEq for CardProps {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[component]
pub fn Card(props: &CardProps) -> Html {
    use_redraws(&props.store);
    let (session, words) = (props.store.session(), &*props.words);
    let node = props.node.as_ref().map(|name| session.world().node_named(name));
    let cx = Cx { session: &session, store: &props.store, words, held_to: None };
    let problem = |(number, line, why): &(usize, String, String)| {
        element("p", "", say!(words, "card.problem", number = number, line = line, why = why))
    };
    let problems: Html = session.page.problems.iter().map(problem).collect();
    let mut children = Vec::new();
    if let Some(Err(error)) = node.as_ref().filter(|_| !session.is_busy()) {
        children.push(group(
            "div",
            "problems own",
            vec![element("p", "", (&error.to_string()["ERR ".len()..]).into())],
        ));
    }
    let is_lone_scene = props.parts == [Part::Console]
        || matches!(props.parts[..], [Part::Figure(figure)] if matches!(figures::row(figure).kind, Kind::Scene(_)));
    let part = |part: &Part| match *part {
        Part::Figure(figure) => {
            let cx = Cx { held_to: node.clone().and_then(Result::ok), ..cx };
            match &figures::row(figure).kind {
                Kind::Drawing(draw) => cx.figure(figure, cx.drawing(figure, *draw)),
                Kind::Scene(teller) => {
                    let card_controls = is_lone_scene.then(|| foot(cx, Vec::new(), false));
                    html!(<Scene store={props.store.clone()} words={props.words.clone()} {figure} {teller} held_to={cx.held_to} {card_controls} />)
                }
            }
        }
        Part::Console if is_lone_scene => {
            let (store, words, (figure, teller)) = (props.store.clone(), props.words.clone(), &figures::CONSOLE);
            let stage = html!(<Console store={store.clone()} words={words.clone()} is_stage=true />);
            html!(<Scene {store} {words} {figure} {teller} held_to={None} card_controls={foot(cx, Vec::new(), false)} {stage} />)
        }
        Part::Console => {
            html!(<Console store={props.store.clone()} words={props.words.clone()} why={figures::named("why").filter(|&why| props.parts.contains(&Part::Figure(why)))} />)
        }
    };
    children.push(html!(<div class="problems" role="alert">{problems}</div>));
    children.extend(props.parts.iter().map(part));
    let buttons: Vec<Html> =
        props.buttons.iter().map(|(label, action)| cx.button("", label.clone(), Some(action.clone()))).collect();
    match is_lone_scene {
        true if buttons.is_empty() => {}
        true => children.push(group("div", "controls authors", buttons)),
        false => children.push(foot(cx, buttons, true)),
    }
    group("div", "lab card", children)
}

/// After the author's `buttons`: the clock and its controls, Reset, and the way to the playground.
fn foot(cx: Cx, mut buttons: Vec<Html>, shows_progress: bool) -> Html {
    let words = cx.words;
    buttons.extend([cx.play_button(), cx.command_button("", text!(words, "card.wait"), "LAB ADVANCE 10s".to_owned())]);
    let playground = html!(<a data-playground="" target="_blank" rel="noopener">{text!(words, "card.playground")}</a>);
    div(
        "card-foot",
        [
            group("div", "controls", buttons),
            cx.progress().filter(|_| shows_progress).unwrap_or_else(|| cx.clock()),
            div("controls", [cx.button("quiet", text!(words, "transport.reset"), Some(Action::Reset)), playground]),
        ],
    )
}
