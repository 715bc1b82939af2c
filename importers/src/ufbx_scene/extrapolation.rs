//! Finds the nodes and blend channels whose curves go on beyond their keys, such as a fan that turns
//! by Maya's "cycle with offset". ufbx bakes a curve only between its first and its last key.

use std::collections::BTreeSet;

use ufbx::ExtrapolationMode;

/// The element ids of everything that a take animates with a curve that repeats or extends.
pub(super) fn extrapolated_elements(take: &ufbx::AnimStack) -> BTreeSet<u32> {
    let mut elements = BTreeSet::new();
    for layer in &take.layers {
        for property in &layer.anim_props {
            let mut curves = property.anim_value.curves.iter().flatten();
            if curves.any(|curve| is_extrapolated(curve)) {
                elements.insert(property.element.element_id);
            }
        }
    }
    elements
}

fn is_extrapolated(curve: &ufbx::AnimCurve) -> bool {
    curve.pre_extrapolation.mode != ExtrapolationMode::Constant
        || curve.post_extrapolation.mode != ExtrapolationMode::Constant
}

/// Whether the node's transform follows one of `elements`. A scale helper is a child node that ufbx
/// adds for FBX's modes of inheriting scale. It carries its parent's scale, and the translations of
/// that parent's children depend on the same scale.
pub(super) fn moves_with(node: &ufbx::Node, elements: &BTreeSet<u32>) -> bool {
    let scaled_parent = node
        .parent
        .as_deref()
        .filter(|parent| parent.scale_helper.is_some());
    elements.contains(&node.element.element_id)
        || scaled_parent.is_some_and(|parent| elements.contains(&parent.element.element_id))
}
