//! Times a step. A worker that waits within one step runs other steps meanwhile, and their time must not be
//! charged to it.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    /// The total time that this thread has charged to steps.
    static CHARGED_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

pub(super) struct Stopwatch {
    start: Instant,
    charged_at_start: Duration,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self {
            start: Instant::now(),
            charged_at_start: CHARGED_TIME.get(),
        }
    }

    /// The seconds since the start, minus the time of the stopwatches that this thread stopped in
    /// between.
    pub(super) fn stop(self) -> f32 {
        self.stop_at(Instant::now()).as_secs_f32()
    }

    fn stop_at(self, now: Instant) -> Duration {
        let elapsed = now - self.start;
        let charged_now = CHARGED_TIME.replace(self.charged_at_start + elapsed);
        let nested = charged_now.saturating_sub(self.charged_at_start);
        elapsed.saturating_sub(nested)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_steps_are_excluded_from_a_steps_time() {
        let origin = Instant::now();
        let at = |seconds| origin + Duration::from_secs(seconds);
        let start = |seconds| Stopwatch {
            start: at(seconds),
            ..Stopwatch::start()
        };
        let outer = start(0);
        let middle = start(1);
        let inner = start(3);
        let times = [
            inner.stop_at(at(7)),
            middle.stop_at(at(8)),
            start(9).stop_at(at(10)),
            outer.stop_at(at(10)),
        ];
        assert_eq!(times.map(|time| time.as_secs()), [4, 3, 1, 2]);
    }
}
