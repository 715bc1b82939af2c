//! The instances of the props that are scattered over a terrain.
//!
//! A scatter is a rule that places props, such as trees or rocks, over a terrain. It divides the
//! terrain into regions, each with a fixed number of places where a prop may stand. Only a square
//! window of regions around the viewer is resident. There is a slot for each mesh at each place of
//! each region in the window, whether a prop stands there or not, so the number of instances never
//! changes.

use std::ops::Range;

use cookhouse_formats::scene::{LodRange, MeshUse};
use cookhouse_formats::terrain::{Grid, Prop, Scatter};
use glam::{DAffine3, DVec3, IVec2, Vec3};

/// One mesh of a model that is scattered.
pub(crate) struct PropMesh {
    pub(crate) mesh_use: MeshUse,
    to_model: DAffine3,
    /// Whether it shrinks away as it nears its draw distance.
    pub(crate) shrinks: bool,
}

/// One instance of a [`PropMesh`].
pub(crate) struct PropSlot {
    mesh: u32,
    /// This is all zeros while no prop stands in the slot.
    pub(crate) to_world: DAffine3,
    pub(crate) tint: Vec3,
}

/// Where one scatter's slots are in the list of all slots.
struct ScatterLayout {
    first_slot: usize,
    /// The number of regions along each side of the window.
    window_side: u32,
    /// The offset of each place's slots within a region's slots, followed by the region's slot
    /// count.
    place_offsets: Vec<usize>,
}

/// The slots of every scatter.
#[derive(Default)]
pub(crate) struct Props {
    meshes: Vec<PropMesh>,
    layouts: Vec<ScatterLayout>,
    pub(crate) slots: Vec<PropSlot>,
}

impl Props {
    pub(crate) fn new(scatters: &[Scatter], grid: &Grid) -> Self {
        let mut props = Self::default();
        for scatter in scatters {
            props.add_scatter(scatter, grid);
        }
        props
    }

    fn add_scatter(&mut self, scatter: &Scatter, grid: &Grid) {
        let models: Vec<Range<u32>> = scatter
            .models
            .iter()
            .map(|model| self.add_model(scatter, model))
            .collect();
        let mut region_meshes = Vec::new();
        let mut place_offsets = vec![0];
        for place in 0..Scatter::PLACES {
            let model = scatter.model_at(place, models.len());
            region_meshes.extend(models[model].clone());
            place_offsets.push(region_meshes.len());
        }

        let window_side = scatter.resident_regions(grid);
        self.layouts.push(ScatterLayout {
            first_slot: self.slots.len(),
            window_side,
            place_offsets,
        });
        for _ in 0..window_side * window_side {
            for &mesh in &region_meshes {
                self.slots.push(PropSlot {
                    mesh,
                    to_world: DAffine3::ZERO,
                    tint: Vec3::ONE,
                });
            }
        }
    }

    /// Adds a model's meshes, and returns their indices.
    fn add_model(&mut self, scatter: &Scatter, model: &[(MeshUse, DAffine3)]) -> Range<u32> {
        let first = self.meshes.len() as u32;
        for (mut mesh_use, to_model) in model.iter().cloned() {
            let distances = [scatter.near, scatter.distance];
            mesh_use.lod = Some(LodRange::around(DVec3::ZERO, &to_model, distances));
            self.meshes.push(PropMesh {
                mesh_use,
                to_model,
                shrinks: scatter.shrinks,
            });
        }
        first..self.meshes.len() as u32
    }

    pub(crate) fn window_side(&self, scatter: usize) -> u32 {
        self.layouts[scatter].window_side
    }

    pub(crate) fn mesh(&self, slot: &PropSlot) -> &PropMesh {
        &self.meshes[slot.mesh as usize]
    }

    /// Puts a region's props into one cell of a scatter's window. A cell is the block of slots that
    /// holds one region. Returns the slots that changed.
    pub(crate) fn fill(
        &mut self,
        scatter_index: usize,
        scatter: &Scatter,
        cell: usize,
        region: IVec2,
        props: &[Prop],
    ) -> Vec<usize> {
        let layout = &self.layouts[scatter_index];
        let offsets = &layout.place_offsets;
        let slots_per_region = offsets[Scatter::PLACES as usize];
        let first = layout.first_slot + cell * slots_per_region;

        let mut changed = Vec::new();
        for index in first..first + slots_per_region {
            let previous = std::mem::replace(&mut self.slots[index].to_world, DAffine3::ZERO);
            if previous != DAffine3::ZERO {
                changed.push(index);
            }
        }
        for prop in props {
            if u32::from(prop.place) >= Scatter::PLACES {
                continue;
            }
            let (model_to_world, tint) = scatter.transform_and_tint(region, prop);
            let place = usize::from(prop.place);
            for index in first + offsets[place]..first + offsets[place + 1] {
                let slot = &mut self.slots[index];
                slot.to_world = model_to_world * self.meshes[slot.mesh as usize].to_model;
                slot.tint = tint;
                changed.push(index);
            }
        }
        changed
    }
}
