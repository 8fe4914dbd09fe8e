//! A learner who presses the figure's buttons and types plausible wrong commands, through every lesson.

use crate::learner::Learner;
use crate::saving::reloaded;
use crate::{on_every_lesson, project};
use keyspace_lab::course::{Item, Lesson, Word, check};
use keyspace_lab::scene::words::Words;
use keyspace_lab::scene::{self, Look};
use keyspace_lab::session::Action;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const SEEDS: u64 = 3;
const MOVES_PER_TASK: usize = 4;
/// Its set-up is a million keys, and its tasks only look.
const TOO_HEAVY: &str = "million-tokens";

/// The scene's own main button.
fn button(learner: &Learner) -> Option<Action> {
    let (session, words) = (&learner.session, &Words::default());
    let tell = match session.page.figure.name {
        "dicts" => scene::dicts::tell,
        "sampling" => scene::sampling::tell,
        "eviction" => scene::eviction::tell,
        "morris" => scene::morris::tell,
        "lifetime" => scene::lifetime::tell,
        _ => return None,
    };
    let node = session.world().at(session.world().node_index());
    Some(tell(Look { session, node, words, width: scene::WIDE, layers: &[], rows: None }).action.1)
}

/// A line of one of the lesson's solutions, perhaps with a slip of the finger, or something else to do to one of its keys.
fn plausible_line(learner: &Learner, task: &Item, random: &mut Pcg64) -> String {
    let lesson = &learner.play.lesson;
    let lines =
        if random.random_bool(0.6) { task.lines() } else { lesson.all(Word::Task).flat_map(Item::lines).collect() };
    let line = lines.choose(random).filter(|line| !line.starts_with('@')).map_or("PING", String::as_str);
    let key = line.split(' ').find(|word| word.contains(':')).unwrap_or("nothing");
    let (shorter, _) = line.rsplit_once(' ').unwrap_or((line, ""));
    // A day of heavy traffic would take minutes.
    let long_wait = if learner.session.world().streams().is_empty() { "1d" } else { "5s" };
    match random.random_range(0..12) {
        0 => "LAB ADVANCE 1s".to_owned(),
        1 => "LAB ADVANCE 1m".to_owned(),
        2 => format!("LAB ADVANCE {long_wait}"),
        3 => format!("GET {key}"),
        4 => format!("SET {key} other"),
        5 => format!("DEL {key}"),
        6 => line.replace(key, "nothing"),
        7 => format!("{line}0"),
        8 => shorter.to_owned(),
        _ => line.to_owned(),
    }
}

/// What the page says once a task is ticked. It is found afresh here, from the steps that are on show.
fn claims_on_show<'a>(learner: &'a Learner, task: &'a Item) -> Vec<&'a Item> {
    let play = &learner.play;
    let steps = play.shown_steps();
    let texts = steps.iter().skip_while(|step| **step != task).skip(1).take_while(|step| step.word == Word::Text);
    let is_its_own =
        |prediction: &&Item| play.is_revealed(prediction) && play.lesson.experiment(prediction).last() == Some(&task);
    let answers = play.lesson.all(Word::Predict).filter(is_its_own).flat_map(|prediction| prediction.all(Word::Right));
    task.all(Word::Fact).chain(texts.flat_map(|text| text.all(Word::Fact))).chain(answers).collect()
}

fn wander(lesson: &Lesson, seed: u64) -> Result<(), String> {
    let (mut learner, random) = (Learner::open(lesson, lesson.seed(), None)?, &mut Pcg64::seed_from_u64(seed));
    while let Some(task) = learner.next_task() {
        for _ in 0..MOVES_PER_TASK {
            let pressed = button(&learner).filter(|_| random.random_bool(0.3));
            learner.act(pressed.unwrap_or_else(|| Action::Type(plausible_line(&learner, &task, random))));
            if learner.play.is_done(&task) {
                break;
            } else if learner.play.slip().is_some() && random.random_bool(0.5) {
                learner.go_back();
            }
        }
        // However lost the learner is, the page's own offers lead on: going back, and if that fails, redoing the steps.
        for _ in 0..3 {
            if !learner.play.is_done(&task) && learner.play.slip().is_some() {
                learner.go_back();
            }
            while let Some(next) =
                learner.next_task().filter(|next| next.line <= task.line && learner.play.slip().is_none())
            {
                learner.show_me(&next);
            }
            if !learner.play.is_done(&task) && learner.play.slip().is_none() {
                return Err(format!("{} is stuck without an offer:\n{}", task.key(), learner.session.lab().script()));
            }
        }
        let script = learner.session.lab().script();
        if !learner.play.is_done(&task) {
            return Err(format!("{} cannot be reached:\n{script}", task.key()));
        }
        if let Some(claim) =
            claims_on_show(&learner, &task).into_iter().find(|claim| !check::verdict(claim, &learner.witness(0)).holds)
        {
            return Err(format!("{} is ticked, but `{}` is false:\n{script}", task.key(), claim.text));
        }
    }
    assert_eq!(reloaded(&learner).ticks(), learner.ticks(), "{}", lesson.id);
    Ok(())
}

fn has_light_run(lesson: &Lesson) -> bool {
    !lesson.summary().is_page() && lesson.id != TOO_HEAVY
}

#[test]
fn whatever_is_ticked_is_true_and_there_is_always_a_way_on() {
    on_every_lesson(|lesson| {
        let seeds = (0..SEEDS).filter(|_| has_light_run(lesson));
        seeds.filter_map(|seed| Some(format!("{}, seed {seed}: {}", lesson.id, wander(lesson, seed).err()?))).collect()
    });
}

#[test]
fn waiting_ticks_no_task_that_needs_a_command_and_the_intended_path_is_never_called_a_slip() {
    on_every_lesson(|lesson| {
        let mut mistakes = Vec::new();
        let Some(mut learner) = has_light_run(lesson).then(|| Learner::open(lesson, lesson.seed(), None).unwrap())
        else {
            return mistakes;
        };
        while let Some(task) = learner.next_task() {
            let mut complain = |why| {
                mistakes.push(format!(
                    "{}/{}.plan:{}: {why}",
                    project("static/lessons").display(),
                    lesson.id,
                    task.line
                ))
            };
            if task.lines().iter().any(|line| !line.starts_with("LAB ADVANCE")) {
                learner.send("LAB ADVANCE 1s");
                if learner.play.is_done(&task) {
                    complain("waiting a second ticks it".to_owned());
                }
                learner.act(Action::Undo);
            }
            for action in
                task.lines().chunks(1).flat_map(|line| learner.play.actions(line).unwrap()).collect::<Vec<_>>()
            {
                learner.act(action);
                learner
                    .play
                    .slip()
                    .into_iter()
                    .for_each(|slip| complain(format!("typed line by line, its solution gives {slip:?}")));
            }
            if !learner.play.is_done(&task) {
                complain("typed line by line, its solution does not tick it".to_owned());
                break;
            }
        }
        mistakes
    });
}
