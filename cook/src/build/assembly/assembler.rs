//! The state that the modules of assembly share.

use std::collections::HashMap;
use std::ops::Range;

use cookhouse_cache::Key;
use cookhouse_formats::pack::{AssetId, AssetKind, AssetRecord, PackContents};

use super::markings::MarkingLevels;
use super::small_mips::SmallMips;
use crate::build::planning::{AssetName, Plan};
use crate::build::steps::Cooked;
use crate::build::storage::TieredCache;
use crate::build::warnings::Warning;

pub(super) struct Assembler<'a> {
    pub(super) plan: &'a Plan,
    pub(super) cooked: &'a Cooked,
    pub(super) cache: &'a TieredCache<'a>,
    pub(super) contents: PackContents,
    pub(super) warnings: Vec<Warning>,
    pub(super) mips: SmallMips<'a>,
    pub(super) marking_levels: MarkingLevels,
    /// The models and the scenes that have been added, by their indices in the plan.
    pub(super) model_ids: HashMap<usize, AssetId>,
    pub(super) scene_ids: HashMap<usize, AssetId>,
}

impl<'a> Assembler<'a> {
    pub(super) fn new(plan: &'a Plan, cooked: &'a Cooked, cache: &'a TieredCache<'a>) -> Self {
        Self {
            plan,
            cooked,
            cache,
            contents: PackContents::default(),
            warnings: Vec::new(),
            mips: SmallMips::new(cache),
            marking_levels: MarkingLevels::default(),
            model_ids: HashMap::new(),
            scene_ids: HashMap::new(),
        }
    }

    /// Adds an asset unless it is there already, and returns the name that it got.
    ///
    /// A name's qualifiers, such as `?normal`, tell apart the usual ways of cooking one source. Two
    /// different assets can still want the same name, as when a glTF and an FBX use one image. The
    /// one that is added later then gets `~2` after its name.
    pub(super) fn add(&mut self, wanted: String, record: AssetRecord) -> String {
        let mut name = wanted.clone();
        for number in 2.. {
            let known = self.contents.assets.entry(name.clone());
            let known = known.or_insert_with(|| record.clone());
            if known.artefact == record.artefact && known.uses == record.uses {
                break;
            }
            name = format!("{wanted}~{number}");
        }
        name
    }

    /// The record of an asset that a step has baked.
    pub(super) fn cooked_record(&self, kind: AssetKind, label: &str, key: Key) -> AssetRecord {
        AssetRecord {
            kind,
            label: label.into(),
            uses: Vec::new(),
            artefact: self.cooked.artefacts.cooked(key),
        }
    }

    /// Adds an asset that a step has baked.
    pub(super) fn add_cooked(
        &mut self,
        name: &AssetName,
        kind: AssetKind,
        label: &str,
        key: Key,
    ) -> AssetId {
        let record = self.cooked_record(kind, label, key);
        AssetId::of(&self.add(name.to_string(), record))
    }

    /// Adds an asset that assembly itself has encoded.
    pub(super) fn add_encoded(
        &mut self,
        name: &AssetName,
        kind: AssetKind,
        label: &str,
        uses: Uses,
        artefact: Vec<u8>,
    ) -> AssetId {
        let record = AssetRecord {
            kind,
            label: label.into(),
            uses: uses.ids,
            artefact: self.contents.embed(artefact),
        };
        AssetId::of(&self.add(name.to_string(), record))
    }
}

/// The assets that one asset refers to. Its artefact stores each reference as a position in this
/// list, which is called a *use index*.
#[derive(Default)]
pub(super) struct Uses {
    ids: Vec<AssetId>,
    indices: HashMap<AssetId, u32>,
}

impl Uses {
    /// Returns an asset's use index, and lists the asset if it is new.
    pub(super) fn index_of(&mut self, id: AssetId) -> u32 {
        *self.indices.entry(id).or_insert_with(|| {
            self.ids.push(id);
            self.ids.len() as u32 - 1
        })
    }

    /// Lists assets one after another, and returns their use indices.
    pub(super) fn append(&mut self, ids: Vec<AssetId>) -> Range<u32> {
        let first = self.ids.len() as u32;
        self.ids.extend(ids);
        first..self.ids.len() as u32
    }
}
