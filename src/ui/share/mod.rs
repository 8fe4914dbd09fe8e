//! The "Share / embed" dialog and the QR code. Each shares the moment at which it opened, even if the run plays on.

mod form;
mod host;
mod pictures;
mod preview;
mod qr;
mod swatch;
mod task;

pub use host::Host;
pub use qr::QrDialog;

use super::controls::{div, element, group};
use super::dialog::{Dialog, checkbox, flip, radio, typed};
use super::{Opening, Store, Words, figures};
use crate::lab::privacy::StandIns;
use crate::share::draft::Draft;
use form::{Drafted, Form};
use host::{Note, Order};
use pictures::Pictures;
use preview::Preview;
use std::cell::RefCell;
use std::rc::Rc;
use task::Task;
use yew::prelude::*;

/// A way to share, with the keys of its texts.
#[derive(PartialEq)]
struct Kind {
    name: &'static str,
    label: &'static str,
    about: &'static str,
    copy: &'static str,
}

const LINK: Kind = Kind { name: "link", label: "share.link", about: "share.link.about", copy: "share.link.copy" };
const ELEMENT: Kind =
    Kind { name: "element", label: "share.element", about: "share.element.about", copy: "share.element.copy" };
const IFRAME: Kind =
    Kind { name: "iframe", label: "share.iframe", about: "share.iframe.about", copy: "share.iframe.copy" };

/// What stays the same for as long as the dialog is open.
pub struct Shared {
    pub host: Host,
    /// The reader's own, which is never sent an action from here.
    pub store: Rc<Store>,
    pub words: Rc<Words>,
    /// A lesson is shared whole, so it has nothing to edit or to draw.
    pub is_lesson: bool,
    pub real: Opening,
    /// The same moment with stand-ins, if it holds a capture.
    pub disguised: Option<Opening>,
    pub stand_ins: StandIns,
    /// It outlasts the dialog, which one press of Escape closes.
    pub kept_draft: Rc<RefCell<Draft>>,
}

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Shared {
    fn opening(&self, is_real: bool) -> &Opening {
        self.disguised.as_ref().filter(|_| !is_real).unwrap_or(&self.real)
    }
}

#[derive(PartialEq, Properties)]
pub struct ShareProps {
    pub shared: Rc<Shared>,
}

#[component]
pub fn ShareDialog(ShareProps { shared }: &ShareProps) -> Html {
    let (output, copy_button) = (use_node_ref(), use_node_ref());
    let (kind, height) = (use_state_eq(|| &LINK), use_state_eq(|| None));
    let draft = use_reducer(|| Drafted(shared.kept_draft.take()));
    shared.kept_draft.replace(draft.0.clone());
    let (is_real, with_console) = (use_state(|| false), use_state(|| true));
    let is_unfolded = use_state(|| draft.0 != Draft::default());
    let (address, status) = (use_state(|| Note::from(shared.host.address(None))), use_state_eq(String::new));

    let (words, is_lesson, is_link) = (&*shared.words, shared.is_lesson, **kind == LINK);
    let (opening, no_stand_ins) = (shared.opening(*is_real), StandIns::default());
    let layers = figures::layers_of(opening.figure);
    let edits = draft.0.edits(opening, layers, if *is_real { &no_stand_ins } else { &shared.stand_ins });
    let order = Order { is_real: *is_real, with_console: *with_console && !is_link && !is_lesson, edits };
    let frame_height = height.filter(|_| **kind == IFRAME);
    let snippet = use_snippet(shared, (*kind, order.clone(), frame_height, address.text.clone()), status.setter());
    let is_editing = !is_lesson && (*is_unfolded || !is_link);

    let choose = |choice: &'static Kind| {
        let setter = kind.setter();
        radio("kind", text!(words, choice.label), *kind == choice, move || setter.set(choice))
    };
    let copy = {
        let (shared, output, status) = (shared.clone(), output.clone(), status.setter());
        move |_| {
            let (shared, status, Some(field)) = (shared.clone(), status.clone(), output.cast()) else { return };
            yew::platform::spawn_local(async move {
                let is_copied = shared.host.copy(field).await.is_truthy();
                status.set(text!(shared.words, if is_copied { "share.copied" } else { "share.selected" }));
            });
        }
    };
    let (is_empty, unfold) = (snippet.text.is_empty(), flip(&is_unfolded));
    let beside_copy = match is_link {
        _ if is_lesson => Html::default(),
        true => html! {
            <button type="button" class="quiet more-button" aria-expanded={is_unfolded.to_string()} onclick={move |_| unfold()}>
                {text!(words, "share.edit")}
            </button>
        },
        false => checkbox(say!(words, "share.with_console"), *with_console, flip(&with_console)),
    };
    let editor = is_editing.then(|| {
        let height = height.setter();
        html! {
            <>
                <Preview {shared} order={order.clone()} onheight={move |pixels| height.set(Some(pixels))} />
                <Form words={shared.words.clone()} script={opening.text.clone()} {layers} draft={draft.clone()} />
            </>
        }
    });
    let title = text!(words, if is_lesson { "share.lesson.title" } else { "share.title" });
    let about = if is_lesson && is_link { "share.lesson.about" } else { kind.about };
    let (class, closed) = (classes!("share", is_editing.then_some("editing")), shared.clone());
    html! {
        <Dialog words={shared.words.clone()} {class} {title} focus={copy_button.clone()} onclose={move |()| closed.host.closed()}>
            <div class="column">
                <div class="kinds" role="radiogroup" aria-label={text!(words, "share.as")}>
                    {[&LINK, &ELEMENT, &IFRAME].map(choose).into_iter().collect::<Html>()}
                </div>
                {element("p", "muted", say!(words, about))}
                {real_data_choice(shared, &is_real)}
                <textarea ref={output} rows="3" readonly=true spellcheck="false" aria-label={text!(words, kind.label)} value={snippet.text} />
                <p class="warning" role="alert">{snippet.warning}</p>
                <div class="controls">
                    <button ref={copy_button} type="button" class="primary" aria-disabled={is_empty.then_some("true")} onclick={(!is_empty).then_some(copy)}>
                        {text!(words, kind.copy)}
                    </button>
                    {beside_copy}
                    <span role="status">{&*status}</span>
                </div>
                {address_field(shared, &address)}
            </div>
            {editor.unwrap_or_default()}
            if !is_lesson { <Pictures {shared} {order} /> }
        </Dialog>
    }
}

/// The text to copy. It depends on the kind, the order, an iframe's height and the site's address.
#[hook]
fn use_snippet(
    shared: &Rc<Shared>,
    wanted: (&'static Kind, Order, Option<u32>, String),
    status: UseStateSetter<String>,
) -> Note {
    let snippet = use_state_eq(Note::default);
    let (shared, setter) = (shared.clone(), snippet.setter());
    use_effect_with(wanted, move |&(kind, ref order, height, _)| {
        let order = order.to_js();
        let task = Task::spawn(async move |leash| {
            let written = shared.host.write(kind.name, order, height).await;
            if leash.is_held() {
                setter.set(written.into());
                status.set(String::new());
            }
        });
        move || drop(task)
    });
    (*snippet).clone()
}

fn address_field(shared: &Rc<Shared>, address: &UseStateHandle<Note>) -> Html {
    let (given, setter) = (shared.clone(), address.setter());
    let oninput = move |event| setter.set(given.host.address(Some(typed(&event))).into());
    let field = html!(<input type="url" spellcheck="false" value={address.text.clone()} {oninput} />);
    html! {
        <>
            {group("label", "labelled", vec![element("span", "", say!(shared.words, "address.label")), field])}
            <p class={if address.is_mild { "muted" } else { "warning" }} role="status">{&address.warning}</p>
        </>
    }
}

/// Between a capture's real data and stand-ins for it. It starts at stand-ins, and is not remembered.
fn real_data_choice(shared: &Shared, is_real: &UseStateHandle<bool>) -> Html {
    if shared.disguised.is_none() {
        return Html::default();
    }
    let (class, key) = if **is_real { ("warning", "share.real_included") } else { ("muted", "share.stand_ins") };
    let choice = checkbox(say!(shared.words, "share.include_real"), **is_real, flip(is_real));
    div("real-data", [element("p", class, say!(shared.words, key)), choice])
}
