//! An unseen slider over a chart, so that a mouse, a finger and the arrow keys can all point at a moment.

use crate::scene::picture::Probe;
use crate::session::Action;
use crate::ui::Cx;
use crate::ui::transport::Scrubber;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

impl Cx<'_> {
    pub(super) fn probe(self, &Probe { stops, at, ref reading }: &Probe) -> Html {
        let (store, hovered) = (self.store.clone(), self.store.clone());
        let oninput = move |event: InputEvent| {
            let stop = event.target_unchecked_into::<HtmlInputElement>().value_as_number();
            store.dispatch(Action::Point(Some(stop as usize)));
        };
        let onmousemove = move |event: MouseEvent| {
            let width = event.target_unchecked_into::<Element>().client_width().max(1);
            hovered.dispatch(Action::Point(Some((stops * f64::from(event.offset_x()) / f64::from(width)) as usize)));
        };
        let (onmouseout, label) = (self.store.sender(Action::Point(None)), text!(self.words, "chart.pointer"));
        let left = self.store.clone();
        let onfocusout = move |_| left.dispatch(Action::Point(None));
        html! {
            <div class="probe" {onmousemove} {onmouseout} {onfocusout}>
                <Scrubber stop={at} last={(stops.round() as usize).max(1) - 1} {label} time={reading.clone()} {oninput} />
            </div>
        }
    }
}
