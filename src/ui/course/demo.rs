//! A block's own lines, run on an empty server when the reader asks: a myth's test, or an answer's "See it happen".

use super::parts::{Folds, Voice, when};
use crate::course::check::Said;
use crate::course::{Demo, Item, Lesson, Word, excerpt, plain_text};
use crate::engine::Reply;
use crate::lab::{Options, cli};
use crate::scene::units::count;
use crate::ui::Words;
use crate::ui::controls::{div, element, group, span};
use std::rc::Rc;
use web_sys::js_sys::encode_uri_component;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
struct TranscriptProps {
    words: Rc<Words>,
    seed: i64,
    lines: Vec<String>,
    /// The checks and the prose, which name the fields of a report that matter.
    topics: String,
}

/// A component, so that the lines run when it opens and not each time the page is drawn.
#[component]
fn Transcript(TranscriptProps { words, seed, lines, topics }: &TranscriptProps) -> Html {
    let exchange = |Said { line, answer }: &Said| {
        let shown: Vec<_> = answer.replies.iter().map(|(reply, _)| excerpt(&cli::print(reply), topics)).collect();
        let is_brief = shown.len() <= 1 && !shown.concat().contains('\n');
        let reply = |((reply, times), text): (&(Reply, u64), String)| {
            let repeats = when(*times > 1, || span("times", text!(words, "console.times", n = count(*times))));
            group("samp", if reply.error().is_some() { "refused" } else { "" }, vec![text.into(), repeats])
        };
        div(
            if is_brief { "brief" } else { "" },
            [div("sent", [line.into()]), answer.replies.iter().zip(shown).map(reply).collect()],
        )
    };
    let exchanges: Html = Demo::new(*seed, lines).said.iter().map(exchange).collect();
    html!(<div class="transcript" role="group" aria-label={text!(words, "demo.transcript")}>{exchanges}</div>)
}

pub fn transcript(voice: &Voice, lesson: &Lesson, block: &Item) -> Html {
    let checks = block.items.iter().filter(|item| item.word != Word::Do).map(|item| item.text.clone());
    let topics: Vec<_> = checks.chain([plain_text(lesson.words(&(block.key() + "/after")))]).collect();
    html!(<Transcript words={voice.words.clone()} seed={lesson.seed()} lines={block.lines()} topics={topics.join(" ")} />)
}

pub fn links(voice: &Voice, lesson: &Lesson, block: &Item) -> Html {
    let script = format!(
        "# keyspace-lab v=1 seed={} start={}\n{}",
        lesson.seed(),
        Options::default().start_ms,
        block.lines().join("\n")
    );
    let figure: String =
        block.all(Word::Figures).map(|figure| format!("&figure={}", encode_uri_component(&figure.text))).collect();
    let playground = format!("#/playground?v=1{figure}&script={}", encode_uri_component(&script));
    let lessons = block.all(Word::Lesson).map(|id| voice.lesson_link(&id.text, "", text!(voice.words, "demo.lesson")));
    div("onward", [voice.link(&playground, "", text!(voice.words, "demo.playground")), lessons.collect()])
}

pub fn myth(voice: &Voice, lesson: &Lesson, myth: &Item, folds: &Folds) -> Html {
    let key = myth.key();
    let truth = || voice.prose(lesson.words(&format!("{key}/after")), "");
    let parts = vec![
        element("p", "kicker", text!(voice.words, "myth.heard").into()),
        voice.prose(lesson.words(&key), "claim"),
        div("controls", [folds.button(&key, "", text!(voice.words, "myth.run"))]),
        when(folds.is_open(&key), || {
            [transcript(voice, lesson, myth), truth(), links(voice, lesson, myth)].into_iter().collect()
        }),
    ];
    group("section", "tile myth", parts)
}
