//! Reports the files in an input folder that nothing was made from.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use cookhouse_authoring::WarningKind;

use crate::build::options::{BuildOptions, OutputKind};
use crate::build::planning::ProjectRules;
use crate::build::warnings::with_name;
use crate::sources::{Observation, SourceQuery, files_read};

/// A warning names this many files, and counts the rest.
const MAX_NAMED: usize = 20;

/// Returns a warning for each input folder that has unused files. The build's own outputs and its
/// cache do not count.
pub(crate) fn unused_file_warnings(
    options: &BuildOptions,
    rules: &mut ProjectRules,
    observations: &[Observation],
) -> Vec<String> {
    let folders = &rules.tracker.folders;
    let mut inputs = Vec::new();
    let mut listings = Vec::new();
    for (query, _) in observations {
        if let SourceQuery::Listing(input) = query {
            inputs.push(&input.path);
            listings.push(folders.listing(input));
        }
    }
    if listings
        .iter()
        .all(|listing| listing.other_files.is_empty())
    {
        return Vec::new();
    }
    let mut used: HashSet<&Path> = files_read(observations).map(|(path, _)| path).collect();
    used.extend(options.outputs());
    let is_unused =
        |file: &&PathBuf| !used.contains(file.as_path()) && OutputKind::of(file).is_err();
    let unused = Vec::from_iter(
        listings
            .iter()
            .map(|listing| Vec::from_iter(listing.other_files.iter().filter(is_unused))),
    );

    // A file may have been read under another spelling of its path.
    let names: HashSet<Option<&OsStr>> = unused
        .iter()
        .flatten()
        .map(|file| file.file_name())
        .collect();
    let same_name = used.iter().filter(|path| names.contains(&path.file_name()));
    let same_name: HashSet<PathBuf> = same_name
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    let cache = options.cache.canonicalize().ok();
    let is_accounted_for = |canonical: PathBuf| {
        same_name.contains(&canonical)
            || cache
                .as_ref()
                .is_some_and(|cache| canonical.starts_with(cache))
    };

    let mut warnings = Vec::new();
    for (input, mut files) in inputs.into_iter().zip(unused) {
        files.retain(|file| {
            file.canonicalize()
                .is_ok_and(|canonical| !is_accounted_for(canonical))
        });
        files.retain(|file| !rules.is_waived(file, WarningKind::UnusedFile));
        if !files.is_empty() {
            warnings.push(with_name(&warning(input, &files), WarningKind::UnusedFile));
        }
    }
    warnings
}

fn warning(input: &Path, files: &[&PathBuf]) -> String {
    let name =
        |file: &&PathBuf| format!("`{}`", file.strip_prefix(input).unwrap_or(file).display());
    let mut names = Vec::from_iter(files.iter().take(MAX_NAMED).map(name)).join(", ");
    if files.len() > MAX_NAMED {
        names += &format!(" and {} more", files.len() - MAX_NAMED);
    }
    format!(
        "{}: not cooked, as no model or scene uses them and they are not art that cook reads: {names}",
        input.display()
    )
}
