//! The cached form of an imported model: its structure, with bulk data replaced by content hashes.
//!
//! A step that two models share is thus cooked once, and editing a material rebuilds no mesh.

use std::collections::{BTreeMap, BTreeSet};

use bytemuck::cast_slice;
use cookhouse_bake::mesh::{Contacts, SheetShape};
use cookhouse_bake::opacity;
use cookhouse_cache::{Digest, Key, KeyBuilder};
use cookhouse_formats::ContentHash;
use cookhouse_formats::animation::{Deformation, Skeleton, Skin};
use cookhouse_formats::pack::Guess;
use cookhouse_formats::scene::{Channel, Material, MeshUse, Node};
use cookhouse_importers::{Collider, Format, ImageSource, Mesh, Model};
use cookhouse_settings::MaterialSettings;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::guesses::{self, Evidence, ImageAnalysis, OPACITY_SLOTS, channel_to_analyse};
use super::tangents;

/// A [`Model`] without its bulk data. Each mesh, clip and image is a name and a hash or an origin.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ModelRecord {
    pub(crate) nodes: Vec<Node>,
    pub(crate) materials: Vec<Material>,
    pub(crate) skins: Vec<Skin>,
    /// The skeleton without its bone roles (which bone is the head, a foot and so on), as those
    /// depend on settings.
    skeleton: Option<Skeleton>,
    pub(crate) colliders: Vec<Collider>,
    /// See [`tangents::reversed_tangents`].
    pub(crate) reversed_tangents: BTreeSet<u32>,
    pub(crate) meshes: Vec<(String, ContentHash)>,
    pub(super) mesh_facts: Vec<MeshFacts>,
    /// Where each mesh touches the others.
    pub(super) contacts: Vec<Contacts>,
    pub(crate) deformables: Vec<(String, ContentHash)>,
    pub(crate) clips: Vec<(String, ContentHash)>,
    pub(crate) images: Vec<(String, ImageOrigin)>,
    /// The width and the height of each embedded image that states them, by its index.
    pub(super) embedded_sizes: BTreeMap<u32, (u32, u32)>,
    pub(crate) warnings: Vec<String>,
    /// The importer's guesses, and the guesses for the materials that have been resolved.
    pub(crate) guesses: Vec<Guess>,
    /// Whether the format defines how opacity and vertex colours are used, as glTF does.
    pub(crate) is_explicit: bool,
    has_opaque_material: bool,
    pub(crate) sheet_shape: Option<SheetShape>,
    vertex_colored_materials: BTreeSet<u32>,
    /// The analyses of the embedded images that affect opacity, by image and channel.
    #[serde(rename = "findings")]
    analyses: BTreeMap<(u32, Channel), ImageAnalysis>,
}

/// What a mesh has, as far as that decides its parameters.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct MeshFacts {
    pub(super) triangles: u32,
    pub(super) has_uvs: [bool; 2],
    pub(super) has_colors: bool,
}

impl MeshFacts {
    fn of(mesh: &Mesh) -> Self {
        Self {
            triangles: (mesh.indices.len() / 3) as u32,
            has_uvs: mesh.uvs.each_ref().map(|uvs| !uvs.is_empty()),
            has_colors: !mesh.colors.is_empty(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum ImageOrigin {
    File(String),
    Embedded(ContentHash),
}

impl ModelRecord {
    /// Increase this when this type, or a type in it, changes.
    pub(crate) const VERSION: u32 = 9;

    pub(crate) fn of(model: &Model, format: Format, settings: &MaterialSettings) -> Self {
        let is_explicit = format.has_explicit_materials();
        let origin = |source: &ImageSource| match source {
            ImageSource::File(reference) => ImageOrigin::File(reference.clone()),
            ImageSource::Embedded(bytes) => ImageOrigin::Embedded(ContentHash::of(bytes)),
        };
        let (meshes, contacts) = rayon::join(
            || {
                model
                    .meshes
                    .par_iter()
                    .map(|mesh| named_content(mesh, None))
                    .collect()
            },
            || Contacts::between_meshes(model),
        );
        let mut embedded_sizes = BTreeMap::new();
        for (index, image) in (0..).zip(&model.images) {
            if let ImageSource::Embedded(bytes) = &image.source
                && let Ok(size) = cookhouse_bake::decoded_size(bytes)
            {
                embedded_sizes.insert(index, size);
            }
        }
        Self {
            nodes: model.nodes.clone(),
            materials: model.materials.clone(),
            skins: model.skins.clone(),
            skeleton: cookhouse_bake::clip::skeleton(model),
            colliders: model.colliders.clone(),
            reversed_tangents: tangents::reversed_tangents(model),
            meshes,
            mesh_facts: model.meshes.iter().map(MeshFacts::of).collect(),
            contacts,
            deformables: model
                .deformables
                .iter()
                .map(|(mesh, deformation)| named_content(mesh, Some(deformation)))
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
            embedded_sizes,
            warnings: model.warnings.clone(),
            guesses: model.guesses.clone(),
            is_explicit,
            has_opaque_material: model
                .materials
                .iter()
                .any(|material| material.base_color[3] == 1.0),
            sheet_shape: SheetShape::of(model),
            vertex_colored_materials: vertex_colored_materials(model),
            analyses: if is_explicit {
                BTreeMap::new()
            } else {
                analyse_embedded_images(model, settings)
            },
        }
    }

    /// Whether a material's colour or opacity is in an image file, and neither is in an embedded
    /// image. Such a material is resolved later, once those files have been analysed.
    ///
    /// Every other material is resolved during the import step. That step requests the bakes of
    /// embedded images, whose parameters depend on the material's final form.
    pub(crate) fn depends_on_image_files(&self, material: usize) -> bool {
        let textures = OPACITY_SLOTS
            .iter()
            .filter_map(|slot| self.materials[material].textures.get(slot));
        let mut origins = textures
            .map(|texture| &self.images[texture.texture as usize].1)
            .peekable();
        origins.peek().is_some() && origins.all(|origin| matches!(origin, ImageOrigin::File(_)))
    }

    /// Resolves the materials that do not depend on image files.
    pub(crate) fn resolve_embedded_materials(&mut self, settings: &MaterialSettings) {
        for index in 0..self.materials.len() {
            if !self.depends_on_image_files(index) {
                let material = &self.materials[index];
                let analyses = OPACITY_SLOTS.map(|slot| {
                    let image = material.textures.get(&slot)?.texture;
                    self.analyses
                        .get(&(image, channel_to_analyse(material, slot, settings)))
                        .copied()
                });
                self.resolve_material(index, analyses, settings);
            }
        }
    }

    /// Gives a material its final form. `analyses` has an entry for each of [`OPACITY_SLOTS`].
    pub(crate) fn resolve_material(
        &mut self,
        material: usize,
        analyses: [Option<ImageAnalysis>; 2],
        settings: &MaterialSettings,
    ) {
        let evidence = Evidence {
            is_explicit: self.is_explicit,
            has_vertex_colors: self.vertex_colored_materials.contains(&(material as u32)),
            model_has_opaque_material: self.has_opaque_material,
            sheet_shape: self.sheet_shape,
            analyses,
        };
        self.guesses.extend(guesses::resolve_material(
            &mut self.materials[material],
            evidence,
            settings,
        ));
    }

    /// Returns the skeleton with its bone roles, and warnings about the `roles` that the settings give.
    pub(crate) fn skeleton(&self, roles: &str) -> Option<(Skeleton, Vec<String>)> {
        let mut skeleton = self.skeleton.clone()?;
        let warnings = cookhouse_bake::clip::find_roles(&mut skeleton, &self.nodes, roles);
        Some((skeleton, warnings))
    }

    pub(crate) fn clip_names(&self) -> impl Iterator<Item = &str> {
        self.clips.iter().map(|(name, _)| name.as_str())
    }

    pub(crate) fn mesh_uses(&self) -> impl Iterator<Item = &MeshUse> {
        self.nodes.iter().filter_map(|node| node.mesh.as_ref())
    }
}

fn vertex_colored_materials(model: &Model) -> BTreeSet<u32> {
    let is_colored = |mesh: &Mesh| mesh.colors.iter().any(|color| *color != [1.0; 4]);
    let colored: Vec<bool> = model.meshes.iter().map(is_colored).collect();
    let uses = model.nodes.iter().filter_map(|node| node.mesh.as_ref());
    uses.filter(|mesh_use| colored[mesh_use.mesh as usize])
        .flat_map(|mesh_use| mesh_use.material_lists().flatten().copied())
        .collect()
}

/// An image that cannot be decoded gets no analysis. Its texture's bake reports the error.
fn analyse_embedded_images(
    model: &Model,
    settings: &MaterialSettings,
) -> BTreeMap<(u32, Channel), ImageAnalysis> {
    let mut wanted = BTreeSet::new();
    for material in &model.materials {
        for slot in OPACITY_SLOTS {
            if let Some(texture) = material.textures.get(&slot) {
                wanted.insert((
                    texture.texture,
                    channel_to_analyse(material, slot, settings),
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
    let mut key = KeyBuilder::new("source mesh", 1)
        .bytes(cast_slice(positions))
        .bytes(cast_slice(normals))
        .bytes(cast_slice(tangents))
        .bytes(cast_slice(colors));
    for uv_set in uvs {
        key = key.bytes(cast_slice(uv_set));
    }
    key = key.bytes(cast_slice(indices)).bytes(cast_slice(parts));
    if let Some(deformation) = deformation {
        key = key.bytes(&rmp_serde::to_vec(deformation).expect("a deformation is plain data"));
    }
    let Key(Digest(hash)) = key.finish();
    (name.clone(), ContentHash(hash))
}
