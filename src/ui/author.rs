//! What an author has made of a card: the layers, the caption, the steps, and the controls.

use super::Cx;
use super::controls::{element, group};
use crate::lab::import::AuthoredStep;
use crate::lab::privacy::passwords;
use crate::session::{Action, Steps};
use web_sys::Element;
use yew::prelude::*;

#[derive(Default)]
pub struct Authored {
    pub layers: Vec<String>,
    pub rows: Option<u8>,
    /// The figure's own buttons and sliders are left out.
    pub is_bare: bool,
    /// The element has a caption of its own, which may be empty.
    pub caption: Option<String>,
    pub steps: Steps,
    pub buttons: Vec<(String, Action)>,
    pub has_inputs: bool,
    /// Buttons elsewhere in the page may run lines here.
    pub is_shared: bool,
}

impl Authored {
    /// Those of the chosen layers that a figure has.
    pub fn layers_among(&self, own: &[&str]) -> Vec<String> {
        self.layers.iter().filter(|layer| own.contains(&layer.as_str())).cloned().collect()
    }

    pub fn has_controls(&self) -> bool {
        self.has_inputs || !self.buttons.is_empty()
    }

    /// Unseen copies of the author's captions, which make room for the longest so that the figure keeps its height.
    pub fn room_for_captions(&self) -> Html {
        let captions =
            self.steps.iter().map(|step| &step.caption).chain(&self.caption).filter(|caption| !caption.is_empty());
        captions
            .map(|caption| html!(<span class="sentence" aria-hidden="true" data-room={caption.clone()} />))
            .collect()
    }
}

impl Cx<'_> {
    /// The author's words for this moment, if they take the place of the figure's.
    pub(super) fn authored_caption(self, authored: &Authored) -> Option<Html> {
        let of_step = self.session.caption_of_step(&authored.steps).map(Html::from);
        of_step.or_else(|| authored.caption.as_ref().map(|_| html!(<slot name="caption" />)))
    }

    /// The inputs are the author's own elements, which the page shows through a slot.
    pub(super) fn authored_controls(self, authored: &Authored) -> Html {
        let button = |(label, action): &(String, Action)| self.button("", label.clone(), Some(action.clone()));
        let inputs = authored.has_inputs.then(|| html!(<slot name="inputs" />));
        let controls = vec![inputs.unwrap_or_default(), authored.buttons.iter().map(button).collect()];
        if authored.has_controls() { group("div", "controls authors", controls) } else { Html::default() }
    }

    /// The primary button, and Back.
    pub(super) fn step_buttons(self, steps: &Steps) -> Html {
        let (words, done) = (self.words, self.session.taken(steps).count());
        let (label, action) = match done < steps.len() {
            true => (text!(words, "steps.run", n = done + 1, all = steps.len()), Action::Step(steps.clone(), true)),
            false => (text!(words, "steps.again"), Action::Reset),
        };
        html! {
            <>
                <button type="button" class="primary" part="action" onclick={self.store.sender(action)}>{label}</button>
                {self.button("", text!(words, "steps.back"), (done > 0).then(|| Action::Step(steps.clone(), false)))}
            </>
        }
    }

    pub(super) fn step_list(self, steps: &Steps) -> Html {
        let taken: Vec<_> = self.session.taken(steps).collect();
        let row = |(index, step): (usize, &AuthoredStep)| {
            let line = passwords::hide_in_text(&self.session.filled_in(&step.line)).to_string();
            let reply = taken.get(index).copied().flatten().and_then(|entry| entry.replies.last()).map(|reply| {
                html!(<samp class={reply.is_error.then_some("error")} title={reply.text.clone()}>{&reply.text}</samp>)
            });
            html! {
                <li class={(index < taken.len()).then_some("taken")} aria-current={(index == taken.len()).then_some("step")}>
                    {element("code", "", line.into())}{reply}
                </li>
            }
        };
        let (rows, label) = (steps.iter().enumerate().map(row).collect::<Html>(), text!(self.words, "steps.label"));
        if steps.is_empty() { Html::default() } else { html!(<StepList {rows} {label} done={taken.len()} />) }
    }
}

#[derive(PartialEq, Properties)]
struct StepListProps {
    rows: Html,
    label: String,
    done: usize,
}

/// A long list scrolls, to keep the latest step and the next one in sight.
#[component]
fn StepList(props: &StepListProps) -> Html {
    let node = use_node_ref();
    let list = node.clone();
    use_effect_with(props.done, move |&done| {
        if let Some(list) = list.cast::<Element>().filter(|_| done > 0) {
            let row_height = list.scroll_height() / list.child_element_count().max(1) as i32;
            list.set_scroll_top((done as i32 + 1) * row_height - list.client_height());
        }
    });
    html!(<ol ref={node} class="steps" tabindex="0" aria-label={props.label.clone()} aria-live="polite">{props.rows.clone()}</ol>)
}
