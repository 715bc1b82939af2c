//! The G-buffer: geometry is drawn once, with one indirect draw for each material in each stage of selection.

use cookhouse_formats::settings::{PlayerSettings, RenderPath, RenderSettings};
use cookhouse_shaders::GBUFFER;
use wgpu::TextureFormat;

use crate::geometry::{CullPhase, DrawContext};
use crate::gpu::{Bindable, RasterState, begin_render_clearing};
use crate::graph::{FrameGraph, Handle};
use crate::lighting::ShadingInputs;
use crate::material::{MaterialPass, Materials, PassKind};
use crate::request::needs_motion;
use crate::screen::{ADDITIVE_BLEND, switches};

pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// By their names in `gbuffer/read.wgsl`.
const TARGETS: [(&str, TextureFormat); 5] = [
    ("gbuffer_normals", TextureFormat::Rg32Uint),
    ("gbuffer_tags", TextureFormat::Rg32Uint),
    ("gbuffer_glow", TextureFormat::Rgba16Float),
    ("gbuffer_albedo", TextureFormat::Rgba8UnormSrgb),
    ("gbuffer_finish", TextureFormat::Rgba8Unorm),
];

/// The forward path has only this many, for the effects that follow it, unless reflections are traced.
const THIN_TARGETS: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct GBuffer {
    colors: [Handle; TARGETS.len()],
    count: usize,
    pub(crate) depth: Handle,
}

impl GBuffer {
    /// Every texture, by its name in WGSL.
    pub(crate) fn textures(&self) -> Vec<(&'static str, Handle)> {
        let colors = TARGETS
            .iter()
            .map(|&(name, _)| name)
            .zip(self.colors)
            .take(self.count);
        colors.chain([("gbuffer_depth", self.depth)]).collect()
    }
}

/// A pass that draws the selection of some stages.
#[derive(Clone)]
struct Raster<'a> {
    kind: PassKind,
    switches: Vec<&'static str>,
    resources: Vec<Bindable<'a>>,
    colors: Vec<Handle>,
    depth: Handle,
    /// If not, it draws onto depth that is there already.
    writes_depth: bool,
    /// Whether the terrain's depth is there already.
    over_ground: bool,
}

impl<'a> Raster<'a> {
    fn add(
        self,
        graph: &mut FrameGraph<'a>,
        name: &'static str,
        selected: (&DrawContext<'a>, &'a [CullPhase]),
        materials: &'a Materials,
    ) {
        let Self {
            kind,
            switches,
            resources,
            colors,
            depth,
            writes_depth,
            over_ground,
        } = self;
        let draws = selected.0.clone();
        let stages = selected.1;
        let clears = stages != [CullPhase::Late];
        let clears_depth = clears && writes_depth && !over_ground;
        let kept = colors
            .iter()
            .filter(|_| !clears)
            .chain((!clears_depth).then_some(&depth));
        let reads: Vec<Handle> = kept.copied().chain([draws.shared_buffers]).collect();
        graph.pass(
            name,
            &reads,
            &[colors.as_slice(), &[depth]].concat(),
            move |context, encoder| {
                let colors: Vec<_> = colors.iter().map(|&color| context.view(color)).collect();
                let state = RasterState {
                    targets: colors
                        .iter()
                        .map(|color| color.texture().format())
                        .collect(),
                    blend: (kind == PassKind::Coverage).then_some(ADDITIVE_BLEND),
                    depth: Some((DEPTH_FORMAT, writes_depth)),
                    ..Default::default()
                };
                let mut pass = begin_render_clearing(
                    encoder,
                    (&colors, clears),
                    (Some(context.view(depth)), clears_depth),
                    None,
                );
                materials.draw(
                    (context, &mut pass),
                    (&draws, stages),
                    &[MaterialPass {
                        kind,
                        switches,
                        state,
                    }],
                    &resources,
                );
            },
        );
    }

    fn coverage(
        draws: &DrawContext<'a>,
        colors: Vec<Handle>,
        depth: Handle,
        writes_depth: bool,
    ) -> Self {
        let resources = draws.bindings.clone();
        Self {
            kind: PassKind::Coverage,
            switches: Vec::new(),
            resources,
            colors,
            depth,
            writes_depth,
            over_ground: false,
        }
    }
}

/// Adds the passes that select and draw the geometry.
pub(crate) fn draw<'a>(
    graph: &mut FrameGraph<'a>,
    draws: &DrawContext<'a>,
    materials: &'a Materials,
    shading: &ShadingInputs<'a>,
    settings: &PlayerSettings,
) -> GBuffer {
    let is_forward = settings.render.path == RenderPath::Forward;
    let reflects = settings.reflections.screen;
    let thin = is_forward && !reflects;
    let colors = TARGETS.map(|(name, format)| graph.texture(name, format));
    let depth = graph.texture("gbuffer_depth", DEPTH_FORMAT);
    let count = if thin { THIN_TARGETS } else { TARGETS.len() };
    let &DrawContext {
        shared_buffers,
        geometry,
        selection,
        ..
    } = draws;
    let prepass = settings.render.depth_prepass && !is_forward;
    let own = switches([
        ("THIN", thin),
        ("MOTION", needs_motion(settings)),
        ("REFLECTIONS", reflects),
    ]);
    let surfaces = Raster {
        kind: PassKind::Surface,
        switches: [own, GBUFFER.own(&shading.switches)].concat(),
        resources: [&draws.bindings[..], &shading.bindings].concat(),
        colors: colors[..count].into(),
        depth,
        writes_depth: !prepass,
        over_ground: false,
    };
    let mut ground = None;
    for stages in selection.stages.chunks(1) {
        let late = usize::from(stages == [CullPhase::Late]);
        let (names, raster) = match (prepass, is_forward) {
            (true, _) => (
                ["depth prepass", "depth prepass late"],
                Raster::coverage(draws, Vec::new(), depth, true),
            ),
            (_, true) => (["prepass", "prepass late"], surfaces.clone()),
            _ => (["gbuffer", "gbuffer late"], surfaces.clone()),
        };
        graph.pass(
            ["select", "select late"][late],
            &[shared_buffers],
            &[shared_buffers],
            move |context, encoder| {
                geometry.select(context, encoder, selection, stages[0]);
            },
        );
        ground = ground.or_else(|| {
            geometry
                .terrain
                .as_ref()
                .map(|terrain| (terrain, terrain.draw_depth(graph, draws, depth)))
        });
        Raster {
            over_ground: ground.is_some(),
            ..raster
        }
        .add(graph, names[late], (draws, stages), materials);
        geometry.build_pyramid(graph, stages[0], depth, shared_buffers);
    }
    if prepass {
        surfaces
            .clone()
            .add(graph, "gbuffer", (draws, selection.stages), materials);
    }
    if let Some((terrain, own)) = ground {
        terrain
            .fill(&surfaces.switches, [own, depth])
            .bindings(surfaces.resources)
            .after(shared_buffers)
            .add(graph, "terrain surface", &surfaces.colors);
    }
    GBuffer {
        colors,
        count,
        depth,
    }
}

/// Adds a pass that repeats the G-buffer's draws, and counts how often they shade each pixel.
pub(crate) fn count_overdraw<'a>(
    graph: &mut FrameGraph<'a>,
    draws: &DrawContext<'a>,
    materials: &'a Materials,
    gbuffer: GBuffer,
    settings: &RenderSettings,
) -> Handle {
    let counts = graph.texture("overdraw", TextureFormat::R16Float);
    let depth = if settings.depth_prepass {
        gbuffer.depth
    } else {
        graph.texture("overdraw_depth", DEPTH_FORMAT)
    };
    let raster = Raster::coverage(draws, vec![counts], depth, !settings.depth_prepass);
    raster.add(
        graph,
        "overdraw",
        (draws, draws.selection.stages),
        materials,
    );
    counts
}
