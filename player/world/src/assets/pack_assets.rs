//! Reads what a world needs of one linked pack.

use std::sync::Arc;

use cookhouse_formats::animation::{Deformable, JointBoxes};
use cookhouse_formats::game::{Font, Sound};
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::{Artefact, Pack, StoredAsset};
use cookhouse_formats::texture::Texture;
use cookhouse_formats::{FileError, FormatError};

/// Mips whose sides are at most this many texels are read along with a prefab.
const PREFETCHED_MIP_SIDE: u32 = 32;

/// Each list is in the order of the manifest's list of that kind.
pub(crate) struct PackAssets {
    pub(super) meshes: Vec<(Mesh, Artefact)>,
    pub(super) proxies: Vec<Option<StoredAsset>>,
    pub(super) textures: Vec<StoredAsset>,
    pub(super) deformables: Vec<(Arc<Deformable>, Arc<JointBoxes>)>,
    pub(super) fonts: Vec<Arc<Font>>,
    pub(super) sounds: Vec<(Sound, Artefact)>,
}

impl PackAssets {
    pub(crate) fn read(pack: &Pack) -> Result<Self, FileError> {
        let manifest = pack.manifest();
        let mut assets = Self {
            meshes: pack.meshes()?,
            proxies: Vec::new(),
            textures: Vec::new(),
            deformables: Vec::new(),
            fonts: pack.fonts()?.into_iter().map(Arc::new).collect(),
            sounds: pack.sounds()?,
        };
        for mesh in 0..manifest.meshes.len() as u32 {
            assets.proxies.push(pack.stored_proxy(mesh)?);
        }
        for texture in &manifest.textures {
            assets.textures.push(pack.stored(&texture.artefact)?);
        }
        for mesh in pack.deformables()? {
            let boxes = JointBoxes::of(&mesh);
            assets.deformables.push((mesh.into(), boxes.into()));
        }
        Ok(assets)
    }

    /// Reads and verifies what the renderer and the physics will read at once: the coarsest geometry,
    /// the smallest mips and the shapes. Damage then fails the load instead of a frame, and their
    /// reads come from the system's file cache.
    pub(super) fn prefetch(&self, pack: &Pack) -> Result<(), FileError> {
        for (mesh, bytes) in &self.meshes {
            let is_root = |group: &_| mesh.parents(*group).is_empty();
            for root in mesh.group_ids().take_while(is_root) {
                mesh.read_page(bytes, root)
                    .map_err(|cause| cause.in_file(bytes.path()))?;
            }
        }
        for (index, stored) in (0..).zip(&self.textures) {
            let is_layer = pack.manifest().scene.images.contains(&index);
            let texture = stored.open(Texture::open)?;
            read_mips(&texture, &stored.bytes, is_layer)
                .map_err(|cause| cause.in_file(stored.bytes.path()))?;
        }
        for index in 0..pack.manifest().shapes.len() as u32 {
            let (shape, bytes) = pack.shape(index)?;
            shape
                .read_state(&bytes)
                .map_err(|cause| cause.in_file(bytes.path()))?;
        }
        Ok(())
    }
}

/// Reads a texture's smallest mips, or all of them for a layer of the image array.
fn read_mips(texture: &Texture, bytes: &Artefact, is_layer: bool) -> Result<(), FormatError> {
    for level in 0..texture.mips.len() as u32 {
        let (width, height) = texture.shape.mip_size(level);
        if is_layer || width.max(height) <= PREFETCHED_MIP_SIDE {
            texture.read_mip(bytes, level)?;
        }
    }
    Ok(())
}
