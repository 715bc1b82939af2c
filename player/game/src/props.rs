//! The bodies of scattered props, resident by region around moving bodies and characters.
//!
//! A prop is a model such as a tree or a rock, and a scatter is a rule that places many of them
//! over the terrain. Its regions are the squares of a grid. The type [`Region`] is something else:
//! the area around a moving body that needs collision.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::scene::Body;
use cookhouse_formats::terrain::{
    Prop, Scatter, TerrainChunkTable, TerrainSurface, points_in_rect,
};
use cookhouse_world::World;
use glam::{DVec3, IVec2, Vec3Swizzles};
use oxijolt::{BodyId, BodySettings, PhysicsWorld, Shape};

use crate::bodies;
use crate::error::{PhysicsError, physics_error};
use crate::jolt_space::{REBASE_DISTANCE, Region, SIMULATION_RANGE, to_jolt};

/// The most regions of one scatter that have bodies, and the most in each direction from one moving
/// thing.
const MAX_REGIONS: usize = 64;
const MAX_REGION_RADIUS: i32 = 2;

/// How far a trunk reaches above and below its prop's origin, in metres at a scale of 1.
const TRUNK_HEIGHT: f32 = 4.0;

/// A scatter whose props collide.
struct SolidScatter {
    scatter: Scatter,
    /// The cooked props by region. Without this table, props are generated when needed.
    table: Option<(TerrainChunkTable, Artefact)>,
    /// The shape of each model, and the shape's origin in the model's space.
    shapes: Vec<Option<(Arc<Shape>, DVec3)>>,
    resident: BTreeMap<[i32; 2], Vec<BodyId>>,
}

pub(crate) struct PropCollision {
    surface: Option<Arc<TerrainSurface>>,
    solids: Vec<SolidScatter>,
    pub(crate) faults: Vec<FileError>,
}

impl SolidScatter {
    fn new(pack: &Pack, scatter: &Scatter) -> Result<Self, PhysicsError> {
        let mut shapes = Vec::new();
        for &index in &scatter.shapes {
            let loaded = index.map(|index| bodies::load(pack, index)).transpose()?;
            shapes.push(loaded.map(|(shape, info)| (shape, info.origin)));
        }
        if let Some(radius) = scatter.trunk {
            let trunk = Shape::new_capsule(TRUNK_HEIGHT, radius).map_err(physics_error)?;
            shapes = vec![Some((trunk.into(), DVec3::ZERO))];
        }
        let table = scatter
            .regions
            .map(|index| pack.terrain_table(index))
            .transpose()?;
        Ok(Self {
            scatter: scatter.clone(),
            table,
            shapes,
            resident: BTreeMap::new(),
        })
    }

    /// The scatter's regions that overlap `areas`. There are at most [`MAX_REGIONS`], and those of
    /// the earlier `areas` are taken first.
    fn wanted_regions(&self, surface: &TerrainSurface, areas: &[Region]) -> BTreeSet<[i32; 2]> {
        let [first, last] = self.scatter.region_range(&surface.grid);
        let side = self.scatter.region_side();
        let mut wanted = BTreeSet::new();
        for area in areas {
            let region_at = |offset: f64| ((area.center.xz() + offset) / side).floor().as_ivec2();
            let min = region_at(0.0).saturating_add(IVec2::splat(-MAX_REGION_RADIUS));
            let max = region_at(0.0).saturating_add(IVec2::splat(MAX_REGION_RADIUS));
            let low = region_at(-area.radius).max(min).max(first);
            let high = region_at(area.radius).min(max).min(last);
            for region in points_in_rect([low, high]) {
                if wanted.len() < MAX_REGIONS {
                    wanted.insert(region.to_array());
                }
            }
        }
        wanted
    }

    fn read(&self, surface: &TerrainSurface, region: IVec2) -> Result<Vec<Prop>, FileError> {
        let Some((table, bytes)) = &self.table else {
            return self.scatter.props_in_region(surface, region);
        };
        table
            .read(bytes, self.scatter.chunk_of(&surface.grid, region))
            .map_err(|cause| cause.in_file(bytes.path()))
    }

    /// Returns `None` if the prop has no shape, is too small for Jolt, or lies beyond the
    /// simulation's range.
    fn create_body(
        &self,
        jolt: &mut PhysicsWorld,
        jolt_origin: DVec3,
        region: IVec2,
        prop: &Prop,
    ) -> Option<Result<BodyId, PhysicsError>> {
        let (shape, origin) =
            self.shapes[self.scatter.model_at(prop.place.into(), self.shapes.len())].as_ref()?;
        let (to_world, _) = self.scatter.transform_and_tint(region, prop);
        let position = to_world.transform_point3(*origin) - jolt_origin;
        let (rotation, scale_shear) = Body::split_rotation(&to_world);
        let shape = Shape::new_scaled(shape, [scale_shear.x_axis.x as f32; 3].into()).ok()?;
        let settings = BodySettings::new_static()
            .position(to_jolt(position))
            .rotation(rotation.as_quat().normalize().to_array().into());
        // Dynamic bodies stay in the simulation until they are `REBASE_DISTANCE` beyond its range.
        // Props reach that much further again, so that even those bodies can hit them.
        (position.abs().max_element() < SIMULATION_RANGE + 2.0 * REBASE_DISTANCE)
            .then(|| jolt.create_body(&shape, &settings).map_err(physics_error))
    }
}

impl PropCollision {
    pub(crate) fn new(pack: &Pack, world: &World) -> Result<Self, PhysicsError> {
        let scatters = world
            .scene()
            .terrain
            .iter()
            .flat_map(|terrain| &terrain.scatters);
        let solids = scatters
            .filter(|scatter| scatter.is_solid())
            .map(|scatter| SolidScatter::new(pack, scatter))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            surface: world.surface().cloned(),
            solids,
            faults: Vec::new(),
        })
    }

    pub(crate) fn max_bodies(&self) -> u32 {
        (self.solids.len() * MAX_REGIONS) as u32 * Scatter::PLACES
    }

    pub(crate) fn count(&self) -> usize {
        self.solids
            .iter()
            .flat_map(|solid| solid.resident.values())
            .map(Vec::len)
            .sum()
    }

    /// Forgets Jolt's ids after a restart of the simulation.
    pub(crate) fn forget_bodies(&mut self) {
        for solid in &mut self.solids {
            solid.resident.clear();
        }
    }

    /// Gives bodies to the props in the regions that overlap `areas`, and removes all the others.
    pub(crate) fn update_resident(
        &mut self,
        jolt: &mut PhysicsWorld,
        jolt_origin: DVec3,
        areas: &[Region],
    ) -> Result<(), PhysicsError> {
        let Some(surface) = &self.surface else {
            return Ok(());
        };
        for solid in &mut self.solids {
            let wanted = solid.wanted_regions(surface, areas);
            for id in solid
                .resident
                .extract_if(.., |region, _| !wanted.contains(region))
                .flat_map(|(_, ids)| ids)
            {
                jolt.remove_body(id).map_err(physics_error)?;
            }
            for region in wanted {
                if solid.resident.contains_key(&region) {
                    continue;
                }
                let props = solid.read(surface, region.into()).unwrap_or_else(|fault| {
                    self.faults.push(fault);
                    Vec::new()
                });
                let ids = props
                    .iter()
                    .filter_map(|prop| solid.create_body(jolt, jolt_origin, region.into(), prop))
                    .collect::<Result<_, _>>()?;
                solid.resident.insert(region, ids);
            }
        }
        Ok(())
    }
}
