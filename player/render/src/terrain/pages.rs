//! The cache of the layers' blend: square pages, seen from above, in an atlas. See `terrain/pages.wgsl`.
//!
//! Each level's pages are twice as wide as the last's. The coarse ones match the tiles one to one, and the fine
//! ones divide the finest tiles. A page thus follows from one tile, and is never stale.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use cookhouse_formats::settings::{TerrainCache, TerrainSettings};
use cookhouse_formats::terrain::{Grid, LEVELS, TILE_CELLS, TileId, each_of};
use cookhouse_world::{Bounds, Viewpoint};
use glam::{DVec2, I64Vec2, IVec2, UVec2, Vec2, Vec3Swizzles, Vec4};
use wgpu::BindingResource::TextureView;
use wgpu::{BufferUsages, TextureFormat};

use super::prediction::ahead;
use super::tiles::Tiles;
use crate::gpu::Bindable;
use crate::view::RenderView;
use crate::{Gpu, RenderError};

pub(super) const MAX_LEVELS: usize = 20;

/// The texels along a page, and along its slot in the atlas, which has a border for filtering.
const PAGE: f64 = 128.0;
const SLOT: u32 = 136;

/// The metres that the finest texels come nearest to.
const FINEST_TEXEL: f64 = 1.0 / 128.0;

shared_struct! {
    struct PageJob in TERRAIN_PAGE as page_job_matches_its_shader {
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

pub(super) struct Pages {
    grid: Grid,
    mode: TerrainCache,
    /// The level whose pages are the finest tiles.
    shift: u32,
    /// The pages along each level's window, and the first of each.
    window: i32,
    pub(super) firsts: Vec<I64Vec2>,
    /// The slots along the atlas; 0 without a cache.
    pub(super) side: u32,
    /// Each page's slot, and the frame that last wanted it.
    resident: HashMap<PageId, (u32, u64)>,
    requested: BTreeSet<PageId>,
    last: Option<Viewpoint>,
    frame: u64,
    /// The pages that this frame wants, and that it blends.
    pub(super) wanted: u32,
    pub(super) jobs: u32,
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
        let side = if settings.cache == TerrainCache::None {
            0
        } else {
            settings.cache_pages.isqrt()
        };
        let shift = (grid.cell * f64::from(TILE_CELLS) / PAGE / FINEST_TEXEL)
            .log2()
            .round()
            .clamp(0.0, MAX_LEVELS as f64 - f64::from(LEVELS)) as u32;
        let entries = || {
            gpu.array::<u32>(
                "pages",
                MAX_LEVELS * settings.window.pow(2) as usize,
                BufferUsages::empty(),
            )
        };
        let atlas = |format| {
            gpu.target("terrain pages", format, [(side * SLOT).max(1); 2])
                .map(|own| own.create_view(&Default::default()))
        };
        Ok(Self {
            grid: *grid,
            mode: settings.cache,
            shift,
            window: settings.window as i32,
            firsts: Vec::new(),
            side,
            resident: HashMap::new(),
            requested: BTreeSet::new(),
            last: None,
            frame: 0,
            wanted: 0,
            jobs: 0,
            atlases: [
                atlas(TextureFormat::Rgba8UnormSrgb)?,
                atlas(TextureFormat::Rgba8Unorm)?,
            ],
            requests: entries()?,
            table: entries()?,
            job_table: gpu.array::<PageJob>(
                "pages",
                (side * side) as usize,
                BufferUsages::empty(),
            )?,
        })
    }

    pub(super) fn levels(&self) -> u32 {
        self.shift + LEVELS
    }

    pub(super) fn is_paged(&self) -> bool {
        self.mode == TerrainCache::Paged
    }

    pub(super) fn is_busy(&self) -> bool {
        self.jobs > 0
    }

    pub(super) fn count(&self) -> u32 {
        self.resident.len() as u32
    }

    /// The finest cells along a page.
    fn cells(&self, level: u32) -> f64 {
        f64::from(TILE_CELLS) * (f64::from(level) - f64::from(self.shift)).exp2()
    }

    /// In the finest cells.
    pub(super) fn finest_texel(&self) -> f32 {
        (self.cells(0) / PAGE) as f32
    }

    fn tile_of(
        &self,
        PageId {
            level: Reverse(level),
            at,
        }: PageId,
    ) -> TileId {
        TileId {
            level: level.saturating_sub(self.shift),
            at: (I64Vec2::from(at) >> self.shift.saturating_sub(level)).as_ivec2(),
        }
    }

    /// Where the anchor lies in each level's window, in pages.
    pub(super) fn windows(&self, anchor: IVec2) -> [Vec4; MAX_LEVELS] {
        let place = |level: usize, first: &I64Vec2| {
            (anchor.as_dvec2() / self.cells(level as u32) - first.as_dvec2()).as_vec2()
        };
        std::array::from_fn(|level| {
            self.firsts
                .get(level)
                .map_or(Vec2::ZERO, |first| place(level, first))
                .extend(0.0)
                .extend(0.0)
        })
    }

    /// Every page of windows that start at `firsts`, in the table's order.
    fn entries<'a>(&self, firsts: &'a [I64Vec2]) -> impl Iterator<Item = PageId> + use<'a> {
        let square = each_of([IVec2::ZERO, IVec2::splat(self.window - 1)]);
        (0..).zip(firsts).flat_map(move |(level, first)| {
            square
                .clone()
                .map(move |own| PageId::new(level, first + own.as_i64vec2()))
        })
    }

    /// Takes what a frame's pixels have asked for. Returns whether that is something else than before.
    pub(super) fn take_requests(&mut self, requests: &[u32], firsts: &[I64Vec2]) -> bool {
        let asked = self
            .entries(firsts)
            .zip(requests)
            .filter(|own| *own.1 != 0)
            .map(|own| own.0);
        // Each pixel blends towards the next coarser level.
        let with_parent = |page: PageId| {
            [
                page,
                PageId::new(page.level.0 + 1, I64Vec2::from(page.at) >> 1),
            ]
        };
        let requested = asked
            .flat_map(with_parent)
            .filter(|page| page.level.0 < self.levels())
            .collect();
        std::mem::replace(&mut self.requested, requested) != self.requested
    }

    /// The pages in a frustum that are no finer than it could use. Hidden ones count too, so these are the coarser.
    fn foreseen(&self, tiles: &Tiles, render_view: &RenderView) -> impl Iterator<Item = PageId> {
        self.entries(&self.firsts).filter(move |&page| {
            let (Some((_, heights)), cells) =
                (tiles.find(self.tile_of(page)), self.cells(page.level.0))
            else {
                return false;
            };
            let corner = |end: usize| {
                self.grid
                    .position((I64Vec2::from(page.at).as_dvec2() + end as f64) * cells)
                    .extend(heights[end].into())
                    .xzy()
            };
            let bounds = Bounds {
                min: corner(0),
                max: corner(1),
            };
            let (metres, growth) = render_view.pixel();

            let pixel = metres + growth * render_view.distance(&bounds);
            (1.5 * pixel..8.0 * pixel).contains(&(cells * self.grid.cell / PAGE))
                && render_view.contains(&bounds)
        })
    }

    /// As many pages around the viewer at every level as the atlas holds.
    fn composite(&self, eye: DVec2) -> Vec<PageId> {
        let side = (self.side * self.side / self.levels())
            .isqrt()
            .min(self.window as u32) as i32;
        let around = |level: u32| {
            let first = (eye / self.cells(level) - f64::from(side) / 2.0)
                .round()
                .as_i64vec2();
            each_of([IVec2::ZERO, IVec2::splat(side - 1)])
                .map(move |own| PageId::new(level, first + own.as_i64vec2()))
        };
        (0..self.levels()).rev().flat_map(around).collect()
    }

    /// Decides what is resident, and lists the new pages: at most `budget`, or all that a still picture needs.
    pub(super) fn follow(
        &mut self,
        gpu: &Gpu,
        tiles: &Tiles,
        (render_view, anchor): (&RenderView, IVec2),
        budget: Option<u32>,
    ) {
        if self.side == 0 {
            return;
        }
        let eye = self.grid.locate(render_view.viewpoint.position.xz());
        let half = f64::from(self.window) / 2.0;
        self.firsts = (0..self.levels())
            .map(|level| {
                (eye / self.cells(level) - half)
                    .clamp_length_max(1e15)
                    .round()
                    .as_i64vec2()
            })
            .collect();
        let mut wanted = if self.is_paged() {
            Vec::from_iter(self.requested.iter().copied())
        } else {
            self.composite(eye)
        };
        if let Some(last) = self
            .last
            .replace(render_view.viewpoint)
            .filter(|last| self.is_paged() && budget.is_some() && *last != render_view.viewpoint)
        {
            wanted.extend(
                self.foreseen(tiles, &ahead(render_view, &last))
                    .collect::<BTreeSet<_>>(),
            );
        }
        let mut seen = HashSet::new();
        wanted.retain(|&page| {
            seen.insert(page)
                && (self.resident.contains_key(&page) || tiles.find(self.tile_of(page)).is_some())
        });
        wanted.truncate((self.side * self.side) as usize);
        (self.wanted, self.frame) = (wanted.len() as u32, self.frame + 1);
        wanted.retain(|page| {
            self.resident
                .get_mut(page)
                .map(|own| own.1 = self.frame)
                .is_none()
        });
        // A page of a tile that is still fading in would show it early.
        wanted.retain(|&page| {
            tiles
                .find(self.tile_of(page))
                .is_some_and(|own| own.0 == 1.0)
        });
        let jobs: Vec<_> = wanted
            .into_iter()
            .take(budget.map_or(usize::MAX, |max| max as usize))
            .map(|page| self.admit(page, anchor))
            .collect();
        self.jobs = jobs.len() as u32;
        gpu.write(&self.job_table, 0, &jobs);
        // A still picture does not depend on what earlier frames have left.
        let entry = |page| {
            self.resident
                .get(&page)
                .filter(|own| budget.is_some() || own.1 == self.frame)
                .map_or(0, |own| own.0 + 1)
        };
        gpu.write(
            &self.table,
            0,
            &self.entries(&self.firsts).map(entry).collect::<Vec<u32>>(),
        );
    }

    /// Gives a page a free slot, or that of the page that has been unwanted longest.
    fn admit(&mut self, page: PageId, anchor: IVec2) -> PageJob {
        let is_full = self.count() == self.side * self.side;
        let oldest = self
            .resident
            .iter()
            .filter(|_| is_full)
            .min_by_key(|(_, (slot, frame))| (frame, slot))
            .map(|own| *own.0);
        let slot = oldest
            .and_then(|oldest| self.resident.remove(&oldest))
            .map_or(self.count(), |own| own.0);
        self.resident.insert(page, (slot, self.frame));
        let cells = self.cells(page.level.0);
        let tile = self.tile_of(page);
        PageJob {
            corner: (I64Vec2::from(page.at).as_dvec2() * cells - anchor.as_dvec2()).as_vec2(),
            slot: UVec2::new(slot % self.side, slot / self.side),
            tile: tile.at,
            level: tile.level,
            texel: (cells / PAGE) as f32,
        }
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 5] {
        [
            ("page_table", self.table.as_entire_binding()),
            ("page_requests", self.requests.as_entire_binding()),
            ("page_jobs", self.job_table.as_entire_binding()),
            ("page_colors", TextureView(&self.atlases[0])),
            ("page_bumps", TextureView(&self.atlases[1])),
        ]
    }
}
