//! glTF materials, with their textures, samplers and images.

use std::collections::{BTreeMap, BTreeSet};

use cookhouse_formats::scene::{
    AlphaMode, Channel, Material, MeshUse, Sampler, Slot, TextureUse, Wrap,
};
use glam::{Affine2, Vec2};

use super::buffers::{Buffers, Uri};
use super::layers::{self, TextureBindings};
use super::lookup::{item, label};
use super::mesh::PartSource;
use super::schema;
use crate::builder::ModelBuilder;
use crate::error::{Result, bail};
use crate::limits;
use crate::uv_sets::UvSets;

// glTF uses OpenGL's codes for filters and wrap modes.
const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// Identifies one of the model's materials. One material in the file becomes several in the model
/// if its primitives differ in flat shading or in their texture coordinate sets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct MaterialKey {
    /// The material's index in the file, if the primitive has one.
    index: Option<usize>,
    flat_shaded: bool,
    uv_sets: UvSets,
}

/// The model's index for each material and image of the file that is in use so far.
pub(super) struct MaterialCache {
    materials: BTreeMap<MaterialKey, u32>,
    images: BTreeMap<usize, u32>,
    /// The file's indices of the materials that its animations drive.
    animated: BTreeSet<usize>,
}

impl MaterialCache {
    pub(super) fn new(animated: BTreeSet<usize>) -> Self {
        Self {
            materials: BTreeMap::new(),
            images: BTreeMap::new(),
            animated,
        }
    }

    /// Chooses the texture coordinate sets that a primitive keeps, for its material and its variants.
    pub(super) fn uv_sets_of(
        &mut self,
        primitive: &schema::Primitive,
        buffers: &Buffers,
        builder: &mut ModelBuilder,
    ) -> Result<UvSets> {
        let mut names = primitive.attributes.keys();
        let has_later_set = names.any(|name| {
            let number = name.strip_prefix("TEXCOORD_");
            number.is_some_and(|number| number != "0" && number != "1")
        });
        if !has_later_set {
            return Ok(UvSets::FIRST);
        }
        let mut materials = vec![self.read_at(primitive.material, buffers, builder)?];
        for mapping in &primitive.extensions.variants.mappings {
            materials.push(self.read_at(Some(mapping.material), buffers, builder)?);
        }
        Ok(UvSets::used_by(&materials))
    }

    /// Returns the model's material for the file's material `index` on `part`. It is added on first use.
    fn get_or_import(
        &mut self,
        index: Option<usize>,
        part: &PartSource,
        buffers: &Buffers,
        builder: &mut ModelBuilder,
    ) -> Result<u32> {
        let key = MaterialKey {
            index,
            flat_shaded: !part.primitive.attributes.contains_key("NORMAL"),
            uv_sets: part.uv_sets,
        };
        if let Some(&imported) = self.materials.get(&key) {
            return Ok(imported);
        }
        let mut material = self.read_at(index, buffers, builder)?;
        material.flat_shaded = key.flat_shaded;
        key.uv_sets.renumber(&mut material, builder);
        let imported = builder.add_material(material);
        self.materials.insert(key, imported);
        Ok(imported)
    }

    /// Reads the file's material `index`. Its textures still number their coordinate sets as the
    /// file does, until [`UvSets::renumber`] changes that.
    fn read_at(
        &mut self,
        index: Option<usize>,
        buffers: &Buffers,
        builder: &mut ModelBuilder,
    ) -> Result<Material> {
        let Some(index) = index else {
            // glTF's default material has the default value for every property.
            return self.read(&schema::Material::default(), None, buffers, builder);
        };
        let source = item(&buffers.document.materials, index, "material")?;
        let animation_id = self.animated.contains(&index).then_some(index as u32);
        self.read(source, animation_id, buffers, builder)
            .map_err(|error| error.context(label("material", index, &source.name)))
    }

    /// Gives `mesh_use` a material for each of `parts`, and a further list of materials for each
    /// `KHR_materials_variants` variant that changes any of them.
    pub(super) fn assign_materials(
        &mut self,
        mesh_use: &mut MeshUse,
        parts: &[PartSource],
        buffers: &Buffers,
        builder: &mut ModelBuilder,
    ) -> Result<()> {
        mesh_use.materials = parts
            .iter()
            .map(|part| self.get_or_import(part.primitive.material, part, buffers, builder))
            .collect::<Result<_>>()?;
        for (index, part) in parts.iter().enumerate() {
            for mapping in &part.primitive.extensions.variants.mappings {
                let material =
                    self.get_or_import(Some(mapping.material), part, buffers, builder)?;
                for &variant in &mapping.variants {
                    let variants = &buffers.document.extensions.variants.variants;
                    let name = &item(variants, variant, "variant")?.name;
                    limits::PLACED_PARTS.check((mesh_use.variants.len() * parts.len()) as u64)?;
                    let variant_materials = mesh_use
                        .variants
                        .entry(name.clone())
                        .or_insert_with(|| mesh_use.materials.clone());
                    variant_materials[index] = material;
                }
            }
        }
        Ok(())
    }

    fn read(
        &mut self,
        source: &schema::Material,
        animation_id: Option<u32>,
        buffers: &Buffers,
        builder: &mut ModelBuilder,
    ) -> Result<Material> {
        let (mut material, textures) = read_factors(source, animation_id.is_some())?;
        material.animation_id = animation_id;
        let TextureBindings(mut bindings) = textures;
        material.unlit = source.extensions.unlit.is_some();
        if material.unlit {
            // An unlit material needs only its base colour. Its other textures are a fallback for
            // viewers that lack `KHR_materials_unlit`.
            bindings.retain(|binding| binding.slot == Slot::BaseColor);
        }
        bindings.sort_by_key(|binding| binding.slot);
        for binding in bindings {
            let texture = self.import_texture(binding.info, binding.channel, buffers, builder)?;
            if let Some(texture) = texture {
                material.textures.insert(binding.slot, texture);
            }
        }
        if animation_id.is_none() {
            layers::simplify_diffuse_transmission(&mut material);
        }
        Ok(material)
    }

    fn import_texture(
        &mut self,
        info: &schema::TextureInfo,
        channel: Channel,
        buffers: &Buffers,
        builder: &mut ModelBuilder,
    ) -> Result<Option<TextureUse>> {
        let Some(index) = info.index else {
            bail!("a texture reference has no index")
        };
        let texture = item(&buffers.document.textures, index, "texture")?;
        // The texture's own `source` is preferred, as it is less compressed than the WebP or Basis
        // Universal image that an extension offers.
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
        let Ok(uv_set) = u8::try_from(uv_set) else {
            bail!("texture coordinate set {uv_set} is out of range: the last is 255")
        };
        let mut texture_use = TextureUse::new(self.import_image(image, buffers, builder)?, channel);
        texture_use.uv_set = uv_set;
        if let Some(transform) = transform {
            // The extension's angle is anticlockwise on the image, where V points down.
            let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
            texture_use.transform = Affine2::from_scale_angle_translation(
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
            texture_use.sampler = Sampler {
                wrap,
                nearest: sampler.mag_filter == Some(NEAREST),
            };
        }
        Ok(Some(texture_use))
    }

    fn import_image(
        &mut self,
        index: usize,
        buffers: &Buffers,
        builder: &mut ModelBuilder,
    ) -> Result<u32> {
        if let Some(&imported) = self.images.get(&index) {
            return Ok(imported);
        }
        let image = item(&buffers.document.images, index, "image")?;
        let name = if image.name.is_empty() {
            format!("image {index}")
        } else {
            image.name.clone()
        };
        let uri = image.uri.as_deref().map(Uri::parse).transpose();
        let uri = uri.map_err(|error| error.context(label("image", index, &image.name)))?;
        let imported = match (uri, image.buffer_view) {
            (_, Some(view)) => builder.add_embedded_image(name, buffers.view(view)?.0)?,
            (Some(Uri::Data(bytes)), None) => builder.add_embedded_image(name, &bytes)?,
            (Some(Uri::File(reference)), None) => builder.add_image_file(reference),
            (None, None) => bail!("image {index} has neither a URI nor a buffer view"),
        };
        self.images.insert(index, imported);
        Ok(imported)
    }
}

/// Reads a material without its textures, which it lists.
pub(super) fn read_factors(
    source: &schema::Material,
    is_animated: bool,
) -> Result<(Material, TextureBindings<'_>)> {
    let mut material = read_core_factors(source)?;
    let mut textures = TextureBindings::default();
    textures.add(Slot::Normal, Channel::Red, &source.normal_texture);
    textures.add(Slot::Occlusion, Channel::Red, &source.occlusion_texture);
    textures.add(Slot::Emissive, Channel::Red, &source.emissive_texture);
    layers::read(
        &source.extensions,
        is_animated,
        &mut material,
        &mut textures,
    );
    if let Some(extension) = &source.extensions.specular_glossiness {
        layers::read_specular_glossiness(extension, &mut material, &mut textures);
    } else {
        let pbr = &source.pbr_metallic_roughness;
        let packed_texture = &pbr.metallic_roughness_texture;
        textures.add(Slot::BaseColor, Channel::Red, &pbr.base_color_texture);
        textures.add(Slot::Roughness, Channel::Green, packed_texture);
        textures.add(Slot::Metallic, Channel::Blue, packed_texture);
    }
    Ok((material, textures))
}

/// Reads the factors of a plain metallic-roughness material, with the specification's defaults.
fn read_core_factors(source: &schema::Material) -> Result<Material> {
    let pbr = &source.pbr_metallic_roughness;
    let mut material = Material::default();
    material.name = source.name.clone();
    material.base_color = pbr.base_color_factor.unwrap_or([1.0; 4]);
    material.metallic = pbr.metallic_factor.unwrap_or(1.0);
    material.roughness = pbr.roughness_factor.unwrap_or(1.0);
    let emissive_strength = source.extensions.emission.emissive_strength.unwrap_or(1.0);
    material.emissive = source
        .emissive_factor
        .map(|value| value * emissive_strength);
    let normal_texture = source.normal_texture.as_ref();
    material.normal_scale = normal_texture.and_then(|info| info.scale).unwrap_or(1.0);
    let occlusion_texture = source.occlusion_texture.as_ref();
    material.occlusion_strength = occlusion_texture
        .and_then(|info| info.strength)
        .unwrap_or(1.0);
    material.double_sided = source.double_sided;
    material.alpha = match source.alpha_mode.as_deref() {
        None | Some("OPAQUE") => AlphaMode::Opaque,
        Some("MASK") => AlphaMode::Mask(source.alpha_cutoff.unwrap_or(0.5)),
        Some("BLEND") => AlphaMode::Blend,
        Some(mode) => bail!("alpha mode {mode:?} is unknown"),
    };
    Ok(material)
}
