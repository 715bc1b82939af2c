//! The instances that scattered props take. There is one for each mesh at each place of each resident region,
//! whether a prop stands there or not, so their number never changes.

use std::ops::Range;

use cookhouse_formats::scene::{LodRange, MeshUse};
use cookhouse_formats::terrain::{Grid, Prop, Scatter};
use glam::{DAffine3, DVec3, IVec2, Vec3};

pub(crate) struct Slot {
    mesh: u32,
    /// Zero while no prop stands there.
    pub(crate) to_world: DAffine3,
    pub(crate) tint: Vec3,
}

/// Where one scatter's slots are.
struct Layout {
    first: usize,
    /// The regions along its window.
    window: u32,
    /// Where each place's slots start within a region's, and where the last ends.
    starts: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Props {
    /// Every model's meshes, where they are in it, and whether they shrink away.
    meshes: Vec<(MeshUse, DAffine3, bool)>,
    layouts: Vec<Layout>,
    pub(crate) slots: Vec<Slot>,
}

impl Props {
    pub(crate) fn new(scatters: &[Scatter], grid: &Grid) -> Self {
        let mut props = Self::default();
        for scatter in scatters {
            let mut add = |model: &Vec<(MeshUse, DAffine3)>| {
                let first = props.meshes.len() as u32;
                for (mut used, to_model) in model.iter().cloned() {
                    used.lod = Some(LodRange::around(
                        DVec3::ZERO,
                        &to_model,
                        [scatter.near, scatter.distance],
                    ));
                    props.meshes.push((used, to_model, scatter.shrinks));
                }
                first..props.meshes.len() as u32
            };
            let models: Vec<Range<u32>> = scatter.models.iter().map(&mut add).collect();
            let mut region = Vec::new();
            let mut starts = vec![0];
            for place in 0..Scatter::PLACES {
                region.extend(models[scatter.model_at(place, models.len())].clone());
                starts.push(region.len());
            }
            let window = scatter.window(grid);
            props.layouts.push(Layout {
                first: props.slots.len(),
                window,
                starts,
            });
            let all = region
                .iter()
                .cycle()
                .take(region.len() * (window * window) as usize);
            props.slots.extend(all.map(|&mesh| Slot {
                mesh,
                to_world: DAffine3::ZERO,
                tint: Vec3::ONE,
            }));
        }
        props
    }

    pub(crate) fn window(&self, scatter: usize) -> u32 {
        self.layouts[scatter].window
    }

    pub(crate) fn shrinks(&self, slot: &Slot) -> bool {
        self.meshes[slot.mesh as usize].2
    }

    pub(crate) fn mesh(&self, slot: &Slot) -> &MeshUse {
        &self.meshes[slot.mesh as usize].0
    }

    /// Puts a region's props into one square of a scatter's window. Returns the slots that have changed.
    pub(crate) fn fill(
        &mut self,
        (index, scatter): (usize, &Scatter),
        square: usize,
        region: IVec2,
        props: &[Prop],
    ) -> Vec<usize> {
        let Layout { first, starts, .. } = &self.layouts[index];
        let count = starts[Scatter::PLACES as usize];
        let mut changed = Vec::new();
        let first = first + square * count;
        for (at, slot) in (first..).zip(&mut self.slots[first..first + count]) {
            changed.extend(
                (std::mem::replace(&mut slot.to_world, DAffine3::ZERO) != DAffine3::ZERO)
                    .then_some(at),
            );
        }
        for prop in props
            .iter()
            .filter(|prop| u32::from(prop.place) < Scatter::PLACES)
        {
            let (to_world, tint) = scatter.placed(region, prop);
            let place = usize::from(prop.place);
            for at in first + starts[place]..first + starts[place + 1] {
                let slot = &mut self.slots[at];
                slot.to_world = to_world * self.meshes[slot.mesh as usize].1;
                slot.tint = tint;
                changed.push(at);
            }
        }
        changed
    }
}
