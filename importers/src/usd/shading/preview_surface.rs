//! Converts a `UsdPreviewSurface` to a metallic-roughness material.

use std::rc::Rc;

use cookhouse_formats::scene::{AlphaMode, Channel, Slot};
use glam::{DVec3, DVec4};

use super::input::Input;
use super::network::{Source, constant_numbers, source_of};
use super::surface::Surface;
use super::texture::TextureOutput;
use crate::error::Result;
use crate::usd::compose::{Prim, Stage};

const CHANNELS: [Channel; 4] = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];
const ALPHA: usize = 3;

/// A scale and a bias that were written in single precision cancel only to within this.
const TOLERANCE: f64 = 1e-4;

/// Reads the surface shader of the material `name`. The numbers here are the specification's defaults.
pub(super) fn read(stage: &mut Stage, shader: &Rc<Prim>, name: &str) -> Result<Surface> {
    let mut reader = Reader {
        stage,
        shader,
        surface: Surface::default(),
    };
    name.clone_into(&mut reader.surface.material.name);

    let [red, green, blue] = reader.color("diffuseColor", Slot::BaseColor, 0.18)?;
    let opacity = reader.opacity()?;
    reader.surface.material.base_color = [red, green, blue, opacity];
    reader.surface.material.emissive = reader.color("emissiveColor", Slot::Emissive, 0.0)?;
    reader.surface.material.roughness = reader.factor("roughness", Slot::Roughness, 0.5)?;
    if reader.number("useSpecularWorkflow", 0.0)? == 0.0 {
        reader.surface.material.metallic = reader.factor("metallic", Slot::Metallic, 0.0)?;
        reader.surface.material.ior = reader.number("ior", 1.5)?;
    } else {
        // An index of 0 makes the specular colour the reflectance itself.
        reader.surface.material.ior = 0.0;
        reader.surface.material.specular_color =
            reader.color("specularColor", Slot::SpecularColor, 0.0)?;
    }
    reader.read_clearcoat()?;
    reader.read_normal()?;
    reader.read_occlusion()?;
    if let Source::Output(..) = source_of(reader.stage, shader, "inputs:displacement")? {
        reader.warn("displacement", "is left out");
    }
    Ok(reader.surface)
}

struct Reader<'s, 'a> {
    stage: &'s mut Stage<'a>,
    shader: &'s Rc<Prim>,
    surface: Surface,
}

impl Reader<'_, '_> {
    fn number(&mut self, name: &str, default: f64) -> Result<f32> {
        let [number] = constant_numbers(self.stage, self.shader, name, [default])?;
        Ok(number as f32)
    }

    /// Reads an input. Only the base colour and the opacity can come from a primvar.
    fn input(
        &mut self,
        name: &str,
        slot: Slot,
        default: f64,
    ) -> Result<(DVec4, Option<TextureOutput>)> {
        Ok(match Input::read(self.stage, self.shader, name, default)? {
            Input::Constant(value) => (value, None),
            Input::Texture(output) => (DVec4::ONE, Some(output)),
            Input::Primvar(primvar, fallback) => {
                match slot {
                    Slot::BaseColor => self.surface.color_primvar = Some(primvar),
                    Slot::Opacity => self.surface.opacity_primvar = Some(primvar),
                    _ => self.warn(
                        name,
                        "cannot come from a primvar, and has the reader's fallback",
                    ),
                }
                (fallback, None)
            }
        })
    }

    /// Reads a colour input into `slot`, and returns its factor.
    fn color(&mut self, name: &str, slot: Slot, default: f64) -> Result<[f32; 3]> {
        let (value, output) = self.input(name, slot, default)?;
        let Some(output) = output else {
            return Ok(value.truncate().as_vec3().into());
        };
        if output.channel.is_some() {
            self.warn(
                name,
                "uses all of its texture's colour, and not one channel",
            );
        }
        if !output.bias.truncate().abs_diff_eq(DVec3::ZERO, TOLERANCE) {
            self.warn(name, "is read without its texture's bias");
        }
        if &*output.color_space == "raw" {
            self.warn(
                name,
                "has a `raw` texture, which is read as sRGB unless it is an HDR image",
            );
        }
        let factor = output.scale.truncate().as_vec3();
        self.attach(slot, output, Channel::Red);
        Ok(factor.into())
    }

    /// Reads a one-channel input into `slot`, and returns its factor.
    fn factor(&mut self, name: &str, slot: Slot, default: f64) -> Result<f32> {
        let (value, output) = self.input(name, slot, default)?;
        let Some(output) = output else {
            return Ok(value.x as f32);
        };
        let index = output.channel.unwrap_or(0);
        if index != ALPHA && &*output.color_space == "sRGB" {
            self.warn(name, "has an `sRGB` texture, which is read as linear");
        }
        let at_black = output.bias[index];
        let at_white = output.bias[index] + output.scale[index];
        let mut channel = CHANNELS[index];
        let mut factor = at_white;
        match (slot, channel) {
            // The roughness has a value for each end of its map, so it can follow any scale and bias.
            (Slot::Roughness, _) => self.surface.material.min_roughness = at_black as f32,
            (Slot::Occlusion, _) if (at_white - 1.0).abs() < TOLERANCE => factor = 1.0 - at_black,
            _ if at_black.abs() < TOLERANCE => {}
            // The map is inverted, as when transparency drives the opacity.
            (_, Channel::Red) if at_white.abs() < TOLERANCE => {
                channel = Channel::InverseRed;
                factor = at_black;
            }
            (_, Channel::Alpha) if at_white.abs() < TOLERANCE => {
                channel = Channel::InverseAlpha;
                factor = at_black;
            }
            _ => self.warn(name, "is read without its texture's bias"),
        }
        self.attach(slot, output, channel);
        Ok(factor as f32)
    }

    /// Sets the alpha mode, and returns the opacity's factor. The base colour must have been read.
    fn opacity(&mut self) -> Result<f32> {
        let opacity = self.factor("opacity", Slot::Opacity, 1.0)?;
        let threshold = self.number("opacityThreshold", 0.0)?;
        let Surface {
            material,
            uv_primvars,
            opacity_primvar,
            ..
        } = &mut self.surface;
        let opacity_map = material.textures.get(&Slot::Opacity).copied();
        if threshold > 0.0 {
            material.alpha = AlphaMode::Mask(threshold);
        } else if opacity < 1.0 || opacity_map.is_some() {
            material.alpha = AlphaMode::Blend;
        }

        let Some(color_map) = material.textures.get_mut(&Slot::BaseColor) else {
            return Ok(opacity);
        };
        let mut color_alpha = *color_map;
        color_alpha.channel = Channel::Alpha;
        let has_same_uvs = uv_primvars.get(&Slot::Opacity) == uv_primvars.get(&Slot::BaseColor);
        if opacity_map == Some(color_alpha) && has_same_uvs {
            // The colour map's alpha is the opacity already, so no second texture is needed.
            material.textures.remove(&Slot::Opacity);
            uv_primvars.remove(&Slot::Opacity);
        } else if material.alpha != AlphaMode::Opaque || opacity_primvar.is_some() {
            color_map.channel = Channel::Rgb;
        }
        Ok(opacity)
    }

    fn read_clearcoat(&mut self) -> Result<()> {
        let strength = self.factor("clearcoat", Slot::Clearcoat, 0.0)?;
        if strength > 0.0 {
            let roughness = self.factor("clearcoatRoughness", Slot::ClearcoatRoughness, 0.01)?;
            self.surface.material.clearcoat.strength = strength;
            self.surface.material.clearcoat.roughness = roughness;
        }
        Ok(())
    }

    fn read_normal(&mut self) -> Result<()> {
        let (_, Some(output)) = self.input("normal", Slot::Normal, 0.0)? else {
            return Ok(());
        };
        // The scale is 2 for a plain map, or 1 if the exporter has forgotten it. Either way, a
        // larger scale across the surface than out of it makes the slopes steeper.
        self.surface.material.normal_scale = (output.scale.x / output.scale.z) as f32;
        if output.scale.x * output.scale.y < 0.0 {
            self.warn(
                "normal",
                "inverts green; set `texture.normal_convention = \"directx\"` on its image",
            );
        }
        self.attach(Slot::Normal, output, Channel::Red);
        Ok(())
    }

    fn read_occlusion(&mut self) -> Result<()> {
        let factor = self.factor("occlusion", Slot::Occlusion, 1.0)?;
        if self
            .surface
            .material
            .textures
            .contains_key(&Slot::Occlusion)
        {
            self.surface.material.occlusion_strength = factor;
        } else if factor < 1.0 {
            self.warn("occlusion", "is left out, as it is not a texture");
        }
        Ok(())
    }

    fn attach(&mut self, slot: Slot, mut output: TextureOutput, channel: Channel) {
        output.texture.channel = channel;
        self.surface.material.textures.insert(slot, output.texture);
        if let Some(primvar) = output.primvar {
            self.surface.uv_primvars.insert(slot, primvar);
        }
    }

    fn warn(&mut self, input: &str, problem: &str) {
        let name = &self.surface.material.name;
        self.stage
            .builder
            .warn(format!("`{input}` of material {name:?} {problem}"));
    }
}
