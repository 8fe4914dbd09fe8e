//! Asks the page's own stylesheet how a mark looks, by putting an empty one where nobody sees it.

use crate::session::Figure;
use crate::share::ink::{Selector, Stylesheet};
use web_sys::Element;
use yew::prelude::*;

/// An empty stage, inside the boxes that a real one has.
pub fn empty_stage(figure: Figure, node: &NodeRef) -> Html {
    html! {
        <div hidden=true>
            <div class="scene" data-figure={figure.name}><div class="theatre"><svg ref={node} class="marks" /></div></div>
        </div>
    }
}

pub struct Swatch(pub Element);

fn computed(element: &Element, properties: &[&str]) -> Option<Vec<String>> {
    let style = web_sys::window()?.get_computed_style(element).ok()??;
    properties.iter().map(|name| style.get_property_value(name).ok()).collect()
}

impl Swatch {
    fn add(&self, parent: &Element, tag: &str, class: &str) -> Option<Element> {
        let child = self.0.owner_document()?.create_element_ns(self.0.namespace_uri().as_deref(), tag).ok()?;
        child.set_attribute("class", class).ok()?;
        parent.append_child(&child).ok().map(|_| child)
    }
}

impl Stylesheet for Swatch {
    fn background(&self) -> String {
        let dialog = self.0.closest(".lab").ok().flatten();
        dialog.and_then(|dialog| computed(&dialog, &["background-color"])?.pop()).unwrap_or_default()
    }

    fn values(&self, Selector { mark, tag, class }: &Selector, properties: &[&'static str]) -> Vec<String> {
        let Some(group) = self.add(&self.0, "g", mark) else { return Vec::new() };
        let part = if *tag == "g" { Some(group.clone()) } else { self.add(&group, tag, class) };
        let values = part.and_then(|part| computed(&part, properties));
        group.remove();
        values.unwrap_or_default()
    }
}
