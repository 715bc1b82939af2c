//! A pool of background threads that read, verify and decode.

use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex};

/// More threads than this only contend for the disk.
const MAX_THREADS: usize = 4;

/// A request to read the resource that `key` identifies.
struct Job<Key, Output> {
    key: Key,
    reply: SyncSender<Output>,
}

/// A handle to the threads, which end when it is dropped.
pub(crate) struct ReaderPool<Key, Output> {
    jobs: Sender<Job<Key, Output>>,
}

/// Waits for a job, holding the lock only until it has one. Returns `None` once the pool is
/// dropped.
fn next_job<T>(queue: &Mutex<Receiver<T>>) -> Option<T> {
    queue.lock().ok()?.recv().ok()
}

impl<Key: Send + 'static, Output: Send + 'static> ReaderPool<Key, Output> {
    /// Starts threads that call `read` for each key that is submitted.
    pub(crate) fn start(
        read: impl Fn(Key) -> Output + Send + Sync + 'static,
    ) -> std::io::Result<Self> {
        let (jobs, queue) = channel::<Job<Key, Output>>();
        let queue = Arc::new(Mutex::new(queue));
        let read = Arc::new(read);
        let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get());
        for _ in 0..cores.min(MAX_THREADS) {
            let queue = queue.clone();
            let read = read.clone();
            std::thread::Builder::new()
                .name("reader".into())
                .spawn(move || {
                    while let Some(job) = next_job(&queue) {
                        // Sending fails once the stream has been dropped, and then nobody needs the
                        // result.
                        job.reply.send(read(job.key)).ok();
                    }
                })?;
        }
        Ok(Self { jobs })
    }

    /// Queues a read, and returns the channel on which its result will arrive.
    pub(crate) fn submit(&self, key: Key) -> Receiver<Output> {
        let (reply, result) = sync_channel(1);
        self.jobs
            .send(Job { key, reply })
            .expect("the readers live as long as their sender");
        result
    }
}
