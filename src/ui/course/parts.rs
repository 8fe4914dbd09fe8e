//! A lesson's words as elements, and the small pieces that every page of the course is drawn from.

use crate::course::{Element, Node};
use crate::ui::Words;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use yew::prelude::*;

/// What drawing needs. Changing language is drawing again with another of these.
#[derive(Clone, PartialEq)]
pub struct Voice {
    pub words: Rc<Words>,
    /// The language of the lessons, which is English if they do not have the interface's.
    pub lang: String,
    /// In an embed, the address of the site's page. Links then open there, in a new tab.
    pub home: Option<String>,
}

/// The keys of the hints, myths and other folded parts that are open.
#[derive(Default, PartialEq)]
pub struct Opened(RefCell<BTreeSet<String>>);

pub struct Folds {
    pub opened: Rc<Opened>,
    pub redraw: Callback<()>,
}

impl Folds {
    pub fn is_open(&self, key: &str) -> bool {
        self.opened.0.borrow().contains(key)
    }

    pub fn close_all(&self) {
        self.opened.0.take();
    }

    pub fn toggler<Event>(&self, key: &str) -> Callback<Event> {
        let (opened, redraw, key) = (self.opened.clone(), self.redraw.clone(), key.to_owned());
        Callback::from(move |_| {
            if !opened.0.borrow_mut().remove(&key) {
                opened.0.borrow_mut().insert(key.clone());
            }
            redraw.emit(());
        })
    }

    /// A button that opens and closes the part with that key.
    pub fn button(&self, key: &str, class: &'static str, label: String) -> Html {
        let is_open = self.is_open(key).to_string();
        html!(<button type="button" name={key.to_owned()} {class} aria-expanded={is_open} onclick={self.toggler(key)}>{label}</button>)
    }
}

/// Its name is the same in every language.
pub fn action(
    name: impl Into<String>,
    class: &'static str,
    onclick: Callback<MouseEvent>,
    label: impl Into<Html>,
) -> Html {
    html!(<button type="button" name={name.into()} {class} {onclick}>{label.into()}</button>)
}

/// A part that is left out still takes a place in its list, so that its neighbours keep their elements and the focus.
pub fn when(is_shown: bool, draw: impl FnOnce() -> Html) -> Html {
    if is_shown { draw() } else { Html::default() }
}

/// A tick or a cross, with words for those who cannot see it.
pub fn mark(is_good: bool, meaning: String) -> Html {
    let (class, sign) = if is_good { ("sign good", "✓") } else { ("sign bad", "✗") };
    html!(<span {class} role="img" aria-label={meaning}>{sign}</span>)
}

pub fn progress_bar(share: f64, label: String) -> Html {
    html!(<progress max="100" value={((share * 100.0) as u32).to_string()} aria-label={label} />)
}

impl Voice {
    pub fn link(&self, href: &str, class: &'static str, label: impl Into<Html>) -> Html {
        let home = self.home.as_deref().filter(|_| href.starts_with('#'));
        let is_away = home.is_some() || !href.starts_with('#');
        let href = format!("{}{href}", home.unwrap_or_default());
        html!(<a {href} {class} target={is_away.then_some("_blank")} rel={is_away.then_some("noopener")}>{label.into()}</a>)
    }

    pub fn lesson_link(&self, id: &str, class: &'static str, label: impl Into<Html>) -> Html {
        self.link(&format!("#/learn/{id}"), class, label)
    }

    fn render(&self, nodes: &[Node]) -> Html {
        let draw = |Element { tag, class, href, children }: &Element| match (tag.as_str(), href) {
            (_, Some(href)) => self.link(href, "", self.render(children)),
            ("br", _) => html!(<br />),
            // A table's empty corner heads nothing.
            ("th", _) if children.is_empty() => html!(<td></td>),
            // A wide table scrolls by itself, so the keyboard must reach it.
            ("table", _) => html!(<div class="scroller" tabindex="0"><table>{self.render(children)}</table></div>),
            _ => html!(<@{tag.clone()} class={class.clone()}>{self.render(children)}</@>),
        };
        let node = |node: &Node| match node {
            Node::Text(text) => text.into(),
            Node::Element(element) => draw(element),
        };
        nodes.iter().map(node).collect()
    }

    pub fn prose(&self, nodes: &[Node], class: &'static str) -> Html {
        when(!nodes.is_empty(), || html!(<div class={classes!("prose", class)}>{self.render(nodes)}</div>))
    }

    /// The first paragraph's contents, for a button or a line.
    pub fn label(&self, nodes: &[Node]) -> Html {
        match nodes.first() {
            Some(Node::Element(paragraph)) => self.render(&paragraph.children),
            _ => self.render(nodes),
        }
    }
}
