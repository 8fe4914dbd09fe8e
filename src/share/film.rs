//! The pictures that a figure goes through, with their motion and rests, as its reader would see them.

use super::rehearsal::{Pause, Rehearsal, Stopped};
use crate::lab::privacy::passwords;
use crate::scene::mark::Mark;
use crate::scene::motion;
use crate::scene::picture::Picture;
use crate::scene::story::{Beat, Story};
use crate::scene::words::Sentence;
use crate::session::{Action, Opening, Playhead, Session};
use std::collections::HashSet;

/// A GIF counts in hundredths of a second.
const TICK_MS: f64 = 10.0;
const FRAME_MS: f64 = 40.0;
/// A longer film gets fewer frames a second, which keeps its file small.
const MOST_MOVING_FRAMES: f64 = 150.0;
/// Play has no end, so this much of it is filmed.
const PLAY_FRAMES: u32 = 100;
const PLAY_FRAME_MS: f64 = 80.0;
/// Before anything moves, after each step, and before the loop begins again.
const FIRST_REST_MS: f64 = 700.0;
const STEP_REST_MS: f64 = 1200.0;
const LAST_REST_MS: f64 = 3000.0;

/// A figure, with its language, width and layers.
pub trait Camera {
    fn story<'a>(&'a self, session: &'a Session) -> Story<'a>;
}

#[derive(Clone)]
pub struct Shot {
    pub caption: Sentence,
    /// The step that is running, or else which of several servers this is.
    pub note: String,
    pub picture: Picture,
    pub motion_ms: f64,
    pub rest_ms: f64,
}

/// Never empty.
#[derive(Default)]
pub struct Film {
    pub shots: Vec<Shot>,
    captions_met: HashSet<String>,
}

/// One frame: a shot, how far its motion has got, and how long it stays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub shot: usize,
    pub progress: f64,
    pub ms: f64,
}

impl Film {
    /// The beat on show.
    pub fn still(run: &Rehearsal<impl Pause>, camera: &impl Camera) -> Self {
        let (mut film, mut story) = (Self::default(), camera.story(&run.session));
        let index = story.index_at(run.session.playhead(run.plan.opening.figure).cue);
        film.add(run, &mut story.beats[index]).motion_ms = 0.0;
        film
    }

    /// The author's steps, or else the story on show, or else what the primary button does.
    pub async fn shoot(mut run: Rehearsal<impl Pause>, camera: &impl Camera) -> Result<Self, Stopped> {
        let (steps, subject) = (run.plan.steps.clone(), run.plan.opening.figure.subject);
        let Story { beats, action: (_, press), .. } = camera.story(&run.session);
        let has_story = beats.len() > 1 || run.session.page.views.subjects().contains(&subject);
        drop(beats);
        let mut film = Self::default();
        if steps.is_empty() && has_story {
            film.add_story(&run, camera, Playhead { cue: Default::default(), is_running: true });
            // The first beat moves too, from how things stood before its line.
            let Opening { text, vantage, .. } = &run.plan.opening;
            let (text, vantage) = (vantage.without_last_line(text).into(), vantage.at_rest());
            run.act(Action::open(Opening { text, vantage, ..run.plan.opening.clone() })).await?;
            let picture = Self::still(&run, camera).shots.remove(0).picture;
            film.shots.insert(0, Shot { picture, motion_ms: 0.0, rest_ms: FIRST_REST_MS, ..film.shots[0].clone() });
        } else {
            film = Self::still(&run, camera);
            let presses = steps.iter().map(|_| Action::Step(steps.clone(), true));
            for action in presses.chain(steps.is_empty().then_some(press)) {
                film.rest_at_least(STEP_REST_MS);
                run.act(action).await?;
                film.follow(&mut run, camera).await?;
            }
        }
        film.rest_at_least(LAST_REST_MS);
        Ok(film)
    }

    /// Films what an action has set going.
    async fn follow(&mut self, run: &mut Rehearsal<impl Pause>, camera: &impl Camera) -> Result<(), Stopped> {
        let figure = run.plan.opening.figure;
        let frames = if run.session.player.is_playing() { PLAY_FRAMES } else { 0 };
        for frame in 0..=frames {
            let real_ms = f64::from(frame) * PLAY_FRAME_MS;
            if frame > 0 {
                run.session.frame(real_ms);
                run.finish_work().await?;
            }
            let is_flowing = run.session.is_flowing();
            self.add_story(run, camera, run.session.playhead(figure));
            if let Some(shot) = self.shots.last_mut().filter(|_| is_flowing) {
                (shot.motion_ms, shot.rest_ms) = (0.0, PLAY_FRAME_MS);
            }
            run.session.apply(Action::Cue(figure, Playhead::OVER), real_ms);
        }
        Ok(())
    }

    fn add_story(&mut self, run: &Rehearsal<impl Pause>, camera: &impl Camera, from: Playhead) {
        let mut story = camera.story(&run.session);
        let first = story.index_at(from.cue);
        for beat in &mut story.beats[first..] {
            self.add(run, beat);
        }
    }

    fn add(&mut self, Rehearsal { plan, session, .. }: &Rehearsal<impl Pause>, beat: &mut Beat) -> &mut Shot {
        if let Some(own) = session.caption_of_step(&plan.steps).or_else(|| plan.caption.clone()) {
            beat.caption = Sentence { phrases: vec![(None, own.clone())], kind: own };
        }
        let world = session.world();
        let note = match session.taken(&plan.steps).count().checked_sub(1) {
            Some(step) => format!("> {}", passwords::hide_in_text(&session.filled_in(&plan.steps[step].line))),
            None if world.servers().len() > 1 && plan.opening.figure.shows_one_server() => {
                world.node_name(world.node_index()).to_owned()
            }
            None => String::new(),
        };
        let is_familiar = !self.captions_met.insert(beat.caption.kind.clone());
        let (motion_ms, rest_ms, index) = (beat.motion_ms(), beat.rest_ms(is_familiar), self.shots.len());
        self.shots.push(Shot { caption: beat.caption.clone(), note, picture: beat.picture(), motion_ms, rest_ms });
        &mut self.shots[index]
    }

    fn rest_at_least(&mut self, ms: f64) {
        if let Some(shot) = self.shots.last_mut() {
            shot.rest_ms = shot.rest_ms.max(ms);
        }
    }

    pub fn cuts(&self) -> Vec<Cut> {
        let moving_ms: f64 = self.shots.iter().map(|shot| shot.motion_ms).sum();
        let in_ticks = |ms: f64| (ms / TICK_MS).round() * TICK_MS;
        let frame_ms = in_ticks(FRAME_MS.max(moving_ms / MOST_MOVING_FRAMES));
        let mut cuts = Vec::new();
        for (shot, Shot { motion_ms, rest_ms, .. }) in self.shots.iter().enumerate() {
            let frames = (motion_ms / frame_ms).round().max(1.0) as u32;
            let moving = |frame| Cut { shot, progress: f64::from(frame) / f64::from(frames), ms: frame_ms };
            cuts.extend((1..frames).map(moving));
            cuts.push(Cut {
                shot,
                progress: 1.0,
                ms: in_ticks(motion_ms + rest_ms) - f64::from(frames - 1) * frame_ms,
            });
        }
        cuts
    }

    pub fn marks(&self, cut: Cut) -> Vec<Mark> {
        let from = cut.shot.checked_sub(1).map_or(&[][..], |earlier| &self.shots[earlier].picture.marks);
        motion::between(from, &self.shots[cut.shot].picture, cut.progress)
    }
}
