//! Adds a model's materials and their textures.

use anyhow::Result;
use cookhouse_formats::pack::{ArtefactRef, AssetId, AssetKind, write_material};
use cookhouse_formats::scene::{Channel, Material, MeanTexels, Slot};
use glam::Vec4;

use super::assembler::{Assembler, Uses};
use super::small_mips::SmallMip;
use crate::build::asset_names::ModelNames;
use crate::build::planning::AssetName;

/// A material whose textures have been added. It can still be changed before it is added itself.
pub(super) struct TexturedMaterial {
    pub(super) material: Material,
    /// The artefact of each texture, by its use index.
    pub(super) textures: Vec<ArtefactRef>,
    uses: Uses,
    name: AssetName,
}

/// Adds the textures of a model's materials, and returns the materials in the model's order.
pub(super) fn add_textures(
    assembler: &mut Assembler,
    index: usize,
    names: &ModelNames,
) -> Vec<TexturedMaterial> {
    let model = &assembler.cooked.models[&index];
    let images = &model.record.images;

    let mut materials = Vec::new();
    for (material_index, source) in model.record.materials.iter().enumerate() {
        let mut textured = TexturedMaterial {
            material: source.clone(),
            textures: Vec::new(),
            uses: Uses::default(),
            name: names.materials[material_index].clone(),
        };
        textured.material.textures.clear();
        for (&slot, texture_use) in &source.textures {
            let Some(texture) = model.textures.get(&(material_index, slot)) else {
                show_missing(&mut textured.material, slot);
                continue;
            };
            let mut texture_use = *texture_use;
            let image = texture_use.texture as usize;
            let (label, _) = &images[image];
            let mut label = label.clone();
            // The bake has extracted the channel, so the material no longer selects one.
            let channel = std::mem::take(&mut texture_use.channel);
            if !matches!(channel, Channel::Red | Channel::Rgb | Channel::Bump) {
                label += &format!(".{slot:?}").to_lowercase();
            }
            let name = match &texture.file {
                Some(path) => assembler.plan.namer.name(path),
                None => names.images[image].clone(),
            };
            let name = name.with(&texture.qualifiers);
            let id = assembler.add_cooked(&name, AssetKind::Texture, &label, texture.key);
            texture_use.texture = textured.uses.index_of(id);
            // An index past the end means that no earlier slot of this material uses the texture.
            if texture_use.texture as usize == textured.textures.len() {
                textured
                    .textures
                    .push(assembler.cooked.artefacts.cooked(texture.key));
            }
            textured.material.textures.insert(slot, texture_use);
        }
        materials.push(textured);
    }
    materials
}

/// Changes a material whose image for `slot` is missing.
fn show_missing(material: &mut Material, slot: Slot) {
    match slot {
        Slot::BaseColor => material.base_color[..3].copy_from_slice(&Material::MISSING),
        // The factor alone would light up the whole surface.
        Slot::Emissive => material.emissive = [0.0; 3],
        _ => {}
    }
}

pub(super) fn add_material(
    assembler: &mut Assembler,
    mut textured: TexturedMaterial,
) -> Result<AssetId> {
    if assembler.plan.has_probe_volumes() && !textured.textures.is_empty() {
        textured.material.means = Some(mean_texels(assembler, &textured)?);
    }
    let TexturedMaterial {
        material,
        uses,
        name,
        ..
    } = textured;
    let artefact = write_material(&material);
    Ok(assembler.add_encoded(&name, AssetKind::Material, &material.name, uses, artefact))
}

/// The mean texel of each of a material's colour, opacity and emission maps, which probe volumes
/// use in place of the textures. A missing map counts as white.
fn mean_texels(assembler: &mut Assembler, textured: &TexturedMaterial) -> Result<MeanTexels> {
    let mut mean = |slot| match textured.material.textures.get(&slot) {
        Some(texture_use) => {
            let texture = &textured.textures[texture_use.texture as usize];
            assembler.mips.get(texture).map(SmallMip::mean)
        }
        None => Ok(Vec4::ONE),
    };
    Ok(MeanTexels {
        base_color: mean(Slot::BaseColor)? * Vec4::ONE.with_w(mean(Slot::Opacity)?.x),
        emissive: mean(Slot::Emissive)?.truncate(),
    })
}
