//! The editor's fields: layers, the caption, sliders and steps.

use crate::engine::Bytes;
use crate::lab::cli;
use crate::share::draft::{Draft, MOST_STEPS, Slider};
use crate::share::numbers::{self, Number};
use crate::ui::Words;
use crate::ui::controls::{element, group, span};
use crate::ui::dialog::{checkbox, typed};
use std::rc::Rc;
use yew::prelude::*;

/// Of a line of the script. A value can be megabytes long.
const MOST_CHARACTERS: usize = 90;

type Change = Box<dyn FnOnce(&mut Draft)>;

#[derive(Clone, Default, PartialEq)]
pub struct Drafted(pub Draft);

impl Reducible for Drafted {
    type Action = Change;

    fn reduce(mut self: Rc<Self>, change: Change) -> Rc<Self> {
        change(&mut Rc::make_mut(&mut self).0);
        self
    }
}

#[derive(PartialEq, Properties)]
pub struct FormProps {
    pub words: Rc<Words>,
    pub script: Rc<str>,
    pub layers: &'static [&'static str],
    pub draft: UseReducerHandle<Drafted>,
}

#[component]
pub fn Form(props: &FormProps) -> Html {
    let numbers = use_memo(props.script.clone(), |script| numbers::in_script(script));
    let (words, draft, layers) = (&*props.words, &props.draft.0, props.layers);
    let layer = |&name: &&'static str| {
        let is_shown = !draft.hidden_layers.contains(&name);
        let (disabled, draft) = (is_shown && draft.hidden_layers.len() + 1 == layers.len(), props.draft.dispatcher());
        let onchange = move |_| draft.dispatch(Box::new(move |draft| draft.toggle_layer(name, layers)));
        html!(<label class="option"><input type="checkbox" checked={is_shown} {disabled} {onchange} /><code>{name}</code></label>)
    };
    let caption = html! {
        <input type="text" value={draft.caption.clone()} aria-label={text!(words, "share.caption")} disabled={draft.has_no_caption}
            placeholder={text!(words, "share.caption.own")} oninput={props.writer(|draft, text| draft.caption = text)} />
    };
    let no_caption =
        props.tick(say!(words, "share.caption.none"), draft.has_no_caption, |draft| draft.has_no_caption ^= true);
    let bare = props.tick(say!(words, "share.bare"), draft.is_bare, |draft| draft.is_bare ^= true);
    let lines = props.script.lines().count();
    let steps = props.script.lines().enumerate().skip(lines.saturating_sub(MOST_STEPS));
    let part = |title, about: Option<&str>, fields: Vec<Html>| {
        let about = about.map(|key| element("p", "muted", say!(words, key))).unwrap_or_default();
        let is_empty = fields.is_empty();
        let children = vec![element("legend", "", say!(words, title)), about, fields.into_iter().collect()];
        if is_empty { Html::default() } else { group("fieldset", "", children) }
    };
    html! {
        <div class="draft">
            {part("share.layers", None, layers.iter().map(layer).chain([bare]).collect())}
            {part("share.caption", None, vec![caption, no_caption])}
            {part("share.sliders", Some("share.sliders.about"), numbers.chunk_by(|one, next| one.place.0 == next.place.0).map(|of_line| props.sliders(of_line)).collect())}
            {part("share.steps", Some("share.steps.about"), steps.map(|(line, text)| props.step(line, lines - line, text)).collect())}
        </div>
    }
}

fn excerpt(text: &str) -> String {
    text.char_indices().nth(MOST_CHARACTERS).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

impl FormProps {
    fn tick(&self, label: Html, is_ticked: bool, change: impl Fn(&mut Draft) + Clone + 'static) -> Html {
        let draft = self.draft.dispatcher();
        checkbox(label, is_ticked, move || draft.dispatch(Box::new(change.clone())))
    }

    fn writer(&self, write: impl Fn(&mut Draft, String) + Copy + 'static) -> Callback<InputEvent> {
        let draft = self.draft.dispatcher();
        Callback::from(move |event| {
            let text = typed(&event);
            draft.dispatch(Box::new(move |draft| write(draft, text)));
        })
    }

    /// A line of the script, with a box to tick at each of its numbers.
    fn sliders(&self, numbers: &[Number]) -> Html {
        let (line, chosen) = (numbers[0].place.0, &self.draft.0.sliders);
        let words = cli::split(self.script.lines().nth(line).unwrap_or_default().as_bytes()).unwrap_or_default();
        let word = |(at, word): (usize, &Bytes)| {
            let text = excerpt(&cli::word(word));
            let Some(number) = numbers.iter().find(|number| number.place.1 == at).cloned() else {
                return span("", text);
            };
            let label = html!(<><span class="unseen">{&number.keyword}{" "}</span>{text}</>);
            self.tick(label, chosen.contains_key(&number.place), move |draft| draft.toggle_slider(&number))
        };
        let fields = chosen.range((line, 0)..(line + 1, 0)).map(|(_, slider)| self.slider(slider)).collect();
        group("div", "", vec![group("code", "numbered", words.iter().enumerate().map(word).collect()), fields])
    }

    fn slider(&self, slider: &Slider) -> Html {
        let place = slider.number.place;
        let field = |key, kind: &'static str, shown: &String, part: fn(&mut Slider) -> &mut String| {
            let oninput = self.writer(move |draft, text| {
                if let Some(slider) = draft.sliders.get_mut(&place) {
                    *part(slider) = text;
                }
            });
            html!(<label class="labelled muted">{text!(self.words, key)}<input type={kind} value={shown.clone()} {oninput} /></label>)
        };
        let fields = vec![
            field("share.slider.label", "text", &slider.label, |slider| &mut slider.label),
            field("share.slider.min", "number", &slider.min, |slider| &mut slider.min),
            field("share.slider.max", "number", &slider.max, |slider| &mut slider.max),
        ];
        group("div", "fields", fields)
    }

    fn step(&self, line: usize, from_end: usize, text: &str) -> Html {
        let (draft, words) = (&self.draft.0, &*self.words);
        let is_step = from_end <= draft.steps;
        let field = is_step.then(|| {
            let label = text!(words, "share.step.caption", n = draft.steps + 1 - from_end);
            let (value, oninput) = (
                draft.step_captions.get(&line).cloned().unwrap_or_default(),
                self.writer(move |draft, text| drop(draft.step_captions.insert(line, text))),
            );
            html!(<div class="fields"><input type="text" {value} aria-label={label.clone()} placeholder={label} {oninput} /></div>)
        });
        let tick =
            self.tick(element("code", "", excerpt(text).into()), is_step, move |draft| draft.toggle_step(from_end));
        group("div", "last-line", vec![tick, field.unwrap_or_default()])
    }
}
