//! The values of materials, lights and cameras that a clip can animate.

use std::f32::consts::FRAC_PI_2;
use std::slice::from_mut;

use glam::{Mat2, Vec2, Vec4};
use serde::{Deserialize, Serialize};

use crate::scene::{AlphaMode, Camera, Light, LightKind, Material, Projection, Slot};

/// The least strength of an animated layer that decides how a mesh is cooked or sorted. The layer
/// is invisible at this strength, but it is never absent.
const FAINTEST_LAYER: f32 = 1e-6;

/// One value that a model's clips animate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// What the value belongs to.
    pub target: ParameterTarget,
    /// The value when no clip drives it. A value of under four components uses the first ones.
    pub rest: Vec4,
}

impl Parameter {
    /// Applies those of the sorted `parameters` that belong to `material`. `value_of` gives the
    /// value of the parameter at an index.
    pub fn apply_to_material(
        parameters: &[Self],
        value_of: impl Fn(usize) -> Vec4,
        material: &mut Material,
    ) {
        let Some(id) = material.animation_id else {
            return;
        };
        let least = ParameterTarget::Material(id, MaterialValue::BaseColor);
        let first = parameters.partition_point(|parameter| parameter.target < least);
        for (index, parameter) in parameters.iter().enumerate().skip(first) {
            match parameter.target {
                ParameterTarget::Material(owner, value) if owner == id => {
                    value.apply(value_of(index), material);
                }
                _ => break,
            }
        }
    }
}

/// A value of one of a model's materials, lights or cameras.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ParameterTarget {
    /// A value of the materials that have this [`Material::animation_id`].
    Material(u32, MaterialValue),
    /// A value of the light on this node, counted from the rig's first node.
    Light(u32, LightValue),
    /// A value of the camera on this node.
    Camera(u32, CameraValue),
}

impl ParameterTarget {
    /// The bone whose weight the value follows when poses are blended. Materials follow the first.
    pub fn bone(self) -> u32 {
        match self {
            Self::Material(..) => 0,
            Self::Light(node, _) | Self::Camera(node, _) => node,
        }
    }
}

/// A value of a [`Material`]. Most name one of its fields.
///
/// Some values make up one field together: the emission's colour and strength, and a texture's
/// scale, rotation and offset. A model lists all the values of such a group, and they are applied
/// in the order in which they are declared here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields of `Material` describe them")]
pub enum MaterialValue {
    BaseColor,
    Metallic,
    Roughness,
    EmissiveColor,
    EmissiveStrength,
    AlphaCutoff,
    NormalScale,
    OcclusionStrength,
    Ior,
    Specular,
    SpecularColor,
    Transmission,
    Thickness,
    AttenuationDistance,
    AttenuationColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormalScale,
    SheenColor,
    SheenRoughness,
    Anisotropy,
    AnisotropyRotation,
    Iridescence,
    IridescenceIor,
    IridescenceMinThickness,
    IridescenceMaxThickness,
    Scattering,
    ScatteringColor,
    TextureScale(Slot),
    /// Radians, anticlockwise on the image.
    TextureRotation(Slot),
    TextureOffset(Slot),
}

impl MaterialValue {
    /// The field that holds this value and nothing else, if the material has one.
    pub fn field(self, material: &mut Material) -> Option<&mut [f32]> {
        Some(match self {
            Self::BaseColor => &mut material.base_color,
            Self::Metallic => from_mut(&mut material.metallic),
            Self::Roughness => from_mut(&mut material.roughness),
            Self::AlphaCutoff => match &mut material.alpha {
                AlphaMode::Mask(cutoff) => from_mut(cutoff),
                AlphaMode::Opaque | AlphaMode::Blend => return None,
            },
            Self::NormalScale => from_mut(&mut material.normal_scale),
            Self::OcclusionStrength => from_mut(&mut material.occlusion_strength),
            Self::Ior => from_mut(&mut material.ior),
            Self::Specular => from_mut(&mut material.specular),
            Self::SpecularColor => &mut material.specular_color,
            Self::Transmission => from_mut(&mut material.transmission),
            Self::Thickness => from_mut(&mut material.volume.thickness),
            Self::AttenuationDistance => from_mut(material.volume.attenuation_distance.as_mut()?),
            Self::AttenuationColor => &mut material.volume.attenuation_color,
            Self::Clearcoat => from_mut(&mut material.clearcoat.strength),
            Self::ClearcoatRoughness => from_mut(&mut material.clearcoat.roughness),
            Self::ClearcoatNormalScale => from_mut(&mut material.clearcoat.normal_scale),
            Self::SheenColor => &mut material.sheen.color,
            Self::SheenRoughness => from_mut(&mut material.sheen.roughness),
            Self::Anisotropy => from_mut(&mut material.anisotropy.strength),
            Self::AnisotropyRotation => from_mut(&mut material.anisotropy.rotation),
            Self::Iridescence => from_mut(&mut material.iridescence.strength),
            Self::IridescenceIor => from_mut(&mut material.iridescence.ior),
            Self::IridescenceMinThickness => from_mut(&mut material.iridescence.thickness[0]),
            Self::IridescenceMaxThickness => from_mut(&mut material.iridescence.thickness[1]),
            Self::Scattering => from_mut(&mut material.scattering),
            Self::ScatteringColor => material.scattering_color.as_mut()?,
            Self::EmissiveColor
            | Self::EmissiveStrength
            | Self::TextureScale(_)
            | Self::TextureRotation(_)
            | Self::TextureOffset(_) => return None,
        })
    }

    /// The least and the greatest valid value. A spline may overshoot them between its keys.
    fn range(self) -> [f32; 2] {
        match self {
            Self::NormalScale
            | Self::ClearcoatNormalScale
            | Self::AnisotropyRotation
            | Self::TextureScale(_)
            | Self::TextureRotation(_)
            | Self::TextureOffset(_) => [f32::MIN, f32::MAX],
            Self::EmissiveColor
            | Self::EmissiveStrength
            | Self::AlphaCutoff
            | Self::SpecularColor
            | Self::Thickness
            | Self::AttenuationDistance
            | Self::IridescenceMinThickness
            | Self::IridescenceMaxThickness => [0.0, f32::MAX],
            Self::Ior | Self::IridescenceIor => [1.0, f32::MAX],
            Self::Transmission | Self::Anisotropy => [FAINTEST_LAYER, 1.0],
            _ => [0.0, 1.0],
        }
    }

    /// Sets the value in `material`, after clamping it to its range.
    pub fn apply(self, value: Vec4, material: &mut Material) {
        let [min, max] = self.range();
        let value = value.clamp(Vec4::splat(min), Vec4::splat(max));
        let pair = Vec2::new(value.x, value.y);
        match self {
            Self::EmissiveColor => material.emissive = value.truncate().into(),
            Self::EmissiveStrength => {
                material.emissive = material.emissive.map(|channel| channel * value.x);
            }
            Self::TextureScale(slot) | Self::TextureRotation(slot) | Self::TextureOffset(slot) => {
                let Some(texture) = material.textures.get_mut(&slot) else {
                    return;
                };
                let transform = &mut texture.transform;
                match self {
                    Self::TextureScale(_) => transform.matrix2 = Mat2::from_diagonal(pair),
                    // V points down the image, so an anticlockwise turn is a negative angle.
                    Self::TextureRotation(_) => {
                        transform.matrix2 = Mat2::from_angle(-value.x) * transform.matrix2;
                    }
                    _ => transform.translation = pair,
                }
            }
            _ => {
                if let Some(field) = self.field(material) {
                    set(field, value);
                }
            }
        }
    }
}

/// A value of a [`Light`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LightValue {
    /// [`Light::color`].
    Color,
    /// [`Light::intensity`].
    Intensity,
    /// [`Light::range`].
    Range,
    /// The angle at which a spot light ends.
    OuterAngle,
    /// The angle at which a spot light starts to fade.
    InnerAngle,
}

impl LightValue {
    /// The field that holds this value, if the light has one.
    pub fn field(self, light: &mut Light) -> Option<&mut [f32]> {
        Some(match (self, &mut light.kind) {
            (Self::Color, _) => &mut light.color,
            (Self::Intensity, _) => from_mut(&mut light.intensity),
            (Self::Range, _) => from_mut(light.range.as_mut()?),
            (Self::OuterAngle, LightKind::Spot { outer, .. }) => from_mut(outer),
            (Self::InnerAngle, LightKind::Spot { inner, .. }) => from_mut(inner),
            _ => return None,
        })
    }

    /// Sets the value in `light`, after clamping it to its range.
    pub fn apply(self, value: Vec4, light: &mut Light) {
        let min = if self == Self::Range { 1e-6 } else { 0.0 };
        if let Some(field) = self.field(light) {
            set(field, value.max(Vec4::splat(min)));
        }
        if let LightKind::Spot { inner, outer } = &mut light.kind {
            *outer = outer.min(FRAC_PI_2);
            *inner = inner.min(*outer);
        }
    }
}

/// A value of a [`Camera`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CameraValue {
    /// The vertical field of view of a perspective camera.
    FieldOfView,
    /// The height that an orthographic camera shows.
    Height,
    /// [`Camera::near`].
    Near,
    /// [`Camera::far`].
    Far,
}

impl CameraValue {
    /// The field that holds this value, if the camera has one.
    pub fn field(self, camera: &mut Camera) -> Option<&mut [f32]> {
        Some(from_mut(match (self, &mut camera.projection) {
            (Self::FieldOfView, Projection::Perspective { fov_y }) => fov_y,
            (Self::Height, Projection::Orthographic { height }) => height,
            (Self::Near, _) => &mut camera.near,
            (Self::Far, _) => camera.far.as_mut()?,
            _ => return None,
        }))
    }

    /// Sets the value in `camera`. Check the camera once all its values are set.
    pub fn apply(self, value: Vec4, camera: &mut Camera) {
        if let Some(field) = self.field(camera) {
            set(field, value);
        }
    }
}

fn set(field: &mut [f32], value: Vec4) {
    field.copy_from_slice(&value.to_array()[..field.len()]);
}
