//! Moving the focus and the scroll position about a lesson.

use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::NodeRef;

#[derive(Clone)]
pub struct Page(pub NodeRef);

impl Page {
    pub fn find(&self, selector: &str) -> Option<HtmlElement> {
        self.0.cast::<Element>()?.query_selector(selector).ok()?.map(JsCast::unchecked_into)
    }

    fn current(&self) -> Option<HtmlElement> {
        self.find("[aria-current=step]").or_else(|| self.find(".explanation"))
    }

    pub fn focus_current(&self) {
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        self.current().map(|step| step.focus_with_options(&options));
    }

    pub fn go_to_current(&self) {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Center);
        self.focus_current();
        self.current().inspect(|step| step.scroll_into_view_with_scroll_into_view_options(&options));
    }

    /// Only where it is below the words.
    pub fn go_to_bench(&self) {
        if let Some((guide, bench)) = self.find(".guide").zip(self.find(".workplace"))
            && guide.offset_width() == bench.offset_width()
        {
            bench.scroll_into_view();
        }
    }

    /// Scrolls the words alone, as far as shows the new step without losing what the last one led to.
    pub fn follow(&self, is_presenting: bool) {
        let Some((guide, step)) = self.find(".guide").zip(self.current()) else { return };
        // In a narrow window it is the page that scrolls, which a presenter's remote cannot do.
        if is_presenting && guide.scroll_height() <= guide.client_height() {
            return step.scroll_into_view_with_bool(false);
        }
        let last = self.find("[aria-current=step] ~ .marks").unwrap_or_else(|| step.clone());
        let height = guide.client_height();
        let bottom = last.offset_top() + last.client_height() + height / 8;
        let top = (bottom - height).min(step.offset_top() - height / 3);
        if top > guide.scroll_top() {
            guide.set_scroll_top(top);
        }
    }
}
