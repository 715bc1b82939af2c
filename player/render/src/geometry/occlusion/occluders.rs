//! The scene's authored occluders, drawn on the CPU from each frame's own camera.

use std::collections::btree_map::{BTreeMap, Entry};

use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::scene::{MAX_OCCLUDER_TRIANGLES, Occluder};
use cookhouse_world::{Bounds, World};
use glam::{DMat4, DVec3, Vec3};

use super::masked::MaskedDepth;
use crate::error::RenderError;
use crate::scene::view::RenderView;

/// An occluder's box and triangles, in its local space.
struct Shape {
    bounds: [Vec3; 2],
    triangles: Vec<[DVec3; 3]>,
}

/// Each face of a box, as indices into [`Bounds::corners`], wound anticlockwise.
const CUBE_FACES: [[usize; 4]; 6] = [
    [0, 4, 6, 2],
    [1, 3, 7, 5],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 2, 3, 1],
    [4, 5, 7, 6],
];

pub(crate) struct Occluders {
    /// The key is the mesh's index, or `None` for the unit cube.
    shapes: BTreeMap<Option<u32>, Shape>,
    depth: MaskedDepth,
}

fn mesh_of(occluder: Occluder) -> Option<u32> {
    if let Occluder::Mesh(mesh) = occluder {
        Some(mesh)
    } else {
        None
    }
}

fn unit_cube() -> Shape {
    let corners = Bounds {
        min: DVec3::splat(-0.5),
        max: DVec3::splat(0.5),
    }
    .corners();
    let mut triangles = Vec::new();
    for face in CUBE_FACES {
        let [a, b, c, d] = face.map(|corner| corners[corner]);
        triangles.extend([[a, b, c], [a, c, d]]);
    }
    Shape {
        bounds: [Vec3::splat(-0.5), Vec3::splat(0.5)],
        triangles,
    }
}

fn read_mesh(mesh: &Mesh, bytes: &Artefact) -> Result<Shape, RenderError> {
    if mesh.triangles() > MAX_OCCLUDER_TRIANGLES {
        let path = bytes.path().display();
        return Err(RenderError::Limit(format!(
            "{path}: an occluder has over {MAX_OCCLUDER_TRIANGLES} triangles"
        )));
    }
    let mut triangles = Vec::new();
    let finest = mesh
        .cut(bytes, |_| true)
        .map_err(|cause| cause.in_file(bytes.path()))?;
    for cluster in finest {
        let position = |corner: u8| {
            mesh.format
                .position(&cluster.lanes[usize::from(corner) * mesh.format.lanes()..])
                .as_dvec3()
        };
        triangles.extend(
            cluster
                .triangles
                .iter()
                .map(|corners| corners.map(position)),
        );
    }
    Ok(Shape {
        bounds: mesh.bounds,
        triangles,
    })
}

impl Occluders {
    pub(crate) fn load(world: &World) -> Result<Self, RenderError> {
        let mut occluders = Self {
            shapes: BTreeMap::new(),
            depth: MaskedDepth::default(),
        };
        occluders.read_missing_shapes(world)?;
        Ok(occluders)
    }

    /// Call this when the world's meshes have changed.
    pub(crate) fn forget_meshes(&mut self) {
        self.shapes.clear();
    }

    fn read_missing_shapes(&mut self, world: &World) -> Result<(), RenderError> {
        for mesh in world.occluders().map(|(occluder, _)| mesh_of(occluder)) {
            if let Entry::Vacant(entry) = self.shapes.entry(mesh) {
                entry.insert(match mesh {
                    Some(index) => {
                        let (mesh, bytes) = &world.assets().meshes[index as usize];
                        read_mesh(mesh, bytes)?
                    }
                    None => unit_cube(),
                });
            }
        }
        Ok(())
    }

    /// Rasterises the occluders in view, the nearest to the eye first. If there are any, it returns
    /// a function that tells whether they hide a box.
    pub(crate) fn draw(
        &mut self,
        world: &World,
        render_view: &RenderView,
    ) -> Result<Option<impl Fn(&Bounds) -> bool + use<'_>>, RenderError> {
        self.read_missing_shapes(world)?;
        let render_view = *render_view;
        let mut visible = Vec::new();
        for (occluder, to_world) in world.occluders() {
            let shape = &self.shapes[&mesh_of(occluder)];
            let bounds = Bounds::from_local(shape.bounds, &to_world);
            if render_view.contains(&bounds) {
                visible.push((render_view.distance(&bounds), to_world, &shape.triangles));
            }
        }
        if visible.is_empty() {
            return Ok(None);
        }
        visible.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.depth.clear(render_view.size.into());
        for (_, mut to_world, triangles) in visible {
            to_world.translation -= render_view.viewpoint.position;
            let to_clip = render_view.clip_from_relative * DMat4::from(to_world);
            let mirrors = to_world.matrix3.determinant() < 0.0;
            for &[a, b, c] in triangles {
                // A mirroring transform flips the winding, so two corners are swapped to restore
                // it.
                let corners = if mirrors { [a, c, b] } else { [a, b, c] };
                self.depth
                    .draw(corners.map(|corner| to_clip * corner.extend(1.0)));
            }
        }
        let depth = &self.depth;
        Ok(Some(move |bounds: &Bounds| {
            depth.hides(bounds.corners().map(|corner| render_view.project(corner)))
        }))
    }
}
