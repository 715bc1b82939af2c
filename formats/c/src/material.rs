//! Materials.

use std::ffi::c_char;

use cookhouse_formats::pack::{AssetKind, read_material};
use cookhouse_formats::scene::{AlphaMode, Material};

use crate::asset::asset_of_kind;
use crate::error::{Fallible, required};
use crate::library::CookhouseLibrary;
use crate::result::{Arena, new_result};
use crate::slot::CookhouseTextureUse;

/// How a material's opacity is used.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CookhouseAlphaMode {
    /// Opacity is ignored.
    Opaque,
    /// The surface is cut away where opacity is below `alpha_cutoff`.
    Mask,
    /// The surface is translucent.
    Blend,
}

/// A metallic-roughness material, with the layers of glTF's extensions. Colours are linear.
#[repr(C)]
pub struct CookhouseMaterial {
    /// What the source calls it, which may be empty.
    pub name: *const c_char,
    /// The albedo of a dielectric or the reflectance of a metal, and the opacity.
    pub base_color: [f32; 4],
    /// 0 for a dielectric, and 1 for a metal.
    pub metallic: f32,
    /// The perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// The roughness where the roughness map is 0. `roughness` applies where it is 1.
    pub min_roughness: f32,
    /// The emitted radiance in nits.
    pub emissive: [f32; 3],
    /// Scales the slopes in the normal map.
    pub normal_scale: f32,
    /// How much of the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// How the opacity is used.
    pub alpha_mode: CookhouseAlphaMode,
    /// A mask's threshold.
    pub alpha_cutoff: f32,
    /// Scales a dielectric's specular reflection.
    pub specular: f32,
    /// Tints a dielectric's reflectance at normal incidence.
    pub specular_color: [f32; 3],
    /// The index of refraction. 0 stands for infinity.
    pub ior: f32,
    /// The fraction of the unreflected light that passes through.
    pub transmission: f32,
    /// The thickness in the mesh's units, where 0 is a thin wall.
    pub thickness: f32,
    /// The metres after which white light has become `attenuation_color`. It may be infinite.
    pub attenuation_distance: f32,
    /// The colour that the medium leaves.
    pub attenuation_color: [f32; 3],
    /// The strength of the clear coat.
    pub clearcoat: f32,
    /// The clear coat's perceptual roughness.
    pub clearcoat_roughness: f32,
    /// Scales the slopes in the clear coat's normal map.
    pub clearcoat_normal_scale: f32,
    /// The colour of the sheen. Black turns it off.
    pub sheen_color: [f32; 3],
    /// The sheen's perceptual roughness.
    pub sheen_roughness: f32,
    /// The strength of the anisotropy.
    pub anisotropy: f32,
    /// The anisotropy's direction, in radians from the tangent towards the bitangent.
    pub anisotropy_rotation: f32,
    /// The strength of the thin film.
    pub iridescence: f32,
    /// The film's index of refraction.
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres where its map is 0 and 1. Without a map it is the second.
    pub iridescence_thickness: [f32; 2],
    /// The fraction of the diffuse light that leaves by the far side.
    pub scattering: f32,
    /// The three components of that light's colour, or null if it has the base colour.
    pub scattering_color: *const f32,
    /// Whether back faces are drawn.
    pub is_double_sided: bool,
    /// Whether the base colour is shown without any lighting.
    pub is_unlit: bool,
    /// Whether each triangle is lit by the normal of its plane.
    pub is_flat_shaded: bool,
    /// Whether the mesh's vertex colours are ignored.
    pub ignores_vertex_colors: bool,
    /// The textures, in the order of their slots.
    pub textures: *const CookhouseTextureUse,
    /// The length of that array.
    pub texture_count: usize,
}

/// Reads and verifies a material by itself. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_read_material(
    library: Option<&CookhouseLibrary>,
    id: u64,
) -> *const CookhouseMaterial {
    new_result(|arena| {
        let CookhouseLibrary(library) = required(library, "library")?;
        let asset = asset_of_kind(library, id, &[AssetKind::Material])?;
        let (material, _) = library.read(&asset, read_material)?;
        let texture_id = |index| Ok(library.used_by(&asset, index, &[AssetKind::Texture])?.id.0);
        CookhouseMaterial::new(&material, texture_id, arena)
    })
}

impl CookhouseMaterial {
    /// `texture_id` turns one of the material's texture indices into an asset's id.
    pub(crate) fn new(
        material: &Material,
        texture_id: impl Fn(u32) -> Fallible<u64>,
        arena: &mut Arena,
    ) -> Fallible<Self> {
        let mut textures = Vec::new();
        for (&slot, texture_use) in &material.textures {
            let texture = texture_id(texture_use.texture)?;
            textures.push(CookhouseTextureUse::new(slot, texture_use, texture)?);
        }
        let (alpha_mode, alpha_cutoff) = match material.alpha {
            AlphaMode::Opaque => (CookhouseAlphaMode::Opaque, 0.0),
            AlphaMode::Mask(cutoff) => (CookhouseAlphaMode::Mask, cutoff),
            AlphaMode::Blend => (CookhouseAlphaMode::Blend, 0.0),
        };
        let volume = material.volume;
        Ok(Self {
            name: arena.text(&material.name),
            base_color: material.base_color,
            metallic: material.metallic,
            roughness: material.roughness,
            min_roughness: material.min_roughness,
            emissive: material.emissive,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            alpha_mode,
            alpha_cutoff,
            specular: material.specular,
            specular_color: material.specular_color,
            ior: material.ior,
            transmission: material.transmission,
            thickness: volume.thickness,
            attenuation_distance: volume.attenuation_distance.unwrap_or(f32::INFINITY),
            attenuation_color: volume.attenuation_color,
            clearcoat: material.clearcoat.strength,
            clearcoat_roughness: material.clearcoat.roughness,
            clearcoat_normal_scale: material.clearcoat.normal_scale,
            sheen_color: material.sheen.color,
            sheen_roughness: material.sheen.roughness,
            anisotropy: material.anisotropy.strength,
            anisotropy_rotation: material.anisotropy.rotation,
            iridescence: material.iridescence.strength,
            iridescence_ior: material.iridescence.ior,
            iridescence_thickness: material.iridescence.thickness,
            scattering: material.scattering,
            scattering_color: arena.optional(material.scattering_color).cast(),
            is_double_sided: material.double_sided,
            is_unlit: material.unlit,
            is_flat_shaded: material.flat_shaded,
            ignores_vertex_colors: material.ignores_vertex_colors,
            texture_count: textures.len(),
            textures: arena.array(textures),
        })
    }
}
