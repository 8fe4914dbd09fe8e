//! The list of saved runs, in the Open dialog.

use super::{OpenHost, button};
use crate::ui::Words;
use crate::ui::controls::{element, group, span};
use std::rc::Rc;
use web_sys::HtmlElement;
use yew::platform::spawn_local;
use yew::prelude::*;

#[derive(Clone, PartialEq, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    id: String,
    /// A run that cannot be restored has none.
    last_line: Option<String>,
    about: String,
}

#[derive(PartialEq, Properties)]
pub struct SavedProps {
    pub host: OpenHost,
    pub words: Rc<Words>,
    pub focus_after_delete: NodeRef,
}

#[component]
pub fn SavedRuns(SavedProps { host, words, focus_after_delete }: &SavedProps) -> Html {
    let rows = use_state(Vec::<Row>::new);
    // The run whose Delete has been pressed once.
    let doomed = use_state(|| None::<String>);
    let loaded = rows.setter();
    use_effect_with(host.clone(), |host| {
        let host = host.clone();
        spawn_local(async move { loaded.set(serde_wasm_bindgen::from_value(host.saved().await).unwrap_or_default()) });
    });

    let draw = |row: &Row| {
        let is_doomed = doomed.as_ref() == Some(&row.id);
        let delete = {
            let (host, id, rows) = (host.clone(), row.id.clone(), rows.clone());
            let (doomed, focus) = (doomed.setter(), focus_after_delete.clone());
            move || {
                if !is_doomed {
                    return doomed.set(Some(id.clone()));
                }
                host.remove(&id);
                _ = focus.cast::<HtmlElement>().map(|control| control.focus());
                rows.set(rows.iter().filter(|other| other.id != id).cloned().collect());
            }
        };
        let last_line = row.last_line.as_ref().map(|line| element("code", "", line.into()));
        let (host, id) = (host.clone(), row.id.clone());
        html! {
            <li key={&*row.id}>
                {group("span", "", vec![last_line.unwrap_or_default(), span("muted", &row.about)])}
                if row.last_line.is_some() { {button("", text!(words, "saved.open"), move || host.restore(&id))} }
                {button("quiet", text!(words, if is_doomed { "saved.really" } else { "saved.delete" }), delete)}
            </li>
        }
    };
    html! {
        if !rows.is_empty() {
            <section class="saved-runs">
                {element("h3", "", say!(words, "saved.title"))}
                <ul class="saved">{rows.iter().map(draw).collect::<Html>()}</ul>
            </section>
        }
    }
}
