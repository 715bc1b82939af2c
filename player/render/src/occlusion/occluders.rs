//! The scene's authored occluders, drawn on the CPU from each frame's own camera.

use std::collections::btree_map::{BTreeMap, Entry};

use cookhouse_formats::mesh::{Cluster, Mesh};
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::scene::{MAX_OCCLUDER_TRIANGLES, Occluder};
use cookhouse_world::{Bounds, World};
use glam::{DMat4, DVec3, Vec3};

use super::masked::MaskedDepth;
use crate::RenderError;
use crate::view::RenderView;

type Triangles = Vec<[DVec3; 3]>;

/// Each face of a box, as indices into [`Bounds::corners`], wound anticlockwise.
const FACES: [[usize; 4]; 6] = [
    [0, 4, 6, 2],
    [1, 3, 7, 5],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 2, 3, 1],
    [4, 5, 7, 6],
];

pub(crate) struct Occluders {
    /// By mesh; `None` is the cube.
    shapes: BTreeMap<Option<u32>, ([Vec3; 2], Triangles)>,
    depth: MaskedDepth,
}

fn mesh_of(occluder: Occluder) -> Option<u32> {
    if let Occluder::Mesh(mesh) = occluder {
        Some(mesh)
    } else {
        None
    }
}

fn cube() -> ([Vec3; 2], Triangles) {
    let corners = Bounds {
        min: DVec3::splat(-0.5),
        max: DVec3::splat(0.5),
    }
    .corners();
    let triangles = FACES
        .into_iter()
        .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    (
        [-0.5, 0.5].map(Vec3::splat),
        triangles
            .map(|triangle| triangle.map(|corner| corners[corner]))
            .collect(),
    )
}

fn read((mesh, bytes): &(Mesh, Artefact)) -> Result<([Vec3; 2], Triangles), RenderError> {
    if mesh.triangles() > MAX_OCCLUDER_TRIANGLES {
        let path = bytes.path().display();
        return Err(RenderError::Limit(format!(
            "{path}: an occluder has over {MAX_OCCLUDER_TRIANGLES} triangles"
        )));
    }
    let mut triangles = Triangles::new();
    for Cluster {
        lanes,
        triangles: own,
        ..
    } in mesh
        .cut(bytes, |_| true)
        .map_err(|cause| cause.in_file(bytes.path()))?
    {
        let position = |corner: u8| {
            mesh.format
                .position(&lanes[usize::from(corner) * mesh.format.lanes()..])
                .as_dvec3()
        };
        triangles.extend(own.iter().map(|corners| corners.map(position)));
    }
    Ok((mesh.bounds, triangles))
}

impl Occluders {
    pub(crate) fn load(world: &World, meshes: &[(Mesh, Artefact)]) -> Result<Self, RenderError> {
        let mut shapes = BTreeMap::new();
        for mesh in world.occluders().map(|(occluder, _)| mesh_of(occluder)) {
            if let Entry::Vacant(entry) = shapes.entry(mesh) {
                entry.insert(mesh.map_or_else(|| Ok(cube()), |mesh| read(&meshes[mesh as usize]))?);
            }
        }
        Ok(Self {
            shapes,
            depth: MaskedDepth::default(),
        })
    }

    /// Draws those in `render_view`, the nearest first. Returns the test of whether they hide a box, if there are any.
    pub(crate) fn draw(
        &mut self,
        world: &World,
        render_view: &RenderView,
    ) -> Option<impl Fn(&Bounds) -> bool + use<'_>> {
        let render_view = *render_view;
        let mut seen = Vec::new();
        for (occluder, to_world) in world.occluders() {
            let (corners, triangles) = &self.shapes[&mesh_of(occluder)];
            let bounds = Bounds::placed(*corners, &to_world);
            seen.extend(
                render_view
                    .contains(&bounds)
                    .then(|| (render_view.distance(&bounds), to_world, triangles)),
            );
        }
        if seen.is_empty() {
            return None;
        }
        seen.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.depth.clear(render_view.size.into());
        for (_, mut to_world, triangles) in seen {
            to_world.translation -= render_view.viewpoint.position;
            let to_clip = render_view.clip_from_relative * DMat4::from(to_world);
            let mirrors = to_world.matrix3.determinant() < 0.0;
            for &[a, b, c] in triangles {
                self.depth.draw(
                    if mirrors { [a, c, b] } else { [a, b, c] }
                        .map(|corner| to_clip * corner.extend(1.0)),
                );
            }
        }
        let depth = &self.depth;
        Some(move |bounds: &Bounds| {
            depth.hides(bounds.corners().map(|corner| render_view.project(corner)))
        })
    }
}
