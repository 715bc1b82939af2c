//! Fills the G-buffer, with one indirect draw for each material in each phase of culling.

use cookhouse_settings::{PlayerSettings, RenderPath, RenderSettings};
use cookhouse_shaders::{Switch, SwitchSet, gbuffer};

use crate::device::gpu::{
    ADDITIVE_BLEND, Attachments, Bindable, DEPTH_FORMAT, DepthMode, RasterState, formats_of,
};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::geometry::clusters::{CullPhase, DrawContext};
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::history::needs_motion;
use crate::scene::material::{MaterialPass, PassKind};
use crate::scene::shading::ShadingInputs;

/// A render pass that draws what some phases of culling have selected.
#[derive(Clone)]
struct GeometryPass<'a> {
    draws: DrawContext<'a>,
    kind: PassKind,
    switches: SwitchSet,
    resources: Vec<Bindable<'a>>,
    colors: Vec<TextureHandle>,
    depth: TextureHandle,
    /// Whether the pass writes depth. Otherwise it tests against the depth of a prepass.
    writes_depth: bool,
    /// Whether the terrain has already cleared the depth and drawn into it.
    follows_terrain: bool,
}

impl<'a> GeometryPass<'a> {
    /// Returns a pass that evaluates only enough of each material to know which pixels it covers.
    fn coverage(
        draws: &DrawContext<'a>,
        colors: Vec<TextureHandle>,
        depth: TextureHandle,
        writes_depth: bool,
    ) -> Self {
        Self {
            draws: draws.clone(),
            kind: PassKind::Coverage,
            switches: SwitchSet::EMPTY,
            resources: draws.bindings.clone(),
            colors,
            depth,
            writes_depth,
            follows_terrain: false,
        }
    }

    fn add(self, graph: &mut FrameGraph<'a>, name: &'static str, phases: &'a [CullPhase]) {
        let clear_colors = phases != [CullPhase::Late];
        let clear_depth = clear_colors && self.writes_depth && !self.follows_terrain;
        let mut reads = Vec::new();
        if !clear_colors {
            reads.extend(&self.colors);
        }
        if !clear_depth {
            reads.push(self.depth);
        }

        graph
            .pass(name)
            .reads(reads)
            .reads(&self.resources)
            .writes(&self.colors)
            .writes(self.depth)
            .record(move |context, encoder| {
                let colors = context.views(&self.colors);
                let state = RasterState {
                    targets: formats_of(&colors),
                    // A coverage pass has a colour target only when it counts overdraw, which adds
                    // up.
                    blend: (self.kind == PassKind::Coverage).then_some(ADDITIVE_BLEND),
                    depth: DepthMode::write_if(self.writes_depth),
                    ..Default::default()
                };
                let material_pass = MaterialPass {
                    kind: self.kind,
                    switches: self.switches,
                    extra_texture_switches: SwitchSet::EMPTY,
                    state,
                };
                let attachments = Attachments {
                    colors: &colors,
                    clear_colors,
                    depth: Some(context.view(self.depth)),
                    clear_depth,
                    resolve_target: None,
                };
                let mut pass = attachments.begin(encoder);
                self.draws.draw(
                    context,
                    &mut pass,
                    phases,
                    &[material_pass],
                    &self.resources,
                );
            });
    }
}

fn add_select_pass<'a>(graph: &mut FrameGraph<'a>, draws: &DrawContext<'a>, phase: CullPhase) {
    let name = if phase == CullPhase::Late {
        "select late"
    } else {
        "select"
    };
    let geometry = draws.geometry;
    let selection = draws.selection;
    let outputs = geometry.import_selection_outputs(graph);
    graph
        .pass(name)
        .reads(geometry.selection_inputs(selection, phase))
        .modifies(outputs)
        .record(move |context, encoder| {
            geometry.select(context, encoder, selection, phase);
        });
}

/// Adds the passes that select the camera's geometry and draw it into a new G-buffer.
pub(crate) fn add_passes<'a>(
    graph: &mut FrameGraph<'a>,
    draws: &DrawContext<'a>,
    shading: &ShadingInputs<'a>,
    settings: &PlayerSettings,
) -> GBuffer {
    let is_forward = settings.render.path == RenderPath::Forward;
    let has_depth_prepass = settings.render.depth_prepass && !is_forward;
    // A "thin" G-buffer leaves out the albedo and material targets. Screen-space reflections need
    // the whole G-buffer, even on the forward path.
    let is_thin = is_forward && !settings.reflections.screen;
    let gbuffer = GBuffer::declare(graph, is_thin);
    let depth = gbuffer.depth;

    let mut switches = SwitchSet::enabled([
        (Switch::ThinGbuffer, is_thin),
        (Switch::Motion, needs_motion(settings)),
        (Switch::Ssr, settings.reflections.screen),
    ]);
    switches |= shading.switches & gbuffer::SHADER.switches;
    let surfaces = GeometryPass {
        draws: draws.clone(),
        kind: PassKind::Surface,
        switches,
        resources: [&draws.bindings[..], &shading.bindings].concat(),
        colors: gbuffer.colors().to_vec(),
        depth,
        writes_depth: !has_depth_prepass,
        follows_terrain: false,
    };
    let mut each_phase = if has_depth_prepass {
        GeometryPass::coverage(draws, Vec::new(), depth, true)
    } else {
        surfaces.clone()
    };
    let [early_name, late_name] = if has_depth_prepass {
        ["depth prepass", "depth prepass late"]
    } else if is_forward {
        ["prepass", "prepass late"]
    } else {
        ["gbuffer", "gbuffer late"]
    };
    let terrain = draws.geometry.terrain.as_ref();
    each_phase.follows_terrain = terrain.is_some();

    let mut terrain_depth = None;
    for phase in draws.selection.phases {
        let is_late = *phase == CullPhase::Late;
        add_select_pass(graph, draws, *phase);
        if !is_late && let Some(terrain) = terrain {
            terrain_depth = Some(terrain.add_depth_pass(graph, draws.bindings.clone(), depth));
        }
        let name = if is_late { late_name } else { early_name };
        each_phase
            .clone()
            .add(graph, name, std::slice::from_ref(phase));
        draws.geometry.add_pyramid_pass(graph, *phase, depth);
    }
    if has_depth_prepass {
        surfaces
            .clone()
            .add(graph, "gbuffer", draws.selection.phases);
    }
    if let Some((terrain, terrain_depth)) = terrain.zip(terrain_depth) {
        terrain
            .surface_pass(surfaces.switches, terrain_depth, depth)
            .bindings(surfaces.resources)
            .add(graph, "terrain surface", gbuffer.colors());
        terrain.add_feedback_pass(graph, draws.bindings.clone(), gbuffer);
    }
    gbuffer
}

/// Adds a pass that repeats the G-buffer's draws, and counts how often they shade each pixel.
pub(crate) fn count_overdraw<'a>(
    graph: &mut FrameGraph<'a>,
    draws: &DrawContext<'a>,
    gbuffer: GBuffer,
    settings: &RenderSettings,
) -> TextureHandle {
    let counts = graph.texture("overdraw", wgpu::TextureFormat::R16Float);
    let depth = if settings.depth_prepass {
        gbuffer.depth
    } else {
        graph.texture("overdraw_depth", DEPTH_FORMAT)
    };
    GeometryPass::coverage(draws, vec![counts], depth, !settings.depth_prepass).add(
        graph,
        "overdraw",
        draws.selection.phases,
    );
    counts
}
