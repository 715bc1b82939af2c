//! What one file says, before composition. The text and binary readers both produce this.
//!
//! A *spec* is one layer's opinions about a prim or a property.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::list_op::ListOp;
use super::path::{PrimPath, Target, Token};
use super::value::{Sample, Value};
use crate::error::{Result, ensure};
use crate::limits;

/// The keyword that introduces a prim.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Specifier {
    /// The prim exists.
    Def,
    /// The opinions apply only if the prim is defined elsewhere.
    #[default]
    Over,
    /// The prim exists only for others to inherit or reference.
    Class,
}

/// Maps the times of one layer to those of the layer that uses it: `time * scale + offset`.
#[derive(Clone, Copy)]
pub(super) struct LayerOffset {
    pub(super) offset: f64,
    pub(super) scale: f64,
}

impl Default for LayerOffset {
    fn default() -> Self {
        Self {
            offset: 0.0,
            scale: 1.0,
        }
    }
}

impl LayerOffset {
    /// The time in the used layer that corresponds to `outer_time`.
    pub(super) fn to_inner_time(self, outer_time: f64) -> f64 {
        (outer_time - self.offset) / self.scale
    }

    /// The offset of a layer that this one's layer uses in turn, through `inner`.
    pub(super) fn then(self, inner: Self) -> Self {
        Self {
            offset: self.offset + self.scale * inner.offset,
            scale: self.scale * inner.scale,
        }
    }
}

/// A reference, a payload or a sublayer.
#[derive(Default)]
pub(super) struct Reference {
    /// The file. This is empty for a prim of the same layer stack.
    pub(super) asset: Token,
    /// The prim. This is empty for the file's default prim.
    pub(super) prim: PrimPath,
    pub(super) layer_offset: LayerOffset,
}

/// An attribute or a relationship.
#[derive(Default)]
pub(super) struct PropertySpec {
    pub(super) default: Option<Value>,
    /// These are in order of time.
    pub(super) samples: Vec<Sample>,
    /// The targets of a relationship, or the connections of an attribute.
    pub(super) targets: ListOp<Target>,
    /// Everything else, such as `typeName` and `interpolation`.
    pub(super) metadata: BTreeMap<Token, Value>,
}

/// A prim, a variant, or the root, whose metadata is that of the layer.
#[derive(Default)]
pub(super) struct PrimSpec {
    /// The number of specs that the file has before this one.
    pub(super) index: usize,
    pub(super) specifier: Specifier,
    /// Everything that has no field here, such as `typeName` and `active`.
    pub(super) metadata: BTreeMap<Token, Value>,
    pub(super) properties: BTreeMap<Token, PropertySpec>,
    /// The names of the child prims, in the file's order.
    pub(super) child_names: Vec<Token>,
    /// The child prims by name, and the variants by [`variant_key`].
    pub(super) children: BTreeMap<Token, Rc<PrimSpec>>,
    pub(super) sublayers: Vec<Reference>,
    pub(super) references: ListOp<Reference>,
    pub(super) payloads: ListOp<Reference>,
    pub(super) inherits: ListOp<Target>,
    pub(super) specializes: ListOp<Target>,
    pub(super) variant_sets: ListOp<Token>,
    /// The selected variant of each set.
    pub(super) selections: BTreeMap<Token, Token>,
    /// The ids of a point instancer's instances that are switched off.
    pub(super) inactive_ids: ListOp<i64>,
}

impl PrimSpec {
    /// Adds a child prim or a variant. The caller lists a prim in `child_names`.
    pub(super) fn add_child(&mut self, key: Token, child: Rc<PrimSpec>) -> Result<()> {
        limits::USD_NAME_BYTES.check(key.len() as u64)?;
        let is_new = self.children.insert(key.clone(), child).is_none();
        ensure!(is_new, "`{key}` appears twice in the same prim");
        Ok(())
    }

    pub(super) fn metadata_number(&self, key: &str) -> Option<f64> {
        self.metadata.get(key)?.number()
    }

    pub(super) fn metadata_text(&self, key: &str) -> Option<&str> {
        self.metadata.get(key)?.text()
    }

    /// Calls `visit` with this spec and every spec below it.
    pub(super) fn for_each_spec(&self, visit: &mut impl FnMut(&PrimSpec)) {
        visit(self);
        for child in self.children.values() {
            child.for_each_spec(visit);
        }
    }
}

/// The key of a variant among a spec's children, which is also how paths spell it.
pub(super) fn variant_key(set: &str, variant: &str) -> String {
    format!("{{{set}={variant}}}")
}
