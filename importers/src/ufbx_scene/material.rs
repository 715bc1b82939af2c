//! Converts Lambert, Phong and the authoring tools' PBR shaders to metallic-roughness materials.
//!
//! In FBX and MTL a texture replaces its property's value, but in the model it multiplies the value. A
//! property with a texture therefore gets a factor of 1.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{AlphaMode, Channel, Material, Slot};
use ufbx::ShaderType;

use super::extra_info::{ExtraInfo, Library};
use super::layers;
use super::map_options::MapOptions;
use super::material_map::{attach_texture, color, mean, scalar};
use super::placeholder::restore_hash_signs;
use super::texture::{
    TextureImporter, file_texture, is_named_like_normal_map, texture_path, uv_set_number,
};
use crate::builder::ModelBuilder;
use crate::error::Result;
use crate::uv_sets::UvSets;

/// Tools use different units for a bump map's strength, some of them up to 100, so it is clamped.
const MAX_BUMP_SCALE: f64 = 2.0;

/// Identifies one of the model's materials. Textures pick a coordinate set by name, so one of the
/// file's materials can differ from mesh to mesh.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MaterialKey {
    /// ufbx's id of the material.
    id: u32,
    /// For each of the material's images, which of the mesh's two stored coordinate sets it reads,
    /// or `None` if its set is not stored.
    uv_places: Vec<Option<usize>>,
}

impl MaterialKey {
    fn new(source: &ufbx::Material, mesh: &ufbx::Mesh, uv_sets: UvSets) -> Self {
        let mut uv_places = Vec::new();
        for input in &source.textures {
            for file in &input.texture.file_textures {
                let number = uv_set_number(file, mesh);
                uv_places.push(uv_sets.0.iter().position(|&set| set == number));
            }
        }
        Self {
            id: source.element.typed_id,
            uv_places,
        }
    }
}

/// The materials that are in the model so far.
#[derive(Default)]
pub(super) struct MaterialCache {
    indices: BTreeMap<MaterialKey, u32>,
    /// The model's index for each embedded image, by the address at which ufbx keeps it.
    embedded_images: BTreeMap<*const u8, u32>,
}

impl MaterialCache {
    /// Returns the model's material for `source`, on a part of `mesh` that stores `uv_sets`. It is
    /// added on first use.
    pub(super) fn get_or_import(
        &mut self,
        source: &ufbx::Material,
        mesh: &ufbx::Mesh,
        uv_sets: UvSets,
        extra_info: &ExtraInfo,
        builder: &mut ModelBuilder,
    ) -> Result<u32> {
        let key = MaterialKey::new(source, mesh, uv_sets);
        if let Some(&index) = self.indices.get(&key) {
            return Ok(index);
        }
        let mut material = self.read(source, mesh, extra_info, builder)?;
        uv_sets.renumber(&mut material, builder);
        let index = builder.add_material(material);
        self.indices.insert(key, index);
        Ok(index)
    }

    /// Converts a material. Its textures have the numbers of the coordinate sets of `mesh`.
    pub(super) fn read(
        &mut self,
        source: &ufbx::Material,
        mesh: &ufbx::Mesh,
        extra_info: &ExtraInfo,
        builder: &mut ModelBuilder,
    ) -> Result<Material> {
        let name: &str = &source.element.name;
        let mut material = Material::default();
        material.name = restore_hash_signs(name);
        let is_undefined = source.shader_type == ShaderType::WavefrontMtl
            && source.element.props.props.is_empty()
            && source.textures.is_empty();
        if is_undefined {
            builder.warn(format!(
                "material {:?} is not defined; magenta stands in",
                material.name
            ));
            material.base_color[..3].copy_from_slice(&Material::MISSING);
            return Ok(material);
        }
        let library = extra_info.libraries.get(name).cloned().unwrap_or_default();
        let mut textures = TextureImporter {
            embedded_images: &mut self.embedded_images,
            folder: &library.folder,
            mesh,
            builder,
        };
        set_colors(&mut material, source, &mut textures)?;
        if is_classic(source) {
            set_classic_roughness(&mut material, source, &library, &mut textures)?;
        } else {
            set_pbr_inputs(&mut material, source, &mut textures)?;
        }
        set_normals(&mut material, source, &library, &mut textures)?;
        set_opacity(&mut material, source, &mut textures)?;
        material.double_sided = source.features.double_sided.enabled;
        Ok(material)
    }
}

/// Sets the base colour, the emission and the occlusion map.
fn set_colors(
    material: &mut Material,
    source: &ufbx::Material,
    textures: &mut TextureImporter,
) -> Result<()> {
    let pbr = &source.pbr;
    // ufbx does not know every shader, but exporters also write the classic diffuse properties.
    let has_pbr_color = pbr.base_color.has_value || file_texture(&pbr.base_color).is_some();
    let base_map = if has_pbr_color {
        &pbr.base_color
    } else {
        &source.fbx.diffuse_color
    };
    let has_texture = attach_texture(material, Slot::BaseColor, base_map, Channel::Red, textures)?;
    let base_color = if has_texture {
        Some([1.0; 3])
    } else {
        color(base_map)
    };
    if let Some(base_color) = base_color {
        let factor = scalar(&pbr.base_factor).unwrap_or(1.0);
        let [r, g, b] = base_color.map(|value| value * factor);
        material.base_color = [r, g, b, 1.0];
    }

    let strength = scalar(&pbr.emission_factor).unwrap_or(1.0);
    if strength > 0.0 {
        let map = &pbr.emission_color;
        let has_texture = attach_texture(material, Slot::Emissive, map, Channel::Red, textures)?;
        let emission = if has_texture {
            [1.0; 3]
        } else {
            color(map).unwrap_or_default()
        };
        material.emissive = emission.map(|value| value * strength);
    }

    let occlusion = &pbr.ambient_occlusion;
    attach_texture(material, Slot::Occlusion, occlusion, Channel::Red, textures)?;
    Ok(())
}

/// Whether the shader is Lambert or Phong, with no notion of roughness or metal.
fn is_classic(source: &ufbx::Material) -> bool {
    match source.shader_type {
        ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong => true,
        ShaderType::WavefrontMtl => !source.features.pbr.enabled,
        _ => false,
    }
}

/// Derives the roughness of a Lambert or Phong material from its specular exponent.
fn set_classic_roughness(
    material: &mut Material,
    source: &ufbx::Material,
    library: &Library,
    textures: &mut TextureImporter,
) -> Result<()> {
    let fbx = &source.fbx;
    let specular_strength =
        mean(&fbx.specular_color).unwrap_or(0.0) * scalar(&fbx.specular_factor).unwrap_or(1.0);
    let is_shiny = source.shader_type != ShaderType::FbxLambert
        && (specular_strength > 0.0 || file_texture(&fbx.specular_color).is_some());
    material.specular = if is_shiny { 1.0 } else { 0.0 };
    if !is_shiny {
        material.roughness = 1.0;
    } else if let Some(exponent) = scalar(&fbx.specular_exponent) {
        let exponent = exponent.max(0.0);
        material.roughness = if library.is_from_blender {
            // This is the inverse of what Blender's exporter does.
            1.0 - (exponent / 1000.0).sqrt()
        } else {
            // Walter et al. 2007 match a Phong lobe with alpha = sqrt(2 / (exponent + 2)).
            // The second square root converts that alpha to perceptual roughness.
            (2.0 / (exponent + 2.0)).sqrt().sqrt()
        };
    }
    if source.shader_type == ShaderType::WavefrontMtl {
        set_mtl_roughness_and_metallic_maps(material, source, library, textures)?;
    }
    Ok(())
}

/// Sets the roughness, the metalness and the extra layers of a PBR shader.
fn set_pbr_inputs(
    material: &mut Material,
    source: &ufbx::Material,
    textures: &mut TextureImporter,
) -> Result<()> {
    let ufbx::MaterialPbrMaps {
        roughness,
        glossiness,
        metalness,
        specular_factor,
        ..
    } = &source.pbr;
    let has_texture = attach_texture(material, Slot::Roughness, roughness, Channel::Red, textures)?
        || attach_texture(
            material,
            Slot::Roughness,
            glossiness,
            Channel::InverseRed,
            textures,
        )?;
    if has_texture {
        material.roughness = 1.0;
    } else if let Some(roughness) = scalar(roughness) {
        material.roughness = roughness;
    } else if let Some(glossiness) = scalar(glossiness) {
        material.roughness = 1.0 - glossiness;
    }

    let has_texture = attach_texture(material, Slot::Metallic, metalness, Channel::Red, textures)?;
    material.metallic = if has_texture {
        1.0
    } else {
        scalar(metalness).unwrap_or(0.0)
    };

    // Blender's specular factor is ignored, as it uses a different scale: its physical default is
    // 0.5 or 0.25, depending on the version.
    if source.shader_type != ShaderType::BlenderPhong {
        material.specular = scalar(specular_factor).unwrap_or(1.0);
    }
    layers::set_layers(material, source, textures)
}

/// Blender writes roughness as `map_Ns` and metal as `map_refl`. Other tools use them for a
/// specular exponent and an environment map, which are left out with a warning.
fn set_mtl_roughness_and_metallic_maps(
    material: &mut Material,
    source: &ufbx::Material,
    library: &Library,
    textures: &mut TextureImporter,
) -> Result<()> {
    for map in &source.textures {
        let property: &str = &map.material_prop;
        let (slot, factor) = match property {
            "Ns" => (Slot::Roughness, &mut material.roughness),
            "refl" => (Slot::Metallic, &mut material.metallic),
            _ => continue,
        };
        if library.is_from_blender {
            *factor = 1.0;
            let texture = textures.import_file(&map.texture, Channel::Red)?;
            material.textures.insert(slot, texture);
        } else {
            textures.builder.warn(format!(
                "`map_{property}` is left out; roughness goes in `map_Pr`, and metal in `map_Pm`"
            ));
        }
    }
    Ok(())
}

/// Uses the first normal or bump input that has a texture.
fn set_normals(
    material: &mut Material,
    source: &ufbx::Material,
    library: &Library,
    textures: &mut TextureImporter,
) -> Result<()> {
    let pbr = &source.pbr;
    let fbx = &source.fbx;
    // These shaders have one input for normals and heights alike, which ufbx offers as the normal map.
    let has_shared_input = matches!(
        source.shader_type,
        ShaderType::WavefrontMtl
            | ShaderType::ArnoldStandardSurface
            | ShaderType::OslStandardSurface
            | ShaderType::OpenpbrMaterial
            | ShaderType::E3DsMaxPhysicalMaterial
    );
    let mut maps = vec![(&fbx.normal_map, Channel::Red), (&fbx.bump, Channel::Bump)];
    if has_shared_input {
        maps.push((&pbr.normal_map, Channel::Bump));
    } else {
        maps.insert(0, (&pbr.normal_map, Channel::Red));
    }
    for (map, channel) in maps {
        let Some(file) = file_texture(map) else {
            continue;
        };
        attach_texture(material, Slot::Normal, map, channel, textures)?;
        let mut strength = MapOptions::of(file).map_or(1.0, |options| options.bump_scale);
        if channel == Channel::Bump {
            // `-imfchan` may have named a channel, but a bump map is classified from all of its channels.
            material
                .textures
                .entry(Slot::Normal)
                .and_modify(|texture| texture.channel = Channel::Bump);
            if !library.is_from_blender && !is_named_like_normal_map(texture_path(file)) {
                strength = strength.clamp(-MAX_BUMP_SCALE, MAX_BUMP_SCALE);
            }
        }
        material.normal_scale = strength as f32;
        break;
    }
    Ok(())
}

fn set_opacity(
    material: &mut Material,
    source: &ufbx::Material,
    textures: &mut TextureImporter,
) -> Result<()> {
    let uses_transparency = is_classic(source) || source.shader_type == ShaderType::BlenderPhong;
    let mut maps = vec![&source.pbr.opacity];
    if uses_transparency {
        maps.push(&source.fbx.transparency_color);
        maps.push(&source.fbx.transparency_factor);
    }
    if let Some(map) = maps.into_iter().find(|map| file_texture(map).is_some()) {
        attach_texture(material, Slot::Opacity, map, Channel::Coverage, textures)?;
        // Neither FBX nor MTL distinguishes a cut-out from glass. The cook decides later, from the
        // image.
        material.alpha = AlphaMode::Mask(0.5);
    } else if let Some(opacity) = constant_opacity(source, uses_transparency)
        && opacity < 1.0
    {
        material.base_color[3] = opacity;
        material.alpha = AlphaMode::Blend;
    }
    Ok(())
}

/// The opacity of a material without an opacity texture. Classic shaders store its inverse, the transparency.
fn constant_opacity(source: &ufbx::Material, uses_transparency: bool) -> Option<f32> {
    let property = |name| {
        let property = source.element.props.find_prop(name)?;
        Some(property.value_vec4.x as f32)
    };
    let opacity = &source.pbr.opacity;
    if source.shader_type == ShaderType::WavefrontMtl {
        return mean(opacity).or(property("Tr").map(|transparency| 1.0 - transparency));
    }
    if !uses_transparency {
        return if opacity.feature_disabled {
            None
        } else {
            mean(opacity)
        };
    }
    if let Some(opacity) = property("Opacity") {
        return Some(opacity);
    }
    // The factor only scales the colour: a factor of 1 with black, as Maya writes by default, is opaque.
    let factor = scalar(&source.fbx.transparency_factor).unwrap_or(1.0);
    Some(1.0 - factor * mean(&source.fbx.transparency_color)?)
}
