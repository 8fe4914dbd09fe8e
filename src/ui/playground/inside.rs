//! "Inside Redis": a figure's algorithm in a few lines, lit beat by beat, and the Rust that really runs.

use crate::scene::story::{Beat, Listing};
use crate::ui::Cx;
use crate::ui::controls::{element, span};
use yew::prelude::*;

macro_rules! sources {
    ($($path:literal),*) => {
        [$(($path, include_str!(concat!("../../engine/", $path)))),*]
    };
}

const SOURCES: [(&str, &str); 6] = sources![
    "expire/lazy.rs",
    "expire/active.rs",
    "expire/fields/ordered.rs",
    "expire/fields/sampled.rs",
    "evict/pass.rs",
    "evict/lfu.rs"
];

pub fn panel(cx: Cx, listing: &Listing, beat: &Beat) -> Html {
    let (words, version) = (cx.words, cx.node().server().version());
    let line = |(index, &(depth, key)): (usize, &(usize, &str))| {
        let value = beat.values.iter().find(|(line, _)| *line == index).map(|(_, value)| span("value", value));
        html!(<li aria-current={(beat.lit == Some(index)).then_some("step")}>{span("", "  ".repeat(depth) + &text!(words, key))}{value}</li>)
    };
    let file = (listing.source)(version);
    let title = text!(words, "inside.title", product = version.title().split(' ').next().unwrap_or_default());
    let source = SOURCES.iter().find(|(path, _)| *path == file).map_or("", |(_, source)| source);
    let path = format!("src/engine/{file}");
    html! {
        <section class="inside" aria-label={title.clone()}>
            <div class="row">{element("b", "", title.clone().into())}{element("code", "muted", (listing.function)(version).into())}</div>
            <ol class="code">{for listing.lines.iter().enumerate().map(line)}</ol>
            <button type="button" class="quiet" popovertarget="rust-source">{text!(words, "inside.read")}</button>
            <div id="rust-source" class="source" popover="auto" role="dialog" aria-label={path.clone()}>
                <div class="row">
                    {element("code", "", path.into())}
                    <button type="button" popovertarget="rust-source" popovertargetaction="hide">{text!(words, "dialog.close")}</button>
                </div>
                <pre class="code" tabindex="0">{for source.lines().map(source_line)}</pre>
            </div>
        </section>
    }
}

fn source_line(line: &str) -> Html {
    span(if line.trim_start().starts_with("//") { "comment" } else { "" }, format!("{line}\n"))
}
