//! Growing wasm memory in large steps.
//!
//! The allocator asks for 64 KiB at a time, and each time the browser may stop to collect garbage.

/// Call it before allocating a page. If memory has just had to grow, it grows some more.
#[cfg(target_arch = "wasm32")]
pub fn keep_ahead() {
    use std::arch::wasm32::memory_size;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    const WASM_PAGE_BYTES: usize = 64 << 10;
    const LARGEST_STEP_BYTES: usize = 8 << 20;
    static SIZE_AFTER_LAST_STEP: AtomicUsize = AtomicUsize::new(0);

    if memory_size::<0>() > SIZE_AFTER_LAST_STEP.load(Relaxed) {
        // The allocator keeps what is freed. If there is no room for this much, there may still be for a page.
        let mut step = Vec::<u8>::new();
        _ = step.try_reserve_exact((memory_size::<0>() / 8 * WASM_PAGE_BYTES).min(LARGEST_STEP_BYTES));
        std::hint::black_box(step);
        SIZE_AFTER_LAST_STEP.store(memory_size::<0>(), Relaxed);
    }
}

#[cfg(not(target_arch = "wasm32"))]
pub fn keep_ahead() {}
