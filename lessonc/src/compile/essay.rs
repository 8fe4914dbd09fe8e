//! The essay: Markdown with `<keyspace-lab>` elements in it. Each language becomes a page of its own, and all of them go
//! into the front page. Only the English has the figures. docs/lessons.md says how a translation borrows them.

use super::{Mistake, listing, located, stem};
use pulldown_cmark::{Options, Parser, html};
use std::ops::Range;
use std::path::Path;
use std::{env, fs, io};

const ORIGINAL: &str = "en";
const OPENING: &str = "<keyspace-lab ";
const CLOSING: &str = "</keyspace-lab>";

/// Writes the pages into a site that has its index.html, and returns what is wrong with the sources.
pub fn compile(source: &Path, site: &Path) -> io::Result<Vec<String>> {
    let original = fs::read_to_string(source.join(format!("{ORIGINAL}.md")))?;
    let template = fs::read_to_string(source.join("page.html"))?;
    let mut front = fs::read_to_string(site.join("index.html"))?;
    let (mut report, mut articles) = (Vec::new(), String::new());
    for path in listing(source, Some("md"))? {
        let (lang, text) = (stem(&path), fs::read_to_string(&path)?);
        let markdown = if lang == ORIGINAL { Ok(text) } else { with_figures(&text, &original) };
        let (head, article) = match markdown.and_then(|markdown| render(&markdown, &lang)) {
            Ok(parts) => parts,
            Err(mistake) => {
                report.extend(located(&path, vec![mistake]));
                continue;
            }
        };
        let page = fill(&fill(&template.replace("{lang}", &lang), "preview", &head)?, "essay", &article)?;
        // The front page may have another name, as the single file has.
        let article = article.replace("href=\"index.html#", "href=\"#");
        if lang == ORIGINAL {
            fs::write(site.join("article.html"), page)?;
            front = fill(&front, "preview", &head)?;
            articles.insert_str(0, &article);
        } else {
            fs::write(site.join(format!("article.{lang}.html")), page)?;
            articles += &format!("<template>{article}</template>\n");
        }
    }
    fs::write(site.join("index.html"), fill(&front, "essay", &articles)?)?;
    Ok(report)
}

/// Replaces what is between `<!-- name -->` and `<!-- /name -->`. The marks stay, so a site can be assembled twice.
fn fill(page: &str, name: &str, content: &str) -> io::Result<String> {
    let (start, end) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
    let place = between(page, &start, &end).next().ok_or_else(|| io::Error::other(format!("a page lacks {start}")))?;
    Ok(format!("{}\n{content}{}", &page[..place.start], &page[place.end..]))
}

/// Each stretch of `text` that follows `start` and goes up to `end`.
fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    text.match_indices(start).filter_map(move |(at, _)| {
        let from = at + start.len();
        Some(from..from + text[from..].find(end)?)
    })
}

/// The tags for a page's head, and the article.
fn render(markdown: &str, lang: &str) -> Result<(String, String), Mistake> {
    let line = |start| {
        let found = markdown.lines().find_map(|line| line.strip_prefix(start));
        let escape = |text: &str| text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
        found.map(escape).ok_or((1, format!("no line starts with `{start}`")))
    };
    let (title, description) = (line("# ")?, line("description: ")?);
    // Most sites that unfold a link want the picture's whole address.
    let site = env::var("SITE_URL").ok().filter(|url| !url.is_empty());
    let site = site.map(|url| format!("{}/", url.trim_end_matches('/'))).unwrap_or_default();
    let head = format!(
        r#"<title>{title}</title>
<meta name="description" content="{description}" />
<meta property="og:type" content="article" />
<meta property="og:site_name" content="Keyspace Lab" />
<meta property="og:title" content="{title}" />
<meta property="og:description" content="{description}" />
<meta property="og:image" content="{site}essay/{lang}.png" />
<meta name="twitter:card" content="summary_large_image" />
"#
    );
    let mut article = format!("<article class=\"essay\" lang=\"{lang}\">\n");
    html::push_html(&mut article, Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS));
    Ok((head, article + "</article>\n"))
}

/// Puts the original's figures into a translation, which gives only each one's id and then its words, one to a line.
fn with_figures(translation: &str, original: &str) -> Result<String, Mistake> {
    let (mut whole, mut copied) = (String::new(), 0);
    for place in between(translation, OPENING, CLOSING) {
        let number = translation[..place.start].lines().count();
        let mut lines = translation[place.clone()].lines();
        let id = lines.next().unwrap_or_default().trim_end_matches('>');
        let figure = between(original, OPENING, CLOSING).map(|at| &original[at]).find(|it| it.starts_with(id));
        let figure = figure.ok_or((number, format!("no figure in {ORIGINAL}.md begins with {id}")))?;
        let (places, words) = (words_in(figure), lines.collect::<Vec<_>>());
        if places.len() != words.len() {
            let wanted: Vec<_> = places.into_iter().map(|at| &figure[at]).collect();
            return Err((number, format!("this figure needs one line for each of {wanted:?}")));
        }
        let mut figure = figure.to_owned();
        places.into_iter().zip(words).rev().for_each(|(at, words)| figure.replace_range(at, words));
        whole += &translation[copied..place.start];
        whole += &figure;
        copied = place.end;
    }
    Ok(whole + &translation[copied..])
}

/// Where a figure has words for the reader, in order: its paragraph, caption, labels, buttons, variants and steps' captions.
fn words_in(figure: &str) -> Vec<Range<usize>> {
    let plain =
        [("<p>", "</p>"), ("slot=\"caption\">", "</p>"), ("<label>", " <"), ("data-variant=\"", "\""), (" # ", "\n")];
    let mut places: Vec<_> = plain.iter().flat_map(|(start, end)| between(figure, start, end)).collect();
    let label = |at: Range<usize>| Some(at.start + figure[at.clone()].find('>')? + 1..at.end);
    places.extend(between(figure, "<button ", "</button>").filter_map(label));
    places.sort_by_key(|at| at.start);
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENGLISH: &str = "<keyspace-lab id=\"a\" seed=\"2\">\n<pre data-steps>\nGET k # Read.\n</pre>\n\
        <button data-run=\"PING\">Ping</button>\n</keyspace-lab>";

    #[test]
    fn a_translation_gets_the_figure_with_its_own_words() {
        let whole = with_figures("글\n\n<keyspace-lab id=\"a\">\n읽기.\n핑\n</keyspace-lab>\n", ENGLISH);
        assert_eq!(whole, Ok(format!("글\n\n{}\n", ENGLISH.replace("Read", "읽기").replace("Ping", "핑"))));
    }

    #[test]
    fn a_missing_line_or_figure_is_reported_where_it_is() {
        let mistake = |figure| with_figures(&format!("글\n\n{figure}\n핑\n</keyspace-lab>"), ENGLISH).unwrap_err();
        let needs = r#"this figure needs one line for each of ["Read.", "Ping"]"#;
        assert_eq!(mistake("<keyspace-lab id=\"a\">"), (3, needs.into()));
        assert_eq!(mistake("<keyspace-lab id=\"b\">"), (3, "no figure in en.md begins with id=\"b\"".into()));
    }
}
