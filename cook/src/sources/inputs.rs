//! Lists the files that an input expands to. An input is a file, or a folder to search.

use std::path::{Path, PathBuf};

use cookhouse_bake::IMAGE_EXTENSIONS;
use cookhouse_cache::{Digest, KeyBuilder};
use cookhouse_importers::Format;
use walkdir::WalkDir;

use super::filter::{Filter, FilteredInput};

const RAW_FILE_OUTSIDE: &str = "this link takes a raw file from outside the project; exclude it, and name it as an input if you want it";

#[derive(Clone, Copy)]
pub(crate) enum InputKind {
    Scene,
    Model(Format),
    Image,
    /// A file that the project file marks as raw, whatever its extension.
    Raw,
}

impl InputKind {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        if path
            .to_string_lossy()
            .to_ascii_lowercase()
            .ends_with(".scene.toml")
        {
            Some(Self::Scene)
        } else if IMAGE_EXTENSIONS.contains(&crate::files::extension(path).as_str()) {
            Some(Self::Image)
        } else {
            Format::from_path(path).map(Self::Model)
        }
    }
}

#[derive(Clone)]
pub(crate) struct InputFile {
    pub(crate) path: PathBuf,
    pub(crate) kind: InputKind,
    /// If the file was found by searching a folder, its path within that folder.
    pub(crate) path_in_folder: Option<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Listing {
    /// The files, and a message for each entry that could not be read.
    pub(crate) files: Vec<Result<InputFile, String>>,
    /// The folders that were searched.
    pub(crate) folders: Vec<PathBuf>,
    /// The files in those folders that are neither excluded nor of any [`InputKind`].
    pub(crate) other_files: Vec<PathBuf>,
}

/// A search skips names that start with a dot.
pub(crate) fn is_visible(entry: &walkdir::DirEntry) -> bool {
    entry.depth() == 0 || entry.file_name().as_encoded_bytes()[0] != b'.'
}

fn input_error(path: &Path, cause: impl std::fmt::Display) -> Result<InputFile, String> {
    Err(format!("{}: {cause}", path.display()))
}

/// Remembers the symbolic link by which a depth-first search has left the project, for as long as
/// the search is at or below that link. A raw file is shipped whatever it holds, so a link in a
/// download must not supply one.
#[derive(Default)]
struct OutsideLink {
    path: Option<PathBuf>,
}

impl OutsideLink {
    fn visit(&mut self, entry: &walkdir::DirEntry, filter: &Filter) {
        let path = entry.path();
        self.path.take_if(|link| !path.starts_with(link));
        if self.path.is_none() && entry.path_is_symlink() && filter.leads_outside(path) {
            self.path = Some(path.to_owned());
        }
    }
}

impl Listing {
    pub(crate) fn of(input: &FilteredInput) -> Self {
        let path = input.path.as_path();
        let file = match (path.metadata(), InputKind::of(path)) {
            (Err(cause), _) => input_error(path, cause),
            (Ok(found), _) if found.is_dir() => match Filter::new(input) {
                Ok(filter) => return Self::of_folder(path, &filter),
                Err(cause) => input_error(path, cause),
            },
            (_, Some(kind)) => Ok(InputFile {
                path: path.to_owned(),
                kind,
                path_in_folder: None,
            }),
            (_, None) => {
                let formats = Format::all().iter();
                let extensions: Vec<_> = formats
                    .flat_map(|format| format.extensions())
                    .copied()
                    .collect();
                let models = extensions.join(", ");
                let images = IMAGE_EXTENSIONS.join(", ");
                input_error(
                    path,
                    format!(
                        "not a model ({models}), an image ({images}) or a .scene.toml, and the project file does not list it as `raw`"
                    ),
                )
            }
        };
        Self {
            files: vec![file],
            ..Self::default()
        }
    }

    fn of_folder(folder: &Path, filter: &Filter) -> Self {
        let kind_of = |path: &Path| {
            if filter.is_raw(path) {
                Some(InputKind::Raw)
            } else {
                InputKind::of(path)
            }
        };
        let mut listing = Self::default();
        let mut outside_link = OutsideLink::default();
        for entry in WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| is_visible(entry) && !filter.is_excluded(entry.path()))
        {
            if let Ok(entry) = &entry {
                outside_link.visit(entry, filter);
            }
            match entry {
                Ok(entry) if entry.file_type().is_dir() => listing.folders.push(entry.into_path()),
                Ok(entry) => match (kind_of(entry.path()), &outside_link.path) {
                    (Some(InputKind::Raw), Some(link)) => {
                        listing.files.push(input_error(link, RAW_FILE_OUTSIDE));
                    }
                    (Some(kind), _) if entry.file_type().is_file() => {
                        let path_in_folder =
                            entry.path().strip_prefix(folder).ok().map(Path::to_owned);
                        listing.files.push(Ok(InputFile {
                            path: entry.into_path(),
                            kind,
                            path_in_folder,
                        }));
                    }
                    _ => listing.other_files.push(entry.into_path()),
                },
                // A link cycle is not an error, and neither is a dead link that is not named like art.
                Err(error) => {
                    let path = error.path().unwrap_or(folder);
                    if let Some(cause) = error.io_error()
                        && !filter.is_excluded(path)
                        && (kind_of(path).is_some() || cause.kind() != std::io::ErrorKind::NotFound)
                    {
                        listing.files.push(input_error(path, cause));
                    }
                }
            }
        }
        if listing.files.is_empty() {
            listing.files.push(input_error(
                folder,
                "the folder holds no model, image or scene file, and no raw file",
            ));
        }
        listing
    }

    pub(crate) fn digest(&self) -> Digest {
        let mut key = KeyBuilder::new("listing", 1);
        for file in &self.files {
            key = match file {
                Ok(input) => key.bytes(input.path.as_os_str().as_encoded_bytes()),
                // The empty item keeps a message from hashing like a path.
                Err(message) => key.bytes(b"").bytes(message.as_bytes()),
            };
        }
        key.finish().0
    }
}
