//! Materials, with their textures and the `KHR_materials_*` extensions.

use std::collections::HashMap;

use anyhow::Result;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{AlphaMode, Material, Sampler, Slot, TextureUse, Wrap};
use glam::{Affine2, Vec3, Vec4};
use serde_json::{Value, json};

use super::camera_light::within_unit_range;
use super::document::Document;
use super::images::{Channels, Images, Layer};
use super::omissions;

// These are the objects of a material that hold properties. All but the first two are extensions.
const ROOT: &str = "";
const PBR: &str = "pbrMetallicRoughness";
const ANISOTROPY: &str = "KHR_materials_anisotropy";
const CLEARCOAT: &str = "KHR_materials_clearcoat";
const DIFFUSE: &str = "KHR_materials_diffuse_transmission";
const EMISSIVE: &str = "KHR_materials_emissive_strength";
const IOR: &str = "KHR_materials_ior";
const IRIDESCENCE: &str = "KHR_materials_iridescence";
const SHEEN: &str = "KHR_materials_sheen";
const SPECULAR: &str = "KHR_materials_specular";
const TRANSMISSION: &str = "KHR_materials_transmission";
const UNLIT: &str = "KHR_materials_unlit";
const VOLUME: &str = "KHR_materials_volume";

/// One of glTF's textures: the JSON object that holds it, its field name there, and the material
/// slots that it is made of.
type TextureRow = (&'static str, &'static str, &'static [(Slot, Channels)]);

#[rustfmt::skip]
const TEXTURES: &[TextureRow] = {
    use Channels::{All, Alpha, Blue, Green, Grey, RedGreen};
    &[
        (PBR, "baseColorTexture", &[(Slot::BaseColor, All), (Slot::Opacity, Alpha)]),
        (PBR, "metallicRoughnessTexture", &[(Slot::Roughness, Green), (Slot::Metallic, Blue)]),
        (ROOT, "normalTexture", &[(Slot::Normal, All)]),
        (ROOT, "occlusionTexture", &[(Slot::Occlusion, Grey)]),
        (ROOT, "emissiveTexture", &[(Slot::Emissive, All)]),
        (SPECULAR, "specularTexture", &[(Slot::Specular, Alpha)]),
        (SPECULAR, "specularColorTexture", &[(Slot::SpecularColor, All)]),
        (TRANSMISSION, "transmissionTexture", &[(Slot::Transmission, Grey)]),
        (VOLUME, "thicknessTexture", &[(Slot::Thickness, Grey)]),
        (CLEARCOAT, "clearcoatTexture", &[(Slot::Clearcoat, Grey)]),
        (CLEARCOAT, "clearcoatRoughnessTexture", &[(Slot::ClearcoatRoughness, Grey)]),
        (CLEARCOAT, "clearcoatNormalTexture", &[(Slot::ClearcoatNormal, All)]),
        (SHEEN, "sheenColorTexture", &[(Slot::SheenColor, All)]),
        (SHEEN, "sheenRoughnessTexture", &[(Slot::SheenRoughness, Alpha)]),
        (ANISOTROPY, "anisotropyTexture", &[(Slot::AnisotropyDirection, RedGreen), (Slot::Anisotropy, Blue)]),
        (IRIDESCENCE, "iridescenceTexture", &[(Slot::Iridescence, Grey)]),
        (IRIDESCENCE, "iridescenceThicknessTexture", &[(Slot::IridescenceThickness, Grey)]),
        (DIFFUSE, "diffuseTransmissionTexture", &[(Slot::Scattering, Alpha)]),
        (DIFFUSE, "diffuseTransmissionColorTexture", &[(Slot::ScatteringColor, All)]),
    ]
};

/// The factors that are written only where they differ from the default material's, which are
/// glTF's defaults too. Each has its object and its key.
#[rustfmt::skip]
fn optional_factors(material: &Material) -> Vec<(&'static str, &'static str, Value)> {
    let Material { volume, clearcoat, sheen, anisotropy, iridescence, .. } = material;
    let (emissive, emissive_strength) = within_unit_range(material.emissive.into());
    // An index of 0 stands for infinity, and glTF allows no other below 1.
    let ior = if material.ior == 0.0 { 0.0 } else { material.ior.max(1.0) };
    vec![
        (ROOT, "doubleSided", json!(material.double_sided)),
        (ROOT, "emissiveFactor", json!(emissive)),
        (EMISSIVE, "emissiveStrength", json!(emissive_strength)),
        (IOR, "ior", json!(ior)),
        (SPECULAR, "specularFactor", json!(material.specular)),
        (SPECULAR, "specularColorFactor", json!(material.specular_color)),
        (TRANSMISSION, "transmissionFactor", json!(material.transmission)),
        (VOLUME, "thicknessFactor", json!(volume.thickness)),
        (VOLUME, "attenuationDistance", json!(volume.attenuation_distance)),
        (VOLUME, "attenuationColor", json!(volume.attenuation_color)),
        (CLEARCOAT, "clearcoatFactor", json!(clearcoat.strength)),
        (CLEARCOAT, "clearcoatRoughnessFactor", json!(clearcoat.roughness)),
        (SHEEN, "sheenColorFactor", json!(sheen.color)),
        (SHEEN, "sheenRoughnessFactor", json!(sheen.roughness)),
        (ANISOTROPY, "anisotropyStrength", json!(anisotropy.strength)),
        (ANISOTROPY, "anisotropyRotation", json!(anisotropy.rotation)),
        (IRIDESCENCE, "iridescenceFactor", json!(iridescence.strength)),
        (IRIDESCENCE, "iridescenceIor", json!(iridescence.ior)),
        (IRIDESCENCE, "iridescenceThicknessMinimum", json!(iridescence.thickness[0])),
        (IRIDESCENCE, "iridescenceThicknessMaximum", json!(iridescence.thickness[1])),
        (DIFFUSE, "diffuseTransmissionFactor", json!(material.scattering)),
        (DIFFUSE, "diffuseTransmissionColorFactor", json!(material.scattering_color.unwrap_or([1.0; 3]))),
    ]
}

/// Adds each material when it is first used with a tint.
pub(super) struct Materials<'a> {
    sources: &'a [Material],
    images: Images<'a>,
    /// The index in the file, by the index in the scene and the bits of the tint.
    added: HashMap<(u32, [u32; 3]), usize>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(pack: &'a Pack, sources: &'a [Material]) -> Self {
        Self {
            sources,
            images: Images::new(pack),
            added: HashMap::new(),
        }
    }

    pub(super) fn source(&self, index: u32) -> &'a Material {
        &self.sources[index as usize]
    }

    /// Returns the index in the file of one of the scene's materials under a tint.
    pub(super) fn index(
        &mut self,
        document: &mut Document,
        source: u32,
        tint: [f32; 3],
    ) -> Result<usize> {
        let key = (source, tint.map(f32::to_bits));
        if let Some(&index) = self.added.get(&key) {
            return Ok(index);
        }
        let mut material = self.source(source).clone();
        omissions::note_material(document, &material);
        let color = Vec4::from(material.base_color) * Vec3::from(tint).extend(1.0);
        if color.max_element() > 1.0 {
            document.omit("base colours above 1");
        }
        material.base_color = color.clamp(Vec4::ZERO, Vec4::ONE).into();
        let json = self.material_json(document, material)?;
        let index = document.intern("materials", json);
        self.added.insert(key, index);
        Ok(index)
    }

    fn material_json(&mut self, document: &mut Document, mut material: Material) -> Result<Value> {
        spell_out_scattering_color(&mut material);
        let mut json = core_json(&material);
        for &(object, key, slots) in TEXTURES {
            // An unlit material shows nothing but its base colour.
            if material.unlit && key != "baseColorTexture" {
                continue;
            }
            let Some((info, gain)) = self.texture_info(document, &material, slots)? else {
                continue;
            };
            if key == "emissiveTexture" {
                material.emissive = material.emissive.map(|nits| nits * gain);
            }
            object_in(document, &mut json, object)[key] = info;
        }
        if material.unlit {
            json["doubleSided"] = material.double_sided.into();
            *document.extension(&mut json, UNLIT) = json!({});
            return Ok(json);
        }
        let defaults = optional_factors(&Material::default());
        for ((object, key, value), (_, _, default)) in
            optional_factors(&material).into_iter().zip(defaults)
        {
            if value != default {
                object_in(document, &mut json, object)[key] = value;
            }
        }
        Ok(json)
    }

    /// Returns the reference to the texture that is made of `slots` and its image's gain, unless
    /// the material has none of them.
    fn texture_info(
        &mut self,
        document: &mut Document,
        material: &Material,
        slots: &[(Slot, Channels)],
    ) -> Result<Option<(Value, f32)>> {
        let Some((first_slot, first)) = slots
            .iter()
            .find_map(|(slot, _)| material.textures.get_key_value(slot))
        else {
            return Ok(None);
        };
        let mut layers = Vec::new();
        for &(slot, channels) in slots {
            let Some(texture) = material.textures.get(&slot) else {
                continue;
            };
            if texture.uv_set != first.uv_set || texture.transform != first.transform {
                document.omit("separate coordinates for two maps that share an image");
            }
            layers.push(Layer {
                texture: texture.texture,
                channels,
                range: texel_range(material, slot),
                nearest: texture.sampler.nearest,
            });
        }
        let image = self.images.get_or_add(document, layers)?;
        let mut info = reference_json(document, image.index, first);
        match first_slot {
            Slot::Normal => info["scale"] = material.normal_scale.into(),
            Slot::ClearcoatNormal => info["scale"] = material.clearcoat.normal_scale.into(),
            Slot::Occlusion => info["strength"] = material.occlusion_strength.into(),
            _ => {}
        }
        Ok(Some((info, image.gain)))
    }
}

fn object_in<'a>(
    document: &mut Document,
    material: &'a mut Value,
    object: &'static str,
) -> &'a mut Value {
    match object {
        ROOT => material,
        PBR => &mut material[PBR],
        extension => document.extension(material, extension),
    }
}

/// If a material gives no colour for transmitted light, the player uses the base colour, but glTF
/// uses white. The base colour is therefore written out.
fn spell_out_scattering_color(material: &mut Material) {
    if material.scattering > 0.0 && material.scattering_color.is_none() {
        material.scattering_color = Some(Vec4::from(material.base_color).truncate().into());
        if let Some(&texture) = material.textures.get(&Slot::BaseColor) {
            material.textures.insert(Slot::ScatteringColor, texture);
        }
    }
}

fn core_json(material: &Material) -> Value {
    let mut json = json!({
        "name": material.name,
        PBR: {
            "baseColorFactor": material.base_color,
            "metallicFactor": material.metallic,
            "roughnessFactor": roughness_factor(material),
        },
    });
    match material.alpha {
        AlphaMode::Opaque => {}
        AlphaMode::Mask(cutoff) => {
            json["alphaMode"] = "MASK".into();
            json["alphaCutoff"] = cutoff.into();
        }
        AlphaMode::Blend => json["alphaMode"] = "BLEND".into(),
    }
    json
}

/// The greatest roughness of the material.
fn roughness_factor(material: &Material) -> f32 {
    if material.textures.contains_key(&Slot::Roughness) {
        material.roughness.max(material.min_roughness)
    } else {
        material.roughness
    }
}

/// See [`Layer::range`]. glTF has no minimum roughness, so that goes into the texels.
fn texel_range(material: &Material, slot: Slot) -> [u8; 2] {
    let factor = roughness_factor(material);
    if slot != Slot::Roughness || factor <= 0.0 {
        return [0, u8::MAX];
    }
    [material.min_roughness, material.roughness]
        .map(|roughness| (roughness / factor * 255.0).round() as u8)
}

/// A reference to `image`, which is sampled as `texture` is.
fn reference_json(document: &mut Document, image: usize, texture: &TextureUse) -> Value {
    let sampler = document.intern("samplers", sampler_json(texture.sampler));
    let index = document.intern("textures", json!({ "source": image, "sampler": sampler }));
    let mut info = json!({ "index": index });
    if texture.uv_set == 1 {
        info["texCoord"] = 1.into();
    }
    if texture.transform != Affine2::IDENTITY {
        let (scale, angle, offset) = texture.transform.to_scale_angle_translation();
        let rebuilt = Affine2::from_scale_angle_translation(scale, angle, offset);
        if !rebuilt.abs_diff_eq(texture.transform, 1e-4 * scale.length()) {
            document.omit("the shear of texture coordinates");
        }
        // The extension's angle is anticlockwise on the image, where V points down.
        *document.extension(&mut info, "KHR_texture_transform") =
            json!({ "offset": offset, "rotation": -angle, "scale": scale });
    }
    info
}

fn sampler_json(sampler: Sampler) -> Value {
    // glTF uses OpenGL's codes for filters and wrap modes.
    const NEAREST: u32 = 9728;
    const LINEAR: u32 = 9729;
    const LINEAR_MIPMAP_LINEAR: u32 = 9987;
    const REPEAT: u32 = 10497;
    const CLAMP_TO_EDGE: u32 = 33071;
    const MIRRORED_REPEAT: u32 = 33648;
    let [wrap_s, wrap_t] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => REPEAT,
        Wrap::Clamp => CLAMP_TO_EDGE,
        Wrap::Mirror => MIRRORED_REPEAT,
    });
    json!({
        "magFilter": if sampler.nearest { NEAREST } else { LINEAR },
        "minFilter": LINEAR_MIPMAP_LINEAR,
        "wrapS": wrap_s,
        "wrapT": wrap_t,
    })
}
