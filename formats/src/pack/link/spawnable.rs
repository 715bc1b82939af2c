//! Links what is spawned while a scene plays, and adapts the result to each place where it is.
//!
//! Such a linked scene has a single root, which is node 0. `mod.rs` defines the linker's terms.

use glam::{DAffine3, DVec3, Vec3};

use super::joints::scoped_constraint;
use super::linker::{Instance, Linker};
use super::particles::move_colliders;
use crate::FileError;
use crate::game::{Constraint, Entity};
use crate::pack::asset::{AssetEntry, Prefab};
use crate::pack::manifest::{Manifest, PrefabEntry};
use crate::pack::store::Library;
use crate::scene::{Node, Transform};

/// See [`Pack::link_prefab`](crate::pack::Pack::link_prefab).
pub(in crate::pack) fn link_prefab(library: &Library, name: &str) -> Result<Manifest, FileError> {
    match library.resolve_prefab(name)? {
        (asset, None) => link_below_root(library, asset, None),
        (scene, Some(entry)) => link_entry(library, scene, entry),
    }
}

/// Links a model or a scene as if it were placed at an unnamed root. `replacement` is a prefab to
/// use instead of the asset's.
pub(in crate::pack) fn link_below_root(
    library: &Library,
    asset: AssetEntry,
    replacement: Option<Prefab>,
) -> Result<Manifest, FileError> {
    let mut linker = Linker::new(library);
    if let Some(prefab) = replacement {
        linker.prefabs.replacements.insert(asset.id, prefab);
    }
    linker.prefabs.read(library, &[asset])?;
    let root = linker.push_node(Node::default(), linker.state(None))?;
    linker.link_asset(&asset, Some(root))?;
    linker.finish(true);
    linker.into_manifest()
}

/// Links the entry of `scene` that has `prefab = true` and this name, with its descendants. The
/// entry keeps its rotation and its scale, and moves to the origin.
fn link_entry(library: &Library, scene: AssetEntry, name: &str) -> Result<Manifest, FileError> {
    let (prefab, _) = library.read(&scene, Prefab::open)?;
    let is_wanted = |&&entry: &&u32| {
        let node = &prefab.scene.nodes[entry as usize];
        node.name == name && node.parent.is_none()
    };
    let Some(&root) = prefab.spawnable.iter().find(is_wanted) else {
        let why = format!(
            "`{}` has no entry `{name}` with `prefab = true`",
            scene.name
        );
        return Err(library.unlinkable(why));
    };
    let mut subset = prefab.with_only(&prefab.subtrees(|entry| entry == root));
    match &mut subset.scene.nodes[0].transform {
        Transform::Trs { translation, .. } => *translation = DVec3::ZERO,
        Transform::Matrix(matrix) => matrix.translation = DVec3::ZERO,
    }
    let mut linker = Linker::new(library);
    linker.is_entry_prefab = true;
    linker.prefabs.replacements.insert(scene.id, subset);
    linker.link_inputs(&[scene.id])?;
    // The placed scene's names get no prefix here, so the root must not hide a node of the same name.
    if let [root, others @ ..] = &mut linker.nodes_mut()[..]
        && others.iter().any(|node| node.name == root.name)
    {
        root.name.clear();
    }
    linker.into_manifest()
}

impl Linker<'_> {
    /// Lists an instance's entries that have `prefab = true`.
    pub(super) fn list_spawnable(&mut self, instance: &Instance) {
        let scene = &instance.template.asset;
        let Some(names) = self.prefabs.spawnable_names.get(&scene.id) else {
            return;
        };
        for name in names {
            self.imports.manifest.prefabs.push(PrefabEntry {
                name: format!("{}{name}", instance.scope),
                source: format!("{}#{name}", scene.name),
            });
        }
    }
}

/// Where one instance of a linked prefab is spawned. Its methods do for that instance what linking
/// does for a placed scene, except that nodes keep their names.
#[derive(Clone, Debug)]
pub struct SpawnSite {
    /// What starts the instance's names in the whole scene, such as `torch.7/`.
    pub scope: String,
    /// The index that the prefab's root gets.
    pub first_node: u32,
    /// The rotation and translation from the prefab's space to the world's.
    pub to_world: DAffine3,
}

impl SpawnSite {
    /// The instance's copy of a node.
    pub fn node(&self, stored: &Node) -> Node {
        let mut node = stored.clone();
        match &mut node.parent {
            Some(parent) => *parent += self.first_node,
            None => node.transform = Transform::Matrix(self.to_world * stored.transform.affine()),
        }
        if let Some(interior) = &mut node.interior
            && let Some(building) = &mut interior.building
        {
            building.insert_str(0, &self.scope);
        }
        if let Some(emitter) = &mut node.emitter {
            move_colliders(emitter, &self.to_world);
        }
        if let Some(body) = &mut node.body {
            let velocity = Vec3::from(body.velocity).as_dvec3();
            body.velocity = self.to_world.transform_vector3(velocity).as_vec3().into();
        }
        node
    }

    /// The instance's copy of an entity.
    pub fn entity(&self, stored: &Entity) -> Entity {
        let mut entity = stored.clone();
        entity.node += self.first_node;
        if let Some(pool) = &mut entity.prefab {
            pool.insert_str(0, &self.scope);
        }
        if let Some(rig) = &mut entity.rig {
            for name in [&mut rig.anchor, &mut rig.aim].into_iter().flatten() {
                name.insert_str(0, &self.scope);
            }
            for point in &mut rig.rail {
                *point = self.to_world.transform_point3(*point);
            }
        }
        entity
    }

    /// The instance's copy of a constraint.
    pub fn constraint(&self, stored: &Constraint) -> Constraint {
        scoped_constraint(stored, &self.scope, &self.to_world)
    }
}
