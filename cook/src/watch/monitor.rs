//! Subscribes to the system's change events, and waits for one that may concern a build.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use notify::event::ModifyKind;
use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::watch_list::WatchList;

/// A burst of events, such as the writes of one save, has ended after this long without another.
const QUIET_TIME: Duration = Duration::from_millis(100);

/// A burst is cut off after this long, so that a folder that is never quiet cannot stall the builds.
const LONGEST_BURST: Duration = Duration::from_secs(5);

pub(super) struct Monitor {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    watched: BTreeSet<PathBuf>,
}

impl Monitor {
    pub(super) fn new() -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let forward = move |event: notify::Result<Event>| {
            // Reading a file is an event too, and a build reads many.
            if !event.as_ref().is_ok_and(|event| event.kind.is_access()) {
                sender.send(event).ok();
            }
        };
        Ok(Self {
            watcher: notify::recommended_watcher(forward).map_err(explain)?,
            events,
            watched: BTreeSet::new(),
        })
    }

    /// Waits until something in the list may have changed, and has then been left alone for a moment.
    /// Events since the last call count too.
    pub(super) fn wait(&mut self, list: &WatchList) -> Result<()> {
        let mut burst = HashSet::new();
        // A folder may have changed before its watch began.
        let mut may_have_changed = self.subscribe(&list.folders)?;
        while !may_have_changed {
            let event = self.events.recv()?.map_err(explain)?;
            may_have_changed = self.handle(event, list, &mut burst);
        }

        let latest_end = Instant::now() + LONGEST_BURST;
        let mut end = Instant::now() + QUIET_TIME;
        while let Some(timeout) = end.checked_duration_since(Instant::now())
            && let Ok(event) = self.events.recv_timeout(timeout)
        {
            if self.handle(event.map_err(explain)?, list, &mut burst) {
                end = latest_end.min(Instant::now() + QUIET_TIME);
            }
        }
        Ok(())
    }

    /// Watches exactly these folders, and returns whether any of them is new.
    fn subscribe(&mut self, folders: &BTreeSet<PathBuf>) -> Result<bool> {
        self.unsubscribe(self.watched.difference(folders).cloned().collect());
        let mut has_new_folder = false;
        for folder in folders {
            if self.watched.contains(folder) {
                continue;
            }
            match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) => {
                    self.watched.insert(folder.clone());
                    has_new_folder = true;
                }
                // The watch on its parent tells when such a folder appears, or becomes readable.
                Err(error) if is_out_of_reach(&error, folder) => {}
                Err(error) => return Err(explain(error)),
            }
        }
        Ok(has_new_folder)
    }

    fn unsubscribe(&mut self, folders: Vec<PathBuf>) {
        for folder in folders {
            // The watch on a folder that was deleted has ended already.
            self.watcher.unwatch(&folder).ok();
            self.watched.remove(&folder);
        }
    }

    /// Returns whether an event may concern the build. `burst` collects the names that have appeared
    /// in searched folders, so that the writes to a new file count as part of its save.
    fn handle(&mut self, event: Event, list: &WatchList, burst: &mut HashSet<PathBuf>) -> bool {
        if event.need_rescan() {
            // Events were lost, so any of the folders may have been replaced.
            self.unsubscribe(self.watched.iter().cloned().collect());
            return true;
        }
        let changes_names = match event.kind {
            EventKind::Modify(kind) => matches!(kind, ModifyKind::Name(_)),
            _ => true,
        };
        let mut matters = false;
        for path in event.paths {
            if changes_names {
                // A watch follows its folder, and so no longer covers this path or those below it.
                let from_here = self.watched.range(path.clone()..);
                let replaced = from_here.take_while(|folder| folder.starts_with(&path));
                self.unsubscribe(replaced.cloned().collect());
                if list.is_in_searched_folder(&path) {
                    burst.insert(path.clone());
                }
            }
            matters |= list.has_entry(&path) || burst.contains(&path);
        }
        matters
    }
}

/// Whether a watch failed because the folder is absent or unreadable.
fn is_out_of_reach(error: &notify::Error, folder: &Path) -> bool {
    matches!(error.kind, ErrorKind::PathNotFound) || folder.read_dir().is_err()
}

fn explain(error: notify::Error) -> anyhow::Error {
    match error.kind {
        ErrorKind::MaxFilesWatch => anyhow!(
            "cannot watch the sources: the system's limit on watched folders is reached; raise \
             `fs.inotify.max_user_watches` with sysctl, or use --poll"
        ),
        _ => anyhow!("cannot watch the sources: {error}; --poll needs no help from the system"),
    }
}

#[cfg(test)]
mod tests {
    use notify::event::Flag;

    use super::*;

    #[test]
    fn an_overflowed_queue_counts_as_a_change_and_renews_every_watch() {
        let folder = tempfile::tempdir().unwrap();
        let folders = BTreeSet::from([folder.path().to_owned()]);
        let mut monitor = Monitor::new().unwrap();
        assert!(monitor.subscribe(&folders).unwrap());
        assert!(!monitor.subscribe(&folders).unwrap());
        let overflow = Event::new(EventKind::Other).set_flag(Flag::Rescan);
        assert!(monitor.handle(overflow, &WatchList::default(), &mut HashSet::new()));
        assert!(monitor.subscribe(&folders).unwrap());
    }

    #[test]
    fn the_limit_on_watches_is_reported_with_its_remedies() {
        let message = explain(notify::Error::new(ErrorKind::MaxFilesWatch)).to_string();
        assert!(message.contains("max_user_watches") && message.contains("--poll"));
    }
}
