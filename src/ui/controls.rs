//! Native controls that send actions. One that changes the world does so with a console line, like everything else.

use super::{Action, Cx};
use crate::engine::config::{Kind, Setting};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

pub fn span(class: &'static str, content: impl Into<Html>) -> Html {
    element("span", class, content.into())
}

pub fn div<const N: usize>(class: &'static str, children: [Html; N]) -> Html {
    group("div", class, children.into())
}

pub fn group(tag: &'static str, class: &'static str, children: Vec<Html>) -> Html {
    element(tag, class, children.into_iter().collect())
}

pub fn element(tag: &'static str, class: &'static str, content: Html) -> Html {
    html!(<@{tag} {class}>{content}</@>)
}

/// The title of one part of a figure.
pub fn subtitle(text: Html) -> Html {
    div("table-title", [element("b", "", text)])
}

/// Content that is folded away under its title.
pub fn fold(class: &'static str, title: String, content: Html) -> Html {
    group("details", class, vec![element("summary", "", title.into()), content])
}

impl Cx<'_> {
    /// Without an action it is shown as unavailable, but keeps the keyboard's focus.
    pub fn button(self, class: &'static str, label: String, action: Option<Action>) -> Html {
        let unavailable = action.is_none().then_some("true");
        let onclick = action.map(|action| self.store.sender(action.after(self.way_here())));
        html!(<button type="button" {class} aria-disabled={unavailable} {onclick}>{label}</button>)
    }

    /// A button labelled with the line that it runs.
    pub fn command_button(self, class: &'static str, label: String, line: String) -> Html {
        self.button(class, label, Some(Action::line(line)))
    }

    pub fn select(self, label: Html, chosen: usize, choices: Vec<(String, Action)>) -> Html {
        let (store, actions): (_, Vec<_>) =
            (self.store.clone(), choices.iter().map(|(_, action)| action.clone().after(self.way_here())).collect());
        let onchange = move |event: Event| {
            let index = event.target_unchecked_into::<HtmlSelectElement>().selected_index();
            actions.get(index as usize).into_iter().for_each(|action| store.dispatch(action.clone()));
        };
        html!(<label class="setting">{label}<Select {chosen} names={choices.into_iter().map(|(name, _)| name).collect::<Vec<_>>()} {onchange} /></label>)
    }

    pub fn switch(self, label: Html, checked: bool, toggle: Action) -> Html {
        let onclick = self.store.sender(toggle.after(self.way_here()));
        html!(<label class="setting"><input type="checkbox" role="switch" {checked} {onclick} />{label}</label>)
    }

    /// A field of the kind "text", "number" or "lines", that acts when its value is committed.
    pub fn field(self, label: Html, kind: &'static str, shown: String, action: Box<dyn Fn(&str) -> Action>) -> Html {
        let (store, way) = (self.store.clone(), self.way_here());
        let oncommit = Callback::from(move |value: String| store.dispatch(action(&value).after(way.clone())));
        html!(<label class="setting">{label}<Field {kind} {shown} {oncommit} /></label>)
    }

    /// The control for one of Redis's settings, as the table of settings describes it.
    pub fn setting(self, name: &'static str) -> Html {
        let Some(setting) = Setting::find(name.as_bytes()) else { return Html::default() };
        let (label, value) = (element("code", "", name.into()), setting.get(self.node().server().config()));
        let set =
            move |value: &str| Action::line(format!("CONFIG SET {name} {}", crate::lab::cli::word(value.as_bytes())));
        match setting.kind(self.node().server().version()) {
            Kind::Choice(names) | Kind::Policy(names) => {
                let chosen = names.iter().position(|&choice| choice == value).unwrap_or(0);
                self.select(label, chosen, names.iter().map(|&choice| (choice.to_owned(), set(choice))).collect())
            }
            Kind::Events(_) => self.field(label, "text", value, Box::new(set)),
            _ => self.field(label, "number", value, Box::new(set)),
        }
    }
}

#[derive(PartialEq, Properties)]
struct SelectProps {
    chosen: usize,
    names: Vec<String>,
    onchange: Callback<Event>,
}

/// Once a user has picked an option, the `selected` attribute no longer moves the choice, so this sets it directly.
#[component]
fn Select(props: &SelectProps) -> Html {
    let (node, chosen) = (use_node_ref(), props.chosen);
    let select = node.clone();
    use_effect(move || {
        let open = select.cast::<HtmlSelectElement>().filter(|select| select.selected_index() != chosen as i32);
        open.into_iter().for_each(|select| select.set_selected_index(chosen as i32));
    });
    let options: Html = props.names.iter().map(|name| element("option", "", name.into())).collect();
    html!(<select ref={node} onchange={props.onchange.clone()}>{options}</select>)
}

#[derive(PartialEq, Properties)]
struct FieldProps {
    kind: &'static str,
    shown: String,
    oncommit: Callback<String>,
}

/// Shows the engine's value, except while the user is in the middle of typing another.
#[component]
fn Field(props: &FieldProps) -> Html {
    let draft = use_mut_ref(|| None::<String>);
    let read = |event: &Event| event.target_unchecked_into::<HtmlInputElement>().value();
    let (typed, committed, oncommit) = (draft.clone(), draft.clone(), props.oncommit.clone());
    let oninput = move |event: InputEvent| drop(typed.replace(Some(read(&event))));
    let onchange = move |event: Event| {
        committed.take();
        oncommit.emit(read(&event));
    };
    let value = draft.borrow().clone().unwrap_or_else(|| props.shown.clone());
    let (tag, kind) = if props.kind == "lines" { ("textarea", None) } else { ("input", Some(props.kind)) };
    html!(<@{tag} type={kind} {value} autocapitalize="off" autocorrect="off" autocomplete="off" spellcheck="false" {oninput} {onchange} />)
}

#[derive(PartialEq, Properties)]
pub struct SliderProps {
    pub label: String,
    pub value: u32,
    pub range: (u32, u32),
    pub onchange: Callback<u32>,
}

/// Its number follows the thumb, but it acts only when the thumb is let go.
#[component]
pub fn Slider(props: &SliderProps) -> Html {
    let dragged = use_state_eq(|| None);
    let read = |event: &Event| event.target_unchecked_into::<HtmlInputElement>().value_as_number() as u32;
    let (moved, released, onchange) = (dragged.setter(), dragged.setter(), props.onchange.clone());
    let oninput = move |event: InputEvent| moved.set(Some(read(&event)));
    let onchange = move |event: Event| {
        released.set(None);
        onchange.emit(read(&event));
    };
    let (value, (min, max)) = (dragged.unwrap_or(props.value).to_string(), props.range);
    html! {
        <label class="setting">
            {&props.label}
            <input type="range" min={min.to_string()} max={max.to_string()} value={value.clone()} {oninput} {onchange} />
            <output aria-hidden="true">{value}</output>
        </label>
    }
}
