//! The hierarchy of nodes, with their cameras and lights.

use std::collections::HashSet;

use cookhouse_formats::pack::Scene;
use serde_json::{Value, json};

use super::camera_light::{camera_json, light_json};
use super::document::{Document, LIGHTS};
use super::transform::{as_posed, split_shear, to_json};

/// Adds every node. `animated` holds the nodes whose transforms a clip drives.
pub(super) fn add(document: &mut Document, scene: &Scene, animated: &HashSet<usize>) {
    document.nodes.resize(scene.nodes.len(), Value::Null);
    for (index, node) in scene.nodes.iter().enumerate() {
        // A clip replaces a node's whole transform, so an animated node cannot be split in two.
        let (outer, inner) = if animated.contains(&index) {
            (None, as_posed(node.transform))
        } else {
            split_shear(node.transform)
        };
        let mut json = to_json(inner);
        if !node.name.is_empty() {
            json["name"] = node.name.as_str().into();
        }
        if let Some(camera) = &node.camera {
            json["camera"] = document.intern("cameras", camera_json(camera)).into();
        }
        match node.light.as_ref().map(light_json) {
            Some(Some(light)) => {
                let light = document.intern("lights", light);
                *document.extension(&mut json, LIGHTS) = json!({ "light": light });
            }
            Some(None) => document.omit("rectangular lights"),
            None => {}
        }
        document.nodes[index] = json;

        let mut top = index;
        if let Some(outer) = outer {
            top = document.push_node(to_json(outer));
            document.add_child(top, index);
        }
        match node.parent {
            Some(parent) => document.add_child(parent as usize, top),
            None => document.roots.push(top),
        }
    }
}
