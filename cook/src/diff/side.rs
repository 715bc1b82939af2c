//! One of the two packs that are compared.

use std::collections::{BTreeSet, HashMap, HashSet};

use cookhouse_formats::FileError;
use cookhouse_formats::pack::{AssetEntry, AssetId, AssetKind, Library, PackFile, read_material};
use serde_json::{Value, json};

use super::fields::{name_indices, name_surface_uses, short_hash};
use crate::inspect::{NameTable, header_fields};

pub(super) struct Side<'a> {
    /// The pack alone, without its bases, which are the packs that it builds on.
    pub(super) library: &'a Library,
    names: NameTable<'a>,
    /// The names that the new pack gives to renamed assets. Users of such an asset refer to it by
    /// that name on both sides, so that a rename makes one difference.
    new_names: HashMap<AssetId, &'a str>,
    inputs: HashSet<AssetId>,
}

impl<'a> Side<'a> {
    pub(super) fn new(library: &'a Library, new_names: HashMap<AssetId, &'a str>) -> Self {
        Self {
            library,
            names: NameTable::new(library),
            new_names,
            inputs: library.main().inputs().iter().copied().collect(),
        }
    }

    pub(super) fn pack(&self) -> &'a PackFile {
        self.library.main()
    }

    fn name(&self, id: AssetId) -> String {
        match self.new_names.get(&id) {
            Some(&name) => name.into(),
            None => self.names.name(id),
        }
    }

    /// The names of the assets that `asset` uses, in the order in which its artefact indexes them.
    pub(super) fn uses(&self, asset: &AssetEntry) -> Vec<String> {
        asset.uses.iter().map(|&id| self.name(id)).collect()
    }

    /// Whether the asset has bytes that can be read without a base.
    pub(super) fn holds(&self, asset: &AssetEntry) -> bool {
        self.pack().artefact(asset.artefact.hash).is_some()
    }

    pub(super) fn is_input(&self, asset: &AssetEntry) -> bool {
        self.inputs.contains(&asset.id)
    }

    pub(super) fn bases(&self) -> BTreeSet<String> {
        let bases = self.pack().bases().iter();
        bases.map(|base| base.file_name.clone()).collect()
    }

    pub(super) fn inputs_from_bases(&self) -> BTreeSet<String> {
        let inputs = self.inputs.iter();
        let from_bases = inputs.filter(|&&id| self.pack().get(id).is_none());
        from_bases.map(|&id| self.name(id)).collect()
    }

    /// The inputs that are scenes of this pack, in order.
    pub(super) fn input_scenes(&self) -> Vec<String> {
        let pack = self.pack();
        let inputs = pack.inputs().iter().filter_map(|&id| pack.get(id));
        let scenes = inputs.filter(|asset| asset.kind == AssetKind::Scene);
        scenes.map(|scene| self.name(scene.id)).collect()
    }
}

/// The size and the hash of an asset's bytes, which are known without reading them.
pub(super) fn describe_row(asset: &AssetEntry) -> Value {
    json!({ "bytes": asset.artefact.bytes, "content": short_hash(asset.artefact.hash) })
}

/// The fields of [`describe_row`], and the asset's summary from `cook inspect`.
pub(super) fn describe_header(side: &Side, asset: &AssetEntry) -> Result<Value, FileError> {
    let mut fields = header_fields(side.library, asset)?;
    if let (Value::Object(fields), Value::Object(row)) = (&mut fields, describe_row(asset)) {
        fields.extend(row);
    }
    Ok(fields)
}

pub(super) fn describe_material(side: &Side, asset: &AssetEntry) -> Result<Value, FileError> {
    let (material, _) = side.library.read(asset, read_material)?;
    let uses = side.uses(asset);
    let mut fields = json!(material);
    name_indices(&mut fields, "textures/*/texture", &uses);
    name_surface_uses(&mut fields, "finish", &uses);
    Ok(fields)
}
