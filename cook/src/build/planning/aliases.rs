//! The `[aliases]` of a project file: the names that assets had before their files were renamed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use cookhouse_authoring::WarningKind;
use cookhouse_authoring::project_file::Alias;
use unicode_normalization::UnicodeNormalization;

use super::names::{Namer, with_slashes};
use crate::build::warnings::Warning;
use crate::sources::{SourceTracker, fold_name, patterns};

/// Aliases between nested folders can combine in very many ways, so the search stops here.
const MAX_FORMER_NAMES: usize = 1024;

/// A name that an asset once had.
pub(crate) struct FormerName {
    pub(crate) name: String,
    /// The line of the alias whose old path the name starts with.
    line: usize,
}

/// The aliases of the project file at a build's root. Their paths are spelled as names are.
#[derive(Default)]
pub(crate) struct Aliases {
    project_file: PathBuf,
    list: Vec<Alias>,
    /// An id derives from the exact name, so old paths are compared exactly.
    by_old_path: HashMap<String, usize>,
    /// New paths name files that exist, so letter case does not matter in them.
    by_folded_new_path: HashMap<String, Vec<usize>>,
}

/// Each way to split an asset's name into a start that an alias could rename, and the rest. The
/// start is a folder, a file or a part of a file. The longest start comes first.
fn splits(name: &str) -> impl Iterator<Item = (&str, &str)> {
    let ends_path = |rest: &str| match rest.strip_prefix('~') {
        // Assembly adds `~2` to the second of two assets that want one name.
        Some(number) => number.parse::<u32>().is_ok(),
        None => true,
    };
    let ends = name
        .rmatch_indices(['/', '#', '?', '~'])
        .map(|(end, _)| end);
    std::iter::once(name.len())
        .chain(ends)
        .map(|end| name.split_at(end))
        .filter(move |(_, rest)| ends_path(rest))
}

/// The `FILE` of a name of the form `FILE#PART?QUALIFIERS`.
fn file_of(name: &str) -> &str {
    name.split(['#', '?']).next().unwrap_or(name)
}

impl Aliases {
    /// Fails if a path is not relative, if one has two aliases, or if the aliases form a loop.
    pub(super) fn new(project_file: PathBuf, written: &[Alias]) -> Result<Self> {
        let mut aliases = Self {
            project_file,
            ..Self::default()
        };
        for alias in written {
            aliases.insert(alias.clone())?;
        }
        for alias in &aliases.list {
            let former_names = aliases.former_names(&alias.new)?;
            ensure!(
                former_names.iter().all(|former| former.name != alias.new),
                "{}: the aliases form a loop, in which `{}` leads back to itself",
                aliases.location(alias.line),
                alias.new
            );
        }
        Ok(aliases)
    }

    fn insert(&mut self, mut alias: Alias) -> Result<()> {
        let location = self.location(alias.line);
        for path in [&mut alias.old, &mut alias.new] {
            let normalized: String = patterns::normalize(path).nfc().collect();
            ensure!(
                normalized.split('/').all(|name| !matches!(name, "" | ".")),
                "{location}: `{path}` is not the path of a file or a folder from the project file's folder"
            );
            *path = normalized;
        }
        let index = self.list.len();
        ensure!(
            self.by_old_path.insert(alias.old.clone(), index).is_none(),
            "{location}: `{}` has another alias",
            alias.old
        );
        let with_this_target = self.by_folded_new_path.entry(fold_name(&alias.new));
        with_this_target.or_default().push(index);
        self.list.push(alias);
        Ok(())
    }

    fn location(&self, line: usize) -> String {
        format!("{}: line {line}", self.project_file.display())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The index of the most specific alias that renames `name`, and the rest of the name.
    fn alias_for<'a>(&self, name: &'a str) -> Option<(usize, &'a str)> {
        splits(name).find_map(|(start, rest)| Some((*self.by_old_path.get(start)?, rest)))
    }

    /// Every name from which a chain of aliases leads to `name`.
    pub(crate) fn former_names(&self, name: &str) -> Result<Vec<FormerName>> {
        let mut found = Vec::new();
        // A chain passes through each new path once. Otherwise it would never end if a folder's
        // files have moved to its parent.
        let mut chains = vec![(name.to_owned(), Vec::new())];
        while let Some((later_name, passed)) = chains.pop() {
            for (start, rest) in splits(&later_name) {
                let target = self.by_folded_new_path.get_key_value(&fold_name(start));
                let Some((new_path, indices)) = target else {
                    continue;
                };
                if passed.contains(&new_path) {
                    continue;
                }
                for &index in indices {
                    let Alias { old, line, .. } = &self.list[index];
                    let former = format!("{old}{rest}");
                    // A more specific alias takes precedence, and leads this former name elsewhere.
                    if self.alias_for(&former) != Some((index, rest)) {
                        continue;
                    }
                    ensure!(
                        found.len() < MAX_FORMER_NAMES,
                        "{}: the aliases give `{name}` more than {MAX_FORMER_NAMES} former names",
                        self.location(*line)
                    );
                    chains.push((former.clone(), [&passed[..], &[new_path]].concat()));
                    found.push(FormerName {
                        name: former,
                        line: *line,
                    });
                }
            }
        }
        Ok(found)
    }

    /// The error for a former name that a real asset has now.
    pub(crate) fn hiding_error(&self, former: &FormerName) -> anyhow::Error {
        anyhow!(
            "{}: the alias would hide `{}`, which exists; remove one of the two",
            self.location(former.line),
            file_of(&former.name)
        )
    }

    /// Fails if a file has this former name of `name`. That file may be in another pack, whose asset
    /// the alias would replace. `checked` holds the files that need no second look.
    pub(crate) fn check_hides_no_file(
        &self,
        former: &FormerName,
        name: &str,
        namer: &Namer,
        checked: &mut HashSet<String>,
    ) -> Result<()> {
        let file = file_of(&former.name);
        // Some file systems find the renamed file itself, if only its letter case has changed.
        let is_same_file = fold_name(file) == fold_name(file_of(name));
        if !is_same_file && checked.insert(file.into()) && namer.is_name_of_file(file) {
            return Err(self.hiding_error(former));
        }
        Ok(())
    }

    /// The paths by which a scene file referred to a file before either of the two was renamed.
    /// They are spelled in the style of `written`, the path that the scene file has now.
    pub(crate) fn former_references(
        &self,
        scene: &str,
        file: &str,
        written: &str,
    ) -> Result<Vec<String>> {
        let all_names = |name: &str| -> Result<Vec<PathBuf>> {
            let mut names = vec![PathBuf::from(name)];
            for former in self.former_names(name)? {
                names.push(former.name.into());
            }
            Ok(names)
        };
        let file_names = all_names(file)?;
        let mut references = Vec::new();
        for scene_name in all_names(scene)? {
            let folder = scene_name.parent().unwrap_or(Path::new(""));
            for file_name in &file_names {
                let path = with_slashes(&crate::files::relative_path(folder, file_name));
                let reference = in_style_of(written, path);
                if !references.contains(&reference) {
                    references.push(reference);
                }
            }
        }
        // The first is the path from the present scene to the present file.
        references.remove(0);
        Ok(references)
    }

    /// Returns a warning for each alias whose chain leads to no file or folder.
    pub(super) fn missing_target_warnings(
        &self,
        root: &Path,
        tracker: &SourceTracker,
    ) -> Vec<Warning> {
        let renamed = |path: &String| {
            let (index, rest) = self.alias_for(path)?;
            Some(format!("{}{rest}", self.list[index].new))
        };
        let mut warnings = Vec::new();
        for alias in &self.list {
            let chain = std::iter::successors(Some(alias.new.clone()), renamed);
            let mut chain = chain.take(self.list.len());
            if !chain.any(|path| tracker.exists(root, &path)) {
                let message = format!("line {}: there is no `{}`", alias.line, alias.new);
                warnings.push(Warning::about(
                    &self.project_file,
                    WarningKind::MissingPath,
                    message,
                ));
            }
        }
        warnings
    }
}

/// Gives a relative path the leading `./` and the backslashes that `written` has.
fn in_style_of(written: &str, mut path: String) -> String {
    if written.starts_with("./") || written.starts_with(".\\") {
        path.insert_str(0, "./");
    }
    if written.contains('\\') {
        path = path.replace('/', "\\");
    }
    path
}
