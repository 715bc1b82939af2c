//! Adds transparent surfaces to the G-buffer, for the passes that follow lighting. See
//! `transparency/tags.wgsl`.

use cookhouse_settings::PlayerSettings;
use cookhouse_shaders::{Switch, SwitchSet};

use super::draw_pass::DrawPass;
use crate::device::gpu::DepthMode;
use crate::device::graph::FrameGraph;
use crate::lighting::forward::ForwardRenderer;
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::history::needs_motion;
use crate::scene::material::PassKind;

/// Adds the pass that writes the depth of peeled glass, so that the lens can focus on it. Glass
/// that is not peeled writes its depth as it is shaded.
pub(super) fn add_glass_depth_pass<'a>(graph: &mut FrameGraph<'a>, renderer: &ForwardRenderer<'a>) {
    let depth = renderer.single_sample_depth;
    let pass = DrawPass {
        kinds: vec![(PassKind::GlassDepth, None)],
        ..DrawPass::new("glass depth", depth, DepthMode::Write)
    };
    pass.add(graph, renderer);
}

/// Adds the pass that writes the motion and the flags of transparent surfaces, if any needs it.
pub(super) fn add_tag_pass<'a>(
    graph: &mut FrameGraph<'a>,
    renderer: &ForwardRenderer<'a>,
    gbuffer: GBuffer,
    settings: &PlayerSettings,
) {
    let has_motion = needs_motion(settings);
    let has_outlines = renderer.draws.geometry.has_outlines();
    let kind = PassKind::TransparentTags { has_outlines };
    if (has_motion || has_outlines) && renderer.draws.has_materials_for(kind) {
        let pass = DrawPass {
            kinds: vec![(kind, None)],
            switches: SwitchSet::enabled([(Switch::Motion, has_motion)]),
            color: Some(gbuffer.tags()),
            ..DrawPass::new("transparent motion", gbuffer.depth, DepthMode::Test)
        };
        pass.add(graph, renderer);
    }
}
