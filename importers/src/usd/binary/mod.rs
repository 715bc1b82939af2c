//! Reads a layer in USD's binary form, `.usdc`, which is called a crate file.
//!
//! The file is a table of specs. Each has a path and a set of fields, and a field has a name and a value.

mod compression;
mod cursor;
mod lists;
mod tables;
mod type_id;
mod value_rep;
mod values;

use std::collections::HashMap;

use super::layer::{PrimSpec, PropertySpec, Reference, Specifier};
use super::path::Token;
use super::value::Value;
use crate::error::{Result, bail};
use crate::limits::MemoryBudget;
pub(super) use tables::SIGNATURE;
use tables::{SpecRow, Tables, lookup};
use value_rep::ValueRep;
use values::Decoder;

// These are the format's numbers for the types of spec that hold opinions.
const ATTRIBUTE: i64 = 1;
const PRIM: i64 = 6;
const ROOT: i64 = 7;
const RELATIONSHIP: i64 = 8;
const VARIANT: i64 = 10;

/// Returns the layer's root.
pub(super) fn read(file: &[u8]) -> Result<PrimSpec> {
    let mut budget = MemoryBudget::for_file(file.len());
    let tables = Tables::read(file, &mut budget)?;
    let mut decoder = Decoder {
        file,
        tables: &tables,
        budget,
        decoded: HashMap::new(),
    };

    // Both have the specs by the index of their path.
    let mut prims = HashMap::new();
    let mut properties = HashMap::new();
    for (index, row) in tables.specs.iter().enumerate() {
        lookup(&tables.paths, row.path, "path")?;
        let path = row.path as usize;
        match row.spec_type {
            PRIM | ROOT | VARIANT => {
                let mut prim = read_prim(&mut decoder, row)?;
                prim.index = index;
                prims.insert(path, prim);
            }
            ATTRIBUTE | RELATIONSHIP => {
                properties.insert(path, read_property(&mut decoder, row)?);
            }
            _ => {}
        }
    }

    // Going backwards, each spec is complete by the time that it moves into its parent.
    for &path in tables.path_order.iter().rev() {
        let Some(element) = &tables.paths[path] else {
            continue;
        };
        let prim = prims.remove(&path);
        let Some(parent_path) = element.parent else {
            match prim {
                Some(root) => return Ok(root),
                None => break,
            }
        };
        let Some(parent) = prims.get_mut(&parent_path) else {
            continue;
        };
        if let Some(property) = properties.remove(&path) {
            parent.properties.insert(element.name.clone(), property);
        } else if let Some(prim) = prim {
            parent.add_child(element.name.clone(), prim.into())?;
        }
    }
    bail!("the file has no root")
}

fn read_prim(decoder: &mut Decoder, row: &SpecRow) -> Result<PrimSpec> {
    decoder.budget.spend::<PrimSpec>(1)?;
    let mut spec = PrimSpec::default();
    for (name, rep) in fields_of(decoder, row)? {
        match (&*name, rep.type_id()) {
            ("specifier", type_id::SPECIFIER) => {
                spec.specifier = match rep.payload() {
                    0 => Specifier::Def,
                    1 => Specifier::Over,
                    _ => Specifier::Class,
                };
            }
            ("primChildren", _) => {
                let names = decoder.value(rep)?;
                decoder.budget.spend::<Token>(names.texts().len())?;
                spec.child_names = names.texts().to_vec();
            }
            ("references", type_id::REFERENCE_LIST_OP) => {
                spec.references = decoder.references(rep)?
            }
            ("payload", type_id::PAYLOAD | type_id::PAYLOAD_LIST_OP) => {
                spec.payloads = decoder.payloads(rep)?;
            }
            ("inheritPaths", type_id::PATH_LIST_OP) => spec.inherits = decoder.targets(rep)?,
            ("specializes", type_id::PATH_LIST_OP) => spec.specializes = decoder.targets(rep)?,
            ("variantSetNames", type_id::STRING_LIST_OP | type_id::TOKEN_LIST_OP) => {
                spec.variant_sets = decoder.names(rep)?;
            }
            ("variantSelection", type_id::VARIANT_SELECTIONS) => {
                spec.selections = decoder.selections(rep)?;
            }
            ("inactiveIds", type_id::INT64_LIST_OP) => spec.inactive_ids = decoder.ids(rep)?,
            _ => {
                spec.metadata.insert(name, decoder.value(rep)?);
            }
        }
    }
    if row.spec_type == ROOT {
        spec.sublayers = sublayers_of(&spec);
        decoder.budget.spend::<Reference>(spec.sublayers.len())?;
    }
    Ok(spec)
}

/// Joins the two fields that have the sublayers' files and their offsets.
fn sublayers_of(root: &PrimSpec) -> Vec<Reference> {
    let field = |name: &str| root.metadata.get(name).unwrap_or(&Value::Unread);
    let (offsets, _) = field("subLayerOffsets").numbers().as_chunks();
    let mut sublayers = Vec::new();
    for (index, asset) in field("subLayers").texts().iter().enumerate() {
        let mut sublayer = Reference {
            asset: asset.clone(),
            ..Reference::default()
        };
        if let Some(&[offset, scale]) = offsets.get(index) {
            sublayer.layer_offset.offset = offset;
            sublayer.layer_offset.scale = scale;
        }
        sublayers.push(sublayer);
    }
    sublayers
}

fn read_property(decoder: &mut Decoder, row: &SpecRow) -> Result<PropertySpec> {
    decoder.budget.spend::<PropertySpec>(1)?;
    let mut spec = PropertySpec::default();
    for (name, rep) in fields_of(decoder, row)? {
        match (&*name, rep.type_id()) {
            ("default", _) => spec.default = Some(decoder.value(rep)?),
            ("timeSamples", type_id::TIME_SAMPLES) => spec.samples = decoder.samples(rep)?,
            ("targetPaths" | "connectionPaths", type_id::PATH_LIST_OP) => {
                spec.targets = decoder.targets(rep)?;
            }
            _ => {
                spec.metadata.insert(name, decoder.value(rep)?);
            }
        }
    }
    Ok(spec)
}

/// Specs can share a set of fields, so each use of one counts against the budget.
fn fields_of(decoder: &mut Decoder, row: &SpecRow) -> Result<Vec<(Token, ValueRep)>> {
    let fields = decoder.tables.field_set(row.field_set)?;
    decoder.budget.spend::<(Token, Value)>(fields.len())?;
    Ok(fields)
}
