//! Keeps the props of the regions around the viewer in the world.

use anyhow::Result;
use cookhouse_formats::FileError;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::terrain::Prop;
use cookhouse_stream::{Arrival, Window, Windows};
use cookhouse_world::World;
use glam::{DVec3, IVec2, Vec3Swizzles};

pub(crate) struct PropStream {
    pub(crate) windows: Windows<Vec<Prop>>,
    /// Each scatter's regions, in metres.
    sides: Vec<f64>,
}

impl PropStream {
    /// Absent if nothing is scattered.
    pub(crate) fn new(pack: &Pack, world: &World) -> Result<Option<Self>> {
        let scatters = world
            .scene()
            .terrain
            .as_ref()
            .map_or(Vec::new(), |terrain| terrain.scatters.clone());
        let Some(surface) = world.surface().cloned().filter(|_| !scatters.is_empty()) else {
            return Ok(None);
        };
        let tables = scatters.iter().map(|own| {
            own.regions
                .map(|index| pack.terrain_table(index))
                .transpose()
        });
        let tables = tables.collect::<Result<Vec<_>, _>>()?;
        let windows = scatters
            .iter()
            .enumerate()
            .map(|(index, own)| Window::new(world.prop_window(index), own.span(&surface.grid)))
            .collect();
        let sides = scatters.iter().map(|own| own.region_side()).collect();
        let read = move |index: usize, region: IVec2| -> Result<_, FileError> {
            let Some((table, bytes)) = &tables[index] else {
                return scatters[index].region(&surface, region);
            };
            table
                .read(bytes, scatters[index].chunk_of(&surface.grid, region))
                .map_err(|cause| cause.in_file(bytes.path()))
        };
        Ok(Some(Self {
            windows: Windows::new(windows, read)?,
            sides,
        }))
    }

    pub(crate) fn follow(&mut self, world: &mut World, viewer: DVec3, waits: bool) {
        self.windows.follow(|index| viewer.xz() / self.sides[index]);
        self.windows.poll(if waits { 0 } else { usize::MAX });
        for Arrival { window, slot, tile } in self.windows.take_arrivals() {
            let (region, props) = tile.unwrap_or_default();
            world.set_props(window, slot, region, &props);
        }
    }
}
