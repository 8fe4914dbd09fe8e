//! Under the fields scene: the cycle's settings, and the selected key.

use super::More;
use crate::scene::fields::add_hashes;
use crate::ui::Cx;

pub fn more(cx: Cx) -> More {
    More {
        settings: vec![cx.setting("hz"), cx.setting("active-expire-effort"), cx.active_expiry_switch()],
        actions: vec![add_hashes(cx.look())],
        detail: cx.inspector(cx.session.page.selected.as_ref()),
    }
}
