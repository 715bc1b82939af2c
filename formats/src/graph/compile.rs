//! Compiles material graphs to the WGSL statements that `shaders/wgsl/graph/run.wgsl` includes.

use super::{Graph, Output, Step};
use crate::scene::{AlphaMode, Material};

impl Graph<u32> {
    /// Returns one statement for each step and each output. Each image must already be the index of
    /// a layer of the scene's array texture. No text from a scene file gets into the result.
    pub fn compile(&self) -> String {
        let mut source = String::new();
        for (index, step) in self.steps.iter().enumerate() {
            source += &format!("let s{index}_value = {};\n", expression(step));
        }
        for (output, step) in &self.outputs {
            let (name, width) = output.name_and_width();
            let swizzle = &"xyz"[..width];
            source += &format!("out.{name} = s{step}_value.{swizzle};\n");
        }
        source
    }

    /// Turns on the features of a material that the graph has outputs for, such as clear coat,
    /// sheen or blending, so that it is drawn with them.
    pub(crate) fn enable_features(&self, material: &mut Material) {
        for output in self.outputs.keys() {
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
        if let Some(cutoff) = self.cutoff {
            material.alpha = AlphaMode::Mask(cutoff);
        }
    }
}

fn expression(step: &Step<u32>) -> String {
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
        Step::Texture(layer, is_mask, uv_step) => {
            let swizzle = if *is_mask { ".wwww" } else { "" };
            format!("node_texture({layer}, s{uv_step}_value){swizzle}")
        }
    }
}
