//! Caches the result of blending the terrain's material layers, as square pages, seen from above,
//! in an atlas. See `terrain/pages.wgsl`.
//!
//! Each level's pages are twice as wide as those of the previous level. Coarse pages match the
//! tiles one to one, and fine pages subdivide the finest tiles. A page thus depends on a single
//! tile, and is never stale.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use cookhouse_formats::terrain::{Grid, LEVELS, TILE_CELLS, TileId, points_in_rect};
use cookhouse_settings::{TerrainCache, TerrainSettings};
use cookhouse_shaders::{shared, terrain_feedback, terrain_page};
use cookhouse_world::{Bounds, Viewpoint};
use glam::{DVec2, I64Vec2, IVec2, UVec2, Vec2, Vec3Swizzles, Vec4};
use wgpu::TextureFormat;

use super::prediction::predict_view;
use super::tiles::Tiles;
use crate::device::gpu::{Bindable, Gpu, TargetShape, bind_buffer, bind_view};
use crate::error::RenderError;
use crate::scene::view::RenderView;

pub(super) const MAX_PAGE_LEVELS: usize = 20;

/// The texels along a page, and along its slot in the atlas, which has a border for filtering.
const PAGE_TEXELS: f64 = 128.0;
const SLOT_TEXELS: u32 = 136;

/// The finest pages' texels are as near as possible to this size, in metres.
const FINEST_TEXEL: f64 = 1.0 / 128.0;

shared_struct! {
    struct PageJob in terrain_page as page_job_matches_its_shader {
        corner: Vec2,
        slot: UVec2,
        tile: IVec2,
        level: u32,
        texel: f32,
    }
}

/// Coarser pages sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct PageId {
    level: Reverse<u32>,
    at: [i64; 2],
}

impl PageId {
    fn new(level: u32, at: I64Vec2) -> Self {
        Self {
            level: Reverse(level),
            at: at.into(),
        }
    }
}

#[derive(Clone, Copy)]
struct ResidentPage {
    slot: u32,
    last_wanted_frame: u64,
}

pub(super) struct Pages {
    grid: Grid,
    mode: TerrainCache,
    /// The level whose pages are the finest tiles.
    finest_tile_level: u32,
    /// The number of pages along each level's window. `window_origins` has each window's first
    /// page.
    window: i32,
    pub(super) window_origins: Vec<I64Vec2>,
    /// The number of slots along the atlas, or 0 if there is no cache.
    pub(super) atlas_side: u32,

    resident: HashMap<PageId, ResidentPage>,
    requested: BTreeSet<PageId>,
    last_viewpoint: Option<Viewpoint>,
    frame: u64,
    /// The numbers of pages that this frame needs, and that it blends into the atlas.
    pub(super) wanted_count: u32,
    pub(super) job_count: u32,
    pub(super) atlases: [wgpu::TextureView; 2],
    pub(super) requests: wgpu::Buffer,
    table: wgpu::Buffer,
    job_table: wgpu::Buffer,
}

impl Pages {
    pub(super) fn new(
        gpu: &Gpu,
        grid: &Grid,
        settings: &TerrainSettings,
    ) -> Result<Self, RenderError> {
        let atlas_side = if settings.cache == TerrainCache::None {
            0
        } else {
            settings.cache_pages.isqrt()
        };
        let finest_tile_level = (grid.cell * f64::from(TILE_CELLS) / PAGE_TEXELS / FINEST_TEXEL)
            .log2()
            .round()
            .clamp(0.0, MAX_PAGE_LEVELS as f64 - f64::from(LEVELS))
            as u32;
        let entries =
            || gpu.array::<u32>("pages", MAX_PAGE_LEVELS * settings.window.pow(2) as usize);
        let atlas_size = [(atlas_side * SLOT_TEXELS).max(1); 2];
        let atlas =
            |format| gpu.create_target_view("terrain pages", TargetShape::new(format, atlas_size));
        Ok(Self {
            grid: *grid,
            mode: settings.cache,
            finest_tile_level,
            window: settings.window as i32,
            window_origins: Vec::new(),
            atlas_side,
            resident: HashMap::new(),
            requested: BTreeSet::new(),
            last_viewpoint: None,
            frame: 0,
            wanted_count: 0,
            job_count: 0,
            atlases: [
                atlas(TextureFormat::Rgba8UnormSrgb)?,
                atlas(TextureFormat::Rgba8Unorm)?,
            ],
            requests: entries()?,
            table: entries()?,
            job_table: gpu.array::<PageJob>("pages", (atlas_side * atlas_side) as usize)?,
        })
    }

    pub(super) fn levels(&self) -> u32 {
        self.finest_tile_level + LEVELS
    }

    pub(super) fn is_paged(&self) -> bool {
        self.mode == TerrainCache::Paged
    }

    pub(super) fn is_busy(&self) -> bool {
        self.job_count > 0
    }

    pub(super) fn count(&self) -> u32 {
        self.resident.len() as u32
    }

    /// Returns how many of the terrain's finest cells lie along a page.
    fn cells_per_page(&self, level: u32) -> f64 {
        f64::from(TILE_CELLS) * (f64::from(level) - f64::from(self.finest_tile_level)).exp2()
    }

    /// Returns the size of the finest pages' texels, in the terrain's finest cells.
    pub(super) fn finest_texel(&self) -> f32 {
        (self.cells_per_page(0) / PAGE_TEXELS) as f32
    }

    fn tile_of(&self, page: PageId) -> TileId {
        let PageId {
            level: Reverse(level),
            at,
        } = page;
        TileId {
            level: level.saturating_sub(self.finest_tile_level),
            at: (I64Vec2::from(at) >> self.finest_tile_level.saturating_sub(level)).as_ivec2(),
        }
    }

    /// Where the anchor lies in each level's window, in pages.
    pub(super) fn windows(&self, anchor: IVec2) -> [Vec4; MAX_PAGE_LEVELS] {
        let place = |level: usize, first: &I64Vec2| {
            (anchor.as_dvec2() / self.cells_per_page(level as u32) - first.as_dvec2()).as_vec2()
        };
        std::array::from_fn(|level| {
            self.window_origins
                .get(level)
                .map_or(Vec2::ZERO, |first| place(level, first))
                .extend(0.0)
                .extend(0.0)
        })
    }

    /// Every page of windows that start at `window_origins`, in the table's order.
    fn entries<'a>(&self, window_origins: &'a [I64Vec2]) -> impl Iterator<Item = PageId> + use<'a> {
        let square = points_in_rect([IVec2::ZERO, IVec2::splat(self.window - 1)]);
        (0..).zip(window_origins).flat_map(move |(level, first)| {
            square
                .clone()
                .map(move |offset| PageId::new(level, first + offset.as_i64vec2()))
        })
    }

    /// Stores the pages that a frame's pixels have requested. Returns whether the set has changed.
    pub(super) fn set_requests(&mut self, requests: &[u32], window_origins: &[I64Vec2]) -> bool {
        let mut requested = BTreeSet::new();
        for (page, &request) in self.entries(window_origins).zip(requests) {
            if request == 0 {
                continue;
            }
            requested.insert(page);
            // Each pixel blends towards the next coarser level.
            requested.insert(PageId::new(page.level.0 + 1, I64Vec2::from(page.at) >> 1));
        }
        requested.retain(|page| page.level.0 < self.levels());
        let changed = requested != self.requested;
        self.requested = requested;
        changed
    }

    /// Whether a page is in the frustum, and its texels span from 1.5 to 8 pixels. Occlusion is not
    /// known here, so finer pages are made only once visible pixels request them.
    fn is_worth_prefetching(&self, page: PageId, tiles: &Tiles, render_view: &RenderView) -> bool {
        let Some(tile) = tiles.find(self.tile_of(page)) else {
            return false;
        };
        let cells = self.cells_per_page(page.level.0);
        let corner = |offset: f64, height: f32| {
            let in_cells = (I64Vec2::from(page.at).as_dvec2() + offset) * cells;
            self.grid.position(in_cells).extend(height.into()).xzy()
        };
        let bounds = Bounds {
            min: corner(0.0, tile.height_range[0]),
            max: corner(1.0, tile.height_range[1]),
        };
        let pixel = render_view
            .pixel_size()
            .at_depth(render_view.distance(&bounds));
        let texel = cells * self.grid.cell / PAGE_TEXELS;
        (1.5 * pixel..8.0 * pixel).contains(&texel) && render_view.contains(&bounds)
    }

    /// Returns as many pages around the viewer, at every level, as the atlas holds.
    fn pages_around_eye(&self, eye: DVec2) -> Vec<PageId> {
        let pages_per_side = (self.atlas_side * self.atlas_side / self.levels())
            .isqrt()
            .min(self.window as u32) as i32;
        let around = |level: u32| {
            let first = (eye / self.cells_per_page(level) - f64::from(pages_per_side) / 2.0)
                .round()
                .as_i64vec2();
            points_in_rect([IVec2::ZERO, IVec2::splat(pages_per_side - 1)])
                .map(move |offset| PageId::new(level, first + offset.as_i64vec2()))
        };
        (0..self.levels()).rev().flat_map(around).collect()
    }

    /// Returns the pages that should be resident, the most important first.
    fn wanted_pages(
        &self,
        tiles: &Tiles,
        eye: DVec2,
        predicted_view: Option<RenderView>,
    ) -> Vec<PageId> {
        let mut wanted = if self.is_paged() {
            self.requested.iter().copied().collect()
        } else {
            self.pages_around_eye(eye)
        };
        if let Some(view) = predicted_view {
            let prefetched: BTreeSet<_> = self
                .entries(&self.window_origins)
                .filter(|&page| self.is_worth_prefetching(page, tiles, &view))
                .collect();
            wanted.extend(prefetched);
        }
        let mut seen = HashSet::new();
        wanted.retain(|&page| seen.insert(page));
        wanted.retain(|&page| {
            self.resident.contains_key(&page) || tiles.find(self.tile_of(page)).is_some()
        });
        wanted.truncate((self.atlas_side * self.atlas_side) as usize);
        wanted
    }

    /// Decides which pages are resident, and lists the new ones to blend. `budget` limits their
    /// number. It is `None` for a still picture, which gets all that it needs.
    pub(super) fn update(
        &mut self,
        gpu: &Gpu,
        tiles: &Tiles,
        render_view: &RenderView,
        anchor: IVec2,
        budget: Option<u32>,
    ) {
        if self.atlas_side == 0 {
            return;
        }
        let is_still = budget.is_none();
        let eye = self.grid.locate(render_view.viewpoint.position.xz());
        let half_window = f64::from(self.window) / 2.0;
        let window_origin = |level| {
            let origin = eye / self.cells_per_page(level) - half_window;
            origin.clamp_length_max(1e15).round().as_i64vec2()
        };
        self.window_origins = (0..self.levels()).map(window_origin).collect();

        let predicted_view = match self.last_viewpoint.replace(render_view.viewpoint) {
            Some(last) if self.is_paged() && !is_still && last != render_view.viewpoint => {
                Some(predict_view(render_view, &last))
            }
            _ => None,
        };
        let wanted = self.wanted_pages(tiles, eye, predicted_view);
        self.wanted_count = wanted.len() as u32;
        self.frame += 1;

        let mut missing = Vec::new();
        for page in wanted {
            if let Some(resident) = self.resident.get_mut(&page) {
                resident.last_wanted_frame = self.frame;
            } else if tiles.has_faded_in(self.tile_of(page)) {
                // A page of a tile that is still fading in would show that tile too early.
                missing.push(page);
            }
        }
        if let Some(budget) = budget {
            missing.truncate(budget as usize);
        }
        let jobs: Vec<_> = missing
            .into_iter()
            .map(|page| self.admit(page, anchor))
            .collect();
        self.job_count = jobs.len() as u32;
        gpu.write(&self.job_table, 0, &jobs);
        self.write_page_table(gpu, is_still);
    }

    /// Each entry is a page's slot plus 1, or 0 if the page is absent.
    fn write_page_table(&self, gpu: &Gpu, is_still: bool) {
        let entry = |page| match self.resident.get(&page) {
            // A still picture must not depend on what earlier frames have left behind.
            Some(resident) if !is_still || resident.last_wanted_frame == self.frame => {
                resident.slot + 1
            }
            _ => 0,
        };
        let table: Vec<u32> = self.entries(&self.window_origins).map(entry).collect();
        gpu.write(&self.table, 0, &table);
    }

    /// Returns an unused slot. If the atlas is full, it evicts the page that has been unwanted
    /// longest.
    fn free_slot(&mut self) -> u32 {
        if self.count() < self.atlas_side * self.atlas_side {
            return self.count();
        }
        let (&oldest, &ResidentPage { slot, .. }) = self
            .resident
            .iter()
            .min_by_key(|(_, resident)| (resident.last_wanted_frame, resident.slot))
            .expect("a full atlas has a page");
        self.resident.remove(&oldest);
        slot
    }

    /// Makes a page resident, and returns the job that fills it.
    fn admit(&mut self, page: PageId, anchor: IVec2) -> PageJob {
        let slot = self.free_slot();
        self.resident.insert(
            page,
            ResidentPage {
                slot,
                last_wanted_frame: self.frame,
            },
        );
        let cells_per_page = self.cells_per_page(page.level.0);
        let tile = self.tile_of(page);
        PageJob {
            corner: (I64Vec2::from(page.at).as_dvec2() * cells_per_page - anchor.as_dvec2())
                .as_vec2(),
            slot: UVec2::new(slot % self.atlas_side, slot / self.atlas_side),
            tile: tile.at,
            level: tile.level,
            texel: (cells_per_page / PAGE_TEXELS) as f32,
        }
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 5] {
        [
            bind_buffer(shared::Buffer::PageTable, &self.table),
            bind_buffer(terrain_feedback::Buffer::PageRequests, &self.requests),
            bind_buffer(terrain_page::Buffer::PageJobs, &self.job_table),
            bind_view(shared::Texture::PageColors, &self.atlases[0]),
            bind_view(shared::Texture::PageBumps, &self.atlases[1]),
        ]
    }
}
