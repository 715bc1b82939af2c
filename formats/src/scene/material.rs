//! Metallic-roughness materials, as glTF defines them.

use std::collections::BTreeMap;

use glam::{Affine2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Anisotropy, Clearcoat, Finish, Iridescence, Overlay, Sheen, Volume};
use crate::container::is_default;

/// A surface. Each texture multiplies its factor; colours are linear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Material {
    /// The name, which need not be unique and may be empty.
    pub name: String,
    /// Albedo of a dielectric or reflectance of a metal, and opacity.
    pub base_color: [f32; 4],
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness from 0 to 1; GGX's alpha is its square.
    pub roughness: f32,
    /// The roughness where the roughness map is 0. `roughness` applies where it is 1.
    pub min_roughness: f32,
    /// Scales a dielectric's specular reflection: 0 is matte, 1 is physical.
    pub specular: f32,
    /// Tints a dielectric's reflectance at normal incidence.
    pub specular_color: [f32; 3],
    /// The index of refraction. 0 stands for infinity, which makes `specular_color` the reflectance itself.
    pub ior: f32,
    /// The fraction of the unreflected light that passes through, from 0 to 1.
    pub transmission: f32,
    /// The medium that transmitted light passes through.
    #[serde(skip_serializing_if = "is_default")]
    pub volume: Volume,
    /// The clear coat layer.
    #[serde(skip_serializing_if = "is_default")]
    pub clearcoat: Clearcoat,
    /// The sheen of fibres, as on cloth.
    #[serde(skip_serializing_if = "is_default")]
    pub sheen: Sheen,
    /// The anisotropy, which stretches highlights.
    #[serde(skip_serializing_if = "is_default")]
    pub anisotropy: Anisotropy,
    /// The thin-film iridescence layer.
    #[serde(skip_serializing_if = "is_default")]
    pub iridescence: Iridescence,
    /// The fraction of the diffuse light that leaves by the far side, as through a leaf, from 0 to
    /// 1.
    #[serde(skip_serializing_if = "is_default")]
    pub scattering: f32,
    /// The colour of the light that leaves by the far side. If absent, it is the base colour.
    #[serde(skip_serializing_if = "is_default")]
    pub scattering_color: Option<[f32; 3]>,
    /// The overlays that are painted over the material, in order. There are at most
    /// [`Overlay::MAX_PER_MATERIAL`].
    #[serde(skip_serializing_if = "is_default")]
    pub overlays: Vec<Overlay>,
    /// The features that only a scene file can add: subsurface scattering, hair, parallax relief
    /// and a material graph.
    #[serde(skip_serializing_if = "is_default")]
    pub finish: Finish,
    /// Whether the scene has lights that represent this material's emission. If so, the emission
    /// itself does not light other surfaces.
    #[serde(skip_serializing_if = "is_default")]
    pub has_lights: bool,
    /// The mean values of its textures, if probe volumes need them.
    #[serde(skip_serializing_if = "is_default")]
    pub means: Option<MeanTexels>,
    /// Whether the base colour is shown without any lighting.
    pub unlit: bool,
    /// Emitted radiance in nits.
    pub emissive: [f32; 3],
    /// Scales the slopes in the normal map.
    pub normal_scale: f32,
    /// How much of the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// How the material's opacity is used.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Each triangle is lit by the normal of its own plane, and not by those of its vertices.
    #[serde(skip_serializing_if = "is_default")]
    pub flat_shaded: bool,
    /// The mesh's vertex colours neither tint nor fade it.
    #[serde(skip_serializing_if = "is_default")]
    pub ignores_vertex_colors: bool,
    /// This is 1 for a surface that lies just above the ground, as a road marking does, and one more
    /// for each such surface between it and the ground. The surface is drawn with that many times
    /// the depth bias that covers the error of a level of detail.
    #[serde(skip_serializing_if = "is_default")]
    pub marking_level: u8,
    /// If its model's clips animate it, the number by which their
    /// [targets](crate::animation::ParameterTarget) name it.
    #[serde(skip_serializing_if = "is_default")]
    pub animation_id: Option<u32>,
    /// The textures, by slot.
    pub textures: BTreeMap<Slot, TextureUse>,
}

impl Default for Material {
    /// A plain light grey, for the surfaces of an FBX or OBJ file that have no material.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: [0.6, 0.6, 0.6, 1.0],
            metallic: 0.0,
            roughness: 0.5,
            min_roughness: 0.0,
            specular: 1.0,
            specular_color: [1.0; 3],
            ior: 1.5,
            transmission: 0.0,
            volume: Volume::default(),
            clearcoat: Clearcoat::default(),
            sheen: Sheen::default(),
            anisotropy: Anisotropy::default(),
            iridescence: Iridescence::default(),
            scattering: 0.0,
            scattering_color: None,
            overlays: Vec::new(),
            finish: Finish::default(),
            has_lights: false,
            means: None,
            unlit: false,
            emissive: [0.0; 3],
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            flat_shaded: false,
            ignores_vertex_colors: false,
            marking_level: 0,
            animation_id: None,
            textures: BTreeMap::new(),
        }
    }
}

impl Material {
    /// The magenta placeholder colour of a material whose definition or colour map is missing.
    pub const MISSING: [f32; 3] = [1.0, 0.0, 1.0];

    /// Every image of the overlays and the finish.
    pub fn images_mut(&mut self) -> Vec<&mut u32> {
        let mut images = Vec::new();
        for overlay in &mut self.overlays {
            images.extend(&mut overlay.map);
            images.extend(&mut overlay.mask);
        }
        if let Some(hair) = &mut self.finish.hair {
            images.extend(&mut hair.identity);
        }
        if let Some(relief) = &mut self.finish.relief {
            images.push(&mut relief.map);
        }
        images
    }

    /// The set of texture coordinates that a mesh's tangents must follow, if the material needs any.
    pub fn tangent_uv_set(&self) -> Option<u8> {
        let slots = [
            Slot::Normal,
            Slot::ClearcoatNormal,
            Slot::AnisotropyDirection,
        ];
        let mapped = slots
            .iter()
            .find_map(|slot| self.textures.get(slot))
            .map(|texture| texture.uv_set);
        if mapped.is_none() && self.anisotropy.strength > 0.0 {
            return Some(0);
        }
        mapped
    }
}

/// The means of a material's textures, which multiply its factors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeanTexels {
    /// Linear colour and opacity.
    pub base_color: Vec4,
    /// The emitted colour, which is linear.
    pub emissive: Vec3,
}

/// How a material's opacity is used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum AlphaMode {
    /// Opacity is ignored.
    Opaque,
    /// The surface is cut away where opacity is below this value.
    Mask(f32),
    /// The surface is translucent.
    Blend,
}

/// The material input that a texture drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Slot {
    /// sRGB colour, with opacity in alpha.
    BaseColor,
    /// Tangent-space normals, with green pointing up the image.
    Normal,
    /// The roughness, in one channel.
    Roughness,
    /// The metallic factor, in one channel.
    Metallic,
    /// One channel; it dims light from the environment.
    Occlusion,
    /// The emitted colour, in sRGB.
    Emissive,
    /// One channel, for sources that keep opacity apart from colour.
    Opacity,
    /// The specular strength, in one channel.
    Specular,
    /// The specular colour, in sRGB.
    SpecularColor,
    /// The transmission, in one channel.
    Transmission,
    /// One channel, for [`Volume::thickness`].
    Thickness,
    /// The clear coat's strength, in one channel.
    Clearcoat,
    /// The clear coat's roughness, in one channel.
    ClearcoatRoughness,
    /// The clear coat's normals, in tangent space.
    ClearcoatNormal,
    /// The sheen's colour, in sRGB.
    SheenColor,
    /// The sheen's roughness, in one channel.
    SheenRoughness,
    /// One channel, for [`Anisotropy::strength`].
    Anisotropy,
    /// A direction along the tangent and the bitangent, in red and green.
    AnisotropyDirection,
    /// The strength of iridescence, in one channel.
    Iridescence,
    /// One channel, which interpolates between the two values of [`Iridescence::thickness`].
    IridescenceThickness,
    /// One channel, for [`Material::scattering`].
    Scattering,
    /// sRGB colour, for [`Material::scattering_color`].
    ScatteringColor,
}

/// The channel of a source image that a one-channel slot reads. Once cooked, such a texture has
/// only a red channel.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[non_exhaustive]
pub enum Channel {
    /// The red channel, or the only channel of a grey image.
    #[default]
    Red,
    /// The green channel.
    Green,
    /// The blue channel.
    Blue,
    /// The alpha channel.
    Alpha,
    /// Alpha if any pixel is translucent, and red otherwise, as opacity maps use both conventions.
    Coverage,
    /// One minus the red channel, which turns glossiness into roughness.
    InverseRed,
    /// One minus the alpha channel, which turns glossiness into roughness.
    InverseAlpha,
    /// Red, green and blue, without alpha. This is for a base colour map whose alpha does not mean
    /// opacity.
    Rgb,
    /// A bump map in a normal slot. It is used unchanged if it contains normals, and otherwise its
    /// brightness is read as heights.
    Bump,
}

/// How texture coordinates outside the range 0 to 1 are treated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wrap {
    /// The image tiles.
    #[default]
    Repeat,
    /// The edge pixel repeats.
    Clamp,
    /// The image tiles, flipped each time.
    Mirror,
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Sampler {
    /// The wrap modes along U and V.
    pub wrap: [Wrap; 2],
    /// Whether magnification uses nearest-neighbour filtering.
    pub nearest: bool,
}

/// A texture in a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TextureUse {
    /// Index into a pack's textures, or into a source model's images.
    pub texture: u32,
    /// The channel, for one-channel slots.
    pub channel: Channel,
    /// Texture coordinate set, 0 or 1. The origin is the image's top left.
    pub uv_set: u8,
    /// Applied to the coordinates before the lookup.
    pub transform: Affine2,
    /// How the texture is wrapped and filtered.
    pub sampler: Sampler,
}

impl TextureUse {
    /// A repeating, untransformed use of the first coordinate set.
    pub fn new(texture: u32, channel: Channel) -> Self {
        Self {
            texture,
            channel,
            ..Self::default()
        }
    }
}
