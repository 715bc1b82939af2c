//! Derives a texture's bake parameters from the material slot that uses it.

use cookhouse_bake::texture::{Convention, TextureParams, Usage};
use cookhouse_formats::scene::{AlphaMode, Channel, Material, Slot};
use cookhouse_importers::is_named_like_normal_map;
use cookhouse_settings::{NormalConvention, TextureRole, TextureSettings};

use super::record::{ImageOrigin, ModelRecord};

pub(crate) fn texture_params(
    record: &ModelRecord,
    material_index: usize,
    slot: Slot,
    settings: &TextureSettings,
) -> TextureParams {
    let material = &record.materials[material_index];
    let texture = &material.textures[&slot];
    let (image_name, _) = &record.images[texture.texture as usize];
    let cutoff = alpha_cutoff(material, slot, settings);
    let mut params = TextureParams::new(usage(material, slot, settings.role), cutoff, settings);
    params.nearest = texture.sampler.nearest;
    params.convention = normal_convention(record, material_index, slot, settings.normal_convention);
    params.bump = (texture.channel == Channel::Bump).then_some(settings.bump);
    params.named_as_normals = params.bump.is_some() && is_named_like_normal_map(image_name);
    // glTF requires that an image's own colour space be ignored.
    params.apply_profile &= !record.is_explicit;
    match record.embedded_sizes.get(&texture.texture) {
        Some(&size) => params.without_idle_cap(size),
        None => params,
    }
}

fn usage(material: &Material, slot: Slot, role: TextureRole) -> Usage {
    let channel = material.textures[&slot].channel;
    match slot {
        Slot::BaseColor => Usage::Color {
            alpha: material.alpha != AlphaMode::Opaque && channel != Channel::Rgb,
        },
        Slot::Emissive => match role {
            TextureRole::Hdr => Usage::Hdr,
            TextureRole::Color => Usage::Color { alpha: false },
            _ => Usage::ColorOrHdr { alpha: false },
        },
        Slot::SpecularColor | Slot::SheenColor | Slot::ScatteringColor => {
            Usage::Color { alpha: false }
        }
        Slot::Normal | Slot::ClearcoatNormal | Slot::AnisotropyDirection => Usage::Normal,
        _ => Usage::Mask(channel),
    }
}

/// The alpha-test threshold whose coverage the texture's mips preserve.
fn alpha_cutoff(material: &Material, slot: Slot, settings: &TextureSettings) -> Option<f32> {
    if !matches!(slot, Slot::BaseColor | Slot::Opacity) {
        return None;
    }
    // The material's factor multiplies the image before the cutoff applies.
    let material_cutoff = match material.alpha {
        AlphaMode::Mask(cutoff) => Some(cutoff / material.base_color[3]),
        _ => None,
    };
    settings.alpha_cutoff.or(material_cutoff)
}

/// Decides which way a normal map's green channel points, from the settings, the image's name and
/// the model.
fn normal_convention(
    record: &ModelRecord,
    material: usize,
    slot: Slot,
    setting: NormalConvention,
) -> Convention {
    if !matches!(slot, Slot::Normal | Slot::ClearcoatNormal) {
        return Convention::OpenGl;
    }
    let texture = &record.materials[material].textures[&slot];
    // Exporters make up for a DirectX map by reversing the tangents or by mirroring the texture
    // coordinates. Inverting the map's green as well would undo that.
    let is_compensated = record.reversed_tangents.contains(&(material as u32))
        || texture.transform.matrix2.determinant() < 0.0;
    // The empty name keeps a suffix such as `_dx` from being taken as evidence.
    if is_compensated {
        return Convention::of(setting, "", Convention::OpenGl);
    }
    let name = match &record.images[texture.texture as usize] {
        (_, ImageOrigin::File(reference)) => reference,
        (name, ImageOrigin::Embedded(_)) => name,
    };
    let fallback = if record.is_explicit {
        Convention::SpecifiedOpenGl
    } else {
        Convention::Unknown
    };
    Convention::of(setting, name, fallback)
}
