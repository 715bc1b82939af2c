//! Reads a `UsdUVTexture`, with the nodes that give it its coordinates.

use std::rc::Rc;

use cookhouse_formats::scene::{Channel, TextureUse, Wrap};
use glam::{DAffine2, DVec4};

use super::network::{
    MAX_CONNECTIONS, Source, constant, constant_numbers, is_node, primvar_read_by, source_of,
};
use crate::axes::flip_uv_transform;
use crate::error::{Result, bail};
use crate::usd::compose::{Prim, Stage};
use crate::usd::path::Token;

/// One output of a texture node. Its value is the texel times `scale`, plus `bias`.
pub(super) struct TextureOutput {
    /// Its coordinate set is not chosen yet, as that depends on the mesh.
    pub(super) texture: TextureUse,
    /// The primvar with the texture coordinates, or `None` for the mesh's first set.
    pub(super) primvar: Option<Token>,
    /// The index of the channel, or `None` if the output is the colour.
    pub(super) channel: Option<usize>,
    pub(super) scale: DVec4,
    pub(super) bias: DVec4,
    /// This is `raw`, `sRGB` or `auto`.
    pub(super) color_space: Token,
}

/// The index of the channel that an output such as `outputs:g` stands for.
pub(super) fn channel_of(output: &str) -> Option<usize> {
    let outputs = ["outputs:r", "outputs:g", "outputs:b", "outputs:a"];
    outputs.iter().position(|&name| name == output)
}

/// Adds the texture's image to the model. Returns `None` if it names no image.
pub(super) fn read(
    stage: &mut Stage,
    shader: &Rc<Prim>,
    output: &str,
) -> Result<Option<TextureOutput>> {
    let Source::Constant(file, layer) = source_of(stage, shader, "inputs:file")? else {
        return Ok(None);
    };
    let Some(path) = file.text().filter(|path| !path.is_empty()) else {
        return Ok(None);
    };
    let image = stage
        .assets
        .add_image(&layer.location, path, stage.builder)?;
    let mut texture = TextureUse::new(image, Channel::Red);
    texture.sampler.wrap = [
        read_wrap(stage, shader, "wrapS")?,
        read_wrap(stage, shader, "wrapT")?,
    ];
    let (transform, primvar) = read_coordinates(stage, shader)?;
    texture.transform = flip_uv_transform(transform);
    let color_space = constant(stage, shader, "sourceColorSpace")?;
    Ok(Some(TextureOutput {
        texture,
        primvar,
        channel: channel_of(output),
        scale: constant_numbers(stage, shader, "scale", [1.0; 4])?.into(),
        bias: constant_numbers(stage, shader, "bias", [0.0; 4])?.into(),
        color_space: color_space.text().unwrap_or("auto").into(),
    }))
}

fn read_wrap(stage: &mut Stage, shader: &Rc<Prim>, input: &str) -> Result<Wrap> {
    Ok(match constant(stage, shader, input)?.text() {
        Some("clamp") => Wrap::Clamp,
        Some("mirror") => Wrap::Mirror,
        Some("black") => {
            stage
                .builder
                .warn("textures with the wrap mode `black` repeat their edge instead");
            Wrap::Clamp
        }
        // The default defers to the image's metadata, which ordinary images lack.
        _ => Wrap::Repeat,
    })
}

/// Follows a texture's coordinates back through any `UsdTransform2d` nodes to their primvar.
fn read_coordinates(stage: &mut Stage, texture: &Rc<Prim>) -> Result<(DAffine2, Option<Token>)> {
    let mut transform = DAffine2::IDENTITY;
    let mut source = source_of(stage, texture, "inputs:st")?;
    for _ in 0..MAX_CONNECTIONS {
        let Source::Output(node, _) = source else {
            return Ok((transform, None));
        };
        if is_node(&node, "UsdPrimvarReader") {
            return Ok((transform, primvar_read_by(stage, &node)?));
        }
        if !is_node(&node, "UsdTransform2d") {
            stage.builder.warn(format!(
                "the shader {:?} is left out of the coordinates of a texture",
                node.path.name()
            ));
            return Ok((transform, None));
        }
        let scale = constant_numbers(stage, &node, "scale", [1.0; 2])?;
        let [degrees] = constant_numbers(stage, &node, "rotation", [0.0])?;
        let translation = constant_numbers(stage, &node, "translation", [0.0; 2])?;
        transform *= DAffine2::from_scale_angle_translation(
            scale.into(),
            degrees.to_radians(),
            translation.into(),
        );
        source = source_of(stage, &node, "inputs:in")?;
    }
    bail!("the transforms of a texture form a cycle")
}
