//! Lists the entries of a cache, the references between them, and when each was last used.
//!
//! An *object* holds an artefact's bytes, and a *result* holds a step's outcome and names its
//! object. A [`Journal`] lists the results that one build used, and a [`Root`] gives the path of a
//! `.cooked` file. An entry is *live* if an existing `.cooked` file needs it.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cookhouse_cache::{Digest, Entry, Kind, Store};
use rayon::prelude::*;

use super::play;
use crate::records::{Journal, Root, StoredResult, UsedStep};

/// The magic bytes at the start of every artefact.
const OBJECT_MAGIC: &[u8] = b"CK";

/// A build, as a journal or a root records it. If the file cannot be read, `output` is empty.
pub(super) struct BuildRecord {
    pub(super) entry: Entry,
    pub(super) output: String,
    pub(super) used: Vec<UsedStep>,
    /// The folder in which the build ran, if it is known and still exists.
    pub(super) folder: Option<PathBuf>,
    /// The objects that the output references, or `None` unless it is a `.cooked` file that exists.
    pub(super) live_objects: Option<Vec<Digest>>,
    /// Where to look for copies of the output. It is empty for journals and for the `.cooked` files
    /// of `cook play`.
    output_folders: Vec<PathBuf>,
}

/// A step's result in the cache.
pub(super) struct ResultRecord {
    pub(super) entry: Entry,
    /// The result without an import's data, or `None` if it cannot be read.
    pub(super) stored: Option<StoredResult>,
}

/// Identifies a file of the cache.
pub(super) type EntryId = (Kind, Digest);

pub(super) fn entry_id(entry: &Entry) -> EntryId {
    (entry.kind, entry.name)
}

/// An index of a cache's files.
pub(super) struct Catalogue {
    pub(super) objects: Vec<Entry>,
    pub(super) results: Vec<ResultRecord>,
    pub(super) builds: Vec<BuildRecord>,
}

impl ResultRecord {
    fn read(store: &Store, entry: Entry) -> Self {
        let bytes = store.get(Kind::Result, entry.name);
        let mut stored = bytes.as_deref().and_then(StoredResult::decode);
        if let Some(stored) = &mut stored {
            stored.data = Vec::new();
        }
        Self { entry, stored }
    }

    /// The object that contains the step's artefact, if it has one.
    pub(super) fn object(&self) -> Option<Digest> {
        self.stored.as_ref()?.object()
    }
}

impl BuildRecord {
    /// `leased` contains the digests that running builds and players have leased.
    fn open(store: &Store, entry: Entry, leased: &HashSet<Digest>) -> Self {
        let mut build = Self {
            entry,
            output: String::new(),
            used: Vec::new(),
            folder: None,
            live_objects: None,
            output_folders: Vec::new(),
        };
        let root = match entry.kind {
            Kind::Journal => Journal::load(store, entry.name).map(|journal| {
                build.used = journal.used();
                build.folder = journal
                    .folder
                    .as_ref()
                    .map(PathBuf::from)
                    .filter(|folder| folder.is_dir());
                journal.root()
            }),
            _ => Root::load(store, entry.name),
        };
        if let Some(root) = root {
            build.output = root.output.to_string_lossy().into();
            if !play::has_ended(Path::new(&root.output), leased) {
                build.live_objects = root.live_objects(store);
            }
            // Without leases, every `cook play` run counts as ended, so this only tests the path.
            let is_play = play::has_ended(Path::new(&root.output), &HashSet::new());
            if build.entry.kind == Kind::Root && !is_play {
                build.output_folders = root.folders(store);
            }
        }
        build
    }
}

impl Catalogue {
    /// Lists the results and objects. A collector reads the builds later, once it holds the cache's lock.
    pub(super) fn read_steps(store: &Store) -> io::Result<Self> {
        // A build stores an object before its result. Listing the results first therefore finds
        // none whose object is missed.
        let results = store
            .entries(Kind::Result)?
            .into_par_iter()
            .map(|entry| ResultRecord::read(store, entry))
            .collect();
        Ok(Self {
            results,
            objects: store.entries(Kind::Object)?,
            builds: Vec::new(),
        })
    }

    /// Adds the journals and roots to what [`Self::read_steps`] has listed.
    pub(super) fn read_builds(
        mut self,
        store: &Store,
        leased: &HashSet<Digest>,
    ) -> io::Result<Self> {
        let entries = [store.entries(Kind::Journal)?, store.entries(Kind::Root)?].concat();
        self.builds = entries
            .into_par_iter()
            .map(|entry| BuildRecord::open(store, entry, leased))
            .collect();
        self.drop_foreign_files(store);
        Ok(self)
    }

    pub(super) fn read(store: &Store) -> io::Result<Self> {
        Self::read_steps(store)?.read_builds(store, &HashSet::new())
    }

    /// Forgets files that other programs left in the folder. A file belongs to the cache if it can
    /// be read, if another of the cache's files references it, or if it starts with the right magic
    /// bytes.
    fn drop_foreign_files(&mut self, store: &Store) {
        let has_magic = |entry: &Entry| store.has_cache_magic(entry, OBJECT_MAGIC);
        self.builds
            .retain(|build| !build.output.is_empty() || has_magic(&build.entry));

        let used: HashSet<Digest> = self
            .builds
            .iter()
            .flat_map(|build| &build.used)
            .map(|used| used.key().0)
            .collect();
        self.results.retain(|result| {
            result.stored.is_some() || used.contains(&result.entry.name) || has_magic(&result.entry)
        });

        let mut referenced: HashSet<Digest> = self
            .results
            .iter()
            .filter_map(ResultRecord::object)
            .collect();
        referenced.extend(
            self.builds
                .iter()
                .flat_map(|build| build.live_objects.iter().flatten()),
        );
        self.objects
            .retain(|entry| referenced.contains(&entry.name) || has_magic(entry));
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.results
            .iter()
            .map(|result| &result.entry)
            .chain(&self.objects)
            .chain(self.builds.iter().map(|build| &build.entry))
    }

    /// When each file was last used. A build counts as a use of its results, and of their objects.
    pub(super) fn last_uses(&self) -> HashMap<EntryId, SystemTime> {
        let mut times: HashMap<_, _> = self
            .entries()
            .map(|entry| (entry_id(entry), entry.modified))
            .collect();
        for build in &self.builds {
            for used in &build.used {
                if let Some(time) = times.get_mut(&(Kind::Result, used.key().0)) {
                    *time = build.entry.modified.max(*time);
                }
            }
        }
        for result in &self.results {
            let result_time = times[&entry_id(&result.entry)];
            if let Some(object) = result.object()
                && let Some(time) = times.get_mut(&(Kind::Object, object))
            {
                *time = result_time.max(*time);
            }
        }
        times
    }

    /// Marks as live the objects that renamed or copied `.cooked` files reference. For each folder
    /// with such a file, one root is kept too, so that the next collection searches there again.
    fn protect_copies(&self, live: &mut HashSet<EntryId>) {
        let mut builds: Vec<&BuildRecord> = self.builds.iter().collect();
        // Builds whose outputs still exist go first, as their roots are kept anyway.
        builds.sort_by_key(|build| build.live_objects.is_none());
        let mut searched = HashSet::new();
        for build in builds {
            for folder in &build.output_folders {
                if !searched.insert(folder) {
                    continue;
                }
                let objects = Root::objects_referenced_in(folder);
                if !objects.is_empty() {
                    live.insert(entry_id(&build.entry));
                }
                live.extend(objects.into_iter().map(|object| (Kind::Object, object)));
            }
        }
    }

    /// The files that a collection must keep: the objects that existing `.cooked` files reference,
    /// and the journals and results that save their next build from cooking again.
    pub(super) fn live(&self) -> HashSet<EntryId> {
        let mut live = HashSet::new();
        for build in &self.builds {
            let Some(objects) = &build.live_objects else {
                continue;
            };
            live.insert(entry_id(&build.entry));
            live.extend(build.used.iter().map(|used| (Kind::Result, used.key().0)));
            live.extend(objects.iter().map(|&object| (Kind::Object, object)));
        }
        self.protect_copies(&mut live);
        // A root lists no results, so without the journal they are found by their objects.
        for result in &self.results {
            if let Some(object) = result.object()
                && live.contains(&(Kind::Object, object))
            {
                live.insert(entry_id(&result.entry));
            }
        }
        // A live result is of no use without its object.
        for result in &self.results {
            if let Some(object) = result.object()
                && live.contains(&entry_id(&result.entry))
            {
                live.insert((Kind::Object, object));
            }
        }
        live
    }
}
