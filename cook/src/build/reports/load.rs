//! Measures how many cores a build keeps busy. A step's span cannot show that, because one step
//! spreads its work over every worker.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

const INTERVAL: Duration = Duration::from_millis(10);

/// One interval of a build.
pub(crate) struct LoadSample {
    pub(super) start: Instant,
    pub(super) seconds: f64,
    /// The processor time that the whole process used.
    pub(super) cpu_seconds: f64,
}

/// Takes samples on a thread of its own.
pub(crate) struct LoadMeter {
    /// Dropping this ends the thread.
    stop: Sender<()>,
    thread: JoinHandle<Vec<LoadSample>>,
}

impl LoadMeter {
    pub(crate) fn start() -> Self {
        let (stop, stopped) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let mut samples = Vec::new();
            loop {
                let start = Instant::now();
                let cpu_start = ProcessTime::now();
                let outcome = stopped.recv_timeout(INTERVAL);
                samples.push(LoadSample {
                    start,
                    seconds: start.elapsed().as_secs_f64(),
                    cpu_seconds: cpu_start.elapsed().as_secs_f64(),
                });
                if outcome != Err(RecvTimeoutError::Timeout) {
                    return samples;
                }
            }
        });
        Self { stop, thread }
    }

    pub(crate) fn stop(self) -> Vec<LoadSample> {
        drop(self.stop);
        self.thread.join().unwrap_or_default()
    }
}
