//! glTF materials, with their textures, samplers and images.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{
    AlphaMode, Channel, Material, MeshUse, Sampler, Slot, TextureUse, Wrap,
};
use glam::{Affine2, Vec2};

use super::buffers::{Buffers, Uri};
use super::{item, label, layers, schema};
use crate::builder::Builder;
use crate::error::{Result, bail};
use crate::limits;

const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// The model's index for each material and image of the file that is in use so far.
#[derive(Default)]
pub(super) struct Materials {
    /// By the file's material, if the primitive names one, and whether it is shaded flat.
    materials: BTreeMap<(Option<usize>, bool), u32>,
    images: BTreeMap<usize, u32>,
}

impl Materials {
    /// The model's material for the file's, as `primitive` wears it.
    fn get(
        &mut self,
        index: Option<usize>,
        primitive: &schema::Primitive,
        buffers: &Buffers,
        builder: &mut Builder,
    ) -> Result<u32> {
        let flat_shaded = !primitive.attributes.contains_key("NORMAL");
        if let Some(&known) = self.materials.get(&(index, flat_shaded)) {
            return Ok(known);
        }
        let mut material = match index {
            Some(index) => {
                let source = item(&buffers.document.materials, index, "material")?;
                let material = self.read(source, buffers, builder);
                material.map_err(|error| error.within(label("material", index, &source.name)))?
            }
            // glTF's default material is one that states nothing.
            None => self.read(&schema::Material::default(), buffers, builder)?,
        };
        material.flat_shaded = flat_shaded;
        let added = builder.material(material);
        self.materials.insert((index, flat_shaded), added);
        Ok(added)
    }

    /// Gives `used` a material for each of `parts`, and another set for each variant that changes one.
    pub(super) fn dress(
        &mut self,
        used: &mut MeshUse,
        parts: &[&schema::Primitive],
        buffers: &Buffers,
        builder: &mut Builder,
    ) -> Result<()> {
        used.materials = parts
            .iter()
            .map(|part| self.get(part.material, part, buffers, builder))
            .collect::<Result<_>>()?;
        for (index, part) in parts.iter().enumerate() {
            for mapping in &part.extensions.variants.mappings {
                let material = self.get(Some(mapping.material), part, buffers, builder)?;
                for &variant in &mapping.variants {
                    let name = &item(
                        &buffers.document.extensions.variants.variants,
                        variant,
                        "variant",
                    )?
                    .name;
                    limits::PLACED_PARTS.check((used.variants.len() * parts.len()) as u64)?;
                    used.variants
                        .entry(name.clone())
                        .or_insert_with(|| used.materials.clone())[index] = material;
                }
            }
        }
        Ok(())
    }

    fn read(
        &mut self,
        source: &schema::Material,
        buffers: &Buffers,
        builder: &mut Builder,
    ) -> Result<Material> {
        let pbr = &source.pbr_metallic_roughness;
        let extensions = &source.extensions;
        let mut material = Material::default();
        material.name = source.name.clone();
        material.base_color = pbr.base_color_factor.unwrap_or([1.0; 4]);
        material.metallic = pbr.metallic_factor.unwrap_or(1.0);
        material.roughness = pbr.roughness_factor.unwrap_or(1.0);
        let strength = extensions.emission.emissive_strength.unwrap_or(1.0);
        material.emissive = source.emissive_factor.map(|value| value * strength);
        material.normal_scale = source
            .normal_texture
            .as_ref()
            .and_then(|info| info.scale)
            .unwrap_or(1.0);
        material.occlusion_strength = source
            .occlusion_texture
            .as_ref()
            .and_then(|info| info.strength)
            .unwrap_or(1.0);
        material.double_sided = source.double_sided;
        material.alpha = match source.alpha_mode.as_deref() {
            None | Some("OPAQUE") => AlphaMode::Opaque,
            Some("MASK") => AlphaMode::Mask(source.alpha_cutoff.unwrap_or(0.5)),
            Some("BLEND") => AlphaMode::Blend,
            Some(mode) => bail!("alpha mode {mode:?} is unknown"),
        };

        let mut maps = vec![
            (Slot::Normal, Channel::Red, &source.normal_texture),
            (Slot::Occlusion, Channel::Red, &source.occlusion_texture),
            (Slot::Emissive, Channel::Red, &source.emissive_texture),
        ];
        maps.extend(layers::read(extensions, &mut material));
        maps.extend(layers::read_diffuse_transmission(
            &extensions.diffuse_transmission,
            &mut material,
        ));
        maps.extend(match &extensions.glossy {
            Some(glossy) => layers::read_glossy(glossy, &mut material),
            None => [
                (Slot::BaseColor, Channel::Red, &pbr.base_color_texture),
                (
                    Slot::Roughness,
                    Channel::Green,
                    &pbr.metallic_roughness_texture,
                ),
                (
                    Slot::Metallic,
                    Channel::Blue,
                    &pbr.metallic_roughness_texture,
                ),
            ],
        });
        // What else an unlit material has is there for readers that lack the extension.
        material.unlit = extensions.unlit.is_some();
        maps.retain(|map| !material.unlit || map.0 == Slot::BaseColor);
        maps.sort_by_key(|map| map.0);
        for (slot, channel, info) in maps {
            if let Some(info) = info
                && let Some(texture) = self.texture(info, channel, buffers, builder)?
            {
                material.textures.insert(slot, texture);
            }
        }
        layers::simplify_diffuse_transmission(&mut material);
        Ok(material)
    }

    fn texture(
        &mut self,
        info: &schema::TextureInfo,
        channel: Channel,
        buffers: &Buffers,
        builder: &mut Builder,
    ) -> Result<Option<TextureUse>> {
        let Some(index) = info.index else {
            bail!("a texture reference has no index")
        };
        let texture = item(&buffers.document.textures, index, "texture")?;
        // The plain source is the least compressed of the alternatives.
        let Some(image) = texture
            .source
            .or(texture.extensions.webp.source)
            .or(texture.extensions.basis.source)
        else {
            builder.warn(format!("texture {index} has no image and is left out"));
            return Ok(None);
        };
        let transform = info.extensions.transform.as_ref();
        let uv_set = transform
            .and_then(|transform| transform.tex_coord)
            .unwrap_or(info.tex_coord);
        if uv_set > 1 {
            builder.warn(format!(
                "texture {index} is left out where it uses coordinate set {uv_set}: only 0 and 1 are read"
            ));
            return Ok(None);
        }
        let mut used = TextureUse::new(self.image(image, buffers, builder)?, channel);
        used.uv_set = uv_set as u8;
        if let Some(transform) = transform {
            // The extension's angle is anticlockwise on the image, where V points down.
            let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
            used.transform = Affine2::from_scale_angle_translation(
                scale,
                -transform.rotation,
                transform.offset.into(),
            );
        }
        if let Some(index) = texture.sampler {
            let sampler = item(&buffers.document.samplers, index, "sampler")?;
            let wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
                Some(CLAMP_TO_EDGE) => Wrap::Clamp,
                Some(MIRRORED_REPEAT) => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
            used.sampler = Sampler {
                wrap,
                nearest: sampler.mag_filter == Some(NEAREST),
            };
        }
        Ok(Some(used))
    }

    fn image(&mut self, index: usize, buffers: &Buffers, builder: &mut Builder) -> Result<u32> {
        if let Some(&known) = self.images.get(&index) {
            return Ok(known);
        }
        let image = item(&buffers.document.images, index, "image")?;
        let name = if image.name.is_empty() {
            format!("image {index}")
        } else {
            image.name.clone()
        };
        let uri = image.uri.as_deref().map(Uri::parse).transpose();
        let added = match (
            uri.map_err(|error| error.within(label("image", index, &image.name)))?,
            image.buffer_view,
        ) {
            (_, Some(view)) => builder.embedded_image(name, buffers.view(view)?.0)?,
            (Some(Uri::Data(bytes)), None) => builder.embedded_image(name, &bytes)?,
            (Some(Uri::File(reference)), None) => builder.image_file(reference),
            (None, None) => bail!("image {index} has neither a URI nor a buffer view"),
        };
        self.images.insert(index, added);
        Ok(added)
    }
}
