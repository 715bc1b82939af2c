//! Recognises a model that is nothing but level sheets, which may be markings for ground that lies in
//! another file.
//!
//! A model is cooked without regard to the scenes that place it, so that ground cannot be guarded
//! when it is simplified. The player draws such markings with a depth bias instead.
//!
//! `mesh/mod.rs` defines *component*.

use cookhouse_formats::mesh::max_scale;
use cookhouse_importers::{Mesh, Model};
use glam::{DAffine3, Vec3};
use serde::{Deserialize, Serialize};

use super::flatness::NormalTensor;
use super::placement::choose_placements;
use super::topology::{Component, Topology};

/// The width of the widest marking, in metres. The stripes of a pedestrian crossing are up to 0.6 m
/// wide, and a footpath is over 1 m wide.
const MAX_STRIP_WIDTH: f32 = 0.9;

/// A strip is at least this many times as long as it is wide, by the measures of [`Component`].
/// A square tile has a ratio of 4.
const MIN_STRIP_RATIO: f32 = 6.0;

/// A component that is narrower than this many metres, such as a stud, may have any outline.
const MAX_STUD_WIDTH: f32 = 0.15;

/// The least mean square of the vertical part of the normals. That is a slope of 25°.
const MIN_LEVELNESS: f64 = 0.82;

/// Triangles with this flatness lie in parallel planes, to within the rounding of their positions.
const PLANAR: f64 = 1.0 - 1e-7;

/// The slope of a larger mesh is estimated from about this many of its triangles.
const SAMPLED_TRIANGLES: usize = 1 << 15;

/// The shape of a model whose components are all open, roughly level sheets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SheetShape {
    /// The sheets follow uneven ground, and are all narrow, as lines, arrows and studs are.
    Strips,
    /// They follow uneven ground, and some are wide. They are stains or puddles if they are
    /// see-through, and otherwise a road or the ground itself.
    Patches,
    /// They lie in parallel planes, as a floor tile, a pond or a painted arrow does.
    Flat,
}

impl SheetShape {
    /// Returns `None` for any other model.
    pub fn of(model: &Model) -> Option<Self> {
        let placements = choose_placements(model);
        // This test is the quickest, and nearly every model fails it.
        let mut normals = NormalTensor::EMPTY;
        for (mesh, to_model) in &placements {
            add_normals(&mut normals, &model.meshes[*mesh], to_model);
        }
        if !normals.is_level(MIN_LEVELNESS) {
            return None;
        }

        let mut shape = Self::Strips;
        for (mesh, to_model) in placements {
            let topology = Topology::of(&model.meshes[mesh]);
            let scale = max_scale(&to_model.matrix3) as f32;
            for component in &topology.components {
                if component.open_edges == 0 {
                    return None;
                }
                if !is_strip(component, scale) {
                    shape = Self::Patches;
                }
            }
        }
        if normals.has_flatness(PLANAR) {
            shape = Self::Flat;
        }
        Some(shape)
    }
}

fn add_normals(normals: &mut NormalTensor, mesh: &Mesh, to_model: &DAffine3) {
    let matrix = to_model.matrix3.as_mat3();
    let triangles = mesh.indices.as_chunks::<3>().0;
    // An odd stride does not fall in step with the pairs of triangles that quads make.
    let stride = (triangles.len() / SAMPLED_TRIANGLES) | 1;
    for triangle in triangles.iter().step_by(stride) {
        let corners = triangle.map(|vertex| Vec3::from(mesh.positions[vertex as usize]));
        // Each sample is enlarged to the area of all the triangles that it stands for.
        normals.add_triangle(
            corners.map(|corner| matrix * (corner - corners[0]) * (stride as f32).sqrt()),
        );
    }
}

/// Whether an open component is narrow. One of its units is `scale` metres.
fn is_strip(component: &Component, scale: f32) -> bool {
    let width = component.width() * scale;
    let is_long = component.length() >= component.width() * MIN_STRIP_RATIO;
    width < MAX_STUD_WIDTH || (width < MAX_STRIP_WIDTH && is_long)
}
