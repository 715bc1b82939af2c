//! Groups a file's polygons into objects, by the statements between them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::geometry::{Change, Geometry};

/// Consecutive polygons with one material and one smoothing group.
pub(super) struct Run {
    pub(super) polygons: Range<usize>,
    /// An index into [`Objects::materials`].
    pub(super) material: Option<usize>,
    /// Group 0 means flat shading. Without a group, the cook generates any missing normals.
    pub(super) smoothing_group: Option<u64>,
}

/// The polygons of one mesh.
pub(super) struct Object<'a> {
    pub(super) name: &'a str,
    /// There is at least one run, and each starts where the one before it ends.
    pub(super) runs: Vec<Run>,
}

impl Object<'_> {
    pub(super) fn polygons(&self) -> Range<usize> {
        self.runs[0].polygons.start..self.runs[self.runs.len() - 1].polygons.end
    }
}

pub(super) struct Objects<'a> {
    pub(super) objects: Vec<Object<'a>>,
    /// The text after each distinct `usemtl` that a polygon follows, in the order of first use.
    pub(super) materials: Vec<&'a [u8]>,
}

impl<'a> Objects<'a> {
    pub(super) fn of(geometry: &'a Geometry) -> Self {
        let changes = &geometry.changes;
        // Exporters write `s off` by default, even for smooth scans. So a file that selects no other
        // group is treated as if it had no `s` statements.
        let has_groups = changes
            .iter()
            .any(|(_, change)| matches!(change, Change::SmoothingGroup(1..)));
        let mut builder = RunBuilder {
            next_name: Some(""),
            ..RunBuilder::default()
        };
        for (polygon, change) in changes {
            builder.add_run_up_to(*polygon);
            match change {
                Change::Object(name) => builder.next_name = Some(name),
                Change::Material(text) => builder.material = text,
                Change::SmoothingGroup(group) if has_groups => {
                    builder.smoothing_group = Some(*group);
                }
                Change::SmoothingGroup(_) => {}
            }
        }
        builder.add_run_up_to(geometry.polygon_ends.len());
        Self {
            objects: builder.objects,
            materials: builder.materials,
        }
    }
}

/// The objects so far, and the statements that are in force.
#[derive(Default)]
struct RunBuilder<'a> {
    objects: Vec<Object<'a>>,
    materials: Vec<&'a [u8]>,
    material_indices: BTreeMap<&'a [u8], usize>,
    /// The number of polygons that are in a run.
    finished_polygons: usize,
    /// The name of the object that the next polygon starts, if it starts one.
    next_name: Option<&'a str>,
    /// This is empty if there is no material.
    material: &'a [u8],
    smoothing_group: Option<u64>,
}

impl RunBuilder<'_> {
    fn add_run_up_to(&mut self, end: usize) {
        if end == self.finished_polygons {
            return;
        }
        let run = Run {
            polygons: self.finished_polygons..end,
            material: self.material_index(),
            smoothing_group: self.smoothing_group,
        };
        self.finished_polygons = end;
        if let Some(name) = self.next_name.take() {
            let runs = vec![run];
            self.objects.push(Object { name, runs });
        } else if let Some(object) = self.objects.last_mut() {
            object.runs.push(run);
        }
    }

    fn material_index(&mut self) -> Option<usize> {
        if self.material.is_empty() {
            return None;
        }
        let next_index = self.materials.len();
        let index = *self
            .material_indices
            .entry(self.material)
            .or_insert(next_index);
        if index == next_index {
            self.materials.push(self.material);
        }
        Some(index)
    }
}
