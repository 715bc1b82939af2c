//! The forward path: what is lit as it is drawn. See `lighting/forward.wgsl`.

use cookhouse_formats::settings::{Antialiasing, RenderPath, RenderSettings, Transparency};
use cookhouse_shaders::BACKDROP;
use wgpu::{BlendState, Face};

use crate::antialias::blurred_copy;
use crate::gbuffer::DEPTH_FORMAT;
use crate::geometry::Draws;
use crate::gpu::{RasterState, TargetShape, begin_render_clearing};
use crate::graph::{Graph, Handle};
use crate::lighting::{Lit, RADIANCE_FORMAT};
use crate::material::{MaterialPass, Materials, Purpose};
use crate::{skin, transparency};

/// The count that every adapter has.
pub(crate) const MSAA_SAMPLES: u32 = 4;

/// What the forward passes draw from and into.
#[derive(Clone)]
pub(crate) struct Forward<'a> {
    pub(crate) draws: Draws<'a>,
    pub(crate) materials: &'a Materials,
    pub(crate) lit: Lit<'a>,
    pub(crate) radiance: Handle,
    pub(crate) depth: Handle,
    /// With MSAA: what is drawn into, and resolved into `radiance`.
    pub(crate) samples: Option<Handle>,
    /// The G-buffer's depth, which has one sample whatever `depth` has.
    pub(crate) plain_depth: Handle,
}

/// Effects that were found for the opaque surfaces, and so do not hold for those in front of them.
const OPAQUE_ONLY: [&str; 5] = ["AO", "BOUNCE", "REFLECTIONS", "SCATTERED", "TINTED"];

/// On a reduced adapter, a material's own textures leave no room for these.
const CROWDED_OUT: [&str; 3] = ["CLOUD_SHADOWS", "SHELTER", "DECALS"];

/// A pass that draws materials into textures of its own, over the opaque depth.
pub(crate) struct Aside {
    pub(crate) name: &'static str,
    pub(crate) purposes: Vec<Purpose>,
    pub(crate) targets: Vec<Handle>,
    pub(crate) blend: Option<BlendState>,
    pub(crate) switch: Option<&'static str>,
    /// A uniform's name and its bytes.
    pub(crate) uniform: (&'static str, Vec<u8>),
}

impl<'a> Forward<'a> {
    /// Adds the passes for the opaque surfaces that deferred lighting has left.
    pub(crate) fn draw_opaque(&mut self, graph: &mut Graph<'a>, settings: &RenderSettings) {
        skin::soak(graph, self);
        if settings.antialiasing == Antialiasing::Msaa {
            let shape = |format| TargetShape {
                samples: MSAA_SAMPLES,
                ..TargetShape::new(format, graph.size)
            };
            let [color, depth] = [RADIANCE_FORMAT, DEPTH_FORMAT].map(shape);
            self.samples = Some(graph.shaped("samples", color));
            self.depth = graph.shaped("sample depths", depth);
        }
        if settings.path == RenderPath::Forward {
            self.clone().pass(graph, "forward", vec![Purpose::Opaque]);
        } else if self.materials.any(&self.draws, Purpose::Layered) {
            self.clone().pass(graph, "layered", vec![Purpose::Layered]);
        }
    }

    /// Adds those for glass and blended materials.
    pub(crate) fn draw_transparent(mut self, graph: &mut Graph<'a>, settings: &RenderSettings) {
        let mut purposes = vec![
            Purpose::Transmission,
            Purpose::Blend(Face::Back),
            Purpose::Blend(Face::Front),
        ];
        purposes.retain(|&purpose| self.materials.any(&self.draws, purpose));
        if purposes.is_empty() {
            return;
        }
        self.lit
            .switches
            .retain(|switch| !OPAQUE_ONLY.contains(switch));
        let behind = self.materials.any_transmits();
        let behind =
            behind.then(|| blurred_copy(graph, ["refraction pyramid", "behind"], self.radiance));
        self.lit
            .textures
            .extend(behind.map(|behind| ("behind", behind)));
        let is_orderless = |own: &mut Purpose| {
            settings.transparency == Transparency::Moments && *own != Purpose::Transmission
        };
        let orderless: Vec<_> = purposes.extract_if(.., is_orderless).collect();
        if !purposes.is_empty() {
            self.clone().pass(graph, "transparent", purposes);
        }
        if !orderless.is_empty() {
            transparency::blend(graph, self, orderless);
        }
    }

    pub(crate) fn draw_aside(&self, graph: &mut Graph<'a>, aside: Aside) {
        let Self {
            draws,
            materials,
            lit,
            plain_depth,
            ..
        } = self.clone();
        let Aside {
            name,
            purposes,
            targets,
            blend,
            switch,
            uniform,
        } = aside;
        let reads = [lit.reads(), vec![draws.handle, plain_depth]].concat();
        graph.pass(name, &reads, &targets.clone(), move |context, encoder| {
            let (own, targets) = (
                context.parameters(&uniform.1),
                Vec::from_iter(targets.iter().map(|&own| context.view(own))),
            );
            let offered = [
                draws.bindings.clone(),
                lit.offered(context),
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
            let switches: Vec<_> = lit.switches.iter().copied().chain(switch).collect();
            let looks = purposes.into_iter().map(|purpose| MaterialPass {
                purpose,
                switches: switches.clone(),
                state: state.clone(),
            });
            let mut pass = begin_render_clearing(
                encoder,
                (&targets, true),
                (Some(context.view(plain_depth)), false),
                None,
            );
            materials.draw(
                (context, &mut pass),
                (&draws, draws.selection.stages),
                &looks.collect::<Vec<_>>(),
                &offered,
            );
        });
    }

    fn pass(self, graph: &mut Graph<'a>, name: &'static str, purposes: Vec<Purpose>) {
        let Self {
            draws,
            materials,
            lit,
            radiance,
            depth,
            samples,
            ..
        } = self;
        let is_first = purposes == [Purpose::Opaque];
        let color = samples.unwrap_or(radiance);
        let clears_depth = is_first && samples.is_some();
        let mut reads = [lit.reads(), vec![draws.handle]].concat();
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
                let offered = [draws.bindings.clone(), lit.offered(context)].concat();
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
                let look = |purpose| {
                    let state = match purpose {
                        Purpose::Blend(_) => {
                            state(false, Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING))
                        }
                        _ => state(clears_depth || purpose == Purpose::Transmission, None),
                    };
                    MaterialPass {
                        purpose,
                        switches: lit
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
                let looks: Vec<_> = purposes.into_iter().map(look).collect();
                materials.draw(
                    (context, &mut pass),
                    (&draws, draws.selection.stages),
                    &looks,
                    &offered,
                );
                if is_first {
                    context
                        .gpu
                        .render_pipeline(
                            BACKDROP,
                            &BACKDROP.own(&lit.switches),
                            &state(false, None),
                        )
                        .set(context.gpu, &mut pass, &offered);
                    pass.draw(0..3, 0..1);
                    context.count_draw();
                }
            },
        );
    }
}
