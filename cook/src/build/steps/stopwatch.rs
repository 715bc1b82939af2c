//! Times a step. A worker that waits within one step runs others meanwhile, and their time is not its own.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    /// The time that this thread has put down to steps.
    static CHARGED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

pub(super) struct Stopwatch {
    start: Instant,
    charged: Duration,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self {
            start: Instant::now(),
            charged: CHARGED.get(),
        }
    }

    /// The seconds since the start, less those of the stopwatches that this thread stopped in between.
    pub(super) fn stop(self) -> f32 {
        self.stop_at(Instant::now()).as_secs_f32()
    }

    fn stop_at(self, now: Instant) -> Duration {
        let whole = now - self.start;
        whole.saturating_sub(
            CHARGED
                .replace(self.charged + whole)
                .saturating_sub(self.charged),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_not_charged_for_those_that_run_within_it() {
        let origin = Instant::now();
        let at = |seconds| origin + Duration::from_secs(seconds);
        let start = |seconds| Stopwatch {
            start: at(seconds),
            ..Stopwatch::start()
        };
        let outer = start(0);
        let middle = start(1);
        let inner = start(3);
        let own = [
            inner.stop_at(at(7)),
            middle.stop_at(at(8)),
            start(9).stop_at(at(10)),
            outer.stop_at(at(10)),
        ];
        assert_eq!(own.map(|time| time.as_secs()), [4, 3, 1, 2]);
    }
}
