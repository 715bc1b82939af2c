//! Finds the cooked surface that lies just beneath a point, and reads only the pages near it.

use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;

use anyhow::Result;
use cookhouse_formats::ContentHash;
use cookhouse_formats::container::Source;
use cookhouse_formats::mesh::{Group, GroupId, Mesh, max_scale};
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_formats::scene::world_transforms;
use cookhouse_formats::terrain::{Heights, TerrainChunkTable, TerrainSurface};
use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};

use crate::build::planning::{Plan, TerrainPart};
use crate::build::steps::Cooked;
use crate::build::storage::TieredCache;

/// A sheet lies on a surface if it is no more than this many metres above it.
pub(super) const MAX_GAP: f64 = 0.1;

/// Surfaces that are this many metres apart, either way, count as lying in one plane.
const COPLANAR: f64 = 0.0005;

/// A sheet that was draped by hand dips this many metres into a terrain here and there.
const MAX_DIP: f64 = 0.02;

/// A cooked mesh at a node.
#[derive(Clone)]
pub(super) struct PlacedMesh {
    artefact: ArtefactRef,
    header: Rc<Mesh>,
    to_world: DAffine3,
}

impl PlacedMesh {
    pub(super) fn bounds(&self) -> [DVec3; 2] {
        let [min, max] = self.header.bounds.map(|corner| corner.as_dvec3());
        let center = self.to_world.transform_point3((min + max) / 2.0);
        let half_size = self.to_world.matrix3.abs() * ((max - min) / 2.0);
        [center - half_size, center + half_size]
    }

    /// The groups that may have a triangle within [`MAX_GAP`] of a point.
    fn groups_near(&self, point: DVec3) -> impl Iterator<Item = (GroupId, &Group)> {
        let scale = max_scale(&self.to_world.matrix3);
        let groups = self.header.group_ids().zip(&self.header.groups);
        groups.filter(move |(_, group)| {
            let center = self.to_world.transform_point3(group.center.as_dvec3());
            center.distance(point) <= f64::from(group.radius) * scale + MAX_GAP
        })
    }

    /// The largest error of any level of detail near a point, in metres.
    pub(super) fn error_near(&self, point: DVec3) -> f64 {
        let mut error = 0.0f32;
        for (_, group) in self.groups_near(point) {
            if !group.is_root() {
                error = error.max(group.error);
            }
        }
        f64::from(error) * max_scale(&self.to_world.matrix3)
    }

    fn corners_in_world(&self, triangle: &[Vec3; 3]) -> [DVec3; 3] {
        triangle.map(|corner| self.to_world.transform_point3(corner.as_dvec3()))
    }
}

/// How a point lies on a surface. Both lengths are in metres.
pub(super) struct Contact {
    pub(super) gap: f64,
    /// How far the surface's levels of detail stray from it.
    pub(super) error: f64,
}

impl Contact {
    pub(super) fn is_distinct(&self) -> bool {
        self.gap > COPLANAR
    }
}

/// Reads the build's meshes, and keeps what it has decoded.
pub(super) struct Surfaces<'a> {
    cooked: &'a Cooked,
    cache: &'a TieredCache<'a>,
    /// Each model's meshes, in the model's own space.
    models: HashMap<usize, Vec<PlacedMesh>>,
    /// The source's own triangles in each page.
    pages: HashMap<(ContentHash, GroupId), Vec<[Vec3; 3]>>,
}

impl<'a> Surfaces<'a> {
    pub(super) fn new(cooked: &'a Cooked, cache: &'a TieredCache<'a>) -> Self {
        Self {
            cooked,
            cache,
            models: HashMap::new(),
            pages: HashMap::new(),
        }
    }

    pub(super) fn meshes_of(
        &mut self,
        model: usize,
        to_world: DAffine3,
    ) -> Result<Vec<PlacedMesh>> {
        let mut meshes = match self.models.entry(model) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => entry
                .insert(open_meshes(self.cooked, self.cache, model)?)
                .clone(),
        };
        for mesh in &mut meshes {
            mesh.to_world = to_world * mesh.to_world;
        }
        Ok(meshes)
    }

    /// The area that the boxes of a model's meshes cover, as seen from above.
    pub(super) fn size(&mut self, model: usize) -> Result<f64> {
        let mut area = 0.0;
        for mesh in self.meshes_of(model, DAffine3::IDENTITY)? {
            let [min, max] = mesh.bounds();
            area += (max - min).xz().element_product();
        }
        Ok(area)
    }

    fn source_triangles(&mut self, mesh: &PlacedMesh, group: GroupId) -> Result<&[[Vec3; 3]]> {
        let entry = match self.pages.entry((mesh.artefact.hash, group)) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let format = &mesh.header.format;
        let read_page = |source: &dyn Source| mesh.header.read_page(source, group);
        let mut triangles = Vec::new();
        for cluster in self.cache.read_part(&mesh.artefact, read_page)? {
            if cluster.source.is_some() {
                continue;
            }
            let position = |vertex: u8| {
                format.position(&cluster.lanes[usize::from(vertex) * format.lanes()..])
            };
            triangles.extend(
                cluster
                    .triangles
                    .iter()
                    .map(|corners| corners.map(position)),
            );
        }
        Ok(entry.insert(triangles))
    }

    /// Returns the centres of about `count` triangles from all over a mesh.
    pub(super) fn spread_points(&mut self, mesh: &PlacedMesh, count: usize) -> Result<Vec<DVec3>> {
        let mut finest: Vec<GroupId> = mesh.header.group_ids().collect();
        finest.retain(|id| mesh.header.groups[id.index()].level == 0);
        let points_per_group = count.div_ceil(finest.len().max(1));
        let mut points = Vec::new();
        for &group in finest.iter().step_by(finest.len().div_ceil(count).max(1)) {
            let triangles = self.source_triangles(mesh, group)?;
            let stride = triangles.len().div_ceil(points_per_group).max(1);
            for triangle in triangles.iter().step_by(stride) {
                points.push(mesh.corners_in_world(triangle).iter().sum::<DVec3>() / 3.0);
            }
        }
        Ok(points)
    }

    /// Looks for the mesh's surface straight beneath a point.
    pub(super) fn contact(&mut self, mesh: &PlacedMesh, point: DVec3) -> Result<Option<Contact>> {
        for (group, _) in mesh.groups_near(point) {
            for triangle in self.source_triangles(mesh, group)? {
                if let Some(gap) = height_above(point, mesh.corners_in_world(triangle))
                    && (-COPLANAR..=MAX_GAP).contains(&gap)
                {
                    return Ok(Some(Contact {
                        gap: gap.max(COPLANAR),
                        error: mesh.error_near(point),
                    }));
                }
            }
        }
        Ok(None)
    }

    pub(super) fn terrain(&self, plan: &Plan) -> Result<Option<TerrainSurface>> {
        let Some(planned) = &plan.terrain else {
            return Ok(None);
        };
        let terrain = &planned.entry.terrain;
        if let Heights::Generated(grid, generator) = terrain.heights {
            let surface =
                TerrainSurface::generated(grid, generator, &terrain.layers, &terrain.roads);
            return Ok(Some(surface));
        }
        let tiles = self.cooked.terrain_parts[&TerrainPart::Tiles];
        let bytes = self.cache.bytes(&self.cooked.artefacts.cooked(tiles))?;
        Ok(Some(TerrainSurface::stored(
            TerrainChunkTable::open(&bytes)?,
            bytes,
            planned.scene_path.clone(),
            terrain.layers.len(),
            &terrain.roads,
        )))
    }
}

fn open_meshes(cooked: &Cooked, cache: &TieredCache, model: usize) -> Result<Vec<PlacedMesh>> {
    let model = &cooked.models[&model];
    let nodes = &model.record.nodes;
    let mut meshes = Vec::new();
    for (node, to_world) in nodes.iter().zip(world_transforms(nodes)) {
        if let Some(mesh_use) = &node.mesh
            && mesh_use.is_finest()
        {
            let artefact = cooked
                .artefacts
                .cooked(model.keys.meshes[mesh_use.mesh as usize]);
            meshes.push(PlacedMesh {
                artefact,
                header: cache.read_part(&artefact, Mesh::open)?.into(),
                to_world,
            });
        }
    }
    Ok(meshes)
}

pub(super) fn lies_on_terrain(terrain: &TerrainSurface, point: DVec3) -> Result<bool> {
    let height = terrain.height(point.xz())?;
    Ok(height.is_some_and(|height| (-MAX_DIP..=MAX_GAP).contains(&(point.y - f64::from(height)))))
}

/// How far a point is above a triangle, if it lies within the triangle as seen from above.
fn height_above(point: DVec3, corners: [DVec3; 3]) -> Option<f64> {
    let [a, b, c] = corners.map(|corner| corner - point);
    let areas = DVec3::new(
        b.xz().perp_dot(c.xz()),
        c.xz().perp_dot(a.xz()),
        a.xz().perp_dot(b.xz()),
    );
    // An upright triangle gives weights that are not numbers, which fail the comparison.
    let weights = areas / areas.element_sum();
    let is_inside = weights.cmpge(DVec3::splat(-1e-9)).all();
    is_inside.then(|| -weights.dot(DVec3::new(a.y, b.y, c.y)))
}
