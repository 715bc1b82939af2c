//! The sea: its waves, its surface over the opaque picture, and its water around the eye. See `ocean/`.

mod cascades;
mod draw;
mod fft;
mod projection;
mod state;
mod waterline;

pub(crate) use waterline::{Waterline, dimming};

use cookhouse_formats::scene::Sampler;
use cookhouse_formats::settings::{OceanSurface, PlayerSettings};
use cookhouse_world::{Sea, Waves};
use glam::{Vec2, Vec4};
use wgpu::BindingResource::TextureView;
use wgpu::BufferUsages;

use crate::air::Slicing;
use crate::elements::FrameConditions;
use crate::graph::FrameGraph;
use crate::lighting::ShadingInputs;
use crate::screen::switches;
use crate::view::RenderView;
use crate::{Gpu, RenderError};
use cascades::Cascades;
use projection::{Grid, Slab};

// The bake crate makes it, and its tests fail when it is out of date.
const FOAM: &[u8] = include_bytes!("../../tables/foam.texture");

shared_struct! {
    struct Projection in SEA_VERTICES as projection_matches_its_shader {
        ahead: Vec2,
        columns: u32,
        rows: u32,
        clocks: [u32; 2],
        last_turns: f32,
        waves: u32,
    }
}

pub(crate) struct Ocean {
    state: wgpu::Buffer,
    cascades: Cascades,
    bed: wgpu::TextureView,
    foam: wgpu::TextureView,
    sampler: wgpu::Sampler,
    /// The grid's rows and its vertices. They only grow.
    grid: [wgpu::Buffer; 2],
    projection: Projection,
    /// The surf's turns in the last frame.
    turns: f32,
    waterline: Waterline,
    slicing: (Slicing, wgpu::Buffer),
    /// Whether anything that is lit may be in the water's reach.
    wets: bool,
    is_reduced: bool,
}

impl Ocean {
    fn new(gpu: &Gpu, sea: &Sea, surface: OceanSurface) -> Result<Self, RenderError> {
        let bed = sea
            .bed
            .as_ref()
            .map(|bed| gpu.upload_rgba16f(bed.size().as_uvec2().into(), &bed.texels));
        Ok(Self {
            state: gpu.uniform("sea", &state::Sea::default()),
            cascades: Cascades::new(gpu, &sea.waves, surface)?,
            bed: bed.unwrap_or_else(|| gpu.white(1)),
            foam: gpu.upload_built_in(FOAM),
            sampler: gpu.sampler(Sampler::default(), false),
            grid: [(); 2].map(|()| gpu.buffer("sea grid", 32, BufferUsages::STORAGE)),
            projection: Projection {
                clocks: [Waves::clock(sea.time); 2],
                ..Projection::default()
            },
            turns: sea.turns as f32,
            waterline: Waterline::Below,
            slicing: (
                Slicing::default(),
                gpu.uniform("slicing", &Slicing::default()),
            ),
            wets: false,
            is_reduced: gpu.is_reduced(),
        })
    }

    /// Brings the last frame's sea, if there was one, up to this moment.
    pub(crate) fn update(
        last: Option<Self>,
        gpu: &Gpu,
        (conditions, render_view): (&FrameConditions, &RenderView),
        settings: &PlayerSettings,
    ) -> Result<Option<Self>, RenderError> {
        let (Some(sea), own) = (&conditions.sea, &settings.ocean) else {
            return Ok(None);
        };
        let fits =
            |last: &Self| last.cascades.is_spectral == (own.surface == OceanSurface::Spectral);
        let mut ocean = last
            .filter(fits)
            .map_or_else(|| Self::new(gpu, sea, own.surface), Ok)?;
        let world = conditions.world;
        let reach = f64::from(sea.reach());
        let is_empty = world.instances().next().is_none() && world.surface().is_none();
        ocean.waterline = conditions.waterline;
        ocean.wets = !is_empty && world.bounds().min.y < sea.level + reach;
        let has_caustics =
            own.caustics > 0.0 && (ocean.wets || conditions.waterline != Waterline::Below);
        ocean
            .cascades
            .update(gpu, sea, own, conditions.is_still, has_caustics);
        gpu.write(
            &ocean.state,
            0,
            &[state::Sea::new(sea, conditions.eye, own)],
        );

        let Grid {
            ahead,
            columns,
            rows,
        } = Grid::new(
            render_view,
            Slab {
                level: sea.level - conditions.eye.y,
                reach,
            },
            own.grid_px.into(),
        );
        for (buffer, count) in ocean
            .grid
            .iter_mut()
            .zip([rows.len(), 2 * rows.len() * columns as usize])
        {
            if buffer.size() < 16 * count as u64 {
                *buffer = gpu.array::<Vec4>(
                    "vertices of the sea",
                    count + count / 4,
                    BufferUsages::empty(),
                )?;
            }
        }
        gpu.write(&ocean.grid[0], 0, &rows);
        ocean.projection = Projection {
            ahead: ahead.as_vec2(),
            columns,
            rows: rows.len() as u32,
            clocks: [Waves::clock(sea.time), ocean.projection.clocks[0]],
            last_turns: std::mem::replace(&mut ocean.turns, sea.turns as f32),
            waves: ocean.cascades.trochoids,
        };
        // The clearest channel passes a thousandth of its light so far.
        let far = 7.0 / state::absorption(own).min_element();
        ocean.slicing.0 = Slicing {
            near: 4.0,
            far,
            slices: 46.0,
            tail: 0.0,
        };
        gpu.write(&ocean.slicing.1, 0, &[ocean.slicing.0]);
        Ok(Some(ocean))
    }

    /// Adds the pass that moves the waves, and lets `shading` darken, wet and dapple what they reach.
    pub(crate) fn prepare<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
    ) {
        self.cascades
            .advance(graph, &self.state, shading.shared_buffers);
        shading.bindings.extend(self.cascades.bindings());
        shading.bindings.extend([
            ("sea", self.state.as_entire_binding()),
            ("sea_bed", TextureView(&self.bed)),
            ("foam_map", TextureView(&self.foam)),
            ("sea_sampler", wgpu::BindingResource::Sampler(&self.sampler)),
        ]);
        shading.switches.extend(switches([
            ("SEA", self.wets),
            ("SEA_MAPS", self.wets && !self.is_reduced),
        ]));
    }
}
