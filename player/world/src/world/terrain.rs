//! The world's terrain, and the props on it.
//!
//! A scatter is a rule that places props over the terrain. `props.rs` explains its regions, its
//! window and its slots.

use std::sync::Arc;

use cookhouse_formats::terrain::{LEVELS, Prop, TILE_CELLS, TerrainSurface};
use glam::{DVec2, DVec3, IVec2, Vec3, Vec3Swizzles};

use super::World;
use crate::bounds::Bounds;
use crate::node::NodeId;
use crate::props::Props;

/// How far above the highest ground the props are assumed to reach, in metres.
const MAX_PROP_HEIGHT: f64 = 60.0;

/// The bounds include the terrain within this many of its coarsest tiles from the viewer.
const BOUNDS_RADIUS_IN_TILES: f64 = 4.0;

/// The side of a tile at the coarsest level of detail, in metres.
fn coarsest_tile_size(surface: &TerrainSurface) -> f64 {
    surface.grid.cell * f64::from(TILE_CELLS << (LEVELS - 1))
}

impl World {
    /// Gives the scene's terrain its heights. This must come before anything is spawned.
    pub(super) fn set_surface(&mut self, surface: TerrainSurface) {
        if let Some(terrain) = &self.scene.terrain {
            self.props = Props::new(&terrain.scatters, &surface.grid);
        }
        self.moved_at
            .resize(self.mesh_nodes.len() + self.props.slots.len(), 0);
        self.terrain_surface = Some(Arc::new(surface));
        self.cached_bounds.take();
        self.cached_initial_bounds.take();
        self.capture_initial_bounds();
    }

    /// The terrain's heights, if the scene has a terrain.
    pub fn surface(&self) -> Option<&Arc<TerrainSurface>> {
        self.terrain_surface.as_ref()
    }

    /// The node that represents the terrain.
    pub fn terrain_node(&self) -> Option<NodeId> {
        Some(NodeId(self.scene.terrain.as_ref()?.node))
    }

    /// Sets the viewer's position, so that [`Self::bounds`] include the nearby part of an endless
    /// terrain.
    pub fn set_viewer_position(&mut self, viewer: DVec3) {
        let Some(surface) = &self.terrain_surface else {
            return;
        };
        let tile_size = coarsest_tile_size(surface);
        let focus = (viewer.xz() / tile_size).round() * tile_size;
        if focus != self.terrain_focus {
            self.cached_bounds.take();
        }
        self.terrain_focus = focus;
    }

    pub(super) fn terrain_bounds(&self) -> Option<Bounds> {
        let surface = self.terrain_surface.as_ref()?;
        let [terrain_min, terrain_max] = surface.grid.corners();
        let radius = BOUNDS_RADIUS_IN_TILES * coarsest_tile_size(surface);
        let center = self.terrain_focus.clamp(terrain_min, terrain_max);
        let min = (center - radius).max(terrain_min);
        let max = (center + radius).min(terrain_max);
        let [bottom, top] = surface.heights.map(f64::from);
        let headroom = if self.props.slots.is_empty() {
            0.0
        } else {
            MAX_PROP_HEIGHT
        };
        Some(Bounds {
            min: DVec3::new(min.x, bottom, min.y),
            max: DVec3::new(max.x, top + headroom, max.y),
        })
    }

    /// The box that the default camera frames. It is the [`Self::initial_bounds`]. If those are
    /// wider than one of the terrain's coarsest tiles, it is a square in their middle, half a tile
    /// wide.
    pub fn framing_bounds(&self) -> Bounds {
        let bounds = self.initial_bounds();
        let tile_size = self
            .terrain_surface
            .as_deref()
            .map_or(f64::INFINITY, coarsest_tile_size);
        let width = (bounds.max - bounds.min).xz().max_element();
        if width <= 1.01 * tile_size {
            return bounds;
        }
        let half_extents = DVec3::new(tile_size / 4.0, f64::INFINITY, tile_size / 4.0);
        Bounds {
            min: bounds.min.max(bounds.center() - half_extents),
            max: bounds.max.min(bounds.center() + half_extents),
        }
    }

    /// Raises a point, if need be, to `clearance` metres above the terrain within that distance of
    /// it.
    pub fn above_ground(&self, point: DVec3, clearance: f64) -> DVec3 {
        let Some(surface) = &self.terrain_surface else {
            return point;
        };
        let mut raised = point;
        for direction in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
            // A corrupt tile is skipped here, because the renderer reports it.
            if let Ok(Some(ground)) = surface.sample(point.xz() + direction * clearance) {
                raised.y = raised.y.max(f64::from(ground.height) + clearance);
            }
        }
        raised
    }

    /// The side, in regions, of the square window in which one of the terrain's scatters is
    /// resident.
    pub fn prop_window_side(&self, scatter: usize) -> u32 {
        self.props.window_side(scatter)
    }

    /// Replaces the props in one cell of a scatter's window with those of `region`.
    ///
    /// # Panics
    /// Panics if there is no such scatter or cell.
    pub fn set_props(&mut self, scatter: usize, cell: usize, region: IVec2, props: &[Prop]) {
        let terrain = self.scene.terrain.as_ref().expect("there is a terrain");
        let changed_slots =
            self.props
                .fill(scatter, &terrain.scatters[scatter], cell, region, props);
        self.revision += 1;
        for slot in changed_slots {
            self.mark_moved((self.mesh_nodes.len() + slot) as u32);
        }
    }

    /// If one of [`Self::instances`] is a slot for a prop, returns its tint and whether it shrinks
    /// away as it nears its draw distance.
    pub fn prop(&self, instance: u32) -> Option<(Vec3, bool)> {
        let slot_index = (instance as usize).checked_sub(self.mesh_nodes.len())?;
        let slot = self.props.slots.get(slot_index)?;
        Some((slot.tint, self.props.mesh(slot).shrinks))
    }
}
