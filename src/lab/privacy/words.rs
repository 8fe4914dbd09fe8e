//! Changes some words of a text, and leaves the rest as it was written: prompts, spacing, comments and mistakes.

use crate::engine::Bytes;
use crate::lab::cli;
use std::ops::Range;

/// Gives the words of each line to `edit`, which may replace any of them.
pub fn rewrite(text: &str, mut edit: impl FnMut(&mut [Bytes])) -> String {
    let mut rewritten = String::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r']) {
        let spans = spans(line);
        let before: Vec<Bytes> = spans.iter().map(|span| read(&line[span.clone()])).collect();
        let mut after = before.clone();
        edit(&mut after);
        let mut copied = 0;
        for ((span, new), _) in spans.iter().zip(&after).zip(&before).filter(|((_, new), old)| new != old) {
            let is_quoted = line[span.clone()].starts_with('"');
            rewritten += &line[copied..span.start];
            rewritten += &if is_quoted { format!("\"{}\"", cli::readable(new)) } else { cli::word(new) };
            copied = span.end;
        }
        rewritten += &line[copied..];
    }
    rewritten
}

/// Where each word is. A quote that is left open reaches to the end of the line.
fn spans(line: &str) -> Vec<Range<usize>> {
    let line = line.trim_end_matches(['\n', '\r']);
    let (mut spans, mut start, mut quote, mut is_escaped) = (Vec::new(), None, None, false);
    for (at, ch) in line.char_indices() {
        match quote {
            None if ch.is_whitespace() || ch == '\u{feff}' => spans.extend(start.take().map(|start| start..at)),
            None => {
                start.get_or_insert(at);
                quote = matches!(ch, '"' | '\'').then_some(ch);
            }
            Some(_) if is_escaped => is_escaped = false,
            Some(open) if ch == '\\' => is_escaped = open == '"' || line[at + 1..].starts_with(open),
            Some(open) if ch == open => quote = None,
            Some(_) => {}
        }
    }
    spans.extend(start.map(|start| start..line.len()));
    spans
}

fn read(written: &str) -> Bytes {
    cli::split(written.as_bytes())
        .and_then(|mut words| words.pop())
        .unwrap_or_else(|| written.trim_matches(['"', '\'']).into())
}

/// `1700000000.123456 [0 127.0.0.1:50000] "GET" "k"`, whose command begins at the fourth word.
pub fn is_monitor_line(words: &[Bytes]) -> bool {
    matches!(words, [time, db, address, _, ..]
        if time.last().is_some_and(u8::is_ascii_digit) && db.starts_with(b"[") && address.ends_with(b"]"))
}

/// Where a line's command begins, after any prompt, repeat count or MONITOR's stamp.
pub fn command_start(words: &[Bytes]) -> usize {
    if is_monitor_line(words) {
        return 3;
    }
    let prompt_words = match words {
        [prompt, ..] if prompt.ends_with(b">") => 1,
        [program, prompt, ..] if program.is("redis") && prompt.ends_with(b">") => 2,
        _ => 0,
    };
    prompt_words + usize::from(cli::repeat_count(&words[prompt_words..]).is_some())
}
