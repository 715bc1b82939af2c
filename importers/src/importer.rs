//! The interface that each source format implements, and the function that runs an import.

use std::fmt;

use crate::builder::ModelBuilder;
use crate::error::{ImportError, ensure};
use crate::limits;
use crate::model::{Files, Model};

/// Reads one source format. `docs/architecture.md` walks through an example.
pub trait Importer: Sync {
    /// The format's usual name, such as `glTF`. It appears in messages and cache keys, so it must be unique.
    fn name(&self) -> &'static str;

    /// A program's own importer raises this whenever the same file gives a different model, so that
    /// cached imports are not used. This crate's importers share [`crate::RECIPE_VERSION`] instead.
    fn version(&self) -> u32 {
        1
    }

    /// The extensions of the format's files, in lower case and without the dot.
    fn extensions(&self) -> &'static [&'static str];

    /// The size of the largest file to accept, in bytes. The cook checks this before it reads a file.
    fn max_file_bytes(&self) -> u64 {
        limits::FILE_BYTES.max
    }

    /// Whether the format's specification says how materials are to be read, as glTF's does.
    ///
    /// If it does not, the cook guesses the rest from the images and meshes: for example, whether an opacity
    /// map is a cut-out or a blend, and whether vertex colours tint the material.
    fn has_explicit_materials(&self) -> bool;

    /// Adds the file's contents to `builder`, in metres with +Y up.
    ///
    /// The result is cached, so it must depend only on `bytes` and on what `files` returns.
    /// Malformed input must give an error, never a panic.
    fn import(
        &self,
        bytes: &[u8],
        files: &mut dyn Files,
        builder: &mut ModelBuilder,
    ) -> Result<(), ImportError>;
}

/// A handle to the [`Importer`] of one source format. Handles are equal if their names are.
#[derive(Clone, Copy)]
pub struct Format(&'static dyn Importer);

impl Format {
    /// Wraps an importer, which need not be registered.
    pub const fn new(importer: &'static dyn Importer) -> Self {
        Self(importer)
    }

    /// See [`Importer::name`].
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// See [`Importer::version`].
    pub fn version(self) -> u32 {
        self.0.version()
    }

    /// See [`Importer::extensions`].
    pub fn extensions(self) -> &'static [&'static str] {
        self.0.extensions()
    }

    /// See [`Importer::max_file_bytes`].
    pub fn max_file_bytes(self) -> u64 {
        self.0.max_file_bytes()
    }

    /// See [`Importer::has_explicit_materials`].
    pub fn has_explicit_materials(self) -> bool {
        self.0.has_explicit_materials()
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// Reads a model's default scene, with its skins, morphs and clips.
///
/// The result depends only on `bytes` and on what `files` returns. Image files are referenced, not
/// read.
pub fn import(format: Format, bytes: &[u8], files: &mut dyn Files) -> Result<Model, ImportError> {
    let size_limit = limits::FILE_BYTES.with_max(format.max_file_bytes());
    size_limit.check(bytes.len() as u64)?;
    ensure!(
        !bytes.starts_with(b"version https://git-lfs"),
        "the file is a Git LFS pointer; `git lfs pull` fetches the model"
    );
    let mut builder = ModelBuilder::default();
    format.0.import(bytes, files, &mut builder)?;
    builder.finish(files)
}
