//! The QR code that hands the present moment to a room.

use super::host::{Note, Order};
use super::task::Task;
use super::{ShareProps, address_field, real_data_choice};
use crate::ui::dialog::Dialog;
use qrcodegen::{QrCode, QrCodeEcc, QrSegment, Version};
use yew::prelude::*;

/// A bigger code than this cannot be read from the back of a room.
const LARGEST_VERSION: u8 = 25;
/// The light border that scanners need, in modules.
const QUIET_ZONE: i32 = 4;

#[component]
pub fn QrDialog(ShareProps { shared }: &ShareProps) -> Html {
    let (is_real, link) = (use_state(|| false), use_state_eq(Note::default));
    let address = use_state(|| Note::from(shared.host.address(None)));
    let (given, setter) = (shared.clone(), link.setter());
    use_effect_with((*is_real, address.text.clone()), move |&(is_real, _)| {
        let order = Order { is_real, with_console: false, edits: Default::default() }.to_js();
        let task = Task::spawn(async move |leash| {
            let written = given.host.write("compact", order, None).await;
            if leash.is_held() {
                setter.set(written.into());
            }
        });
        move || drop(task)
    });

    let (words, closed) = (&shared.words, shared.clone());
    let code = match encode(&link.text) {
        _ if *link == Note::default() => Html::default(),
        Some(code) if !link.text.is_empty() => draw(&code, text!(words, "qr.label")),
        _ => html!(<p class="warning" role="alert">{text!(words, "qr.too_long")}</p>),
    };
    html! {
        <Dialog {words} class="qr" title={text!(words, "qr.title")} onclose={move |()| closed.host.closed()}>
            {code}
            {real_data_choice(shared, &is_real)}
            <div class="column">{address_field(shared, &address)}</div>
        </Dialog>
    }
}

fn encode(text: &str) -> Option<QrCode> {
    let (segments, largest) = ([QrSegment::make_bytes(text.as_bytes())], Version::new(LARGEST_VERSION));
    QrCode::encode_segments_advanced(&segments, QrCodeEcc::Low, Version::MIN, largest, None, true).ok()
}

/// Black on white in both themes, since not every scanner reads the reverse.
fn draw(code: &QrCode, label: String) -> Html {
    let modules = (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y)));
    let square = |(x, y)| format!("M{} {}h1v1h-1z", QUIET_ZONE + x, QUIET_ZONE + y);
    let dark: String = modules.filter(|&(x, y)| code.get_module(x, y)).map(square).collect();
    let side = code.size() + 2 * QUIET_ZONE;
    html! {
        <svg role="img" aria-label={label} viewBox={format!("0 0 {side} {side}")} shape-rendering="crispEdges">
            <rect width="100%" height="100%" fill="#fff" />
            <path d={dark} fill="#000" />
        </svg>
    }
}
