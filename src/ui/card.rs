//! An embedded card: some figures, perhaps the console, and only the controls that they need.

use super::console::Console;
use super::controls::{div, element, group};
use super::scene::Scene;
use super::store::use_redraws;
use super::words::Words;
use super::{Action, Authored, Cx, Figure, Store, figures};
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
    pub authored: Rc<Authored>,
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
        element("p", "", say!(words, "card.problem", number = number, line = line, why = words.retell(why)))
    };
    let problems: Html = session.page.problems.iter().map(problem).collect();
    let mut children = Vec::new();
    if let Some(Err(error)) = node.as_ref().filter(|_| !session.is_busy()) {
        children.push(group(
            "div",
            "problems own",
            vec![element("p", "", words.retell(&error.to_string()["ERR ".len()..]).into())],
        ));
    }
    let is_lone_scene = props.parts.len() == 1;
    let authored = &props.authored;
    let leader = props.parts.iter().position(|part| matches!(part, Part::Figure(_)));
    let part = |(nth, part): (usize, &Part)| match *part {
        Part::Figure(figure) => {
            let cx = Cx { held_to: node.clone().and_then(Result::ok), ..cx };
            let (teller, card_controls) = (&figures::row(figure).teller, is_lone_scene.then(|| foot(cx, false)));
            html!(<Scene store={props.store.clone()} words={props.words.clone()} {figure} {teller} held_to={cx.held_to} {card_controls}
                authored={authored.clone()} leads={Some(nth) == leader} />)
        }
        Part::Console if is_lone_scene => {
            let (store, words, (figure, teller)) = (props.store.clone(), props.words.clone(), &figures::CONSOLE);
            let stage = html!(<Console store={store.clone()} words={words.clone()} is_stage=true />);
            html!(<Scene {store} {words} {figure} {teller} held_to={None} card_controls={foot(cx, false)} {stage} authored={authored.clone()} leads=true />)
        }
        Part::Console => {
            html!(<Console store={props.store.clone()} words={props.words.clone()} why={figures::named("why").filter(|&why| props.parts.contains(&Part::Figure(why)))} />)
        }
    };
    children.push(html!(<div class="problems" role="alert">{problems}</div>));
    children.extend(props.parts.iter().enumerate().map(part));
    if !(is_lone_scene && authored.is_bare) {
        // They belong beside the picture that they change, so a console that ends the card comes after them.
        let consoles_after = usize::from(!is_lone_scene && matches!(props.parts.last(), Some(Part::Console)));
        children.insert(children.len() - consoles_after, cx.authored_controls(authored));
    }
    if !is_lone_scene && !authored.is_bare {
        children.push(foot(cx, true));
    }
    group("div", "lab card", children)
}

/// The clock and its controls, Reset, and the way to the playground.
fn foot(cx: Cx, shows_progress: bool) -> Html {
    let words = cx.words;
    let buttons =
        vec![cx.play_button(), cx.command_button("", text!(words, "card.wait"), "LAB ADVANCE 10s".to_owned())];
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
