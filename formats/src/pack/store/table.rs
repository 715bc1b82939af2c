//! The table of assets, which is a pack's header.
//!
//! Rows hold lengths instead of offsets, so adding an asset changes no other row and a patch stays
//! small. Opening a pack adds the lengths up. The rows and the names are most of a large table, so
//! they are read where they lie in the header's bytes.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::container::{Kind, decode_header, is_default, pod_table};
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

/// The header as it is written. [`HeaderView`] reads it.
#[derive(Default, Serialize)]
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

/// The fields of a [`Header`], with the two large ones borrowed from its bytes.
#[derive(Deserialize)]
struct HeaderView<'a> {
    #[serde(with = "serde_bytes")]
    assets: &'a [u8],
    text: &'a str,
    #[serde(with = "pod_table")]
    uses: Vec<AssetId>,
    #[serde(with = "pod_table")]
    inputs: Vec<AssetId>,
    #[serde(default)]
    bases: Vec<Base>,
    sources: Option<Sources>,
    cache: Option<String>,
}

const ROW_BYTES: usize = size_of::<Row>();

/// The offset of `part`, which is a slice of `whole`.
fn offset_within(whole: &[u8], part: &[u8]) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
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
    /// The encoded header.
    bytes: Vec<u8>,
    rows_offset: usize,
    text_offset: usize,
    uses: Vec<AssetId>,
    pub(super) inputs: Vec<AssetId>,
    pub(super) bases: Vec<Base>,
    pub(super) sources: Option<Sources>,
    pub(super) cache: Option<String>,
    starts: Vec<Starts>,
    /// The size that the rows give the body.
    pub(super) body_bytes: u64,
    /// Finding an asset by its name needs neither of these maps, so they are built on demand.
    rows_by_id: OnceLock<HashMap<AssetId, usize>>,
    rows_by_content: OnceLock<HashMap<ContentHash, usize>>,
}

impl Table {
    /// Decodes and checks the bytes of a header.
    pub(super) fn new(bytes: Vec<u8>) -> Result<Self, FormatError> {
        let header: HeaderView = decode_header(&bytes)?;
        let (rows, rest) = header.assets.as_chunks::<ROW_BYTES>();
        require(rest.is_empty(), "a table ends within a row")?;
        let mut starts = Vec::with_capacity(rows.len());
        let mut next = Starts::default();
        for row in rows {
            let row: Row = bytemuck::pod_read_unaligned(row);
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
            rows_offset: offset_within(&bytes, header.assets),
            text_offset: offset_within(&bytes, header.text.as_bytes()),
            uses: header.uses,
            inputs: header.inputs,
            bases: header.bases,
            sources: header.sources,
            cache: header.cache,
            bytes,
            starts,
            body_bytes: next.body,
            rows_by_id: OnceLock::new(),
            rows_by_content: OnceLock::new(),
        })
    }

    pub(super) fn rows(&self) -> Range<usize> {
        0..self.starts.len()
    }

    pub(super) fn row(&self, index: usize) -> Row {
        let offset = self.rows_offset + index * ROW_BYTES;
        bytemuck::pod_read_unaligned(&self.bytes[offset..][..ROW_BYTES])
    }

    pub(super) fn entry(&self, index: usize) -> AssetEntry<'_> {
        let row = self.row(index);
        let starts = self.starts[index];
        let text_bytes = row.name_bytes as usize + row.label_bytes as usize;
        let text = &self.bytes[self.text_offset + starts.text..][..text_bytes];
        let text = str::from_utf8(text).expect("the text was checked on opening");
        let (name, label) = text.split_at(row.name_bytes as usize);
        AssetEntry {
            id: row.id,
            kind: AssetKind::ALL[row.kind as usize],
            name,
            label,
            uses: &self.uses[starts.uses..][..row.use_count as usize],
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
            let ids = self.rows().map(|index| self.row(index).id);
            ids.zip(self.rows()).collect()
        });
        rows.get(&id).copied()
    }

    /// The row whose bytes, in the body or in the cache, have this hash.
    pub(super) fn row_holding(&self, content: ContentHash) -> Option<usize> {
        let rows = self.rows_by_content.get_or_init(|| {
            let mut rows = HashMap::new();
            for index in self.rows() {
                let row = self.row(index);
                if row.storage() != Storage::Shared {
                    rows.insert(row.artefact.hash, index);
                }
            }
            rows
        });
        rows.get(&content).copied()
    }
}
