//! The timeline as CSV: every series over the stretch on show, and the lines that were run.

use super::strips::KINDS;
use crate::lab::privacy::{StandIns, passwords};
use crate::scene::chart::series;
use crate::scene::timeline::acts;
use crate::scene::units::decimal;
use crate::sim::{Series, Window};
use crate::ui::{Cx, Session};
use web_sys::Element;
use web_sys::js_sys::encode_uri_component;
use yew::prelude::*;

/// The file is made on the click, just before the browser follows the link.
pub fn link(cx: Cx, window: Window) -> Html {
    let (store, node) = (cx.store.clone(), cx.node().index());
    let onclick = Callback::from(move |event: MouseEvent| {
        let address = String::from(encode_uri_component(&csv(&store.session(), node, window)));
        // The byte order mark tells a spreadsheet that this is UTF-8.
        let address = "data:text/csv;charset=utf-8,%EF%BB%BF".to_owned() + &address;
        let _ = event.target_unchecked_into::<Element>().set_attribute("href", &address);
    });
    html!(<a class="export" href="data:," download="keyspace-lab.csv" {onclick}>{text!(cx.words, "timeline.export")}</a>)
}

fn csv(session: &Session, node: usize, window: Window) -> String {
    let shown = session.world().at(node);
    let start_us = shown.metrics().start_us();
    let mut rows = vec!["seconds".to_owned()];
    for bucket in 1..=window.buckets {
        rows.push(decimal((window.edge_us(bucket) - start_us) as f64 / 1e6, 3));
    }
    let mut add_column = |series: Series, name: &str, unit: &str, decimals: u32| {
        rows[0] += &format!(",{name}{unit}");
        for (bucket, &value) in shown.series(series, &window).iter().enumerate() {
            rows[bucket + 1].push(',');
            if !value.is_nan() {
                rows[bucket + 1] += &decimal(value, decimals);
            }
        }
    };
    for (series, name) in series::ALL {
        let (unit, decimals) = match series {
            Series::Keys | Series::Dead | Series::Queue => ("", 0),
            Series::Memory => (" (bytes)", 0),
            Series::Rss => (" (modelled bytes)", 0),
            Series::Latency | Series::Worst => (" (modelled us)", 0),
            Series::HitRatio => ("", 4),
            _ => (" (per second)", 3),
        };
        add_column(series, name, unit, decimals);
    }
    for (series, _, name) in KINDS {
        add_column(series, name, " (modelled share of the thread)", 5);
    }
    let stand_ins = StandIns::new([session.whole_script().to_string().as_str()]);
    let mut file = rows[0].clone() + ",lines\r\n";
    for bucket in 0..window.buckets {
        file += &rows[bucket + 1];
        file += ",\"";
        let mut separator = "";
        for entry in acts(session, window) {
            if window.bucket_at(entry.now_us) == bucket {
                file += std::mem::replace(&mut separator, "\n");
                push_as_text(&mut file, &shareable(&entry.line, &stand_ins));
            }
        }
        file += "\"\r\n";
    }
    file
}

fn shareable(line: &str, stand_ins: &StandIns) -> String {
    // The console cuts a long line short, and a part of a value has no stand-in.
    let is_cut = line.ends_with('…') && !stand_ins.is_empty();
    let line = if is_cut { format!("{} …", line.split(' ').next().unwrap_or_default()) } else { line.to_owned() };
    stand_ins.text(&passwords::hide_in_script(&line))
}

/// Puts an apostrophe before whatever would open a formula at the start of a cell. That includes the cells that a
/// spreadsheet set to split at semicolons or tabs would see.
fn push_as_text(file: &mut String, line: &str) {
    let mut may_start_cell = true;
    for letter in line.chars() {
        if may_start_cell && matches!(letter, '=' | '+' | '-' | '@') {
            file.push('\'');
        }
        if letter == '"' {
            file.push('"');
        }
        file.push(letter);
        may_start_cell = matches!(letter, ';' | '\t' | '\r' | '\n') || (may_start_cell && matches!(letter, ' ' | '"'));
    }
}
