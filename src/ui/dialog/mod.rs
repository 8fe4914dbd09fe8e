//! The frame and the plain controls that the page's dialogs share, and the Open dialog. `ui::share` has the other two.

mod open;
mod saved;

pub use open::{OpenDialog, OpenHost};

use super::Words;
use super::controls::{div, element};
use std::rc::Rc;
use web_sys::{HtmlDialogElement, HtmlElement, HtmlInputElement};
use yew::prelude::*;

#[derive(Default, PartialEq, Properties)]
pub struct HolderProps {
    pub dialog: Html,
}

#[component]
pub fn Holder(props: &HolderProps) -> Html {
    props.dialog.clone()
}

#[derive(PartialEq, Properties)]
pub struct DialogProps {
    pub words: Rc<Words>,
    pub class: Classes,
    pub title: String,
    /// The control that starts with the keyboard's focus, if not Close.
    #[prop_or_default]
    pub focus: NodeRef,
    pub onclose: Callback<()>,
    pub children: Html,
}

#[component]
pub fn Dialog(props: &DialogProps) -> Html {
    let dialog = use_node_ref();
    use_effect_with((dialog.clone(), props.focus.clone()), |(dialog, focus)| {
        _ = dialog.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal());
        _ = focus.cast::<HtmlElement>().map(|control| control.focus());
    });
    let closing = dialog.clone();
    let close = button("quiet", text!(props.words, "dialog.close"), move || {
        closing.cast::<HtmlDialogElement>().iter().for_each(HtmlDialogElement::close)
    });
    html! {
        <dialog ref={dialog} class={classes!("lab", props.class.clone())} aria-label={props.title.clone()} onclose={props.onclose.reform(drop)}>
            {div("dialog-head", [element("h2", "", props.title.clone().into()), close])}
            {props.children.clone()}
        </dialog>
    }
}

pub fn flip(switch: &UseStateHandle<bool>) -> impl Fn() + use<> {
    let switch = switch.clone();
    move || switch.set(!*switch)
}

pub fn typed(event: &InputEvent) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub fn button(class: &'static str, label: String, press: impl Fn() + 'static) -> Html {
    html!(<button type="button" {class} onclick={move |_| press()}>{label}</button>)
}

pub fn checkbox(label: Html, checked: bool, toggle: impl Fn() + 'static) -> Html {
    html!(<label class="option"><input type="checkbox" {checked} onchange={move |_| toggle()} />{label}</label>)
}

pub fn radio(name: &'static str, label: String, checked: bool, choose: impl Fn() + 'static) -> Html {
    html!(<label class="option"><input type="radio" {name} {checked} onchange={move |_| choose()} />{label}</label>)
}
