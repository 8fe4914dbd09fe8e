//! The buttons GIF, PNG and SVG, and the work behind them.

use super::Shared;
use super::host::{GifWriter, Order, describe};
use super::swatch::{Swatch, empty_stage};
use super::task::{Leash, Task};
use crate::scene::Look;
use crate::scene::story::Story;
use crate::session::{Figure, Session};
use crate::share::film::{Camera, Film};
use crate::share::frame::{Frames, STAGE_WIDTH};
use crate::share::rehearsal::{Rehearsal, Stopped};
use crate::ui::Cx;
use crate::ui::controls::{element, group};
use crate::ui::dialog::button;
use crate::ui::figures;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Gif,
    Png,
    Svg,
}

const FORMATS: [(Format, &str); 3] = [(Format::Gif, "GIF"), (Format::Png, "PNG"), (Format::Svg, "SVG")];

/// With no reason, it was stopped.
struct Failure(Option<String>);

impl From<Stopped> for Failure {
    fn from(_: Stopped) -> Self {
        Self(None)
    }
}

impl From<JsValue> for Failure {
    fn from(error: JsValue) -> Self {
        Self(Some(describe(&error)))
    }
}

struct Lens<'a> {
    shared: &'a Shared,
    figure: Figure,
    layers: Vec<String>,
}

impl Camera for Lens<'_> {
    fn story<'a>(&'a self, session: &'a Session) -> Story<'a> {
        let cx = Cx { session, store: &self.shared.store, words: &self.shared.words, held_to: None };
        let look = Look { width: STAGE_WIDTH, layers: &self.layers, ..cx.look() };
        let mut story = cx.story(self.figure, &figures::row(self.figure).teller, look);
        story.action.1 = cx.routed(self.figure, story.action.1);
        story
    }
}

#[derive(PartialEq, Properties)]
pub struct PicturesProps {
    pub shared: Rc<Shared>,
    pub order: Order,
}

#[component]
pub fn Pictures(PicturesProps { shared, order }: &PicturesProps) -> Html {
    let (task, stage, progress, problem) =
        (use_mut_ref(|| None), use_node_ref(), use_state_eq(|| None), use_state_eq(String::new));
    let stop = {
        let (task, progress) = (task.clone(), progress.setter());
        move || {
            task.take();
            progress.set(None);
        }
    };
    // A picture that began with the real data must not arrive after the author has said no to it.
    let on_change = stop.clone();
    use_effect_with(order.is_real, move |_| on_change);

    let (words, figure) = (&*shared.words, shared.opening(false).figure);
    let export = |(format, label): (Format, &str)| {
        let (shared, order, task, stage) = (shared.clone(), order.clone(), task.clone(), stage.clone());
        let (progress, problem) = (progress.setter(), problem.setter());
        button("", label.to_owned(), move || {
            let Some(swatch) = stage.cast().map(Swatch) else { return };
            let (shared, order, progress, problem) = (shared.clone(), order.clone(), progress.clone(), problem.clone());
            problem.set(String::new());
            task.replace(Some(Task::spawn(async move |leash| {
                let made = make(&shared, &order, format, &swatch, &leash, |share| progress.set(Some(share))).await;
                if leash.is_held() {
                    progress.set(None);
                }
                if let Err(Failure(Some(reason))) = made {
                    problem.set(text!(shared.words, "share.no_picture", reason = reason));
                }
            })));
        })
    };
    let (host, is_real) = (shared.clone(), order.is_real);
    let mut buttons: Vec<_> = FORMATS.into_iter().map(export).collect();
    buttons.push(button("", text!(words, "share.save"), move || host.host.save_script(is_real)));
    let working = progress.map(|share: f64| {
        let bar = html!(<progress value={share.to_string()} aria-label={text!(words, "share.drawing")} />);
        group("div", "controls", vec![bar, button("", text!(words, "transport.stop"), stop)])
    });
    html! {
        <div class="column">
            {element("h3", "", say!(words, "share.as_file"))}
            {element("p", "muted", say!(words, "share.files.about"))}
            {group("div", "controls", buttons)}
            {working.unwrap_or_default()}
            <p class="warning" role="alert">{&*problem}</p>
            {empty_stage(figure, &stage)}
        </div>
    }
}

async fn make(
    shared: &Shared,
    order: &Order,
    format: Format,
    swatch: &Swatch,
    leash: &Leash,
    report: impl Fn(f64),
) -> Result<(), Failure> {
    let (plan, host) = (order.edits.plan(shared.opening(order.is_real)), &shared.host);
    let figure = plan.opening.figure;
    let lens = Lens { shared, figure, layers: order.edits.layers() };
    let pause = async |share: f64| leash.pause(|| report(share)).await;
    let run = Rehearsal::open(plan, &pause).await?;
    let film = if format == Format::Gif { Film::shoot(run, &lens).await? } else { Film::still(&run, &lens) };

    let (credit, name) = (text!(shared.words, "share.credit"), format!("keyspace-lab-{}", figure.name));
    let (mut frames, cuts) = (Frames::new(&film, swatch, &credit), film.cuts());
    match format {
        Format::Svg => host.save_svg(&name, &frames.draw(cuts[0])),
        Format::Png => host.save_png(&name, &frames.draw(cuts[0])).await?,
        Format::Gif => {
            let gif: GifWriter = host.begin_gif().await?.unchecked_into();
            for (nth, cut) in cuts.iter().enumerate() {
                pause(nth as f64 / cuts.len() as f64).await?;
                gif.add(&frames.draw(*cut), cut.ms)?;
            }
            gif.save(&name);
        }
    }
    Ok(())
}
