//! A pack's contents in memory, and writing them as a file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Read, Write};
use std::sync::Arc;

use bytemuck::Zeroable;

use super::layout::space_out;
use super::table::{Base, Header, KIND, Row, Storage};
use crate::ContentHash;
use crate::pack::artefact::ArtefactRef;
use crate::pack::asset::{AssetEntry, AssetId, AssetKind};
use crate::pack::sources::Sources;

/// An asset that is to be written. See the fields of [`AssetEntry`].
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct AssetRecord {
    pub kind: AssetKind,
    pub label: String,
    pub uses: Vec<AssetId>,
    pub artefact: ArtefactRef,
}

impl AssetRecord {
    /// A former name of the asset `target`.
    pub fn alias(target: AssetId) -> Self {
        Self {
            kind: AssetKind::Alias,
            label: String::new(),
            uses: vec![target],
            artefact: ArtefactRef::zeroed(),
        }
    }
}

impl From<AssetEntry<'_>> for AssetRecord {
    fn from(entry: AssetEntry) -> Self {
        Self {
            kind: entry.kind,
            label: entry.label.into(),
            uses: entry.uses.into(),
            artefact: entry.artefact,
        }
    }
}

/// Everything that goes into a pack.
#[derive(Clone, Default, PartialEq)]
pub struct PackContents {
    /// The assets, by name.
    pub assets: BTreeMap<String, AssetRecord>,
    /// The assets that were asked for. The pack plays them together unless a scene is chosen.
    pub inputs: Vec<AssetId>,
    /// The packs that must be mounted before this one.
    pub bases: Vec<Base>,
    /// The artefacts whose bytes are left out, because a base holds them.
    pub in_bases: HashSet<ContentHash>,
    /// Hashes of the source files.
    pub sources: Option<Sources>,
    /// The artefacts that no cache has. Even a `.cooked` file holds these itself.
    pub(super) embedded: HashMap<ContentHash, Arc<Vec<u8>>>,
}

impl PackContents {
    /// Keeps an artefact's bytes, and returns the reference for its [`AssetRecord`].
    ///
    /// # Panics
    /// If the bytes are not an artefact that this crate has encoded.
    pub fn embed(&mut self, artefact: Vec<u8>) -> ArtefactRef {
        let reference = ArtefactRef::new(ContentHash::of(&artefact), &artefact)
            .expect("an artefact starts with a preamble");
        self.embedded
            .entry(reference.hash)
            .or_insert_with(|| artefact.into());
        reference
    }

    /// The bytes that [`Self::embed`] has kept under this hash.
    pub fn embedded_bytes(&self, content: ContentHash) -> Option<&[u8]> {
        self.embedded.get(&content).map(|bytes| bytes.as_slice())
    }

    /// The artefacts that [`Self::write`] reads for a `.pack`, in the order in which it does.
    pub fn artefacts_to_read(&self) -> Vec<ArtefactRef> {
        // Any cache path gives the rows of a `.cooked` file, which leaves these in the cache.
        let rows = self.header(Some("")).assets.into_iter();
        rows.filter(|row| row.storage() == Storage::Cache)
            .map(|row| row.artefact)
            .collect()
    }

    /// The distinct artefacts that a `.cooked` file would leave in the cache.
    pub fn cached_objects(&self) -> Vec<ContentHash> {
        self.artefacts_to_read()
            .iter()
            .map(|artefact| artefact.hash)
            .collect()
    }

    /// Writes a `.pack`, or a `.cooked` file if `cache` is given. That path is absolute, or
    /// relative to the file's folder. `read` returns the bytes of an artefact that is not embedded.
    pub fn write(
        &self,
        cache: Option<&str>,
        read: &mut dyn FnMut(&ArtefactRef) -> io::Result<Vec<u8>>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.check_ids()?;
        let mut header = self.header(cache);
        // The head is the preamble and the header. Rows have a fixed size, so the head's size does
        // not depend on the gaps (the padding before artefacts) that `space_out` sets.
        let head_bytes = KIND.head(&header, 0).len() as u64;
        let body_bytes = space_out(&mut header.assets, head_bytes);
        out.write_all(&KIND.head(&header, body_bytes))?;
        for row in &header.assets {
            if row.storage() != Storage::Body {
                continue;
            }
            io::copy(&mut io::repeat(0).take(row.gap.into()), out)?;
            match self.embedded.get(&row.artefact.hash) {
                Some(bytes) => out.write_all(bytes)?,
                None => out.write_all(&read(&row.artefact)?)?,
            }
        }
        Ok(())
    }

    fn check_ids(&self) -> io::Result<()> {
        let mut names = HashMap::new();
        for name in self.assets.keys() {
            if let Some(other) = names.insert(AssetId::of(name), name) {
                return Err(io::Error::other(format!(
                    "`{name}` and `{other}` have the same id; rename one"
                )));
            }
        }
        Ok(())
    }

    /// Returns the pack's table of assets, with every row's `gap` still 0.
    pub(super) fn header(&self, cache: Option<&str>) -> Header {
        let mut header = Header {
            inputs: self.inputs.clone(),
            bases: self.bases.clone(),
            sources: self.sources.clone(),
            cache: cache.map(String::from),
            ..Header::default()
        };
        let mut stored = self.in_bases.clone();
        for (name, asset) in &self.assets {
            let content = asset.artefact.hash;
            let storage = if asset.kind == AssetKind::Alias || !stored.insert(content) {
                Storage::Shared
            } else if cache.is_some() && !self.embedded.contains_key(&content) {
                Storage::Cache
            } else {
                Storage::Body
            };
            header.assets.push(Row {
                id: AssetId::of(name),
                artefact: asset.artefact,
                kind: asset.kind as u32,
                storage: storage as u32,
                name_bytes: name.len() as u32,
                label_bytes: asset.label.len() as u32,
                use_count: asset.uses.len() as u32,
                gap: 0,
            });
            header.text.extend([name.as_str(), &asset.label]);
            header.uses.extend(&asset.uses);
        }
        header
    }
}
