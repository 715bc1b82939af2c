//! What stands in for broken sources when a build keeps going.
//!
//! The first attempt reports the failures, and notes the sources that they came from. The next attempt
//! plans a cube for each such model and silence for each such sound, and skips each such image.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use cookhouse_authoring::scene_file::{Placement, SceneFile};
use cookhouse_cache::Key;
use cookhouse_formats::animation::Deformation;
use cookhouse_formats::scene::{Material, Transform};
use cookhouse_importers::{Files, Format, ImportError, Importer, Mesh, ModelBuilder};
use glam::Vec3;

use super::plan::{Placed, Plan};

/// The sources that have failed in earlier attempts. A file that is missing needs no entry, as
/// planning finds that out again.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct BrokenSources {
    /// The canonical paths of models, images and sounds.
    pub(crate) files: HashSet<PathBuf>,
    /// The keys of textures whose images are embedded in models.
    pub(crate) embedded_textures: HashSet<Key>,
}

/// The format of a placeholder model. It reads no file.
pub(super) const CUBE: Format = Format::new(&CubeImporter);

/// Makes a magenta cube of 1 m around the origin.
struct CubeImporter;

impl Importer for CubeImporter {
    fn name(&self) -> &'static str {
        "placeholder cube"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    fn has_explicit_materials(&self) -> bool {
        true
    }

    fn import(
        &self,
        _bytes: &[u8],
        _files: &mut dyn Files,
        builder: &mut ModelBuilder,
    ) -> Result<(), ImportError> {
        let mut material = Material::default();
        material.name = "placeholder".into();
        material.base_color[..3].copy_from_slice(&Material::MISSING);
        let mut mesh_use = builder.add_mesh(cube_mesh(), Deformation::default())?;
        mesh_use.materials = vec![builder.add_material(material)];
        builder.add_mesh_node("placeholder", None, Transform::default(), mesh_use)?;
        Ok(())
    }
}

fn cube_mesh() -> Mesh {
    let mut mesh = Mesh {
        name: "placeholder".into(),
        ..Mesh::default()
    };
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let right = Vec3::new(normal.y, normal.z, normal.x);
        let up = normal.cross(right);
        let first = mesh.positions.len() as u32;
        for corner in [-right - up, right - up, right + up, up - right] {
            mesh.positions.push(((normal + corner) * 0.5).into());
            mesh.normals.push(normal.into());
        }
        mesh.indices
            .extend([0, 1, 2, 0, 2, 3].map(|index| first + index));
    }
    mesh.parts = vec![(mesh.indices.len() / 3) as u32];
    mesh
}

/// A WAV file of a tenth of a second of silence.
pub(crate) fn silent_wav() -> Vec<u8> {
    const SAMPLE_RATE: u32 = 8000;
    const SAMPLE_BYTES: u16 = 2;
    const DATA_BYTES: u32 = SAMPLE_RATE / 10 * SAMPLE_BYTES as u32;
    const PCM: u16 = 1;
    const CHANNELS: u16 = 1;
    let chunk = |id: &[u8], body: &[u8]| [id, &(body.len() as u32).to_le_bytes(), body].concat();
    let format = [
        &PCM.to_le_bytes()[..],
        &CHANNELS.to_le_bytes(),
        &SAMPLE_RATE.to_le_bytes(),
        &(SAMPLE_RATE * u32::from(SAMPLE_BYTES)).to_le_bytes(),
        &SAMPLE_BYTES.to_le_bytes(),
        &(SAMPLE_BYTES * 8).to_le_bytes(),
    ];
    let format = chunk(b"fmt ", &format.concat());
    let data = chunk(b"data", &[0; DATA_BYTES as usize]);
    chunk(b"RIFF", &[&b"WAVE"[..], &format, &data].concat())
}

impl Plan {
    /// The names of the models, scenes and sounds that have placeholders.
    pub(crate) fn placeholder_names(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for model in self.models.iter().filter(|model| model.is_placeholder()) {
            names.insert(model.name.to_string());
        }
        for sound in self.games().flat_map(|game| &game.sounds) {
            if sound.is_placeholder {
                names.insert(self.namer.name(&sound.path).to_string());
            }
        }
        names
    }

    /// Removes from the scenes whatever refers to the contents of a model or a scene that is now a cube.
    pub(super) fn drop_references_into_placeholders(&mut self) {
        // For each scene so far, whether there is a placeholder in it at any depth.
        let mut has_placeholders = Vec::new();
        for index in 0..self.scenes.len() {
            let search = PathSearch {
                plan: self,
                has_placeholders: &has_placeholders,
            };
            let scene = &self.scenes[index];
            let is_affected = scene.placed.iter().any(|&placed| search.holds(placed));
            let mut placements = Vec::new();
            for (placement, &placed) in scene.file.models.iter().zip(&scene.placed) {
                placements.push(search.cleaned(index, placement, placed));
            }
            let mut attachments = scene.file.attachments.clone();
            attachments.retain(|(node, path)| {
                let parent = scene.file.nodes[*node as usize].parent;
                !parent.is_some_and(|parent| search.enters_from_node(index, parent, path))
            });

            let file = &mut self.scenes[index].file;
            file.models = placements;
            file.attachments = attachments;
            has_placeholders.push(is_affected);
        }
    }
}

/// Follows the paths of overrides and attachments through placed scenes.
struct PathSearch<'a> {
    plan: &'a Plan,
    has_placeholders: &'a [bool],
}

impl PathSearch<'_> {
    fn holds(&self, placed: Placed) -> bool {
        match placed {
            Placed::Model(model) => self.plan.models[model].is_placeholder(),
            Placed::Scene(scene) => self.has_placeholders[scene],
        }
    }

    /// Returns a placement without the options that a placeholder cannot take.
    fn cleaned(&self, scene: usize, placement: &Placement, placed: Placed) -> Placement {
        let mut placement = placement.clone();
        let overrides = placement.overrides.iter();
        let kept = overrides.filter(|change| !self.enters(placed, &change.path));
        placement.overrides = kept.cloned().collect();
        if let Some(character) = &placement.character {
            let sources = &self.plan.scenes[scene].clip_sources[character.animator as usize];
            let mut files = sources
                .iter()
                .flat_map(|source| source.rig.into_iter().chain([source.model]));
            if files.any(|model| self.holds(Placed::Model(model))) {
                placement.character = None;
            }
        }
        if matches!(placed, Placed::Model(_)) && self.holds(placed) {
            placement.tint = [1.0; 3];
            placement.overlays = Default::default();
            placement.finishes = Default::default();
            placement.hidden = Default::default();
            placement.cloth = Default::default();
            placement.character = None;
        }
        placement
    }

    /// Whether a path into a model or a scene may lead into a placeholder.
    fn enters(&self, placed: Placed, path: &str) -> bool {
        let Placed::Scene(scene) = placed else {
            return self.holds(placed);
        };
        let file = &self.plan.scenes[scene].file;
        if !self.holds(placed) || entry_named(file, path).is_some() {
            return false;
        }
        let (head, rest) = path.split_once('/').unwrap_or((path, ""));
        match entry_named(file, head) {
            Some(node) => self.enters_from_node(scene, node, rest),
            // An attachment's path may skip generations, so it may start within the placeholder.
            None => true,
        }
    }

    fn enters_from_node(&self, scene: usize, node: u32, path: &str) -> bool {
        let scene = &self.plan.scenes[scene];
        let placements = &scene.file.models;
        let first = placements.partition_point(|placement| placement.node < node);
        let end = placements.partition_point(|placement| placement.node <= node);
        let mut placed = scene.placed[first..end].iter();
        placed.any(|&placed| self.enters(placed, path))
    }
}

fn entry_named(file: &SceneFile, name: &str) -> Option<u32> {
    let index = file.nodes.iter().position(|node| node.name == name)?;
    Some(index as u32)
}
