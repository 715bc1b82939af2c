//! Reflection probes: which pictures are due, and how they become maps. See `reflections/`.

use cookhouse_formats::scene::{Boxes, Camera, Projection};
use cookhouse_formats::settings::{Antialiasing, PlayerSettings, ReflectionSettings};
use cookhouse_shaders::{PROBE_FACE, PROBE_PREFILTER};
use cookhouse_world::{Viewpoint, World};
use glam::{DVec3, Vec3, Vec4};
use wgpu::BindingResource::TextureView;

use crate::antialias::generate_mips;
use crate::decals::box_to_world;
use crate::gpu::{TargetShape, array_layers, slice};
use crate::graph::{FrameGraph, Handle};
use crate::lighting::{RADIANCE_FORMAT, ShadingInputs, Sphere};
use crate::screen::FullscreenPass;
use crate::view::{RenderView, camera_relative_rows};
use crate::{Gpu, RenderError};

/// One more than `LAST_PROBE_MIP` in `reflections/probes.wgsl`.
const MIPS: u32 = 5;

/// A little over a quarter turn, so that a face's edge can be filtered.
const FACE_RADIANS: f32 = 1.62;

shared_struct! {
    struct ReflectionProbe in LIGHTING as reflection_probe_matches_its_shader {
        to_box: [Vec4; 3],
        origin: Vec3,
        nits: f32,
        fade: Vec3,
        layer: u32,
    }
}

/// One of the six pictures of one probe. It counts through those of all.
#[derive(Clone, Copy)]
pub(crate) struct Face(usize);

impl Face {
    fn probe(self) -> usize {
        self.0 / 6
    }

    pub(crate) fn viewpoint(self, world: &World) -> Viewpoint {
        let room = world.scene().boxes.reflections[self.probe()].room;
        let eye = world
            .node_at(room.node)
            .map_or(DVec3::ZERO, |node| world.to_world(node).translation);
        let along = DVec3::AXES[self.0 % 6 / 2] * if self.0.is_multiple_of(2) { 1.0 } else { -1.0 };
        let mut viewpoint = Viewpoint::looking_at(eye, eye + along, FACE_RADIANS);
        let near = 1e-3 * room.bounds[0].distance(room.bounds[1]);
        viewpoint.camera = Camera::new(
            Projection::Perspective {
                fov_y: FACE_RADIANS,
            },
            near.min(0.05),
            None,
        );
        viewpoint
    }

    /// Without what needs earlier frames, or is for inspecting.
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
    /// Of a face.
    pub(crate) side: u32,
    table: wgpu::Buffer,
    /// The probe that is being taken, and those that have been.
    raw: wgpu::TextureView,
    maps: wgpu::TextureView,
    /// The exposure that each of those is in, once it has been taken.
    exposures: Vec<Option<f32>>,
    raw_exposure: f32,
    /// The next face, and when the first was last taken.
    next: (usize, f64),
}

impl ReflectionProbes {
    /// `last`, or new ones, or none, as the scene and the settings ask.
    pub(crate) fn follow(
        last: Option<Self>,
        gpu: &Gpu,
        world: &World,
        settings: &ReflectionSettings,
    ) -> Result<Option<Self>, RenderError> {
        let count = world.scene().boxes.reflections.len();
        let side = settings.probe_size.next_power_of_two();
        if count == 0 || !settings.probes || last.as_ref().is_some_and(|own| own.side == side) {
            return Ok(last.filter(|_| settings.probes));
        }
        let one = TargetShape::new(RADIANCE_FORMAT, [2 * side; 2]);
        let view = |shape| {
            gpu.create_target("reflection probes", shape)
                .map(|own| own.create_view(&Default::default()))
        };
        Ok(Some(Self {
            side,
            table: gpu.uniform(
                "reflection probes",
                &[ReflectionProbe::default(); Boxes::MOST_REFLECTIONS],
            ),
            raw: view(one.with_mips(u32::MAX))?,
            maps: view(TargetShape {
                layers: array_layers(count as u32),
                ..one.with_mips(MIPS)
            })?,
            exposures: vec![None; count],
            raw_exposure: 1.0,
            next: (0, 0.0),
        }))
    }

    /// The faces to take after this frame: all the first time or if `anew`, and else one while they are stale.
    pub(crate) fn due(
        &mut self,
        time: f64,
        anew: bool,
        settings: &ReflectionSettings,
    ) -> Vec<Face> {
        let all = 6 * self.exposures.len();
        if anew || self.exposures.contains(&None) {
            self.next = (0, time);
            self.exposures.fill(None);
            return (0..all).map(Face).collect();
        }
        let (face, began) = self.next;
        if face == 0 && (settings.refresh == 0.0 || (time - began).abs() < settings.refresh.into())
        {
            return Vec::new();
        }
        self.next = ((face + 1) % all, if face == 0 { time } else { began });
        vec![Face(face)]
    }

    /// Uploads those that are in view, and returns a sphere around each. A probe does not show in its own pictures.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        (world, render_view): (&World, &RenderView),
        face: Option<Face>,
        exposure: f32,
    ) -> Vec<Sphere> {
        let eye = render_view.viewpoint.position;
        let mut shown = Vec::new();
        for (index, (own, taken)) in world
            .scene()
            .boxes
            .reflections
            .iter()
            .zip(&self.exposures)
            .enumerate()
        {
            let Some((to_world, exposure)) =
                box_to_world(world, own.room).zip(taken.filter(|_| face.is_none()))
            else {
                continue;
            };
            let half =
                DVec3::from([0, 1, 2].map(|axis| to_world.matrix3.col(axis).length())).as_vec3();
            let row = ReflectionProbe {
                to_box: camera_relative_rows(to_world.inverse(), eye),
                origin: (Face(6 * index).viewpoint(world).position - eye).as_vec3(),
                nits: exposure.recip(),
                fade: half / own.blend,
                layer: index as u32,
            };
            shown.push((
                half.element_product(),
                row,
                Sphere::around(to_world, 2.0 * f64::from(own.blend) + 0.05),
            ));
        }
        shown.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (rows, spheres): (Vec<_>, _) = shown
            .into_iter()
            .filter(|own| own.2.is_in(render_view))
            .map(|own| (own.1, own.2))
            .unzip();
        gpu.write(&self.table, 0, &rows);
        match face {
            Some(face) if face.0 % 6 == 0 => self.raw_exposure = exposure,
            Some(face) if face.0 % 6 == 5 => self.exposures[face.probe()] = Some(self.raw_exposure),
            _ => {}
        }
        spheres
    }

    pub(crate) fn light<'a>(&'a self, shading: &mut ShadingInputs<'a>) {
        shading.switches.push("PROBES");
        shading.bindings.extend([
            ("reflection_probes", self.table.as_entire_binding()),
            ("probe_maps", TextureView(&self.maps)),
        ]);
    }

    /// Adds the pass that keeps `radiance` as a face, and after a probe's last makes its map. It counts as writing `shared_buffers`.
    pub(crate) fn keep<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        (view, shared_buffers): (&'a wgpu::Buffer, Handle),
        face: Face,
        (radiance, exposure): (Handle, f32),
    ) {
        graph.pass(
            "reflection probe",
            &[radiance, shared_buffers],
            &[shared_buffers],
            move |context, encoder| {
                let pass = FullscreenPass::new(PROBE_FACE, Vec::new())
                    .view(view)
                    .textures([("radiance", radiance)])
                    .over();
                pass.parameters([2.0 * self.side as f32, self.raw_exposure / exposure])
                    .draw(context, encoder, &[&slice(&self.raw, 0, 0)]);
                if face.0 % 6 == 5 {
                    generate_mips(context, encoder, &self.raw);
                    for mip in 0..MIPS {
                        let lobe = [
                            ((2 * self.side) >> mip) as f32,
                            1.0 - (1.0 - mip as f32 / (MIPS - 1) as f32).sqrt(),
                        ];
                        let pass = FullscreenPass::new(PROBE_PREFILTER, Vec::new())
                            .bindings([("source", TextureView(&self.raw))]);
                        pass.parameters(lobe).draw(
                            context,
                            encoder,
                            &[&slice(&self.maps, mip, face.probe() as u32)],
                        );
                    }
                }
            },
        );
    }
}
