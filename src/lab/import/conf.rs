//! A redis.conf: each directive that is modelled becomes a CONFIG SET, and a last LAB CONF makes them all the
//! server's config file, which a restart reads.

use super::text::{Line, first_word, is_among};
use super::{BAD_QUOTING, Plan, Report};
use crate::engine::commands::FIXED_SETTINGS;
use crate::engine::commands::unmodelled;
use crate::engine::config::{Config, Kind, Setting};
use crate::engine::{Bytes, Version};
use crate::lab::{cli, newer};

/// Directives that CONFIG does not know, but a file may have.
const FILE_ONLY: &str =
    "include loadmodule rename-command user sentinel list-max-ziplist-entries list-max-ziplist-value";

pub fn is_directive(name: &str) -> bool {
    Setting::find(name.as_bytes()).is_some()
        || unmodelled::setting(name.as_bytes()).is_some()
        || is_among(name, FILE_ONLY)
        || FIXED_SETTINGS.iter().any(|(fixed, _)| is_among(name, fixed))
}

#[derive(Default)]
pub struct Conf {
    /// Set last, so that no key is evicted under a limit or a policy that a later line overrides.
    maxmemory: Option<String>,
    /// Each `save` line adds to the rules before it, and an empty one clears them.
    save_rules: Vec<Bytes>,
    /// The names and values for LAB CONF. None until a line has been read as part of a redis.conf.
    file: Option<Vec<(&'static str, Bytes)>>,
}

impl Conf {
    #[inline(never)]
    pub fn read(&mut self, line: &Line, version: Version, plan: &mut Plan, report: &mut Report) {
        let (name, rest) = first_word(&line.code);
        let file = self.file.get_or_insert_default();
        let Some(setting) = Setting::find(name.as_bytes()).filter(|setting| setting.is_on(version)) else {
            report.need(unmodelled::servers_with_setting(name.as_bytes()), version);
            // Only the name is repeated: the value may be a password.
            return match is_directive(name) {
                true => report.count("Skipped, not modelled", &name.to_ascii_lowercase(), line),
                false => report.problem(line, &format!("{} has no such directive", version.title())),
            };
        };
        let Some(mut values) = cli::split(rest.as_bytes()) else { return report.problem(line, BAD_QUOTING) };
        if matches!(setting.kind(version), Kind::BufferLimits) && values.len() > 1 {
            values = vec![cli::join(&values).into()];
        }
        let mut save_rules = self.save_rules.clone();
        if matches!(setting.kind(version), Kind::SaveRules) && !values.is_empty() {
            values.retain(|value| !value.is_empty());
            save_rules.truncate(if values.is_empty() { 0 } else { usize::MAX });
            save_rules.append(&mut values);
            values.push(save_rules.iter().map(|word| word.text()).collect::<Vec<_>>().join(" ").into());
        }
        let [value] = &values[..] else { return report.problem(line, "this directive takes one value") };
        let command = format!("CONFIG SET {} {}", setting.name, cli::word(value));
        let mut trial = Config::new(version);
        if matches!(setting.kind(version), Kind::Immutable) {
            return match value.is(&setting.get(&trial)) {
                true => report.ran(line, setting.name),
                false => report.count("Skipped, not modelled", setting.name, line),
            };
        }
        if let Err(why) = setting.set(&mut trial, value) {
            let words = ["CONFIG".into(), "SET".into(), setting.name.into(), value.clone()];
            report.need(&newer::servers_for(&words, version), version);
            return report.problem(line, &why);
        }
        // A line of buffer limits may be about another class than the one before.
        file.retain(|(name, _)| *name != setting.name || matches!(setting.kind(version), Kind::BufferLimits));
        file.push((setting.name, value.clone()));
        if setting.name == "maxmemory" {
            self.maxmemory = Some(command);
            report.ran(line, setting.name);
        } else {
            (plan.command, plan.name, self.save_rules) = (Some(command), setting.name, save_rules);
        }
    }

    #[inline(never)]
    pub fn finish(&mut self, plan: &mut Plan) {
        plan.helpers.extend(self.maxmemory.take());
        if let Some(file) = self.file.take() {
            let directives: String = file.iter().map(|(name, value)| format!(" {name} {}", cli::word(value))).collect();
            plan.helpers.push_back(format!("LAB CONF{directives}"));
        }
    }
}
