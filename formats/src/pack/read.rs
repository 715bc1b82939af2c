//! Reading packs from disk, a range at a time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::{ArtefactRef, Header, KIND, Manifest};
use crate::animation::{Clip, Deformable};
use crate::container::{Source, header_checksum};
use crate::error::require;
use crate::game::{Font, Sound};
use crate::mesh::Mesh;
use crate::ocean::{Bed, Ocean};
use crate::proxy::Proxy;
use crate::shape::Shape;
use crate::terrain::{Heights, Surface, Table};
use crate::texture::Texture;
use crate::{ContentHash, FileError, FormatError};

/// An open `.pack` or `.cooked` file.
pub struct Pack {
    manifest: Manifest,
    whole: Artefact,
    places: HashMap<ContentHash, Artefact>,
    points_into_cache: bool,
}

/// One artefact's bytes on disk. Clones are cheap, and any thread may read.
#[derive(Clone)]
pub struct Artefact {
    path: Arc<Path>,
    /// A pack stays open, so one that is replaced meanwhile is still read whole. Objects in a cache
    /// never change and may be too many to keep open.
    file: Option<Arc<Mutex<File>>>,
    offset: u64,
    size: u64,
    bytes_read: Arc<AtomicU64>,
}

impl Artefact {
    /// One that is a file of its own, as in a cache.
    pub fn in_file(path: &Path, size: u64) -> Self {
        Self {
            path: path.into(),
            file: None,
            offset: 0,
            size,
            bytes_read: Arc::default(),
        }
    }

    /// The file that holds the bytes.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Source for Artefact {
    fn size(&self) -> u64 {
        self.size
    }

    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        self.bytes_read
            .fetch_add(buffer.len() as u64, Ordering::Relaxed);
        let mut read = |mut file: &File| {
            file.seek(SeekFrom::Start(self.offset + offset))?;
            file.read_exact(buffer)
        };
        let result = match &self.file {
            Some(file) => read(&file.lock().unwrap_or_else(PoisonError::into_inner)),
            None => File::open(&self.path).and_then(|file| read(&file)),
        };
        result.map_err(|cause| match cause.kind() {
            std::io::ErrorKind::UnexpectedEof => FormatError::CutOff,
            std::io::ErrorKind::NotFound => {
                FormatError::Damaged("the cache has lost this object; cook again".into())
            }
            _ => cause.into(),
        })
    }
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

    /// Not generic, or every caller's crate would compile the manifest's large decoder again.
    fn read(
        path: &Path,
        object_path: &dyn Fn(&Path, &[u8; 32]) -> PathBuf,
    ) -> Result<Self, FormatError> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let file = Some(Arc::new(Mutex::new(file)));
        let whole = Artefact {
            path: path.into(),
            file,
            offset: 0,
            size,
            bytes_read: Arc::default(),
        };
        let (header, body): (Header, _) = KIND.open(&whole)?;
        let manifest = header.manifest.into_owned();
        manifest.check()?;

        // The cache's path starts from the file's own folder, not from that of a link to it.
        let real = if header.cache.is_some() && path.is_symlink() {
            path.canonicalize()?
        } else {
            path.to_owned()
        };
        let cache = header
            .cache
            .map(|cache| real.parent().unwrap_or(&real).join(cache));
        let mut end = body.0;
        let mut places = HashMap::new();
        for ArtefactRef { hash, bytes, .. } in manifest.artefacts() {
            let place = Artefact {
                size: bytes,
                ..whole.clone()
            };
            let place = match &cache {
                Some(cache) => Artefact {
                    path: object_path(cache, &hash.0).into(),
                    file: None,
                    ..place
                },
                None => {
                    let offset = end;
                    end = end.saturating_add(bytes);
                    Artefact { offset, ..place }
                }
            };
            places.insert(hash, place);
        }
        require(end == size, "the artefacts do not fill the pack")?;
        Ok(Self {
            manifest,
            whole,
            places,
            points_into_cache: cache.is_some(),
        })
    }

    /// The path that the pack was opened by.
    pub fn path(&self) -> &Path {
        self.whole.path()
    }

    /// Whether this is a `.cooked` file.
    pub fn points_into_cache(&self) -> bool {
        self.points_into_cache
    }

    /// The pack's own file, and each object that it names in a cache.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let objects = self.places.values().filter(|place| place.file.is_none());
        std::iter::once(&self.whole)
            .chain(objects)
            .map(Artefact::path)
    }

    /// The table of contents. Every index in it is in range.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The bytes read so far, through the pack and all of its artefacts.
    pub fn bytes_read(&self) -> u64 {
        self.whole.bytes_read.load(Ordering::Relaxed)
    }

    /// Every mesh's header, with the bytes to read its pages from.
    pub fn meshes(&self) -> Result<Vec<(Mesh, Artefact)>, FileError> {
        let meshes = self
            .manifest
            .meshes
            .iter()
            .map(|asset| self.header(&asset.artefact, Mesh::open));
        let meshes = meshes.collect::<Result<Vec<_>, _>>()?;
        let props = self
            .manifest
            .scene
            .terrain
            .iter()
            .flat_map(|terrain| terrain.props());
        let mut uses = self
            .manifest
            .scene
            .nodes
            .iter()
            .filter_map(|node| node.mesh.as_ref())
            .chain(props);
        let dressed = uses.all(|used| {
            used.material_lists()
                .all(|list| list.len() == meshes[used.mesh as usize].0.parts as usize)
        });
        require(dressed, "a node's materials do not match its mesh's parts")
            .map_err(|e| e.in_file(self.path()))?;
        Ok(meshes)
    }

    /// A texture's header, with the bytes to read its mips from.
    ///
    /// # Panics
    /// If the manifest has no such texture.
    pub fn texture(&self, index: u32) -> Result<(Texture, Artefact), FileError> {
        self.header(
            &self.manifest.textures[index as usize].artefact,
            Texture::open,
        )
    }

    /// Every deformable mesh, checked against the materials and skins that nodes give it.
    pub fn deformables(&self) -> Result<Vec<Deformable>, FileError> {
        let meshes = self
            .manifest
            .deformables
            .iter()
            .map(|asset| Ok(self.header(&asset.artefact, Deformable::open)?.0));
        let meshes = meshes.collect::<Result<Vec<_>, _>>()?;
        let needs: Vec<_> = meshes
            .iter()
            .map(|mesh| (mesh.parts.len(), mesh.deformation.joints()))
            .collect();
        let scene = &self.manifest.scene;
        let suited = scene
            .nodes
            .iter()
            .filter_map(|node| node.mesh.as_ref())
            .all(|used| {
                used.deform.as_ref().is_none_or(|deform| {
                    let (parts, joints) = needs[deform.mesh as usize];
                    let given = deform
                        .skin
                        .map_or(0, |skin| scene.skins[skin as usize].joints.len());
                    parts == used.materials.len() && joints <= given
                })
            });
        require(suited, "a node's materials or skin do not match its mesh")
            .map_err(|e| e.in_file(self.path()))?;
        Ok(meshes)
    }

    /// A clip.
    ///
    /// # Panics
    /// If the manifest has no such clip.
    pub fn clip(&self, index: u32) -> Result<Clip, FileError> {
        Ok(self
            .header(&self.manifest.clips[index as usize].artefact, Clip::open)?
            .0)
    }

    /// A shape's header, with the bytes to read its state from.
    ///
    /// # Panics
    /// If the manifest has no such shape.
    pub fn shape(&self, index: u32) -> Result<(Shape, Artefact), FileError> {
        self.header(&self.manifest.shapes[index as usize].artefact, Shape::open)
    }

    /// Every mesh's proxy, if the scene has probe volumes.
    pub fn proxies(&self) -> Result<Vec<Proxy>, FileError> {
        self.manifest
            .proxies
            .iter()
            .map(|asset| Ok(self.header(&asset.artefact, Proxy::open)?.0))
            .collect()
    }

    /// Every sound's header, with the bytes to read its chunks from.
    pub fn sounds(&self) -> Result<Vec<(Sound, Artefact)>, FileError> {
        self.manifest
            .sounds
            .iter()
            .map(|asset| self.header(&asset.artefact, Sound::open))
            .collect()
    }

    /// Every font.
    pub fn fonts(&self) -> Result<Vec<Font>, FileError> {
        self.manifest
            .fonts
            .iter()
            .map(|asset| Ok(self.header(&asset.artefact, Font::open)?.0))
            .collect()
    }

    /// One of the terrain's tables, with the bytes to read its chunks from.
    ///
    /// # Panics
    /// If the manifest has no such table.
    pub fn terrain_table(&self, index: u32) -> Result<(Table, Artefact), FileError> {
        self.header(&self.manifest.terrain[index as usize].artefact, Table::open)
    }

    /// The terrain's surface, if the scene has one.
    pub fn surface(&self) -> Result<Option<Surface>, FileError> {
        let Some(terrain) = &self.manifest.scene.terrain else {
            return Ok(None);
        };
        let surface = match terrain.heights {
            Heights::Generated(grid, relief) => {
                Surface::generated(grid, relief, &terrain.layers, &terrain.roads)
            }
            Heights::Stored(index) => {
                let (table, bytes) = self.terrain_table(index)?;
                Surface::stored(
                    table,
                    bytes.clone(),
                    bytes.path().into(),
                    terrain.layers.len(),
                    &terrain.roads,
                )
            }
        };
        let meshes = |index: usize| {
            terrain.scatters[index]
                .models
                .iter()
                .map(Vec::len)
                .sum::<usize>() as f64
                / terrain.scatters[index].models.len() as f64
        };
        terrain
            .check_props(&surface.grid, meshes)
            .map_err(|why| FormatError::Damaged(why.into()).in_file(self.path()))?;
        Ok(Some(surface))
    }

    /// The sea's bed, if the scene has a sea and a terrain.
    pub fn bed(&self) -> Result<Option<Bed>, FileError> {
        let Some(Ocean {
            bed: Some(index),
            bed_center,
            ..
        }) = self.manifest.scene.ocean
        else {
            return Ok(None);
        };
        let (table, bytes) = self.terrain_table(index)?;
        Bed::read(&table, &bytes, bed_center)
            .map(Some)
            .map_err(|cause| cause.in_file(bytes.path()))
    }

    fn header<H>(
        &self,
        reference: &ArtefactRef,
        open: fn(&dyn Source) -> Result<H, FormatError>,
    ) -> Result<(H, Artefact), FileError> {
        let place = &self.places[&reference.hash];
        let read = || {
            require(
                header_checksum(place)? == reference.header,
                "this is not the artefact that the manifest names",
            )?;
            open(place)
        };
        read()
            .map(|header| (header, place.clone()))
            .map_err(|cause| cause.in_file(place.path()))
    }
}
