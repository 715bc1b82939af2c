//! Authored levels of detail: a format's own groups, and siblings named `NAME_LOD0`, `NAME_LOD1` and so on.

use std::collections::{BTreeMap, HashMap};

use cookhouse_formats::scene::LodRange;
use glam::{DVec3, Vec3};

use super::Builder;

/// Half the height of a 45° view, for each metre of distance.
const HALF_VIEW: f64 = 0.414;

/// Without a stated distance, the second level starts this many radii away, and each next one twice as far.
const FIRST_SWAP_RADII: f64 = 8.0;

/// Where a level takes over from the one before.
#[derive(Clone, Copy)]
pub(crate) enum Swap {
    /// Metres from the eye.
    Distance(f64),
    /// The share of the picture's height that the thing fills.
    ScreenShare(f64),
    Unstated,
}

/// The levels of one thing, finest first, each with its node.
pub(crate) type LodGroup = Vec<(u32, Swap)>;

/// The name before `_LOD`, and the number after it.
fn numbered(name: &str) -> Option<(&str, u32)> {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (base, mark) = stem.split_at_checked(stem.len().checked_sub(4)?)?;
    Some((
        base,
        name[stem.len()..]
            .parse()
            .ok()
            .filter(|_| mark.eq_ignore_ascii_case("_lod"))?,
    ))
}

impl Builder {
    pub(crate) fn lod_group(&mut self, levels: LodGroup) {
        self.lod_groups.push(levels);
    }

    /// A node's parent. A skinned mesh is held at a root, right after the node that it belongs to.
    fn owner(&self, index: usize) -> Option<usize> {
        let node = &self.model.nodes[index];
        let skinned = node
            .mesh
            .as_ref()
            .and_then(|used| used.deform.as_ref()?.skin)
            .is_some();
        if skinned {
            index.checked_sub(1)
        } else {
            node.parent.map(|parent| parent as usize)
        }
    }

    /// For each node, the group and the level that it is in. A group within another's level is passed over.
    fn lod_members(&self, groups: &[LodGroup]) -> Vec<Option<(usize, usize)>> {
        let mut members = vec![None; self.model.nodes.len()];
        for (group, levels) in groups.iter().enumerate() {
            for (level, &(node, _)) in levels.iter().enumerate() {
                members[node as usize] = Some((group, level));
            }
        }
        for index in 0..members.len() {
            members[index] = self
                .owner(index)
                .and_then(|owner| members[owner])
                .or(members[index]);
        }
        members
    }

    fn named_lod_groups(
        &self,
        stated: &[Option<(usize, usize)>],
    ) -> impl Iterator<Item = LodGroup> {
        let mut named: BTreeMap<_, BTreeMap<u32, u32>> = BTreeMap::new();
        for (index, node) in self
            .model
            .nodes
            .iter()
            .enumerate()
            .filter(|&(index, _)| stated[index].is_none())
        {
            if let Some((base, level)) = numbered(&node.name) {
                named
                    .entry((self.owner(index), base))
                    .or_default()
                    .entry(level)
                    .or_insert(index as u32);
            }
        }
        let several = named.into_values().filter(|levels| levels.len() > 1);
        several.map(|levels| {
            levels
                .into_values()
                .map(|node| (node, Swap::Unstated))
                .collect()
        })
    }

    /// Gives each mesh of a level its range. Distances count from the middle of the group's meshes.
    pub(super) fn add_lod_ranges(&mut self) {
        let mut groups = std::mem::take(&mut self.lod_groups);
        let stated = self.lod_members(&groups);
        groups.extend(self.named_lod_groups(&stated));
        let members = self.lod_members(&groups);

        let mut boxes = vec![[DVec3::MAX, DVec3::MIN]; groups.len()];
        let mut mesh_boxes = HashMap::new();
        for ((node, member), (_, to_model)) in
            self.model.nodes.iter().zip(&members).zip(&self.places)
        {
            let Some((used, &(group, _))) = node.mesh.as_ref().zip(member.as_ref()) else {
                continue;
            };
            let [least, most] = *mesh_boxes.entry(used.mesh).or_insert_with(|| {
                let points = self.model.meshes[used.mesh as usize]
                    .positions
                    .iter()
                    .map(|&point| Vec3::from(point));
                points
                    .fold([Vec3::MAX, Vec3::MIN], |[l, m], point| {
                        [l.min(point), m.max(point)]
                    })
                    .map(DVec3::from)
            });
            let center = to_model.transform_point3(least.midpoint(most));
            let reach = to_model.matrix3.abs() * (most - least) / 2.0;
            boxes[group] = [
                boxes[group][0].min(center - reach),
                boxes[group][1].max(center + reach),
            ];
        }
        let swaps: Vec<_> = groups
            .iter()
            .zip(&boxes)
            .map(|(all, [a, b])| swaps(all, a.distance(*b) / 2.0))
            .collect();
        for ((node, member), (_, to_model)) in
            self.model.nodes.iter_mut().zip(members).zip(&self.places)
        {
            if let Some((used, (group, level))) = node.mesh.as_mut().zip(member) {
                let [least, most] = boxes[group];
                let swaps = &swaps[group];
                used.lod = Some(LodRange::around(
                    least.midpoint(most),
                    to_model,
                    [swaps[level], swaps[level + 1]],
                ));
            }
        }
    }
}

/// The distance at which each level starts, and then infinity. One that does not rise counts as unstated.
fn swaps(levels: &LodGroup, radius: f64) -> Vec<f32> {
    let mut starts = vec![0.0];
    for &(_, swap) in levels.iter().skip(1) {
        let before = starts[starts.len() - 1];
        let stated = match swap {
            Swap::Distance(metres) => metres,
            Swap::ScreenShare(share) => radius / (HALF_VIEW * share),
            Swap::Unstated => 0.0,
        };
        let usable = stated > before && stated.is_finite();
        starts.push(if usable {
            stated
        } else {
            (before * 2.0).max(radius * FIRST_SWAP_RADII)
        });
    }
    starts
        .into_iter()
        .map(|start| start as f32)
        .chain([f32::INFINITY])
        .collect()
}
