//! The pyramid that subsurface scattering spreads light through. See `shading/skin.wgsl`.

use crate::antialias::blurred_copy;
use crate::forward::{Aside, Forward};
use crate::graph::Graph;
use crate::lighting::RADIANCE_FORMAT;
use crate::material::Purpose;

/// Adds the passes that find and blur the diffuse light on skin, if any is in view, for `forward` to light it with.
pub(crate) fn soak<'a>(graph: &mut Graph<'a>, forward: &mut Forward<'a>) {
    if forward.lit.gpu.is_reduced() || !forward.materials.any(&forward.draws, Purpose::Soaking) {
        return;
    }
    let light = graph.texture("light on skin", RADIANCE_FORMAT);
    let purposes = vec![Purpose::Soaking];
    let switch = Some("SOAKING");
    let uniform = Default::default();
    forward.draw_aside(
        graph,
        Aside {
            name: "skin",
            purposes,
            targets: vec![light],
            blend: None,
            switch,
            uniform,
        },
    );
    forward.lit.add(
        "SCATTERED",
        (
            "soaked_light",
            blurred_copy(graph, ["scatter pyramid", "soaked light"], light),
        ),
    );
}
