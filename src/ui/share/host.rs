//! What the dialog asks of JavaScript: links, the clipboard, the canvas, downloads and the element. See `page/share.js`.

use crate::share::draft::Edits;
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen(typescript_custom_section)]
const HOST: &str = r#"
/** What is to be shared. `edits` are parts of a Spec, which replace the moment's own. */
export interface ShareOrder { isReal: boolean; withConsole: boolean; edits: object }
export interface ShareNote { text: string; warning: string; isMild?: boolean }
export interface GifWriter { add(svg: string, ms: number): void; save(name: string): void }
export interface ShareHost {
  /** The site's address, after setting it if one is given. */
  address(typed?: string): ShareNote;
  write(kind: "link" | "compact" | "element" | "iframe", order: ShareOrder, height?: number): Promise<ShareNote>;
  preview(holder: Element, order: ShareOrder): Promise<void>;
  /** If it fails, the text is left selected. */
  copy(field: HTMLTextAreaElement): Promise<boolean>;
  saveScript(isReal: boolean): void;
  saveSvg(name: string, svg: string): void;
  savePng(name: string, svg: string): Promise<void>;
  beginGif(): Promise<GifWriter>;
  closed(): void;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "ShareHost")]
    pub type Host;

    #[wasm_bindgen(method)]
    pub(super) fn address(this: &Host, typed: Option<String>) -> JsValue;

    #[wasm_bindgen(method)]
    pub(super) async fn write(this: &Host, kind: &str, order: JsValue, height: Option<u32>) -> JsValue;

    #[wasm_bindgen(method, catch)]
    pub(super) async fn preview(this: &Host, holder: Element, order: JsValue) -> Result<(), JsValue>;

    #[wasm_bindgen(method)]
    pub(super) async fn copy(this: &Host, field: Element) -> JsValue;

    #[wasm_bindgen(method, js_name = saveScript)]
    pub(super) fn save_script(this: &Host, is_real: bool);

    #[wasm_bindgen(method, js_name = saveSvg)]
    pub(super) fn save_svg(this: &Host, name: &str, svg: &str);

    #[wasm_bindgen(method, catch, js_name = savePng)]
    pub(super) async fn save_png(this: &Host, name: &str, svg: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch, js_name = beginGif)]
    pub(super) async fn begin_gif(this: &Host) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method)]
    pub(super) fn closed(this: &Host);

    pub(super) type GifWriter;

    #[wasm_bindgen(method, catch)]
    pub(super) fn add(this: &GifWriter, svg: &str, ms: f64) -> Result<(), JsValue>;

    #[wasm_bindgen(method)]
    pub(super) fn save(this: &GifWriter, name: &str);

    #[wasm_bindgen(js_name = String)]
    pub(super) fn describe(error: &JsValue) -> String;
}

#[derive(Clone, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    pub is_real: bool,
    pub with_console: bool,
    pub edits: Edits,
}

impl Order {
    pub fn to_js(&self) -> JsValue {
        serde_wasm_bindgen::to_value(self).unwrap_or_default()
    }
}

/// A snippet or an address, and what is wrong with it.
#[derive(Clone, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Note {
    pub text: String,
    pub warning: String,
    pub is_mild: bool,
}

impl From<JsValue> for Note {
    fn from(value: JsValue) -> Self {
        serde_wasm_bindgen::from_value(value).unwrap_or_default()
    }
}
