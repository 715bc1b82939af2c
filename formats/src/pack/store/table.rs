//! The table of assets, which is a pack's header.
//!
//! Rows hold lengths instead of offsets, so adding an asset changes no other row and a patch stays
//! small. Opening a pack adds the lengths up.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::container::{Kind, is_default, pod_table};
use crate::error::require;
use crate::pack::artefact::ArtefactRef;
use crate::pack::asset::{AssetEntry, AssetId, AssetKind};
use crate::pack::sources::Sources;
use crate::{ContentHash, FormatError};

pub(super) const KIND: Kind = Kind {
    name: "pack",
    magic: *b"CKPK",
    version: 2,
};

/// Where an asset's bytes are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    /// They are in this file's body, which stores artefacts in the order of their rows.
    Body,
    /// Another row or another pack holds the same content, or the asset has no bytes.
    Shared,
    /// They are an object in the cache.
    Cache,
}

impl Storage {
    const ALL: [Self; 3] = [Self::Body, Self::Shared, Self::Cache];
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Row {
    pub(super) id: AssetId,
    pub(super) artefact: ArtefactRef,
    /// An index into [`AssetKind::ALL`].
    pub(super) kind: u32,
    /// A [`Storage`].
    pub(super) storage: u32,
    pub(super) name_bytes: u32,
    pub(super) label_bytes: u32,
    pub(super) use_count: u32,
    /// The number of zero bytes of padding in the body before the artefact.
    pub(super) gap: u32,
}

impl Row {
    pub(super) fn storage(&self) -> Storage {
        Storage::ALL[self.storage as usize]
    }
}

/// A pack that must be mounted before the one that lists it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Base {
    /// The base's file name, without any folder.
    pub file_name: String,
    /// The names of the base's assets that the pack refers to.
    pub assets: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Header {
    /// The rows, in the order of their names' bytes.
    #[serde(with = "pod_table")]
    pub(super) assets: Vec<Row>,
    /// Each row's name and then its label, end to end.
    pub(super) text: String,
    /// Each row's uses, end to end.
    #[serde(with = "pod_table")]
    pub(super) uses: Vec<AssetId>,
    #[serde(with = "pod_table")]
    pub(super) inputs: Vec<AssetId>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) bases: Vec<Base>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) sources: Option<Sources>,
    /// The cache that holds the artefacts, relative to the file's folder or absolute.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) cache: Option<String>,
}

/// Where a row's data starts in the header's lists and in the body.
#[derive(Clone, Copy, Default)]
struct Starts {
    text: usize,
    uses: usize,
    body: u64,
}

/// A checked header, with the means to find its rows.
pub(super) struct Table {
    pub(super) header: Header,
    starts: Vec<Starts>,
    /// The size that the rows give the body.
    pub(super) body_bytes: u64,
    /// Finding an asset by its name needs neither of these maps, so they are built on demand.
    rows_by_id: OnceLock<HashMap<AssetId, usize>>,
    rows_by_content: OnceLock<HashMap<ContentHash, usize>>,
}

impl Table {
    pub(super) fn new(header: Header) -> Result<Self, FormatError> {
        let mut starts = Vec::with_capacity(header.assets.len());
        let mut next = Starts::default();
        for row in &header.assets {
            require(
                (row.kind as usize) < AssetKind::ALL.len()
                    && (row.storage as usize) < Storage::ALL.len(),
                "an asset is of an unknown kind",
            )?;
            next.body = next.body.saturating_add(row.gap.into());
            starts.push(next);
            let name_end = next.text + row.name_bytes as usize;
            next.text = name_end + row.label_bytes as usize;
            next.uses += row.use_count as usize;
            require(
                header.text.is_char_boundary(name_end)
                    && header.text.is_char_boundary(next.text)
                    && next.uses <= header.uses.len(),
                "an asset's name or uses lie outside the table",
            )?;
            if row.storage() == Storage::Body {
                next.body = next.body.saturating_add(row.artefact.bytes);
            }
        }
        Ok(Self {
            header,
            starts,
            body_bytes: next.body,
            rows_by_id: OnceLock::new(),
            rows_by_content: OnceLock::new(),
        })
    }

    pub(super) fn rows(&self) -> Range<usize> {
        0..self.starts.len()
    }

    pub(super) fn entry(&self, index: usize) -> AssetEntry<'_> {
        let row = &self.header.assets[index];
        let starts = self.starts[index];
        let (name, rest) = self.header.text[starts.text..].split_at(row.name_bytes as usize);
        AssetEntry {
            id: row.id,
            kind: AssetKind::ALL[row.kind as usize],
            name,
            label: &rest[..row.label_bytes as usize],
            uses: &self.header.uses[starts.uses..][..row.use_count as usize],
            artefact: row.artefact,
        }
    }

    /// The offset of a row's artefact from the start of the body.
    pub(super) fn body_offset(&self, index: usize) -> u64 {
        self.starts[index].body
    }

    pub(super) fn row_named(&self, name: &str) -> Option<usize> {
        let mut candidates = self.rows();
        while !candidates.is_empty() {
            let middle = candidates.start.midpoint(candidates.end);
            match self.entry(middle).name.cmp(name) {
                std::cmp::Ordering::Less => candidates.start = middle + 1,
                std::cmp::Ordering::Greater => candidates.end = middle,
                std::cmp::Ordering::Equal => return Some(middle),
            }
        }
        None
    }

    pub(super) fn row_with_id(&self, id: AssetId) -> Option<usize> {
        let rows = self.rows_by_id.get_or_init(|| {
            let ids = self.header.assets.iter().map(|row| row.id);
            ids.zip(self.rows()).collect()
        });
        rows.get(&id).copied()
    }

    /// The row whose bytes, in the body or in the cache, have this hash.
    pub(super) fn row_holding(&self, content: ContentHash) -> Option<usize> {
        let rows = self.rows_by_content.get_or_init(|| {
            let mut rows = HashMap::new();
            for (index, row) in self.header.assets.iter().enumerate() {
                if row.storage() != Storage::Shared {
                    rows.insert(row.artefact.hash, index);
                }
            }
            rows
        });
        rows.get(&content).copied()
    }
}
