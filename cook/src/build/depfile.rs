//! The output's dependencies, in the form that Make and Ninja read.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use cookhouse_cache::{KnownHashes, write_by_rename};
use cookhouse_formats::project_file;
use cookhouse_importers::folders_searched;
use rayon::prelude::*;

use super::inputs::Listing;
use super::plan::folder_of;
use super::witness::{Observation, Question};

/// The ASCII punctuation that both tools read as part of a name, once it is escaped.
const READABLE: &str = "+,/_:.~(){}@[]!- $#";

/// The files that were read, and the folders in which a new file or a changed link would matter.
fn dependencies(observations: &[Observation]) -> Result<BTreeSet<PathBuf>> {
    let here = std::env::current_dir()?;
    let paths = |(question, answer): &Observation| match question {
        // The search for it makes it absolute, but a copy of the project must follow its own.
        Question::Content(path) if answer.is_some() && path.ends_with(project_file::NAME) => {
            vec![crate::way(&here, path)]
        }
        Question::Content(path) if answer.is_some() => vec![path.clone()],
        Question::Listing(input) => Listing::of(input).folders,
        // A path from another machine would name the likes of `/home`.
        Question::Reference(folder, reference) => {
            folders_searched(folder, reference).into_iter().filter(|path| path.starts_with(folder)).collect()
        }
        _ => Vec::new(),
    };
    let mut all: BTreeSet<PathBuf> =
        observations.iter().flat_map(paths).map(|path| path.components().collect()).collect();
    // The tools see a link's target, so only its folder shows that it points elsewhere.
    let steps: BTreeSet<&Path> =
        all.iter().filter(|path| path.is_relative()).flat_map(|path| path.ancestors()).collect();
    let holders: Vec<_> =
        steps.into_iter().filter(|path| path.is_symlink()).map(|link| folder_of(link).into()).collect();
    all.extend(holders);
    Ok(all)
}

fn escaped(path: &Path) -> Option<String> {
    let text = if cfg!(windows) { path.to_str()?.replace('\\', "/") } else { path.to_str()?.to_owned() };
    text.chars().all(|letter| !letter.is_ascii() || letter.is_alphanumeric() || READABLE.contains(letter)).then(|| {
        let text = if cfg!(windows) { text } else { text.replace(':', "\\:") };
        text.replace('$', "$$").replace('#', "\\#").replace(' ', "\\ ")
    })
}

/// Returns a warning if a source cannot be named.
pub(super) fn write(
    path: &Path,
    output: &Path,
    observations: &[Observation],
    hashes: &KnownHashes,
) -> Result<Option<String>> {
    let dependencies = dependencies(observations)?;
    ensure!(!dependencies.contains(path), "{}: the depfile would replace a source", path.display());
    let target = escaped(output).with_context(|| format!("a depfile cannot name {output:?}"))?;
    let unnamed = dependencies.iter().find(|path| escaped(path).is_none());
    let put = |run_again: bool| {
        // A file that never exists makes the tools run the cook.
        let again = run_again.then(|| format!("{target}.cook-again"));
        let names: Vec<_> = dependencies.iter().filter_map(|path| escaped(path)).chain(again).collect();
        let rule = format!("{target}:{}\n", names.iter().map(|name| format!(" \\\n  {name}")).collect::<String>());
        // An empty rule for each keeps Make going when one is deleted.
        let text = rule + &names.iter().map(|name| format!("\n{name}:\n")).collect::<String>();
        write_by_rename(path, |file| file.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    };
    put(unnamed.is_some())?;

    // Both tools go by times, and would otherwise run the cook for ever after a source was only touched.
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    if dependencies.iter().any(|path| modified(path) > modified(output)) {
        let touched = File::options().write(true).open(output).and_then(|file| file.set_modified(SystemTime::now()));
        touched.with_context(|| format!("cannot write {}", output.display()))?;
    }
    // What is saved from now on is newer than the output. What was saved during the build is not.
    if observations.par_iter().any(|(question, answer)| question.ask(|path| hashes.digest(path).ok()) != *answer) {
        put(true)?;
    }
    Ok(unnamed.map(|name| format!("a depfile cannot name {name:?}, so the build tool will run the cook every time")))
}
