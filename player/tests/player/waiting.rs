//! Waiting for work that the player does in the background.

use std::time::Duration;

/// Calls `is_done` until it returns true, and fails the test after a minute of waiting.
#[track_caller]
pub(crate) fn wait_until(mut is_done: impl FnMut() -> bool) {
    for _ in 0..6000 {
        std::thread::sleep(Duration::from_millis(10));
        if is_done() {
            return;
        }
    }
    panic!("the background work did not finish");
}
