//! The stylesheet's verdict on each part of a mark, as plain attributes that any viewer of SVG understands.

use std::collections::BTreeMap;

pub type Attributes = BTreeMap<&'static str, String>;

/// What decides the style of an SVG element.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Selector {
    /// The class of the mark that it is part of.
    pub mark: String,
    pub tag: &'static str,
    pub class: String,
}

/// It gives computed values, as a browser writes them.
pub trait Stylesheet {
    fn background(&self) -> String;
    fn values(&self, selector: &Selector, properties: &[&'static str]) -> Vec<String>;
}

/// Each property, and the value that needs no saying.
const OF_ALL: &[(&str, &str)] =
    &[("fill", ""), ("fill-opacity", "1"), ("stroke", "none"), ("stroke-opacity", "1"), ("opacity", "1")];
const OF_STROKES: &[(&str, &str)] =
    &[("stroke-width", "1"), ("stroke-dasharray", "none"), ("stroke-linecap", "butt"), ("stroke-linejoin", "miter")];
const OF_TEXTS: &[(&str, &str)] = &[
    ("font-family", ""),
    ("font-size", ""),
    ("font-weight", "400"),
    ("font-style", "normal"),
    ("text-decoration-line", "none"),
];

pub fn attributes(sheet: &dyn Stylesheet, selector: &Selector) -> Attributes {
    let ask = |table: &[(&'static str, &str)]| -> Attributes {
        let names: Vec<_> = table.iter().map(|(name, _)| *name).collect();
        let plain = |(&(name, usual), value): (&(&'static str, &str), String)| {
            let value = if name == "font-family" { value.replace('"', "'") } else { value.replace("px", "") };
            (value != usual && !value.is_empty()).then(|| (name.trim_end_matches("-line"), value))
        };
        table.iter().zip(sheet.values(selector, &names)).filter_map(plain).collect()
    };
    let mut all = ask(OF_ALL);
    for (paint, opacity) in [("fill", "fill-opacity"), ("stroke", "stroke-opacity")] {
        let Some((colour, alpha)) = all.get(paint).and_then(|computed| plain_colour(computed)) else { continue };
        all.insert(paint, if alpha > 0.0 { colour } else { "none".to_owned() });
        if alpha > 0.0 && alpha < 1.0 {
            let own = all.get(opacity).and_then(|own| own.parse().ok()).unwrap_or(1.0);
            all.insert(opacity, format!("{:.2}", alpha * own));
        }
    }
    if all.contains_key("stroke") {
        all.extend(ask(OF_STROKES));
    }
    if selector.tag == "text" {
        all.extend(ask(OF_TEXTS));
    }
    all
}

/// `rgb(0, 107, 168)`, `rgba(…)` or `color(srgb 0 0.42 0.66 / 0.5)` as `#006ba8` and its alpha.
pub fn plain_colour(computed: &str) -> Option<(String, f64)> {
    let (function, arguments) = computed.strip_suffix(')')?.split_once('(')?;
    let (arguments, full) = match function {
        "rgb" | "rgba" => (arguments, 255.0),
        _ => (arguments.strip_prefix("srgb ")?, 1.0),
    };
    let numbers = arguments.split([' ', ',', '/']).filter(|word| !word.is_empty()).map(|word| word.parse().ok());
    let numbers: Vec<f64> = numbers.collect::<Option<_>>()?;
    let hex = numbers.get(..3)?.iter().map(|channel| format!("{:02x}", (channel / full * 255.0).round() as u8));
    Some((format!("#{}", hex.collect::<String>()), numbers.get(3).copied().unwrap_or(1.0)))
}
