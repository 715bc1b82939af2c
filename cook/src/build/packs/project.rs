//! Reads the packs that a project file declares, and resolves their paths.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cookhouse_authoring::project_file::{self, DeclaredPack, ProjectFile};
use cookhouse_settings::toml_file::MAX_TEXT_BYTES;

use crate::files::{extension, open_pack_file};
use crate::sources::folder_of;

const DEFAULT_COMMON_PACK: &str = "common.pack";

pub(super) struct Project {
    /// The path of the project file.
    pub(super) path: PathBuf,
    /// There is at least one.
    pub(super) packs: Vec<DeclaredPack>,
    /// The common pack's path, if the file gives one.
    common_pack: Option<String>,
}

fn parse(path: &Path) -> Result<ProjectFile> {
    // One byte past the limit is enough for the parser to refuse the file.
    let text = std::io::read_to_string(File::open(path)?.take(MAX_TEXT_BYTES as u64 + 1))?;
    let file = ProjectFile::parse(&text)?;
    ensure!(!file.packs.is_empty(), "it declares no `[[pack]]`");
    Ok(file)
}

fn needs_default_common_pack(path: &Path) -> bool {
    if extension(path) != "pack" || !path.is_file() {
        return false;
    }
    let Ok(pack) = open_pack_file(path) else {
        return false;
    };
    pack.bases()
        .iter()
        .any(|base| base.file_name == DEFAULT_COMMON_PACK)
}

impl Project {
    /// `given` is a project file, or the folder that holds it.
    pub(super) fn read(given: &Path) -> Result<Self> {
        let mut path = given.to_owned();
        if given.is_dir() {
            path.push(project_file::NAME);
        }
        ensure!(
            path.ends_with(project_file::NAME),
            "{}: this is neither a folder nor a {}",
            given.display(),
            project_file::NAME
        );
        // Messages then say `out/a.pack`, and not `./out/a.pack`.
        let path = path.strip_prefix(".").unwrap_or(&path).to_owned();
        let file = parse(&path).with_context(|| path.display().to_string())?;
        let project = Self {
            path,
            packs: file.packs,
            common_pack: file.common_pack.map(|written| written.path),
        };
        project.check_base_names()?;
        Ok(project)
    }

    /// Resolves a path that the project file writes.
    pub(super) fn resolve(&self, written: &str) -> PathBuf {
        self.path.with_file_name(written)
    }

    /// Returns the common pack's path, unless a pack must not be written there.
    pub(super) fn common_output(&self) -> Result<PathBuf> {
        let first_output = self.resolve(&self.packs[0].output.path);
        let output = match &self.common_pack {
            Some(written) => self.resolve(written),
            None => first_output.with_file_name(DEFAULT_COMMON_PACK),
        };
        ensure!(
            self.count_packs_named(output.file_name()) == 0,
            "{}: the common pack `{}` has the file name of a `[[pack]]`; give `common_pack` another",
            self.path.display(),
            output.display()
        );
        if self.common_pack.is_none() && output.symlink_metadata().is_ok() {
            // Only a common pack has no inputs.
            ensure!(
                open_pack_file(&output).is_ok_and(|old| old.inputs().is_empty()),
                "{}: the common pack would replace this file, which is not one; move it away, or set `common_pack`",
                output.display()
            );
            ensure!(
                !self.belongs_to_other_packs(&output),
                "{}: this is the common pack of packs that the project does not declare; move them away, or set `common_pack`",
                output.display()
            );
        }
        Ok(output)
    }

    /// Whether a pack beside the default common pack builds on it, and none of this project's packs does.
    fn belongs_to_other_packs(&self, common: &Path) -> bool {
        let mut outputs = self
            .packs
            .iter()
            .map(|pack| self.resolve(&pack.output.path));
        if outputs.any(|output| needs_default_common_pack(&output)) {
            return false;
        }
        let mut neighbours = folder_of(common).read_dir().into_iter().flatten().flatten();
        neighbours.any(|entry| needs_default_common_pack(&entry.path()))
    }

    /// A pack knows its bases only by their file names, so no other pack may have a base's name.
    fn check_base_names(&self) -> Result<()> {
        for &base in self.packs.iter().flat_map(|pack| &pack.bases) {
            let output = &self.packs[base].output;
            ensure!(
                self.count_packs_named(Path::new(&output.path).file_name()) == 1,
                "{}: line {}: `{}` is a base, so no other pack may have its file name",
                self.path.display(),
                output.line,
                output.path
            );
        }
        Ok(())
    }

    fn count_packs_named(&self, file_name: Option<&OsStr>) -> usize {
        let outputs = self.packs.iter().map(|pack| Path::new(&pack.output.path));
        outputs
            .filter(|output| output.file_name() == file_name)
            .count()
    }
}
