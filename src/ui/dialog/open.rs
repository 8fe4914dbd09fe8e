//! The Open dialog: a file, pasted text, or a run that is saved in this browser.

use super::saved::SavedRuns;
use super::{Dialog, button};
use crate::ui::Words;
use crate::ui::controls::{div, element, span};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, HtmlInputElement, HtmlTextAreaElement};
use yew::platform::spawn_local;
use yew::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const HOST: &str = r#"
/** A row of the list. One that cannot be restored has no `lastLine`. */
export interface SavedRow { id: string; lastLine?: string; about: string }
export interface OpenHost {
  /** These two resolve to why nothing was opened. On success they close the dialog, and resolve to nothing. */
  openFiles(picker: HTMLInputElement): Promise<string | undefined>;
  openText(text: string): Promise<string | undefined>;
  saved(): Promise<SavedRow[]>;
  restore(id: string): void;
  remove(id: string): void;
  closed(): void;
}
"#;

#[wasm_bindgen]
extern "C" {
    /// What the dialog asks of JavaScript: files, storage and the address. See `page/open.js`.
    #[wasm_bindgen(typescript_type = "OpenHost")]
    #[derive(Clone, PartialEq)]
    pub type OpenHost;

    #[wasm_bindgen(method, js_name = openFiles)]
    async fn open_files(this: &OpenHost, picker: HtmlInputElement) -> JsValue;

    #[wasm_bindgen(method, js_name = openText)]
    async fn open_text(this: &OpenHost, text: &str) -> JsValue;

    #[wasm_bindgen(method)]
    pub(super) async fn saved(this: &OpenHost) -> JsValue;

    #[wasm_bindgen(method)]
    pub(super) fn restore(this: &OpenHost, id: &str);

    #[wasm_bindgen(method)]
    pub(super) fn remove(this: &OpenHost, id: &str);

    #[wasm_bindgen(method)]
    fn closed(this: &OpenHost);
}

#[derive(PartialEq, Properties)]
pub struct OpenProps {
    pub host: OpenHost,
    pub words: Rc<Words>,
}

#[component]
pub fn OpenDialog(OpenProps { host, words }: &OpenProps) -> Html {
    let (pick_button, picker, pasted) = (use_node_ref(), use_node_ref(), use_node_ref());
    let problem = use_state(String::new);

    let pick = {
        let picker = picker.clone();
        move |_| picker.cast::<HtmlElement>().iter().for_each(HtmlElement::click)
    };
    let open_files = {
        let (host, problem) = (host.clone(), problem.setter());
        move |event: Event| {
            let (host, problem, picker) = (host.clone(), problem.clone(), event.target_unchecked_into());
            spawn_local(async move { problem.set(host.open_files(picker).await.as_string().unwrap_or_default()) });
        }
    };
    let open_pasted = {
        let (host, problem, pasted, words) = (host.clone(), problem.setter(), pasted.clone(), words.clone());
        move || {
            let text = pasted.cast::<HtmlTextAreaElement>().map(|field| field.value()).unwrap_or_default();
            if text.trim().is_empty() {
                return problem.set(text!(words, "open.nothing_pasted"));
            }
            let (host, problem) = (host.clone(), problem.clone());
            spawn_local(async move { problem.set(host.open_text(&text).await.as_string().unwrap_or_default()) });
        }
    };
    let closed = host.clone();
    html! {
        <Dialog {words} class="open" title={text!(words, "open.title")} focus={pick_button.clone()} onclose={move |()| closed.closed()}>
            {element("p", "", say!(words, "open.about"))}
            <div class="controls">
                <button ref={pick_button.clone()} type="button" class="primary" onclick={pick}>{text!(words, "open.pick")}</button>
                <input ref={picker} type="file" multiple=true hidden=true onchange={open_files} />
                {span("muted", text!(words, "open.or_drop"))}
            </div>
            <label class="labelled">
                {span("", text!(words, "open.paste"))}
                <textarea ref={pasted} rows="6" spellcheck="false" autocorrect="off" autocapitalize="off" wrap="off" placeholder="redis> SET coupon 10 EX 60" />
            </label>
            {div("controls", [button("", text!(words, "open.run_pasted"), open_pasted)])}
            <p class="warning" role="alert">{&*problem}</p>
            <SavedRuns host={host.clone()} {words} focus_after_delete={pick_button} />
        </Dialog>
    }
}
