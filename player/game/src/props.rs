//! The bodies of scattered props, resident by region around what moves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::scene::Body;
use cookhouse_formats::terrain::{Prop, Scatter, Surface, Table, each_of};
use cookhouse_world::World;
use glam::{DVec3, IVec2, Vec3Swizzles};
use oxijolt::{BodyId, BodySettings, PhysicsWorld, Shape};

use crate::frame::{REACH, SLACK, to_jolt};
use crate::{PhysicsError, bodies, refused};

/// The most regions of one scatter that have bodies, and the most each way from one thing that moves.
const MOST_REGIONS: usize = 64;
const MOST_AROUND: i32 = 2;

/// How far a trunk reaches above and below its prop's origin, in metres at a scale of 1.
const TRUNK_HEIGHT: f32 = 4.0;

struct Solid {
    scatter: Scatter,
    table: Option<(Table, Artefact)>,
    /// For each model, its shape and where that has its origin.
    shapes: Vec<Option<(Arc<Shape>, DVec3)>>,
    resident: BTreeMap<[i32; 2], Vec<BodyId>>,
}

pub(crate) struct Props {
    surface: Option<Arc<Surface>>,
    solids: Vec<Solid>,
    pub(crate) faults: Vec<FileError>,
}

impl Solid {
    fn read(&self, surface: &Surface, region: IVec2) -> Result<Vec<Prop>, FileError> {
        let Some((table, bytes)) = &self.table else {
            return self.scatter.region(surface, region);
        };
        table
            .read(bytes, self.scatter.chunk_of(&surface.grid, region))
            .map_err(|cause| cause.in_file(bytes.path()))
    }

    /// Absent if it has no shape, is too small for Jolt, or lies beyond the simulation.
    fn enter(
        &self,
        jolt: &mut PhysicsWorld,
        frame: DVec3,
        region: IVec2,
        prop: &Prop,
    ) -> Option<Result<BodyId, PhysicsError>> {
        let (shape, origin) =
            self.shapes[self.scatter.model_at(prop.place.into(), self.shapes.len())].as_ref()?;
        let (to_world, _) = self.scatter.placed(region, prop);
        let place = to_world.transform_point3(*origin) - frame;
        let (turn, stretch) = Body::split(&to_world);
        let shape = Shape::new_scaled(shape, [stretch.x_axis.x as f32; 3].into()).ok()?;
        let settings = BodySettings::new_static()
            .position(to_jolt(place))
            .rotation(turn.as_quat().normalize().to_array().into());
        (place.abs().max_element() < REACH + 2.0 * SLACK)
            .then(|| jolt.create_body(&shape, &settings).map_err(refused))
    }
}

impl Props {
    pub(crate) fn new(pack: &Pack, world: &World) -> Result<Self, PhysicsError> {
        let scatters = world
            .scene()
            .terrain
            .iter()
            .flat_map(|terrain| &terrain.scatters);
        let solid = |scatter: &Scatter| {
            let cooked =
                |index: u32| bodies::load(pack, index).map(|(shape, info)| (shape, info.origin));
            let mut shapes = scatter
                .shapes
                .iter()
                .map(|own| own.map(cooked).transpose())
                .collect::<Result<Vec<_>, _>>()?;
            if let Some(radius) = scatter.trunk {
                shapes = vec![Some((
                    Shape::new_capsule(TRUNK_HEIGHT, radius)
                        .map_err(refused)?
                        .into(),
                    DVec3::ZERO,
                ))];
            }
            let table = scatter
                .regions
                .map(|index| pack.terrain_table(index))
                .transpose()?;
            Ok(Solid {
                scatter: scatter.clone(),
                table,
                shapes,
                resident: BTreeMap::new(),
            })
        };
        let solids = scatters
            .filter(|own| own.is_solid())
            .map(solid)
            .collect::<Result<_, PhysicsError>>()?;
        Ok(Self {
            surface: world.surface().cloned(),
            solids,
            faults: Vec::new(),
        })
    }

    pub(crate) fn most_bodies(&self) -> u32 {
        (self.solids.len() * MOST_REGIONS) as u32 * Scatter::PLACES
    }

    pub(crate) fn count(&self) -> usize {
        self.solids
            .iter()
            .flat_map(|solid| solid.resident.values())
            .map(Vec::len)
            .sum()
    }

    /// The simulation is a new one.
    pub(crate) fn forget_bodies(&mut self) {
        for solid in self.solids.iter_mut() {
            solid.resident.clear();
        }
    }

    /// Keeps the regions within some distance of each point. Past the limit, the first points win.
    pub(crate) fn cover(
        &mut self,
        jolt: &mut PhysicsWorld,
        frame: DVec3,
        points: &[(DVec3, f64)],
    ) -> Result<(), PhysicsError> {
        let Some(surface) = &self.surface else {
            return Ok(());
        };
        for solid in &mut self.solids {
            let [first, last] = solid.scatter.span(&surface.grid);
            let side = solid.scatter.region_side();
            let around = |&(point, radius): &(DVec3, f64)| {
                let region = |offset: f64| ((point.xz() + offset) / side).floor().as_ivec2();
                let [least, most] = [-MOST_AROUND, MOST_AROUND]
                    .map(|step| region(0.0).saturating_add(IVec2::splat(step)));
                each_of([
                    region(-radius).max(least).max(first),
                    region(radius).min(most).min(last),
                ])
            };
            let mut wanted = BTreeSet::<[i32; 2]>::new();
            for region in points.iter().flat_map(around) {
                wanted.extend((wanted.len() < MOST_REGIONS).then_some(region.to_array()));
            }
            for id in solid
                .resident
                .extract_if(.., |at, _| !wanted.contains(at))
                .flat_map(|(_, ids)| ids)
            {
                jolt.remove_body(id).map_err(refused)?;
            }
            for region in wanted
                .into_iter()
                .filter(|at| !solid.resident.contains_key(at))
                .collect::<Vec<_>>()
            {
                let props = solid
                    .read(surface, region.into())
                    .map_err(|fault| self.faults.push(fault))
                    .unwrap_or_default();
                let ids = props
                    .iter()
                    .filter_map(|prop| solid.enter(jolt, frame, region.into(), prop))
                    .collect::<Result<_, _>>()?;
                solid.resident.insert(region, ids);
            }
        }
        Ok(())
    }
}
