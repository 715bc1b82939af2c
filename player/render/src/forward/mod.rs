//! The forward path: what is lit as it is drawn. See `lighting/forward.wgsl`.

use cookhouse_formats::settings::{Antialiasing, RenderPath, RenderSettings};
use cookhouse_shaders::BACKDROP;
use wgpu::{BlendState, Face};

use crate::antialias::resampler;
use crate::gbuffer::DEPTH_FORMAT;
use crate::geometry::Draws;
use crate::gpu::{RasterState, TargetShape, begin_render_clearing, slice};
use crate::graph::{Graph, Handle};
use crate::lighting::{Lit, RADIANCE_FORMAT};
use crate::material::{Look, Materials, Purpose};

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
}

impl<'a> Forward<'a> {
    /// Adds the passes for the opaque surfaces that deferred lighting has left.
    pub(crate) fn draw_opaque(&mut self, graph: &mut Graph<'a>, settings: &RenderSettings) {
        if settings.antialiasing == Antialiasing::Msaa {
            let shape = |format| TargetShape { samples: MSAA_SAMPLES, ..TargetShape::new(format, graph.size) };
            let [color, depth] = [RADIANCE_FORMAT, DEPTH_FORMAT].map(shape);
            (self.samples, self.depth) = (Some(graph.shaped("samples", color)), graph.shaped("sample depths", depth));
        }
        if settings.path == RenderPath::Forward {
            self.clone().pass(graph, "forward", vec![Purpose::Opaque]);
        } else if self.materials.any(&self.draws, Purpose::Layered) {
            self.clone().pass(graph, "layered", vec![Purpose::Layered]);
        }
    }

    /// Adds those for glass and blended materials.
    pub(crate) fn draw_transparent(mut self, graph: &mut Graph<'a>) {
        let mut purposes = vec![Purpose::Transmission, Purpose::Blend(Face::Back), Purpose::Blend(Face::Front)];
        purposes.retain(|&purpose| self.materials.any(&self.draws, purpose));
        if !purposes.is_empty() {
            // Occlusion was found for the surfaces behind these.
            self.lit.switches.retain(|&switch| switch != "AO");
            let behind = self.materials.any_transmits().then(|| blurred_copy(graph, self.radiance));
            self.lit.textures.extend(behind.map(|behind| ("behind", behind)));
            self.pass(graph, "transparent", purposes);
        }
    }

    fn pass(self, graph: &mut Graph<'a>, name: &'static str, purposes: Vec<Purpose>) {
        let (Self { draws, materials, lit, radiance, depth, samples }, is_first) =
            (self, purposes == [Purpose::Opaque]);
        let (color, clears_depth) = (samples.unwrap_or(radiance), is_first && samples.is_some());
        let mut reads = [lit.reads(), vec![draws.handle]].concat();
        reads.extend((!is_first).then_some(color).into_iter().chain((!clears_depth).then_some(depth)));
        graph.pass(name, &reads, &[color, radiance, depth], move |context, encoder| {
            let offered = [draws.bindings.clone(), lit.offered(context)].concat();
            // A material's own textures leave no room for these two.
            let fits = |switch: &&str| !(context.gpu.is_reduced() && ["CLOUD_SHADOWS", "SHELTER"].contains(switch));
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
                    Purpose::Blend(_) => state(false, Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
                    _ => state(clears_depth || purpose == Purpose::Transmission, None),
                };
                Look {
                    purpose,
                    switches: lit.switches.iter().copied().filter(fits).chain(samples.map(|_| "SAMPLES")).collect(),
                    state,
                }
            };
            let (depth, resolved) = (Some(context.view(depth)), samples.map(|_| context.view(radiance)));
            let mut pass =
                begin_render_clearing(encoder, (&[context.view(color)], is_first), (depth, clears_depth), resolved);
            let looks: Vec<_> = purposes.into_iter().map(look).collect();
            materials.draw((context, &mut pass), (&draws, draws.selection.stages), &looks, &offered);
            if is_first {
                context.gpu.render_pipeline(BACKDROP, &lit.switches, &state(false, None)).set(
                    context.gpu,
                    &mut pass,
                    &offered,
                );
                pass.draw(0..3, 0..1);
                context.count_draw();
            }
        });
    }
}

/// A copy of a texture with every mip.
fn blurred_copy(graph: &mut Graph, source: Handle) -> Handle {
    let mips = graph.size[0].max(graph.size[1]).max(1).ilog2() + 1;
    let shape = TargetShape { mips, ..TargetShape::new(RADIANCE_FORMAT, graph.size) };
    let copy = graph.shaped("behind", shape);
    graph.pass("refraction pyramid", &[source], &[copy], move |context, encoder| {
        let mut from = context.view(source).clone();
        for level in 0..mips {
            let (to, source) = (slice(context.view(copy), level, 0), wgpu::BindingResource::TextureView(&from));
            resampler(shape.mip_size(level)).bindings([("source", source)]).draw(context, encoder, &[&to]);
            from = to;
        }
    });
    copy
}
