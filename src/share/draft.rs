//! What an author has picked in the editor, and the parts of a snippet that come of it.
//!
//! A draft names lines and words by their places. So it fits a script and the same script with stand-ins, and holds no data of either.

use super::numbers::{Number, Place};
use super::rehearsal::Plan;
use crate::lab::privacy::{StandIns, passwords};
use crate::lab::{cli, import};
use crate::session::{Opening, Vantage};
use std::collections::BTreeMap;

/// Of the script's last lines.
pub const MOST_STEPS: usize = 8;

#[derive(Clone, Default, PartialEq)]
pub struct Draft {
    pub hidden_layers: Vec<&'static str>,
    /// With none, the figure says its own sentences.
    pub caption: String,
    pub has_no_caption: bool,
    pub is_bare: bool,
    pub sliders: BTreeMap<Place, Slider>,
    /// So many of the last lines are steps.
    pub steps: usize,
    /// By the number of the line, from 0.
    pub step_captions: BTreeMap<usize, String>,
}

/// Its fields are as they were typed.
#[derive(Clone, PartialEq)]
pub struct Slider {
    pub number: Number,
    pub label: String,
    pub min: String,
    pub max: String,
}

/// Parts of a `Spec`, as `static/js/link.js` has it. One that is None stays as it was.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize))]
pub struct Edits {
    pub script: Option<String>,
    pub view: Option<String>,
    pub show: Option<String>,
    pub controls: Option<&'static str>,
    pub caption: Option<String>,
    pub steps: Option<String>,
    pub inputs: Option<Vec<Input>>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize))]
pub struct Input {
    pub r#type: &'static str,
    pub name: String,
    pub label: String,
    pub value: String,
    pub unit: Option<String>,
    pub min: String,
    pub max: String,
}

impl Slider {
    pub fn new(number: Number) -> Self {
        let (min, max) = (number.range.0.to_string(), number.range.1.to_string());
        Self { label: number.keyword.clone(), min, max, number }
    }

    /// Its range always holds the script's own number.
    fn input(&self, name: String, label: String) -> Input {
        let Number { value, unit, range, keyword, .. } = &self.number;
        let (min, max) =
            (self.min.parse().unwrap_or(range.0).min(*value), self.max.parse().unwrap_or(range.1).max(*value));
        let (label, unit) =
            (if label.is_empty() { keyword.clone() } else { label }, (!unit.is_empty()).then(|| unit.clone()));
        Input {
            r#type: "range",
            name,
            label,
            value: value.to_string(),
            unit,
            min: min.to_string(),
            max: max.to_string(),
        }
    }
}

impl Draft {
    /// The last layer that is on show stays.
    pub fn toggle_layer(&mut self, layer: &'static str, layers: &[&str]) {
        if self.hidden_layers.contains(&layer) {
            self.hidden_layers.retain(|hidden| *hidden != layer);
        } else if self.hidden_layers.len() + 1 < layers.len() {
            self.hidden_layers.push(layer);
        }
    }

    pub fn toggle_slider(&mut self, number: &Number) {
        if self.sliders.remove(&number.place).is_none() {
            self.sliders.insert(number.place, Slider::new(number.clone()));
        }
    }

    /// Steps end where the script does, so a line takes all the later ones with it. The last line is 1 from the end.
    pub fn toggle_step(&mut self, from_end: usize) {
        self.steps = if self.steps < from_end { from_end } else { from_end - 1 };
    }

    /// `stand_ins` are those that the opening has had, since a caption may repeat what they replaced.
    pub fn edits(&self, opening: &Opening, layers: &[&str], stand_ins: &StandIns) -> Edits {
        let prose = |text: &str| stand_ins.prose(&passwords::hide_in_prose(text.replace(['\n', '\r'], " ").trim()));
        let shown = layers.iter().copied().filter(|layer| !self.hidden_layers.contains(layer));
        let caption = if self.has_no_caption { String::new() } else { prose(&self.caption) };
        let mut edits = Edits {
            show: (!self.hidden_layers.is_empty()).then(|| shown.collect::<Vec<_>>().join(" ")),
            controls: self.is_bare.then_some("none"),
            caption: (self.has_no_caption || !caption.is_empty()).then_some(caption),
            ..Edits::default()
        };
        if self.sliders.is_empty() && self.steps == 0 {
            return edits;
        }
        let mut lines: Vec<String> = opening.text.lines().map(str::to_owned).collect();
        for (&(line, word), slider) in &self.sliders {
            let name = free_name(&slider.number.keyword, lines.iter().chain(&opening.variants));
            let mut words = cli::split(lines[line].as_bytes()).unwrap_or_default();
            words[word] = format!("${name}").into();
            lines[line] = cli::join(&words);
            edits.inputs.get_or_insert_default().push(slider.input(name, prose(&slider.label)));
        }
        let first_step = lines.len().saturating_sub(self.steps);
        let step = |(line, text): (usize, String)| match self.step_captions.get(&line).map(|caption| prose(caption)) {
            Some(caption) if !caption.is_empty() => format!("{text} # {caption}"),
            _ => text,
        };
        let steps: Vec<_> = (first_step..).zip(lines.split_off(first_step)).map(step).collect();
        let view = match self.steps {
            0 => opening.vantage.for_other_numbers(),
            _ => opening.vantage.at_rest(),
        };
        edits.steps = (!steps.is_empty()).then(|| steps.join("\n"));
        Edits { script: Some(lines.join("\n")), view: Some(view.to_string()), ..edits }
    }
}

/// A name that nothing in the texts could be taken for.
fn free_name<'a>(keyword: &str, texts: impl Iterator<Item = &'a String> + Clone) -> String {
    let stem = keyword.to_ascii_lowercase().replace('-', "_");
    let is_free = |name: &String| {
        let written = format!("${name}");
        !texts.clone().any(|text| text.contains(&written))
    };
    [stem.clone()].into_iter().chain((2..).map(|nth| format!("{stem}{nth}"))).find(is_free).unwrap_or(stem)
}

impl Edits {
    pub fn layers(&self) -> Vec<String> {
        self.show.iter().flat_map(|show| show.split(' ')).map(str::to_owned).collect()
    }

    pub fn plan(&self, opening: &Opening) -> Plan {
        let value = |input: &Input| (input.name.clone(), input.value.clone() + input.unit.as_deref().unwrap_or(""));
        let values = self.inputs.iter().flatten().map(value).collect();
        let text = self.script.as_ref().map_or(opening.text.clone(), |script| import::fill_in(script, &values).into());
        let vantage = self.view.as_deref().map_or(opening.vantage.clone(), Vantage::parse);
        let steps = import::steps(self.steps.as_deref().unwrap_or_default()).into();
        Plan { opening: Opening { text, vantage, ..opening.clone() }, values, steps, caption: self.caption.clone() }
    }
}
