//! What the cache keeps of an imported model: its structure, with bulk data named by content.
//!
//! A step that it shares with any other model is thus cooked once, and editing a material rebuilds no mesh.

use std::collections::{BTreeMap, BTreeSet};

use cookhouse_bake::mesh::{Contacts, MeshParams};
use cookhouse_bake::opacity;
use cookhouse_bake::texture::{self, TextureParams, Usage};
use cookhouse_cache::KeyBuilder;
use cookhouse_formats::ContentHash;
use cookhouse_formats::animation::{Deformation, Skeleton, Skin};
use cookhouse_formats::mesh::max_scale;
use cookhouse_formats::pack::Guess;
use cookhouse_formats::scene::{
    AlphaMode, Channel, Material, MeshUse, Node, Slot, world_transforms,
};
use cookhouse_formats::settings::{MaterialSettings, MeshSettings, TextureRole, TextureSettings};
use cookhouse_importers::{Collider, Format, ImageSource, Mesh, Model};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::guesses::{self, Evidence, ImageAnalysis, OPACITY_SLOTS, channel_to_examine};
use super::normal_maps;
use super::task::HashedSkeleton;

/// Rises when [`ModelRecord`], or a type in it, changes.
pub(super) const VERSION: u32 = 6;

/// The lists are those of [`Model`].
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ModelRecord {
    pub(super) nodes: Vec<Node>,
    pub(super) materials: Vec<Material>,
    pub(super) skins: Vec<Skin>,
    /// Without its roles, which settings shape.
    skeleton: Option<Skeleton>,
    pub(super) colliders: Vec<Collider>,
    /// See [`normal_maps::reversed_tangents`].
    pub(super) reversed_tangents: BTreeSet<u32>,
    pub(super) meshes: Vec<(String, ContentHash)>,
    /// One for each mesh.
    contacts: Vec<Contacts>,
    pub(super) deformables: Vec<(String, ContentHash)>,
    pub(super) clips: Vec<(String, ContentHash)>,
    pub(super) images: Vec<(String, ImageOrigin)>,
    pub(super) warnings: Vec<String>,
    /// The importer's, and those of the materials that have been settled.
    pub(super) guesses: Vec<Guess>,
    /// See [`Evidence`].
    pub(super) is_explicit: bool,
    has_opaque_material: bool,
    vertex_colored_materials: BTreeSet<u32>,
    /// What was seen in the embedded images that bear on opacity, by image and channel.
    findings: BTreeMap<(u32, Channel), ImageAnalysis>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum ImageOrigin {
    File(String),
    Embedded(ContentHash),
}

impl ModelRecord {
    pub(super) fn of(model: &Model, format: Format, settings: &MaterialSettings) -> Self {
        let is_explicit = format == Format::Gltf;
        let origin = |source: &ImageSource| match source {
            ImageSource::File(reference) => ImageOrigin::File(reference.clone()),
            ImageSource::Embedded(bytes) => ImageOrigin::Embedded(ContentHash::of(bytes)),
        };
        Self {
            nodes: model.nodes.clone(),
            materials: model.materials.clone(),
            skins: model.skins.clone(),
            skeleton: cookhouse_bake::clip::skeleton(model),
            colliders: model.colliders.clone(),
            reversed_tangents: normal_maps::reversed_tangents(model),
            meshes: model
                .meshes
                .iter()
                .map(|mesh| named_content(mesh, None))
                .collect(),
            contacts: Contacts::between_meshes(model),
            deformables: model
                .deformables
                .iter()
                .map(|(mesh, moves)| named_content(mesh, Some(moves)))
                .collect(),
            clips: model
                .clips
                .iter()
                .map(|(name, clip)| (name.clone(), ContentHash::of(&clip.write())))
                .collect(),
            images: model
                .images
                .iter()
                .map(|image| (image.name.clone(), origin(&image.source)))
                .collect(),
            warnings: model.warnings.clone(),
            guesses: model.guesses.clone(),
            is_explicit,
            has_opaque_material: model
                .materials
                .iter()
                .any(|material| material.base_color[3] == 1.0),
            vertex_colored_materials: vertex_colored_materials(model),
            findings: if is_explicit {
                BTreeMap::new()
            } else {
                examine_embedded(model, settings)
            },
        }
    }

    /// Whether a material's colour or opacity is in an image file, and neither is in an embedded image. The others
    /// are settled with the import, which has to list their textures' steps.
    pub(super) fn depends_on_image_files(&self, material: usize) -> bool {
        let textures = OPACITY_SLOTS
            .iter()
            .filter_map(|slot| self.materials[material].textures.get(slot));
        let mut origins = textures
            .map(|texture| &self.images[texture.texture as usize].1)
            .peekable();
        origins.peek().is_some() && origins.all(|origin| matches!(origin, ImageOrigin::File(_)))
    }

    /// Settles the materials that wait for no image file.
    pub(super) fn resolve_embedded_materials(&mut self, settings: &MaterialSettings) {
        for index in 0..self.materials.len() {
            if !self.depends_on_image_files(index) {
                let material = &self.materials[index];
                let findings = OPACITY_SLOTS.map(|slot| {
                    let image = material.textures.get(&slot)?.texture;
                    self.findings
                        .get(&(image, channel_to_examine(material, slot, settings)))
                        .copied()
                });
                self.settle(index, findings, settings);
            }
        }
    }

    /// `findings` are as in [`Evidence`].
    pub(super) fn settle(
        &mut self,
        material: usize,
        findings: [Option<ImageAnalysis>; 2],
        settings: &MaterialSettings,
    ) {
        let evidence = Evidence {
            is_explicit: self.is_explicit,
            has_vertex_colors: self.vertex_colored_materials.contains(&(material as u32)),
            model_has_opaque_material: self.has_opaque_material,
            findings,
        };
        self.guesses.extend(guesses::settle(
            &mut self.materials[material],
            evidence,
            settings,
        ));
    }

    /// Its skeleton, with what is wrong in the roles that are `given`.
    pub(super) fn skeleton(&self, given: &str) -> Option<(HashedSkeleton, Vec<String>)> {
        let mut skeleton = self.skeleton.clone()?;
        let faults = cookhouse_bake::clip::find_roles(&mut skeleton, &self.nodes, given);
        Some((skeleton.into(), faults))
    }

    pub(super) fn uses(&self) -> impl Iterator<Item = &MeshUse> {
        self.nodes.iter().filter_map(|node| node.mesh.as_ref())
    }

    /// Each material's index, each of its slots that has an image, and that image's name and origin.
    pub(super) fn slots(&self) -> impl Iterator<Item = (usize, Slot, &(String, ImageOrigin))> {
        self.materials
            .iter()
            .enumerate()
            .flat_map(|(index, material)| {
                material
                    .textures
                    .iter()
                    .map(move |(&slot, used)| (index, slot, used.texture as usize))
            })
            .map(|(index, slot, image)| (index, slot, &self.images[image]))
    }

    /// Each mesh's largest scale, as a power of two. It goes in steps of four bits, so that most uses of a mesh agree.
    fn scale_bits(&self) -> Vec<i8> {
        let mut scales = vec![0.0f64; self.meshes.len()];
        for (node, to_world) in self.nodes.iter().zip(world_transforms(&self.nodes)) {
            if let Some(used) = &node.mesh {
                scales[used.mesh as usize] =
                    scales[used.mesh as usize].max(max_scale(&to_world.matrix3));
            }
        }
        let exponent = |scale: f64| (scale.to_bits() >> 52) as i32 - 1023;
        let bits = |scale: f64| {
            if scale > 0.0 {
                (exponent(scale) + 2).div_euclid(4).clamp(-8, 8) as i8 * 4
            } else {
                0
            }
        };
        scales.into_iter().map(bits).collect()
    }

    /// The parameters of each mesh, and of each deformable mesh.
    pub(super) fn mesh_params(&self, settings: &MeshSettings) -> [Vec<MeshParams>; 2] {
        let plain = MeshParams {
            settings: settings.clone(),
            ..MeshParams::default()
        };
        let mut params =
            [self.meshes.len(), self.deformables.len()].map(|count| vec![plain.clone(); count]);
        for (mesh, contacts) in params[0].iter_mut().zip(&self.contacts) {
            mesh.contacts = contacts.clone();
        }
        for (mesh, bits) in params[0].iter_mut().zip(self.scale_bits()) {
            mesh.scale_bits = bits;
        }
        for used in self.uses() {
            if let Some(deform) = &used.deform {
                params[1][deform.mesh as usize].scale_bits =
                    params[0][used.mesh as usize].scale_bits;
            }
            let repeat_bits = used
                .material_lists()
                .flatten()
                .map(|&at| uv_repeat_bits(&self.materials[at as usize]));
            let mesh = &mut params[0][used.mesh as usize];
            mesh.uv_repeat_bits = repeat_bits.fold(mesh.uv_repeat_bits, u8::max);
            let wanted = used
                .material_lists()
                .flatten()
                .find_map(|&at| self.materials[at as usize].tangent_uv_set());
            for (list, index) in params.iter_mut().zip([
                Some(used.mesh),
                used.deform.as_ref().map(|deform| deform.mesh),
            ]) {
                if let Some(mesh) = index.map(|index| &mut list[index as usize]) {
                    mesh.tangent_uv_set = mesh.tangent_uv_set.or(wanted);
                }
            }
        }
        params
    }
}

fn vertex_colored_materials(model: &Model) -> BTreeSet<u32> {
    let is_colored = |mesh: &Mesh| mesh.colors.iter().any(|color| *color != [1.0; 4]);
    let colored: Vec<bool> = model.meshes.iter().map(is_colored).collect();
    let uses = model.nodes.iter().filter_map(|node| node.mesh.as_ref());
    uses.filter(|used| colored[used.mesh as usize])
        .flat_map(|used| used.material_lists().flatten().copied())
        .collect()
}

/// An image that cannot be read has no finding. Its texture's step reports it.
fn examine_embedded(
    model: &Model,
    settings: &MaterialSettings,
) -> BTreeMap<(u32, Channel), ImageAnalysis> {
    let mut wanted = BTreeSet::new();
    for material in &model.materials {
        for slot in OPACITY_SLOTS {
            if let Some(texture) = material.textures.get(&slot) {
                wanted.insert((
                    texture.texture,
                    channel_to_examine(material, slot, settings),
                ));
            }
        }
    }
    let examine = |key: (u32, Channel)| {
        let (image, channel) = key;
        let ImageSource::Embedded(bytes) = &model.images[image as usize].source else {
            return None;
        };
        Some((
            key,
            ImageAnalysis {
                content: ContentHash::of(bytes),
                opacity: opacity::examine(bytes, channel).ok()?,
            },
        ))
    };
    wanted.into_par_iter().filter_map(examine).collect()
}

/// What shapes the pixels that an examination sees, for its key.
pub(super) fn decoding() -> String {
    format!("texture {}", texture::recipe().version)
}

/// The power of two by which a material's transforms magnify texture coordinates, rounded down.
fn uv_repeat_bits(material: &Material) -> u8 {
    let matrices = material
        .textures
        .values()
        .map(|used| used.transform.matrix2);
    let scale = matrices
        .map(|matrix| matrix.x_axis.length().max(matrix.y_axis.length()))
        .fold(1.0, f32::max);
    (scale as u32).ilog2() as u8
}

/// How the image in a slot is cooked.
pub(super) fn texture_params(
    record: &ModelRecord,
    index: usize,
    slot: Slot,
    settings: &TextureSettings,
) -> TextureParams {
    let material = &record.materials[index];
    let usage = match (slot, settings.role) {
        (Slot::BaseColor, _) => Usage::Color {
            alpha: material.alpha != AlphaMode::Opaque
                && material.textures[&slot].channel != Channel::Rgb,
        },
        (Slot::Emissive, TextureRole::Hdr) => Usage::Hdr,
        (Slot::Emissive, TextureRole::Color)
        | (Slot::SpecularColor | Slot::SheenColor | Slot::ScatteringColor, _) => {
            Usage::Color { alpha: false }
        }
        (Slot::Emissive, _) => Usage::ColorOrHdr { alpha: false },
        (Slot::Normal | Slot::ClearcoatNormal | Slot::AnisotropyDirection, _) => Usage::Normal,
        _ => Usage::Mask(material.textures[&slot].channel),
    };
    // The material's factor multiplies the image before the cutoff applies.
    let own = if let AlphaMode::Mask(cutoff) = material.alpha {
        Some(cutoff / material.base_color[3])
    } else {
        None
    };
    let cutoff = settings
        .alpha_cutoff
        .or(own)
        .filter(|_| matches!(slot, Slot::BaseColor | Slot::Opacity));
    let mut params = TextureParams::new(usage, cutoff, settings);
    params.nearest = material.textures[&slot].sampler.nearest;
    params.convention = normal_maps::of_slot(record, index, slot, settings.normal_convention);
    params.bump = (material.textures[&slot].channel == Channel::Bump).then_some(settings.bump);
    params.named_as_normals =
        params.bump.is_some() && normal_maps::is_named_as_normals(record, index, slot);
    // glTF asks that an image's own colour space be ignored.
    params.apply_profile &= !record.is_explicit;
    params
}

/// A mesh's name, and the hash of everything else in it.
fn named_content(mesh: &Mesh, deformation: Option<&Deformation>) -> (String, ContentHash) {
    // Naming each field makes a new one a compile error here, and not a stale artefact.
    let Mesh {
        name,
        positions,
        normals,
        tangents,
        uvs,
        colors,
        indices,
        parts,
    } = mesh;
    let vertices = [
        positions.as_flattened(),
        normals.as_flattened(),
        tangents.as_flattened(),
        colors.as_flattened(),
    ];
    let floats = vertices
        .into_iter()
        .chain(uvs.iter().map(|set| set.as_flattened()))
        .map(bytemuck::cast_slice);
    let moves =
        deformation.map(|moves| rmp_serde::to_vec(moves).expect("a deformation is plain data"));
    let arrays = floats
        .chain([indices, parts].map(|numbers| bytemuck::cast_slice(numbers)))
        .chain(moves.as_deref());
    (
        name.clone(),
        ContentHash(
            arrays
                .fold(KeyBuilder::new("source mesh", 1), KeyBuilder::bytes)
                .finish()
                .0
                .0,
        ),
    )
}
