//! Reflection probes. The frame draws a probe's six faces, and this module schedules them and turns
//! them into a prefiltered map. See the shaders in `reflections/`.

use cookhouse_formats::scene::{Boxes, Camera, Projection};
use cookhouse_settings::{Antialiasing, PlayerSettings, ReflectionSettings};
use cookhouse_shaders::{Switch, probe_face, probe_prefilter, shared};
use cookhouse_world::{Viewpoint, World};
use glam::{DVec3, Vec3, Vec4};

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{Gpu, RADIANCE_FORMAT, TargetShape, array_layers};
use crate::device::graph::{FrameGraph, PassContext, TextureHandle};
use crate::device::mips::generate_mips;
use crate::error::RenderError;
use crate::scene::bounds::{Sphere, axis_lengths, box_identity, box_to_world};
use crate::scene::shading::ShadingInputs;
use crate::scene::view::{RenderView, camera_relative_rows};

/// One more than `LAST_PROBE_MIP` in `reflections/probes.wgsl`.
const MIPS: u32 = 5;

/// The field of view in radians. It is a little over a right angle, so that a face's edge can be
/// filtered.
const FACE_FOV: f32 = 1.62;

shared_struct! {
    struct ReflectionProbe in lighting as reflection_probe_matches_its_shader {
        to_box: [Vec4; 3],
        origin: Vec3,
        nits: f32,
        fade: Vec3,
        layer: u32,
    }
}

/// One face of one probe. Faces are numbered through all probes, six to each.
#[derive(Clone, Copy)]
pub(crate) struct ProbeFace(usize);

impl ProbeFace {
    fn is_first(self) -> bool {
        self.0.is_multiple_of(6)
    }

    fn is_last(self) -> bool {
        self.0 % 6 == 5
    }

    fn probe(self) -> usize {
        self.0 / 6
    }

    pub(crate) fn viewpoint(self, world: &World) -> Viewpoint {
        let room = world.scene().boxes.reflections[self.probe()].room;
        let eye = world
            .node_at(room.node)
            .map_or(DVec3::ZERO, |node| world.to_world(node).translation);
        // The faces are in the order +X, -X, +Y, -Y, +Z, -Z.
        let direction =
            DVec3::AXES[self.0 % 6 / 2] * if self.0.is_multiple_of(2) { 1.0 } else { -1.0 };
        let mut viewpoint = Viewpoint::looking_at(eye, eye + direction, FACE_FOV);
        let near = 1e-3 * room.bounds[0].distance(room.bounds[1]);
        viewpoint.camera = Camera::new(
            Projection::Perspective { fov_y: FACE_FOV },
            near.min(0.05),
            None,
        );
        viewpoint
    }

    /// Returns the settings for drawing a face, without debug views and effects that need earlier
    /// frames.
    pub(crate) fn settings(mut settings: PlayerSettings) -> PlayerSettings {
        settings.render.scale = 1.0;
        settings.render.antialiasing = Antialiasing::None;
        settings.reflections.screen = false;
        settings.gi.screen = false;
        settings.lens.shutter = 0.0;
        settings.culling.occlusion = false;
        settings.debug = Default::default();
        settings
    }
}

pub(crate) struct ReflectionProbes {
    /// The side of a face, in pixels.
    pub(crate) side: u32,
    /// The [`box_identity`] of each probe.
    identities: Vec<(u32, u64)>,
    table: wgpu::Buffer,
    /// The unfiltered map of the probe that is being drawn. `maps` has a layer for each finished
    /// probe.
    capture: wgpu::TextureView,
    maps: wgpu::TextureView,
    /// The exposure at which each probe's map is stored, once it has been drawn.
    exposures: Vec<Option<f32>>,
    capture_exposure: f32,
    next_face: usize,
    /// The time at which the first face was last drawn.
    round_started: f64,
}

impl ReflectionProbes {
    /// Returns the probes that the scene and the settings ask for. It keeps `last` if that still
    /// fits.
    pub(crate) fn reuse_or_create(
        last: Option<Self>,
        gpu: &Gpu,
        world: &World,
        settings: &ReflectionSettings,
    ) -> Result<Option<Self>, RenderError> {
        let probes = world.scene().boxes.reflections.iter();
        let identities: Vec<_> = probes
            .map(|probe| box_identity(world, probe.room))
            .collect();
        let count = identities.len();
        if count == 0 || !settings.probes {
            return Ok(None);
        }
        let side = settings.probe_size.next_power_of_two();
        if last
            .as_ref()
            .is_some_and(|last| last.side == side && last.identities == identities)
        {
            return Ok(last);
        }
        // A map is octahedral, and twice as wide as a face.
        let one_map = TargetShape::new(RADIANCE_FORMAT, [2 * side; 2]);
        let all_maps = TargetShape {
            layers: array_layers(count as u32),
            ..one_map.with_mips(MIPS)
        };
        let rows = [ReflectionProbe::default(); Boxes::MAX_REFLECTION_PROBES];
        Ok(Some(Self {
            side,
            identities,
            table: gpu.uniform("reflection probes", &rows),
            capture: gpu.create_target_view("reflection probes", one_map.with_mips(u32::MAX))?,
            maps: gpu.create_target_view("reflection probes", all_maps)?,
            exposures: vec![None; count],
            capture_exposure: 1.0,
            next_face: 0,
            round_started: 0.0,
        }))
    }

    /// Returns the faces to draw after this frame. That is all of them the first time or if
    /// `redraw_all`, and otherwise one a frame while they are stale.
    pub(crate) fn take_due_faces(
        &mut self,
        time: f64,
        redraw_all: bool,
        settings: &ReflectionSettings,
    ) -> Vec<ProbeFace> {
        let face_count = 6 * self.exposures.len();
        if redraw_all || self.exposures.contains(&None) {
            self.next_face = 0;
            self.round_started = time;
            self.exposures.fill(None);
            return (0..face_count).map(ProbeFace).collect();
        }
        if self.next_face == 0 {
            if settings.refresh == 0.0
                || (time - self.round_started).abs() < settings.refresh.into()
            {
                return Vec::new();
            }
            self.round_started = time;
        }
        let face = ProbeFace(self.next_face);
        self.next_face = (self.next_face + 1) % face_count;
        vec![face]
    }

    /// Uploads the finished probes that are in view, and returns a sphere around each.
    pub(crate) fn cull(&self, gpu: &Gpu, world: &World, render_view: &RenderView) -> Vec<Sphere> {
        let eye = render_view.viewpoint.position;
        let mut visible = Vec::new();
        for (index, probe) in world.scene().boxes.reflections.iter().enumerate() {
            let Some(exposure) = self.exposures[index] else {
                continue;
            };
            let Some(to_world) = box_to_world(world, probe.room) else {
                continue;
            };
            let sphere = Sphere::around(to_world, 2.0 * f64::from(probe.blend) + 0.05);
            if !sphere.is_in(render_view) {
                continue;
            }
            let half_extent = axis_lengths(to_world);
            let row = ReflectionProbe {
                to_box: camera_relative_rows(to_world.inverse(), eye),
                origin: (ProbeFace(6 * index).viewpoint(world).position - eye).as_vec3(),
                nits: exposure.recip(),
                fade: half_extent / probe.blend,
                layer: index as u32,
            };
            visible.push((half_extent.element_product(), row, sphere));
        }
        // The smallest box comes first, as it takes priority where boxes overlap.
        visible.sort_by(|(a, ..), (b, ..)| a.total_cmp(b));
        let rows: Vec<_> = visible.iter().map(|&(_, row, _)| row).collect();
        gpu.write(&self.table, 0, &rows);
        visible.iter().map(|&(.., sphere)| sphere).collect()
    }

    /// Notes that a face is about to be drawn at `exposure`. Faces are drawn without reflection
    /// probes.
    pub(crate) fn begin_face(&mut self, face: ProbeFace, exposure: f32) {
        if face.is_first() {
            self.capture_exposure = exposure;
        }
        if face.is_last() {
            self.exposures[face.probe()] = Some(self.capture_exposure);
        }
    }

    pub(crate) fn bind<'a>(&'a self, shading: &mut ShadingInputs<'a>) {
        shading.switches.insert(Switch::ReflectionProbes);
        shading.bind_buffer(shared::Buffer::ReflectionProbes, &self.table);
        shading.bind_view(shared::Texture::ProbeMaps, &self.maps);
    }

    /// Adds the pass that stores `radiance` as a face. After a probe's last face, it also
    /// prefilters the map.
    pub(crate) fn add_capture_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        view: &'a wgpu::Buffer,
        face: ProbeFace,
        radiance: TextureHandle,
        exposure: f32,
    ) {
        let maps = [
            graph.import_texture(&self.capture),
            graph.import_texture(&self.maps),
        ];
        let view_uniform = graph.import_buffer(view);
        graph
            .pass("reflection probe")
            .reads(view_uniform)
            .reads(radiance)
            .modifies(maps)
            .record(move |context, encoder| {
                let map_side = 2.0 * self.side as f32;
                let exposure_ratio = self.capture_exposure / exposure;
                FullscreenPass::new(probe_face::key())
                    .view(view)
                    .texture(probe_face::Texture::Radiance, radiance)
                    .keeping_targets()
                    .parameters([map_side, exposure_ratio])
                    .draw(
                        context,
                        encoder,
                        &[&context.subresource_view(&self.capture, 0, 0)],
                    );
                if face.is_last() {
                    self.prefilter(context, encoder, face.probe() as u32);
                }
            });
    }

    fn prefilter(&self, context: &PassContext, encoder: &mut wgpu::CommandEncoder, layer: u32) {
        generate_mips(context, encoder, &self.capture);
        for mip in 0..MIPS {
            let mip_side = ((2 * self.side) >> mip) as f32;
            // This inverts the mapping from roughness to mip that shading uses.
            let roughness = 1.0 - (1.0 - mip as f32 / (MIPS - 1) as f32).sqrt();
            FullscreenPass::new(probe_prefilter::key())
                .texture_view(probe_prefilter::Texture::Source, &self.capture)
                .parameters([mip_side, roughness])
                .draw(
                    context,
                    encoder,
                    &[&context.subresource_view(&self.maps, mip, layer)],
                );
        }
    }
}
