//! A linked scene, with the readers of the assets that it indexes.
//!
//! An artefact is one cooked asset, such as a mesh. A part is a submesh with one material.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::artefact::{Artefact, ArtefactRef, StoredAsset};
use super::asset::AssetId;
use super::link::{find_proxy, link, link_prefab};
use super::manifest::Manifest;
use super::store::{Library, PackFile};
use crate::animation::{Clip, Deformable};
use crate::container::Source;
use crate::error::require;
use crate::game::{Font, Sound};
use crate::mesh::Mesh;
use crate::ocean::{Ocean, Seabed};
use crate::proxy::Proxy;
use crate::shape::Shape;
use crate::terrain::{Heights, TerrainChunkTable, TerrainSurface};
use crate::texture::Texture;
use crate::{FileError, FormatError};

/// What to open besides a pack, and what to play of it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct OpenOptions {
    /// Packs to mount after the main one. A later pack replaces the assets of an earlier one. See
    /// [`Library::open`].
    pub mounts: Vec<PathBuf>,
    /// The name of the scene or the model to play. If absent, the pack's inputs play together.
    pub scene: Option<String>,
}

/// An open `.pack` or `.cooked` file, with one scene linked from it and the packs around it.
pub struct Pack {
    library: Library,
    manifest: Manifest,
}

impl Pack {
    /// Opens a pack with its bases, and links all of its inputs together. For a `.cooked` file,
    /// `object_path` says where a cache folder keeps an object.
    pub fn open(
        path: &Path,
        object_path: impl Fn(&Path, &[u8; 32]) -> PathBuf + Send + Sync + 'static,
    ) -> Result<Self, FileError> {
        Self::open_with(path, &OpenOptions::default(), object_path)
    }

    /// Like [`Self::open`], with further packs or with one scene.
    pub fn open_with(
        path: &Path,
        options: &OpenOptions,
        object_path: impl Fn(&Path, &[u8; 32]) -> PathBuf + Send + Sync + 'static,
    ) -> Result<Self, FileError> {
        let library = Library::open(path, &options.mounts, Arc::new(object_path))?;
        Self::link(&library, &library.played(options.scene.as_deref())?)
    }

    /// Links the scene or the model with this name. See [`Library::resolve`].
    pub fn link_named(library: &Library, name: &str) -> Result<Self, FileError> {
        Self::link(library, &library.played(Some(name))?)
    }

    /// Links scenes and models together, each at the origin. An asset of another kind is added to
    /// the manifest's list for that kind, if there is one.
    pub fn link(library: &Library, assets: &[AssetId]) -> Result<Self, FileError> {
        Self::new(library, link(library, assets, None)?)
    }

    /// Links something to spawn: a model or a scene by its name, or a scene's entry that has
    /// `prefab = true` as `SCENE#ENTRY`. Node 0 of the result is its only root.
    pub fn link_prefab(library: &Library, name: &str) -> Result<Self, FileError> {
        Self::new(library, link_prefab(library, name)?)
    }

    /// Fails where [`Self::link_prefab`] would, but needs only the prefabs' and materials' bytes.
    pub fn check_prefab(library: &Library, name: &str) -> Result<(), FileError> {
        link_prefab(library, name).map(drop)
    }

    pub(super) fn new(library: &Library, manifest: Manifest) -> Result<Self, FileError> {
        // An asset's bytes may be in a base pack that no longer has them. Checking now lets the
        // error name the asset, where a later read would know only the hash.
        for listed in manifest.assets() {
            if library.artefact(listed.artefact.hash).is_none()
                && let Some(asset) = library.find(&listed.library_name)
            {
                library.bytes(&asset)?;
            }
        }
        Ok(Self {
            library: library.clone(),
            manifest,
        })
    }

    /// The packs that the scene was linked from.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// Reads from other packs from now on. They must give the same [`Library::fingerprint`] for the
    /// assets that the scene was linked from.
    pub fn set_library(&mut self, library: Library) {
        self.library = library;
    }

    /// The path that the pack was opened by.
    pub fn path(&self) -> &Path {
        self.library.main().path()
    }

    /// The scene and its lists. Every index in them is in range.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The bytes read so far, through all the packs and their artefacts.
    pub fn bytes_read(&self) -> u64 {
        self.library.packs().map(PackFile::bytes_read).sum()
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

    /// A shape's header, with the bytes to read Jolt's saved shape from.
    ///
    /// # Panics
    /// If the manifest has no such shape.
    pub fn shape(&self, index: u32) -> Result<(Shape, Artefact), FileError> {
        self.open_artefact(&self.manifest.shapes[index as usize].artefact, Shape::open)
    }

    /// Every mesh's proxy, if the scene has probe volumes. A mesh that has none gets an empty one.
    pub fn proxies(&self) -> Result<Vec<Proxy>, FileError> {
        let read = |proxy: &Option<ArtefactRef>| match proxy {
            Some(artefact) => Ok(self.open_artefact(artefact, Proxy::open)?.0),
            None => Ok(Proxy::of(Vec::new())),
        };
        self.manifest.proxies.iter().map(read).collect()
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

    /// Finds the bytes of one of the manifest's assets, without reading them.
    pub fn stored(&self, reference: &ArtefactRef) -> Result<StoredAsset, FileError> {
        let Some(bytes) = self.library.artefact(reference.hash) else {
            let why = format!("no mounted pack holds the artefact {}", reference.hash);
            return Err(self.library.unlinkable(why));
        };
        Ok(StoredAsset {
            reference: *reference,
            bytes,
        })
    }

    /// Finds a mesh's [`Proxy`], if it was cooked with one.
    ///
    /// # Panics
    /// If the manifest has no such mesh.
    pub fn stored_proxy(&self, mesh: u32) -> Result<Option<StoredAsset>, FileError> {
        let name = &self.manifest.meshes[mesh as usize].library_name;
        let proxy = find_proxy(&self.library, name);
        proxy.map(|proxy| self.stored(&proxy)).transpose()
    }

    /// Checks that an artefact's header matches the manifest, and then opens it with `open`.
    fn open_artefact<H>(
        &self,
        reference: &ArtefactRef,
        open: fn(&dyn Source) -> Result<H, FormatError>,
    ) -> Result<(H, Artefact), FileError> {
        let stored = self.stored(reference)?;
        Ok((stored.open(open)?, stored.bytes))
    }
}
