//! Describes a stored scene or model as JSON, with names in place of all indices.
//!
//! A *use index* is a position in the list of the assets that this one uses. Strings such as
//! `layers/*/map` are patterns for [`visit_at`].

use std::collections::{BTreeMap, HashMap};

use cookhouse_formats::pack::{AssetEntry, Placement, Prefab};
use cookhouse_formats::scene::Node;
use cookhouse_formats::{ContentHash, FileError};
use serde_json::{Value, json};

use super::fields::{digest, name_indices, name_surface_uses, remove_at, short_hash, visit_at};
use super::side::Side;

/// The places in a mesh's use that hold use indices.
const MESH_USES: [&str; 4] = ["mesh", "materials/*", "variants/*/*", "deform/mesh"];

/// The places in a terrain that hold use indices, apart from its props' meshes.
const TERRAIN_USES: [&str; 7] = [
    "heights/Stored",
    "heightfields",
    "fields",
    "layers/*/map",
    "layers/*/normal",
    "scatters/*/regions",
    "scatters/*/shapes/*",
];

/// A prefab, with what stands for each kind of index in it.
pub(super) struct NamedPrefab {
    prefab: Prefab,
    uses: Vec<String>,
    animators: Vec<String>,
    skins: Vec<String>,
    profiles: Vec<String>,
    /// For each node, the items that the prefab stores in separate lists but that belong to that
    /// node, such as decals. They are keyed by the field under which the diff shows them.
    components: HashMap<u32, BTreeMap<&'static str, Vec<Value>>>,
}

impl NamedPrefab {
    pub(super) fn read(side: &Side, asset: &AssetEntry) -> Result<Self, FileError> {
        let (prefab, _) = side.library.read(asset, Prefab::open)?;
        let scene = &prefab.scene;
        let animators = scene.animators.iter();
        let mut named = Self {
            uses: side.uses(asset),
            animators: animators.map(|animator| animator.name.clone()).collect(),
            skins: scene.skins.iter().map(digest).collect(),
            profiles: scene.profiles.iter().map(digest).collect(),
            components: HashMap::new(),
            prefab,
        };
        named.components = named.gather_components();
        Ok(named)
    }

    pub(super) fn nodes(&self) -> &[Node] {
        &self.prefab.scene.nodes
    }

    fn gather_components(&self) -> HashMap<u32, BTreeMap<&'static str, Vec<Value>>> {
        let scene = &self.prefab.scene;
        let mut components: HashMap<u32, BTreeMap<_, Vec<_>>> = HashMap::new();
        let mut add = |node, field, mut value: Value| {
            // The item is shown under its node, and the node's index shifts when another is
            // inserted.
            remove_at(&mut value, "", "node");
            remove_at(&mut value, "room", "node");
            let fields = components.entry(node).or_default();
            fields.entry(field).or_default().push(value);
        };
        for (node, path) in &self.prefab.attachments {
            add(*node, "attached_to", json!(path));
        }
        for &node in &self.prefab.spawnable {
            add(node, "prefab", json!(true));
        }
        for entity in scene.game.iter().flat_map(|game| &game.entities) {
            add(entity.node, "entity", json!(entity));
        }
        for volume in &scene.boxes.volumes {
            add(volume.room.node, "probe_volume", json!(volume));
        }
        for probe in &scene.boxes.reflections {
            add(probe.room.node, "reflection_probe", json!(probe));
        }
        for decal in &scene.boxes.decals {
            let mut fields = json!(decal);
            name_indices(&mut fields, "map", &self.uses);
            add(decal.room.node, "decal", fields);
        }
        for character in scene.rigs.iter().filter_map(|rig| rig.character.as_ref()) {
            let mut fields = json!(character);
            name_indices(&mut fields, "animator", &self.animators);
            add(character.node, "character", fields);
        }
        for light in &self.prefab.fitted_lights {
            let mut fields = json!(light);
            remove_at(&mut fields, "", "parent");
            add(light.parent.unwrap_or(0), "fitted_lights", fields);
        }
        components
    }

    fn placements_at(&self, node: u32) -> &[Placement] {
        let placements = &self.prefab.placements;
        let start = placements.partition_point(|placement| placement.node < node);
        let end = placements.partition_point(|placement| placement.node <= node);
        &placements[start..end]
    }

    /// A node's name. If it has none, what it places or draws stands for it, in brackets.
    pub(super) fn title(&self, index: u32) -> String {
        let node = &self.nodes()[index as usize];
        if !node.name.is_empty() {
            return node.name.clone();
        }
        let placed = self.placements_at(index).first().map(|first| first.asset);
        let used = placed.or(node.mesh.as_ref().map(|mesh_use| mesh_use.mesh));
        match used.and_then(|use_index| self.uses.get(use_index as usize)) {
            Some(name) => format!("({name})"),
            None if node.light.is_some() => "(light)".into(),
            None if node.camera.is_some() => "(camera)".into(),
            None => "(unnamed)".into(),
        }
    }

    /// A node with everything that belongs to it, such as its placements and its copies.
    pub(super) fn describe_node(&self, index: u32) -> Value {
        let node = &self.nodes()[index as usize];
        let mut fields = json!(node);
        if let Some(parent) = node.parent {
            fields["parent"] = self.title(parent).into();
        }
        self.name_mesh_uses(&mut fields, "mesh");
        name_indices(&mut fields, "light/profile", &self.profiles);
        name_indices(&mut fields, "body/shape", &self.uses);
        name_indices(&mut fields, "occluder/Mesh", &self.uses);

        let placements = self.placements_at(index);
        if !placements.is_empty() {
            let describe = |placement| self.describe_placement(placement);
            fields["placements"] = placements.iter().map(describe).collect();
        }
        if let Some(copies) = self.prefab.copies_of(index) {
            let content = short_hash(ContentHash::of(bytemuck::cast_slice(&copies.table)));
            fields["copies"] = json!({ "count": copies.table.len(), "content": content });
        }
        for (&field, values) in self.components.get(&index).into_iter().flatten() {
            fields[field] = json!(values);
        }
        fields
    }

    fn name_mesh_uses(&self, value: &mut Value, path: &str) {
        visit_at(value, path, &mut |mesh_use| {
            for path in MESH_USES {
                name_indices(mesh_use, path, &self.uses);
            }
            name_indices(mesh_use, "deform/skin", &self.skins);
        });
    }

    fn describe_placement(&self, placement: &Placement) -> Value {
        let mut fields = json!(placement);
        for path in ["", "character", "collision/sets/*/parts/*"] {
            remove_at(&mut fields, path, "node");
        }
        let shapes = ["collision/sets/*/main", "collision/sets/*/parts/*/shape"];
        for path in ["asset", "clips/*"].into_iter().chain(shapes) {
            name_indices(&mut fields, path, &self.uses);
        }
        // Each item of `finishes` is a pair of a material's name and the finish.
        name_surface_uses(&mut fields, "finishes/*/1", &self.uses);
        name_indices(&mut fields, "character/animator", &self.animators);
        visit_at(&mut fields, "collision/set_of_copy", &mut |table| {
            *table = digest(table).into();
        });
        fields
    }

    /// Everything that belongs to no single node.
    pub(super) fn describe_rest(&self) -> Value {
        let prefab = &self.prefab;
        let scene = &prefab.scene;
        let clips = scene.rigs.iter().flat_map(|rig| {
            let use_indices = rig.clips.start as usize..rig.clips.end as usize;
            self.uses.get(use_indices).unwrap_or_default()
        });
        let mut fields = json!({
            "environment": scene.environment,
            "settings": BTreeMap::from_iter(scene.settings.iter().cloned()),
            "grade": scene.grade.as_ref().map(digest),
            "terrain": scene.terrain,
            "ocean": scene.ocean,
            "game": scene.game,
            "animators": scene.animators,
            "skeletons": Vec::from_iter(scene.skeletons.iter().map(digest)),
            "clips": Vec::from_iter(clips),
            "sounds": BTreeMap::from_iter(prefab.sounds.iter().cloned()),
            "fonts": BTreeMap::from_iter(prefab.fonts.iter().cloned()),
            "scripts": prefab.scripts,
            "guesses": prefab.guesses,
        });
        remove_at(&mut fields, "game", "entities");
        remove_at(&mut fields, "terrain", "node");
        let lists = ["sounds/*", "fonts/*", "scripts/*"];
        for path in ["environment/Map/texture", "ocean/bed"]
            .into_iter()
            .chain(lists)
        {
            name_indices(&mut fields, path, &self.uses);
        }
        for path in TERRAIN_USES {
            name_indices(&mut fields["terrain"], path, &self.uses);
        }
        // Each model is a list of pairs of a mesh's use and its transform.
        self.name_mesh_uses(&mut fields, "terrain/scatters/*/models/*/*/0");
        fields
    }
}
