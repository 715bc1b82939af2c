//! Resolves the entries' parents, and lists their nodes and models in order.

use std::collections::HashMap;
use std::ops::Range;

use cookhouse_formats::game::Entity;
use cookhouse_formats::scene::{Boxes, Motion, Node};
use cookhouse_formats::text::nearest;
use cookhouse_settings::toml_file::{Lines, TextError};

use super::entry::Entry;
use super::placement::{IesReference, Placement};
use crate::reference::Reference;
use crate::spanned::Spanned;

/// Steps of the golden ratio spread the phases of any number of copies evenly.
const PHASE_STEP: f64 = 0.618_033_988_749_895;

/// The nodes of a scene file, parents first, with their models and other components.
#[derive(Default)]
pub(super) struct Linked {
    pub(super) nodes: Vec<Node>,
    pub(super) models: Vec<Placement>,
    pub(super) profiles: Vec<IesReference>,
    pub(super) boxes: Boxes<Reference>,
    /// The nodes' game components, each with the byte range of its table.
    pub(super) entities: Vec<(Entity, Range<usize>)>,
}

/// Returns each entry's parent, as an index into `entries`.
fn parents(entries: &[Entry], lines: &Lines) -> Result<Vec<Option<usize>>, TextError> {
    // `None` marks a name that several entries share.
    let mut indices_by_name: HashMap<&str, Option<usize>> = HashMap::new();
    let names = || entries.iter().map(|entry| entry.node.name.as_str());
    for (index, name) in names().enumerate().filter(|(_, name)| !name.is_empty()) {
        indices_by_name
            .entry(name)
            .and_modify(|index_of_name| *index_of_name = None)
            .or_insert(Some(index));
    }
    let resolve = |parent: &Spanned<String>| {
        let name = parent.get_ref();
        let why = match indices_by_name.get(name.as_str()) {
            Some(&Some(index)) => return Ok(index),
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
    let parents = parents(&entries, lines)?;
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
            node_indices[index] = Some(linked.add(entry));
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
        self.boxes.append(&entry.boxes, node, Reference::clone);
        if entry.copies.is_empty() {
            self.add_entity(entry, node);
            for model in entry.models.drain(..) {
                self.models.push(Placement {
                    node,
                    entry: node,
                    ..model
                });
            }
        } else {
            self.add_copies(entry, node);
        }
        node
    }

    fn add_copies(&mut self, entry: &Entry, parent: u32) {
        for (index, copy) in entry.copies.iter().enumerate() {
            let node = self.nodes.len() as u32;
            let name = match &entry.entity.prefab {
                Some(prefab) => format!("{prefab}.{}", index + 1),
                None => String::new(),
            };
            self.nodes
                .push(Node::new(name, Some(parent), copy.transform));
            self.add_entity(entry, node);
            for model in &entry.models {
                self.models.push(Placement {
                    node,
                    entry: parent,
                    tint: copy.tint,
                    phase_offset: (index as f64 * PHASE_STEP).fract(),
                    ..model.clone()
                });
            }
        }
    }

    fn add_entity(&mut self, entry: &Entry, node: u32) {
        if entry.entity != Entity::default() {
            let entity = Entity {
                node,
                ..entry.entity.clone()
            };
            self.entities.push((entity, entry.span.clone()));
        }
    }
}
