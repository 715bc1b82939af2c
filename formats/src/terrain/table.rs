//! The container of every terrain artefact: a grid, and a list of chunks that load on their own.

use serde::{Deserialize, Serialize};

use super::Grid;
use crate::FormatError;
use crate::compression::{Codec, Part};
use crate::container::{Body, Chunk, Kind, Source, pod_table};
use crate::error::require;

const KIND: Kind = Kind {
    name: "terrain",
    magic: *b"CKTN",
    version: 1,
};

/// A terrain artefact's header. `docs/reference/formats.md` says what the chunks of each kind hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TerrainChunkTable {
    /// The grid, which is finite.
    pub grid: Grid,
    /// The minimum and the maximum height.
    pub heights: [f32; 2],
    /// The chunks.
    #[serde(with = "pod_table")]
    pub chunks: Vec<Chunk>,
    #[serde(skip)]
    body: Body,
}

impl TerrainChunkTable {
    /// Encodes these chunks as an artefact.
    pub fn write(grid: Grid, heights: [f32; 2], chunks: Vec<Vec<u8>>) -> Vec<u8> {
        let chunks: Vec<Part> = chunks
            .into_iter()
            .map(|chunk| Codec::PLAIN.compress(&chunk))
            .collect();
        KIND.write(
            &Self {
                grid,
                heights,
                chunks: Chunk::table(&chunks),
                body: Body::default(),
            },
            chunks,
        )
    }

    /// Reads and checks the header.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (table, body) = KIND.open::<Self>(source)?;
        let is_valid = table.grid.samples.is_some()
            && table.grid.check().is_ok()
            && [f32::MIN, table.heights[0], table.heights[1], f32::MAX].is_sorted();
        require(is_valid, "the terrain's size is impossible")?;
        Ok(Self { body, ..table })
    }

    /// Reads and verifies one chunk, as rows of `T`.
    pub fn read<T: bytemuck::Pod>(
        &self,
        source: &dyn Source,
        index: usize,
    ) -> Result<Vec<T>, FormatError> {
        let chunk = self
            .chunks
            .get(index)
            .ok_or(FormatError::Damaged("the terrain lacks a chunk".into()))?;
        let bytes = self.body.chunk(source, chunk)?;
        require(
            bytes.len().is_multiple_of(size_of::<T>()),
            "a chunk ends within a row",
        )?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}
