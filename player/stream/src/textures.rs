//! The mips of the materials' textures. A mip's parent is the next smaller one, and a texture's
//! smallest mips together are its root.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::texture::Texture;

use crate::residency::{Event, Residency, Room, Units};
use crate::{Allowance, StreamError, Usage};

/// Mips with no longer side than this are always resident.
const ROOT_SIDE: u32 = 32;

/// The bytes that are left of the budget. Each texture is an allocation of its own, so there are no addresses.
struct Budget(u64);

impl Room for Budget {
    fn take(&mut self, bytes: u64) -> Option<u32> {
        self.0 = self.0.checked_sub(bytes)?;
        Some(0)
    }

    fn give_back(&mut self, _: u32, bytes: u64) {
        self.0 += bytes;
    }
}

/// How a texture's resident mips have changed.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct MipChange {
    /// The largest mip that is resident now. Its sides are whole blocks.
    pub first_level: u32,
    /// The resident mips that the renderer may lack, by level.
    pub arrived: BTreeMap<u32, Vec<u8>>,
}

#[derive(Clone)]
struct Mips {
    texture: usize,
    levels: Range<u32>,
    bytes: u64,
    /// The pixels on screen for a unit of texture coordinates above which a sampler reads it; 0 for a root.
    read_above: f32,
}

/// The resident mips of a list of textures.
pub struct TextureStream {
    units: Vec<Mips>,
    residency: Residency<Vec<Vec<u8>>, Budget>,
    /// The budget, less the roots.
    spare_bytes: u64,
}

/// The first mip of the root. A GPU texture starts with whole blocks, so no mip off that grid can stream.
fn root_level(texture: &Texture) -> u32 {
    let streams = |&level: &u32| {
        let (width, height) = texture.shape.mip_size(level);
        let next = texture.shape.mip_size(level + 1);
        width.max(height) > ROOT_SIDE
            && [next.0, next.1]
                .iter()
                .all(|side| side % texture.shape.format.block().0 == 0)
    };
    (0..texture.mips.len() as u32 - 1)
        .take_while(streams)
        .count() as u32
}

impl TextureStream {
    /// Reads the roots, which stay resident. All mips take `budget` bytes at most, or what the roots
    /// need if that is more.
    pub fn new(textures: Arc<[(Texture, Artefact)]>, budget: u64) -> Result<Self, StreamError> {
        let mut table = Units::default();
        let mut units = Vec::new();
        for (index, (texture, _)) in textures.iter().enumerate() {
            let root = root_level(texture);
            let shape = texture.shape;
            for level in (0..=root).rev() {
                let levels = level..if level == root {
                    texture.mips.len() as u32
                } else {
                    level + 1
                };
                let bytes = levels.clone().map(|level| shape.mip_bytes(level)).sum();
                table.push(bytes, (level < root).then(|| units.len() - 1));
                // Trilinear filtering reads a mip until the next one's texels are as small as a pixel.
                let next_side = shape.width.min(shape.height) as f32 / (2 << level) as f32;
                units.push(Mips {
                    texture: index,
                    levels,
                    bytes,
                    read_above: if level < root { next_side } else { 0.0 },
                });
            }
        }
        let roots = table.bytes().0;
        let places = units.clone();
        let read = move |unit: usize| {
            let (texture, bytes) = &textures[places[unit].texture];
            let mips = places[unit]
                .levels
                .clone()
                .map(|level| texture.read_mip(bytes, level));
            mips.collect::<Result<_, _>>()
                .map_err(|cause| cause.in_file(bytes.path()))
        };
        let residency = Residency::new(table, Budget(budget.max(roots)), read)?;
        Ok(Self {
            units,
            residency,
            spare_bytes: budget.saturating_sub(roots),
        })
    }

    /// How much of the budget is taken.
    pub fn usage(&self) -> Usage {
        self.residency.usage()
    }

    /// Replaces what is wanted. For each texture, `pixels_per_unit` has the most pixels that its whole
    /// width or height covers anywhere in the view, or 0. The mips that are magnified most come first.
    pub fn want(&mut self, pixels_per_unit: &[f32]) {
        let magnified = |(unit, mips): (usize, &Mips)| {
            let urgency = pixels_per_unit[mips.texture] / mips.read_above;
            (mips.read_above > 0.0 && urgency > 1.0).then_some((urgency, unit))
        };
        let mut wishes: Vec<_> = self
            .units
            .iter()
            .enumerate()
            .filter_map(magnified)
            .collect();
        wishes.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Only what fits is asked for, so a mip that is too large neither evicts nor holds up smaller ones.
        let mut urgencies = vec![0; self.units.len()];
        let mut left = Budget(self.spare_bytes);
        for (urgency, unit) in wishes {
            let has_parent = urgencies[unit - 1] > 0 || self.units[unit - 1].read_above == 0.0;
            if has_parent && left.take(self.units[unit].bytes).is_some() {
                urgencies[unit] = urgency.to_bits();
            }
        }
        self.residency.want(&urgencies);
    }

    /// Takes in the mips that have arrived and that `allowance` covers, without waiting, and requests more.
    pub fn poll(&mut self, allowance: &mut Allowance) {
        self.residency.poll(allowance);
    }

    /// Waits until every wanted mip that fits is resident.
    pub fn finish(&mut self) {
        self.residency.finish();
    }

    /// The changes since the last call, by the texture's place in the list.
    pub fn take_changes(&mut self) -> BTreeMap<usize, MipChange> {
        let mut changes = BTreeMap::<usize, MipChange>::new();
        for event in self.residency.events.drain(..) {
            let (Event::Load { unit, .. } | Event::Evict(unit)) = event;
            let Mips {
                texture,
                ref levels,
                ..
            } = self.units[unit];
            let change = changes.entry(texture).or_default();
            if let Event::Load { content, .. } = event {
                change.first_level = levels.start;
                change.arrived.extend(levels.clone().zip(content));
            } else {
                change.first_level = levels.end;
                change.arrived.remove(&levels.start);
            }
        }
        changes
    }

    /// The mips found damaged since the last call. Each is reported once, and a smaller one is sampled.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        std::mem::take(&mut self.residency.faults)
    }
}
