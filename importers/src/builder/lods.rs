//! Authored levels of detail: a format's own groups, and siblings named `NAME_LOD0`, `NAME_LOD1` and so on.

use std::collections::{BTreeMap, HashMap};

use cookhouse_formats::scene::LodRange;
use glam::{DVec3, Vec3};

use super::ModelBuilder;
use super::lod_group::{LodGroup, LodThreshold};

/// The tangent of half of a 45° field of view, which converts screen coverage to distance.
const TAN_HALF_FOV: f64 = 0.414;

/// Without a stated distance, the second level starts at this many times the object's bounding
/// radius, and each further level twice as far away.
const FIRST_SWITCH_RADII: f64 = 8.0;

/// Splits `NAME_LOD3` into `NAME` and 3. The suffix may be in any letter case.
fn parse_lod_name(name: &str) -> Option<(&str, u32)> {
    const SUFFIX: &str = "_lod";
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (base, suffix) = stem.split_at_checked(stem.len().checked_sub(SUFFIX.len())?)?;
    if !suffix.eq_ignore_ascii_case(SUFFIX) {
        return None;
    }
    let level = name[stem.len()..].parse().ok()?;
    Some((base, level))
}

/// An axis-aligned bounding box.
#[derive(Clone, Copy)]
struct Bounds {
    min: DVec3,
    max: DVec3,
}

impl Bounds {
    const EMPTY: Self = Self {
        min: DVec3::MAX,
        max: DVec3::MIN,
    };

    fn around(positions: &[[f32; 3]]) -> Self {
        let mut min = Vec3::MAX;
        let mut max = Vec3::MIN;
        for &position in positions {
            min = min.min(position.into());
            max = max.max(position.into());
        }
        Self {
            min: min.into(),
            max: max.into(),
        }
    }

    fn center(self) -> DVec3 {
        self.min.midpoint(self.max)
    }
}

impl ModelBuilder {
    /// Marks nodes as the levels of detail of one object, finest first. Each has the threshold at which it starts.
    pub fn add_lod_group(&mut self, levels: Vec<(u32, LodThreshold)>) {
        self.lod_groups.push(levels);
    }

    /// A node's parent in the source file. The importers move a skinned mesh to an extra root node,
    /// which they add directly after the file's node. That earlier node counts as its parent here.
    fn logical_parent(&self, index: usize) -> Option<usize> {
        let node = &self.model.nodes[index];
        let is_skinned = node
            .mesh
            .as_ref()
            .and_then(|mesh_use| mesh_use.deform.as_ref()?.skin)
            .is_some();
        if is_skinned {
            index.checked_sub(1)
        } else {
            node.parent.map(|parent| parent as usize)
        }
    }

    /// For each node, the group and the level that it is in. A group nested in another group's level is ignored.
    fn lod_members(&self, groups: &[LodGroup]) -> Vec<Option<(usize, usize)>> {
        let mut members = vec![None; self.model.nodes.len()];
        for (group, levels) in groups.iter().enumerate() {
            for (level, &(node, _)) in levels.iter().enumerate() {
                members[node as usize] = Some((group, level));
            }
        }
        for index in 0..members.len() {
            members[index] = self
                .logical_parent(index)
                .and_then(|logical_parent| members[logical_parent])
                .or(members[index]);
        }
        members
    }

    /// Groups siblings by their `_LOD` names. Nodes that are already in an explicit group are skipped.
    fn named_lod_groups(&self, explicit: &[Option<(usize, usize)>]) -> Vec<LodGroup> {
        let mut nodes_by_level: BTreeMap<_, BTreeMap<u32, u32>> = BTreeMap::new();
        for (index, node) in self.model.nodes.iter().enumerate() {
            if explicit[index].is_none()
                && let Some((base, level)) = parse_lod_name(&node.name)
            {
                let levels = nodes_by_level
                    .entry((self.logical_parent(index), base))
                    .or_default();
                levels.entry(level).or_insert(index as u32);
            }
        }
        let mut groups = Vec::new();
        for levels in nodes_by_level.into_values() {
            if levels.len() > 1 {
                groups.push(
                    levels
                        .into_values()
                        .map(|node| (node, LodThreshold::Unspecified))
                        .collect(),
                );
            }
        }
        groups
    }

    /// The model-space bounds of all the meshes in each group.
    fn group_bounds(&self, group_count: usize, members: &[Option<(usize, usize)>]) -> Vec<Bounds> {
        let mut bounds = vec![Bounds::EMPTY; group_count];
        let mut bounds_by_mesh = HashMap::new();
        for (index, node) in self.model.nodes.iter().enumerate() {
            let (Some(mesh_use), Some((group, _))) = (&node.mesh, members[index]) else {
                continue;
            };
            let mesh = &self.model.meshes[mesh_use.mesh as usize];
            let local = *bounds_by_mesh
                .entry(mesh_use.mesh)
                .or_insert_with(|| Bounds::around(&mesh.positions));
            let to_model = &self.placements[index].node_to_model;
            let center = to_model.transform_point3(local.center());
            let half_extent = to_model.matrix3.abs() * (local.max - local.min) / 2.0;
            bounds[group].min = bounds[group].min.min(center - half_extent);
            bounds[group].max = bounds[group].max.max(center + half_extent);
        }
        bounds
    }

    /// Gives each mesh of a level its range. Distances count from the middle of the group's meshes.
    pub(super) fn add_lod_ranges(&mut self) {
        let mut groups = std::mem::take(&mut self.lod_groups);
        let explicit_members = self.lod_members(&groups);
        groups.extend(self.named_lod_groups(&explicit_members));
        let members = self.lod_members(&groups);
        let bounds = self.group_bounds(groups.len(), &members);

        let mut distances = Vec::new();
        for (levels, bounds) in groups.iter().zip(&bounds) {
            let radius = bounds.min.distance(bounds.max) / 2.0;
            distances.push(switch_distances(levels, radius));
        }
        for (index, node) in self.model.nodes.iter_mut().enumerate() {
            if let Some(mesh_use) = &mut node.mesh
                && let Some((group, level)) = members[index]
            {
                let range = [distances[group][level], distances[group][level + 1]];
                let to_model = &self.placements[index].node_to_model;
                mesh_use.lod = Some(LodRange::around(bounds[group].center(), to_model, range));
            }
        }
    }
}

/// The distance at which each level starts, followed by infinity.
/// A threshold that is not beyond the previous one is replaced by the default.
fn switch_distances(levels: &LodGroup, radius: f64) -> Vec<f32> {
    let mut starts = vec![0.0];
    for &(_, threshold) in levels.iter().skip(1) {
        let previous = starts[starts.len() - 1];
        let explicit = match threshold {
            LodThreshold::Distance(metres) => metres,
            LodThreshold::ScreenCoverage(coverage) => radius / (TAN_HALF_FOV * coverage),
            LodThreshold::Unspecified => 0.0,
        };
        let is_usable = explicit > previous && explicit.is_finite();
        starts.push(if is_usable {
            explicit
        } else {
            (previous * 2.0).max(radius * FIRST_SWITCH_RADII)
        });
    }
    starts
        .into_iter()
        .map(|start| start as f32)
        .chain([f32::INFINITY])
        .collect()
}
