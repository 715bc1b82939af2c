//! The library: mounted packs, seen as one set of assets.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{ObjectPath, PackFile};
use super::mount_order::MountOrder;
use crate::container::Source;
use crate::pack::artefact::Artefact;
use crate::pack::asset::{AssetEntry, AssetId, AssetKind, is_part_of};
use crate::text::nearest_path;
use crate::{ContentHash, FileError, FormatError};

/// The longest chain of aliases that is followed. Packs that alias each other could form a loop.
const MAX_ALIASES: usize = 32;

/// Mounted packs. A later pack's asset replaces an earlier one's of the same name.
///
/// Clones are cheap and share the open files. Any thread may read.
#[derive(Clone)]
pub struct Library {
    main: Arc<PackFile>,
    packs: Vec<Arc<PackFile>>,
}

impl Library {
    /// Starts a library with one pack. Its bases must be added with [`Self::mount_at`].
    pub fn new(main: PackFile) -> Self {
        let main = Arc::new(main);
        Self {
            packs: vec![main.clone()],
            main,
        }
    }

    /// Opens a pack, mounts `mounts` after it in order, and mounts each base before the packs that
    /// need it. A base that is not among `mounts` is looked for beside the pack that needs it.
    pub fn open(
        path: &Path,
        mounts: &[PathBuf],
        object_path: ObjectPath,
    ) -> Result<Self, FileError> {
        let mut order = MountOrder::new(object_path);
        let main = order.add(path)?;
        for mount in mounts {
            order.add(mount)?;
        }
        Ok(Self {
            main,
            packs: order.finish()?,
        })
    }

    /// Mounts a pack after all the others.
    pub fn mount(&mut self, pack: PackFile) {
        self.mount_at(self.packs.len(), pack);
    }

    /// Mounts a pack before the one at `index` of [`Self::packs`].
    ///
    /// # Panics
    /// If `index` is greater than the number of packs.
    pub fn mount_at(&mut self, index: usize, pack: PackFile) {
        self.packs.insert(index, pack.into());
    }

    /// Unmounts the pack that was opened by `path`, and returns whether there was one. The main
    /// pack stays. Bytes that were handed out before remain readable.
    pub fn unmount(&mut self, path: &Path) -> bool {
        let count = self.packs.len();
        self.packs
            .retain(|pack| pack.path() != path || Arc::ptr_eq(pack, &self.main));
        self.packs.len() < count
    }

    /// The pack that the library was opened with, whose inputs play by default.
    pub fn main(&self) -> &PackFile {
        &self.main
    }

    /// The mounted packs, from the earliest to the latest.
    pub fn packs(&self) -> impl DoubleEndedIterator<Item = &PackFile> {
        self.packs.iter().map(Arc::as_ref)
    }

    /// The asset with this name or this former name.
    pub fn find(&self, name: &str) -> Option<AssetEntry<'_>> {
        self.follow_aliases(self.packs().rev().find_map(|pack| pack.find(name))?)
    }

    /// The asset with this id or this former id.
    pub fn get(&self, id: AssetId) -> Option<AssetEntry<'_>> {
        self.follow_aliases(self.latest(id)?)
    }

    fn latest(&self, id: AssetId) -> Option<AssetEntry<'_>> {
        self.packs().rev().find_map(|pack| pack.get(id))
    }

    fn follow_aliases<'a>(&'a self, mut entry: AssetEntry<'a>) -> Option<AssetEntry<'a>> {
        for _ in 0..MAX_ALIASES {
            if entry.kind != AssetKind::Alias {
                return Some(entry);
            }
            entry = self.latest(*entry.uses.first()?)?;
        }
        None
    }

    /// Finds an asset by a name that a person has typed. A file's name also finds the file's only
    /// asset, so `wall.png` finds `wall.png?normal`. The error suggests the name that is spelt most
    /// like it.
    pub fn resolve(&self, name: &str) -> Result<AssetEntry<'_>, FileError> {
        if let Some(entry) = self.find(name) {
            return Ok(entry);
        }
        let assets = self.assets();
        let names = assets.iter().map(|entry| entry.name);
        let parts: Vec<&str> = names
            .clone()
            .filter(|part| is_part_of(part, name))
            .collect();
        if let [only] = parts[..]
            && let Some(entry) = self.find(only)
        {
            return Ok(entry);
        }
        let hint = if parts.len() > 1 {
            format!("there are `{}`", parts.join("`, `"))
        } else if let Some(nearest) = nearest_path(name, names) {
            format!("the nearest is `{nearest}`")
        } else {
            "the pack has none".into()
        };
        Err(self.unlinkable(format!("no asset is named `{name}`; {hint}")))
    }

    /// Like [`Self::resolve`], for a scene or a model.
    fn resolve_placeable(&self, name: &str) -> Result<AssetEntry<'_>, FileError> {
        let asset = self.resolve(name)?;
        if !matches!(asset.kind, AssetKind::Scene | AssetKind::Model) {
            let why = format!("`{name}` is a {}, and not a scene or a model", asset.kind);
            return Err(self.unlinkable(why));
        }
        Ok(asset)
    }

    /// The assets to play: the scene or the model with this name, or else the main pack's inputs.
    pub fn played(&self, name: Option<&str>) -> Result<Vec<AssetId>, FileError> {
        match name {
            Some(name) => Ok(vec![self.resolve_placeable(name)?.id]),
            None => Ok(self.main.inputs().to_vec()),
        }
    }

    /// Finds the scene or the model that a prefab's name refers to. If the name is `SCENE#ENTRY`,
    /// this also returns the entry's name.
    pub fn resolve_prefab<'n>(
        &self,
        name: &'n str,
    ) -> Result<(AssetEntry<'_>, Option<&'n str>), FileError> {
        for (position, _) in name.match_indices('#') {
            if let Some(scene) = self.find(&name[..position])
                && scene.kind == AssetKind::Scene
            {
                return Ok((scene, Some(&name[position + 1..])));
            }
        }
        Ok((self.resolve_placeable(name)?, None))
    }

    /// A hash of these assets and of everything that they use. If two libraries give the same, these
    /// assets link to the same scene in both.
    pub fn fingerprint(&self, roots: &[AssetId]) -> ContentHash {
        let mut bytes = Vec::new();
        let mut visited = HashSet::new();
        let mut pending = roots.to_vec();
        while let Some(id) = pending.pop() {
            bytes.extend_from_slice(bytemuck::bytes_of(&id));
            if visited.insert(id)
                && let Some(asset) = self.get(id)
            {
                bytes.extend_from_slice(bytemuck::bytes_of(&asset.artefact));
                pending.extend(asset.uses);
            }
        }
        ContentHash::of(&bytes)
    }

    /// Every asset and alias that no later pack replaces, in the order of their names.
    pub fn assets(&self) -> Vec<AssetEntry<'_>> {
        let mut by_name = BTreeMap::new();
        for entry in self.packs().flat_map(PackFile::assets) {
            by_name.insert(entry.name, entry);
        }
        by_name.into_values().collect()
    }

    /// The pack that supplies the asset with this name.
    pub fn pack_of(&self, name: &str) -> Option<&PackFile> {
        self.packs().rev().find(|pack| pack.find(name).is_some())
    }

    /// Returns the asset at `use_index` in the [`uses`](AssetEntry::uses) of `user`, and checks
    /// that the asset is of one of `kinds`.
    pub fn used_by<'a>(
        &'a self,
        user: &AssetEntry,
        use_index: u32,
        kinds: &[AssetKind],
    ) -> Result<AssetEntry<'a>, FileError> {
        let Some(&id) = user.uses.get(use_index as usize) else {
            let why = format!("`{}` names an asset that it does not list", user.name);
            return Err(self.error_in(user, FormatError::Damaged(why)));
        };
        let why = match self.get(id) {
            Some(entry) if kinds.contains(&entry.kind) => return Ok(entry),
            Some(entry) => format!("`{}`, which is now a {}", entry.name, entry.kind),
            None => self.describe_missing(id),
        };
        let why = format!("`{}` needs {why}", user.name);
        Err(self.error_in(user, FormatError::Unlinkable(why)))
    }

    /// Names an asset that no mounted pack holds, and the base that should.
    pub(in crate::pack) fn describe_missing(&self, id: AssetId) -> String {
        for base in self.packs().flat_map(PackFile::bases) {
            if let Some(name) = base.assets.iter().find(|name| AssetId::of(name) == id) {
                return format!("`{name}`, which the base `{}` lacks", base.file_name);
            }
        }
        format!("the asset {id}, which no mounted pack holds")
    }

    /// The bytes with this hash, from whichever pack holds them.
    pub fn artefact(&self, content: ContentHash) -> Option<Artefact> {
        self.packs().rev().find_map(|pack| pack.artefact(content))
    }

    /// An asset's bytes. They have not been read or verified yet.
    pub fn bytes(&self, asset: &AssetEntry) -> Result<Artefact, FileError> {
        self.artefact(asset.artefact.hash).ok_or_else(|| {
            let why = format!(
                "`{}` shares its bytes with an asset that its base no longer has; cook it again",
                asset.name
            );
            self.error_in(asset, FormatError::Unlinkable(why))
        })
    }

    /// Verifies an asset's header and opens it with its kind's reader, such as `Mesh::open`.
    /// Returns the result, and the bytes to read its pages or mips from.
    pub fn read<H>(
        &self,
        asset: &AssetEntry,
        open: fn(&dyn Source) -> Result<H, FormatError>,
    ) -> Result<(H, Artefact), FileError> {
        let bytes = self.bytes(asset)?;
        Ok((bytes.open_verified(&asset.artefact, open)?, bytes))
    }

    /// Attaches the path of the pack that supplies `asset`.
    pub(in crate::pack) fn error_in(&self, asset: &AssetEntry, cause: FormatError) -> FileError {
        cause.in_file(self.pack_of(asset.name).unwrap_or(&self.main).path())
    }

    pub(in crate::pack) fn unlinkable(&self, why: String) -> FileError {
        FormatError::Unlinkable(why).in_file(self.main.path())
    }
}
