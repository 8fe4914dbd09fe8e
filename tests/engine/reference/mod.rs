//! `docs/commands.md`, written from the tables that the engine runs on.

mod differences;

use keyspace_lab::engine::Version;
use keyspace_lab::engine::basics::limits::Limit;
use keyspace_lab::engine::commands::unmodelled;
use keyspace_lab::engine::commands::{self, DEBUG_SUBCOMMANDS, FIXED_SETTINGS, GROUPS, flag};
use keyspace_lab::engine::config::{Config, Kind, SETTINGS};
use keyspace_lab::lab::{command, help};
use std::{env, fs};

const REGENERATE: &str = "REGENERATE=1 cargo test --test engine reference";

fn code(text: &str) -> String {
    if text.is_empty() { "empty".into() } else { format!("`{}`", text.trim_end()) }
}

fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = [head.map(String::from), head.map(|_| "---".into())].into_iter().chain(rows);
    let lines: Vec<_> =
        rows.map(|row| format!("| {} |", row.map(|cell| cell.replace('|', "\\|")).join(" | "))).collect();
    lines.join("\n")
}

fn redis_commands() -> String {
    let groups = GROUPS.iter().map(|(group, tables)| {
        let rows = tables.iter().copied().flatten().map(|command| {
            let refused = if command.has(flag::DENYOOM) { "refused" } else { "" };
            [code(&format!("{} {}", command.title(), command.hint)), help::summary(command), refused.into()]
        });
        format!("### @{group}\n\n{}", table(["Command", "Effect", "At OOM"], rows))
    });
    let debug = DEBUG_SUBCOMMANDS.iter().map(|&(usage, effect)| [code(&format!("DEBUG {usage}")), effect.into()]);
    format!("{}\n\n### DEBUG\n\n{}", groups.collect::<Vec<_>>().join("\n\n"), table(["Command", "Effect"], debug))
}

fn settings() -> String {
    let changeable = SETTINGS.iter().map(|setting| {
        let values = match setting.kind(Version::default()) {
            kind @ (Kind::Switch | Kind::Choice(_) | Kind::Policy(_)) => kind.choices().join(", "),
            Kind::Integer(min, i64::MAX) => format!("{min} or more"),
            Kind::Integer(min, max) => format!("{min} to {max}"),
            Kind::Clamped(min, max) => format!("moved into {min} to {max}"),
            Kind::MemoryOrPercent => "a size, or a percentage of `maxmemory` such as `5%`".into(),
            Kind::Memory(_) | Kind::MemoryAtLeast(_) => "bytes, or a size such as `100mb`".into(),
            Kind::Events(letters) => format!("letters of `{letters}`"),
            Kind::SaveRules => "`seconds changes`, up to 64 times".into(),
            Kind::BufferLimits => "`class hard soft seconds`, for any classes".into(),
            Kind::Immutable => "fixed".into(),
        };
        [setting.names().map(code).collect::<Vec<_>>().join(" or "), code(&setting.get(&Config::default())), values]
    });
    let fixed = FIXED_SETTINGS.iter().map(|(name, value)| [code(name), code(value), "fixed here".into()]);
    table(["Setting", "Default", "Values"], changeable.chain(fixed))
}

fn not_modelled() -> String {
    let is_built = |name: &str| commands::all().any(|command| command.container().unwrap_or(command.name) == name);
    let rows = unmodelled::COMMANDS.iter().map(|&(release, names)| {
        let missing = names.split(' ').filter(|name| !is_built(name) && commands::find(name.as_bytes()).is_none());
        let titles: Vec<_> = missing.map(|name| code(&commands::title(name).replace('.', ".*"))).collect();
        [if release.is_empty() { "7.2" } else { release }.into(), titles.join(", ")]
    });
    table(["Found in", "Commands"], rows)
}

fn page() -> String {
    let lab = command::COMMANDS
        .iter()
        .map(|entry| [code(&format!("LAB {} {}", entry.name, entry.hint)), entry.summary.into()]);
    let limits: Vec<_> = Limit::ALL.iter().map(|limit| format!("- {limit}")).collect();
    let differences = differences::DIFFERENCES.iter();
    let parts = [
        ("REGENERATE", REGENERATE.into()),
        ("LAB", table(["Command", "Effect"], lab)),
        ("REDIS", redis_commands()),
        ("SETTINGS", settings()),
        ("LIMITS", limits.join("\n")),
        ("DIFFERENCES", table(["Where", "Difference"], differences.map(|&(topic, text)| [topic.into(), text.into()]))),
        ("UNMODELLED", not_modelled()),
    ];
    parts
        .iter()
        .fold(include_str!("page.md").into(), |page: String, (name, text)| page.replace(&format!("{{{name}}}"), text))
}

#[test]
fn the_command_reference_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
    if env::var_os("REGENERATE").is_some() {
        fs::write(path, page()).unwrap();
    }
    assert!(fs::read_to_string(path).is_ok_and(|text| text == page()), "docs/commands.md is stale. Run: {REGENERATE}");
}
