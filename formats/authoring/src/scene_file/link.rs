//! Resolves the entries' parents, and lists their nodes and models with parents first.
//!
//! This works within one scene file. The linker in `cookhouse_formats::pack` is a later stage,
//! which expands the files that a scene places.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use cookhouse_formats::game::Entity;
use cookhouse_formats::pack::ModelCopy;
use cookhouse_formats::scene::{Boxes, Motion, Node};
use cookhouse_formats::text::nearest;
use cookhouse_settings::toml_file::{Lines, TextError};

use super::entry::Entry;
use super::placement::{IesReference, Placement};
use crate::reference::Reference;
use crate::spanned::Spanned;

/// The nodes of a scene file, parents first, with their models and other components.
#[derive(Default)]
pub(super) struct Linked {
    pub(super) nodes: Vec<Node>,
    pub(super) models: Vec<Placement>,
    pub(super) copies: BTreeMap<u32, Vec<ModelCopy>>,
    pub(super) attachments: Vec<(u32, String)>,
    pub(super) spawnable: Vec<u32>,
    pub(super) profiles: Vec<IesReference>,
    pub(super) boxes: Boxes<Reference>,
    /// The nodes' game components, each with the byte range of its table.
    pub(super) entities: Vec<(Entity, Range<usize>)>,
}

/// What a `parent` key refers to.
struct Parent {
    /// An index into the entries.
    entry: usize,
    /// The rest of the key, if it leads into the file that the entry places: `Door` in
    /// `house/Door`.
    path: Option<String>,
}

fn parents(entries: &[Entry], lines: &Lines) -> Result<Vec<Option<Parent>>, TextError> {
    // `None` marks a name that several entries share.
    let mut indices_by_name: HashMap<&str, Option<usize>> = HashMap::new();
    let names = || entries.iter().map(|entry| entry.node.name.as_str());
    for (index, name) in names().enumerate().filter(|(_, name)| !name.is_empty()) {
        indices_by_name
            .entry(name)
            .and_modify(|index_of_name| *index_of_name = None)
            .or_insert(Some(index));
    }
    for entry in entries.iter().filter(|entry| entry.is_spawnable) {
        let name = &entry.node.name;
        if indices_by_name[name.as_str()].is_none() {
            let why = format!("several entries are named `{name}`, so it cannot be a prefab");
            return Err(lines.error(&entry.span, why));
        }
    }
    let resolve = |parent: &Spanned<String>| {
        let written = parent.get_ref().as_str();
        // An entry's own name may contain a slash, so the longest prefix that names an entry is
        // taken.
        let ends = written.rmatch_indices('/').map(|(slash, _)| slash);
        let end = std::iter::once(written.len())
            .chain(ends)
            .find(|&end| indices_by_name.contains_key(&written[..end]))
            .or(written.find('/'))
            .unwrap_or(written.len());
        let name = &written[..end];
        let path = written.get(end + 1..);
        let why = match indices_by_name.get(name) {
            Some(&Some(entry)) if path.is_some() && entries[entry].models.is_empty() => {
                format!("`{name}` places nothing, so there is no `{written}`")
            }
            Some(&Some(entry)) => {
                let path = path.map(String::from);
                return Ok(Parent { entry, path });
            }
            Some(None) => format!("several entries are named `{name}`, so it cannot be a parent"),
            None => match nearest(name, names().filter(|name| !name.is_empty())) {
                Some(nearest) => format!("nothing is named `{name}`; the nearest is `{nearest}`"),
                None => format!("nothing is named `{name}`"),
            },
        };
        Err(lines.error(&parent.span(), why))
    };
    entries
        .iter()
        .map(|entry| entry.parent.as_ref().map(resolve).transpose())
        .collect()
}

/// Orders the entries as in the file, except that a parent moves before its first child.
pub(super) fn link(mut entries: Vec<Entry>, lines: &Lines) -> Result<Linked, TextError> {
    let mut parent_keys = parents(&entries, lines)?;
    let parents: Vec<Option<usize>> = parent_keys
        .iter()
        .map(|parent| Some(parent.as_ref()?.entry))
        .collect();
    let count = entries.len();
    let mut node_indices: Vec<Option<u32>> = vec![None; count];
    let mut is_moving = vec![false; count];
    let mut linked = Linked::default();
    for start in 0..count {
        let ancestors = std::iter::successors(Some(start), |&index| parents[index]);
        let unlinked: Vec<usize> = ancestors
            .take_while(|&index| node_indices[index].is_none())
            .take(count + 1)
            .collect();
        // A chain with more links than there are entries has run into a cycle.
        if let Some(&index) = unlinked.get(count) {
            let entry = &entries[index];
            let message = format!("`{}` is its own ancestor", entry.node.name);
            return Err(lines.error(&entry.span, message));
        }
        for &index in unlinked.iter().rev() {
            let entry = &mut entries[index];
            let has_moving_parent = parents[index].is_some_and(|parent| is_moving[parent]);
            is_moving[index] = check_motion(entry, has_moving_parent)
                .map_err(|why| lines.error(&entry.span, why))?;
            entry.node.parent = parents[index].and_then(|parent| node_indices[parent]);
            let node = linked.add(entry);
            node_indices[index] = Some(node);
            if let Some(path) = parent_keys[index].take().and_then(|parent| parent.path) {
                linked.attachments.push((node, path));
            }
            linked
                .boxes
                .check()
                .map_err(|why| lines.error(&entry.span, why))?;
        }
    }
    Ok(linked)
}

/// Returns whether the entry's node can move. Fails if it has a body or a controller below a moving
/// parent, which physics does not support.
fn check_motion(entry: &Entry, has_moving_parent: bool) -> Result<bool, &'static str> {
    let body = entry.models.first().and_then(|model| model.body);
    let has_controller = entry.entity.controller.is_some();
    if has_moving_parent && (body.is_some() || has_controller) {
        return Err(
            "a body or a controller cannot have a dynamic body, a character or a `path` among its parents",
        );
    }
    let is_dynamic = body.is_some_and(|body| body.motion == Motion::Dynamic);
    Ok(has_moving_parent
        || is_dynamic
        || entry.node.flight.is_some()
        || entry.is_moved_by_animator
        || has_controller)
}

impl Linked {
    /// Moves the entry's node and components into the lists, and returns the node's index.
    fn add(&mut self, entry: &mut Entry) -> u32 {
        let node = self.nodes.len() as u32;
        self.nodes.push(std::mem::take(&mut entry.node));
        if let Some(profile) = entry.profile.take() {
            self.profiles.push(IesReference { node, ..profile });
        }
        self.boxes
            .append(&entry.boxes, |_| Some(node), Reference::clone);
        for model in entry.models.drain(..) {
            self.models.push(Placement { node, ..model });
        }
        if !entry.copies.is_empty() {
            self.copies.insert(node, std::mem::take(&mut entry.copies));
        }
        if entry.is_spawnable {
            self.spawnable.push(node);
        }
        if entry.entity != Entity::default() {
            let entity = Entity {
                node,
                ..entry.entity.clone()
            };
            self.entities.push((entity, entry.span.clone()));
        }
        node
    }
}
