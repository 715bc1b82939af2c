//! Lambert, Phong and the authoring tools' PBR shaders, as metallic-roughness materials.
//!
//! In FBX and MTL a texture replaces the value of its property, where in the model it multiplies it.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{AlphaMode, Channel, Material, Slot};
use ufbx::{MaterialMap, ShaderType};

use super::map_options::MapOptions;
use super::texture::{Textures, file_of, reference};
use super::{Extras, Library, layers};
use crate::builder::Builder;
use crate::error::Result;
use crate::obj::number_signs;
use crate::paths;

/// Words in a file name that suggest normals.
const NORMAL_MAP_WORDS: [&str; 7] = ["n", "nm", "nor", "norm", "nrm", "nml", "ddn"];

/// Tools count a bump map's strength in units of their own, some of them to 100.
const STRONGEST_BUMP: f64 = 2.0;

/// The materials that are in the model so far.
#[derive(Default)]
pub(super) struct Materials {
    /// Textures pick a coordinate set by name, so one material can differ from mesh to mesh.
    known: BTreeMap<(u32, Option<String>), u32>,
    embedded: BTreeMap<*const u8, u32>,
}

impl Materials {
    /// The model's material for `source` as `mesh` wears it.
    pub(super) fn get(
        &mut self,
        source: &ufbx::Material,
        mesh: &ufbx::Mesh,
        extras: &Extras,
        builder: &mut Builder,
    ) -> Result<u32> {
        let second_set = mesh.uv_sets.get(1).map(|set| &*set.name).filter(|&name| {
            let mut files = source
                .textures
                .iter()
                .flat_map(|used| &used.texture.file_textures);
            mesh.uv_sets[0].name != name && files.any(|file| file.uv_set == name)
        });
        let key = (source.element.typed_id, second_set.map(str::to_owned));
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let name: &str = &source.element.name;
        let mut material = Material::default();
        material.name = number_signs::restored(name);
        if source.shader_type == ShaderType::WavefrontMtl
            && source.element.props.props.is_empty()
            && source.textures.is_empty()
        {
            builder.warn(format!(
                "material {:?} is not defined; magenta stands in",
                material.name
            ));
            material.base_color[..3].copy_from_slice(&Material::MISSING);
        } else {
            let library = extras.libraries.get(name).cloned().unwrap_or_default();
            let mut textures = Textures {
                embedded: &mut self.embedded,
                folder: &library.folder,
                second_set,
                builder,
            };
            set_colors(&mut material, source, &mut textures)?;
            set_finish(&mut material, source, &library, &mut textures)?;
            set_normals(&mut material, source, &library, &mut textures)?;
            set_opacity(&mut material, source, &mut textures)?;
            material.double_sided = source.features.double_sided.enabled;
        }
        let added = builder.material(material);
        self.known.insert(key, added);
        Ok(added)
    }
}

pub(super) fn scalar(map: &MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32)
}

pub(super) fn color(map: &MaterialMap) -> Option<[f32; 3]> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    map.has_value.then(|| {
        if map.value_components == 1 {
            [x; 3]
        } else {
            [x, y, z]
        }
        .map(|value| value as f32)
    })
}

fn mean(map: &MaterialMap) -> Option<f32> {
    color(map).map(|[r, g, b]| (r + g + b) / 3.0)
}

/// Puts the map's texture in `slot`, and says whether it has one.
pub(super) fn attach(
    material: &mut Material,
    slot: Slot,
    map: &MaterialMap,
    channel: Channel,
    textures: &mut Textures,
) -> Result<bool> {
    let texture = textures.get(map, channel)?;
    material
        .textures
        .extend(texture.map(|texture| (slot, texture)));
    Ok(texture.is_some())
}

fn set_colors(
    material: &mut Material,
    source: &ufbx::Material,
    textures: &mut Textures,
) -> Result<()> {
    let pbr = &source.pbr;
    // ufbx does not know every shader, but exporters also write the classic diffuse properties.
    let known = pbr.base_color.has_value || file_of(&pbr.base_color).is_some();
    let base = if known {
        &pbr.base_color
    } else {
        &source.fbx.diffuse_color
    };
    let textured = attach(material, Slot::BaseColor, base, Channel::Red, textures)?;
    if let Some(color) = if textured {
        Some([1.0; 3])
    } else {
        color(base)
    } {
        let [r, g, b] = color.map(|value| value * scalar(&pbr.base_factor).unwrap_or(1.0));
        material.base_color = [r, g, b, 1.0];
    }
    let strength = scalar(&pbr.emission_factor).unwrap_or(1.0);
    if strength > 0.0 {
        let textured = attach(
            material,
            Slot::Emissive,
            &pbr.emission_color,
            Channel::Red,
            textures,
        )?;
        let color = if textured {
            [1.0; 3]
        } else {
            color(&pbr.emission_color).unwrap_or_default()
        };
        material.emissive = color.map(|value| value * strength);
    }
    attach(
        material,
        Slot::Occlusion,
        &pbr.ambient_occlusion,
        Channel::Red,
        textures,
    )?;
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

fn set_finish(
    material: &mut Material,
    source: &ufbx::Material,
    library: &Library,
    textures: &mut Textures,
) -> Result<()> {
    let pbr = &source.pbr;
    let fbx = &source.fbx;
    if is_classic(source) {
        let strength =
            mean(&fbx.specular_color).unwrap_or(0.0) * scalar(&fbx.specular_factor).unwrap_or(1.0);
        let shiny = source.shader_type != ShaderType::FbxLambert
            && (strength > 0.0 || file_of(&fbx.specular_color).is_some());
        material.specular = if shiny { 1.0 } else { 0.0 };
        material.roughness = match scalar(&fbx.specular_exponent).map(|exponent| exponent.max(0.0))
        {
            _ if !shiny => 1.0,
            // The inverse of what Blender's exporter does.
            Some(exponent) if library.blender => 1.0 - (exponent / 1000.0).sqrt(),
            // Walter et al. 2007 match a Phong lobe with alpha = sqrt(2 / (exponent + 2)).
            Some(exponent) => (2.0 / (exponent + 2.0)).sqrt().sqrt(),
            None => material.roughness,
        };
        if source.shader_type == ShaderType::WavefrontMtl {
            set_mtl_finish_maps(material, source, library, textures)?;
        }
        return Ok(());
    }
    let textured = attach(
        material,
        Slot::Roughness,
        &pbr.roughness,
        Channel::Red,
        textures,
    )? || attach(
        material,
        Slot::Roughness,
        &pbr.glossiness,
        Channel::InverseRed,
        textures,
    )?;
    let roughness =
        scalar(&pbr.roughness).or(scalar(&pbr.glossiness).map(|glossiness| 1.0 - glossiness));
    material.roughness = if textured {
        1.0
    } else {
        roughness.unwrap_or(material.roughness)
    };
    let textured = attach(
        material,
        Slot::Metallic,
        &pbr.metalness,
        Channel::Red,
        textures,
    )?;
    material.metallic = if textured {
        1.0
    } else {
        scalar(&pbr.metalness).unwrap_or(0.0)
    };
    // Blender's scale differs: its physical default is a half or a quarter, by version.
    if source.shader_type != ShaderType::BlenderPhong {
        material.specular = scalar(&pbr.specular_factor).unwrap_or(1.0);
    }
    layers::set(material, source, textures)
}

/// Blender writes roughness as `map_Ns` and metal as `map_refl`. Other tools mean an exponent and an environment.
fn set_mtl_finish_maps(
    material: &mut Material,
    source: &ufbx::Material,
    library: &Library,
    textures: &mut Textures,
) -> Result<()> {
    for map in &source.textures {
        let property: &str = &map.material_prop;
        let (slot, factor) = match property {
            "Ns" => (Slot::Roughness, &mut material.roughness),
            "refl" => (Slot::Metallic, &mut material.metallic),
            _ => continue,
        };
        if library.blender {
            *factor = 1.0;
            let texture = textures.get_file(&map.texture, Channel::Red)?;
            material.textures.insert(slot, texture);
        } else {
            textures.builder.warn(format!(
                "`map_{property}` is left out; roughness goes in `map_Pr`, and metal in `map_Pm`"
            ));
        }
    }
    Ok(())
}

fn set_normals(
    material: &mut Material,
    source: &ufbx::Material,
    library: &Library,
    textures: &mut Textures,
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
        let Some(file) = file_of(map) else { continue };
        attach(material, Slot::Normal, map, channel, textures)?;
        let mut strength = MapOptions::of(file).map_or(1.0, |options| options.bump_scale);
        if channel == Channel::Bump {
            // `-imfchan` may have named a channel, but the image is judged as a whole.
            material
                .textures
                .entry(Slot::Normal)
                .and_modify(|texture| texture.channel = Channel::Bump);
            if !library.blender && !names_normals(reference(file)) {
                strength = strength.clamp(-STRONGEST_BUMP, STRONGEST_BUMP);
            }
        }
        material.normal_scale = strength as f32;
        break;
    }
    Ok(())
}

/// Whether an image's file is named like a normal map.
pub fn names_normals(reference: &str) -> bool {
    let name = paths::split(reference).1.to_lowercase();
    name.contains("normal")
        || name
            .split(|c: char| !c.is_alphabetic())
            .any(|word| NORMAL_MAP_WORDS.contains(&word))
}

fn set_opacity(
    material: &mut Material,
    source: &ufbx::Material,
    textures: &mut Textures,
) -> Result<()> {
    let pbr = &source.pbr;
    let fbx = &source.fbx;
    let property = |name| {
        source
            .element
            .props
            .find_prop(name)
            .map(|prop| prop.value_vec4.x as f32)
    };
    let classic = is_classic(source) || source.shader_type == ShaderType::BlenderPhong;
    let maps = [
        &pbr.opacity,
        &fbx.transparency_color,
        &fbx.transparency_factor,
    ];
    if let Some(map) = maps[..if classic { 3 } else { 1 }]
        .iter()
        .find(|map| file_of(map).is_some())
    {
        attach(material, Slot::Opacity, map, Channel::Coverage, textures)?;
        // Neither format tells a cut-out from glass. The cook does, once it has looked at the image.
        material.alpha = AlphaMode::Mask(0.5);
        return Ok(());
    }
    let opacity = match source.shader_type {
        ShaderType::WavefrontMtl => {
            mean(&pbr.opacity).or(property("Tr").map(|transparency| 1.0 - transparency))
        }
        // The factor only scales the colour: a factor of 1 with black, as Maya writes by default, is opaque.
        _ if classic => property("Opacity").or_else(|| {
            Some(
                1.0 - scalar(&fbx.transparency_factor).unwrap_or(1.0)
                    * mean(&fbx.transparency_color)?,
            )
        }),
        _ => mean(&pbr.opacity).filter(|_| !pbr.opacity.feature_disabled),
    };
    if let Some(opacity) = opacity.filter(|&opacity| opacity < 1.0) {
        (material.base_color[3], material.alpha) = (opacity, AlphaMode::Blend);
    }
    Ok(())
}
