//! Works out what drives one input of a surface shader.

use std::rc::Rc;

use glam::DVec4;

use super::network::{Source, constant, constant_numbers, is_node, primvar_read_by, source_of};
use super::texture::{self, TextureOutput};
use crate::error::Result;
use crate::usd::compose::{Prim, Stage};
use crate::usd::path::Token;

pub(super) enum Input {
    /// A single number is repeated in all four components.
    Constant(DVec4),
    Texture(TextureOutput),
    /// The primvar's name, and the value for meshes that lack it.
    Primvar(Token, DVec4),
}

impl Input {
    pub(super) fn read(
        stage: &mut Stage,
        shader: &Rc<Prim>,
        name: &str,
        default: f64,
    ) -> Result<Self> {
        let default = DVec4::splat(default);
        let (node, output) = match source_of(stage, shader, &format!("inputs:{name}"))? {
            Source::Unset => return Ok(Self::Constant(default)),
            Source::Constant(value, _) => {
                return Ok(Self::Constant(widen(value.numbers(), default)));
            }
            Source::Output(node, output) => (node, output),
        };
        if is_node(&node, "UsdUVTexture") {
            return Self::read_texture(stage, &node, &output);
        }
        if is_node(&node, "UsdPrimvarReader") {
            let fallback = constant(stage, &node, "fallback")?;
            let fallback = widen(fallback.numbers(), default);
            return Ok(match primvar_read_by(stage, &node)? {
                Some(primvar) => Self::Primvar(primvar, fallback),
                None => Self::Constant(fallback),
            });
        }
        stage.builder.warn(format!(
            "the shader {:?}, which drives `{name}`, is not supported and is left out",
            node.path.name()
        ));
        Ok(Self::Constant(default))
    }

    fn read_texture(stage: &mut Stage, node: &Rc<Prim>, output: &str) -> Result<Self> {
        if let Some(texture) = texture::read(stage, node, output)? {
            return Ok(Self::Texture(texture));
        }
        let fallback = constant_numbers(stage, node, "fallback", [0.0, 0.0, 0.0, 1.0])?;
        Ok(Self::Constant(match texture::channel_of(output) {
            Some(channel) => DVec4::splat(fallback[channel]),
            None => fallback.into(),
        }))
    }
}

fn widen(numbers: &[f64], default: DVec4) -> DVec4 {
    match *numbers {
        [number] => DVec4::splat(number),
        [red, green, blue, ..] => DVec4::new(red, green, blue, 1.0),
        _ => default,
    }
}
