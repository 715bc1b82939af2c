//! Volumes of irradiance probes, which trace rays against simplified meshes (as in DDGI).

mod ray_scene;
mod schedule;
mod shaders;
mod terrain_proxy;

use cookhouse_formats::scene::{self, Boxes};
use cookhouse_shaders::{Switch, shared};
use cookhouse_world::{Bounds, World};
use glam::{DAffine3, DVec3, UVec3, Vec3, Vec4};

use crate::device::gpu::{Gpu, bind_buffer};
use crate::device::graph::{FrameGraph, PassContext, Workgroups};
use crate::effects::{Effect, EffectContext, Refresh, Registration};
use crate::error::RenderError;
use crate::lighting::clustered::Lighting;
use crate::lighting::lights::{Light, Room, WorldLight};
use crate::scene::bounds::{Sphere, axis_lengths, box_identity, box_to_world};
use crate::scene::conditions::FrameConditions;
use crate::scene::material::Materials;
use crate::scene::shading::ShadingInputs;
use crate::scene::view::{affine_rows, camera_relative_rows};
use ray_scene::RayScene;
use schedule::{MAX_RAYS_PER_DISPATCH, ProbeUpdate, Schedule};
use shaders::{volume_blend, volume_trace};

/// The number of threads in a workgroup of the kernels that trace and relocate.
const WORKGROUP_SIZE: u32 = 64;

/// These types have the sizes of `Probe` and `ProbeRay` in `volumes/probes.wgsl`. They serve only
/// to allocate the buffers.
type Probe = [Vec4; 135];
type ProbeRay = [Vec4; 2];

/// The maximum number of lights, and of interiors, that probe rays take into account.
const MAX_LIGHTS: usize = 256;

/// Rays hit objects that are within one diagonal of a volume, or within this many metres if that is
/// more.
const MIN_RAY_REACH: f64 = 20.0;

shared_struct! {
    struct ProbeVolume in volume_trace as probe_volume_matches_its_shader {
        to_cells: [Vec4; 3],
        from_cells: [Vec4; 3],
        counts: UVec3,
        first_probe: u32,
        min_cell_size: f32,
        max_distance: f32,
        _end: [u32; 2],
    }
}

shared_struct! {
    struct Volumes in volume_trace as volumes_match_their_shader {
        anchor: Vec3,
        count: u32,
        list: [ProbeVolume; Boxes::MAX_VOLUMES],
    }
}

/// A probe volume that is not hidden.
struct ActiveVolume {
    source: scene::ProbeVolume,
    first_probe: u32,
    to_world: DAffine3,
}

impl ActiveVolume {
    fn all(world: &World) -> Vec<Self> {
        let mut active = Vec::new();
        let mut first_probe = 0;
        for &source in &world.scene().boxes.volumes {
            if let Some(to_world) = box_to_world(world, source.room) {
                active.push(Self {
                    source,
                    first_probe,
                    to_world,
                });
            }
            // A hidden volume keeps its place in the buffer of probes.
            first_probe += source.probe_count() as u32;
        }
        active
    }

    /// Returns the box within which the volume's rays can hit something.
    fn region(&self) -> Bounds {
        let bounds = Bounds::from_local([Vec3::NEG_ONE, Vec3::ONE], &self.to_world);
        let reach = MIN_RAY_REACH.max(2.0 * bounds.radius());
        Bounds {
            min: bounds.min - reach,
            max: bounds.max + reach,
        }
    }

    fn to_gpu(&self, eye: DVec3) -> ProbeVolume {
        // The volume is the cube from -1 to 1. In cell space, the probes lie at whole coordinates,
        // at the cells' centres.
        let half_cell = self.source.counts.as_dvec3().recip();
        let cells_to_world = self.to_world
            * DAffine3::from_translation(half_cell - 1.0)
            * DAffine3::from_scale(2.0 * half_cell);
        let cell_size = axis_lengths(cells_to_world);
        ProbeVolume {
            to_cells: camera_relative_rows(cells_to_world.inverse(), eye),
            from_cells: affine_rows(DAffine3::from_translation(-eye) * cells_to_world),
            counts: self.source.counts,
            first_probe: self.first_probe,
            min_cell_size: cell_size.min_element(),
            max_distance: 1.5 * cell_size.length(),
            _end: [0; 2],
        }
    }
}

fn reaches_any(sphere: Sphere, regions: &[Bounds]) -> bool {
    let distance_to = |region: &Bounds| {
        sphere
            .center
            .distance(sphere.center.clamp(region.min, region.max))
    };
    regions.iter().map(distance_to).fold(f64::MAX, f64::min) <= sphere.radius
}

/// Returns the lights that reach `regions`. If there are too many, it keeps the directional lights
/// and then the local lights that are nearest to the centre of a volume.
fn lights_reaching(
    conditions: &FrameConditions,
    volumes: &[ActiveVolume],
    regions: &[Bounds],
) -> Vec<WorldLight> {
    let mut lights = WorldLight::of_sky(conditions);
    lights.extend(
        WorldLight::of_world(conditions.world).filter(|light| reaches_any(light.sphere(), regions)),
    );
    if lights.len() > MAX_LIGHTS {
        lights.sort_by_cached_key(|light| {
            let distances = volumes
                .iter()
                .map(|volume| volume.to_world.translation.distance(light.position));
            let nearest = distances.fold(f64::MAX, f64::min);
            // Non-negative floats sort in the same order as their bits.
            (!light.is_directional(), nearest.to_bits())
        });
        lights.truncate(MAX_LIGHTS);
    }
    lights
}

fn volume_identities(world: &World) -> Vec<(u32, u64)> {
    let volumes = world.scene().boxes.volumes.iter();
    volumes
        .map(|volume| box_identity(world, volume.room))
        .collect()
}

/// The probes of one list of volumes.
struct ProbeVolumes {
    /// The [`box_identity`] of each volume.
    identities: Vec<(u32, u64)>,
    is_enabled: bool,
    ray_scene: RayScene,
    schedule: Schedule,
    volumes: wgpu::Buffer,
    probes: wgpu::Buffer,
    rays: wgpu::Buffer,
    lights: wgpu::Buffer,
    rooms: wgpu::Buffer,
}

impl ProbeVolumes {
    /// Records the kernels that trace each batch's rays, relocate its probes and blend the rays
    /// into them.
    fn record_batches(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        shading: &ShadingInputs,
    ) {
        if self.schedule.clears_probes {
            encoder.clear_buffer(&self.probes, 0, None);
        }
        // These bindings come first, so that they override the camera's light and room buffers,
        // which have the same names.
        let mut shared = vec![
            bind_buffer(shared::Buffer::Lights, &self.lights),
            bind_buffer(shared::Buffer::Rooms, &self.rooms),
            bind_buffer(volume_trace::Buffer::Rays, &self.rays),
        ];
        shared.extend(self.ray_scene.bindings());
        shared.extend(shading.resources(context));
        let trace_rays = volume_trace::key()
            .with_supported(shading.switches)
            .kernel(volume_trace::Kernel::TraceRays);
        let pass = &mut encoder.begin_compute_pass(&Default::default());
        for batch in &self.schedule.batches {
            let parameters = context.parameters(bytemuck::bytes_of(batch));
            let mut resources = shared.clone();
            resources.push(bind_buffer(volume_trace::Buffer::Parameters, &parameters));
            let thread_per_ray =
                Workgroups::Grid((batch.probes * batch.rays).div_ceil(WORKGROUP_SIZE), 1);
            let thread_per_probe = Workgroups::Grid(batch.probes.div_ceil(WORKGROUP_SIZE), 1);
            let group_per_probe = Workgroups::Grid(batch.probes, 1);
            context.dispatch(pass, trace_rays, &resources, thread_per_ray);
            context.dispatch(
                pass,
                volume_blend::Kernel::RelocateProbes,
                &resources,
                thread_per_probe,
            );
            context.dispatch(
                pass,
                volume_blend::Kernel::BlendRays,
                &resources,
                group_per_probe,
            );
        }
    }

    fn new(gpu: &Gpu, world: &World) -> Result<Self, RenderError> {
        let sources = &world.scene().boxes.volumes;
        let count: u64 = sources.iter().map(scene::ProbeVolume::probe_count).sum();
        let regions: Vec<_> = ActiveVolume::all(world)
            .iter()
            .map(ActiveVolume::region)
            .collect();
        let anchor = regions.first().map_or(DVec3::ZERO, Bounds::center);
        Ok(Self {
            identities: volume_identities(world),
            is_enabled: false,
            ray_scene: RayScene::new(gpu, world, &regions, anchor)?,
            schedule: Schedule::default(),
            volumes: gpu.uniform("volumes", &Volumes::default()),
            probes: gpu.array::<Probe>("probes", count as usize)?,
            rays: gpu.array::<ProbeRay>("rays", MAX_RAYS_PER_DISPATCH as usize)?,
            lights: gpu.array::<Light>("lights", MAX_LIGHTS)?,
            rooms: gpu.array::<Room>("interiors", MAX_LIGHTS)?,
        })
    }

    fn update(&mut self, context: &EffectContext, lighting: &Lighting) -> Result<(), RenderError> {
        let &EffectContext {
            gpu,
            conditions,
            settings,
            refresh,
            ..
        } = context;
        self.is_enabled = settings.probes.enabled;
        if !self.is_enabled {
            return Ok(());
        }

        let eye = conditions.eye;
        let active = ActiveVolume::all(conditions.world);
        let mut volumes = Volumes {
            anchor: (self.ray_scene.anchor - eye).as_vec3(),
            count: active.len() as u32,
            ..Volumes::default()
        };
        for (row, volume) in volumes.list.iter_mut().zip(&active) {
            *row = volume.to_gpu(eye);
        }
        gpu.write(&self.volumes, 0, &[volumes]);
        self.schedule.begin_frame();
        if refresh == Refresh::Skip || active.is_empty() {
            return Ok(());
        }

        let regions: Vec<_> = active.iter().map(ActiveVolume::region).collect();
        let lights = lights_reaching(conditions, &active, &regions);
        let mut rooms = lighting.rooms(eye, |sphere| reaches_any(sphere, &regions));
        rooms.truncate(MAX_LIGHTS);
        gpu.write(
            &self.lights,
            0,
            &lighting.rows_for_tracing(&lights, eye, settings),
        );
        gpu.write(&self.rooms, 0, &rooms);
        self.ray_scene.update(gpu, conditions.world, regions)?;

        let template = ProbeUpdate {
            rays: settings.probes.rays,
            bounce: settings.probes.bounce,
            lights: lights.len() as u32,
            rooms: rooms.len() as u32,
            top_node_count: self.ray_scene.top_node_count,
            ..ProbeUpdate::default()
        };
        let probe_counts: Vec<_> = active
            .iter()
            .map(|volume| volume.source.probe_count() as u32)
            .collect();
        self.schedule.observe_lights(lights);
        self.schedule
            .plan(&probe_counts, template, refresh, &settings.probes);
        Ok(())
    }

    fn add_passes<'a>(&'a self, graph: &mut FrameGraph<'a>, shading: &mut ShadingInputs<'a>) {
        if !self.is_enabled {
            return;
        }
        shading.switches.insert(Switch::ProbeVolumes);
        shading.bind_buffer(shared::Buffer::Volumes, &self.volumes);
        shading.bind_buffer(shared::Buffer::Probes, &self.probes);
        if self.schedule.batches.is_empty() {
            return;
        }
        let shading = shading.clone();
        let lights = [
            graph.import_buffer(&self.lights),
            graph.import_buffer(&self.rooms),
        ];
        let rays = graph.import_buffer(&self.rays);
        let probes = graph.import_buffer(&self.probes);
        graph
            .pass("probe volumes")
            .reads(&shading)
            .reads(self.ray_scene.bindings())
            .reads(lights)
            .writes(rays)
            .modifies(probes)
            .record(move |context, encoder| self.record_batches(context, encoder, &shading));
    }
}

/// It holds nothing while the scene has no volume, and starts again when one is spawned or despawned.
struct ProbeVolumeEffect(Option<ProbeVolumes>);

inventory::submit! { Registration::new::<ProbeVolumeEffect>(10) }

impl Effect for ProbeVolumeEffect {
    fn new(_gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self(None))
    }

    fn update(&mut self, context: &EffectContext, lighting: &Lighting) -> Result<(), RenderError> {
        let world = context.conditions.world;
        let identities = volume_identities(world);
        self.0.take_if(|volumes| volumes.identities != identities);
        if self.0.is_none() && !identities.is_empty() {
            self.0 = Some(ProbeVolumes::new(context.gpu, world)?);
        }
        match &mut self.0 {
            Some(volumes) => volumes.update(context, lighting),
            None => Ok(()),
        }
    }

    fn add_passes<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        _materials: &'a Materials,
    ) {
        if let Some(volumes) = &self.0 {
            volumes.add_passes(graph, shading);
        }
    }
}

#[test]
fn probe_ray_and_bvh_node_sizes_match_their_shader() {
    let composed = volume_trace::SHADER.compose(Default::default()).unwrap();
    let sizes = ["Probe", "ProbeRay", "BvhNode"].map(|name| composed.layout(name).unwrap().0);
    assert_eq!(
        sizes,
        [
            size_of::<Probe>(),
            size_of::<ProbeRay>(),
            size_of::<cookhouse_formats::proxy::BvhNode>()
        ]
    );
}
