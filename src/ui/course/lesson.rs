//! A lesson on show: its words and steps beside the bench, which has the live figure and the console.

use super::page::Page;
use super::parts::{Folds, Voice, action, progress_bar, when};
use super::steps::heading_of;
use super::{Attempt, demo, number_of};
use crate::course::{Play, Summary, Word, plain_text};
use crate::session::{Entry, Session};
use crate::ui::controls::{div, element, group};
use crate::ui::{Playground, Words};
use gloo_render::request_animation_frame;
use std::rc::Rc;
use web_sys::js_sys::Math;
use yew::prelude::*;

const LINES_IN_A_LOW_CONSOLE: usize = 5;

#[derive(PartialEq, Properties)]
pub struct LessonProps {
    pub voice: Voice,
    pub attempt: Rc<Attempt>,
    pub index: Vec<Summary>,
    /// It was finished on an earlier visit.
    pub was_finished: bool,
    /// Asks for a new attempt with this seed.
    pub restart: Callback<i64>,
}

/// What drawing the lesson's words needs.
pub(super) struct Guide<'a> {
    pub voice: &'a Voice,
    pub words: &'a Words,
    pub attempt: &'a Rc<Attempt>,
    pub play: &'a Play,
    pub session: &'a Session,
    pub folds: Folds,
    page: Page,
}

#[component]
pub fn LessonPage(props: &LessonProps) -> Html {
    let LessonProps { voice, attempt, .. } = props;
    let (page, handle) = (Page(use_node_ref()), use_force_update());
    attempt.redraw.replace(Callback::from(move |()| handle.force_update()));
    let (play, session, words) = (attempt.play(), attempt.store.session(), &*voice.words);
    let guide =
        Guide { voice, words, attempt, play: &play, session: &session, folds: attempt.folds(), page: page.clone() };

    // A control that goes while it has the focus hands it to the current step.
    let (focused, had_focus) = (page.clone(), page.find(".guide :focus").is_some());
    use_effect(move || {
        if had_focus && focused.find(".guide :focus").is_none() {
            focused.focus_current();
        }
    });
    let position = (play.current().map(|step| step.line), play.slip().is_some(), session.is_presenting);
    let first_position = *use_memo((), |()| position);
    let has_moved = use_mut_ref(|| false);
    *has_moved.borrow_mut() |= position != first_position;
    let (followed, is_following) = (page.clone(), *has_moved.borrow());
    use_effect_with(position, move |&(.., is_presenting)| {
        let frame = is_following.then(|| request_animation_frame(move |_| followed.follow(is_presenting)));
        move || drop(frame)
    });

    // Where the words are above the bench rather than beside it, this keeps the current step in sight.
    let (heading, step) = match (play.current(), play.slip()) {
        (_, Some(slip)) => ("slip.title", guide.what_happened(slip)),
        (Some(step), _) => {
            (heading_of(step), plain_text(play.lesson.words(&step.key()).get(..1).unwrap_or_default()).into())
        }
        (None, _) => ("step.done", text!(words, "lesson.finished").into()),
    };
    let reminder: Html = [element("strong", "", text!(words, heading).into()), " ".into(), step].into_iter().collect();
    let shown = page.clone();
    let is_incident = play.lesson.has(Word::App);
    // An incident is solved by reading reports such as INFO's, so the first of those turns the switch on.
    let is_report =
        |entry: &Entry| entry.replies.iter().any(|reply| reply.text.lines().count() > LINES_IN_A_LOW_CONSOLE);
    let is_investigating = is_incident && play.current().is_some_and(|step| step.word != Word::App);
    let is_tall = guide.folds.is_open("console") != (is_investigating && session.page.log.lines().any(is_report));
    html! {
        <div ref={page.0} class="lab course lesson-frame">
            <div class={classes!("lesson", is_incident.then_some("incident"))}>
                <article class="guide" lang={voice.lang.clone()}>
                    {guide.head(props)}
                    {guide.steps()}
                    {guide.ending(props)}
                    {guide.foot(props)}
                </article>
                <div class="workplace">
                    {action("reminder", "reminder", Callback::from(move |_| shown.go_to_current()), reminder.clone())}
                    <div class="bench-mount"><Playground store={attempt.store.clone()} words={voice.words.clone()} /></div>
                    <label class="tall-console">
                        <input type="checkbox" checked={is_tall} onchange={guide.folds.toggler("console")} />
                        {text!(words, "lesson.tall_console")}
                    </label>
                </div>
            </div>
            <div class="unseen" role="status">{when(is_following, || reminder)}</div>
        </div>
    }
}

impl Guide<'_> {
    fn head(&self, props: &LessonProps) -> Html {
        let (play, words, lesson) = (self.play, self.words, self.play.lesson.summary());
        let (name, n) = (&lesson.section, number_of(&props.index, &lesson));
        let (key, section) = (
            if lesson.is_incident() { "lesson.incident" } else { "lesson.place" },
            text!(words, &format!("section.{name}")),
        );
        let steps = play.lesson.steps().filter(|step| matches!(step.word, Word::Task | Word::Ask | Word::App));
        let pips: Html = steps
            .clone()
            .map(|step| element("i", if play.is_done(step) { "good" } else { "" }, Html::default()))
            .collect();
        let tally = text!(
            words,
            "lesson.steps",
            done = steps.clone().filter(|step| play.is_done(step)).count(),
            n = steps.count()
        );
        let is_first_run = play.current().is_some_and(|step| step.word != Word::App);
        let preparing = play.opening_progress(self.session).filter(|_| is_first_run).map(|share| {
            let parts =
                vec![text!(words, "lesson.preparing").into(), progress_bar(share, text!(words, "lesson.preparing"))];
            group("p", if play.lesson.is_sealed() { "clue curtain" } else { "clue" }, parts)
        });
        html! {
            <>
                <p class="kicker">
                    <span>{text!(words, key, section = section, n = n, minutes = lesson.minutes.unwrap_or(0))}</span>
                    <span class="pips" role="img" aria-label={tally}>{pips}</span>
                </p>
                <h2 tabindex="-1">{&lesson.title}</h2>
                {when(props.was_finished, || element("p", "finished", text!(words, "lesson.was_finished").into()))}
                {self.voice.prose(play.lesson.words("intro"), "")}
                {preparing}
                {when(is_first_run && self.session.page.is_cut_short, || element("p", "clue", text!(words, "lesson.stopped").into()))}
            </>
        }
    }

    fn ending(&self, props: &LessonProps) -> Html {
        let (words, lesson, is_over) = (self.words, &self.play.lesson, self.play.current().is_none());
        let skip = text!(words, if lesson.is_sealed() { "lesson.give_up" } else { "lesson.skip" });
        // The next case is drawn, because going through them in turn would give the answer away.
        let others: Vec<_> = lesson.seeds().filter(|&seed| lesson.case(seed) != lesson.case(self.play.seed)).collect();
        let has_cases = !others.is_empty();
        let another = props.restart.reform(move |_| others[(Math::random() * others.len() as f64) as usize]);
        html! {
            <>
                if is_over {
                    <p class="finished">{text!(words, "lesson.is_finished")}</p>
                } else {
                    {div("skip", [self.folds.button("explain", "quiet", skip)])}
                }
                if is_over || self.folds.is_open("explain") {
                    {when(has_cases, || div("controls", [action("another", "", another, text!(words, "lesson.another"))]))}
                    <section class="explanation" tabindex="-1">
                        <h3>{text!(words, "lesson.explain")}</h3>
                        {self.voice.prose(lesson.words("explain"), "")}
                    </section>
                    {lesson.all(Word::Myth).map(|myth| demo::myth(self.voice, lesson, myth, &self.folds)).collect::<Html>()}
                }
            </>
        }
    }

    fn foot(&self, LessonProps { index, restart, .. }: &LessonProps) -> Html {
        let (voice, words, seed, is_midway) = (self.voice, self.words, self.play.seed, self.play.current().is_some());
        let again = action("restart", "quiet", restart.reform(move |_| seed), text!(words, "lesson.restart"));
        if voice.home.is_some() {
            return div("lesson-foot", [again, voice.link("#/learn", "", text!(words, "lesson.course"))]);
        }
        let place = index.iter().position(|lesson| lesson.id == self.play.lesson.id).unwrap_or(0);
        let back = match index[..place].last() {
            Some(before) => voice.lesson_link(&before.id, "button", text!(words, "lesson.back")),
            None => voice.link("#/learn", "button", text!(words, "lesson.map")),
        };
        let next = index.get(place + 1).map(|next| match is_midway {
            true => voice.lesson_link(&next.id, "button", text!(words, "lesson.next")),
            false => voice.lesson_link(&next.id, "button primary", text!(words, "lesson.next_is", title = next.title)),
        });
        html!(<nav class={classes!("lesson-foot", is_midway.then_some("midway"))} aria-label={text!(words, "lesson.others")}>{back}{next}{again}</nav>)
    }

    pub fn to_console(&self) -> Callback<MouseEvent> {
        let page = self.page.clone();
        Callback::from(move |_| drop(page.find(".entry input").map(|input| input.focus())))
    }

    /// Where the bench is below the words, a line sent from among them would otherwise run out of sight.
    pub fn then_to_bench(&self, act: Callback<MouseEvent>) -> Callback<MouseEvent> {
        let page = self.page.clone();
        Callback::from(move |event| {
            act.emit(event);
            page.go_to_bench();
        })
    }
}
