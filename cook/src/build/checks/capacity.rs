//! Refuses a pack that exceeds the player's capacity. [`cookhouse_formats::limits`] declares the
//! limits.
//!
//! A mesh's *parts* are its submeshes, one for each material.

use std::collections::HashMap;

use anyhow::{Result, anyhow};
use cookhouse_formats::animation::Deformable;
use cookhouse_formats::limits::{self, BASELINE_BUFFER_MB, Table};
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Scene;
use cookhouse_formats::pack::{Asset, Manifest};
use cookhouse_formats::proxy::Proxy;
use cookhouse_formats::scene::MeshUse;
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
    plan: &'a Plan,
    buffer_mb: u32,
}

impl<'a> Limits<'a> {
    fn of(plan: &'a Plan) -> Self {
        let buffer_mb = plan
            .models
            .iter()
            .map(|model| model.settings.limits.buffer_mb)
            .max();
        Self {
            plan,
            buffer_mb: buffer_mb.unwrap_or(BASELINE_BUFFER_MB),
        }
    }

    fn check(&self, table: Table, count: u64) -> Result<()> {
        table.check(count, self.buffer_mb).map_err(|why| {
            let scenes = self.plan.scenes.iter().map(|scene| &scene.path);
            let inputs: Vec<_> = scenes
                .chain(
                    self.plan
                        .standalone_models
                        .iter()
                        .map(|&index| &self.plan.models[index].path),
                )
                .collect();
            match &inputs[..] {
                [] => anyhow!(why),
                [only] => anyhow!("{}: {why}", only.display()),
                [first, others @ ..] => {
                    anyhow!("{} and {} more: {why}", first.display(), others.len())
                }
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
            self.instances += copies;
            self.parts += copies * mesh_use.materials.len() as u64;
        }
    }

    fn check(self, limits: &Limits) -> Result<()> {
        limits.check(limits::INSTANCES, self.instances)?;
        limits.check(limits::PARTS, self.parts)
    }
}

/// Counts what the scenes place as soon as their models are known, before any node is copied.
/// Models that are yet to be imported, or have failed, are not counted.
pub(super) fn check_placements(plan: &Plan, cooked: &Cooked) -> Result<()> {
    let mut copies: HashMap<(usize, &[String]), u64> = HashMap::new();
    for scene in &plan.scenes {
        for (placement, &model) in scene.file.models.iter().zip(&scene.models) {
            if placement.scatter.is_none() && !placement.occludes {
                *copies.entry((model, &placement.hidden)).or_default() += 1;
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

/// Counts everything in a manifest that is about to be written.
pub(super) fn check_pack(
    plan: &Plan,
    cooked: &Cooked,
    manifest: &Manifest,
    cache: &TieredCache,
) -> Result<()> {
    let limits = Limits::of(plan);
    let scene = &manifest.scene;
    let grid = prop_grid(plan, cooked, cache)?;
    count_placed(scene, grid.as_ref()).check(&limits)?;
    limits.check(limits::MATERIALS, scene.materials.len() as u64)?;
    limits.check(limits::FROXEL_ENTRIES, count_froxel_entries(scene))?;
    limits.check(limits::ARRAY_IMAGES, scene.images.len() as u64)?;
    limits.check(limits::FONT_BYTES, total_bytes(&manifest.fonts))?;
    check_meshes(&limits, manifest, cache)?;
    check_proxies(&limits, manifest, cache)
}

fn count_placed(scene: &Scene, grid: Option<&Grid>) -> PlacedCounts {
    let mut placed = PlacedCounts::default();
    placed.add(scene.nodes.iter().flat_map(|node| &node.mesh), 1);
    let Some((terrain, grid)) = scene.terrain.as_ref().zip(grid) else {
        return placed;
    };
    for scatter in terrain
        .scatters
        .iter()
        .filter(|scatter| !scatter.models.is_empty())
    {
        // The resident regions form a square, and `resident_regions` is the length of its side.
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
fn count_froxel_entries(scene: &Scene) -> u64 {
    let mut count = limits::SPARE_FROXEL_ENTRIES
        + (scene.boxes.decals.len() + scene.boxes.reflections.len()) as u64;
    for node in &scene.nodes {
        count += u64::from(node.light.is_some()) + u64::from(node.interior.is_some());
        count += node
            .emitter
            .as_ref()
            .and_then(|emitter| emitter.light)
            .map_or(0, |light| light.count.into());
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
}

fn check_meshes(limits: &Limits, manifest: &Manifest, cache: &TieredCache) -> Result<()> {
    let mut counts = GeometryCounts::default();
    for asset in &manifest.meshes {
        counts.add_mesh(&cache.mesh_header(&asset.artefact)?);
    }
    for asset in &manifest.deformables {
        counts.add_deformable(&Deformable::open(&cache.bytes(&asset.artefact)?)?);
    }

    let scene = &manifest.scene;
    let mut posed_vertices = 0;
    let mut posed_joints = 0;
    for deform in scene
        .nodes
        .iter()
        .filter_map(|node| node.mesh.as_ref()?.deform.as_ref())
    {
        posed_vertices += counts.coarsest_vertices[deform.mesh as usize];
        posed_joints += deform
            .skin
            .map_or(1, |skin| scene.skins[skin as usize].joints.len() as u64);
    }
    limits.check(limits::RESIDENT_GEOMETRY, counts.resident_bytes)?;
    limits.check(limits::RESIDENT_TRIANGLES, counts.resident_triangles)?;
    limits.check(limits::HIERARCHY_NODES, counts.hierarchy_nodes)?;
    limits.check(limits::BOUND_VERTICES, counts.bound_vertices)?;
    limits.check(limits::SKIN_WEIGHTS, counts.skin_weights)?;
    limits.check(limits::MORPH_OFFSETS, counts.morph_offsets)?;
    limits.check(limits::POSED_VERTICES, posed_vertices)?;
    limits.check(limits::POSED_JOINTS, posed_joints)
}

fn check_proxies(limits: &Limits, manifest: &Manifest, cache: &TieredCache) -> Result<()> {
    let mut triangles = 0;
    for asset in &manifest.proxies {
        triangles += Proxy::open(&cache.bytes(&asset.artefact)?)?.facets.len() as u64;
    }
    if manifest.scene.terrain.is_some() {
        triangles += manifest.scene.boxes.volumes.len() as u64 * limits::TERRAIN_PROXY_TRIANGLES;
    }
    limits.check(limits::PROXY_TRIANGLES, triangles)
}

fn total_bytes(assets: &[Asset]) -> u64 {
    assets.iter().map(|asset| asset.artefact.bytes).sum()
}
