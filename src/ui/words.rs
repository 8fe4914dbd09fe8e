//! Interface text, from a file of `key = template` lines. `docs/architecture.md` explains the templates.

use crate::lab::template::{Values, fill};
use yew::{Html, html};

/// A template filled in as plain text: `text!(words, "key", name = value)`.
macro_rules! text {
    ($words:expr, $key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $words.text($key, &[$((stringify!($name), &$value)),*])
    };
}

/// The same, with the template's marked phrases coloured.
macro_rules! say {
    ($words:expr, $key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $words.html($key, &[$((stringify!($name), &$value)),*])
    };
}

pub struct Words {
    templates: Vec<(String, String)>,
}

/// A page has each language once.
impl PartialEq for Words {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Words {
    pub fn parse(file: &str) -> Self {
        let entries = file.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='));
        Self {
            templates: entries.map(|(key, text)| (key.trim_ascii().to_owned(), text.trim_ascii().to_owned())).collect(),
        }
    }

    pub(super) fn find(&self, key: &str) -> Option<&str> {
        self.templates.iter().find(|(name, _)| name == key).map(|(_, template)| template.as_str())
    }

    fn template<'a>(&'a self, key: &'a str) -> &'a str {
        self.find(key).unwrap_or(key)
    }

    #[inline(never)]
    pub fn text(&self, key: &str, values: Values) -> String {
        phrases(self.template(key)).map(|(_, phrase)| fill(phrase, values)).collect()
    }

    /// Values are filled in after the template is cut into phrases, so nothing in a value can act as markup.
    #[inline(never)]
    pub fn html(&self, key: &str, values: Values) -> Html {
        let draw = |(class, phrase): (Option<&str>, &str)| match class {
            Some(class) => html!(<b class={class.to_owned()}>{fill(phrase, values)}</b>),
            None => fill(phrase, values).into(),
        };
        phrases(self.template(key)).map(draw).collect()
    }
}

/// Plain and marked phrases in turn. A marked one is written `[class|phrase]`.
fn phrases(template: &str) -> impl Iterator<Item = (Option<&str>, &str)> {
    let parts = template.split(['[', ']']).filter(|part| !part.is_empty());
    parts.map(|part| part.split_once('|').map_or((None, part), |(class, phrase)| (Some(class), phrase)))
}
