//! The output's dependencies, in the form that Make and Ninja read.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use globset::{Glob, GlobSetBuilder};
use rayon::prelude::*;

use super::dependencies;
use crate::build::report::BuildReport;
use crate::sources::{FolderCache, SourceTracker, folder_of};

/// The ASCII punctuation that both tools read as part of a name, once it is escaped.
const ALLOWED_PUNCTUATION: &str = "+,/_:.~(){}@[]!- $#";

/// Escapes a path so that both tools read it, if that is possible.
fn escaped(path: &Path) -> Option<String> {
    let mut text = if cfg!(windows) {
        path.to_str()?.replace('\\', "/")
    } else {
        path.to_str()?.to_owned()
    };
    // Make reads `a(b)` as a member of an archive, and `~a` as a user's home.
    if text.ends_with(')') && path.is_dir() {
        text += "/.";
    }
    let is_readable = |character: char| {
        !character.is_ascii()
            || character.is_alphanumeric()
            || ALLOWED_PUNCTUATION.contains(character)
    };
    if !text.chars().all(is_readable) || text.ends_with(')') || text.starts_with('~') {
        return None;
    }
    let text = if cfg!(windows) {
        text
    } else {
        text.replace(':', "\\:")
    };
    Some(
        text.replace('$', "$$")
            .replace('#', "\\#")
            .replace(' ', "\\ "),
    )
}

/// Finds a path that Make would confuse with another. Make reads `wall[1].png` as a pattern, and
/// keeps the name only while that matches nothing. Ninja has no escape for the brackets.
fn find_glob_lookalike<'a>(
    paths: &'a BTreeSet<PathBuf>,
    folders: &FolderCache,
) -> Option<&'a Path> {
    let has_brackets = |path: &&Path| {
        path.file_name()
            .is_some_and(|name| name.as_encoded_bytes().contains(&b'['))
    };
    let mut bracketed = Vec::from_iter(
        paths
            .iter()
            .flat_map(|path| path.ancestors())
            .filter(has_brackets),
    );
    bracketed.sort_by_key(|path| (folder_of(path), *path));
    bracketed.dedup();
    for siblings in bracketed.chunk_by(|a, b| folder_of(a) == folder_of(b)) {
        let mut patterns = GlobSetBuilder::new();
        let mut pattern_paths = Vec::new();
        for path in siblings {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            // Braces are plain letters to Make, and so is a bracket that is not closed.
            if let Ok(glob) = Glob::new(&name.replace(['{', '}'], "?")) {
                patterns.add(glob);
                pattern_paths.push(*path);
            }
        }
        let Ok(patterns) = patterns.build() else {
            return Some(siblings[0]);
        };
        let names = folders.names(folder_of(siblings[0]));
        if let Some(index) = names.all().flat_map(|name| patterns.matches(name)).min() {
            return Some(pattern_paths[index]);
        }
    }
    None
}

fn depfile_text(target: &str, names: &[String]) -> String {
    let mut text = format!("{target}:");
    for name in names {
        text += &format!(" \\\n  {name}");
    }
    text += "\n";
    // An empty rule for each dependency keeps Make from failing when that file is deleted.
    for name in names {
        text += &format!("\n{name}:\n");
    }
    text
}

/// Leaves an equal file alone, because writing changes the modification time of the depfile's
/// folder, on which other outputs may depend.
fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if path.is_file() && std::fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    crate::files::write_file(path, |out| out.write_all(text.as_bytes()))
}

/// Makes the output newer than its dependencies. Make and Ninja compare modification times, and
/// would otherwise rerun the cook forever after a source was only touched.
fn make_newest(output: &Path, dependencies: &BTreeSet<PathBuf>) -> std::io::Result<()> {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let output_time = modified(output);
    if dependencies
        .iter()
        .all(|path| modified(path) <= output_time)
    {
        return Ok(());
    }
    // A read-only file's owner may still set its time.
    let file = File::options()
        .write(true)
        .open(output)
        .or_else(|_| File::open(output))?;
    file.set_modified(SystemTime::now())
}

/// Writes the depfile. Returns a warning if the path of a source cannot be written in one.
pub(crate) fn write_depfile(
    path: &Path,
    output: &Path,
    report: &BuildReport,
    tracker: &SourceTracker,
) -> Result<Option<String>> {
    let observations = &report.observations;
    let dependencies = dependencies::collect(observations, &tracker.folders)?;
    let target = escaped(output).with_context(|| format!("a depfile cannot name {output:?}"))?;
    let unreadable = dependencies
        .iter()
        .map(PathBuf::as_path)
        .find(|path| escaped(path).is_none());
    let unnameable = unreadable.or_else(|| find_glob_lookalike(&dependencies, &tracker.folders));
    let mut names = Vec::from_iter(dependencies.iter().filter_map(|path| escaped(path)));
    // A file that never exists makes the tools run the cook.
    let run_again = format!("{target}.cook-again");
    let must_run_again = unnameable.is_some() || !report.failed.is_empty();
    if must_run_again {
        names.push(run_again.clone());
    }
    write_if_changed(path, &depfile_text(&target, &names))?;
    make_newest(output, &dependencies)
        .with_context(|| format!("cannot write {}", output.display()))?;

    // A file that is saved from now on will be newer than the output. One that was saved during the build is
    // not, so the cook has to be made to run again.
    let fresh_folders = FolderCache::default();
    let content = |path: &Path| tracker.hashes.digest(path).ok();
    if !must_run_again
        && observations
            .par_iter()
            .any(|(query, answer)| query.ask(&fresh_folders, content) != *answer)
    {
        names.push(run_again);
        write_if_changed(path, &depfile_text(&target, &names))?;
    }
    Ok(unnameable.map(|name| {
        format!("a depfile cannot name {name:?}, so the build tool will run the cook every time")
    }))
}
