//! Redis's glob patterns: `*`, `?`, `[a-z]`, `[^a]` and `\`, all on bytes.

/// Redis recurses at each run of stars, and takes a pattern that leads it deeper than this for no match.
const DEEPEST_STARS: u32 = 1000;

/// Backtracks only to the latest star, so the time is at most pattern length × text length.
pub fn matches(pattern: &[u8], text: &[u8]) -> bool {
    matches_counting(pattern, text, &mut 0, u64::MAX)
}

/// The same, adding its comparisons to `steps` and giving up, as no match, once they pass `max_steps`.
pub fn matches_counting(pattern: &[u8], text: &[u8], steps: &mut u64, max_steps: u64) -> bool {
    // In Redis not even `*` matches the empty string; commands treat a lone `*` as no pattern at all.
    if text.is_empty() {
        return pattern.is_empty();
    }
    let (mut pattern, mut text, mut depth) = (pattern, text, 0);
    let mut retry: Option<(&[u8], &[u8])> = None;
    while let [byte, text_after @ ..] = text {
        *steps += 1;
        if let [b'*', after_star @ ..] = pattern {
            depth += u32::from(after_star.first().is_some_and(|&next| next != b'*'));
            if depth > DEEPEST_STARS {
                return false;
            }
            pattern = after_star;
            retry = Some((pattern, text_after));
            continue;
        }
        let (matched, pattern_after) = match_one(pattern, *byte);
        *steps += (pattern.len() - pattern_after.len()) as u64;
        match (matched, retry) {
            _ if *steps > max_steps => return false,
            (true, _) => (pattern, text) = (pattern_after, text_after),
            (false, Some((after_star, later))) => {
                (pattern, text) = (after_star, later);
                retry = later.split_first().map(|(_, later)| (after_star, later));
            }
            (false, None) => return false,
        }
    }
    *steps += pattern.len() as u64;
    pattern.iter().all(|&byte| byte == b'*')
}

/// Whether the pattern's first item accepts `byte`, and the pattern after that item.
fn match_one(pattern: &[u8], byte: u8) -> (bool, &[u8]) {
    match pattern {
        [] => (false, pattern),
        [b'?', rest @ ..] => (true, rest),
        [b'[', b'^', class @ ..] => {
            let (found, rest) = class_contains(class, byte);
            (!found, rest)
        }
        [b'[', class @ ..] => class_contains(class, byte),
        [b'\\', literal, rest @ ..] | [literal, rest @ ..] => (*literal == byte, rest),
    }
}

fn class_contains(mut class: &[u8], byte: u8) -> (bool, &[u8]) {
    let mut found = false;
    loop {
        let (low, high, rest) = match class {
            [] => return (found, class),
            [b']', rest @ ..] => return (found, rest),
            [b'\\', literal, rest @ ..] => (literal, literal, rest),
            [low, b'-', high, rest @ ..] => (low, high, rest),
            [literal, rest @ ..] => (literal, literal, rest),
        };
        // Ranges compare signed bytes, and may be written backwards.
        let (low, high) = (*low as i8, *high as i8);
        found |= (low.min(high)..=low.max(high)).contains(&(byte as i8));
        class = rest;
    }
}
