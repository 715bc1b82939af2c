//! Each level's window of tiles on the GPU. See `terrain/tiles.wgsl`.
//!
//! A window is the square of resident tiles around the viewer. It is addressed toroidally, so tiles
//! stay in their slots as it moves.

use std::sync::Arc;

use cookhouse_formats::terrain::{LEVELS, Patch, TILE_CELLS, TerrainSurface, Tile, TileId};
use cookhouse_shaders::{shared, terrain_select};
use cookhouse_stream::{SlotUpdate, StreamError, TileStream, TileWindow};
use glam::{DVec2, IVec2};
use half::f16;
use wgpu::TextureFormat;

use crate::device::gpu::{Bindable, Gpu, bind_buffer, bind_sampler, bind_view};
use crate::error::RenderError;

/// Slopes are clamped to this, so that they stay finite as half floats.
const MAX_SLOPE: f32 = 6e4;

/// A tile that has arrived comes fully into effect over this many frames.
const FADE_FRAMES: f32 = 8.0;

shared_struct! {
    /// `fade` rises from 0 to 1 after a tile arrives. It is negative in an empty slot.
    struct TileSlot in terrain_select as tile_slot_matches_its_shader {
        coords: IVec2,
        fade: f32,
        _end: u32,
    }
}

const EMPTY: TileSlot = TileSlot {
    coords: IVec2::ZERO,
    fade: -1.0,
    _end: 0,
};

/// A tile's data, laid out for upload.
pub(super) struct TileTexels {
    patches: [Patch; 16],
    heights: Vec<f32>,
    slopes: Vec<[f16; 2]>,
    /// The sky's visibility and then the layers' weights, four values to a texel, with one list of
    /// texels for each four values.
    weights: Vec<Vec<[u8; 4]>>,
}

/// The one value besides the layers' weights is the sky's visibility.
fn weight_texture_count(surface: &TerrainSurface) -> u32 {
    (surface.layers as u32 + 1).div_ceil(4)
}

impl TileTexels {
    fn of(surface: &TerrainSurface, id: TileId, tile: &Tile) -> Self {
        let area = Tile::SIDE * Tile::SIDE;
        let group = |planes: &[u8]| {
            (0..area)
                .map(|at| {
                    [0, 1, 2, 3].map(|plane| planes.get(plane * area + at).copied().unwrap_or(0))
                })
                .collect()
        };
        Self {
            patches: tile.patches,
            heights: Tile::samples().map(|at| tile.height(at)).collect(),
            slopes: Tile::samples()
                .map(|at| {
                    tile.slope(&surface.grid, id, at)
                        .to_array()
                        .map(|rise| f16::from_f32(rise.clamp(-MAX_SLOPE, MAX_SLOPE)))
                })
                .collect(),
            weights: tile.planes.chunks(4 * area).map(group).collect(),
        }
    }
}

/// The CPU's record of the tile in one slot.
#[derive(Clone, Copy)]
pub(super) struct TileState {
    slot: TileSlot,
    pub(super) height_range: [f32; 2],
}

impl TileState {
    const EMPTY: Self = Self {
        slot: EMPTY,
        height_range: [0.0; 2],
    };

    fn is_resident(&self) -> bool {
        self.slot.fade >= 0.0
    }
}

pub(super) struct Tiles {
    pub(super) stream: TileStream<TileTexels>,
    slots: Vec<TileState>,
    slot_table: wgpu::Buffer,
    patch_table: wgpu::Buffer,
    heights: wgpu::TextureView,
    slopes: wgpu::TextureView,
    weights: wgpu::TextureView,
    sampler: wgpu::Sampler,
}

impl Tiles {
    pub(super) fn new(
        gpu: &Gpu,
        surface: &Arc<TerrainSurface>,
        side: u32,
    ) -> Result<Self, RenderError> {
        let count = (LEVELS * side * side) as usize;
        let texels = side * Tile::SIDE as u32;
        let layers = LEVELS * weight_texture_count(surface);
        let windows = (0..LEVELS)
            .map(|level| TileWindow::new(side, surface.grid.block_range(level, TILE_CELLS)))
            .collect();
        let surface = surface.clone();
        let read = move |level: usize, at| {
            let id = TileId {
                level: level as u32,
                at,
            };
            surface
                .tile(id)
                .map(|tile| TileTexels::of(&surface, id, &tile))
        };
        Ok(Self {
            stream: TileStream::new(windows, read).map_err(StreamError::from)?,
            slots: vec![TileState::EMPTY; count],
            slot_table: gpu.table("tiles", &vec![EMPTY; count])?,
            patch_table: gpu.array::<[Patch; 16]>("tiles", count)?,
            heights: gpu.texture_array("terrain heights", TextureFormat::R32Float, texels, LEVELS),
            slopes: gpu.texture_array("terrain slopes", TextureFormat::Rg16Float, texels, LEVELS),
            weights: gpu.texture_array(
                "terrain weights",
                TextureFormat::Rgba8Unorm,
                texels,
                layers,
            ),
            sampler: gpu.clamped_sampler.clone(),
        })
    }

    fn index(&self, TileId { level, at }: TileId) -> usize {
        level as usize * self.slots.len() / LEVELS as usize
            + self.stream.windows[level as usize].slot(at)
    }

    /// Returns a tile's state if it is resident.
    pub(super) fn find(&self, id: TileId) -> Option<TileState> {
        let state = self.slots[self.index(id)];
        (state.slot.coords == id.at && state.is_resident()).then_some(state)
    }

    pub(super) fn has_faded_in(&self, id: TileId) -> bool {
        self.find(id).is_some_and(|state| state.slot.fade == 1.0)
    }

    fn slots_per_level(&self) -> usize {
        self.slots.len() / LEVELS as usize
    }

    pub(super) fn count(&self) -> u32 {
        self.slots
            .iter()
            .filter(|state| state.is_resident())
            .count() as u32
    }

    /// Moves the windows to a viewer at `eye`, in the finest cells. With `waits` it blocks until
    /// every tile has arrived, and skips their fading. Returns whether anything has changed.
    pub(super) fn update(&mut self, gpu: &Gpu, eye: DVec2, waits: bool) -> bool {
        let coarsest = LEVELS as usize - 1;
        self.stream
            .recenter(|level| eye / f64::from(TILE_CELLS << level));
        // The coarsest level has no fallback, so the first frame waits for it.
        let has_coarsest = self.slots[coarsest * self.slots_per_level()..]
            .iter()
            .any(TileState::is_resident);
        // `poll` waits for this level and all coarser ones, so `coarsest + 1` waits for none.
        let first_awaited_level = if waits {
            0
        } else if has_coarsest {
            coarsest + 1
        } else {
            coarsest
        };
        self.stream.poll(first_awaited_level);

        let mut changed = self.advance_fades(waits);
        for SlotUpdate {
            window: level,
            slot,
            tile,
        } in self.stream.take_updates()
        {
            changed = true;
            let index = level * self.slots_per_level() + slot;
            let Some((at, texels)) = tile else {
                self.slots[index].slot = EMPTY;
                continue;
            };
            let mut min = f32::MAX;
            let mut max = f32::MIN;
            for patch in &texels.patches {
                min = min.min(patch.heights[0]);
                max = max.max(patch.heights[1]);
            }
            let fade = if waits || level == coarsest { 1.0 } else { 0.0 };
            self.slots[index] = TileState {
                slot: TileSlot {
                    coords: at,
                    fade,
                    _end: 0,
                },
                height_range: [min, max],
            };
            let id = TileId {
                level: level as u32,
                at,
            };
            self.upload(gpu, id, &texels);
        }
        if changed {
            let slots: Vec<_> = self.slots.iter().map(|state| state.slot).collect();
            gpu.write(&self.slot_table, 0, &slots);
        }
        changed
    }

    /// Fades in the tiles whose parents have finished fading. Returns whether there were any.
    fn advance_fades(&mut self, finishes_at_once: bool) -> bool {
        let mut changed = false;
        // Going from fine to coarse makes each tile start in the frame after its parent has
        // finished.
        for index in 0..self.slots.len() {
            let TileSlot {
                coords: at, fade, ..
            } = self.slots[index].slot;
            if !(0.0..1.0).contains(&fade) {
                continue;
            }
            let level = (index / self.slots_per_level()) as u32;
            let parent = TileId {
                level: level + 1,
                at: at >> 1,
            };
            if finishes_at_once {
                self.slots[index].slot.fade = 1.0;
                changed = true;
            } else if level == LEVELS - 1 || self.has_faded_in(parent) {
                self.slots[index].slot.fade = (fade + 1.0 / FADE_FRAMES).min(1.0);
                changed = true;
            }
        }
        changed
    }

    fn upload(&self, gpu: &Gpu, id: TileId, texels: &TileTexels) {
        let corner = id
            .at
            .rem_euclid(IVec2::splat(self.stream.windows[0].side))
            .as_uvec2()
            * Tile::SIDE as u32;
        gpu.write(&self.patch_table, self.index(id) as u32, &[texels.patches]);
        gpu.write_square(
            &self.heights,
            corner.extend(id.level).into(),
            &texels.heights,
        );
        gpu.write_square(&self.slopes, corner.extend(id.level).into(), &texels.slopes);
        for (group, weights) in (0..).zip(&texels.weights) {
            gpu.write_square(
                &self.weights,
                corner.extend(group * LEVELS + id.level).into(),
                weights,
            );
        }
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 6] {
        [
            bind_buffer(shared::Buffer::TileSlots, &self.slot_table),
            bind_buffer(terrain_select::Buffer::TilePatches, &self.patch_table),
            bind_view(shared::Texture::TileHeights, &self.heights),
            bind_view(shared::Texture::TileSlopes, &self.slopes),
            bind_view(shared::Texture::TileWeights, &self.weights),
            bind_sampler(shared::Sampler::TileSampler, &self.sampler),
        ]
    }
}
