//! Material graphs as WGSL: the statements that `shaders/wgsl/graph/run.wgsl` has room for.

use cookhouse_formats::graph::{Graph, Output, Step};
use cookhouse_formats::scene::{AlphaMode, Material};

/// `place` gives an image's place in the scene's array, and is told whether it is a mask. No text of the scene
/// file's gets into the result.
pub fn compile<I>(graph: &Graph<I>, mut place: impl FnMut(&I, bool) -> u32) -> String {
    let mut expression = |step: &Step<I>| match step {
        Step::Constant([x, y, z, w]) => {
            format!("node_constant(vec4f({x:e}f, {y:e}f, {z:e}f, {w:e}f))")
        }
        Step::Given(name) => format!("given.{name}"),
        Step::Lanes(lanes) => {
            format!(
                "vec4f({})",
                lanes
                    .map(|(step, lane)| format!("s{step}_value[{lane}]"))
                    .join(", ")
            )
        }
        Step::Call(name, steps) => {
            format!(
                "node_{name}({})",
                Vec::from_iter(steps.iter().map(|step| format!("s{step}_value"))).join(", ")
            )
        }
        Step::Texture(image, is_mask, at) => {
            format!(
                "node_texture({}, s{at}_value){}",
                place(image, *is_mask),
                if *is_mask { ".wwww" } else { "" }
            )
        }
    };
    let steps = graph
        .steps
        .iter()
        .enumerate()
        .map(|(index, step)| format!("let s{index}_value = {};\n", expression(step)));
    let outputs = graph.outputs.iter().map(|(output, step)| {
        let (name, width) = output.form();
        format!("out.{name} = s{step}_value.{};\n", &"xyz"[..width])
    });
    steps.chain(outputs).collect()
}

/// Gives a material the layers and the kind of opacity that a graph sets, so that it is drawn with them.
pub fn equip<I>(material: &mut Material, graph: &Graph<I>) {
    for output in graph.outputs.keys() {
        match output {
            Output::Opacity if material.alpha == AlphaMode::Opaque => {
                material.alpha = AlphaMode::Blend
            }
            Output::Transmission => material.transmission = 1.0,
            Output::Clearcoat => material.clearcoat.strength = 1.0,
            Output::Sheen => material.sheen.color = [1.0; 3],
            Output::Anisotropy => material.anisotropy.strength = 1.0,
            Output::Iridescence => material.iridescence.strength = 1.0,
            _ => {}
        }
    }
    material.alpha = graph.cutoff.map_or(material.alpha, AlphaMode::Mask);
}
