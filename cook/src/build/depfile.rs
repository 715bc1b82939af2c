//! The output's dependencies, in the form that Make and Ninja read.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use cookhouse_cache::write_by_rename;

use super::inputs::Listing;
use super::witness::{Observation, Question};

/// The files that were read, and the folders in which a new file would matter.
fn dependencies(observations: &[Observation]) -> BTreeSet<PathBuf> {
    let paths = |(question, answer): &Observation| match question {
        Question::Content(path) if answer.is_some() => vec![path.clone()],
        Question::Listing(input) => Listing::of(input).folders,
        Question::Reference(folder, reference) if answer.is_none() => {
            let wanted = folder.join(reference.replace('\\', "/"));
            let nearest = wanted.ancestors().take_while(|above| above.starts_with(folder)).find(|above| above.is_dir());
            [folder.as_path()].into_iter().chain(nearest).map(Path::to_owned).collect()
        }
        _ => Vec::new(),
    };
    observations.iter().flat_map(paths).map(|path| path.components().collect()).collect()
}

fn escaped(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains(['\n', '\r', '\t']));
    let text = text.with_context(|| format!("a depfile cannot name {path:?}"))?;
    let text = if cfg!(windows) { text.replace('\\', "/") } else { text.replace(':', "\\:") };
    Ok(text.replace('$', "$$").replace('#', "\\#").replace(' ', "\\ "))
}

pub(super) fn write(path: &Path, output: &Path, observations: &[Observation]) -> Result<()> {
    let dependencies = dependencies(observations);
    let names = dependencies.iter().map(|path| escaped(path)).collect::<Result<Vec<_>>>()?;
    let rule =
        format!("{}:{}\n", escaped(output)?, names.iter().map(|name| format!(" \\\n  {name}")).collect::<String>());
    // An empty rule for each keeps Make going when one is deleted.
    let text = rule + &names.iter().map(|name| format!("\n{name}:\n")).collect::<String>();
    write_by_rename(path, |file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))?;

    // Both tools go by times, and would otherwise run the cook for ever after a source was only touched.
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    if dependencies.iter().any(|path| modified(path) > modified(output)) {
        let touched = File::options().write(true).open(output).and_then(|file| file.set_modified(SystemTime::now()));
        touched.with_context(|| format!("cannot write {}", output.display()))?;
    }
    Ok(())
}
