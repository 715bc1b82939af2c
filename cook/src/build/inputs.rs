//! The files that an input stands for.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use cookhouse_bake::IMAGE_EXTENSIONS;
use cookhouse_cache::{Digest, KeyBuilder};
use cookhouse_importers::Format;
use walkdir::WalkDir;

pub(super) enum Kind {
    Scene,
    Model(Format),
    Image,
}

impl Kind {
    pub(super) fn of(path: &Path) -> Option<Self> {
        if path.to_string_lossy().to_ascii_lowercase().ends_with(".scene.toml") {
            Some(Self::Scene)
        } else if IMAGE_EXTENSIONS.contains(&crate::extension(path).as_str()) {
            Some(Self::Image)
        } else {
            Format::of(path).map(Self::Model)
        }
    }
}

pub(super) struct Input {
    pub(super) path: PathBuf,
    pub(super) kind: Kind,
    /// The path below the folder in which it was found.
    pub(super) below: Option<PathBuf>,
}

#[derive(Default)]
pub(super) struct Listing {
    /// A fault in a folder does not hide the rest of it.
    pub(super) files: Vec<Result<Input>>,
    /// Those that were searched.
    pub(super) folders: Vec<PathBuf>,
}

impl Listing {
    pub(super) fn of(path: &Path) -> Self {
        let fault = |at: &Path, cause: &dyn std::fmt::Display| Err(anyhow!("{}: {cause}", at.display()));
        let only = |file| Self { files: vec![file], folders: Vec::new() };
        match (path.metadata(), Kind::of(path)) {
            (Err(cause), _) => return only(fault(path, &cause)),
            (Ok(found), _) if found.is_dir() => {}
            (_, Some(kind)) => return only(Ok(Input { path: path.to_owned(), kind, below: None })),
            (_, None) => {
                let images = IMAGE_EXTENSIONS.join(", ");
                return only(fault(
                    path,
                    &format!("not a model (gltf, glb, fbx, obj), an image ({images}) or a .scene.toml"),
                ));
            }
        }
        let mut folders = Vec::new();
        let visible = |entry: &walkdir::DirEntry| entry.depth() == 0 || entry.file_name().as_encoded_bytes()[0] != b'.';
        let input = |entry: walkdir::Result<walkdir::DirEntry>| match entry {
            Ok(entry) => {
                folders.extend(entry.file_type().is_dir().then(|| entry.path().to_owned()));
                let kind = Kind::of(entry.path()).filter(|_| entry.file_type().is_file())?;
                let below = entry.path().strip_prefix(path).ok().map(Path::to_owned);
                Some(Ok(Input { path: entry.into_path(), kind, below }))
            }
            // A link back up hides nothing, and neither does a dead link that is not named like art.
            Err(error) => {
                let (at, cause) = (error.path().unwrap_or(path), error.io_error()?);
                (Kind::of(at).is_some() || cause.kind() != std::io::ErrorKind::NotFound).then(|| fault(at, cause))
            }
        };
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible);
        let mut files: Vec<_> = entries.filter_map(input).collect();
        if files.is_empty() {
            files.push(fault(path, &"the folder holds no model, image or scene file"));
        }
        Self { files, folders }
    }

    pub(super) fn digest(&self) -> Digest {
        let add = |all: KeyBuilder, file: &Result<Input>| match file {
            Ok(input) => all.bytes(input.path.as_os_str().as_encoded_bytes()),
            Err(fault) => all.bytes(b"").bytes(fault.to_string().as_bytes()),
        };
        self.files.iter().fold(KeyBuilder::new("listing", 1), add).finish().0
    }
}
