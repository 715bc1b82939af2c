//! The linker's state, and the loop that expands its inputs.
//!
//! `mod.rs` defines the linker's terms.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use glam::{DAffine3, Vec3};

use super::imports::Imports;
use super::overrides::EntryOverrides;
use super::scopes::Scopes;
use super::size::Prefabs;
use super::template::Template;
use crate::limits::MAX_NODES;
use crate::pack::artefact::ArtefactRef;
use crate::pack::asset::{AssetEntry, AssetId, AssetKind, Prefab, proxy_name};
use crate::pack::manifest::Manifest;
use crate::pack::store::Library;
use crate::scene::{Environment, Node};
use crate::{ContentHash, FileError};

/// A scene that is linked only as far as checking it needs, so that a million copies cost no more
/// than one. It holds only the first of the scattered copies of an entry, and the first of the
/// unnamed placements of a scene, unless something refers to the others or they move.
pub struct Survey {
    /// The scene and its lists. They have not been validated.
    pub manifest: Manifest,
    /// For each node, the number of nodes that it stands for in the whole scene.
    pub weights: Vec<u64>,
}

impl Survey {
    /// Links these assets together. The entries that have `prefab = true` are linked as if they
    /// were placed, so that checks cover them.
    pub fn of(library: &Library, inputs: &[AssetId]) -> Result<Self, FileError> {
        Self::new(library, inputs, true)
    }

    /// Like [`Self::of`], but without the entries that have `prefab = true`, as the scene is played.
    pub fn as_played(library: &Library, inputs: &[AssetId]) -> Result<Self, FileError> {
        Self::new(library, inputs, false)
    }

    fn new(
        library: &Library,
        inputs: &[AssetId],
        places_spawnable: bool,
    ) -> Result<Self, FileError> {
        let mut linker = Linker::new(library);
        linker.is_survey = true;
        linker.prefabs.places_spawnable = places_spawnable;
        linker.link_inputs(inputs)?;
        Ok(Self {
            weights: linker.states.iter().map(|state| state.weight).collect(),
            manifest: linker.imports.manifest,
        })
    }
}

/// Links these assets together, and validates the result. `replacement` is a prefab to use instead
/// of the one that the library holds for that id.
pub(in crate::pack) fn link(
    library: &Library,
    inputs: &[AssetId],
    replacement: Option<(AssetId, Prefab)>,
) -> Result<Manifest, FileError> {
    let mut linker = Linker::new(library);
    linker.prefabs.replacements.extend(replacement);
    linker.link_inputs(inputs)?;
    linker.into_manifest()
}

/// What the linker knows about a node. The node's descendants inherit it.
#[derive(Clone, Copy)]
pub(super) struct NodeState {
    pub(super) to_world: DAffine3,
    /// See [`Survey::weights`].
    pub(super) weight: u64,
    /// Whether physics, a path or an animator moves the node or one of its ancestors.
    pub(super) is_moving: bool,
    /// Whether one of its ancestors moves, which rules out a body or a controller.
    pub(super) has_moving_parent: bool,
    /// Whether an override hides the node or one of its ancestors. It then has no components.
    pub(super) is_hidden: bool,
    /// The index of the first node of the model or scene that this node places. Descendants do not
    /// inherit it.
    pub(super) first_placed: Option<u32>,
}

impl NodeState {
    const ABOVE_ROOTS: Self = Self {
        to_world: DAffine3::IDENTITY,
        weight: 1,
        is_moving: false,
        has_moving_parent: false,
        is_hidden: false,
        first_placed: None,
    };
}

/// One expansion of a scene.
pub(super) struct Instance<'a> {
    pub(super) template: Rc<Template<'a>>,
    /// The node that places it, or `None` if it is an input.
    pub(super) parent: Option<u32>,
    /// The start of every name in the instance, such as `hall/`. It is empty for an input.
    pub(super) scope: String,
    /// The product of the tints of the placements that lead to the instance.
    pub(super) tint: Vec3,
    pub(super) overrides: EntryOverrides,
}

/// One group of an instance's entries, which waits to be linked.
pub(super) struct Job<'a> {
    pub(super) instance: Rc<Instance<'a>>,
    /// An index into the template's groups.
    pub(super) group: usize,
    /// The linked node that the group's [`Anchor`](super::groups::Anchor) refers to.
    pub(super) anchor: Option<u32>,
    /// The start of the entries' names. It is the instance's scope, except below a spare, where it
    /// is the spare's name and a slash.
    pub(super) prefix: String,
    /// How many such jobs this one stands for in a survey.
    pub(super) repeats: u64,
}

pub(super) struct Linker<'a> {
    pub(super) imports: Imports<'a>,
    pub(super) is_survey: bool,
    /// The state of each linked node, in the order of the nodes.
    pub(super) states: Vec<NodeState>,
    pub(super) jobs: Vec<Job<'a>>,
    pub(super) prefabs: Prefabs,
    /// Whether node 0 is an entry that has `prefab = true`. A scene that it places gets no scope,
    /// because each spawned instance is one.
    pub(super) is_entry_prefab: bool,
    templates: HashMap<AssetId, Rc<Template<'a>>>,
    pub(super) scopes: Scopes,
    /// The content that each name of a sound or a font stands for.
    pub(super) named_assets: HashMap<(AssetKind, String), ContentHash>,
    /// In a survey, the names of the entries that keep all their copies, because a path such as
    /// `doors.2/leaf` names one of them.
    pub(super) addressed_entries: HashSet<String>,
    /// The index of the copy of a material that has a placement's overlays and finish. The key is
    /// the scene, the placement's index in it, and the original material's index.
    pub(super) overlaid_materials: HashMap<(AssetId, usize, u32), u32>,
    /// The scenes whose interface and controls have been merged into the game.
    pub(super) merged_games: HashSet<AssetId>,
    /// The static placements that have no body, because all their collision is in moving parts.
    pub(super) bodiless_nodes: Vec<u32>,
    /// How many of the linked lights the cook has fitted to emissive surfaces.
    pub(super) fitted_light_count: usize,
}

impl<'a> Linker<'a> {
    pub(super) fn new(library: &'a Library) -> Self {
        Self {
            imports: Imports::new(library),
            is_survey: false,
            is_entry_prefab: false,
            states: Vec::new(),
            jobs: Vec::new(),
            prefabs: Prefabs::default(),
            templates: HashMap::new(),
            scopes: Scopes::default(),
            named_assets: HashMap::new(),
            addressed_entries: HashSet::new(),
            overlaid_materials: HashMap::new(),
            merged_games: HashSet::new(),
            bodiless_nodes: Vec::new(),
            fitted_light_count: 0,
        }
    }

    pub(super) fn link_inputs(&mut self, inputs: &[AssetId]) -> Result<(), FileError> {
        let library = self.imports.library;
        let mut assets = Vec::new();
        for &id in inputs {
            let missing =
                || library.unlinkable(format!("it needs {}", library.describe_missing(id)));
            assets.push(library.get(id).ok_or_else(missing)?);
        }
        let node_count = self.prefabs.read(library, &assets)? as usize;
        if self.is_survey {
            self.addressed_entries = self.prefabs.addressed_entries();
        } else {
            self.states.reserve_exact(node_count);
            self.nodes_mut().reserve_exact(node_count);
        }
        for asset in &assets {
            self.link_asset(asset, None)?;
        }
        let has_scene = assets.iter().any(|asset| asset.kind == AssetKind::Scene);
        self.finish(has_scene);
        Ok(())
    }

    /// Validates the linked scene, and returns it.
    pub(super) fn into_manifest(self) -> Result<Manifest, FileError> {
        let Imports {
            library, manifest, ..
        } = self.imports;
        match manifest.check() {
            Ok(()) => Ok(manifest),
            Err(cause) => Err(cause.in_file(library.main().path())),
        }
    }

    /// Links an asset with an empty scope. Its roots become children of `parent`.
    pub(super) fn link_asset(
        &mut self,
        asset: &AssetEntry<'a>,
        parent: Option<u32>,
    ) -> Result<(), FileError> {
        if !matches!(asset.kind, AssetKind::Model | AssetKind::Scene) {
            self.imports.input(asset);
            return Ok(());
        }
        let template = self.template(*asset)?;
        // A model that places nothing needs no job, because its nodes are simply copied.
        if asset.kind == AssetKind::Model && template.prefab.placements.is_empty() {
            let first = self.add_model_nodes(&template, parent, &[])?;
            return self.add_fitted_lights(&template, first);
        }
        let instance = Instance {
            template,
            parent,
            scope: String::new(),
            tint: Vec3::ONE,
            overrides: EntryOverrides::default(),
        };
        self.jobs.push(Job::start(instance, 1));
        while let Some(job) = self.jobs.pop() {
            self.link_group(&job)?;
        }
        Ok(())
    }

    pub(super) fn finish(&mut self, has_scene: bool) {
        self.finish_game();
        let library = self.imports.library;
        let manifest = &mut self.imports.manifest;
        manifest.guesses.sort();
        manifest.guesses.dedup();
        let lights = manifest.scene.nodes.iter().flat_map(|node| &node.light);
        // Models that are viewed without a scene get the built-in studio lighting, unless they have
        // lights other than those fitted to their emissive surfaces.
        if !has_scene && lights.count() == self.fitted_light_count {
            manifest.scene.environment = Environment::Studio;
        }
        // Ray-tracing proxies are listed only for a scene that has probe volumes.
        if !manifest.scene.boxes.volumes.is_empty() {
            for mesh in &manifest.meshes {
                manifest
                    .proxies
                    .push(find_proxy(library, &mesh.library_name));
            }
        }
    }

    /// Returns the template of an asset whose prefab has been read, and makes it on first use.
    pub(super) fn template(
        &mut self,
        asset: AssetEntry<'a>,
    ) -> Result<Rc<Template<'a>>, FileError> {
        if let Some(prefab) = self.prefabs.unused.remove(&asset.id) {
            let template = Template::new(asset, prefab, &mut self.imports)?;
            self.templates.insert(asset.id, template.into());
        }
        Ok(self.templates[&asset.id].clone())
    }

    pub(super) fn nodes(&self) -> &[Node] {
        &self.imports.manifest.scene.nodes
    }

    pub(super) fn nodes_mut(&mut self) -> &mut Vec<Node> {
        &mut self.imports.manifest.scene.nodes
    }

    /// The state of a node. `None` stands for the parent of the root nodes.
    pub(super) fn state(&self, node: Option<u32>) -> NodeState {
        node.map_or(NodeState::ABOVE_ROOTS, |node| self.states[node as usize])
    }

    /// The state that a new node inherits from its parent.
    pub(super) fn inherited_state(&self, node: &Node) -> NodeState {
        let parent = self.state(node.parent);
        let local = node.transform.affine();
        NodeState {
            to_world: node.parent.map_or(local, |_| parent.to_world * local),
            first_placed: None,
            has_moving_parent: parent.is_moving,
            ..parent
        }
    }

    /// Appends a node, and returns its index. A hidden node loses its components.
    pub(super) fn push_node(&mut self, node: Node, state: NodeState) -> Result<u32, FileError> {
        let index = self.states.len() as u32;
        if u64::from(index) == MAX_NODES {
            let why = format!("the scene has more than {MAX_NODES} nodes");
            return Err(self.imports.library.unlinkable(why));
        }
        let node = if state.is_hidden {
            Node::new(node.name, node.parent, node.transform)
        } else {
            node
        };
        self.nodes_mut().push(node);
        self.states.push(state);
        Ok(index)
    }

    /// Notes that the next nodes are the first that `parent` places, so that a path can be followed
    /// from there.
    pub(super) fn begin_placed_nodes(&mut self, parent: u32) {
        let next = self.states.len() as u32;
        self.states[parent as usize]
            .first_placed
            .get_or_insert(next);
    }
}

/// Finds a mesh's ray-tracing proxy, from the latest pack back to the one that supplies the mesh. A
/// proxy in an earlier pack would belong to a mesh that has been replaced.
pub(in crate::pack) fn find_proxy(library: &Library, mesh: &str) -> Option<ArtefactRef> {
    let name = proxy_name(mesh);
    for pack in library.packs().rev() {
        if let Some(proxy) = pack.find(&name) {
            return (proxy.kind == AssetKind::Proxy).then_some(proxy.artefact);
        }
        if pack.find(mesh).is_some() {
            break;
        }
    }
    None
}

impl<'a> Job<'a> {
    /// The job that links an instance's first group.
    pub(super) fn start(instance: Instance<'a>, repeats: u64) -> Self {
        Self {
            group: 0,
            anchor: instance.parent,
            prefix: instance.scope.clone(),
            instance: instance.into(),
            repeats,
        }
    }
}
