//! The one renderer. It draws any picture as SVG, and glides to it from whatever was on the screen.

use crate::engine::Bytes;
use crate::scene::mark::Mark;
use crate::scene::picture::Picture;
use crate::scene::svg::{self, px};
use crate::scene::{motion, units};
use crate::ui::store::real_ms;
use std::rc::Rc;
use yew::prelude::*;
use yew::virtual_dom::VTag;

/// While time flows, only a key's coming or going is animated, and briefly.
const FLOWING_MS: f64 = 300.0;
/// The rest are in the table under More.
const FACTS_SPOKEN: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    None,
    Glide {
        ms: f64,
    },
    /// The picture changes on every frame anyway.
    Flow,
}

#[derive(PartialEq, Properties)]
pub struct StageProps {
    pub picture: Rc<Picture>,
    pub motion: Motion,
    /// Screen pixels for each of the picture's.
    pub scale: f64,
    pub onselect: Callback<Bytes>,
}

#[derive(Default)]
struct Glide {
    from: Vec<Mark>,
    to: Rc<Picture>,
    began_ms: f64,
    lasts_ms: f64,
}

impl Glide {
    fn progress(&self, now_ms: f64) -> f64 {
        if self.lasts_ms > 0.0 { (now_ms - self.began_ms) / self.lasts_ms } else { 1.0 }
    }

    fn marks(&self, now_ms: f64) -> Vec<Mark> {
        motion::between(&self.from, &self.to, self.progress(now_ms))
    }

    fn head_for(&mut self, picture: &Rc<Picture>, motion: Motion, now_ms: f64) {
        let has_same_marks = || self.to.marks.iter().map(|mark| &mark.id).eq(picture.marks.iter().map(|mark| &mark.id));
        let lasts_ms = match motion {
            _ if self.to.width != picture.width => Some(0.0),
            Motion::None => Some(0.0),
            Motion::Flow if picture.moves_with_time => Some(0.0),
            _ if self.to == *picture => None,
            Motion::Glide { ms } => Some(ms),
            Motion::Flow => (self.progress(now_ms) >= 1.0 && !has_same_marks()).then_some(FLOWING_MS),
        };
        if let Some(lasts_ms) = lasts_ms {
            self.from = if lasts_ms > 0.0 { self.marks(now_ms) } else { Vec::new() };
            self.from.retain(|mark| mark.opacity > 0.0 || picture.marks.iter().any(|next| next.id == mark.id));
            (self.began_ms, self.lasts_ms) = (now_ms, lasts_ms);
        }
        self.to = picture.clone();
    }
}

#[component]
pub fn Stage(props: &StageProps) -> Html {
    let (glide, redraw, now_ms) = (use_mut_ref(Glide::default), use_force_update(), real_ms());
    let mut glide = glide.borrow_mut();
    if !Rc::ptr_eq(&glide.to, &props.picture) {
        glide.head_for(&props.picture, props.motion, now_ms);
    }
    let next_frame =
        (glide.progress(now_ms) < 1.0).then(|| gloo_render::request_animation_frame(move |_| redraw.force_update()));
    *use_mut_ref(|| None).borrow_mut() = next_frame;

    let Picture { width, height, facts, .. } = &*props.picture;
    let spoken: Vec<String> = facts.iter().take(FACTS_SPOKEN).map(|(name, fact)| format!("{name}: {fact}")).collect();
    let draw = |mark: Mark| html!(<Drawn key={mark.id.clone()} mark={mark.clone()} onselect={&props.onselect} />);
    html! {
        <svg class="marks" part="stage" role="img" aria-label={spoken.join(". ")} aria-hidden={spoken.is_empty().then_some("true")}
            viewBox={format!("0 0 {} {}", px(*width), px(*height))} height={px(height * props.scale)}>
            {glide.marks(now_ms).into_iter().map(draw).collect::<Html>()}
        </svg>
    }
}

#[derive(PartialEq, Properties)]
struct DrawnProps {
    mark: Mark,
    onselect: Callback<Bytes>,
}

/// A component, so that a frame costs nothing for a mark that stands still.
#[component]
fn Drawn(DrawnProps { mark, onselect }: &DrawnProps) -> Html {
    let element = |part: svg::Element| {
        let mut tag = VTag::new(part.tag);
        for (name, value) in part.attributes {
            tag.add_attribute(name, value);
        }
        if !part.text.is_empty() {
            tag.add_child(part.text.into());
        }
        Html::from(tag)
    };
    let place = format!("translate({} {})", px(mark.at.0), px(mark.at.1));
    let opacity = (mark.opacity < 1.0).then(|| format!("{}%", px(mark.opacity * 100.0)));
    let onclick = mark.key.clone().map(|key| onselect.reform(move |_| key.clone()));
    html! {
        <g class={mark.class} transform={place} {opacity} data-key={mark.key.as_deref().map(units::name)} {onclick}>
            {svg::elements(mark).into_iter().map(element).collect::<Html>()}
        </g>
    }
}
