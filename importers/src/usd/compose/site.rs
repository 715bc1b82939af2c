//! A site is one prim in one layer stack. A prim on the stage has the opinions of several sites.

use std::rc::Rc;

use super::arc::{ArcKind, CompositionArc};
use super::layer_stack::StackedLayer;
use crate::usd::layer::PrimSpec;
use crate::usd::path::{PrimPath, Token};

/// A spec, with the layer that holds it.
#[derive(Clone)]
pub(super) struct Opinion {
    pub(super) spec: Rc<PrimSpec>,
    pub(super) stacked: Rc<StackedLayer>,
}

#[derive(Clone)]
pub(super) struct Site {
    /// The arc that brought in this site or its ancestor.
    pub(super) arc: Rc<CompositionArc>,
    /// The path in the arc's layer stack, without any variants.
    pub(super) path: PrimPath,
    /// The strongest comes first.
    pub(super) opinions: Vec<Opinion>,
    /// Whether the site comes from the arcs of the prim's ancestors, or from the root layer stack.
    pub(super) is_ancestral: bool,
}

impl Site {
    /// The root of the layer stack that `arc` leads to.
    pub(super) fn root_of(arc: Rc<CompositionArc>) -> Self {
        let mut opinions = Vec::new();
        for stacked in &arc.ends.stack.layers {
            opinions.push(Opinion {
                spec: stacked.layer.root.clone(),
                stacked: stacked.clone(),
            });
        }
        Self {
            arc,
            path: PrimPath::default(),
            opinions,
            is_ancestral: true,
        }
    }

    /// The site of a child prim, if any layer has a spec for it.
    pub(super) fn child(&self, name: &Token) -> Option<Self> {
        let opinions = self.opinions_under(name);
        if opinions.is_empty() {
            return None;
        }
        Some(Self {
            arc: self.arc.clone(),
            path: self.path.child(name),
            opinions,
            is_ancestral: true,
        })
    }

    /// The specs of a child prim or of a variant.
    pub(super) fn opinions_under(&self, key: &str) -> Vec<Opinion> {
        let mut opinions = Vec::new();
        for opinion in &self.opinions {
            if let Some(spec) = opinion.spec.children.get(key) {
                opinions.push(Opinion {
                    spec: spec.clone(),
                    stacked: opinion.stacked.clone(),
                });
            }
        }
        opinions
    }

    /// Whether the site is a class that the prim itself inherits, or is part of such a class's composition.
    pub(super) fn is_inherited_directly(&self) -> bool {
        let mut path = self.path.clone();
        for arc in self.arc.chain() {
            if arc.kind == ArcKind::Inherit && path == arc.ends.source {
                return true;
            }
            path = arc.to_destination(&path);
        }
        false
    }

    /// The stage's start time, in the time of the layer that holds `opinion`.
    pub(super) fn time_of(&self, opinion: &Opinion) -> Option<f64> {
        Some(opinion.stacked.offset.to_inner_time(self.arc.ends.time?))
    }
}
