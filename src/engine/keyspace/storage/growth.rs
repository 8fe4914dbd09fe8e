//! Growing wasm memory in large steps.
//!
//! The allocator asks for 64 KiB at a time, and each time the browser may stop to collect garbage.

/// For data, whose bytes a key must stay low.
pub const SMALL_STEP: Step = Step { share: 8, most_bytes: 8 << 20 };
/// For copies of what a checkpoint shares. Once one page is copied, most soon are.
pub const LARGE_STEP: Step = Step { share: 3, most_bytes: 48 << 20 };

/// One in `share` of what memory has already, up to `most_bytes`.
#[cfg_attr(not(target_arch = "wasm32"), allow(dead_code))]
#[derive(Clone, Copy, Debug)]
pub struct Step {
    share: usize,
    most_bytes: usize,
}

/// Call it before allocating a page. If memory has just had to grow, it grows some more.
#[cfg(target_arch = "wasm32")]
pub fn keep_ahead(Step { share, most_bytes }: Step) {
    use std::arch::wasm32::memory_size;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    const WASM_PAGE_BYTES: usize = 64 << 10;
    static SIZE_AFTER_LAST_STEP: AtomicUsize = AtomicUsize::new(0);

    if memory_size::<0>() > SIZE_AFTER_LAST_STEP.load(Relaxed) {
        // The allocator keeps what is freed. If there is no room for this much, there may still be for a page.
        let mut step = Vec::<u8>::new();
        _ = step.try_reserve_exact((memory_size::<0>() / share * WASM_PAGE_BYTES).min(most_bytes));
        std::hint::black_box(step);
        SIZE_AFTER_LAST_STEP.store(memory_size::<0>(), Relaxed);
    }
}

#[cfg(not(target_arch = "wasm32"))]
pub fn keep_ahead(_: Step) {}
