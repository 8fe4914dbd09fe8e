//! The My server page: a box to paste into, and what the text shows.

use super::Words;
use super::controls::{div, element, fold, group, span};
use super::dialog::button;
use crate::diagnosis::{Diagnosis, Finding, Twin, diagnose};
use crate::scene::words::Sentence;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::HtmlTextAreaElement;
use yew::platform::spawn_local;
use yew::prelude::*;

const COMMANDS: &str =
    "redis-cli INFO ALL\nsleep 10\nredis-cli INFO ALL\nredis-cli CONFIG GET '*'\nredis-cli SLOWLOG GET 10";

#[wasm_bindgen(typescript_custom_section)]
const HOST: &str = r#"
export interface ServerHost {
  /** `sides` is empty, or for a comparison, a label and lines twice over. */
  openRun(script: string, figure: string, series: string, sides: string[]): void;
  /** Resolves to whether the clipboard took it. */
  copy(text: string): Promise<boolean>;
}
"#;

#[wasm_bindgen]
extern "C" {
    /// What the page asks of JavaScript: the address and the clipboard. See `page/server.js`.
    #[wasm_bindgen(typescript_type = "ServerHost")]
    #[derive(Clone, PartialEq)]
    pub type ServerHost;

    #[wasm_bindgen(method, js_name = openRun)]
    fn open_run(this: &ServerHost, script: &str, figure: &str, series: &str, sides: Vec<String>);

    #[wasm_bindgen(method)]
    async fn copy(this: &ServerHost, text: &str) -> JsValue;
}

#[derive(Clone, PartialEq, Properties)]
pub struct ServerProps {
    pub host: ServerHost,
    pub words: Rc<Words>,
    /// How many texts Open has sent here, and the last of them.
    pub opened: Rc<(u32, String)>,
}

#[component]
pub fn ServerPage(ServerProps { host, words, opened }: &ServerProps) -> Html {
    let text = use_state(AttrValue::default);
    let set_text = text.setter();
    use_effect_with(opened.clone(), move |opened| set_text.set(opened.1.clone().into()));
    let set_text = text.setter();
    let oninput =
        move |event: InputEvent| set_text.set(event.target_unchecked_into::<HtmlTextAreaElement>().value().into());
    let result = use_memo(((*text).clone(), words.clone()), |(text, words)| diagnose(text, words).map(Rc::new));
    let (verdict, report) = match &*result {
        _ if text.trim().is_empty() => (Html::default(), element("p", "placeholder", say!(words, "report.waiting"))),
        Ok(diagnosis) => (element("h3", "", diagnosis.verdict.clone().into()), report(diagnosis, host, words)),
        Err(why) => (element("p", "warning", why.clone().into()), Html::default()),
    };
    html! {
        <div class="lab my-server">
            <section class="column">
                {element("h2", "", say!(words, "report.title"))}
                {element("p", "", say!(words, "report.about"))}
                <pre class="code">{COMMANDS}</pre>
                <Copier host={host.clone()} {words} label={text!(words, "report.copy_commands")} text={COMMANDS} />
                <label class="column">
                    <b>{text!(words, "report.paste")}</b>
                    // A browser may keep a field's text on disk, or send it off to check its spelling.
                    <textarea class="code" rows="7" wrap="off" spellcheck="false" autocorrect="off" autocapitalize="off" autocomplete="off" value={(*text).clone()} {oninput} />
                </label>
                {element("p", "muted", say!(words, "report.private"))}
            </section>
            <section class="column"><div role="status">{verdict}</div>{report}</section>
        </div>
    }
}

fn report(diagnosis: &Rc<Diagnosis>, host: &ServerHost, words: &Rc<Words>) -> Html {
    let summary = diagnosis.markdown(words);
    let trial = |finding: Option<usize>| match diagnosis.can_build_twin() {
        true => html!(<Trial diagnosis={Same(diagnosis.clone())} {finding} host={host.clone()} {words} />),
        false => Html::default(),
    };
    let cards = diagnosis.findings.iter().enumerate().map(|(index, it)| card(it, trial(Some(index)), words));
    let wanted =
        |(command, why): &(&str, Sentence)| html!(<li><code>{*command}</code>{" "}{Html::from(why.clone())}</li>);
    html! {
        <>
            if !diagnosis.sources.is_empty() {
                {element("p", "muted", say!(words, "source.read", sources = diagnosis.sources.join(", ")))}
            }
            if diagnosis.findings.is_empty() { {trial(None)} } else { <ol class="findings">{for cards}</ol> }
            if !diagnosis.missing.is_empty() {
                {element("h4", "", say!(words, "missing.title"))}
                {group("ul", "", diagnosis.missing.iter().map(wanted).collect())}
            }
            if !diagnosis.sources.is_empty() {
                <Copier host={host.clone()} {words} label={text!(words, "report.copy")} text={summary.clone()} />
            }
        </>
    }
}

fn card(finding: &Finding, trial: Html, words: &Words) -> Html {
    let fields = finding.evidence.iter().map(|it| html!(<><dt>{&it.field}</dt><dd>{it.course()}</dd></>));
    html! {
        <li class={classes!("column", (!finding.is_sure).then_some("unsure"))}>
            <h4>{finding.title(words)}</h4>
            {element("p", "lead", finding.text.clone().into())}
            {fold("", text!(words, "report.evidence"), group("dl", "code", fields.collect()))}
            <p><b>{text!(words, "report.to_do")}</b>{" "}{Html::from(finding.advice.clone())}</p>
            <p class="links">
                <a href={format!("#/?figure={}", finding.rule.figure)}>{text!(words, "report.figure")}</a>
                <a href={format!("#/learn/{}", finding.rule.lesson)}>{text!(words, "report.lesson")}</a>
            </p>
            {trial}
        </li>
    }
}

#[derive(Clone)]
struct Same(Rc<Diagnosis>);

impl PartialEq for Same {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(PartialEq, Properties)]
struct TrialProps {
    diagnosis: Same,
    finding: Option<usize>,
    host: ServerHost,
    words: Rc<Words>,
}

#[component]
fn Trial(TrialProps { diagnosis, finding, host, words }: &TrialProps) -> Html {
    let twin = use_memo((diagnosis.clone(), *finding), |(Same(diagnosis), finding)| {
        diagnosis.twin(finding.map(|index| &diagnosis.findings[index]), words)
    });
    let Twin { setup, trouble, fixes, figure, series, measured, assumed } = &*twin;
    let opener = |class, label, script: String, sides: Vec<String>| {
        let (host, series) = (host.clone(), *series);
        let figure = if sides.is_empty() { *figure } else { "compare" };
        button(class, label, move || host.open_run(&script, figure, series, sides.clone()))
    };
    let open = opener("primary", text!(words, "twin.open"), format!("{setup}\n{trouble}"), Vec::new());
    let tries = fixes.iter().map(|fix| {
        let sides = vec![text!(words, "twin.as_it_is"), trouble.clone(), fix.label.clone(), fix.lines.clone()];
        opener("", text!(words, "twin.try", fix = fix.label), setup.clone(), sides)
    });
    let list = |title: &str, facts: &[Sentence]| {
        let items = facts.iter().map(|fact| element("li", "", fact.clone().into()));
        div("", [element("b", "", say!(words, title)), group("ul", "", items.collect())])
    };
    let likeness = div("likeness", [list("twin.measured", measured), list("twin.assumed", assumed)]);
    div(
        "trial column",
        [
            element("p", "", say!(words, "twin.about")),
            group("div", "controls", [open].into_iter().chain(tries).collect()),
            likeness,
        ],
    )
}

#[derive(PartialEq, Properties)]
struct CopierProps {
    host: ServerHost,
    words: Rc<Words>,
    label: String,
    text: AttrValue,
}

/// Where there is no clipboard, as on a plain HTTP address, it shows the text to copy by hand.
#[component]
fn Copier(CopierProps { host, words, label, text }: &CopierProps) -> Html {
    let tried = use_state(|| None::<(AttrValue, bool)>);
    let copy = {
        let (host, text, tried) = (host.clone(), text.clone(), tried.setter());
        move || {
            let (host, text, tried) = (host.clone(), text.clone(), tried.clone());
            spawn_local(async move { tried.set(Some((text.clone(), host.copy(&text).await.is_truthy()))) });
        }
    };
    let was_taken = tried.as_ref().filter(|(copied, _)| copied == text).map(|(_, was_taken)| *was_taken);
    let note = was_taken.map(|was_taken| text!(words, if was_taken { "report.copied" } else { "report.not_copied" }));
    html! {
        <>
            {div("controls", [button("", label.clone(), copy), html!(<span role="status">{span("muted", note.unwrap_or_default())}</span>)])}
            if was_taken == Some(false) { <pre class="code">{text.clone()}</pre> }
        </>
    }
}
