//! Composition arcs, by which one prim takes in the opinions of another.

use std::rc::Rc;

use super::layer_stack::LayerStack;
use crate::usd::path::PrimPath;

/// The kinds are declared from the strongest to the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ArcKind {
    /// This brings in the stage's root layer stack.
    Root,
    Inherit,
    Variant,
    Reference,
    Payload,
    Specialize,
}

/// An arc's place among the arcs that start at the same site. A lower rank is stronger.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    kind: ArcKind,
    precedence: isize,
    /// This rises in the order in which arcs are listed.
    sequence: u64,
}

/// The two ends of an arc.
pub(super) struct ArcEnds {
    /// The layer stack that the opinions come from.
    pub(super) stack: Rc<LayerStack>,
    /// The prim in that stack.
    pub(super) source: PrimPath,
    /// The prim that takes the opinions, in the layer stack of the arc's parent.
    pub(super) destination: PrimPath,
    /// The stage's start time, in the time of the stack's root layer.
    pub(super) time: Option<f64>,
}

/// The arcs of a prim form a tree.
pub(super) struct CompositionArc {
    pub(super) parent: Option<Rc<CompositionArc>>,
    pub(super) kind: ArcKind,
    pub(super) ends: ArcEnds,
    /// The number of arcs above this one.
    pub(super) depth: usize,
    /// The ranks of the arcs from the root down to this one. Sorting by them puts the strongest first.
    pub(super) ranks: Vec<Rank>,
}

impl CompositionArc {
    pub(super) fn root(stack: Rc<LayerStack>, time: Option<f64>) -> Rc<Self> {
        Rc::new(Self {
            parent: None,
            kind: ArcKind::Root,
            ends: ArcEnds {
                stack,
                source: PrimPath::default(),
                destination: PrimPath::default(),
                time,
            },
            depth: 0,
            ranks: Vec::new(),
        })
    }

    pub(super) fn new(parent: &Rc<Self>, kind: ArcKind, ends: ArcEnds, sequence: u64) -> Rc<Self> {
        let mut ranks = parent.ranks.clone();
        // An arc on the prim itself is stronger than one of the same kind on an ancestor.
        let mut precedence = -(ends.destination.0.len() as isize);
        let is_within_specialize = ranks
            .first()
            .is_some_and(|rank| rank.kind == ArcKind::Specialize);
        if kind == ArcKind::Specialize && !is_within_specialize {
            // A specialised prim is weaker than everything else, however deep its arc lies.
            ranks.clear();
            precedence = parent.depth as isize;
        }
        ranks.push(Rank {
            kind,
            precedence,
            sequence,
        });
        Rc::new(Self {
            parent: Some(parent.clone()),
            kind,
            ends,
            depth: parent.depth + 1,
            ranks,
        })
    }

    /// This arc, its parent, and so on up to the root.
    pub(super) fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |arc| arc.parent.as_deref())
    }

    /// Translates a path in this arc's layer stack to its parent's. A path outside the source
    /// keeps its meaning only if both have the same stack.
    pub(super) fn to_parent(&self, path: &PrimPath) -> Option<PrimPath> {
        let moved = path.moved(&self.ends.source, &self.ends.destination);
        if moved.is_none() && self.parent.as_ref()?.ends.stack.id() == self.ends.stack.id() {
            return Some(path.clone());
        }
        moved
    }

    /// Translates the path of a site to the parent's layer stack. While an ancestor of the source is
    /// being composed, it stands for the source.
    pub(super) fn to_destination(&self, path: &PrimPath) -> PrimPath {
        let moved = path.moved(&self.ends.source, &self.ends.destination);
        moved.unwrap_or_else(|| self.ends.destination.clone())
    }

    /// Translates a path in this arc's layer stack to the stage.
    pub(super) fn to_stage(&self, path: &PrimPath) -> Option<PrimPath> {
        let mut path = path.clone();
        for arc in self.chain() {
            path = arc.to_parent(&path)?;
        }
        Some(path)
    }

    /// Whether a further arc, from `path` at the end of this one to `source` in `stack`, would lead
    /// to a prim that contains or lies within one that is being composed.
    pub(super) fn would_cycle(
        &self,
        path: &PrimPath,
        stack: &LayerStack,
        source: &PrimPath,
    ) -> bool {
        let mut path = path.clone();
        for arc in self.chain() {
            let overlaps = path.is_within(source) || source.is_within(&path);
            if overlaps && arc.ends.stack.id() == stack.id() {
                return true;
            }
            path = arc.to_destination(&path);
        }
        false
    }
}
