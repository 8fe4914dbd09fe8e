//! `diagnose` for programs, and the My server page.

use super::lab::bytes_of;
use super::stage::Language;
use crate::diagnosis;
use crate::ui::diagnosis::{ServerHost, ServerPage, ServerProps};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use std::collections::BTreeMap;
use std::rc::Rc;
use tsify::Tsify;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::{AppHandle, Renderer};

#[derive(Serialize, Tsify)]
#[serde(untagged)]
enum FieldValue {
    Number(f64),
    Text(String),
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct Finding {
    id: String,
    text: String,
    /// The fields that it rests on, with their latest values.
    #[tsify(type = "Record<string, FieldValue>")]
    evidence: BTreeMap<String, FieldValue>,
    /// False if the text cannot tell whether it is happening now.
    is_sure: bool,
    advice: String,
    figure: String,
    lesson: String,
}

#[derive(Serialize, Tsify)]
struct Diagnosis {
    verdict: String,
    /// The likeliest first.
    findings: Vec<Finding>,
    /// The commands whose output would settle what is unsure.
    missing: Vec<String>,
    markdown: String,
}

impl From<&diagnosis::Finding> for Finding {
    fn from(finding: &diagnosis::Finding) -> Self {
        let value = |text: &str| text.parse().map_or_else(|_| FieldValue::Text(text.to_owned()), FieldValue::Number);
        Self {
            id: finding.rule.id.into(),
            text: finding.text.text(),
            evidence: finding.evidence.iter().map(|it| (it.field.clone(), value(&it.value))).collect(),
            is_sure: finding.is_sure,
            advice: finding.advice.text(),
            figure: finding.rule.figure.into(),
            lesson: finding.rule.lesson.into(),
        }
    }
}

/// Explains a real server from any mix of INFO, CONFIG GET, SLOWLOG GET, redis.conf and a MONITOR capture.
#[wasm_bindgen(unchecked_return_type = "Diagnosis")]
pub fn diagnose(
    #[wasm_bindgen(unchecked_param_type = "string | Uint8Array")] text: JsValue,
) -> Result<JsValue, JsError> {
    let words = diagnosis::english();
    let text = String::from_utf8(bytes_of(&text, "diagnose")?).map_err(|_| text!(words, "verdict.not_utf8"));
    let found = text.and_then(|text| diagnosis::diagnose(&text, &words)).map_err(|why| JsError::new(&why))?;
    let result = Diagnosis {
        verdict: found.verdict.text(),
        findings: found.findings.iter().map(Finding::from).collect(),
        missing: found.missing.iter().map(|&(command, _)| command.to_owned()).collect(),
        markdown: found.markdown(&words),
    };
    result.serialize(&Serializer::json_compatible()).map_err(|error| JsError::new(&error.to_string()))
}

#[wasm_bindgen(js_name = isServerReport)]
pub fn is_server_report(text: &str) -> bool {
    diagnosis::is_report(text)
}

/// The page lasts as long as the tab, so that the pasted text is still there after a visit to the twin.
#[wasm_bindgen]
pub struct MyServer {
    app: AppHandle<ServerPage>,
    props: ServerProps,
}

#[wasm_bindgen]
impl MyServer {
    #[wasm_bindgen(constructor)]
    pub fn new(root: Element, host: ServerHost, language: &Language) -> Self {
        let props = ServerProps { host, words: language.0.clone(), opened: Rc::default() };
        Self { app: Renderer::<ServerPage>::with_root_and_props(root, props.clone()).render(), props }
    }

    /// A text takes the place of the one that is there.
    pub fn show(&mut self, language: &Language, text: Option<String>) {
        self.props.words = language.0.clone();
        if let Some(text) = text {
            self.props.opened = Rc::new((self.props.opened.0 + 1, text));
        }
        self.app.update(self.props.clone());
    }
}
