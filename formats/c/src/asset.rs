//! Counts, lists and finds a library's assets.

use std::ffi::c_char;

use cookhouse_formats::pack::{AssetEntry, AssetId, AssetKind, Library};

use crate::absent::COOKHOUSE_NO_ASSET;
use crate::error::{Fallible, guard, required, required_text};
use crate::library::CookhouseLibrary;
use crate::result::{Arena, new_result};

/// An asset, as its pack's table describes it.
#[repr(C)]
pub struct CookhouseAsset {
    /// The name, such as `art/crate.glb#Lid`.
    pub name: *const c_char,
    /// What the source calls it, such as `Lid`.
    pub label: *const c_char,
    /// The id, which derives from the name alone.
    pub id: u64,
    /// The kind, as `cook inspect` names it: `scene`, `model`, `mesh`, `texture` and so on.
    pub kind: *const c_char,
    /// The size of its cooked data in bytes, without what it uses.
    pub bytes: u64,
    /// The ids of the assets that it refers to.
    pub uses: *const u64,
    /// The length of that array.
    pub use_count: usize,
}

/// All the assets of a library.
#[repr(C)]
pub struct CookhouseAssetList {
    /// The assets, in the order of their names. A former name has the kind `alias`.
    pub assets: *const CookhouseAsset,
    /// The length of that array.
    pub asset_count: usize,
}

impl CookhouseAsset {
    fn new(entry: &AssetEntry, arena: &mut Arena) -> Self {
        let uses: Vec<u64> = entry.uses.iter().map(|id| id.0).collect();
        Self {
            name: arena.text(entry.name),
            label: arena.text(entry.label),
            id: entry.id.0,
            kind: arena.text(entry.kind.name()),
            bytes: entry.artefact.bytes,
            use_count: uses.len(),
            uses: arena.array(uses),
        }
    }
}

/// Returns the id that an asset of this name has in any pack, or `COOKHOUSE_NO_ASSET` on failure.
///
/// # Safety
/// `name` is UTF-8 that ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_asset_id(name: *const c_char) -> u64 {
    // SAFETY: the caller promises a string.
    let name = guard(|| unsafe { required_text(name, "name") });
    name.map_or(COOKHOUSE_NO_ASSET, |name| AssetId::of(name).0)
}

/// Returns the number of assets that `cookhouse_list_assets` lists. It visits them all.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_asset_count(library: Option<&CookhouseLibrary>) -> usize {
    guard(|| Ok(required(library, "library")?.0.assets().len())).unwrap_or(0)
}

/// Lists every asset that no later pack replaces. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_list_assets(
    library: Option<&CookhouseLibrary>,
) -> *const CookhouseAssetList {
    new_result(|arena| {
        let mut assets = Vec::new();
        for entry in required(library, "library")?.0.assets() {
            assets.push(CookhouseAsset::new(&entry, arena));
        }
        Ok(CookhouseAssetList {
            asset_count: assets.len(),
            assets: arena.array(assets),
        })
    })
}

/// Finds the asset with exactly this name or former name. Returns a result, or null.
///
/// # Safety
/// `name` is UTF-8 that ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_find_asset(
    library: Option<&CookhouseLibrary>,
    name: *const c_char,
) -> *const CookhouseAsset {
    new_result(|arena| {
        let CookhouseLibrary(library) = required(library, "library")?;
        // SAFETY: the caller promises a string.
        let name = unsafe { required_text(name, "name") }?;
        let Some(entry) = library.find(name) else {
            let path = library.main().path().display();
            return Err(format!("{path}: no asset is named `{name}`").into());
        };
        Ok(CookhouseAsset::new(&entry, arena))
    })
}

/// Finds the asset with this id or former id. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_get_asset(
    library: Option<&CookhouseLibrary>,
    id: u64,
) -> *const CookhouseAsset {
    new_result(|arena| {
        let CookhouseLibrary(library) = required(library, "library")?;
        let entry = asset_of_kind(library, id, AssetKind::ALL)?;
        Ok(CookhouseAsset::new(&entry, arena))
    })
}

/// Finds an asset by its id, and checks that it is of one of `kinds`.
pub(crate) fn asset_of_kind<'a>(
    library: &'a Library,
    id: u64,
    kinds: &[AssetKind],
) -> Fallible<AssetEntry<'a>> {
    let id = AssetId(id);
    let why = match library.get(id) {
        Some(entry) if kinds.contains(&entry.kind) => return Ok(entry),
        Some(entry) => format!(
            "`{}` has the kind `{}`, and not `{}`",
            entry.name, entry.kind, kinds[0]
        ),
        None => format!("no asset has the id {id}"),
    };
    Err(format!("{}: {why}", library.main().path().display()).into())
}
