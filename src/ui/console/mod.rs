//! The console: a log of what ran, and a line to type on.

mod editor;
mod output;

use super::controls::{div, span};
use super::store::use_redraws;
use super::words::Words;
use super::{Action, Figure, Store};
use crate::lab::assist;
use crate::lab::import::{is_open_script, needs_loading};
use editor::Editor;
use output::{Output, announcement};
use std::cell::RefCell;
use std::rc::Rc;
use web_sys::{ClipboardEvent, HtmlInputElement};
use yew::prelude::*;

const SUGGESTIONS_SHOWN: usize = 12;
/// A long load replaces the whole log between drawings, and drawing all of it would take longer than the load.
const ENTRIES_WHILE_BUSY: usize = 20;
/// What browsers report for a key that an input method has taken.
const IME_KEY_CODE: u32 = 229;

#[derive(PartialEq, Properties)]
pub struct ConsoleProps {
    pub store: Rc<Store>,
    pub words: Rc<Words>,
    /// The figure's sentence, repeated on a phone, where the keyboard hides the figure.
    #[prop_or_default]
    pub sentence: Html,
    /// The figure that tells a key's story. Without it, a nil's link runs LAB WHY instead.
    #[prop_or_default]
    pub why: Option<Figure>,
    /// Whether the lines that set an example or a lesson up are folded away.
    #[prop_or_default]
    pub folds_set_up: bool,
    /// Whether it is the only figure of its card.
    #[prop_or_default]
    pub is_stage: bool,
}

/// What the event handlers share.
#[derive(Clone)]
struct Input {
    store: Rc<Store>,
    editor: Rc<RefCell<Editor>>,
    node: NodeRef,
    redraw: UseForceUpdateHandle,
}

impl Input {
    fn on<E: 'static>(&self, handle: fn(&Self, E)) -> Callback<E> {
        let input = self.clone();
        Callback::from(move |event| handle(&input, event))
    }

    fn element(&self) -> Option<HtmlInputElement> {
        self.node.cast()
    }

    /// The field is never written while the user types, which would break an input method's composition.
    fn edit<R>(&self, change: impl FnOnce(&mut Editor) -> R) -> Option<R> {
        let field = self.element()?;
        let mut editor = self.editor.borrow_mut();
        editor.typed(field.value());
        let result = change(&mut editor);
        let line = editor.line().to_owned();
        drop(editor);
        if line != field.value() {
            field.set_value(&line);
            field.set_scroll_left(field.scroll_width());
        }
        self.redraw.force_update();
        Some(result)
    }

    fn submit(&self) {
        let Some(line) = self.edit(Editor::submit).flatten() else { return };
        self.store.dispatch(if needs_loading(&line) { Action::Load(line.into()) } else { Action::Type(line) });
    }

    fn key_down(&self, event: KeyboardEvent) {
        if event.is_composing() || event.key_code() == IME_KEY_CODE {
            return;
        }
        let is_plain = !(event.shift_key() || event.ctrl_key() || event.alt_key() || event.meta_key());
        let handled = match event.key().as_str() {
            "Enter" => {
                self.submit();
                Some(true)
            }
            "ArrowUp" if is_plain => self.edit(Editor::older),
            "ArrowDown" if is_plain => self.edit(Editor::newer),
            // With nothing to complete, Tab moves on as usual, so the keyboard is never trapped here.
            "Tab" if is_plain => self.edit(|editor| editor.complete(self.store.session().world())),
            "Escape" => self.edit(Editor::clear),
            _ => None,
        };
        if handled == Some(true) {
            event.prevent_default();
        }
    }

    /// Several pasted lines are loaded at once, whatever kind of text they are. A single line waits for Enter.
    fn paste(&self, event: Event) {
        let data = wasm_bindgen::JsCast::unchecked_ref::<ClipboardEvent>(&event).clipboard_data();
        let Some(pasted) =
            data.and_then(|data| data.get_data("text").ok()).filter(|text| text.trim().contains(['\n', '\r']))
        else {
            return;
        };
        let Some(field) = self.element() else { return };
        event.prevent_default();
        let at = |position: Result<Option<u32>, _>| position.ok().flatten().unwrap_or(0) as usize;
        let typed: Vec<u16> = field.value().encode_utf16().collect();
        let (before, after) = (&typed[..at(field.selection_start())], &typed[at(field.selection_end())..]);
        let earlier = self.editor.borrow().unfinished.clone();
        let text = earlier + &String::from_utf16_lossy(before) + &pasted + &String::from_utf16_lossy(after);
        self.edit(Editor::clear);
        match text.rsplit_once('\n').filter(|_| is_open_script(&text)) {
            // The script's own text has been pasted, and its closing quote is still to be typed.
            Some((lines, last)) => {
                self.edit(|editor| {
                    editor.unfinished = lines.replace('\r', "") + "\n";
                    editor.typed(last.to_owned());
                });
            }
            None => self.store.dispatch(Action::Load(text.into())),
        }
    }

    /// A tap on a suggestion, which must leave the on-screen keyboard open.
    fn tap(&self, change: impl Fn(&mut Editor) + 'static) -> Callback<MouseEvent> {
        let input = self.clone();
        Callback::from(move |_| {
            input.edit(&change);
            input.element().map(|field| field.focus());
        })
    }
}

#[component]
pub fn Console(props: &ConsoleProps) -> Html {
    use_redraws(&props.store);
    let input = Input {
        store: props.store.clone(),
        editor: use_mut_ref(Editor::default),
        node: use_node_ref(),
        redraw: use_force_update(),
    };
    let (session, words) = (props.store.session(), &*props.words);
    let line = input.editor.borrow().line().to_owned();
    let submit = input.on(|input, event: SubmitEvent| {
        event.prevent_default();
        input.submit();
    });
    let log = match session.progress() {
        Some(_) => session.page.log.last(ENTRIES_WHILE_BUSY),
        None => session.page.log.clone(),
    };
    // A lesson has its own things to type, and a replica would refuse the suggested write.
    let suggests = session.lesson().is_none() && !session.world().server().role.is_replica();
    let unfinished = input.editor.borrow().unfinished.clone();
    let placeholder = match session.live() {
        _ if !unfinished.is_empty() => "console.unfinished",
        Some(live) if !live.may_type => "console.watching",
        _ if suggests => "console.placeholder",
        _ => "console.plain_placeholder",
    };
    // A followed run is on a program's connection much of the time, but what is typed never goes there.
    let prompt = if session.live().is_some() { "live> ".to_owned() } else { session.world().prompt() };
    let folds_set_up = props.folds_set_up && (session.page.opening.is_example || session.lesson().is_some());
    let live = if session.owes_replies() { "off" } else { "polite" };
    let is_typing_on_phone = input.editor.borrow().has_focus && is_narrow();
    html! {
        <div class="console" part={props.is_stage.then_some("stage")} role={(!props.is_stage).then_some("group")}
            aria-label={(!props.is_stage).then(|| text!(words, "console.tab"))}>
            <Output store={props.store.clone()} words={props.words.clone()} {log} why={props.why} {folds_set_up} holds_notes={session.is_telling()} />
            <div class="unseen" aria-live={live}>{announcement(&session.page.log, words)}</div>
            <div class="echo" aria-hidden="true">{is_typing_on_phone.then(|| props.sentence.clone())}</div>
            if !unfinished.is_empty() {
                {div("unfinished", [span("prompt", &prompt), unfinished.trim_end_matches('\n').into()])}
            }
            <form class="entry" onsubmit={submit}>
                {span("prompt", if unfinished.is_empty() { &prompt } else { "…> " })}
                <div class="field">
                    <input ref={input.node.clone()} type="text" aria-label={text!(words, "console.input")}
                        placeholder={text!(words, placeholder)} enterkeyhint="send"
                        autocomplete="off" autocorrect="off" autocapitalize="off" spellcheck="false"
                        oninput={input.on(|input, _| _ = input.edit(|_| ()))}
                        onfocus={input.on(|input, _| _ = input.edit(|editor| editor.has_focus = true))}
                        onkeydown={input.on(Input::key_down)} onpaste={input.on(Input::paste)} />
                    <div class="hint" aria-hidden="true">{span("typed", line.chars().take(200).collect::<String>())}{unfinished.is_empty().then(|| assist::hint(&line))}</div>
                </div>
            </form>
            {suggestions(&input, &line, words)}
        </div>
    }
}

fn is_narrow() -> bool {
    web_sys::window().and_then(|window| window.inner_width().ok()?.as_f64()).is_some_and(|width| width < 900.0)
}

/// Completions while there is something to complete, and otherwise the latest lines.
fn suggestions(input: &Input, line: &str, words: &Words) -> Html {
    let chip = |label: &str, onclick| {
        let keep_focus = |event: MouseEvent| event.prevent_default();
        html!(<button type="button" tabindex="-1" {onclick} onmousedown={keep_focus}>{label.chars().take(40).collect::<String>()}</button>)
    };
    let editor = input.editor.borrow();
    let chips: Html = if line.is_empty() {
        let recall = |line: &String| {
            let recalled = line.clone();
            chip(line, input.tap(move |editor| editor.typed(recalled.clone())))
        };
        editor.history().iter().rev().take(SUGGESTIONS_SHOWN).map(recall).collect()
    } else {
        let completions = editor.completions(input.store.session().world());
        let accept = |word: &String| {
            let (start, chosen) = (completions.start, word.clone());
            chip(word, input.tap(move |editor| editor.accept(start, &chosen)))
        };
        completions.words.iter().take(SUGGESTIONS_SHOWN).map(accept).collect()
    };
    let is_empty = line.is_empty() && editor.history().is_empty();
    div("suggestions", [if is_empty { span("muted", text!(words, "console.tip")) } else { chips }])
}
