//! Keeps the terrain's tiles, pages and uniform up to date as the viewer moves.
//!
//! See the shaders in `terrain/`.

use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::terrain::{LEVELS, PATCH_CELLS, TerrainSurface};
use cookhouse_settings::{PlayerSettings, TerrainSettings};
use cookhouse_shaders::shared;
use cookhouse_world::World;
use glam::{DVec2, IVec2, IVec4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::layers::Layers;
use super::pages::{MAX_PAGE_LEVELS, Pages};
use super::patches::{Patches, TRIANGLES_PER_PATCH};
use super::tiles::Tiles;
use crate::device::gpu::{Bindable, Gpu, ReadbackQueue, bind_buffer};
use crate::error::RenderError;
use crate::scene::view::{RenderView, split_position};

/// The metres after which the noise in `terrain/blend.wgsl` repeats.
const NOISE_PERIOD: f64 = 4096.0;

shared_struct! {
    struct TerrainUniform in terrain_select as terrain_uniform_matches_its_shader {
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
        first_complete_level: f32,
        stochastic: u32,
        frustum: u32,
        page_levels: u32,
        page_texel: f32,
        atlas_side: u32,
        floor: f32,
        windows: [IVec4; LEVELS as usize],
        page_windows: [Vec4; MAX_PAGE_LEVELS],
    }
}

/// The terrain in recent frames. The counts of patches and wanted pages lag a frame or two.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct TerrainStats {
    /// The number of nodes in the whole quadtree, or 0 if the terrain is endless.
    pub nodes: u64,
    /// The number of patches that were drawn.
    pub patches: u32,
    /// The number of triangles in those patches, with their skirts.
    pub triangles: u32,
    /// The number of resident tiles.
    pub tiles: u32,
    /// The number of resident pages of the layers' blend.
    pub pages: u32,
    /// The number of pages that the view needs or soon will.
    pub pages_wanted: u32,
    /// The GPU memory used by the tile windows, the patch lists and the pages. It does not depend
    /// on the size of the world.
    pub resident_bytes: u64,
    /// Whether any tiles or pages are still loading.
    pub streaming: bool,
}

/// The GPU resources whose size depends on the settings.
pub(super) struct Stores {
    settings: TerrainSettings,
    tiles: Tiles,
    pub(super) patches: Patches,
    pub(super) pages: Pages,
    /// Each copy is tagged with the origins that the page windows had in its frame.
    readbacks: ReadbackQueue<Vec<glam::I64Vec2>>,
}

impl Stores {
    fn new(
        gpu: &Gpu,
        surface: &Arc<TerrainSurface>,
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
    surface: Arc<TerrainSurface>,
    uniform: wgpu::Buffer,
    layers: Layers,
    pub(super) stores: Stores,
    patches_drawn: u32,
    /// The error that patches were last selected at: metres at the eye, and metres per metre of
    /// distance.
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
            uniform: gpu.uniform("landscape", &TerrainUniform::default()),
            layers,
            stores,
            patches_drawn: 0,
            tolerance: Vec2::ZERO,
        }))
    }

    /// Moves the windows to the viewer. For a still picture it waits for every tile. Returns
    /// whether the surface that casts shadows has changed.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        render_view: RenderView,
        still_sample: Option<u32>,
        settings: &PlayerSettings,
    ) -> Result<bool, RenderError> {
        let wanted = &settings.terrain;
        let old = &self.stores.settings;
        if wanted.window != old.window
            || wanted.cache != old.cache
            || wanted.cache_pages != old.cache_pages
            || wanted.stochastic != old.stochastic
        {
            self.stores = Stores::new(gpu, &self.surface, wanted)?;
        }
        // All samples of a still picture use the pages of the first sample.
        if still_sample.is_none_or(|sample| sample == 0) {
            self.receive_feedback();
        }
        let grid = self.surface.grid;
        let eye = render_view.viewpoint.position;
        let Stores { tiles, pages, .. } = &mut self.stores;
        let eye_in_cells = grid.locate(eye.xz());
        let [first, last] = grid.sample_range(0);
        let changed = tiles.update(gpu, eye_in_cells, still_sample.is_some());
        let anchor = eye_in_cells.floor().as_ivec2().clamp(first, last);
        let anchor_position = grid.position(anchor.as_dvec2()).extend(eye.y).xzy();
        let page_budget = if still_sample.is_some() {
            None
        } else {
            Some(wanted.pages_per_frame)
        };
        pages.update(gpu, tiles, &render_view, anchor, page_budget);
        self.layers.set_anchor(gpu, anchor_position);

        let (anchor_high, anchor_low) = split_position(anchor_position);
        let tolerance = render_view.tolerance(settings.lod.error_px, 0.0);
        let tolerance = DVec2::new(tolerance.metres, tolerance.per_metre)
            .as_vec2()
            .max(Vec2::ZERO);
        let windows = &tiles.stream.windows;
        let partial_windows = windows.iter().take_while(|window| !window.covers_world());
        let noise_origin = anchor_position.xz().rem_euclid(DVec2::splat(NOISE_PERIOD));
        let terrain_uniform = TerrainUniform {
            anchor_high,
            cell: grid.cell as f32,
            anchor_low,
            window: wanted.window as i32,
            anchor,
            eye: (eye_in_cells - anchor.as_dvec2()).as_vec2(),
            first,
            last,
            tolerance,
            noise_origin: noise_origin.as_vec2(),
            layers: self.surface.layers as u32,
            first_complete_level: partial_windows.count() as f32,
            stochastic: wanted.stochastic.into(),
            frustum: settings.culling.frustum.into(),
            page_levels: pages.levels(),
            page_texel: pages.finest_texel(),
            atlas_side: pages.atlas_side,
            floor: self.surface.heights[0],
            windows: std::array::from_fn(|level| windows[level].first.extend(0).extend(0)),
            page_windows: pages.windows(anchor),
        };
        gpu.write(&self.uniform, 0, &[terrain_uniform]);
        let last_tolerance = std::mem::replace(&mut self.tolerance, tolerance);
        Ok(changed || last_tolerance != tolerance)
    }

    /// Records the readback of what this frame has drawn and requested.
    pub(crate) fn send_feedback(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let Stores {
            readbacks,
            patches,
            pages,
            ..
        } = &mut self.stores;
        readbacks.send(
            encoder,
            &[&patches.draw, &pages.requests],
            pages.window_origins.clone(),
        );
    }

    /// Reads the newest feedback that has arrived. Returns whether it asks for other pages than
    /// before.
    pub(crate) fn receive_feedback(&mut self) -> bool {
        let Some((words, window_origins)) = self.stores.readbacks.receive_newest::<u32>() else {
            return false;
        };
        let (draw_arguments, requests) =
            words.split_at(self.stores.patches.draw.size() as usize / 4);
        // The second word of an indirect draw is its number of instances.
        self.patches_drawn = draw_arguments[1];
        self.stores.pages.set_requests(requests, &window_origins)
    }

    pub(crate) fn wait(&self, gpu: &Gpu) -> Result<(), RenderError> {
        self.stores.readbacks.wait(gpu)
    }

    pub(crate) fn take_faults(&mut self) -> Vec<FileError> {
        self.stores.tiles.stream.take_faults()
    }

    fn store_bindings(&self) -> impl Iterator<Item = Bindable<'_>> {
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

    pub(crate) fn bindings(&self) -> Vec<Bindable<'_>> {
        let mut bindings: Vec<_> = self.store_bindings().collect();
        bindings.extend(self.layers.bindings());
        bindings.push(bind_buffer(shared::Buffer::Terrain, &self.uniform));
        bindings
    }

    pub(crate) fn stats(&self) -> TerrainStats {
        let grid = self.surface.grid;
        let Stores { tiles, pages, .. } = &self.stores;
        let nodes = |level| {
            (grid.block_range(level, PATCH_CELLS)[1] + 1)
                .as_u64vec2()
                .element_product()
        };
        let bytes = |(_, resource): Bindable| match resource {
            wgpu::BindingResource::Buffer(binding) => binding.buffer.size(),
            wgpu::BindingResource::TextureView(view) => view
                .texture()
                .format()
                .theoretical_memory_footprint(view.texture().size()),
            _ => 0,
        };
        TerrainStats {
            nodes: grid.samples.map_or(0, |_| (0..LEVELS).map(nodes).sum()),
            patches: self.patches_drawn,
            triangles: self.patches_drawn * TRIANGLES_PER_PATCH,
            tiles: tiles.count(),
            pages: pages.count(),
            pages_wanted: pages.wanted_count,
            resident_bytes: self.store_bindings().map(bytes).sum(),
            streaming: tiles.stream.is_busy() || pages.is_busy(),
        }
    }
}
