//! Every entry of a cache, what names it, and when it was last used.

use std::collections::{HashMap, HashSet};
use std::io;
use std::time::SystemTime;

use cookhouse_cache::{Digest, Entry, Kind, Store};
use rayon::prelude::*;

use crate::records::{Journal, Stored, Used};

/// A journal, opened.
pub(super) struct Build {
    pub(super) entry: Entry,
    pub(super) output: String,
    pub(super) used: Vec<Used>,
    /// Present while its output is a `.cooked` file that exists.
    pub(super) live_objects: Option<Vec<Digest>>,
}

pub(super) struct Catalogue {
    pub(super) objects: Vec<Entry>,
    /// Without an import's data. A result that cannot be read has no content.
    pub(super) results: Vec<(Entry, Option<Stored>)>,
    pub(super) builds: Vec<Build>,
}

pub(super) fn builds(store: &Store) -> io::Result<Vec<Build>> {
    let open = |entry: Entry| match Journal::load(store, entry.name) {
        Some(journal) => {
            Build { entry, used: journal.used(), live_objects: journal.live_objects(store), output: journal.output }
        }
        None => Build { entry, output: String::new(), used: Vec::new(), live_objects: None },
    };
    Ok(store.entries(Kind::Journal)?.into_par_iter().map(open).collect())
}

impl Catalogue {
    /// Without the builds, which a collector reads only once it has its turn.
    pub(super) fn of_steps(store: &Store) -> io::Result<Self> {
        let open = |entry: Entry| {
            let stored = store.get(Kind::Result, entry.name).as_deref().and_then(Stored::decode);
            (entry, stored.map(|stored| Stored { data: Vec::new(), ..stored }))
        };
        // Objects are stored before their results, so they are listed after them.
        let results = store.entries(Kind::Result)?.into_par_iter().map(open).collect();
        Ok(Self { results, objects: store.entries(Kind::Object)?, builds: Vec::new() })
    }

    pub(super) fn of(store: &Store) -> io::Result<Self> {
        Ok(Self { builds: builds(store)?, ..Self::of_steps(store)? })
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
        let mut times: HashMap<_, _> = self.entries().map(|entry| ((entry.kind, entry.name), entry.modified)).collect();
        for (used, time) in
            self.builds.iter().flat_map(|build| build.used.iter().map(|used| (used, build.entry.modified)))
        {
            times.entry((Kind::Result, used.key().0)).and_modify(|own| *own = time.max(*own));
        }
        for (entry, object) in
            self.results.iter().filter_map(|(entry, stored)| Some((entry, stored.as_ref()?.object()?)))
        {
            let time = times[&(Kind::Result, entry.name)];
            times.entry((Kind::Object, object)).and_modify(|own| *own = time.max(*own));
        }
        times
    }

    /// What live manifests name, with the journals and results that keep their next build from cooking.
    pub(super) fn live(&self) -> HashSet<(Kind, Digest)> {
        let mut live = HashSet::new();
        for (build, objects) in self.builds.iter().filter_map(|build| Some((build, build.live_objects.as_ref()?))) {
            live.insert((Kind::Journal, build.entry.name));
            live.extend(build.used.iter().map(|used| (Kind::Result, used.key().0)));
            live.extend(objects.iter().map(|&object| (Kind::Object, object)));
        }
        let kept = self.results.iter().filter(|(entry, _)| live.contains(&(Kind::Result, entry.name)));
        let objects: Vec<_> = kept.filter_map(|(_, stored)| Some((Kind::Object, stored.as_ref()?.object()?))).collect();
        live.extend(objects);
        live
    }
}
