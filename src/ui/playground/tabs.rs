//! The way between figures: a tab for each of the four core ones, and one menu for the rest.

use super::PlaygroundProps;
use crate::session::{Action, Figure};
use crate::ui::controls::{element, span};
use crate::ui::store::use_redraws;
use crate::ui::{Cx, figures};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, Node};
use yew::prelude::*;

const CORE_FIGURES: usize = 4;

#[component]
pub fn Tabs(props: &PlaygroundProps) -> Html {
    use_redraws(&props.store);
    let (is_open, opener) = (use_state_eq(|| false), use_node_ref());
    let session = props.store.session();
    let cx = Cx { session: &session, store: &props.store, words: &props.words, held_to: None };
    let (current, mut tabs) =
        (session.page.figure, figures::all().filter(|figure| session.offers(figure)).collect::<Vec<_>>());
    // A lesson offers few figures, and each gets a tab.
    let rest = if session.lesson().is_some() { Vec::new() } else { tabs.split_off(CORE_FIGURES) };

    let tab = |figure: Figure| {
        let onclick = cx.store.sender(Action::Show(figure));
        html!(<button type="button" role="tab" aria-selected={(figure == current).to_string()} {onclick}>{cx.name_of(figure)}</button>)
    };
    let close = {
        let (is_open, opener) = (is_open.clone(), opener.clone());
        Callback::from(move |()| {
            is_open.set(false);
            opener.cast::<HtmlElement>().map(|opener| opener.focus());
        })
    };
    let item = |&figure: &Figure| {
        let (store, close) = (cx.store.clone(), close.clone());
        let onclick = move |_| {
            close.emit(());
            store.dispatch(Action::Show(figure));
        };
        html! {
            <button type="button" role="menuitemradio" aria-checked={(figure == current).to_string()} {onclick}>
                {element("b", "", cx.name_of(figure).into())}{" "}
                {span("muted", text!(cx.words, &format!("{}.about", figure.name)))}
            </button>
        }
    };
    let (toggled, left, escape) = (is_open.clone(), is_open.clone(), close.clone());
    let onfocusout = move |event: FocusEvent| {
        let menu = event.target_unchecked_into::<Element>().closest(".menu").ok().flatten();
        let next = event.related_target().map(JsCast::unchecked_into::<Node>);
        left.set(*left && menu.is_some_and(|menu| menu.contains(next.as_ref())));
    };
    let onkeydown = move |event: KeyboardEvent| match event.key().as_str() {
        "Escape" => escape.emit(()),
        _ => _ = move_focus(&event, ["ArrowUp", "ArrowDown"]),
    };
    let (title, is_in_menu) = (text!(cx.words, "page.production"), rest.contains(&current));
    html! {
        <div class="tabs">
            <div role="tablist" aria-label={text!(cx.words, "page.figures")} onkeydown={change_tab}>{for tabs.into_iter().map(tab)}</div>
            if !rest.is_empty() {
                // Safari gives a pressed button no focus, which would close the menu before the press was over.
                <div class="menu" {onfocusout} {onkeydown} onmousedown={focus_pressed}>
                    <button ref={opener} type="button" aria-haspopup="menu" aria-expanded={is_open.to_string()} aria-current={is_in_menu.then_some("true")}
                        aria-label={is_in_menu.then(|| format!("{title}: {}", cx.name_of(current)))} onclick={move |_| toggled.set(!*toggled)}>
                        {if is_in_menu { cx.name_of(current) } else { title.clone() }}
                    </button>
                    <div role="menu" aria-label={title} hidden={!*is_open}>{for rest.iter().map(item)}</div>
                </div>
            }
        </div>
    }
}

fn focus_pressed(event: MouseEvent) {
    event.prevent_default();
    let button = event.target_unchecked_into::<Element>().closest("button").ok().flatten();
    button.map(|button| button.unchecked_into::<HtmlElement>().focus());
}

fn change_tab(event: KeyboardEvent) {
    if let Some(tab) = move_focus(&event, ["ArrowLeft", "ArrowRight"]) {
        tab.click();
    }
}

/// Two arrow keys move along a row of buttons, or from a menu's own button into it.
fn move_focus(event: &KeyboardEvent, [back, on]: [&str; 2]) -> Option<HtmlElement> {
    let button = event.target_unchecked_into::<Element>();
    let next = match event.key() {
        key if key == back => button.previous_element_sibling()?,
        key if key == on => button.next_element_sibling()?,
        _ => return None,
    };
    let next: HtmlElement =
        if next.tag_name() == "BUTTON" { next } else { next.first_element_child()? }.unchecked_into();
    event.prevent_default();
    next.focus().ok()?;
    Some(next)
}
