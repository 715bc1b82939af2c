//! The terrain's heightfields, resident around the viewer and under moving bodies.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::terrain::{
    CollisionTile, TerrainChunkTable, TerrainSurface, points_in_rect,
};
use cookhouse_formats::{FileError, FormatError};
use cookhouse_world::World;
use glam::{DVec3, IVec2, Vec3Swizzles};
use oxijolt::limits::MAX_POSITION;
use oxijolt::{BodyId, BodySettings, HeightFieldSettings, PhysicsWorld, Shape};

use crate::bodies::restore;
use crate::error::{PhysicsError, physics_error};
use crate::jolt_space::{Region, to_jolt};

/// The most tiles that are resident in each direction from the viewer's tile, and from a moving
/// body's.
const VIEWER_TILES: i32 = 16;
const BODY_TILES: i32 = 2;

struct Tile {
    origin: DVec3,
    shape: Shape,
    /// This is `None` while the tile lies too far above or below the simulation's origin.
    id: Option<BodyId>,
}

pub(crate) struct TerrainCollision {
    surface: Arc<TerrainSurface>,
    /// The cooked heightfields. Without them, tiles are built from the surface when needed.
    cooked: Option<(TerrainChunkTable, Artefact)>,
    /// A tile that could not be loaded is `None`.
    resident: BTreeMap<[i32; 2], Option<Tile>>,
    path: PathBuf,
    pub(crate) faults: Vec<FileError>,
}

impl TerrainCollision {
    /// Returns `None` if there is no terrain, or it does not collide.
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

    /// The maximum number of tile bodies needed for one viewer and `dynamic` moving bodies.
    pub(crate) fn max_bodies(dynamic: u32) -> u32 {
        (2 * VIEWER_TILES + 1).pow(2) as u32
            + (2 * BODY_TILES + 1).pow(2) as u32 * dynamic.min(10_000)
    }

    pub(crate) fn count(&self) -> usize {
        self.resident.len()
    }

    fn load_tile(&self, coordinates: IVec2) -> Result<Tile, FileError> {
        match &self.cooked {
            Some((table, bytes)) => self.read_tile(coordinates, table, bytes),
            None => self.build_tile(coordinates),
        }
    }

    fn build_tile(&self, coordinates: IVec2) -> Result<Tile, FileError> {
        let cells = self.surface.collision_cells();
        let CollisionTile { origin, heights } = self.surface.collision_tile(coordinates)?;
        let [scale, offset] = self.surface.collision_layout();
        let settings = HeightFieldSettings::default()
            .bits_per_sample(16)
            .scale(scale.into())
            .offset(offset.into());
        let shape =
            Shape::new_height_field(cells as u32 + 1, &heights, &settings).map_err(|_| {
                let cause = format!(
                    "the ground around {origin:.0} has no collision, as its heights span 4,000 m"
                );
                FormatError::from(std::io::Error::other(cause)).in_file(&self.path)
            })?;
        Ok(Tile {
            origin,
            shape,
            id: None,
        })
    }

    /// A cooked tile's chunk contains its origin, and then Jolt's binary state of the shape.
    fn read_tile(
        &self,
        coordinates: IVec2,
        table: &TerrainChunkTable,
        bytes: &Artefact,
    ) -> Result<Tile, FileError> {
        let [_, last] = self
            .surface
            .grid
            .block_range(0, self.surface.collision_cells());
        let index = coordinates.y as usize * (last.x as usize + 1) + coordinates.x as usize;
        let chunk = table
            .read::<u8>(bytes, index)
            .map_err(|cause| cause.in_file(bytes.path()))?;
        let (origin, state) = chunk
            .split_at_checked(size_of::<DVec3>())
            .ok_or_else(|| FormatError::CutOff.in_file(bytes.path()))?;
        Ok(Tile {
            origin: bytemuck::pod_read_unaligned(origin),
            shape: restore(state, bytes.path())?,
            id: None,
        })
    }

    /// The tiles that overlap a region, but no more than `max_tiles` in each direction from its
    /// centre.
    fn tiles_in(&self, region: Region, max_tiles: i32) -> impl Iterator<Item = [i32; 2]> + use<> {
        let cells = self.surface.collision_cells();
        let grid = self.surface.grid;
        let tile_at = |offset: f64| {
            (grid.locate(region.center.xz() + offset) / f64::from(cells))
                .floor()
                .as_ivec2()
        };
        let [first, last] = grid.block_range(0, cells);
        let min = tile_at(0.0).saturating_add(IVec2::splat(-max_tiles));
        let max = tile_at(0.0).saturating_add(IVec2::splat(max_tiles));
        let low = tile_at(-region.radius).max(min).max(first);
        let high = tile_at(region.radius).min(max).min(last);
        points_in_rect([low, high]).map(Into::into)
    }

    /// Keeps the tiles within some distance of the viewer and of each body, and no others.
    pub(crate) fn update_resident(
        &mut self,
        jolt: &mut PhysicsWorld,
        jolt_origin: DVec3,
        viewer: Region,
        bodies: &[Region],
    ) -> Result<(), PhysicsError> {
        let mut wanted: BTreeSet<_> = self.tiles_in(viewer, VIEWER_TILES).collect();
        for &region in bodies {
            wanted.extend(self.tiles_in(region, BODY_TILES));
        }
        for id in self
            .resident
            .extract_if(.., |coordinates, _| !wanted.contains(coordinates))
            .filter_map(|(_, tile)| tile?.id)
        {
            jolt.remove_body(id).map_err(physics_error)?;
        }
        for coordinates in wanted {
            if !self.resident.contains_key(&coordinates) {
                let tile = match self.load_tile(coordinates.into()) {
                    Ok(tile) => Some(tile),
                    Err(fault) => {
                        self.faults.push(fault);
                        None
                    }
                };
                self.resident.insert(coordinates, tile);
            }
            let Some(Some(tile)) = self.resident.get_mut(&coordinates) else {
                continue;
            };
            if tile.id.is_none()
                && (tile.origin - jolt_origin).abs().max_element() < MAX_POSITION.into()
            {
                let settings = BodySettings::new_static()
                    .friction(0.8)
                    .position(to_jolt(tile.origin - jolt_origin));
                tile.id = Some(
                    jolt.create_body(&tile.shape, &settings)
                        .map_err(physics_error)?,
                );
            }
        }
        Ok(())
    }

    /// Forgets Jolt's ids after a restart of the simulation. The tiles keep their shapes.
    pub(crate) fn forget_bodies(&mut self) {
        for tile in self.resident.values_mut().flatten() {
            tile.id = None;
        }
    }
}
