//! A diagnosis as Markdown, for a ticket or a terminal.

use super::{Diagnosis, Evidence};
use crate::scene::words::{Sentence, Words};

fn inline(sentence: &Sentence) -> String {
    let phrase = |(class, text): &(Option<String>, String)| match class.as_deref() {
        Some("code") => format!("`{text}`"),
        _ => text.clone(),
    };
    sentence.phrases.iter().map(phrase).collect()
}

impl Evidence {
    /// The value, after the earlier one if it has changed.
    pub fn course(&self) -> String {
        self.earlier.as_ref().map_or_else(|| self.value.clone(), |earlier| format!("{earlier} → {}", self.value))
    }
}

impl Diagnosis {
    pub fn markdown(&self, words: &Words) -> String {
        let mut blocks = vec![format!("## {}", inline(&self.verdict))];
        if !self.sources.is_empty() {
            blocks.push(text!(words, "source.read", sources = self.sources.join(", ")));
        }
        for (index, finding) in self.findings.iter().enumerate() {
            let rule = finding.rule;
            let fields = finding.evidence.iter().map(|it| format!("- `{}`: {}", it.field, it.course()));
            blocks.extend([
                format!("### {}. {} (`{}`)", index + 1, finding.title(words), rule.id),
                finding.text.text(),
                fields.collect::<Vec<_>>().join("\n"),
                format!("**{}** {}", text!(words, "report.to_do"), inline(&finding.advice)),
                inline(&sentence!(words, "report.shown_in", figure = rule.figure, lesson = rule.lesson)),
            ]);
        }
        if !self.missing.is_empty() {
            let commands = self.missing.iter().map(|(command, why)| format!("- `{command}`: {}", inline(why)));
            blocks.extend([format!("### {}", text!(words, "missing.title")), commands.collect::<Vec<_>>().join("\n")]);
        }
        blocks.join("\n\n") + "\n"
    }
}
