//! Refuses a pack that exceeds the player's capacity. [`cookhouse_formats::limits`] declares the
//! limits.
//!
//! A mesh's *parts* are its submeshes, one for each material.
//!
//! A [`Survey`] is the scene with one node standing for many equal ones. A node's *weight* is the
//! number that it stands for.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, anyhow};
use cookhouse_formats::animation::Deformable;
use cookhouse_formats::limits::{self, BASELINE_BUFFER_MB, Table};
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::{Asset, Survey};
use cookhouse_formats::proxy::Proxy;
use cookhouse_formats::scene::{MeshUse, Node};
use cookhouse_formats::terrain::{Grid, Scatter};
use cookhouse_stream::DeformablePages;
use cookhouse_stream::layout::VertexLayout;

use super::terrain_props::prop_grid;
use crate::build::model::hidden_nodes;
use crate::build::planning::Plan;
use crate::build::steps::Cooked;
use crate::build::storage::TieredCache;

/// Checks counts against the capacities of the player's GPU tables.
struct Limits<'a> {
    /// The scene files and the standalone models, of which an error names the first.
    inputs: Vec<&'a Path>,
    buffer_mb: u32,
}

impl<'a> Limits<'a> {
    fn of(plan: &'a Plan) -> Self {
        let mut inputs = Vec::new();
        for &scene in &plan.input_scenes {
            inputs.push(plan.scenes[scene].path.as_path());
        }
        for &index in &plan.standalone_models {
            inputs.push(&plan.models[index].path);
        }
        let buffer_mb = plan
            .models
            .iter()
            .map(|model| model.settings.limits.buffer_mb)
            .max();
        Self {
            inputs,
            buffer_mb: buffer_mb.unwrap_or(BASELINE_BUFFER_MB),
        }
    }

    fn check(&self, table: Table, count: u64) -> Result<()> {
        table
            .check(count, self.buffer_mb)
            .map_err(|why| match &self.inputs[..] {
                [] => anyhow!(why),
                [only] => anyhow!("{}: {why}", only.display()),
                [first, others @ ..] => {
                    anyhow!("{} and {} more: {why}", first.display(), others.len())
                }
            })
    }
}

/// The number of mesh instances in the scene, and of their material parts.
#[derive(Clone, Copy, Default)]
struct PlacedCounts {
    instances: u64,
    parts: u64,
}

impl PlacedCounts {
    fn add<'a>(&mut self, uses: impl IntoIterator<Item = &'a MeshUse>, copies: u64) {
        for mesh_use in uses {
            let parts = copies.saturating_mul(mesh_use.materials.len() as u64);
            self.instances = self.instances.saturating_add(copies);
            self.parts = self.parts.saturating_add(parts);
        }
    }

    fn check(self, limits: &Limits) -> Result<()> {
        limits.check(limits::INSTANCES, self.instances)?;
        limits.check(limits::PARTS, self.parts)
    }
}

/// The number of rows that a pack needs in each of the player's tables.
#[derive(Default)]
struct PackCounts {
    placed: PlacedCounts,
    materials: u64,
    froxel_entries: u64,
    array_images: u64,
    font_bytes: u64,
    geometry: GeometryCounts,
    proxy_triangles: u64,
}

impl PackCounts {
    fn check(&self, limits: &Limits) -> Result<()> {
        self.placed.check(limits)?;
        limits.check(limits::MATERIALS, self.materials)?;
        limits.check(limits::FROXEL_ENTRIES, self.froxel_entries)?;
        limits.check(limits::ARRAY_IMAGES, self.array_images)?;
        limits.check(limits::FONT_BYTES, self.font_bytes)?;
        self.geometry.check(limits)?;
        limits.check(limits::PROXY_TRIANGLES, self.proxy_triangles)
    }
}

/// Counts what the scenes place as soon as their models are known, before any node is copied.
/// Models that are yet to be imported, or have failed, are not counted.
pub(super) fn check_placements(plan: &Plan, cooked: &Cooked) -> Result<()> {
    let mut copies: HashMap<(usize, &[String]), u64> = HashMap::new();
    for (scene, scene_count) in plan.scenes.iter().zip(plan.scene_counts()) {
        for (placement, model) in scene.placements() {
            // A terrain's props are counted later, by `count_placed`. Occluders are not drawn.
            if placement.scatter.is_none() && !placement.occludes {
                let count = copies.entry((model, &placement.hidden)).or_default();
                *count =
                    count.saturating_add(scene_count.saturating_mul(scene.copy_count(placement)));
            }
        }
    }
    let mut placed = PlacedCounts::default();
    for ((model, names), copies) in copies {
        let Some(model) = cooked.models.get(&model) else {
            continue;
        };
        let nodes = model
            .record
            .nodes
            .iter()
            .zip(hidden_nodes(&model.record, names));
        placed.add(
            nodes
                .filter(|&(_, is_hidden)| !is_hidden)
                .flat_map(|(node, _)| &node.mesh),
            copies,
        );
    }
    placed.check(&Limits::of(plan))
}

/// Counts everything in a pack that is about to be written.
pub(super) fn check_pack(
    plan: &Plan,
    cooked: &Cooked,
    survey: &Survey,
    cache: &TieredCache,
) -> Result<()> {
    let manifest = &survey.manifest;
    let scene = &manifest.scene;
    let grid = prop_grid(plan, cooked, cache)?;
    let counts = PackCounts {
        placed: count_placed(survey, grid.as_ref()),
        materials: scene.materials.len() as u64,
        froxel_entries: count_froxel_entries(survey),
        array_images: scene.images.len() as u64,
        font_bytes: total_bytes(&manifest.fonts),
        geometry: count_geometry(survey, cache)?,
        proxy_triangles: count_proxy_triangles(survey, cache)?,
    };
    counts.check(&Limits::of(plan))
}

/// Each node of a survey, with the number of nodes that it stands for.
fn weighted_nodes(survey: &Survey) -> impl Iterator<Item = (&Node, u64)> {
    let weights = survey.weights.iter().copied();
    survey.manifest.scene.nodes.iter().zip(weights)
}

fn count_placed(survey: &Survey, grid: Option<&Grid>) -> PlacedCounts {
    let scene = &survey.manifest.scene;
    let mut placed = PlacedCounts::default();
    for (node, weight) in weighted_nodes(survey) {
        placed.add(&node.mesh, weight);
    }
    let Some((terrain, grid)) = scene.terrain.as_ref().zip(grid) else {
        return placed;
    };
    for scatter in terrain
        .scatters
        .iter()
        .filter(|scatter| !scatter.models.is_empty())
    {
        // A scatter spreads props over the terrain, which is divided into regions. The regions that
        // are in memory form a square, whose side `resident_regions` gives.
        let regions = u64::from(scatter.resident_regions(grid)).pow(2);
        for slot in 0..Scatter::PLACES {
            let model = &scatter.models[scatter.model_at(slot, scatter.models.len())];
            placed.add(model.iter().map(|(mesh_use, _)| mesh_use), regions);
        }
    }
    placed
}

/// Counts the lights, decals, reflection probes and interiors that the player sorts into froxels,
/// which are the cells of the view frustum.
fn count_froxel_entries(survey: &Survey) -> u64 {
    let boxes = &survey.manifest.scene.boxes;
    let mut count = limits::SPARE_FROXEL_ENTRIES;
    for decal in &boxes.decals {
        count += survey.weights[decal.room.node as usize];
    }
    for probe in &boxes.reflections {
        count += survey.weights[probe.room.node as usize];
    }
    for (node, weight) in weighted_nodes(survey) {
        let particle_light = node.emitter.as_ref().and_then(|emitter| emitter.light);
        let particle_lights = particle_light.map_or(0, |light| u64::from(light.count));
        count += weight
            * (u64::from(node.light.is_some())
                + u64::from(node.interior.is_some())
                + particle_lights);
    }
    count
}

/// The amount of mesh data that stays resident on the GPU at any distance.
#[derive(Default)]
struct GeometryCounts {
    resident_bytes: u64,
    resident_triangles: u64,
    hierarchy_nodes: u64,
    bound_vertices: u64,
    skin_weights: u64,
    morph_offsets: u64,
    posed_vertices: u64,
    posed_joints: u64,
    /// For each deformable mesh, the number of vertices in its coarsest level.
    coarsest_vertices: Vec<u64>,
}

impl GeometryCounts {
    const BYTES_PER_WORD: u64 = 4;
    /// The player builds a tree over the clusters of each level of a deformable mesh. Its size is
    /// estimated as one node for every this many clusters, plus [`Self::EXTRA_NODES_PER_LEVEL`].
    const CLUSTERS_PER_NODE: u64 = 8;
    /// Allows for the root, and for nodes that are only partly full.
    const EXTRA_NODES_PER_LEVEL: u64 = 3;

    fn add_mesh(&mut self, mesh: &Mesh) {
        let layout = VertexLayout::of(&mesh.format);
        for root in mesh.groups.iter().filter(|group| group.is_root()) {
            self.resident_bytes += Self::BYTES_PER_WORD * u64::from(layout.page_words(root));
        }
        // The player's table of triangles also has a row for each submesh.
        self.resident_triangles += mesh.root_triangles() + u64::from(mesh.parts);
        // The player adds one node above the cooked hierarchy's root.
        self.hierarchy_nodes += mesh.hierarchy.len() as u64 + 1;
    }

    fn add_deformable(&mut self, deformable: &Deformable) {
        let pages = DeformablePages::new(deformable);
        for level in &pages.levels {
            self.resident_bytes += Self::BYTES_PER_WORD * level.words.len() as u64;
            self.resident_triangles += u64::from(level.triangles + pages.parts);
            // `level.parts` has one entry for each cluster.
            let clusters = level.parts.len() as u64;
            self.hierarchy_nodes +=
                clusters / Self::CLUSTERS_PER_NODE + Self::EXTRA_NODES_PER_LEVEL;
        }
        let deformation = &deformable.deformation;
        self.bound_vertices += pages.order.len() as u64;
        self.skin_weights += deformation.influences.len().max(pages.order.len()) as u64;
        for shape in deformation.morphs.iter().flat_map(|morph| &morph.shapes) {
            self.morph_offsets += shape.offsets.len() as u64;
        }
        let coarsest = pages.levels.last().map_or(0, |level| level.vertices);
        self.coarsest_vertices.push(coarsest.into());
    }

    fn check(&self, limits: &Limits) -> Result<()> {
        limits.check(limits::RESIDENT_GEOMETRY, self.resident_bytes)?;
        limits.check(limits::RESIDENT_TRIANGLES, self.resident_triangles)?;
        limits.check(limits::HIERARCHY_NODES, self.hierarchy_nodes)?;
        limits.check(limits::BOUND_VERTICES, self.bound_vertices)?;
        limits.check(limits::SKIN_WEIGHTS, self.skin_weights)?;
        limits.check(limits::MORPH_OFFSETS, self.morph_offsets)?;
        limits.check(limits::POSED_VERTICES, self.posed_vertices)?;
        limits.check(limits::POSED_JOINTS, self.posed_joints)
    }
}

fn count_geometry(survey: &Survey, cache: &TieredCache) -> Result<GeometryCounts> {
    let manifest = &survey.manifest;
    let mut counts = GeometryCounts::default();
    for asset in &manifest.meshes {
        counts.add_mesh(&cache.read_part(&asset.artefact, Mesh::open)?);
    }
    for asset in &manifest.deformables {
        counts.add_deformable(&Deformable::open(&cache.bytes(&asset.artefact)?)?);
    }

    let scene = &manifest.scene;
    for (node, weight) in weighted_nodes(survey) {
        let Some(deform) = node
            .mesh
            .as_ref()
            .and_then(|mesh_use| mesh_use.deform.as_ref())
        else {
            continue;
        };
        let joints = deform
            .skin
            .map_or(1, |skin| scene.skins[skin as usize].joints.len());
        counts.posed_vertices += weight * counts.coarsest_vertices[deform.mesh as usize];
        counts.posed_joints += weight * joints as u64;
    }
    Ok(counts)
}

fn count_proxy_triangles(survey: &Survey, cache: &TieredCache) -> Result<u64> {
    let manifest = &survey.manifest;
    let mut triangles = 0;
    for artefact in manifest.proxies.iter().flatten() {
        triangles += Proxy::open(&cache.bytes(artefact)?)?.facets.len() as u64;
    }
    if manifest.scene.terrain.is_some() {
        for volume in &manifest.scene.boxes.volumes {
            triangles +=
                survey.weights[volume.room.node as usize] * limits::TERRAIN_PROXY_TRIANGLES;
        }
    }
    Ok(triangles)
}

fn total_bytes(assets: &[Asset]) -> u64 {
    assets.iter().map(|asset| asset.artefact.bytes).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts that `limit` is the most that one count may be under the default settings, and that
    /// the error for one more names the file and the `rows`.
    #[track_caller]
    fn assert_limit(limit: u64, rows: &str, field: fn(&mut PackCounts) -> &mut u64) {
        let limits = Limits {
            inputs: vec![Path::new("a.scene.toml")],
            buffer_mb: BASELINE_BUFFER_MB,
        };
        let mut counts = PackCounts::default();
        *field(&mut counts) = limit;
        counts.check(&limits).unwrap();

        *field(&mut counts) += 1;
        let error = counts.check(&limits).unwrap_err().to_string();
        assert!(error.starts_with("a.scene.toml: "), "{error}");
        assert!(error.contains(&format!(" {rows}, and ")), "{error}");
    }

    #[test]
    fn each_count_passes_at_its_limit_and_is_refused_one_past_it() {
        assert_limit(1_048_576, "placed meshes", |counts| {
            &mut counts.placed.instances
        });
        assert_limit(4_194_240, "materials on placed meshes", |counts| {
            &mut counts.placed.parts
        });
        assert_limit(3_355_443, "materials", |counts| &mut counts.materials);
        assert_limit(349_525, "lights, interiors and decals", |counts| {
            &mut counts.froxel_entries
        });
        assert_limit(2_048, "images in overlays, decals and graphs", |counts| {
            &mut counts.array_images
        });
        assert_limit(134_217_728, "bytes of fonts", |counts| {
            &mut counts.font_bytes
        });
        assert_limit(
            134_217_728,
            "bytes of geometry that cannot stream",
            |counts| &mut counts.geometry.resident_bytes,
        );
        assert_limit(16_777_216, "triangles that cannot stream", |counts| {
            &mut counts.geometry.resident_triangles
        });
        assert_limit(2_097_152, "nodes in its meshes' hierarchies", |counts| {
            &mut counts.geometry.hierarchy_nodes
        });
        assert_limit(2_097_152, "vertices in meshes that deform", |counts| {
            &mut counts.geometry.bound_vertices
        });
        assert_limit(16_777_216, "skin weights", |counts| {
            &mut counts.geometry.skin_weights
        });
        assert_limit(4_194_304, "vertices in morphs", |counts| {
            &mut counts.geometry.morph_offsets
        });
        assert_limit(4_194_304, "vertices to pose at once", |counts| {
            &mut counts.geometry.posed_vertices
        });
        assert_limit(838_860, "joints to pose at once", |counts| {
            &mut counts.geometry.posed_joints
        });
        assert_limit(
            2_097_152,
            "triangles for probe volumes to trace",
            |counts| &mut counts.proxy_triangles,
        );
    }
}
