//! Reads what a world needs of one linked pack.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use cookhouse_formats::animation::{Deformable, JointBoxes};
use cookhouse_formats::game::{Font, Sound};
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::{Artefact, Asset, Pack, StoredAsset};
use cookhouse_formats::texture::Texture;
use cookhouse_formats::{ContentHash, FileError, FormatError};

/// Mips whose sides are at most this many texels are read along with a prefab.
const PREFETCHED_MIP_SIDE: u32 = 32;

/// The content that earlier loads have read and verified. Cells mostly share theirs.
pub(super) type Verified = Mutex<HashSet<ContentHash>>;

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
    /// reads come from the system's file cache. It skips the content that is in `verified`.
    pub(super) fn prefetch(&self, pack: &Pack, verified: &Verified) -> Result<(), FileError> {
        let manifest = pack.manifest();
        let lock = || verified.lock().unwrap_or_else(PoisonError::into_inner);
        let is_verified = |asset: &Asset| lock().contains(&asset.artefact.hash);
        for (asset, (mesh, bytes)) in manifest.meshes.iter().zip(&self.meshes) {
            if is_verified(asset) {
                continue;
            }
            let is_root = |group: &_| mesh.parents(*group).is_empty();
            for root in mesh.group_ids().take_while(is_root) {
                mesh.read_page(bytes, root)
                    .map_err(|cause| cause.in_file(bytes.path()))?;
            }
        }
        for (index, stored) in (0..).zip(&self.textures) {
            if is_verified(&manifest.textures[index as usize]) {
                continue;
            }
            let is_layer = manifest.scene.images.contains(&index);
            let texture = stored.open(Texture::open)?;
            read_mips(&texture, &stored.bytes, is_layer)
                .map_err(|cause| cause.in_file(stored.bytes.path()))?;
        }
        for (index, asset) in (0..).zip(&manifest.shapes) {
            if is_verified(asset) {
                continue;
            }
            let (shape, bytes) = pack.shape(index)?;
            shape
                .read_state(&bytes)
                .map_err(|cause| cause.in_file(bytes.path()))?;
        }
        lock().extend(manifest.assets().map(|asset| asset.artefact.hash));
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
