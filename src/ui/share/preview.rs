//! The real element, at the width of a column or a phone, and what is wrong with its snippet.

use super::Shared;
use super::host::{Order, describe};
use super::task::Task;
use crate::share::rehearsal::{Rehearsal, Review};
use crate::ui::controls::element;
use crate::ui::dialog::radio;
use std::rc::Rc;
use std::time::Duration;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use yew::platform::time::sleep;
use yew::prelude::*;

/// An edit may run the whole script again, so it waits for a gap in the typing.
const TYPING_GAP: Duration = Duration::from_millis(150);
/// A narrower window cannot show a whole column.
const ROOM_FOR_A_COLUMN: &str = "(width >= 780px)";

#[derive(PartialEq, Properties)]
pub struct PreviewProps {
    pub shared: Rc<Shared>,
    pub order: Order,
    pub onheight: Callback<u32>,
}

#[component]
pub fn Preview(PreviewProps { shared, order, onheight }: &PreviewProps) -> Html {
    let (holder, review, failure) = (use_node_ref(), use_state_eq(Review::default), use_state_eq(String::new));
    let is_phone = use_state_eq(|| {
        let query = web_sys::window().and_then(|window| window.match_media(ROOM_FOR_A_COLUMN).ok()?);
        !query.is_some_and(|query| query.matches())
    });
    use_height(&holder, onheight.clone());
    let (given, node, set_failure) = (shared.clone(), holder.clone(), failure.setter());
    use_effect_with(order.clone(), move |order| {
        let order = order.to_js();
        let task = Task::spawn(async move |leash| {
            sleep(TYPING_GAP).await;
            let Some(holder) = node.cast().filter(|_| leash.is_held()) else { return };
            let shown = given.host.preview(holder, order).await;
            set_failure.set(shown.err().map(|error| describe(&error)).unwrap_or_default());
        });
        move || drop(task)
    });
    let set_review = review.setter();
    let plan = order.edits.plan(shared.opening(order.is_real));
    use_effect_with((plan.opening.text.clone(), plan.steps.len()), move |_| {
        let task = Task::spawn(async move |leash| {
            set_review.set(Review::default());
            if let Ok(run) = Rehearsal::open(plan, async |_| leash.pause(|| ()).await).await
                && let Ok(review) = run.review().await
                && leash.is_held()
            {
                set_review.set(review);
            }
        });
        move || drop(task)
    });

    let words = &*shared.words;
    let width = |(key, is_narrow): (&str, bool)| {
        let choice = is_phone.setter();
        radio("width", text!(words, key), *is_phone == is_narrow, move || choice.set(is_narrow))
    };
    let failed_step = |(number, error): &(usize, String)| {
        element("p", "warning", say!(words, "share.failed_step", n = number, error = error))
    };
    html! {
        <section class="preview column" aria-label={text!(words, "share.preview")}>
            <div class="controls" role="radiogroup" aria-label={text!(words, "share.preview")}>
                {element("b", "", say!(words, "share.preview"))}
                {[("share.column", false), ("share.phone", true)].map(width).into_iter().collect::<Html>()}
            </div>
            <div class="paper"><div ref={holder} class={if *is_phone { "phone-wide" } else { "column-wide" }} /></div>
            <div class="column" role="status">
                <p class="warning">{&*failure}</p>
                <p class="warning report">{review.report.clone()}</p>
                {review.failed_steps.iter().map(failed_step).collect::<Html>()}
            </div>
        </section>
    }
}

/// Reports the height of the element in `holder`, once that is drawn.
#[hook]
fn use_height(holder: &NodeRef, onheight: Callback<u32>) {
    use_effect_with(holder.clone(), move |holder| {
        let watch = |holder: Element| {
            let measured = holder.clone();
            let listener = Closure::<dyn Fn()>::new(move || {
                if measured.first_element_child().is_some_and(|element| element.has_attribute("ready")) {
                    onheight.emit(measured.get_bounding_client_rect().height().ceil() as u32);
                }
            });
            let observer = ResizeObserver::new(listener.as_ref().unchecked_ref()).ok()?;
            observer.observe(&holder);
            Some((observer, listener))
        };
        let watching = holder.cast().and_then(watch);
        move || watching.into_iter().for_each(|(observer, _)| observer.disconnect())
    });
}
