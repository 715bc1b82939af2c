//! Resolves the entries' parents, and lists their nodes and models in order.

use std::collections::HashMap;
use std::ops::Range;

use cookhouse_formats::game::Entity;
use cookhouse_formats::scene::{Boxes, Motion, Node, Transform};
use cookhouse_formats::text::nearest;
use cookhouse_settings::toml_file::{Lines, TextError};

use super::{Placement, ProfileUse, Reference, SceneFile};
use crate::spanned::Spanned;

/// A node whose parent is still a name.
pub(super) struct Entry {
    pub(super) span: Range<usize>,
    pub(super) node: Node,
    pub(super) parent: Option<Spanned<String>>,
    /// The levels of its model, finest first.
    pub(super) models: Vec<Placement>,
    /// If there are any, the model stands at each of these, with its tint, and not at the node itself.
    pub(super) copies: Vec<(Transform, [f32; 3])>,
    pub(super) profile: Option<ProfileUse>,
    /// Whether its animator moves its node.
    pub(super) travels: bool,
    /// Its components, or those of each of its copies.
    pub(super) entity: Entity,
    /// The one that it is, if any, at node 0.
    pub(super) boxes: Boxes<Reference>,
}

/// Each entry's parent, as an index into `entries`.
fn parents(entries: &[Entry], lines: &Lines) -> Result<Vec<Option<usize>>, TextError> {
    // `None` marks a name that several entries share.
    let mut named: HashMap<&str, Option<usize>> = HashMap::new();
    let names = || entries.iter().map(|entry| entry.node.name.as_str());
    for (index, name) in names().enumerate().filter(|(_, name)| !name.is_empty()) {
        named
            .entry(name)
            .and_modify(|only| *only = None)
            .or_insert(Some(index));
    }
    let resolve = |parent: &Spanned<String>| {
        let name = parent.get_ref();
        let why = match named.get(name.as_str()) {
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

/// Orders the entries as in the file, except that a parent moves before its first child. Adds those that have
/// components to `entities`.
pub(super) fn link(
    mut entries: Vec<Entry>,
    entities: &mut Vec<(Entity, Range<usize>)>,
    lines: &Lines,
) -> Result<SceneFile, TextError> {
    let parents = parents(&entries, lines)?;
    let mut placed: Vec<Option<u32>> = vec![None; entries.len()];
    let mut scene = SceneFile::default();
    let mut carried = vec![false; entries.len()];
    for start in 0..entries.len() {
        let unplaced = std::iter::successors(Some(start), |&at| parents[at])
            .take_while(|&at| placed[at].is_none());
        let chain: Vec<usize> = unplaced.take(entries.len() + 1).collect();
        if let Some(&within) = chain.get(entries.len()) {
            let entry = &entries[within];
            return Err(lines.error(
                &entry.span,
                format!("`{}` is its own ancestor", entry.node.name),
            ));
        }
        for &at in chain.iter().rev() {
            let Entry {
                span,
                node,
                models,
                copies,
                profile,
                travels,
                entity,
                boxes,
                ..
            } = &mut entries[at];
            let motion = models
                .first()
                .and_then(|model| model.body)
                .map(|body| body.motion);
            let under_moving = parents[at].is_some_and(|parent| carried[parent]);
            if under_moving && (motion.is_some() || entity.controller.is_some()) {
                return Err(lines.error(
                    span,
                    "a body or a controller cannot have a dynamic body, a character or a `path` among its parents",
                ));
            }
            carried[at] = under_moving
                || motion == Some(Motion::Dynamic)
                || node.flight.is_some()
                || *travels
                || entity.controller.is_some();
            let mut equip = |node: u32| {
                entities.extend((*entity != Entity::default()).then(|| {
                    (
                        Entity {
                            node,
                            ..entity.clone()
                        },
                        span.clone(),
                    )
                }));
            };
            let own = scene.nodes.len() as u32;
            placed[at] = Some(own);
            scene.nodes.push(Node {
                parent: parents[at].and_then(|parent| placed[parent]),
                ..std::mem::take(node)
            });
            scene
                .profiles
                .extend(profile.take().map(|profile| ProfileUse {
                    node: own,
                    ..profile
                }));
            scene.boxes.join(boxes, own, Reference::clone);
            scene.boxes.check().map_err(|why| lines.error(span, why))?;
            if copies.is_empty() {
                equip(own);
                scene.models.extend(
                    models
                        .drain(..)
                        .map(|model| Placement { node: own, ..model }),
                );
            }
            for (copy, &(transform, tint)) in copies.iter().enumerate() {
                // Steps of the golden ratio spread the phases of any number of copies evenly.
                let node = scene.nodes.len() as u32;
                let lead = (copy as f64 * 0.618_033_988_749_895).fract();
                let name = entity
                    .recipe
                    .as_ref()
                    .map_or(String::new(), |recipe| format!("{recipe}.{}", copy + 1));
                scene.nodes.push(Node::new(name, Some(own), transform));
                equip(node);
                scene.models.extend(models.iter().map(|model| Placement {
                    node,
                    tint,
                    lead,
                    ..model.clone()
                }));
            }
        }
    }
    Ok(scene)
}
