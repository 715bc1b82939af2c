//! Helpers for the tests of levels of detail.

use std::f32::consts::TAU;
use std::ops::Range;

use cookhouse_bake::mesh::{Contacts, MeshParams, bake_deformable};
use cookhouse_fixtures::measure::Triangle;
use cookhouse_fixtures::{Mesh, shapes};
use cookhouse_formats::animation::{Deformable, Deformation, Influence};
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::scene::{MeshUse, Node, Transform};
use cookhouse_importers::Model;
use glam::{DVec3, Vec2, Vec3};

use crate::dag::Cooked;

/// Ground that faces up, from `min` to `max` in X and Z, without texture coordinates.
pub(crate) fn ground(min: Vec2, max: Vec2, cells: [u32; 2], height: impl Fn(Vec2) -> f32) -> Mesh {
    let sheet = shapes::sheet(cells[0], cells[1], |uv| {
        let place = (min.as_dvec2() + (max - min).as_dvec2() * uv.as_dvec2()).as_vec2();
        Vec3::new(place.x, height(place), place.y)
    });
    Mesh {
        uvs: Default::default(),
        ..sheet
    }
}

/// An open tube around the Y axis that faces outwards. It has 32 sides.
pub(crate) fn tube(radius: f32, heights: Range<f32>, rows: u32) -> Mesh {
    let sheet = shapes::sheet(32, rows, |uv| {
        let (sine, cosine) = libm::sincosf(TAU * uv.x.fract());
        let height = heights.start + (heights.end - heights.start) * uv.y;
        Vec3::new(radius * cosine, height, radius * sine)
    });
    Mesh {
        uvs: Default::default(),
        ..sheet
    }
}

/// Waves that are 1.2 m high.
pub(crate) fn hills(place: Vec2) -> f32 {
    0.6 * libm::sinf(place.x * 0.45) * libm::cosf(place.y * 0.37)
}

/// `meshes` as one mesh, with a part for each.
pub(crate) fn as_parts(meshes: &[Mesh]) -> Mesh {
    let parts = meshes
        .iter()
        .map(|mesh| mesh.indices.len() as u32 / 3)
        .collect();
    Mesh {
        parts,
        ..shapes::merge_meshes(meshes.iter().cloned())
    }
}

/// A model in which each of `meshes` has a node at the origin.
pub(crate) fn as_model(meshes: &[Mesh]) -> Model {
    let mut model = Model::default();
    for (index, mesh) in (0..).zip(meshes) {
        let mut node = Node::new("", None, Transform::at(DVec3::ZERO));
        node.mesh = Some(MeshUse::new(index, vec![0]));
        model.nodes.push(node);
        model.meshes.push(mesh.clone());
    }
    model
}

/// The contacts of the meshes of one model, each of which has a node at the origin.
pub(crate) fn contacts_between(meshes: &[Mesh]) -> Vec<Contacts> {
    Contacts::between_meshes(&as_model(meshes))
}

/// Cooks meshes as one model, in which each has a node at the origin.
pub(crate) fn cook_together(meshes: &[Mesh]) -> Vec<Cooked> {
    let cook = |(mesh, contacts): (&Mesh, Contacts)| {
        Cooked::new(
            mesh.clone(),
            &MeshParams {
                contacts,
                ..Default::default()
            },
        )
    };
    meshes
        .iter()
        .zip(contacts_between(meshes))
        .map(cook)
        .collect()
}

/// Cooks `source` as a deformable mesh that is bound to a single joint.
pub(crate) fn cook_on_one_joint(source: &Mesh) -> Deformable {
    let mut skin = Deformation::default();
    for _ in &source.positions {
        let influence = Influence {
            joint: 0,
            weight: 1.0,
        };
        skin.push_vertex([influence].into_iter(), 0);
    }
    let bytes = bake_deformable(source, &skin, &MeshParams::default());
    Deformable::open(&bytes.as_slice()).unwrap()
}

/// The triangles of one part in the cut within `error`.
pub(crate) fn part_within(cooked: &Cooked, part: u32, error: f64) -> Vec<Triangle> {
    let triangles = cooked
        .corners(Tolerance::uniform(error))
        .into_iter()
        .filter(|triangle| triangle.0 == part);
    triangles
        .map(|(_, corners)| corners.map(|vertex| vertex.position))
        .collect()
}

/// The fraction of `samples` on `overlay` at which `overlay` is above `base`.
pub(crate) fn fraction_above(overlay: &[Triangle], base: &[Triangle], samples: &[Vec2]) -> f64 {
    let depth = |place: Vec2, triangles: &[Triangle]| {
        let is_near = |[a, b, c]: &&Triangle| {
            let [min, max] = [a.min(*b).min(*c), a.max(*b).max(*c)];
            (min.x..=max.x).contains(&place.x) && (min.z..=max.z).contains(&place.y)
        };
        let near: Vec<Triangle> = triangles.iter().filter(is_near).copied().collect();
        cookhouse_fixtures::measure::ray(
            DVec3::new(place.x.into(), 1000.0, place.y.into()),
            DVec3::NEG_Y,
            &near,
        )
    };
    let is_visible = |place: &&Vec2| {
        depth(**place, overlay)
            .is_some_and(|top| depth(**place, base).is_none_or(|road| top < road))
    };
    samples.iter().filter(is_visible).count() as f64 / samples.len() as f64
}
