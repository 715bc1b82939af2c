//! The fast path: a build ends at once if the last build's journal shows that nothing has changed.

use std::collections::HashSet;
use std::path::Path;
use std::time::SystemTime;

use cookhouse_cache::{Digest, FileHashCache, Key, KeyBuilder, Kind, Store};
use cookhouse_formats::ContentHash;
use rayon::prelude::*;

use crate::build::options::BuildOptions;
use crate::build::report::BuildReport;
use crate::build::storage::FinishedStep;
use crate::records::{Journal, Shortcut, UsedStep};
use crate::sources::{FolderCache, digest_within_limits};

/// Hashes everything that affects the output, except for the sources. Unlike the bakes, the code of
/// assembly has no version number, so the executable's path, size and time are included.
pub(crate) fn fingerprint(options: &BuildOptions) -> Option<ContentHash> {
    let BuildOptions {
        inputs,
        output,
        bases,
        project_root,
        settings,
        release,
        target,
        allow_steps,
        strict,
        ..
    } = options;
    let executable = std::env::current_exe().ok()?;
    let stamps = executable.metadata().ok()?;
    let program = (executable, stamps.len(), stamps.modified().ok()?);
    let tools = cookhouse_bake::texture::recipe().tools;
    let working_folder = std::env::current_dir().ok()?;
    let cache_folder = options.cache.canonicalize().ok()?;
    let text = format!(
        "{:?}",
        (
            program,
            tools,
            working_folder,
            cache_folder,
            inputs,
            output,
            bases,
            project_root,
            settings,
            (release, target, allow_steps),
            strict
        )
    );
    let Key(Digest(hash)) = KeyBuilder::new("fingerprint", 1)
        .bytes(text.as_bytes())
        .finish();
    Some(ContentHash(hash))
}

/// The place in the cache for the journal of these inputs and this output.
pub(crate) struct JournalSlot<'a> {
    pub(crate) store: &'a Store,
    pub(crate) scope: Key,
    /// The journal that the last successful build left there.
    pub(crate) last: Option<&'a Journal>,
}

impl JournalSlot<'_> {
    /// Returns the build's report if it has nothing to do.
    pub(crate) fn report_if_up_to_date(
        &self,
        options: &BuildOptions,
        hashes: &FileHashCache,
        folders: &FolderCache,
    ) -> Option<BuildReport> {
        let last = self.last?;
        let shortcut = last.shortcut()?;
        if fingerprint(options)? != shortcut.fingerprint {
            return None;
        }
        if options
            .upload_target()
            .is_some_and(|remote| last.uploaded_to.as_ref() != Some(remote))
        {
            return None;
        }
        let source_digest = |path: &Path| digest_within_limits(hashes, path).ok();
        let has_content =
            |path: &Path, hash: &ContentHash| hashes.digest(path).ok() == Some(Digest(hash.0));
        let (sources_are_unchanged, objects_are_intact) = rayon::join(
            || {
                shortcut
                    .observations
                    .par_iter()
                    .all(|(query, answer)| query.ask(folders, source_digest) == *answer)
            },
            || {
                shortcut.objects.par_iter().all(|object| {
                    has_content(&self.store.path(Kind::Object, Digest(object.0)), object)
                })
            },
        );
        if !(sources_are_unchanged
            && objects_are_intact
            && has_content(&options.output, &shortcut.output))
        {
            return None;
        }
        Some(BuildReport {
            cached: shortcut.steps,
            up_to_date: true,
            warnings: shortcut.warnings,
            observations: shortcut.observations,
            ..Default::default()
        })
    }

    /// Writes the journal of a build that has succeeded.
    pub(crate) fn replace(
        &self,
        options: &BuildOptions,
        steps: &[FinishedStep],
        shortcut: Option<Shortcut>,
        uploads_succeeded: bool,
    ) -> std::io::Result<()> {
        let mut used = Vec::new();
        for step in steps {
            for key in std::iter::once(step.key).chain(step.read_list) {
                let label = step.label.clone();
                let mut assets = vec![label.asset];
                assets.extend_from_slice(&step.other_assets);
                used.push(UsedStep::new(label.source, assets, key));
            }
        }
        self.touch_dropped_results(&used);
        let mut journal = Journal::new(self.store, &options.output, &used, shortcut.as_ref())?;
        if uploads_succeeded {
            journal.uploaded_to = options.upload_target().cloned();
        }
        journal.save(self.store, self.scope)
    }

    /// A journal's modification time counts as the last use of every result that it lists. Results
    /// that the new journal no longer lists inherit the old journal's time, which garbage
    /// collection then uses.
    fn touch_dropped_results(&self, still_used: &[UsedStep]) {
        let Some(last) = self.last else { return };
        let still_used: HashSet<Key> = still_used.iter().map(UsedStep::key).collect();
        let journal_file = self.store.path(Kind::Journal, self.scope.0);
        let last_use = journal_file
            .metadata()
            .and_then(|file| file.modified())
            .unwrap_or(SystemTime::UNIX_EPOCH);
        for used in last.used() {
            if !still_used.contains(&used.key()) {
                self.store.touch(Kind::Result, used.key().0, last_use);
            }
        }
    }
}
