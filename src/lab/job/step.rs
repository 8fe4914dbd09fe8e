//! What one run of a line does to the world: a Redis command, or each of the LAB commands.

use super::{Job, times};
use crate::engine::basics::limits::Limit;
use crate::engine::disk::Exit;
use crate::engine::{Error, Reply};
use crate::lab::command::LabCommand;
use crate::lab::why;
use crate::sim::{Fill, FillSpec, World};

impl Job {
    /// Runs the line once, or as much of one run as fits before `pause_at_work`.
    pub(super) fn run_once(&mut self, world: &mut World, pause_at_work: u64) {
        let Some(line) = &self.line else { return };
        let (times, now_us, db) = (times(line), world.now_us(), world.db_index());
        let two_ticks_us = 2 * world.server().tick_period_us();
        world.steer_traces(|server| {
            (server.trace.db, server.trace.follows_rolls) = (db, line.lab_command.is_none());
            server.trace.stop_watching();
        });

        let (reply, runs) = match &line.lab_command {
            None => {
                if self.done + 1 == times {
                    world.steer_traces(|server| server.trace.watch_next(now_us));
                }
                let before = world.before_work(world.node_index()).filter(|_| self.done == 0);
                let mut executed = world.execute(&line.words);
                if let Some(redirect) = world.follow(&executed.reply) {
                    self.outcome.replies.push((redirect, 1));
                    self.start.move_to(world);
                    executed = world.execute(&line.words);
                }
                world.server_mut().occupy(executed.cost_ns.saturating_sub(self.dearest_ns));
                self.dearest_ns = self.dearest_ns.max(executed.cost_ns);
                if let Some(before) = before {
                    world.after_command(before, &line.words);
                }
                (executed.reply, 1)
            }
            Some(LabCommand::Advance { us }) => {
                let until_us = self.start.now_us + us * times as i64;
                world.steer_traces(|server| server.trace.watch_from(until_us - two_ticks_us));
                if !world.advance(until_us, pause_at_work) {
                    return;
                }
                (Reply::OK, times)
            }
            Some(LabCommand::Client { name, is_resp }) => (ok_or_error(world.use_client(name, *is_resp)), 1),
            Some(LabCommand::CloseClient { name }) => (ok_or_error(world.close_client(name)), 1),
            Some(LabCommand::Stall { name, stall }) => (ok_or_error(world.stall_client(name, *stall)), 1),
            Some(LabCommand::Conf { directives }) => (ok_or_error(world.adopt_config_file(directives)), 1),
            Some(LabCommand::Node { name }) => (ok_or_error(world.use_node(name)), 1),
            Some(LabCommand::Cluster { masters }) => {
                world.become_cluster(*masters);
                (Reply::OK, 1)
            }
            Some(LabCommand::Replica(spec)) => (ok_or_error(world.set_replica(spec)), 1),
            Some(LabCommand::Follow(follows)) => {
                world.set_following(*follows);
                (Reply::OK, 1)
            }
            Some(LabCommand::Mget { keys }) => (world.split_mget(keys), 1),
            Some(LabCommand::Subscriber(spec)) => (ok_or_error(world.set_subscriber(spec)), 1),
            Some(LabCommand::Why { key }) => {
                let searched = world.here().history().remembered() + 1024;
                world.server_mut().count_work(searched / 8);
                (Reply::Text(why::text(world.here(), key)), 1)
            }
            Some(LabCommand::Expiry(algorithm)) => {
                world.server_mut().set_expiry_algorithm(*algorithm);
                (Reply::OK, 1)
            }
            Some(LabCommand::Fit { keys }) => {
                self.is_fitting = !world.fit(*keys);
                if self.is_fitting {
                    return;
                }
                (Reply::OK, 1)
            }
            Some(LabCommand::Origin { latency_us, capacity }) => {
                world.set_origin(*latency_us, *capacity);
                (Reply::OK, 1)
            }
            Some(LabCommand::Propagate { is_relative }) => {
                world.server_mut().send_relative_ttls(*is_relative);
                (Reply::OK, 1)
            }
            Some(LabCommand::Container { bytes }) => {
                world.set_container(*bytes);
                (Reply::OK, 1)
            }
            Some(LabCommand::Crash) => {
                world.stop_node(world.node_index(), Exit::Crash);
                (Reply::OK, 1)
            }
            Some(LabCommand::Restart { crashes, down_us }) => {
                world.stop_node(world.node_index(), if *crashes { Exit::Crash } else { Exit::Clean(None) });
                if !world.advance(*self.down_since_us.get_or_insert(now_us) + down_us, pause_at_work) {
                    return;
                }
                self.down_since_us = None;
                world.start_node(world.node_index());
                (Reply::OK, 1)
            }
            Some(LabCommand::Stats { reset: true }) => {
                world.reset_stats();
                (Reply::OK, 1)
            }
            Some(LabCommand::Stats { reset: false }) => (Reply::Text(world.stats_text()), 1),
            Some(LabCommand::StopTraffic { name }) => (ok_or_error(world.stop_stream(name)), 1),
            Some(LabCommand::Traffic { name, spec }) => (
                { ok_or_error(spec.values.check_on(world.version()).and_then(|()| world.start_stream(name, spec))) },
                1,
            ),
            Some(LabCommand::Version(None)) => (Reply::Bulk(world.version().name().into()), 1),
            Some(LabCommand::Version(Some(version))) => (ok_or_error(world.set_version(*version)), 1),
            Some(LabCommand::Fill(spec)) => match resume_fill(&mut self.fill, spec, world, pause_at_work) {
                Some(reply) => (reply, 1),
                None => return,
            },
        };
        self.done += runs;
        self.is_over = self.done == times;
        self.reply_bytes += reply.weight();
        self.outcome.push(reply, runs);
        if !self.is_over && self.reply_bytes > Limit::ReplyBytes.max() {
            self.end_at(Limit::ReplyBytes);
        }
    }
}

fn ok_or_error<T>(result: Result<T, Error>) -> Reply {
    result.map_or_else(Reply::from, |_| Reply::OK)
}

/// The reply, once the fill is over.
fn resume_fill(running: &mut Option<Fill>, spec: &FillSpec, world: &mut World, pause_at_work: u64) -> Option<Reply> {
    let mut fill = match running.take().map_or_else(|| Fill::new(spec.clone(), world), Ok) {
        Ok(fill) => fill,
        Err(error) => return Some(error.into()),
    };
    match fill.resume(world, pause_at_work) {
        Ok(true) => Some(Reply::OK),
        Ok(false) => {
            *running = Some(fill);
            None
        }
        Err(error) => {
            Some(Error::Coded(format!("{error} (LAB FILL wrote {} of {} keys)", fill.written(), spec.count)).into())
        }
    }
}
