//! Gives a placed model its rigid bodies.
//!
//! A *moving part* is a node of a static model that can move, such as a door. Each gets a body of
//! its own, and the rest of the model shares the body at the placement's node. A *set* holds all of
//! a model's shapes at one scale.
//!
//! `mod.rs` defines the linker's terms.

use glam::DMat3;

use super::entries::Site;
use super::linker::Linker;
use super::template::Template;
use crate::FileError;
use crate::pack::asset::PartShape;
use crate::scene::{Body, Node};

/// How far a node's scale may differ from a multiple of its shape's, as a fraction.
const SCALE_TOLERANCE: f64 = 1e-4;

impl Linker<'_> {
    /// Adds the bodies of one placed model, whose nodes start at index `first` of the linked scene.
    pub(super) fn add_bodies(
        &mut self,
        site: &Site,
        model: &Template,
        first: usize,
    ) -> Result<(), FileError> {
        let Some(collision) = &site.placement.collision else {
            return Ok(());
        };
        let set_index = site.copy.and_then(|copy| collision.set_of_copy.get(copy));
        let Some(set) = collision
            .sets
            .get(set_index.map_or(0, |&index| index as usize))
        else {
            return Ok(());
        };
        let refuse = |why: &str| {
            let why = format!("the body of `{}` {why}", model.asset.name);
            Err(site.scene.error(&self.imports, why))
        };
        // A copy is a child of its entry's node. That node may move because of this very body, so
        // only the nodes above it are checked.
        let entry = match site.copy {
            Some(_) => self.nodes()[site.node as usize].parent.unwrap_or(site.node),
            None => site.node,
        };
        if self.states[entry as usize].has_moving_parent {
            return refuse("cannot have a dynamic body, a character or a `path` among its parents");
        }
        let (_, scale) = Body::split_rotation(&self.states[site.node as usize].to_world);
        let Some(shape_scale) = uniform_factor(set.baked_scale, scale) else {
            return refuse("cannot be mirrored or stretched by an override, or by a model's node");
        };

        let mut body = collision.body;
        body.shape_scale = shape_scale;
        let nodes = &model.prefab.scene.nodes;
        for part in &set.parts {
            let Some(index) = find_part(nodes, part) else {
                continue;
            };
            if !self.states[first + index].is_hidden {
                let ancestors =
                    std::iter::successors(Some(index as u32), |&node| nodes[node as usize].parent);
                self.nodes_mut()[first + index].body = Some(Body {
                    shape: part.shape,
                    part_depth: ancestors.count() as u32,
                    ..body
                });
            }
        }
        match set.main {
            Some(shape) => {
                body.velocity = self.to_world_direction(site, body.velocity);
                self.nodes_mut()[site.node as usize].body = Some(Body { shape, ..body });
            }
            None => self.bodiless_nodes.push(site.node),
        }
        Ok(())
    }

    /// Turns a vector from the space of the placement's scene into the world's.
    fn to_world_direction(&self, site: &Site, vector: [f32; 3]) -> [f32; 3] {
        let Some(instance_node) = site.instance_node else {
            return vector;
        };
        let to_world = self.states[instance_node as usize].to_world;
        let vector = glam::Vec3::from(vector).as_dvec3();
        let direction = to_world.transform_vector3(vector).normalize_or_zero();
        (direction * vector.length()).as_vec3().into()
    }
}

/// The factor by which `baked` must be enlarged to give `wanted`, if there is one.
fn uniform_factor(baked: DMat3, wanted: DMat3) -> Option<f32> {
    // The cook rounds scales to single precision, so an unscaled shape gets a factor of exactly 1.
    let factor = f64::from(wanted.x_axis.x as f32) / baked.x_axis.x;
    let largest = wanted.abs().to_cols_array().into_iter().fold(0.0, f64::max);
    let fits = factor > 0.0 && wanted.abs_diff_eq(baked * factor, largest * SCALE_TOLERANCE);
    fits.then_some(factor as f32)
}

/// Returns the index of a moving part's node. A later pack may have replaced the model, so the
/// stored index counts only if that node still has the part's name.
fn find_part(nodes: &[Node], part: &PartShape) -> Option<usize> {
    let index = part.node as usize;
    if nodes.get(index).is_some_and(|node| node.name == part.name) {
        return Some(index);
    }
    nodes.iter().position(|node| node.name == part.name)
}
