//! `cook diff`: how two packs differ.

use std::collections::BTreeMap;
use std::fmt;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::{Asset, Pack};
use cookhouse_formats::scene::Node;
use cookhouse_formats::text::printable;
use serde::Serialize;
use serde_json::{Value, json};

/// One thing that differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Such as `mesh` or `node`.
    pub kind: &'static str,
    /// Its name. The second of that name has ` #2` after it.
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
    /// By kind and name.
    pub differences: Vec<Difference>,
    /// The size of the artefacts that only the new pack has, which an update would have to bring.
    pub new_bytes: u64,
    /// The size of those that only the old one has.
    pub dropped_bytes: u64,
}

/// Names, each made unique.
fn numbered<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut counts = BTreeMap::new();
    let unique = |name: &'a str| {
        let count = *counts
            .entry(name)
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if count == 1 {
            name.to_owned()
        } else {
            format!("{name} #{count}")
        }
    };
    names.map(unique).collect()
}

/// Everything in a pack by kind and name. Indices become names, so that one insertion is one difference.
fn contents(pack: &Pack) -> Result<BTreeMap<(&'static str, String), Value>, FileError> {
    let manifest = pack.manifest();
    let summary = json!(crate::inspect(pack)?);
    let mut all = BTreeMap::new();
    let mut assets = |kind, list: &[Asset], key: &str| {
        let names = numbered(list.iter().map(|asset| asset.name.as_str()));
        for (index, (name, asset)) in names.iter().zip(list).enumerate() {
            let mut fields = summary[key]
                .get(index)
                .cloned()
                .unwrap_or_else(|| json!({ "bytes": asset.artefact.bytes }));
            fields["content"] = asset.artefact.hash.to_string()[..16].into();
            all.insert((kind, name.clone()), fields);
        }
        names
    };
    let meshes = assets("mesh", &manifest.meshes, "meshes");
    let textures = assets("texture", &manifest.textures, "textures");
    let shapes = assets("shape", &manifest.shapes, "shapes");
    let deformables = assets("deformable mesh", &manifest.deformables, "");
    assets("clip", &manifest.clips, "clips");
    assets("sound", &manifest.sounds, "sounds");
    assets("font", &manifest.fonts, "fonts");
    assets("proxy", &manifest.proxies, "");
    assets("terrain", &manifest.terrain, "terrain");

    let scene = &manifest.scene;
    let materials = numbered(
        scene
            .materials
            .iter()
            .map(|material| material.name.as_str()),
    );
    let nodes = numbered(scene.nodes.iter().map(|node: &Node| node.name.as_str()));
    for (name, material) in materials.iter().zip(&scene.materials) {
        let mut fields = json!(material);
        for used in fields["textures"]
            .as_object_mut()
            .into_iter()
            .flat_map(|slots| slots.values_mut())
        {
            rename(used, "/texture", &textures);
        }
        all.insert(("material", name.clone()), fields);
    }
    for (name, node) in nodes.iter().zip(&scene.nodes) {
        let mut fields = json!(node);
        let links = [
            ("/parent", &nodes),
            ("/mesh/mesh", &meshes),
            ("/mesh/materials", &materials),
            ("/mesh/variants", &materials),
        ];
        let more = [
            ("/mesh/deform/mesh", &deformables),
            ("/body/shape", &shapes),
            ("/occluder/Mesh", &meshes),
        ];
        for (pointer, names) in links.into_iter().chain(more) {
            rename(&mut fields, pointer, names);
        }
        all.insert(("node", name.clone()), fields);
    }
    let mut environment = json!({ "light": scene.environment });
    rename(&mut environment, "/light/Map/texture", &textures);
    let settings: BTreeMap<_, _> = scene.settings.iter().cloned().collect();
    let hash = |value: Value| {
        cookhouse_formats::ContentHash::of(value.to_string().as_bytes()).to_string()[..16]
            .to_owned()
    };
    let rigs =
        json!({ "skins": hash(json!(scene.skins)), "skeletons": hash(json!(scene.skeletons)) });
    let animators = numbered(
        scene
            .animators
            .iter()
            .map(|animator| animator.name.as_str()),
    );
    all.extend(
        animators
            .iter()
            .zip(&scene.animators)
            .map(|(name, own)| (("animator", name.clone()), json!(own))),
    );
    for character in scene.rigs.iter().filter_map(|rig| rig.character.as_ref()) {
        let mut fields = json!(character);
        for (pointer, names) in [("/node", &nodes), ("/animator", &animators)].iter() {
            rename(&mut fields, pointer, names);
        }
        all.insert(
            ("character", nodes[character.node as usize].clone()),
            fields,
        );
    }
    let rest = [
        ("environment", environment),
        ("settings", json!(settings)),
        ("rigs", rigs),
        ("game", json!({ "rules": scene.game })),
        ("terrain", json!({ "rules": scene.terrain })),
        ("probes and decals", json!(scene.boxes)),
        ("graphs", json!({ "statements": scene.graphs })),
        ("ocean", json!({ "sea": scene.ocean })),
    ];
    all.extend(rest.map(|(name, fields)| (("scene", name.into()), fields)));
    Ok(all)
}

/// Replaces every index at or below `pointer` by its name.
fn rename(value: &mut Value, pointer: &str, names: &[String]) {
    match value.pointer_mut(pointer) {
        Some(Value::Array(items)) => items.iter_mut().for_each(|item| rename(item, "", names)),
        Some(Value::Object(items)) => items.values_mut().for_each(|item| rename(item, "", names)),
        Some(index) => {
            *index = index
                .as_u64()
                .and_then(|at| names.get(at as usize))
                .map_or(index.clone(), |name| json!(name))
        }
        None => {}
    }
}

fn differing(path: &str, old: &Value, new: &Value, fields: &mut BTreeMap<String, [Value; 2]>) {
    if let (Some(was), Some(is)) = (old.as_object(), new.as_object()) {
        for key in was
            .keys()
            .chain(is.keys().filter(|key| !was.contains_key(*key)))
        {
            differing(
                format!("{path}.{key}").trim_start_matches('.'),
                &old[key],
                &new[key],
                fields,
            );
        }
    } else if old != new {
        fields.insert(path.into(), [old.clone(), new.clone()]);
    }
}

/// Compares two `.pack` or `.cooked` files, from their headers.
pub fn diff(old: &Pack, new: &Pack) -> Result<PackDiff, FileError> {
    let mut was = contents(old)?;
    let mut differences = Vec::new();
    for (key, is) in contents(new)? {
        let mut fields = BTreeMap::new();
        let change = was
            .remove(&key)
            .inspect(|was| differing("", was, &is, &mut fields))
            .map_or("added", |_| "changed");
        differences.extend(
            (change == "added" || !fields.is_empty()).then_some(Difference {
                kind: key.0,
                name: key.1,
                change,
                fields,
            }),
        );
    }
    differences.extend(was.into_keys().map(|(kind, name)| Difference {
        kind,
        name,
        change: "removed",
        fields: BTreeMap::new(),
    }));
    differences.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
    let [old, new] = [old, new].map(|pack| {
        pack.manifest()
            .artefacts()
            .iter()
            .map(|own| (own.hash, own.bytes))
            .collect::<BTreeMap<_, _>>()
    });
    let only = |own: &BTreeMap<_, u64>, other: &BTreeMap<_, u64>| {
        own.iter()
            .filter(|own| !other.contains_key(own.0))
            .map(|own| own.1)
            .sum()
    };
    Ok(PackDiff {
        differences,
        new_bytes: only(&new, &old),
        dropped_bytes: only(&old, &new),
    })
}

impl fmt::Display for PackDiff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for Difference {
            kind,
            name,
            change,
            fields,
        } in &self.differences
        {
            writeln!(f, "{change} {kind} {name:?}")?;
            fields.iter().try_for_each(|(field, [old, new])| {
                writeln!(f, "  {}", printable(&format!("{field}: {old} -> {new}")))
            })?;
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
