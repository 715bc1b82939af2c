//! Each level's window of tiles on the GPU. See `terrain/tiles.wgsl`.

use std::sync::Arc;

use cookhouse_formats::terrain::{LEVELS, Patch, Surface, TILE_CELLS, Tile, TileId};
use cookhouse_stream::{Arrival, StreamError, Window, Windows};
use glam::{DVec2, IVec2};
use half::f16;
use wgpu::BindingResource::TextureView;
use wgpu::{BufferUsages, TextureFormat};

use crate::gpu::Bindable;
use crate::{Gpu, RenderError};

/// A tile that has arrived comes fully into effect over this many frames.
const FADE_FRAMES: f32 = 8.0;

shared_struct! {
    struct Slot in TERRAIN_SELECT as tile_slot_matches_its_shader {
        at: IVec2,
        fade: f32,
        _end: u32,
    }
}

const EMPTY: Slot = Slot {
    at: IVec2::ZERO,
    fade: -1.0,
    _end: 0,
};

/// A tile as the GPU takes it.
pub(super) struct Texels {
    patches: [Patch; 16],
    heights: Vec<f32>,
    slopes: Vec<[f16; 2]>,
    /// Its planes, four to a texel.
    shares: Vec<Vec<[u8; 4]>>,
}

fn groups(surface: &Surface) -> u32 {
    (surface.layers as u32 + 1).div_ceil(4)
}

impl Texels {
    fn of(surface: &Surface, id: TileId, tile: &Tile) -> Self {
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
                        .map(|rise| f16::from_f32(rise.clamp(-6e4, 6e4)))
                })
                .collect(),
            shares: tile.planes.chunks(4 * area).map(group).collect(),
        }
    }
}

pub(super) struct Tiles {
    pub(super) stream: Windows<Texels>,
    /// Each with its least and greatest height.
    slots: Vec<(Slot, [f32; 2])>,
    slot_table: wgpu::Buffer,
    patch_table: wgpu::Buffer,
    heights: wgpu::TextureView,
    slopes: wgpu::TextureView,
    shares: wgpu::TextureView,
    sampler: wgpu::Sampler,
}

impl Tiles {
    pub(super) fn new(gpu: &Gpu, surface: &Arc<Surface>, side: u32) -> Result<Self, RenderError> {
        let count = (LEVELS * side * side) as usize;
        let texels = side * Tile::SIDE as u32;
        let layers = LEVELS * groups(surface);
        let windows = (0..LEVELS)
            .map(|level| Window::new(side, surface.grid.squares(level, TILE_CELLS)))
            .collect();
        let surface = surface.clone();
        let read = move |level: usize, at| {
            let id = TileId {
                level: level as u32,
                at,
            };
            surface.tile(id).map(|tile| Texels::of(&surface, id, &tile))
        };
        Ok(Self {
            stream: Windows::new(windows, read).map_err(StreamError::from)?,
            slots: vec![(EMPTY, [0.0; 2]); count],
            slot_table: gpu.table("tiles", &vec![EMPTY; count])?,
            patch_table: gpu.array::<[Patch; 16]>("tiles", count, BufferUsages::empty())?,
            heights: gpu.texture_array("terrain heights", TextureFormat::R32Float, texels, LEVELS),
            slopes: gpu.texture_array("terrain slopes", TextureFormat::Rg16Float, texels, LEVELS),
            shares: gpu.texture_array("terrain weights", TextureFormat::Rgba8Unorm, texels, layers),
            sampler: gpu.clamped_sampler.clone(),
        })
    }

    fn index(&self, TileId { level, at }: TileId) -> usize {
        level as usize * self.slots.len() / LEVELS as usize
            + self.stream.windows[level as usize].slot(at)
    }

    /// A resident tile's fade, and its least and greatest height.
    pub(super) fn find(&self, id: TileId) -> Option<(f32, [f32; 2])> {
        let (slot, heights) = self.slots[self.index(id)];
        (slot.at == id.at && slot.fade >= 0.0).then_some((slot.fade, heights))
    }

    pub(super) fn count(&self) -> u32 {
        self.slots.iter().filter(|own| own.0.fade >= 0.0).count() as u32
    }

    /// Moves the windows to a viewer at `sample`. Returns whether anything has changed.
    pub(super) fn follow(&mut self, gpu: &Gpu, sample: DVec2, waits: bool) -> bool {
        let area = self.slots.len() / LEVELS as usize;
        let top = LEVELS as usize - 1;
        self.stream
            .follow(|level| sample / f64::from(TILE_CELLS << level));
        // Nothing can stand in for the coarsest level, so the first frame waits for it.
        let is_first = self.slots[top * area..].iter().all(|own| own.0.fade < 0.0);
        self.stream.poll(if waits {
            0
        } else {
            top + usize::from(!is_first)
        });
        let mut changed = false;
        // From fine to coarse, so that each starts in the frame after its parent has ended.
        for (index, level) in (0..self.slots.len()).map(|index| (index, (index / area) as u32)) {
            let Slot { at, fade, .. } = self.slots[index].0;
            let is_due = || {
                level == LEVELS - 1
                    || self
                        .find(TileId {
                            level: level + 1,
                            at: at >> 1,
                        })
                        .is_some_and(|own| own.0 == 1.0)
            };
            if (0.0..1.0).contains(&fade) && (waits || is_due()) {
                (self.slots[index].0.fade, changed) = (
                    if waits {
                        1.0
                    } else {
                        (fade + 1.0 / FADE_FRAMES).min(1.0)
                    },
                    true,
                );
            }
        }
        for Arrival { window, slot, tile } in self.stream.take_arrivals() {
            (self.slots[window * area + slot].0, changed) = (EMPTY, true);
            if let Some((at, texels)) = tile {
                let heights = texels
                    .patches
                    .iter()
                    .fold([f32::MAX, f32::MIN], |all, own| {
                        [all[0].min(own.heights[0]), all[1].max(own.heights[1])]
                    });
                self.slots[window * area + slot] = (
                    Slot {
                        at,
                        fade: f32::from(waits || window == top),
                        _end: 0,
                    },
                    heights,
                );
                self.upload(
                    gpu,
                    TileId {
                        level: window as u32,
                        at,
                    },
                    &texels,
                );
            }
        }
        if changed {
            gpu.write(
                &self.slot_table,
                0,
                &self.slots.iter().map(|own| own.0).collect::<Vec<_>>(),
            );
        }
        changed
    }

    fn upload(&self, gpu: &Gpu, id: TileId, texels: &Texels) {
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
        for (group, shares) in (0..).zip(&texels.shares) {
            gpu.write_square(
                &self.shares,
                corner.extend(group * LEVELS + id.level).into(),
                shares,
            );
        }
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 6] {
        [
            ("tile_slots", self.slot_table.as_entire_binding()),
            ("tile_patches", self.patch_table.as_entire_binding()),
            ("tile_heights", TextureView(&self.heights)),
            ("tile_slopes", TextureView(&self.slopes)),
            ("tile_shares", TextureView(&self.shares)),
            (
                "tile_sampler",
                wgpu::BindingResource::Sampler(&self.sampler),
            ),
        ]
    }
}
