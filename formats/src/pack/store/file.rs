//! One open `.pack` or `.cooked` file.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::contents::PackContents;
use super::released;
use super::table::{Base, KIND, Storage, Table};
use crate::container::Source;
use crate::container::encode_header;
use crate::error::require;
use crate::pack::artefact::Artefact;
use crate::pack::asset::{AssetEntry, AssetId};
use crate::pack::sources::Sources;
use crate::{ContentHash, FileError, FormatError};

/// Returns the file in which a cache folder keeps the object with a hash.
pub type ObjectPath = Arc<dyn Fn(&Path, &[u8; 32]) -> PathBuf + Send + Sync>;

/// The cache that a `.cooked` file points into.
struct Cache {
    folder: PathBuf,
    object_path: ObjectPath,
}

/// How a file's artefacts are found.
enum Locations {
    /// The table's rows say where they are. The body starts at this offset.
    Table { body: u64 },
    /// The table was built in memory, so they are listed by hash.
    Listed {
        embedded: HashMap<ContentHash, Arc<Vec<u8>>>,
        in_file: HashMap<ContentHash, Range<u64>>,
    },
}

/// The table of one pack, with the means to read its artefacts. Any thread may use it.
pub struct PackFile {
    file: Artefact,
    table: Table,
    cache: Option<Cache>,
    locations: Locations,
}

impl PackFile {
    /// Opens a file, and reads only its table. `object_path` is needed for a `.cooked` file.
    pub fn open(path: &Path, object_path: ObjectPath) -> Result<Self, FileError> {
        let read = || Self::read(Artefact::open_file(path)?, object_path);
        read().map_err(|cause| cause.in_file(path))
    }

    /// Like [`Self::open`], but reads through the caller's own I/O. `path` names the pack in errors
    /// and to the packs that have it as their base.
    pub fn from_source(
        path: &Path,
        source: Arc<dyn Source + Send + Sync>,
        object_path: ObjectPath,
    ) -> Result<Self, FileError> {
        Self::read(Artefact::in_source(path, source), object_path)
            .map_err(|cause| cause.in_file(path))
    }

    /// Makes a pack that has not been written. Only its embedded artefacts can be read, which is
    /// enough for linking.
    pub fn in_memory(path: &Path, contents: &PackContents) -> Self {
        let file = Artefact::in_source(path, Arc::new(Vec::new()));
        Self::listed(file, contents, None, HashMap::new())
    }

    fn listed(
        file: Artefact,
        contents: &PackContents,
        cache: Option<&str>,
        in_file: HashMap<ContentHash, Range<u64>>,
    ) -> Self {
        Self {
            file,
            table: Table::new(encode_header(&contents.header(cache)))
                .expect("the header was just built"),
            cache: None,
            locations: Locations::Listed {
                embedded: contents.embedded.clone(),
                in_file,
            },
        }
    }

    fn read(file: Artefact, object_path: ObjectPath) -> Result<Self, FormatError> {
        let mut pack = match released::convert(&file)? {
            Some(old) => Self::listed(file, &old.contents, old.cache.as_deref(), old.ranges),
            None => {
                let (header, body) = KIND.read_header(&file)?;
                let table = Table::new(header)?;
                require(
                    body.offset.saturating_add(table.body_bytes) == file.size(),
                    "the artefacts do not fill the pack",
                )?;
                Self {
                    file,
                    table,
                    cache: None,
                    locations: Locations::Table { body: body.offset },
                }
            }
        };
        if let Some(cache) = &pack.table.cache {
            // The cache's path is relative to the real file's folder, not to the folder of a
            // symbolic link to the file.
            let mut path = pack.path().to_owned();
            if path.is_symlink() {
                path = path.canonicalize()?;
            }
            pack.cache = Some(Cache {
                folder: path.parent().unwrap_or(&path).join(cache),
                object_path,
            });
        }
        Ok(pack)
    }

    /// The path that the pack was opened by.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Whether this is a `.cooked` file.
    pub fn points_into_cache(&self) -> bool {
        self.cache.is_some()
    }

    /// The assets that were asked for when the pack was cooked.
    pub fn inputs(&self) -> &[AssetId] {
        &self.table.inputs
    }

    /// The packs that must be mounted before this one.
    pub fn bases(&self) -> &[Base] {
        &self.table.bases
    }

    /// Hashes of the source files that the pack was cooked from, if it records them.
    pub fn sources(&self) -> Option<&Sources> {
        self.table.sources.as_ref()
    }

    /// The bytes read so far, through the pack and all of its artefacts.
    pub fn bytes_read(&self) -> u64 {
        self.file.bytes_read()
    }

    /// Every asset and alias, in the order of their names.
    pub fn assets(&self) -> impl ExactSizeIterator<Item = AssetEntry<'_>> {
        self.table.rows().map(|row| self.table.entry(row))
    }

    /// The asset or the alias with this name.
    pub fn find(&self, name: &str) -> Option<AssetEntry<'_>> {
        Some(self.table.entry(self.table.row_named(name)?))
    }

    /// The asset or the alias with this id.
    pub fn get(&self, id: AssetId) -> Option<AssetEntry<'_>> {
        Some(self.table.entry(self.table.row_with_id(id)?))
    }

    /// The hashes of the objects that a `.cooked` file leaves in the cache.
    pub fn cached_objects(&self) -> impl Iterator<Item = ContentHash> {
        let rows = self.table.rows().map(|index| self.table.row(index));
        rows.filter(|row| row.storage() == Storage::Cache)
            .map(|row| row.artefact.hash)
    }

    /// The pack's own file, and each cache object that it references.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.path().to_owned()];
        if let Some(cache) = &self.cache {
            for ContentHash(hash) in self.cached_objects() {
                files.push((cache.object_path)(&cache.folder, &hash));
            }
        }
        files
    }

    /// Where the artefact with this hash lies in the pack's own file, if it lies there.
    pub fn range_of(&self, content: ContentHash) -> Option<Range<u64>> {
        match &self.locations {
            Locations::Listed { in_file, .. } => in_file.get(&content).cloned(),
            Locations::Table { body } => {
                let index = self.table.row_holding(content)?;
                let row = self.table.row(index);
                let start = body + self.table.body_offset(index);
                (row.storage() == Storage::Body).then(|| start..start + row.artefact.bytes)
            }
        }
    }

    /// The bytes with this hash, if this pack or its cache holds them.
    pub fn artefact(&self, content: ContentHash) -> Option<Artefact> {
        if let Some(range) = self.range_of(content) {
            return Some(self.file.slice(range.start, range.end - range.start));
        }
        if let Locations::Listed { embedded, .. } = &self.locations
            && let Some(bytes) = embedded.get(&content)
        {
            return Some(Artefact::in_source(self.path(), bytes.clone()));
        }
        let row = self.table.row(self.table.row_holding(content)?);
        let cache = self.cache.as_ref()?;
        let path = (cache.object_path)(&cache.folder, &content.0);
        Some(Artefact::in_file(&path, row.artefact.bytes).counted_with(&self.file))
    }
}
