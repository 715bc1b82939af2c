//! The air in front of the eye, as tables of froxels: aerial perspective, and fog. See `air/`.

use cookhouse_formats::scene::{FogShape, FogVolume};
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_shaders::{AERIAL, FOG, Shader};
use cookhouse_world::{Bounds, World};
use glam::{DAffine3, DMat4, Vec3, Vec4};

use crate::elements::FrameConditions;
use crate::gpu::{Bindable, TargetShape, array_layers};
use crate::graph::{FrameGraph, Handle, Workgroups};
use crate::lighting::{RADIANCE_FORMAT, ShadingInputs};
use crate::view::RenderView;
use crate::{Gpu, RenderError};

const AERIAL_SIDE: u32 = 32;
const AERIAL_SLICING: Slicing = Slicing {
    near: 150.0,
    far: 50_000.0,
    slices: 29.0,
    tail: 3.0,
};

/// The metres within which fog shows the clouds' shadows, if the settings leave that open.
const LONGEST_FOG: f64 = 11_600.0;

shared_struct! {
    pub(crate) struct Slicing in FOG as slicing_matches_its_shader {
        pub(crate) near: f32,
        pub(crate) far: f32,
        pub(crate) slices: f32,
        pub(crate) tail: f32,
    }
}

shared_struct! {
    struct Fog in FOG as fog_matches_its_shader {
        slicing: Slicing,
        color: Vec3,
        density: f32,
        base: f32,
        falloff: f32,
        anisotropy: f32,
        indoors: u32,
        samples: u32,
        volumes: u32,
        _end: [u32; 2],
    }
}

shared_struct! {
    struct Volume in FOG as volume_matches_its_shader {
        to_box: [Vec4; 3],
        color: Vec3,
        density: f32,
        softness: f32,
        is_ball: u32,
        _end: [u32; 2],
    }
}

pub(crate) struct Air {
    /// The aerial perspective's, and the fog's.
    slicings: [wgpu::Buffer; 2],
    volumes: wgpu::Buffer,
    /// Present if there is any, with the most rows of its froxels.
    fog: Option<(Fog, u32)>,
}

fn around((fog, to_world): (&FogVolume, DAffine3)) -> Bounds {
    Bounds::placed([-fog.size / 2.0, fog.size / 2.0], &to_world)
}

/// The local volumes that are in view, nearest first.
fn volumes_in(world: &World, render_view: &RenderView) -> Vec<Volume> {
    let mut all = Vec::new();
    for (fog, to_world) in world.fogs() {
        let bounds = around((fog, to_world));
        let to_box = (to_world * DAffine3::from_scale(fog.size.as_dvec3() / 2.0)).inverse();
        let to_box =
            DMat4::from(to_box * DAffine3::from_translation(render_view.viewpoint.position))
                .as_mat4();
        if render_view.contains(&bounds) && to_box.is_finite() {
            let volume = Volume {
                to_box: [0, 1, 2].map(|row| to_box.row(row)),
                color: fog.color,
                density: fog.density,
                softness: fog.softness,
                is_ball: (fog.shape == FogShape::Sphere).into(),
                _end: [0; 2],
            };
            all.push((render_view.distance(&bounds), volume));
        }
    }
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.into_iter().map(|own| own.1).collect()
}

impl Air {
    pub(crate) fn new(gpu: &Gpu, world: &World) -> Result<Self, RenderError> {
        Ok(Self {
            slicings: [(); 2].map(|()| gpu.uniform("slicing", &AERIAL_SLICING)),
            volumes: gpu.array::<Volume>(
                "fog volumes",
                world.fogs().count(),
                wgpu::BufferUsages::empty(),
            )?,
            fog: None,
        })
    }

    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        conditions: &FrameConditions,
        render_view: &RenderView,
        settings: &PlayerSettings,
    ) {
        let world = conditions.world;
        let weather = conditions.outdoors.weather;
        let own = &settings.fog;
        self.fog = (weather.fog_density > 0.0 || world.fogs().next().is_some()).then(|| {
            let volumes = volumes_in(world, render_view);
            gpu.write(&self.volumes, 0, &volumes);
            let everywhere = (weather.fog_density > 0.0).then(|| world.first_bounds());
            let scene = world
                .fogs()
                .map(around)
                .chain(everywhere)
                .reduce(Bounds::join)
                .unwrap_or(world.first_bounds());
            let has_rays = conditions.daylight.is_some()
                && weather.coverage > 0.0
                && weather.fog_density > 0.0;
            // In steps, so that the slices move only now and then.
            let reach = (((conditions.eye.distance(scene.center()) + scene.radius()).log2() * 2.0)
                .ceil()
                / 2.0)
                .exp2();
            let far = own.distance.unwrap_or(if has_rays {
                LONGEST_FOG
            } else {
                reach.clamp(4.0, LONGEST_FOG)
            } as f32);
            let slicing = Slicing {
                near: (far / 8.0).min(5.0),
                far,
                slices: own.quality.pick([34.0, 56.0, 86.0]),
                tail: own.quality.pick([6.0, 8.0, 10.0]),
            };
            gpu.write(&self.slicings[1], 0, &[slicing]);
            let fog = Fog {
                slicing,
                color: own.color.into(),
                density: weather.fog_density,
                base: (f64::from(own.base) - conditions.eye.y) as f32,
                falloff: weather.fog_falloff,
                anisotropy: own.anisotropy,
                indoors: own.indoors.into(),
                samples: own.quality.pick([1, 2, 3]),
                volumes: volumes.len() as u32,
                _end: [0; 2],
            };
            (fog, own.quality.pick([34, 68, 135]))
        });
    }

    /// Adds the passes that fill the tables, and lets `shading` read the last. `atmosphere` is what its shaders bind.
    pub(crate) fn fill<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        atmosphere: Option<Vec<Bindable<'a>>>,
    ) {
        if let Some(bindings) = atmosphere {
            let kernel = FroxelPass {
                name: "aerial",
                shader: AERIAL,
                size: [AERIAL_SIDE; 2],
                bindings,
            };
            kernel.add(
                graph,
                shading,
                (AERIAL_SLICING, &self.slicings[0]),
                AERIAL_SLICING,
            );
        }
        if let Some((fog, rows)) = self.fog {
            let size = graph.froxels(rows);
            let bindings = vec![("volumes", self.volumes.as_entire_binding())];
            FroxelPass {
                name: "fog",
                shader: FOG,
                size,
                bindings,
            }
            .add(graph, shading, (fog.slicing, &self.slicings[1]), fog);
        }
    }
}

/// A pass that fills a table, with a thread for each column.
pub(crate) struct FroxelPass<'a> {
    pub(crate) name: &'static str,
    pub(crate) shader: Shader,
    pub(crate) size: [u32; 2],
    pub(crate) bindings: Vec<Bindable<'a>>,
}

impl<'a> FroxelPass<'a> {
    /// Returns the table, which `shading` now takes for its air.
    pub(crate) fn add(
        self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        (slicing, uniform): (Slicing, &'a wgpu::Buffer),
        parameters: impl bytemuck::Pod,
    ) -> Handle {
        let Self {
            name,
            shader,
            size,
            bindings,
        } = self;
        let before = shading.clone();
        let layers = array_layers((slicing.slices + slicing.tail) as u32 + 2);
        let table = graph.texture_with_shape(
            name,
            TargetShape {
                layers,
                storage: true,
                ..TargetShape::new(RADIANCE_FORMAT, size)
            },
        );
        graph.pass(name, &shading.reads(), &[table], move |context, encoder| {
            let parameters = context.parameters(bytemuck::bytes_of(&parameters));
            let mut resources = [bindings, before.resources(context)].concat();
            resources.extend([
                ("parameters", parameters.as_entire_binding()),
                context.bindable(("filled", table)),
            ]);
            context.dispatch_variant(
                &mut encoder.begin_compute_pass(&Default::default()),
                (shader, &shader.own(&before.switches), "fill"),
                &resources,
                Workgroups::Grid(size[0].div_ceil(8), size[1].div_ceil(8)),
            );
        });
        // The first that is offered under a name is taken.
        shading.textures.retain(|own| own.0 != "air_table");
        shading.textures.push(("air_table", table));
        shading
            .bindings
            .insert(0, ("air_slicing", uniform.as_entire_binding()));
        shading
            .switches
            .extend((!shading.switches.contains(&"AIR")).then_some("AIR"));
        table
    }
}
