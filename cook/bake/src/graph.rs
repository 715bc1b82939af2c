//! Compiles material graphs to the WGSL statements that `shaders/wgsl/graph/run.wgsl` includes.

use cookhouse_authoring::graph::{Graph, Output, Step};
use cookhouse_formats::scene::{AlphaMode, Material};

/// Returns one statement for each step and each output. `image_slot` gives an image's index in the
/// scene's array, and is told whether it is a mask. No text from the scene file gets into the
/// result.
pub fn compile<I>(graph: &Graph<I>, mut image_slot: impl FnMut(&I, bool) -> u32) -> String {
    let mut source = String::new();
    for (index, step) in graph.steps.iter().enumerate() {
        let value = expression(step, &mut image_slot);
        source += &format!("let s{index}_value = {value};\n");
    }
    for (output, step) in &graph.outputs {
        let (name, width) = output.name_and_width();
        let swizzle = &"xyz"[..width];
        source += &format!("out.{name} = s{step}_value.{swizzle};\n");
    }
    source
}

fn expression<I>(step: &Step<I>, image_slot: &mut impl FnMut(&I, bool) -> u32) -> String {
    match step {
        Step::Constant([x, y, z, w]) => {
            format!("node_constant(vec4f({x:e}f, {y:e}f, {z:e}f, {w:e}f))")
        }
        Step::Builtin(name) => format!("given.{name}"),
        Step::Lanes(lanes) => {
            let components = lanes.map(|(step, lane)| format!("s{step}_value[{lane}]"));
            format!("vec4f({})", components.join(", "))
        }
        Step::Call(name, steps) => {
            let arguments: Vec<_> = steps.iter().map(|step| format!("s{step}_value")).collect();
            format!("node_{name}({})", arguments.join(", "))
        }
        Step::Texture(image, is_mask, uv_step) => {
            let slot = image_slot(image, *is_mask);
            let swizzle = if *is_mask { ".wwww" } else { "" };
            format!("node_texture({slot}, s{uv_step}_value){swizzle}")
        }
    }
}

/// Gives a material the layers and the kind of opacity that a graph sets, so that it is drawn with
/// them.
pub fn enable_material_features<I>(material: &mut Material, graph: &Graph<I>) {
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
    if let Some(cutoff) = graph.cutoff {
        material.alpha = AlphaMode::Mask(cutoff);
    }
}
