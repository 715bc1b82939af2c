//! Reading packs from disk, a range at a time.
//!
//! An artefact is one cooked asset, such as a mesh. A part is a submesh with one material.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use super::header::{Header, KIND};
use super::{Artefact, ArtefactRef, Manifest};
use crate::animation::{Clip, Deformable};
use crate::container::{Source, header_checksum};
use crate::error::require;
use crate::game::{Font, Sound};
use crate::mesh::Mesh;
use crate::ocean::{Ocean, Seabed};
use crate::proxy::Proxy;
use crate::shape::Shape;
use crate::terrain::{Heights, TerrainChunkTable, TerrainSurface};
use crate::texture::Texture;
use crate::{ContentHash, FileError, FormatError};

/// An open `.pack` or `.cooked` file.
pub struct Pack {
    manifest: Manifest,
    pack_file: Artefact,
    artefacts: HashMap<ContentHash, Artefact>,
    points_into_cache: bool,
}

impl Pack {
    /// Opens a pack and checks its manifest. For a `.cooked` file, `object_path` says where a cache
    /// folder keeps an object.
    pub fn open(
        path: &Path,
        object_path: impl Fn(&Path, &[u8; 32]) -> PathBuf,
    ) -> Result<Self, FileError> {
        Self::read(path, &object_path).map_err(|cause| cause.in_file(path))
    }

    /// Implements [`Self::open`]. It is not generic, so that callers' crates do not each compile
    /// the manifest's large decoder.
    fn read(
        path: &Path,
        object_path: &dyn Fn(&Path, &[u8; 32]) -> PathBuf,
    ) -> Result<Self, FormatError> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let file = Some(Arc::new(Mutex::new(file)));
        let pack_file = Artefact {
            path: path.into(),
            file,
            offset: 0,
            size,
            bytes_read: Arc::default(),
        };
        let (header, body): (Header, _) = KIND.open(&pack_file)?;
        let manifest = header.manifest.into_owned();
        manifest.check()?;

        // The cache's path is relative to the real file's folder, not to the folder of a symbolic
        // link to the file.
        let resolved = if header.cache.is_some() && path.is_symlink() {
            path.canonicalize()?
        } else {
            path.to_owned()
        };
        let cache = header
            .cache
            .map(|cache| resolved.parent().unwrap_or(&resolved).join(cache));
        let mut end = body.0;
        let mut artefacts = HashMap::new();
        for ArtefactRef { hash, bytes, .. } in manifest.artefacts() {
            let artefact = Artefact {
                size: bytes,
                ..pack_file.clone()
            };
            let artefact = match &cache {
                Some(cache) => Artefact {
                    path: object_path(cache, &hash.0).into(),
                    file: None,
                    ..artefact
                },
                None => {
                    let offset = end;
                    end = end.saturating_add(bytes);
                    Artefact { offset, ..artefact }
                }
            };
            artefacts.insert(hash, artefact);
        }
        require(end == size, "the artefacts do not fill the pack")?;
        Ok(Self {
            manifest,
            pack_file,
            artefacts,
            points_into_cache: cache.is_some(),
        })
    }

    /// The path that the pack was opened by.
    pub fn path(&self) -> &Path {
        self.pack_file.path()
    }

    /// Whether this is a `.cooked` file.
    pub fn points_into_cache(&self) -> bool {
        self.points_into_cache
    }

    /// Returns the pack's own file, and each cache object that it references.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let objects = self
            .artefacts
            .values()
            .filter(|artefact| artefact.file.is_none());
        std::iter::once(&self.pack_file)
            .chain(objects)
            .map(Artefact::path)
    }

    /// The table of contents. Every index in it is in range.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The bytes read so far, through the pack and all of its artefacts.
    pub fn bytes_read(&self) -> u64 {
        self.pack_file.bytes_read.load(Ordering::Relaxed)
    }

    /// Every mesh's header, with the bytes to read its pages from.
    pub fn meshes(&self) -> Result<Vec<(Mesh, Artefact)>, FileError> {
        let mut meshes = Vec::new();
        for asset in &self.manifest.meshes {
            meshes.push(self.open_artefact(&asset.artefact, Mesh::open)?);
        }
        let scene = &self.manifest.scene;
        let mut instances: Vec<_> = scene
            .nodes
            .iter()
            .filter_map(|node| node.mesh.as_ref())
            .collect();
        if let Some(terrain) = &scene.terrain {
            instances.extend(terrain.props());
        }
        for instance in instances {
            let (mesh, _) = &meshes[instance.mesh as usize];
            let fits = instance
                .material_lists()
                .all(|list| list.len() == mesh.parts as usize);
            require(fits, "a node's materials do not match its mesh's parts")
                .map_err(|cause| cause.in_file(self.path()))?;
        }
        Ok(meshes)
    }

    /// A texture's header, with the bytes to read its mips from.
    ///
    /// # Panics
    /// If the manifest has no such texture.
    pub fn texture(&self, index: u32) -> Result<(Texture, Artefact), FileError> {
        self.open_artefact(
            &self.manifest.textures[index as usize].artefact,
            Texture::open,
        )
    }

    /// Every deformable mesh, checked against the materials and skins that nodes give it.
    pub fn deformables(&self) -> Result<Vec<Deformable>, FileError> {
        let mut meshes = Vec::new();
        for asset in &self.manifest.deformables {
            let (mesh, _) = self.open_artefact(&asset.artefact, Deformable::open)?;
            meshes.push(mesh);
        }
        let joint_counts: Vec<usize> = meshes
            .iter()
            .map(|mesh| mesh.deformation.joint_count())
            .collect();
        let scene = &self.manifest.scene;
        for instance in scene.nodes.iter().filter_map(|node| node.mesh.as_ref()) {
            let Some(deform) = &instance.deform else {
                continue;
            };
            let index = deform.mesh as usize;
            let skin_joints = deform
                .skin
                .map_or(0, |skin| scene.skins[skin as usize].joints.len());
            let fits = meshes[index].parts.len() == instance.materials.len()
                && joint_counts[index] <= skin_joints;
            require(fits, "a node's materials or skin do not match its mesh")
                .map_err(|cause| cause.in_file(self.path()))?;
        }
        Ok(meshes)
    }

    /// A clip.
    ///
    /// # Panics
    /// If the manifest has no such clip.
    pub fn clip(&self, index: u32) -> Result<Clip, FileError> {
        Ok(self
            .open_artefact(&self.manifest.clips[index as usize].artefact, Clip::open)?
            .0)
    }

    /// A shape's header, with the bytes to read its state from.
    ///
    /// # Panics
    /// If the manifest has no such shape.
    pub fn shape(&self, index: u32) -> Result<(Shape, Artefact), FileError> {
        self.open_artefact(&self.manifest.shapes[index as usize].artefact, Shape::open)
    }

    /// Every mesh's proxy, if the scene has probe volumes.
    pub fn proxies(&self) -> Result<Vec<Proxy>, FileError> {
        self.manifest
            .proxies
            .iter()
            .map(|asset| Ok(self.open_artefact(&asset.artefact, Proxy::open)?.0))
            .collect()
    }

    /// Every sound's header, with the bytes to read its chunks from.
    pub fn sounds(&self) -> Result<Vec<(Sound, Artefact)>, FileError> {
        self.manifest
            .sounds
            .iter()
            .map(|asset| self.open_artefact(&asset.artefact, Sound::open))
            .collect()
    }

    /// Reads every font in the pack.
    pub fn fonts(&self) -> Result<Vec<Font>, FileError> {
        self.manifest
            .fonts
            .iter()
            .map(|asset| Ok(self.open_artefact(&asset.artefact, Font::open)?.0))
            .collect()
    }

    /// One of the terrain's tables, with the bytes to read its chunks from.
    ///
    /// # Panics
    /// If the manifest has no such table.
    pub fn terrain_table(&self, index: u32) -> Result<(TerrainChunkTable, Artefact), FileError> {
        self.open_artefact(
            &self.manifest.terrain[index as usize].artefact,
            TerrainChunkTable::open,
        )
    }

    /// The terrain's surface, if the scene has one.
    pub fn surface(&self) -> Result<Option<TerrainSurface>, FileError> {
        let Some(terrain) = &self.manifest.scene.terrain else {
            return Ok(None);
        };
        let surface = match terrain.heights {
            Heights::Generated(grid, relief) => {
                TerrainSurface::generated(grid, relief, &terrain.layers, &terrain.roads)
            }
            Heights::Stored(index) => {
                let (table, bytes) = self.terrain_table(index)?;
                TerrainSurface::stored(
                    table,
                    bytes.clone(),
                    bytes.path().into(),
                    terrain.layers.len(),
                    &terrain.roads,
                )
            }
        };
        let meshes_per_model = |index: usize| {
            let models = &terrain.scatters[index].models;
            models.iter().map(Vec::len).sum::<usize>() as f64 / models.len() as f64
        };
        terrain
            .check_props(&surface.grid, meshes_per_model)
            .map_err(|why| FormatError::Damaged(why.into()).in_file(self.path()))?;
        Ok(Some(surface))
    }

    /// Reads the sea bed, if the scene has a sea and a terrain.
    pub fn bed(&self) -> Result<Option<Seabed>, FileError> {
        let Some(Ocean {
            bed: Some(index),
            bed_center,
            ..
        }) = self.manifest.scene.ocean
        else {
            return Ok(None);
        };
        let (table, bytes) = self.terrain_table(index)?;
        Seabed::read(&table, &bytes, bed_center)
            .map(Some)
            .map_err(|cause| cause.in_file(bytes.path()))
    }

    /// Checks that an artefact's header matches the manifest, and then opens it with `open`.
    fn open_artefact<H>(
        &self,
        reference: &ArtefactRef,
        open: fn(&dyn Source) -> Result<H, FormatError>,
    ) -> Result<(H, Artefact), FileError> {
        let artefact = &self.artefacts[&reference.hash];
        let read = || {
            require(
                header_checksum(artefact)? == reference.header,
                "this is not the artefact that the manifest names",
            )?;
            open(artefact)
        };
        read()
            .map(|header| (header, artefact.clone()))
            .map_err(|cause| cause.in_file(artefact.path()))
    }
}
