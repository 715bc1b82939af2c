//! What stands in for broken sources when a build keeps going.
//!
//! The first attempt reports the failures, and notes the sources that they came from. The next attempt
//! plans a cube for each such model and silence for each such sound, and skips each such image.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use cookhouse_cache::Key;
use cookhouse_formats::animation::Deformation;
use cookhouse_formats::scene::{Material, Transform};
use cookhouse_importers::{Files, Format, ImportError, Importer, Mesh, ModelBuilder};
use glam::Vec3;

use crate::sources::SourceTracker;

/// The sources that have failed in earlier attempts. A file that is missing needs no entry, as
/// planning finds that out again.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct BrokenSources {
    /// The canonical paths of models, images and sounds.
    pub(crate) files: HashSet<PathBuf>,
    /// The keys of textures whose images are embedded in models.
    pub(crate) embedded_textures: HashSet<Key>,
}

impl BrokenSources {
    pub(super) fn has_file(&self, tracker: &SourceTracker, path: &Path) -> bool {
        self.files.contains(&tracker.canonical(path))
    }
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
