//! Ends a build at once if its journal shows that nothing has changed, and writes that journal.

use std::collections::HashSet;
use std::time::SystemTime;

use cookhouse_cache::{Digest, Key, KeyBuilder, Kind, KnownHashes, Store};
use cookhouse_formats::ContentHash;
use rayon::prelude::*;

use super::steps::Finished;
use super::survey::Survey;
use super::{BuildOptions, BuildReport};
use crate::records::{Journal, Shortcut, Used};

/// Everything but the sources that bears on the output. How steps are joined has no recipe, so the whole
/// program counts.
pub(super) fn fingerprint(options: &BuildOptions, hashes: &KnownHashes) -> Option<ContentHash> {
    let BuildOptions {
        inputs,
        output,
        settings,
        strict,
        ..
    } = options;
    let program = hashes.digest(&std::env::current_exe().ok()?).ok()?;
    let tools = cookhouse_bake::texture::recipe().tools;
    let places = (
        std::env::current_dir().ok()?,
        options.cache.canonicalize().ok()?,
    );
    let all = format!(
        "{:?}",
        (program, tools, places, inputs, output, settings, strict)
    );
    Some(ContentHash(
        KeyBuilder::new("fingerprint", 1)
            .bytes(all.as_bytes())
            .finish()
            .0
            .0,
    ))
}

/// The remote that a build fills.
pub(super) fn upload_target(options: &BuildOptions) -> Option<&String> {
    options
        .remote
        .as_ref()
        .filter(|remote| !remote.read_only)
        .map(|remote| &remote.location)
}

/// The report of a build that has nothing to do.
pub(super) fn take(
    options: &BuildOptions,
    last: &Journal,
    store: &Store,
    hashes: &KnownHashes,
    survey: &Survey,
) -> Option<BuildReport> {
    let Shortcut {
        fingerprint: then,
        observations,
        output,
        objects,
        steps,
        warnings,
    } = last.shortcut()?;
    let content = |path: &std::path::Path| hashes.digest(path).ok();
    let source = |path: &std::path::Path| super::limits::digest(hashes, path).ok();
    let is_whole = |object: &ContentHash| {
        content(&store.path(Kind::Object, Digest(object.0))) == Some(Digest(object.0))
    };
    let holds = fingerprint(options, hashes)? == then
        && upload_target(options).is_none_or(|remote| last.uploaded_to.as_ref() == Some(remote))
        && rayon::join(
            || {
                observations
                    .par_iter()
                    .all(|(query, answer)| query.ask(survey, source) == *answer)
            },
            || objects.par_iter().all(is_whole),
        ) == (true, true)
        && content(&options.output)? == Digest(output.0);
    holds.then(|| BuildReport {
        cached: steps,
        up_to_date: true,
        warnings,
        observations,
        ..Default::default()
    })
}

/// Replaces the journal of a build that has succeeded.
pub(super) fn leave(
    options: &BuildOptions,
    (store, scope, last): (&Store, Key, Option<&Journal>),
    steps: &[Finished],
    shortcut: Option<Shortcut>,
    uploaded: bool,
) -> std::io::Result<()> {
    let own = |step: &Finished| {
        [Some(step.key), step.list].map(|key| Some(Used::new(step.label.clone(), key?)))
    };
    let used: Vec<Used> = steps.iter().flat_map(own).flatten().collect();
    // The old journal's time was the last use of the results that the new one no longer names.
    let kept: HashSet<Key> = used.iter().map(Used::key).collect();
    let then = store
        .path(Kind::Journal, scope.0)
        .metadata()
        .and_then(|file| file.modified())
        .unwrap_or(SystemTime::UNIX_EPOCH);
    for old in last
        .into_iter()
        .flat_map(Journal::used)
        .filter(|old| !kept.contains(&old.key()))
    {
        store.touch(Kind::Result, old.key().0, then);
    }
    let mut journal = Journal::new(store, &options.output, &used, shortcut.as_ref())?;
    journal.uploaded_to = upload_target(options).filter(|_| uploaded).cloned();
    journal.save(store, scope)
}
