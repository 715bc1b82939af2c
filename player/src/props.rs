//! Streams the scattered props of the regions around the viewer into the world.
//!
//! A scatter is a rule that places props, such as trees, over the terrain in square regions. Its
//! window is the square of regions that is resident around the viewer.

use anyhow::Result;
use cookhouse_formats::FileError;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::terrain::Prop;
use cookhouse_stream::{SlotUpdate, TileStream, TileWindow};
use cookhouse_world::World;
use glam::{DVec3, IVec2, Vec3Swizzles};

/// A window of regions for each of the terrain's scatters.
pub(crate) struct PropStream {
    regions: TileStream<Vec<Prop>>,
    /// For each scatter, the side of a region in metres.
    region_sizes: Vec<f64>,
}

impl PropStream {
    /// Returns `None` if nothing is scattered.
    pub(crate) fn new(pack: &Pack, world: &World) -> Result<Option<Self>> {
        let Some(terrain) = &world.scene().terrain else {
            return Ok(None);
        };
        let Some(surface) = world.surface().cloned() else {
            return Ok(None);
        };
        if terrain.scatters.is_empty() {
            return Ok(None);
        }

        let scatters = terrain.scatters.clone();
        let mut cooked_tables = Vec::new();
        let mut windows = Vec::new();
        let mut region_sizes = Vec::new();
        for (index, scatter) in scatters.iter().enumerate() {
            cooked_tables.push(match scatter.regions {
                Some(table) => Some(pack.terrain_table(table)?),
                None => None,
            });
            windows.push(TileWindow::new(
                world.prop_window_side(index),
                scatter.region_range(&surface.grid),
            ));
            region_sizes.push(scatter.region_side());
        }
        // A scatter's regions are read from the pack if they were cooked, and generated otherwise.
        let read_region = move |index: usize, region: IVec2| -> Result<Vec<Prop>, FileError> {
            let scatter = &scatters[index];
            let Some((table, artefact)) = &cooked_tables[index] else {
                return scatter.props_in_region(&surface, region);
            };
            let chunk = scatter.chunk_of(&surface.grid, region);
            table
                .read(artefact, chunk)
                .map_err(|cause| cause.in_file(artefact.path()))
        };
        Ok(Some(Self {
            regions: TileStream::new(windows, read_region)?,
            region_sizes,
        }))
    }

    /// Moves the windows to the viewer, and hands the world the regions that have come or gone.
    pub(crate) fn update(&mut self, world: &mut World, viewer: DVec3, blocking: bool) {
        self.regions
            .recenter(|scatter| viewer.xz() / self.region_sizes[scatter]);
        // `poll` waits for the windows from this index on, so 0 waits for all of them.
        let first_blocking_window = if blocking { 0 } else { usize::MAX };
        self.regions.poll(first_blocking_window);
        for SlotUpdate { window, slot, tile } in self.regions.take_updates() {
            let (region, props) = tile.unwrap_or_default();
            world.set_props(window, slot, region, &props);
        }
    }

    pub(crate) fn take_faults(&mut self) -> Vec<FileError> {
        self.regions.take_faults()
    }
}
