//! Measuring the room that a scene has, since it is laid out for a width and not shrunk to it.

use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

/// The size of type, in pixels, that scenes are laid out for.
const USUAL_EM: f64 = 13.0;
/// Below this even the narrow layout has no room, and is shrunk after all.
const LEAST_WIDTH: f64 = 270.0;
const WIDTH_UNTIL_MEASURED: f64 = 660.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    /// In the scene's own pixels.
    pub width: f64,
    pub scale: f64,
    pub is_measured: bool,
}

/// `ruler` is an element as wide as the stage and 1em high. Its size does not depend on what is drawn.
#[hook]
pub fn use_room(ruler: &NodeRef) -> Room {
    let room = use_state_eq(|| Room { width: WIDTH_UNTIL_MEASURED, scale: 1.0, is_measured: false });
    let setter = room.setter();
    use_effect_with(ruler.clone(), move |ruler| {
        let watch = |ruler: Element| {
            let measured = ruler.clone();
            let measure = move || {
                let size = measured.get_bounding_client_rect();
                if size.width() > 0.0 && size.height() > 0.0 {
                    let width = (size.width() * USUAL_EM / size.height()).floor().max(LEAST_WIDTH);
                    setter.set(Room { width, scale: size.width() / width, is_measured: true });
                }
            };
            let listener = Closure::<dyn Fn()>::new(measure);
            let observer = ResizeObserver::new(listener.as_ref().unchecked_ref()).ok()?;
            observer.observe(&ruler);
            Some((observer, listener))
        };
        let watching = ruler.cast().and_then(watch);
        move || watching.into_iter().for_each(|(observer, _)| observer.disconnect())
    });
    *room
}
