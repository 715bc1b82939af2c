//! Streams the mips of the materials' textures.
//!
//! A mip's parent is the next smaller one. A texture's smallest mips form its mip tail, which is
//! its root and is always resident.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::texture::{AstcSupport, Texture, TextureShape};

use crate::error::StreamError;
use crate::residency::{Event, Heap, Residency, ResourceGraph, UploadBudget, Usage};

/// Mips whose sides are at most this many texels belong to the mip tail.
const MAX_TAIL_SIDE: u32 = 32;

/// The bytes that are left of a budget. Each texture is a separate allocation, so all addresses are
/// 0.
struct ByteBudget(u64);

impl Heap for ByteBudget {
    fn reserve(&mut self, bytes: u64) -> Option<u32> {
        self.0 = self.0.checked_sub(bytes)?;
        Some(0)
    }

    fn release(&mut self, _address: u32, bytes: u64) {
        self.0 += bytes;
    }
}

/// How a texture's resident mips have changed.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct MipChange {
    /// The largest mip that is resident now. Its sides are whole numbers of blocks.
    pub first_level: u32,
    /// The contents of the mips that have arrived and are still resident, keyed by level.
    pub arrived: BTreeMap<u32, Vec<u8>>,
}

/// Mips that are loaded together: either a single mip, or a texture's mip tail.
#[derive(Clone)]
struct MipRange {
    texture: usize,
    levels: Range<u32>,
    bytes: u64,
    /// A sampler reads the mip once the texture covers more pixels than this. It is 0 for a tail.
    needed_above_pixels: f32,
}

impl MipRange {
    fn is_tail(&self) -> bool {
        self.needed_above_pixels == 0.0
    }
}

/// Decides which mips of a list of textures are resident, and reads them in the background.
pub struct TextureStream {
    /// Each texture's tail, followed by its other mips from small to large.
    ranges: Vec<MipRange>,
    residency: Residency<Vec<Vec<u8>>, ByteBudget>,
    /// The part of the budget that the mip tails leave.
    streaming_bytes: u64,
}

/// The first level of a texture's mip tail. The largest mip of a GPU texture must consist of whole
/// blocks, so a mip can be evicted only if the next smaller mip consists of whole blocks too.
fn first_tail_level(shape: TextureShape, mip_count: u32) -> u32 {
    let (block_side, _) = shape.format.block();
    let last_level = mip_count - 1;
    for level in 0..last_level {
        let (width, height) = shape.mip_size(level);
        let (next_width, next_height) = shape.mip_size(level + 1);
        let next_has_whole_blocks = next_width % block_side == 0 && next_height % block_side == 0;
        if width.max(height) <= MAX_TAIL_SIDE || !next_has_whole_blocks {
            return level;
        }
    }
    last_level
}

impl TextureStream {
    /// Reads the mip tails, which stay resident. All the mips together take at most `budget` bytes,
    /// unless the tails alone need more. ASTC is decoded, for a GPU that cannot sample it.
    pub fn new(textures: Arc<[(Texture, Artefact)]>, budget: u64) -> Result<Self, StreamError> {
        Self::resume(textures, budget, AstcSupport::default(), |_| None)
    }

    /// Like [`Self::new`], for a caller that has some mips resident from an earlier stream.
    /// `first_resident_level` gives the largest such mip of a texture. Those are not read again, and as many
    /// as fit are resident from the start. Only the ASTC that `astc` lacks is decoded.
    pub fn resume(
        textures: Arc<[(Texture, Artefact)]>,
        budget: u64,
        astc: AstcSupport,
        first_resident_level: impl Fn(usize) -> Option<u32>,
    ) -> Result<Self, StreamError> {
        let mut graph = ResourceGraph::default();
        let mut ranges = Vec::new();
        for (index, (texture, _)) in textures.iter().enumerate() {
            let shape = astc.sampled_shape(texture.shape);
            let mip_count = texture.mips.len() as u32;
            let tail = first_tail_level(shape, mip_count)..mip_count;
            let tail_bytes = tail.clone().map(|level| shape.mip_bytes(level)).sum();
            graph.push(tail_bytes, []);
            ranges.push(MipRange {
                texture: index,
                levels: tail.clone(),
                bytes: tail_bytes,
                needed_above_pixels: 0.0,
            });

            for level in (0..tail.start).rev() {
                let bytes = shape.mip_bytes(level);
                let parent = ranges.len() - 1;
                graph.push(bytes, [parent]);
                // Trilinear filtering reads a mip once the next smaller mip's texels are larger
                // than a pixel. That mip's side is the texture's divided by 2^(level + 1).
                let next_side = shape.width.min(shape.height) as f32 / (2 << level) as f32;
                ranges.push(MipRange {
                    texture: index,
                    levels: level..level + 1,
                    bytes,
                    needed_above_pixels: next_side,
                });
            }
        }

        let tail_bytes = graph.root_bytes();
        let reader_ranges = ranges.clone();
        let read_mips = move |index: usize| {
            let range = &reader_ranges[index];
            let (texture, artefact) = &textures[range.texture];
            let mips = range.levels.clone().map(|level| {
                astc.sampled_mip(texture.shape, level, texture.read_mip(artefact, level)?)
            });
            mips.collect::<Result<_, _>>()
                .map_err(|cause| cause.in_file(artefact.path()))
        };
        let is_already_resident = |index: usize| {
            let range = &ranges[index];
            first_resident_level(range.texture).is_some_and(|first| first <= range.levels.start)
        };
        let heap = ByteBudget(budget.max(tail_bytes));
        Ok(Self {
            residency: Residency::new(graph, heap, is_already_resident, read_mips)?,
            ranges,
            streaming_bytes: budget.saturating_sub(tail_bytes),
        })
    }

    /// How much of the budget is in use.
    pub fn usage(&self) -> Usage {
        self.residency.usage()
    }

    /// Sets which mips are needed. For each texture, `pixels_per_unit` has the most pixels that its
    /// whole width or height covers anywhere in the view, or 0. The mips whose parents would be
    /// magnified most are loaded first.
    pub fn set_screen_sizes(&mut self, pixels_per_unit: &[f32]) {
        let mut needed = Vec::new();
        for (index, range) in self.ranges.iter().enumerate() {
            let magnification = pixels_per_unit[range.texture] / range.needed_above_pixels;
            if !range.is_tail() && magnification > 1.0 {
                needed.push((magnification, index));
            }
        }
        needed.sort_by(|(a, _), (b, _)| b.total_cmp(a));

        // Only what fits is requested, so a mip that is too large neither evicts nor delays others.
        let mut priorities = vec![0; self.ranges.len()];
        let mut budget = ByteBudget(self.streaming_bytes);
        for (magnification, index) in needed {
            let parent = index - 1;
            let has_parent = priorities[parent] > 0 || self.ranges[parent].is_tail();
            if has_parent && budget.reserve(self.ranges[index].bytes).is_some() {
                // The bits of positive floats sort in the same order as the floats.
                priorities[index] = magnification.to_bits();
            }
        }
        self.residency.set_priorities(&priorities);
    }

    /// Accepts the mips that have arrived and fit in `upload`, and requests more. It never waits.
    pub fn poll(&mut self, upload: &mut UploadBudget) {
        self.residency.poll(upload);
    }

    /// Waits until every needed mip that fits is resident.
    pub fn finish(&mut self) {
        self.residency.finish();
    }

    /// Returns the changes since the last call, keyed by the texture's index in the list.
    pub fn take_changes(&mut self) -> BTreeMap<usize, MipChange> {
        let mut changes = BTreeMap::<usize, MipChange>::new();
        for event in self.residency.events.drain(..) {
            match event {
                Event::Load {
                    resource, content, ..
                } => {
                    let range = &self.ranges[resource];
                    let change = changes.entry(range.texture).or_default();
                    change.first_level = range.levels.start;
                    change.arrived.extend(range.levels.clone().zip(content));
                }
                Event::Keep { resource, .. } => {
                    let range = &self.ranges[resource];
                    changes.entry(range.texture).or_default().first_level = range.levels.start;
                }
                Event::Evict(resource) => {
                    let range = &self.ranges[resource];
                    let change = changes.entry(range.texture).or_default();
                    change.first_level = range.levels.end;
                    change.arrived.remove(&range.levels.start);
                }
            }
        }
        changes
    }

    /// Returns the errors for mips found corrupt since the last call. Each mip is reported once,
    /// and a smaller one is sampled in its place.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        std::mem::take(&mut self.residency.faults)
    }
}
