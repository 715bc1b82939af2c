//! Links and reads prefabs on a background thread.

use std::collections::BTreeMap;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use cookhouse_formats::FileError;
use cookhouse_formats::pack::{AssetKind, CellId, Cells, Library, Pack};

use super::pack_assets::{PackAssets, Verified};
use crate::animation::rigs::RigTemplate;
use crate::name_index::NameIndex;

/// The name of a cell's prefab, and of its one instance.
pub(crate) fn cell_name([x, z]: CellId) -> String {
    format!("cell({x},{z})")
}

/// The opposite of [`cell_name`].
pub(crate) fn parse_cell_name(name: &str) -> Option<CellId> {
    let (x, z) = name
        .strip_prefix("cell(")?
        .strip_suffix(')')?
        .split_once(',')?;
    Some([x.parse().ok()?, z.parse().ok()?])
}

/// A prefab that has been linked and read. Its instances share it.
pub(crate) struct LoadedPrefab {
    /// The prefab's name in the library, or a [`cell_name`].
    pub(crate) name: String,
    /// What its instances are named after.
    pub(crate) label: String,
    /// What starts the names of its sounds and fonts in the world.
    pub(crate) asset_prefix: String,
    pub(crate) cell: Option<CellId>,
    pub(crate) pack: Pack,
    pub(crate) assets: PackAssets,
    pub(crate) rigs: Vec<RigTemplate>,
    /// This is built by the first search for a name.
    name_index: OnceLock<NameIndex>,
}

impl LoadedPrefab {
    pub(crate) fn name_index(&self) -> &NameIndex {
        self.name_index
            .get_or_init(|| NameIndex::new(&self.pack.manifest().scene.nodes))
    }
}

/// Where prefabs come from.
#[derive(Clone)]
struct Sources {
    library: Library,
    cells: Option<Arc<Cells>>,
    verified: Arc<Verified>,
}

impl Sources {
    fn load(&self, name: &str) -> Result<LoadedPrefab, FileError> {
        let cell = parse_cell_name(name);
        let (pack, label) = match cell.zip(self.cells.as_deref()) {
            Some((id, cells)) => (cells.link_cell(id)?, name),
            None => {
                let (asset, entry) = self.library.resolve_prefab(name)?;
                let label = match (entry, asset.kind) {
                    (Some(entry), _) => entry,
                    // A model's label is its file's name, and a scene's lacks the extension already.
                    (None, AssetKind::Model) => asset
                        .label
                        .rsplit_once('.')
                        .map_or(asset.label, |(stem, _)| stem),
                    (None, _) => asset.label,
                };
                (Pack::link_prefab(&self.library, name)?, label)
            }
        };
        let assets = PackAssets::read(&pack)?;
        assets.prefetch(&pack, &self.verified)?;
        Ok(LoadedPrefab {
            name: name.into(),
            // A slash would start a path into the instance.
            label: label.replace('/', "_"),
            asset_prefix: format!("{name}:"),
            cell,
            rigs: RigTemplate::load_all(&pack)?,
            pack,
            assets,
            name_index: OnceLock::new(),
        })
    }
}

/// One load. Whichever thread comes to it first does the work, so a thread that needs the result
/// never waits behind other loads.
struct Job {
    name: String,
    sources: Sources,
    result: OnceLock<Mutex<Option<Result<LoadedPrefab, FileError>>>>,
}

impl Job {
    fn run(&self) -> &Mutex<Option<Result<LoadedPrefab, FileError>>> {
        self.result
            .get_or_init(|| Mutex::new(Some(self.sources.load(&self.name))))
    }

    fn finish(&self) -> Result<LoadedPrefab, FileError> {
        let mut result = self.run().lock().unwrap_or_else(PoisonError::into_inner);
        result.take().expect("a job is finished once")
    }
}

/// Loads prefabs from a library, and cells from a scene.
pub(crate) struct PrefabLoader {
    sources: Sources,
    jobs: BTreeMap<String, Arc<Job>>,
    /// The thread starts with the first request, and ends when this is dropped.
    queue: Option<Sender<Weak<Job>>>,
}

fn start_thread() -> Sender<Weak<Job>> {
    let (queue, jobs) = channel::<Weak<Job>>();
    let run_all = move || {
        for job in jobs.iter().filter_map(|job| job.upgrade()) {
            job.run();
        }
    };
    // Without the thread, `PrefabLoader::request` does the work itself.
    _ = std::thread::Builder::new()
        .name("prefabs".into())
        .spawn(run_all);
    queue
}

impl PrefabLoader {
    pub(crate) fn new(library: Library, cells: Option<Arc<Cells>>) -> Self {
        Self {
            sources: Sources {
                library,
                cells,
                verified: Arc::default(),
            },
            jobs: BTreeMap::new(),
            queue: None,
        }
    }

    pub(crate) fn library(&self) -> &Library {
        &self.sources.library
    }

    /// Replaces the library, and starts the unfinished loads again from the new one.
    pub(crate) fn set_library(&mut self, library: Library) {
        self.sources.library = library;
        self.sources.verified = Arc::default();
        for name in std::mem::take(&mut self.jobs).into_keys() {
            self.request(&name);
        }
    }

    pub(crate) fn cells(&self) -> Option<&Arc<Cells>> {
        self.sources.cells.as_ref()
    }

    /// Starts to load a prefab in the background, unless that has begun already.
    pub(crate) fn request(&mut self, name: &str) {
        if self.jobs.contains_key(name) {
            return;
        }
        let job = Arc::new(Job {
            name: name.into(),
            sources: self.sources.clone(),
            result: OnceLock::new(),
        });
        let queue = self.queue.get_or_insert_with(start_thread);
        if queue.send(Arc::downgrade(&job)).is_err() {
            job.run();
        }
        self.jobs.insert(name.into(), job);
    }

    pub(crate) fn cancel(&mut self, name: &str) {
        self.jobs.remove(name);
    }

    /// The names of the loads that the background thread has finished.
    pub(crate) fn finished(&self) -> Vec<String> {
        let jobs = self.jobs.values();
        let finished = jobs.filter(|job| job.result.get().is_some());
        finished.map(|job| job.name.clone()).collect()
    }

    /// Returns a prefab. If its load is not finished, this waits for it or does it.
    pub(crate) fn take(&mut self, name: &str) -> Result<LoadedPrefab, FileError> {
        match self.jobs.remove(name) {
            Some(job) => job.finish(),
            None => self.sources.load(name),
        }
    }
}
