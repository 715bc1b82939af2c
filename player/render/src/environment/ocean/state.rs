//! Keeps the sea's waves, grid and uniforms up to date.

use cookhouse_formats::scene::Sampler;
use cookhouse_settings::{OceanSurface, PlayerSettings};
use cookhouse_shaders::{Switch, SwitchSet, shared};
use cookhouse_world::{Sea, Waves};
use glam::{Vec2, Vec4};
use wgpu::BufferUsages;

use super::cascades::Cascades;
use super::projection::{Grid, Slab};
use super::uniform::absorption;
use crate::device::gpu::{Gpu, bind_buffer, bind_sampler, bind_view};
use crate::device::graph::FrameGraph;
use crate::environment::air::Slicing;
use crate::error::RenderError;
use crate::scene::conditions::{FrameConditions, Waterline};
use crate::scene::shading::ShadingInputs;
use crate::scene::view::RenderView;

// The bake crate generates this texture, and that crate's tests fail if the file is out of date.
const FOAM: &[u8] = include_bytes!("../../../tables/foam.texture");

shared_struct! {
    pub(super) struct Projection in sea_vertices as projection_matches_its_shader {
        ahead: Vec2,
        pub(super) columns: u32,
        pub(super) rows: u32,
        clocks: [u32; 2],
        previous_surf_phase: f32,
        waves: u32,
    }
}

pub(crate) struct Ocean {
    state: wgpu::Buffer,
    pub(super) cascades: Cascades,
    /// The map of the sea bed, or a placeholder if the scene has none.
    bed: wgpu::TextureView,
    foam: wgpu::TextureView,
    sampler: wgpu::Sampler,
    pub(super) grid_rows: wgpu::Buffer,
    pub(super) grid_vertices: wgpu::Buffer,
    pub(super) projection: Projection,
    /// The phase of the surf in the last frame, in turns.
    last_surf_phase: f32,
    pub(super) waterline: Waterline,
    /// The height of still water, and the distance that waves reach above and below it.
    pub(super) level: f64,
    pub(super) reach: f64,
    /// The depth slices of the froxels under water.
    pub(super) slicing: Slicing,
    pub(super) slicing_uniform: wgpu::Buffer,
    /// Whether any mesh or terrain may lie below the highest crests.
    reaches_surfaces: bool,
    is_downlevel: bool,
}

/// Replaces `buffer` with a larger one if it cannot hold `count` vectors.
fn reserve_vectors(gpu: &Gpu, buffer: &mut wgpu::Buffer, count: usize) -> Result<(), RenderError> {
    if buffer.size() < (count * size_of::<Vec4>()) as u64 {
        *buffer = gpu.array::<Vec4>("vertices of the sea", count + count / 4)?;
    }
    Ok(())
}

impl Ocean {
    fn new(gpu: &Gpu, sea: &Sea, surface: OceanSurface) -> Result<Self, RenderError> {
        let bed = sea
            .bed
            .as_ref()
            .map(|bed| gpu.upload_rgba16f(bed.size().as_uvec2().into(), &bed.texels));
        Ok(Self {
            state: gpu.uniform("sea", &super::uniform::Sea::default()),
            cascades: Cascades::new(gpu, &sea.waves, surface)?,
            bed: bed.unwrap_or_else(|| gpu.white(1)),
            foam: gpu.upload_built_in(FOAM),
            sampler: gpu.sampler(Sampler::default(), false),
            // These two buffers are placeholders, which `update` grows.
            grid_rows: gpu.buffer("sea grid", 32, BufferUsages::STORAGE),
            grid_vertices: gpu.buffer("sea grid", 32, BufferUsages::STORAGE),
            projection: Projection {
                clocks: [Waves::loop_phase(sea.time); 2],
                ..Projection::default()
            },
            last_surf_phase: sea.surf_phase as f32,
            waterline: Waterline::Below,
            level: 0.0,
            reach: 0.0,
            slicing: Slicing::default(),
            slicing_uniform: gpu.uniform("slicing", &Slicing::default()),
            reaches_surfaces: false,
            is_downlevel: gpu.is_downlevel(),
        })
    }

    /// Updates the last frame's ocean, or creates one. Returns `None` if there is no sea.
    pub(crate) fn update(
        last: Option<Self>,
        gpu: &Gpu,
        conditions: &FrameConditions,
        render_view: &RenderView,
        settings: &PlayerSettings,
    ) -> Result<Option<Self>, RenderError> {
        let Some(sea) = &conditions.sea else {
            return Ok(None);
        };
        let settings = &settings.ocean;
        let is_spectral = settings.surface == OceanSurface::Spectral;
        let mut ocean = match last {
            Some(last) if last.cascades.is_spectral == is_spectral => last,
            _ => Self::new(gpu, sea, settings.surface)?,
        };
        let world = conditions.world;
        let reach = f64::from(sea.max_displacement());
        let is_empty = world.instances().next().is_none() && world.surface().is_none();
        ocean.waterline = conditions.waterline;
        ocean.level = sea.level;
        ocean.reach = reach;
        ocean.reaches_surfaces = !is_empty && world.bounds().min.y < sea.level + reach;
        let has_caustics = settings.caustics > 0.0
            && (ocean.reaches_surfaces || conditions.waterline != Waterline::Below);
        ocean
            .cascades
            .update(gpu, sea, settings, conditions.is_still, has_caustics);
        gpu.write(
            &ocean.state,
            0,
            &[super::uniform::Sea::new(sea, conditions.eye, settings)],
        );

        let slab = Slab {
            level: sea.level - conditions.eye.y,
            reach,
        };
        let Grid {
            ahead,
            columns,
            rows,
        } = Grid::new(render_view, slab, settings.grid_px.into());
        reserve_vectors(gpu, &mut ocean.grid_rows, rows.len())?;
        reserve_vectors(
            gpu,
            &mut ocean.grid_vertices,
            2 * rows.len() * columns as usize,
        )?;
        gpu.write(&ocean.grid_rows, 0, &rows);
        ocean.projection = Projection {
            ahead: ahead.as_vec2(),
            columns,
            rows: rows.len() as u32,
            // The waves' clock in this frame and in the last, for motion vectors.
            clocks: [Waves::loop_phase(sea.time), ocean.projection.clocks[0]],
            previous_surf_phase: std::mem::replace(
                &mut ocean.last_surf_phase,
                sea.surf_phase as f32,
            ),
            waves: ocean.cascades.trochoid_count,
        };
        // At this distance, the clearest colour channel passes a thousandth of its light.
        // That is because exp(-7) is about 0.001.
        let far = 7.0 / absorption(settings).min_element();
        ocean.slicing = Slicing {
            near: 4.0,
            far,
            slices: 46.0,
            tail: 0.0,
        };
        gpu.write(&ocean.slicing_uniform, 0, &[ocean.slicing]);
        Ok(Some(ocean))
    }

    /// Adds the pass that moves the waves, and enables underwater absorption, wetness and caustics
    /// in `shading`.
    pub(crate) fn add_wave_passes<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
    ) {
        self.cascades.add_pass(graph, &self.state);
        shading.bindings.extend(self.cascades.bindings());
        shading.bindings.extend([
            bind_buffer(shared::Buffer::Sea, &self.state),
            bind_view(shared::Texture::SeaBed, &self.bed),
            bind_view(shared::Texture::FoamMap, &self.foam),
            bind_sampler(shared::Sampler::SeaSampler, &self.sampler),
        ]);
        shading.switches |= SwitchSet::enabled([
            (Switch::Sea, self.reaches_surfaces),
            (Switch::SeaMaps, self.reaches_surfaces && !self.is_downlevel),
        ]);
    }
}
