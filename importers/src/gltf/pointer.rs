//! Parses the JSON pointers of `KHR_animation_pointer`.

use cookhouse_formats::animation::{CameraValue, LightValue, MaterialValue};
use cookhouse_formats::scene::Slot;

use super::schema::Target;

/// What an animation channel drives. The indices are the file's.
pub(super) enum Pointer<'a> {
    /// A node, and a core animation path such as `rotation`.
    Node(usize, &'a str),
    /// One weight of a node's morph targets.
    MorphWeight {
        node: usize,
        morph: u32,
    },
    /// A material. One glTF texture can fill two slots, so its transform can be two values.
    Material(usize, Vec<MaterialValue>),
    Light(usize, LightValue),
    Camera(usize, CameraValue),
}

impl<'a> Pointer<'a> {
    /// Returns what `target` names, or `None` if that cannot be animated.
    pub(super) fn of(target: &'a Target) -> Option<Self> {
        if let Some(node) = target.node {
            return Some(Self::Node(node, &target.path));
        }
        let pointer = &target.extensions.animation_pointer.pointer;
        if let Some((node, path)) = split_item(pointer, "/nodes/") {
            return match path.split_once('/') {
                None if path == "matrix" => None,
                None => Some(Self::Node(node, path)),
                Some(("weights", morph)) => Some(Self::MorphWeight {
                    node,
                    morph: morph.parse().ok()?,
                }),
                Some(_) => None,
            };
        }
        if let Some((material, path)) = split_item(pointer, "/materials/") {
            return Some(Self::Material(material, material_values(path)?));
        }
        if let Some((camera, path)) = split_item(pointer, "/cameras/") {
            return Some(Self::Camera(camera, camera_value(path)?));
        }
        let (light, path) = split_item(pointer, "/extensions/KHR_lights_punctual/lights/")?;
        Some(Self::Light(light, light_value(path)?))
    }
}

/// Splits a pointer into an item of `array` into that item's index and the path within it.
fn split_item<'a>(pointer: &'a str, array: &str) -> Option<(usize, &'a str)> {
    let (index, path) = pointer.strip_prefix(array)?.split_once('/')?;
    Some((index.parse().ok()?, path))
}

fn light_value(path: &str) -> Option<LightValue> {
    Some(match path {
        "color" => LightValue::Color,
        "intensity" => LightValue::Intensity,
        "range" => LightValue::Range,
        "spot/innerConeAngle" => LightValue::InnerAngle,
        "spot/outerConeAngle" => LightValue::OuterAngle,
        _ => return None,
    })
}

fn camera_value(path: &str) -> Option<CameraValue> {
    Some(match path {
        "perspective/yfov" => CameraValue::FieldOfView,
        "orthographic/ymag" => CameraValue::Height,
        "perspective/znear" | "orthographic/znear" => CameraValue::Near,
        "perspective/zfar" | "orthographic/zfar" => CameraValue::Far,
        _ => return None,
    })
}

fn material_values(path: &str) -> Option<Vec<MaterialValue>> {
    // The names of a material's properties are unique, whichever object they are in.
    let path = match path.strip_prefix("extensions/KHR_materials_") {
        Some(in_extension) => in_extension.split_once('/')?.1,
        None => path.strip_prefix("pbrMetallicRoughness/").unwrap_or(path),
    };
    let Some((texture, part)) = path.split_once("/extensions/KHR_texture_transform/") else {
        return Some(vec![material_factor(path)?]);
    };
    let value = match part {
        "scale" => MaterialValue::TextureScale,
        "rotation" => MaterialValue::TextureRotation,
        "offset" => MaterialValue::TextureOffset,
        _ => return None,
    };
    Some(texture_slots(texture)?.iter().copied().map(value).collect())
}

fn material_factor(path: &str) -> Option<MaterialValue> {
    Some(match path {
        "baseColorFactor" => MaterialValue::BaseColor,
        "metallicFactor" => MaterialValue::Metallic,
        "roughnessFactor" => MaterialValue::Roughness,
        "emissiveFactor" => MaterialValue::EmissiveColor,
        "emissiveStrength" => MaterialValue::EmissiveStrength,
        "alphaCutoff" => MaterialValue::AlphaCutoff,
        "normalTexture/scale" => MaterialValue::NormalScale,
        "occlusionTexture/strength" => MaterialValue::OcclusionStrength,
        "ior" => MaterialValue::Ior,
        "specularFactor" => MaterialValue::Specular,
        "specularColorFactor" => MaterialValue::SpecularColor,
        "transmissionFactor" => MaterialValue::Transmission,
        "thicknessFactor" => MaterialValue::Thickness,
        "attenuationDistance" => MaterialValue::AttenuationDistance,
        "attenuationColor" => MaterialValue::AttenuationColor,
        "clearcoatFactor" => MaterialValue::Clearcoat,
        "clearcoatRoughnessFactor" => MaterialValue::ClearcoatRoughness,
        "clearcoatNormalTexture/scale" => MaterialValue::ClearcoatNormalScale,
        "sheenColorFactor" => MaterialValue::SheenColor,
        "sheenRoughnessFactor" => MaterialValue::SheenRoughness,
        "anisotropyStrength" => MaterialValue::Anisotropy,
        "anisotropyRotation" => MaterialValue::AnisotropyRotation,
        "iridescenceFactor" => MaterialValue::Iridescence,
        "iridescenceIor" => MaterialValue::IridescenceIor,
        "iridescenceThicknessMinimum" => MaterialValue::IridescenceMinThickness,
        "iridescenceThicknessMaximum" => MaterialValue::IridescenceMaxThickness,
        "diffuseTransmissionFactor" => MaterialValue::Scattering,
        "diffuseTransmissionColorFactor" => MaterialValue::ScatteringColor,
        _ => return None,
    })
}

/// The slots that a material's texture of this name fills.
fn texture_slots(name: &str) -> Option<&'static [Slot]> {
    Some(match name {
        "baseColorTexture" => &[Slot::BaseColor],
        "metallicRoughnessTexture" => &[Slot::Roughness, Slot::Metallic],
        "normalTexture" => &[Slot::Normal],
        "occlusionTexture" => &[Slot::Occlusion],
        "emissiveTexture" => &[Slot::Emissive],
        "specularTexture" => &[Slot::Specular],
        "specularColorTexture" => &[Slot::SpecularColor],
        "transmissionTexture" => &[Slot::Transmission],
        "thicknessTexture" => &[Slot::Thickness],
        "clearcoatTexture" => &[Slot::Clearcoat],
        "clearcoatRoughnessTexture" => &[Slot::ClearcoatRoughness],
        "clearcoatNormalTexture" => &[Slot::ClearcoatNormal],
        "sheenColorTexture" => &[Slot::SheenColor],
        "sheenRoughnessTexture" => &[Slot::SheenRoughness],
        "anisotropyTexture" => &[Slot::Anisotropy, Slot::AnisotropyDirection],
        "iridescenceTexture" => &[Slot::Iridescence],
        "iridescenceThicknessTexture" => &[Slot::IridescenceThickness],
        "diffuseTransmissionTexture" => &[Slot::Scattering],
        "diffuseTransmissionColorTexture" => &[Slot::ScatteringColor],
        _ => return None,
    })
}
