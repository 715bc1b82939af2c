//! The world's terrain, and the props on it.

use std::sync::Arc;

use cookhouse_formats::terrain::{LEVELS, Prop, Surface, TILE_CELLS};
use glam::{DVec2, DVec3, IVec2, Vec3, Vec3Swizzles};

use crate::props::Props;
use crate::{Bounds, NodeId, World};

/// How far above the highest ground its props may reach, in metres.
const HEADROOM: f64 = 60.0;

impl World {
    /// Gives the scene's terrain its surface. Call it once, before anything is drawn.
    pub fn with_surface(mut self, surface: Surface) -> Self {
        self.props = Props::new(
            self.scene
                .terrain
                .as_ref()
                .map_or(&[], |terrain| &terrain.scatters),
            &surface.grid,
        );
        self.moved_at
            .resize(self.instances.len() + self.props.slots.len(), 0);
        self.surface = Some(Arc::new(surface));
        self.bounds = Default::default();
        self.first_bounds = Default::default();
        self.first_bounds();
        self
    }

    /// The terrain's heights.
    pub fn surface(&self) -> Option<&Arc<Surface>> {
        self.surface.as_ref()
    }

    /// The node that stands for the terrain.
    pub fn terrain_node(&self) -> Option<NodeId> {
        self.scene
            .terrain
            .as_ref()
            .map(|terrain| NodeId(terrain.node))
    }

    /// Says where the viewer is, so that [`Self::bounds`] hold the part of an endless terrain that is near.
    pub fn follow(&mut self, viewer: DVec3) {
        let Some(surface) = &self.surface else { return };
        let step = coarsest_tile(surface);
        let focus = (viewer.xz() / step).round() * step;
        if std::mem::replace(&mut self.focus, focus) != focus {
            self.bounds.take();
        }
    }

    pub(crate) fn ground_bounds(&self) -> Option<Bounds> {
        let surface = self.surface.as_ref()?;
        let lifted = |flat: DVec2, y: f64| DVec3::new(flat.x, y, flat.y);
        let [least, most] = surface.grid.corners();
        let reach = 4.0 * coarsest_tile(surface);
        let center = self.focus.clamp(least, most);
        let top = f64::from(surface.heights[1])
            + if self.props.slots.is_empty() {
                0.0
            } else {
                HEADROOM
            };
        Some(Bounds {
            min: lifted((center - reach).max(least), surface.heights[0].into()),
            max: lifted((center + reach).min(most), top),
        })
    }

    /// What the default camera frames: the [`Self::first_bounds`], or the middle of a terrain too large to be seen whole.
    pub fn subject(&self) -> Bounds {
        let all = self.first_bounds();
        let tile = self.surface.as_deref().map_or(f64::INFINITY, coarsest_tile);
        if (all.max - all.min).xz().max_element() <= 1.01 * tile {
            return all;
        }
        let reach = DVec3::new(tile / 4.0, f64::INFINITY, tile / 4.0);
        Bounds {
            min: all.min.max(all.center() - reach),
            max: all.max.min(all.center() + reach),
        }
    }

    /// `point`, lifted if need be to lie `clearance` above the ground within that distance of it.
    pub fn above_ground(&self, point: DVec3, clearance: f64) -> DVec3 {
        let around = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
            .map(|step| point.xz() + step * clearance);
        // The renderer reports a damaged tile.
        let heights = around
            .into_iter()
            .filter_map(|at| self.surface.as_ref()?.sample(at).ok()?);
        point.with_y(heights.fold(point.y, |y, ground| {
            y.max(f64::from(ground.height) + clearance)
        }))
    }

    /// The regions along the square in which one of the terrain's scatters is resident.
    pub fn prop_window(&self, scatter: usize) -> u32 {
        self.props.window(scatter)
    }

    /// Replaces the props in one square of that window by those of `region`.
    ///
    /// # Panics
    /// If there is no such scatter or square.
    pub fn set_props(&mut self, scatter: usize, square: usize, region: IVec2, props: &[Prop]) {
        let own = &self
            .scene
            .terrain
            .as_ref()
            .expect("there is a terrain")
            .scatters[scatter];
        self.revision += 1;
        for slot in self.props.fill((scatter, own), square, region, props) {
            self.note_move(self.instances.len() + slot);
        }
    }

    /// If one of [`Self::instances`] is the place of a prop: its tint, and whether it shrinks away at its distance.
    pub fn prop(&self, instance: u32) -> Option<(Vec3, bool)> {
        let slot = self
            .props
            .slots
            .get((instance as usize).checked_sub(self.instances.len())?)?;
        Some((slot.tint, self.props.shrinks(slot)))
    }
}

/// In metres.
fn coarsest_tile(surface: &Surface) -> f64 {
    surface.grid.cell * f64::from(TILE_CELLS << (LEVELS - 1))
}
