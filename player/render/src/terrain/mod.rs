//! Terrain: a quadtree of patches that the GPU picks, over windows of tiles that follow the viewer.
//!
//! Everything is placed relative to a sample next to the viewer, in whole cells, so it is as steady far from the
//! origin as near it. See `terrain/`.

mod draw;
mod layers;
mod pages;
mod prediction;
mod tiles;

use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::settings::{PlayerSettings, TerrainSettings};
use cookhouse_formats::terrain::{LEVELS, PATCH_CELLS, Surface};
use cookhouse_world::World;
use glam::{DVec2, IVec2, IVec4, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::gpu::{Bindable, ReadbackQueue};
use crate::view::{RenderView, split};
use crate::{Gpu, RenderError};
use draw::Patches;
use layers::Layers;
use pages::Pages;
use tiles::Tiles;

/// The metres after which the noise in `terrain/blend.wgsl` repeats.
const NOISE_PERIOD: f64 = 4096.0;

shared_struct! {
    struct Landscape in TERRAIN_SELECT as landscape_matches_its_shader {
        anchor_high: Vec3,
        cell: f32,
        anchor_low: Vec3,
        window: i32,
        anchor: IVec2,
        eye: Vec2,
        first: IVec2,
        last: IVec2,
        tolerance: Vec2,
        noise_origin: Vec2,
        layers: u32,
        whole_level: f32,
        stochastic: u32,
        frustum: u32,
        page_levels: u32,
        page_texel: f32,
        atlas_side: u32,
        floor: f32,
        windows: [IVec4; LEVELS as usize],
        page_windows: [Vec4; pages::MAX_LEVELS],
    }
}

/// The terrain in recent frames. The counts of patches and wanted pages lag a frame or two.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct TerrainStats {
    /// In the whole quadtree; 0 if it has no end.
    pub nodes: u64,
    /// Drawn.
    pub patches: u32,
    /// In those, with their skirts.
    pub triangles: u32,
    /// Resident.
    pub tiles: u32,
    /// Of the layers' blend, resident.
    pub pages: u32,
    /// Those that the view needs or soon will.
    pub pages_wanted: u32,
    /// The GPU's memory for the windows, the lists and the pages. The world's size has no bearing on it.
    pub resident_bytes: u64,
    /// Whether tiles or pages are on their way.
    pub streaming: bool,
}

/// All that is sized by the settings.
struct Stores {
    settings: TerrainSettings,
    tiles: Tiles,
    patches: Patches,
    pages: Pages,
    /// Each with the first page of each level's window.
    readbacks: ReadbackQueue<Vec<glam::I64Vec2>>,
}

impl Stores {
    fn new(
        gpu: &Gpu,
        surface: &Arc<Surface>,
        settings: &TerrainSettings,
    ) -> Result<Self, RenderError> {
        let patches = Patches::new(gpu, settings.window)?;
        let pages = Pages::new(gpu, &surface.grid, settings)?;
        let readbacks = ReadbackQueue::new(gpu, patches.draw.size() + pages.requests.size());
        Ok(Self {
            settings: settings.clone(),
            tiles: Tiles::new(gpu, surface, settings.window)?,
            patches,
            pages,
            readbacks,
        })
    }
}

pub(crate) struct Terrain {
    surface: Arc<Surface>,
    uniform: wgpu::Buffer,
    layers: Layers,
    stores: Stores,
    drawn: u32,
    /// The error that it was last selected at.
    tolerance: Vec2,
}

impl Terrain {
    pub(crate) fn new(
        gpu: &Gpu,
        pack: &Pack,
        world: &World,
        settings: &PlayerSettings,
    ) -> Result<Option<Self>, RenderError> {
        let Some((surface, terrain)) = world.surface().cloned().zip(world.scene().terrain.as_ref())
        else {
            return Ok(None);
        };
        let layers = Layers::load(gpu, pack, &terrain.layers)?;
        let stores = Stores::new(gpu, &surface, &settings.terrain)?;
        Ok(Some(Self {
            surface,
            uniform: gpu.uniform("landscape", &Landscape::default()),
            layers,
            stores,
            drawn: 0,
            tolerance: Vec2::ZERO,
        }))
    }

    /// Follows the viewer. For a sample of a `still` picture it waits for every tile. Returns whether what casts shadows has changed.
    pub(crate) fn aim(
        &mut self,
        gpu: &Gpu,
        render_view: RenderView,
        still: Option<u32>,
        settings: &PlayerSettings,
    ) -> Result<bool, RenderError> {
        let own = &settings.terrain;
        let old = &self.stores.settings;
        if (own.window, own.cache, own.cache_pages, own.stochastic)
            != (old.window, old.cache, old.cache_pages, old.stochastic)
        {
            self.stores = Stores::new(gpu, &self.surface, own)?;
        }
        // The samples of a still picture all use the pages of its first.
        if still.is_none_or(|sample| sample == 0) {
            self.collect();
        }
        let grid = self.surface.grid;
        let eye = render_view.viewpoint.position;
        let Stores { tiles, pages, .. } = &mut self.stores;
        let located = grid.locate(eye.xz());
        let [first, last] = grid.span(0);
        let changed = tiles.follow(gpu, located, still.is_some());
        let anchor = located.floor().as_ivec2().clamp(first, last);
        let place = grid.position(anchor.as_dvec2()).extend(eye.y).xzy();
        pages.follow(
            gpu,
            tiles,
            (&render_view, anchor),
            if still.is_some() {
                None
            } else {
                Some(own.pages_per_frame)
            },
        );
        self.layers.place(gpu, place);

        let (anchor_high, anchor_low) = split(place);
        let tolerance = render_view.tolerance(settings.lod.error_px, 0.0);
        let tolerance = DVec2::new(tolerance.metres, tolerance.per_metre)
            .as_vec2()
            .max(Vec2::ZERO);
        let windows = &tiles.stream.windows;
        let landscape = Landscape {
            anchor_high,
            cell: grid.cell as f32,
            anchor_low,
            window: own.window as i32,
            anchor,
            eye: (located - anchor.as_dvec2()).as_vec2(),
            first,
            last,
            tolerance,
            noise_origin: place.xz().rem_euclid(DVec2::splat(NOISE_PERIOD)).as_vec2(),
            layers: self.surface.layers as u32,
            whole_level: windows
                .iter()
                .take_while(|window| !window.holds_all())
                .count() as f32,
            stochastic: own.stochastic.into(),
            frustum: settings.culling.frustum.into(),
            page_levels: pages.levels(),
            page_texel: pages.finest_texel(),
            atlas_side: pages.side,
            floor: self.surface.heights[0],
            windows: std::array::from_fn(|level| windows[level].first.extend(0).extend(0)),
            page_windows: pages.windows(anchor),
        };
        gpu.write(&self.uniform, 0, &[landscape]);
        Ok(changed | (std::mem::replace(&mut self.tolerance, tolerance) != tolerance))
    }

    /// Asks for what this frame has drawn and wanted.
    pub(crate) fn send(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let Stores {
            readbacks,
            patches,
            pages,
            ..
        } = &mut self.stores;
        readbacks.send(
            encoder,
            &[&patches.draw, &pages.requests],
            pages.firsts.clone(),
        );
    }

    /// Takes the answers that have arrived. Returns whether other pages are wanted now.
    pub(crate) fn collect(&mut self) -> bool {
        let newest = std::iter::from_fn(|| self.stores.readbacks.take::<u32>()).last();
        newest.is_some_and(|(words, firsts)| {
            let (draw, requests) = words.split_at(self.stores.patches.draw.size() as usize / 4);
            self.drawn = draw[1];
            self.stores.pages.take_requests(requests, &firsts)
        })
    }

    pub(crate) fn wait(&self, gpu: &Gpu) -> Result<(), RenderError> {
        self.stores.readbacks.wait(gpu)
    }

    pub(crate) fn take_faults(&mut self) -> Vec<FileError> {
        self.stores.tiles.stream.take_faults()
    }

    fn stored(&self) -> impl Iterator<Item = Bindable<'_>> {
        let Stores {
            tiles,
            patches,
            pages,
            ..
        } = &self.stores;
        tiles
            .bindings()
            .into_iter()
            .chain(patches.bindings())
            .chain(pages.bindings())
    }

    pub(crate) fn bindings(&self) -> impl Iterator<Item = Bindable<'_>> {
        self.stored()
            .chain(self.layers.bindings())
            .chain([("landscape", self.uniform.as_entire_binding())])
    }

    pub(crate) fn stats(&self) -> TerrainStats {
        let grid = self.surface.grid;
        let Stores { tiles, pages, .. } = &self.stores;
        let nodes = |level| {
            (grid.squares(level, PATCH_CELLS)[1] + 1)
                .as_u64vec2()
                .element_product()
        };
        let bytes = |(_, resource): Bindable| match resource {
            wgpu::BindingResource::Buffer(own) => own.buffer.size(),
            wgpu::BindingResource::TextureView(view) => view
                .texture()
                .format()
                .theoretical_memory_footprint(view.texture().size()),
            _ => 0,
        };
        TerrainStats {
            nodes: grid.samples.map_or(0, |_| (0..LEVELS).map(nodes).sum()),
            patches: self.drawn,
            triangles: self.drawn * draw::TRIANGLES,
            tiles: tiles.count(),
            pages: pages.count(),
            pages_wanted: pages.wanted,
            resident_bytes: self.stored().map(bytes).sum(),
            streaming: tiles.stream.is_busy() || pages.is_busy(),
        }
    }
}
