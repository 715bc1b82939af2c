//! The terrain's heightfields, resident around the viewer and under what moves.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::terrain::{CollisionTile, Surface, Table, each_of};
use cookhouse_formats::{FileError, FormatError};
use cookhouse_world::World;
use glam::{DVec3, IVec2, Vec3Swizzles};
use oxijolt::limits::MAX_POSITION;
use oxijolt::{BodyId, BodySettings, HeightFieldSettings, PhysicsWorld, Shape};

use crate::bodies::restore;
use crate::frame::to_jolt;
use crate::{PhysicsError, refused};

/// The most tiles each way from the viewer's, and from a body's.
const VIEWER_TILES: i32 = 16;
const BODY_TILES: i32 = 2;

struct Tile {
    origin: DVec3,
    shape: Shape,
    /// Absent if it lies too far above or below the simulation's origin.
    id: Option<BodyId>,
}

pub(crate) struct Ground {
    surface: Arc<Surface>,
    cooked: Option<(Table, Artefact)>,
    /// One that is damaged is absent.
    resident: BTreeMap<[i32; 2], Option<Tile>>,
    path: PathBuf,
    pub(crate) faults: Vec<FileError>,
}

impl Ground {
    /// Absent if there is no terrain, or it does not collide.
    pub(crate) fn new(pack: &Pack, world: &World) -> Result<Option<Self>, PhysicsError> {
        let terrain = world
            .scene()
            .terrain
            .as_ref()
            .filter(|terrain| terrain.collides);
        let Some((terrain, surface)) = terrain.zip(world.surface().cloned()) else {
            return Ok(None);
        };
        Ok(Some(Self {
            surface,
            cooked: terrain
                .heightfields
                .map(|index| pack.terrain_table(index))
                .transpose()?,
            resident: BTreeMap::new(),
            path: pack.path().into(),
            faults: Vec::new(),
        }))
    }

    /// The most bodies that it adds for a viewer and this many moving bodies.
    pub(crate) fn most_bodies(dynamic: u32) -> u32 {
        (2 * VIEWER_TILES + 1).pow(2) as u32
            + (2 * BODY_TILES + 1).pow(2) as u32 * dynamic.min(10_000)
    }

    pub(crate) fn count(&self) -> usize {
        self.resident.len()
    }

    fn shape(&self, at: IVec2) -> Result<(DVec3, Shape), FileError> {
        let cells = self.surface.collision_cells();
        let grid = self.surface.grid;
        let Some((table, bytes)) = &self.cooked else {
            let CollisionTile { origin, heights } = self.surface.collision_tile(at)?;
            let [scale, offset] = self.surface.collision_layout();
            let settings = HeightFieldSettings::default()
                .bits_per_sample(16)
                .scale(scale.into())
                .offset(offset.into());
            let too_steep = |_| {
                std::io::Error::other(format!(
                    "the ground around {origin:.0} has no collision, as its heights span 4,000 m"
                ))
            };
            let shape =
                Shape::new_height_field(cells as u32 + 1, &heights, &settings).map_err(too_steep);
            return Ok((
                origin,
                shape.map_err(|cause| FormatError::from(cause).in_file(&self.path))?,
            ));
        };
        let index = at.y as usize * (grid.squares(0, cells)[1].x as usize + 1) + at.x as usize;
        let chunk = table
            .read::<u8>(bytes, index)
            .map_err(|cause| cause.in_file(bytes.path()))?;
        let (origin, state) = chunk
            .split_at_checked(size_of::<DVec3>())
            .ok_or_else(|| FormatError::CutOff.in_file(bytes.path()))?;
        Ok((
            bytemuck::pod_read_unaligned(origin),
            restore(state, bytes.path())?,
        ))
    }

    /// The tiles within `radius` of a point, and no more than `most` each way.
    fn around(
        &self,
        (point, radius): (DVec3, f64),
        most: i32,
    ) -> impl Iterator<Item = [i32; 2]> + use<> {
        let cells = self.surface.collision_cells();
        let grid = self.surface.grid;
        let tile = |offset: f64| {
            (grid.locate(point.xz() + offset) / f64::from(cells))
                .floor()
                .as_ivec2()
        };
        let [first, last] = grid.squares(0, cells);
        let middle = tile(0.0);
        let [least, greatest] = [-most, most].map(|step| middle.saturating_add(IVec2::splat(step)));
        each_of([
            tile(-radius).max(least).max(first),
            tile(radius).min(greatest).min(last),
        ])
        .map(Into::into)
    }

    /// Keeps the tiles within some distance of the viewer and of each body, and no others.
    pub(crate) fn cover(
        &mut self,
        jolt: &mut PhysicsWorld,
        frame: DVec3,
        viewer: (DVec3, f64),
        bodies: &[(DVec3, f64)],
    ) -> Result<(), PhysicsError> {
        let of_bodies = bodies.iter().flat_map(|&own| self.around(own, BODY_TILES));
        let wanted: BTreeSet<_> = self.around(viewer, VIEWER_TILES).chain(of_bodies).collect();
        for id in self
            .resident
            .extract_if(.., |at, _| !wanted.contains(at))
            .filter_map(|(_, tile)| tile?.id)
        {
            jolt.remove_body(id).map_err(refused)?;
        }
        for at in wanted {
            if !self.resident.contains_key(&at) {
                let read = self
                    .shape(at.into())
                    .map_err(|fault| self.faults.push(fault));
                self.resident.insert(
                    at,
                    read.ok().map(|(origin, shape)| Tile {
                        origin,
                        shape,
                        id: None,
                    }),
                );
            }
            let Some(Some(tile)) = self.resident.get_mut(&at) else {
                continue;
            };
            if tile.id.is_none() && (tile.origin - frame).abs().max_element() < MAX_POSITION.into()
            {
                let settings = BodySettings::new_static()
                    .friction(0.8)
                    .position(to_jolt(tile.origin - frame));
                tile.id = Some(jolt.create_body(&tile.shape, &settings).map_err(refused)?);
            }
        }
        Ok(())
    }

    /// The simulation is a new one. The tiles keep their shapes.
    pub(crate) fn forget_bodies(&mut self) {
        for tile in self.resident.values_mut().flatten() {
            tile.id = None;
        }
    }
}
