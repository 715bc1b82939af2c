//! Every entry of a cache, what names it, and when it was last used.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cookhouse_cache::{Digest, Entry, Kind, Store};
use rayon::prelude::*;

use super::play;
use crate::records::{Journal, Root, Stored, Used};

/// The start of every artefact.
const OBJECT_MAGIC: &[u8] = b"CK";

/// A journal or a root, opened. One that cannot be read has no output.
pub(super) struct Build {
    pub(super) entry: Entry,
    pub(super) output: String,
    pub(super) used: Vec<Used>,
    /// The folder in which it ran, if that is known and still there.
    pub(super) folder: Option<PathBuf>,
    /// Present while its output is a `.cooked` file that exists.
    pub(super) live_objects: Option<Vec<Digest>>,
    /// See [`Root::folders`]. Empty unless it is a root, and for a play.
    output_folders: Vec<PathBuf>,
}

pub(super) struct Catalogue {
    pub(super) objects: Vec<Entry>,
    /// Without an import's data. A result that cannot be read has no content.
    pub(super) results: Vec<(Entry, Option<Stored>)>,
    pub(super) builds: Vec<Build>,
}

impl Build {
    /// `held` is what the leases hold.
    fn open(store: &Store, entry: Entry, held: &HashSet<Digest>) -> Self {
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
            if !play::has_ended(Path::new(&root.output), held) {
                build.live_objects = root.live_objects(store);
            }
            // Without leases, every play counts as ended.
            let is_play = play::has_ended(Path::new(&root.output), &HashSet::new());
            if build.entry.kind == Kind::Root && !is_play {
                build.output_folders = root.folders(store);
            }
        }
        build
    }
}

impl Catalogue {
    /// Without the builds, which a collector reads only once it has its turn.
    pub(super) fn of_steps(store: &Store) -> io::Result<Self> {
        let open = |entry: Entry| {
            let stored = store
                .get(Kind::Result, entry.name)
                .as_deref()
                .and_then(Stored::decode);
            (
                entry,
                stored.map(|stored| Stored {
                    data: Vec::new(),
                    ..stored
                }),
            )
        };
        // Objects are stored before their results, so they are listed after them.
        let results = store
            .entries(Kind::Result)?
            .into_par_iter()
            .map(open)
            .collect();
        Ok(Self {
            results,
            objects: store.entries(Kind::Object)?,
            builds: Vec::new(),
        })
    }

    /// Completes [`Self::of_steps`]. `held` is what the leases hold.
    pub(super) fn with_builds(mut self, store: &Store, held: &HashSet<Digest>) -> io::Result<Self> {
        let entries = [store.entries(Kind::Journal)?, store.entries(Kind::Root)?].concat();
        self.builds = entries
            .into_par_iter()
            .map(|entry| Build::open(store, entry, held))
            .collect();
        self.drop_foreign_files(store);
        Ok(self)
    }

    pub(super) fn of(store: &Store) -> io::Result<Self> {
        Self::of_steps(store)?.with_builds(store, &HashSet::new())
    }

    /// A file is the cache's own if it can be read, if another of its files names it, or if it starts as they do.
    fn drop_foreign_files(&mut self, store: &Store) {
        let has_magic = |entry: &Entry| store.has_own_magic(entry, OBJECT_MAGIC);
        self.builds
            .retain(|build| !build.output.is_empty() || has_magic(&build.entry));

        let used: HashSet<Digest> = self
            .builds
            .iter()
            .flat_map(|build| &build.used)
            .map(|used| used.key().0)
            .collect();
        self.results.retain(|(entry, stored)| {
            stored.is_some() || used.contains(&entry.name) || has_magic(entry)
        });

        let mut named: HashSet<Digest> = self
            .results
            .iter()
            .filter_map(|(_, stored)| stored.as_ref()?.object())
            .collect();
        named.extend(
            self.builds
                .iter()
                .flat_map(|build| build.live_objects.iter().flatten()),
        );
        self.objects
            .retain(|entry| named.contains(&entry.name) || has_magic(entry));
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.results
            .iter()
            .map(|result| &result.0)
            .chain(&self.objects)
            .chain(self.builds.iter().map(|build| &build.entry))
    }

    /// A build is a use of its results, and a result's use is one of its object.
    pub(super) fn last_uses(&self) -> HashMap<(Kind, Digest), SystemTime> {
        let mut times: HashMap<_, _> = self
            .entries()
            .map(|entry| ((entry.kind, entry.name), entry.modified))
            .collect();
        for (used, time) in self
            .builds
            .iter()
            .flat_map(|build| build.used.iter().map(|used| (used, build.entry.modified)))
        {
            times
                .entry((Kind::Result, used.key().0))
                .and_modify(|own| *own = time.max(*own));
        }
        for (entry, object) in self
            .results
            .iter()
            .filter_map(|(entry, stored)| Some((entry, stored.as_ref()?.object()?)))
        {
            let time = times[&(Kind::Result, entry.name)];
            times
                .entry((Kind::Object, object))
                .and_modify(|own| *own = time.max(*own));
        }
        times
    }

    /// Adds what renamed and copied manifests name, and for each folder that has one, a root that leads there.
    fn spare_copies(&self, live: &mut HashSet<(Kind, Digest)>) {
        let mut builds: Vec<&Build> = self.builds.iter().collect();
        builds.sort_by_key(|build| build.live_objects.is_none());
        let mut searched = HashSet::new();
        for build in builds {
            for folder in &build.output_folders {
                if !searched.insert(folder) {
                    continue;
                }
                let objects = Root::objects_named_in(folder);
                if !objects.is_empty() {
                    live.insert((build.entry.kind, build.entry.name));
                }
                live.extend(objects.into_iter().map(|object| (Kind::Object, object)));
            }
        }
    }

    /// What live manifests name, with the journals and results that keep their next build from cooking.
    pub(super) fn live(&self) -> HashSet<(Kind, Digest)> {
        let mut live = HashSet::new();
        for (build, objects) in self
            .builds
            .iter()
            .filter_map(|build| Some((build, build.live_objects.as_ref()?)))
        {
            live.insert((build.entry.kind, build.entry.name));
            live.extend(build.used.iter().map(|used| (Kind::Result, used.key().0)));
            live.extend(objects.iter().map(|&object| (Kind::Object, object)));
        }
        self.spare_copies(&mut live);
        // A root names no results, so without the journal they are found by their objects.
        for (entry, stored) in &self.results {
            if stored
                .as_ref()
                .and_then(Stored::object)
                .is_some_and(|object| live.contains(&(Kind::Object, object)))
            {
                live.insert((Kind::Result, entry.name));
            }
        }
        let kept = self
            .results
            .iter()
            .filter(|(entry, _)| live.contains(&(Kind::Result, entry.name)));
        let objects: Vec<_> = kept
            .filter_map(|(_, stored)| Some((Kind::Object, stored.as_ref()?.object()?)))
            .collect();
        live.extend(objects);
        live
    }
}
