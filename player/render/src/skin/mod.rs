//! The pyramid that subsurface scattering spreads light through. See `shading/skin.wgsl`.

use crate::antialias::copy_with_mips;
use crate::forward::{ForwardRenderer, OffscreenPass};
use crate::graph::FrameGraph;
use crate::lighting::RADIANCE_FORMAT;
use crate::material::PassKind;

/// Adds the passes that find and blur the diffuse light on skin, if any is in view, for `forward` to light it with.
pub(crate) fn soak<'a>(graph: &mut FrameGraph<'a>, forward: &mut ForwardRenderer<'a>) {
    if forward.shading.gpu.is_reduced()
        || !forward
            .materials
            .any(&forward.draws, PassKind::SubsurfaceDiffuse)
    {
        return;
    }
    let light = graph.texture("light on skin", RADIANCE_FORMAT);
    let kinds = vec![PassKind::SubsurfaceDiffuse];
    let switch = Some("SOAKING");
    let uniform = Default::default();
    forward.draw_offscreen(
        graph,
        OffscreenPass {
            name: "skin",
            kinds,
            targets: vec![light],
            blend: None,
            switch,
            uniform,
        },
    );
    forward.shading.add(
        "SCATTERED",
        (
            "soaked_light",
            copy_with_mips(graph, ["scatter pyramid", "soaked light"], light),
        ),
    );
}
