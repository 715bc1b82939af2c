//! Background threads that read, verify and decode pages.

use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex};

use cookhouse_formats::FileError;
use cookhouse_formats::mesh::{GroupId, Mesh};
use cookhouse_formats::pack::Artefact;

use crate::layout;

/// More threads than this only contend for the disk.
const MAX_THREADS: usize = 4;

pub(crate) type PageResult = Result<Vec<u32>, FileError>;

struct Job {
    mesh: usize,
    group: GroupId,
    reply: SyncSender<PageResult>,
}

/// The threads end when this is dropped.
pub(crate) struct Readers(Sender<Job>);

impl Readers {
    pub(crate) fn start(meshes: &Arc<[(Mesh, Artefact)]>) -> std::io::Result<Self> {
        let (sender, jobs) = channel::<Job>();
        let jobs = Arc::new(Mutex::new(jobs));
        for _ in 0..std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS)) {
            let (jobs, meshes) = (jobs.clone(), meshes.clone());
            std::thread::Builder::new().name("page reader".into()).spawn(move || {
                let next = || jobs.lock().ok()?.recv().ok();
                while let Some(Job { mesh, group, reply }) = next() {
                    let (mesh, bytes) = &meshes[mesh];
                    let clusters = mesh.read_page(bytes, group).map_err(|cause| cause.in_file(bytes.path()));
                    // Nobody listens once the stream is dropped.
                    reply.send(clusters.map(|clusters| layout::page(&clusters, &mesh.format))).ok();
                }
            })?;
        }
        Ok(Self(sender))
    }

    pub(crate) fn read(&self, mesh: usize, group: GroupId) -> Receiver<PageResult> {
        let (reply, result) = sync_channel(1);
        self.0.send(Job { mesh, group, reply }).expect("the readers live as long as their sender");
        result
    }
}
