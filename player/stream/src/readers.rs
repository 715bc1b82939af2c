//! A pool of background threads that read, verify and decode.

use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex};

/// More threads than this only contend for the disk.
const MAX_THREADS: usize = 4;

/// The threads end when this is dropped.
pub(crate) struct Readers<T, U = usize>(Sender<(U, SyncSender<T>)>);

impl<T: Send + 'static, U: Send + 'static> Readers<T, U> {
    /// `read` turns a unit's number into its content.
    pub(crate) fn start(read: impl Fn(U) -> T + Send + Sync + 'static) -> std::io::Result<Self> {
        let (sender, jobs) = channel::<(U, SyncSender<T>)>();
        let shared = Arc::new((Mutex::new(jobs), read));
        for _ in
            0..std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS))
        {
            let shared = shared.clone();
            std::thread::Builder::new()
                .name("reader".into())
                .spawn(move || {
                    let next = || shared.0.lock().ok()?.recv().ok();
                    while let Some((unit, reply)) = next() {
                        // Nobody listens once the stream is dropped.
                        reply.send(shared.1(unit)).ok();
                    }
                })?;
        }
        Ok(Self(sender))
    }

    pub(crate) fn read(&self, unit: U) -> Receiver<T> {
        let (reply, result) = sync_channel(1);
        self.0
            .send((unit, reply))
            .expect("the readers live as long as their sender");
        result
    }
}
