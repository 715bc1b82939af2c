//! The forward path: what is lit as it is drawn. See `lighting/forward.wgsl`.

use cookhouse_formats::settings::{Antialiasing, RenderPath, RenderSettings, Transparency};
use cookhouse_shaders::BACKDROP;
use wgpu::{BlendState, Face};

use crate::antialias::copy_with_mips;
use crate::gbuffer::DEPTH_FORMAT;
use crate::geometry::DrawContext;
use crate::gpu::{RasterState, TargetShape, begin_render_clearing};
use crate::graph::{FrameGraph, Handle};
use crate::lighting::{RADIANCE_FORMAT, ShadingInputs};
use crate::material::{MaterialPass, Materials, PassKind};
use crate::{skin, transparency};

/// The count that every adapter has.
pub(crate) const MSAA_SAMPLES: u32 = 4;

/// What the forward passes draw from and into.
#[derive(Clone)]
pub(crate) struct ForwardRenderer<'a> {
    pub(crate) draws: DrawContext<'a>,
    pub(crate) materials: &'a Materials,
    pub(crate) shading: ShadingInputs<'a>,
    pub(crate) radiance: Handle,
    pub(crate) depth: Handle,
    /// With MSAA: what is drawn into, and resolved into `radiance`.
    pub(crate) samples: Option<Handle>,
    /// The G-buffer's depth, which has one sample whatever `depth` has.
    pub(crate) single_sample_depth: Handle,
}

/// Effects that were found for the opaque surfaces, and so do not hold for those in front of them.
const OPAQUE_ONLY: [&str; 5] = ["AO", "BOUNCE", "REFLECTIONS", "SCATTERED", "TINTED"];

/// On a reduced adapter, a material's own textures leave no room for these.
const CROWDED_OUT: [&str; 3] = ["CLOUD_SHADOWS", "SHELTER", "DECALS"];

/// A pass that draws materials into textures of its own, over the opaque depth.
pub(crate) struct OffscreenPass {
    pub(crate) name: &'static str,
    pub(crate) kinds: Vec<PassKind>,
    pub(crate) targets: Vec<Handle>,
    pub(crate) blend: Option<BlendState>,
    pub(crate) switch: Option<&'static str>,
    /// A uniform's name and its bytes.
    pub(crate) uniform: (&'static str, Vec<u8>),
}

impl<'a> ForwardRenderer<'a> {
    /// Adds the passes for the opaque surfaces that deferred lighting has left.
    pub(crate) fn draw_opaque(&mut self, graph: &mut FrameGraph<'a>, settings: &RenderSettings) {
        skin::soak(graph, self);
        if settings.antialiasing == Antialiasing::Msaa {
            let shape = |format| TargetShape {
                samples: MSAA_SAMPLES,
                ..TargetShape::new(format, graph.size)
            };
            let [color, depth] = [RADIANCE_FORMAT, DEPTH_FORMAT].map(shape);
            self.samples = Some(graph.texture_with_shape("samples", color));
            self.depth = graph.texture_with_shape("sample depths", depth);
        }
        if settings.path == RenderPath::Forward {
            self.clone().pass(graph, "forward", vec![PassKind::Opaque]);
        } else if self.materials.any(&self.draws, PassKind::Layered) {
            self.clone().pass(graph, "layered", vec![PassKind::Layered]);
        }
    }

    /// Adds those for glass and blended materials.
    pub(crate) fn draw_transparent(
        mut self,
        graph: &mut FrameGraph<'a>,
        settings: &RenderSettings,
    ) {
        let mut kinds = vec![
            PassKind::Transmission,
            PassKind::Blend(Face::Back),
            PassKind::Blend(Face::Front),
        ];
        kinds.retain(|&kind| self.materials.any(&self.draws, kind));
        if kinds.is_empty() {
            return;
        }
        self.shading
            .switches
            .retain(|switch| !OPAQUE_ONLY.contains(switch));
        let behind = self.materials.any_transmits();
        let behind =
            behind.then(|| copy_with_mips(graph, ["refraction pyramid", "behind"], self.radiance));
        self.shading
            .textures
            .extend(behind.map(|behind| ("behind", behind)));
        let is_orderless = |own: &mut PassKind| {
            settings.transparency == Transparency::Moments && *own != PassKind::Transmission
        };
        let orderless: Vec<_> = kinds.extract_if(.., is_orderless).collect();
        if !kinds.is_empty() {
            self.clone().pass(graph, "transparent", kinds);
        }
        if !orderless.is_empty() {
            transparency::blend(graph, self, orderless);
        }
    }

    pub(crate) fn draw_offscreen(&self, graph: &mut FrameGraph<'a>, aside: OffscreenPass) {
        let Self {
            draws,
            materials,
            shading,
            single_sample_depth,
            ..
        } = self.clone();
        let OffscreenPass {
            name,
            kinds,
            targets,
            blend,
            switch,
            uniform,
        } = aside;
        let reads = [
            shading.reads(),
            vec![draws.shared_buffers, single_sample_depth],
        ]
        .concat();
        graph.pass(name, &reads, &targets.clone(), move |context, encoder| {
            let (own, targets) = (
                context.parameters(&uniform.1),
                Vec::from_iter(targets.iter().map(|&own| context.view(own))),
            );
            let resources = [
                draws.bindings.clone(),
                shading.resources(context),
                vec![(uniform.0, own.as_entire_binding())],
            ]
            .concat();
            let formats = targets
                .iter()
                .map(|target| target.texture().format())
                .collect();
            let state = RasterState {
                targets: formats,
                blend,
                depth: Some((DEPTH_FORMAT, false)),
                ..Default::default()
            };
            let switches: Vec<_> = shading.switches.iter().copied().chain(switch).collect();
            let looks = kinds.into_iter().map(|kind| MaterialPass {
                kind,
                switches: switches.clone(),
                state: state.clone(),
            });
            let mut pass = begin_render_clearing(
                encoder,
                (&targets, true),
                (Some(context.view(single_sample_depth)), false),
                None,
            );
            materials.draw(
                (context, &mut pass),
                (&draws, draws.selection.stages),
                &looks.collect::<Vec<_>>(),
                &resources,
            );
        });
    }

    fn pass(self, graph: &mut FrameGraph<'a>, name: &'static str, kinds: Vec<PassKind>) {
        let Self {
            draws,
            materials,
            shading,
            radiance,
            depth,
            samples,
            ..
        } = self;
        let is_first = kinds == [PassKind::Opaque];
        let color = samples.unwrap_or(radiance);
        let clears_depth = is_first && samples.is_some();
        let mut reads = [shading.reads(), vec![draws.shared_buffers]].concat();
        reads.extend(
            (!is_first)
                .then_some(color)
                .into_iter()
                .chain((!clears_depth).then_some(depth)),
        );
        graph.pass(
            name,
            &reads,
            &[color, radiance, depth],
            move |context, encoder| {
                let resources = [draws.bindings.clone(), shading.resources(context)].concat();
                let fits =
                    |switch: &&str| !(context.gpu.is_reduced() && CROWDED_OUT.contains(switch));
                let state = |writes_depth, blend| RasterState {
                    targets: vec![RADIANCE_FORMAT],
                    blend,
                    depth: Some((DEPTH_FORMAT, writes_depth)),
                    multisample: wgpu::MultisampleState {
                        count: samples.map_or(1, |_| MSAA_SAMPLES),
                        ..Default::default()
                    },
                    ..Default::default()
                };
                let look = |kind| {
                    let state = match kind {
                        PassKind::Blend(_) => {
                            state(false, Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING))
                        }
                        _ => state(clears_depth || kind == PassKind::Transmission, None),
                    };
                    MaterialPass {
                        kind,
                        switches: shading
                            .switches
                            .iter()
                            .copied()
                            .filter(fits)
                            .chain(samples.map(|_| "SAMPLES"))
                            .collect(),
                        state,
                    }
                };
                let depth = Some(context.view(depth));
                let resolved = samples.map(|_| context.view(radiance));
                let mut pass = begin_render_clearing(
                    encoder,
                    (&[context.view(color)], is_first),
                    (depth, clears_depth),
                    resolved,
                );
                let looks: Vec<_> = kinds.into_iter().map(look).collect();
                materials.draw(
                    (context, &mut pass),
                    (&draws, draws.selection.stages),
                    &looks,
                    &resources,
                );
                if is_first {
                    context
                        .gpu
                        .render_pipeline(
                            BACKDROP,
                            &BACKDROP.own(&shading.switches),
                            &state(false, None),
                        )
                        .set(context.gpu, &mut pass, &resources);
                    pass.draw(0..3, 0..1);
                    context.count_draw();
                }
            },
        );
    }
}
