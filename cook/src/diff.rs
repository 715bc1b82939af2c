//! `cook diff`: how two packs differ.

use std::collections::BTreeMap;
use std::fmt;

use cookhouse_formats::pack::{Asset, Pack};
use cookhouse_formats::text::printable;
use cookhouse_formats::{ContentHash, FileError};
use serde::Serialize;
use serde_json::{Value, json};

use crate::inspect::inspect;

/// One thing that differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The kind of item, such as `mesh` or `node`.
    pub kind: &'static str,
    /// The item's name. If several items share it, the later ones have ` #2`, ` #3` and so on after it.
    pub name: String,
    /// `added`, `removed` or `changed`.
    pub change: &'static str,
    /// For a change, each field that differs, with its old and its new value.
    pub fields: BTreeMap<String, [Value; 2]>,
}

/// How two packs differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PackDiff {
    /// The differences, sorted by kind and name.
    pub differences: Vec<Difference>,
    /// The size of the artefacts that only the new pack has, which an update would have to bring.
    pub new_bytes: u64,
    /// The size of the artefacts that only the old pack has.
    pub dropped_bytes: u64,
}

/// The hexadecimal digits of a content hash that a diff shows.
const HASH_DIGITS: usize = 16;

/// A pack's items as JSON, by kind and name. Indices are replaced by names, so that inserting an item makes one
/// difference and not one for every later item.
type Items = BTreeMap<(&'static str, String), Value>;

/// The unique names of the assets that a scene refers to by index.
struct AssetNames {
    meshes: Vec<String>,
    textures: Vec<String>,
    shapes: Vec<String>,
    deformables: Vec<String>,
}

/// Makes names unique by adding ` #2`, ` #3` and so on to those that repeat.
fn unique_names<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut counts = BTreeMap::new();
    let mut unique = Vec::new();
    for name in names {
        let count = counts.entry(name).or_insert(0);
        *count += 1;
        unique.push(if *count == 1 {
            name.clone()
        } else {
            format!("{name} #{count}")
        });
    }
    unique
}

fn short_hash(hash: ContentHash) -> String {
    hash.to_string()[..HASH_DIGITS].to_owned()
}

fn items_of(pack: &Pack) -> Result<Items, FileError> {
    let mut items = Items::new();
    let asset_names = add_assets(&mut items, pack)?;
    add_named_scene_items(&mut items, pack, &asset_names);
    add_scene_wide_items(&mut items, pack, &asset_names);
    Ok(items)
}

/// Adds each asset, with its content hash and its summary from `cook inspect`.
fn add_assets(items: &mut Items, pack: &Pack) -> Result<AssetNames, FileError> {
    let manifest = pack.manifest();
    let summary = json!(inspect(pack)?);
    let mut add = |kind, assets: &[Asset], summaries: &Value| {
        let names = unique_names(assets.iter().map(|asset| &asset.name));
        for (index, asset) in assets.iter().enumerate() {
            let mut fields = match summaries.get(index) {
                Some(fields) => fields.clone(),
                None => json!({ "bytes": asset.artefact.bytes }),
            };
            fields["content"] = short_hash(asset.artefact.hash).into();
            items.insert((kind, names[index].clone()), fields);
        }
        names
    };
    let names = AssetNames {
        meshes: add("mesh", &manifest.meshes, &summary["meshes"]),
        textures: add("texture", &manifest.textures, &summary["textures"]),
        shapes: add("shape", &manifest.shapes, &summary["shapes"]),
        deformables: add("deformable mesh", &manifest.deformables, &Value::Null),
    };
    add("clip", &manifest.clips, &summary["clips"]);
    add("sound", &manifest.sounds, &summary["sounds"]);
    add("font", &manifest.fonts, &summary["fonts"]);
    add("terrain", &manifest.terrain, &summary["terrain"]);
    Ok(names)
}

/// Adds the scene's materials, nodes, animators and characters.
fn add_named_scene_items(items: &mut Items, pack: &Pack, assets: &AssetNames) {
    let scene = &pack.manifest().scene;
    let materials = unique_names(scene.materials.iter().map(|material| &material.name));
    let nodes = unique_names(scene.nodes.iter().map(|node| &node.name));
    let animators = unique_names(scene.animators.iter().map(|animator| &animator.name));
    for (name, material) in materials.iter().zip(&scene.materials) {
        let mut fields = json!(material);
        if let Some(slots) = fields["textures"].as_object_mut() {
            for slot in slots.values_mut() {
                name_indices(slot, "/texture", &assets.textures);
            }
        }
        items.insert(("material", name.clone()), fields);
    }
    for (name, node) in nodes.iter().zip(&scene.nodes) {
        let mut fields = json!(node);
        name_indices(&mut fields, "/parent", &nodes);
        name_indices(&mut fields, "/mesh/mesh", &assets.meshes);
        name_indices(&mut fields, "/mesh/materials", &materials);
        name_indices(&mut fields, "/mesh/variants", &materials);
        name_indices(&mut fields, "/mesh/deform/mesh", &assets.deformables);
        name_indices(&mut fields, "/body/shape", &assets.shapes);
        name_indices(&mut fields, "/occluder/Mesh", &assets.meshes);
        items.insert(("node", name.clone()), fields);
    }
    for (name, animator) in animators.iter().zip(&scene.animators) {
        items.insert(("animator", name.clone()), json!(animator));
    }
    for character in scene.rigs.iter().filter_map(|rig| rig.character.as_ref()) {
        let mut fields = json!(character);
        name_indices(&mut fields, "/node", &nodes);
        name_indices(&mut fields, "/animator", &animators);
        items.insert(
            ("character", nodes[character.node as usize].clone()),
            fields,
        );
    }
}

/// Adds the things that a scene has only one of.
fn add_scene_wide_items(items: &mut Items, pack: &Pack, assets: &AssetNames) {
    let scene = &pack.manifest().scene;
    let mut environment = json!({ "light": scene.environment });
    name_indices(&mut environment, "/light/Map/texture", &assets.textures);
    let settings: BTreeMap<_, _> = scene.settings.iter().cloned().collect();
    // Skins and skeletons are too long to print, so only their hashes are compared.
    let hash = |value: Value| short_hash(ContentHash::of(value.to_string().as_bytes()));
    let rigs =
        json!({ "skins": hash(json!(scene.skins)), "skeletons": hash(json!(scene.skeletons)) });
    let mut add = |name: &str, fields| items.insert(("scene", name.into()), fields);
    add("environment", environment);
    add("settings", json!(settings));
    add("rigs", rigs);
    add("game", json!({ "rules": scene.game }));
    add("terrain", json!({ "rules": scene.terrain }));
    add("probes and decals", json!(scene.boxes));
    add("graphs", json!({ "statements": scene.graphs }));
    add("ocean", json!({ "sea": scene.ocean }));
}

/// Replaces every index at or below the JSON pointer by the name that it stands for.
fn name_indices(value: &mut Value, pointer: &str, names: &[String]) {
    match value.pointer_mut(pointer) {
        Some(Value::Array(items)) => {
            for item in items {
                name_indices(item, "", names);
            }
        }
        Some(Value::Object(fields)) => {
            for field in fields.values_mut() {
                name_indices(field, "", names);
            }
        }
        Some(leaf) => {
            if let Some(index) = leaf.as_u64()
                && let Some(name) = names.get(index as usize)
            {
                *leaf = json!(name);
            }
        }
        None => {}
    }
}

/// Adds each field in which two values differ to `changes`, under its dotted path.
fn find_changed_fields(
    path: &str,
    old: &Value,
    new: &Value,
    changes: &mut BTreeMap<String, [Value; 2]>,
) {
    if let (Some(old_fields), Some(new_fields)) = (old.as_object(), new.as_object()) {
        let added_keys = new_fields
            .keys()
            .filter(|key| !old_fields.contains_key(*key));
        for key in old_fields.keys().chain(added_keys) {
            let field_path = format!("{path}.{key}");
            find_changed_fields(
                field_path.trim_start_matches('.'),
                &old[key],
                &new[key],
                changes,
            );
        }
    } else if old != new {
        changes.insert(path.into(), [old.clone(), new.clone()]);
    }
}

/// The total size of the artefacts that `pack` has and `other` lacks.
fn bytes_only_in(pack: &Pack, other: &Pack) -> u64 {
    let mut sizes = BTreeMap::new();
    for artefact in pack.library().main().assets().map(|asset| asset.artefact) {
        sizes.insert(artefact.hash, artefact.bytes);
    }
    for artefact in other.library().main().assets().map(|asset| asset.artefact) {
        sizes.remove(&artefact.hash);
    }
    sizes.values().sum()
}

/// Compares two `.pack` or `.cooked` files, from their headers.
pub fn diff(old: &Pack, new: &Pack) -> Result<PackDiff, FileError> {
    let mut old_items = items_of(old)?;
    let mut differences = Vec::new();
    for (key, new_item) in items_of(new)? {
        let mut fields = BTreeMap::new();
        let change = match old_items.remove(&key) {
            None => "added",
            Some(old_item) => {
                find_changed_fields("", &old_item, &new_item, &mut fields);
                if fields.is_empty() {
                    continue;
                }
                "changed"
            }
        };
        let (kind, name) = key;
        differences.push(Difference {
            kind,
            name,
            change,
            fields,
        });
    }
    for (kind, name) in old_items.into_keys() {
        differences.push(Difference {
            kind,
            name,
            change: "removed",
            fields: BTreeMap::new(),
        });
    }
    differences.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
    Ok(PackDiff {
        differences,
        new_bytes: bytes_only_in(new, old),
        dropped_bytes: bytes_only_in(old, new),
    })
}

impl fmt::Display for PackDiff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for difference in &self.differences {
            writeln!(
                f,
                "{} {} {:?}",
                difference.change, difference.kind, difference.name
            )?;
            for (field, [old, new]) in &difference.fields {
                writeln!(f, "  {}", printable(&format!("{field}: {old} -> {new}")))?;
            }
        }
        let count = self.differences.len();
        let Self {
            new_bytes,
            dropped_bytes,
            ..
        } = self;
        writeln!(
            f,
            "{count} differences; {new_bytes} bytes of artefacts are new, and {dropped_bytes} are dropped"
        )
    }
}
