//! The playground: one figure at a time, the transport, and the console beside them. A lesson shows it as its bench.

use super::console::Console;
use super::controls::{div, element, fold, group, span};
use super::store::use_redraws;
use super::words::Words;
use super::{Action, Cx, Figure, Opening, Store, figures};
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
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
        return div("lab bench bare", [div("stage", [cx.transport(None)]), console]);
    }
    let class = match lesson {
        Some(_) => "lab bench",
        None if session.is_presenting => "lab playground presenting",
        None => "lab playground",
    };
    let drawing = cx.draw(figure);
    let (step, sentence) = (drawing.step.clone(), drawing.sentence.clone());
    html! {
        <div {class}>
            <div class="stage">
                {div("stage-bar", [tabs(cx), if lesson.is_some() { Html::default() } else { run_choice(cx) }])}
                <div class="panel" role="tabpanel" aria-label={cx.name_of(figure)}>
                    {cx.figure(figure, drawing)}
                    {lesson.is_none().then(|| terms(cx, figure))}
                </div>
                {cx.transport(step)}
                {session.is_presenting.then(|| cx.deck())}
            </div>
            <Console store={props.store.clone()} words={props.words.clone()} {sentence} why={figures::named("why")} />
        </div>
    }
}

/// What a figure's jargon means. A lesson explains its own.
fn terms(cx: Cx, figure: Figure) -> Html {
    let term = |name: &str| element("li", "", say!(cx.words, &format!("term.{name}")));
    let list = group("ul", "", figures::row(figure).terms.split(' ').map(term).collect());
    div("folds terms", [fold("", text!(cx.words, "term.title"), list)])
}

fn tabs(cx: Cx) -> Html {
    let current = cx.session.page.figure;
    let tab = |figure: Figure| {
        let is_current = figure == current;
        if !cx.session.offers(figure) {
            return Html::default();
        }
        html! {
            <button type="button" role="tab" aria-selected={is_current.to_string()} onclick={cx.store.sender(Action::Show(figure))}>
                {cx.name_of(figure)}
            </button>
        }
    };
    html!(<div class="tabs" role="tablist" aria-label={text!(cx.words, "page.figures")} onkeydown={move_focus}>{for figures::all().map(tab)}</div>)
}

/// The arrow keys move along the tabs, as they do in any tab list.
fn move_focus(event: KeyboardEvent) {
    let tab = event.target_unchecked_into::<HtmlElement>();
    let next = match event.key().as_str() {
        "ArrowRight" => tab.next_element_sibling(),
        "ArrowLeft" => tab.previous_element_sibling(),
        _ => None,
    };
    if let Some(next) = next.map(JsCast::unchecked_into::<HtmlElement>) {
        let _ = next.focus();
        next.click();
    }
}

/// Says whose run this is, and offers the other kind.
fn run_choice(cx: Cx) -> Html {
    let (page, words) = (&cx.session.page, cx.words);
    let example =
        cx.button("quiet", text!(words, "page.load_example"), Some(Action::Open(Opening::example(page.figure))));
    let empty = cx.button("quiet", text!(words, "page.start_empty"), Some(Action::Open(Opening::empty(page.figure))));
    match page.is_own {
        true => div("controls", [span("muted", text!(words, "page.own_run")), example, empty]),
        false => div("controls", [span("muted", text!(words, "page.example")), empty]),
    }
}
