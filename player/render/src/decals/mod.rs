//! Decals. See `decals/project.wgsl`.

use cookhouse_formats::scene::Room;
use cookhouse_world::World;
use glam::{DAffine3, Vec2, Vec3, Vec4};

use crate::lighting::{ShadingInputs, Sphere};
use crate::material::Materials;
use crate::view::{RenderView, camera_relative_rows};
use crate::{Gpu, RenderError};

shared_struct! {
    struct Decal in FORWARD as decal_matches_its_shader {
        to_box: [Vec4; 3],
        color: Vec4,
        facing: Vec3,
        least_cosine: f32,
        finish: Vec2,
        glow: f32,
        image: u32,
    }
}

/// From the cube from -1 to 1 to where a box is now, unless it is hidden or has no volume.
pub(crate) fn box_to_world(world: &World, room: Room) -> Option<DAffine3> {
    let node = world
        .node_at(room.node)
        .filter(|&node| !world.is_hidden(node))?;
    Some(world.to_world(node) * room.from_cube()).filter(|own| own.inverse().is_finite())
}

pub(crate) struct Decals(wgpu::Buffer);

impl Decals {
    pub(crate) fn new(gpu: &Gpu, world: &World) -> Result<Option<Self>, RenderError> {
        let count = world.scene().boxes.decals.len();
        (count > 0)
            .then(|| {
                gpu.array::<Decal>("decals", count, wgpu::BufferUsages::empty())
                    .map(Self)
            })
            .transpose()
    }

    /// Uploads those that are in view, and returns a sphere around each.
    pub(crate) fn update(&self, gpu: &Gpu, world: &World, render_view: &RenderView) -> Vec<Sphere> {
        let placed = world.scene().boxes.decals.iter().filter_map(|own| {
            let to_world = box_to_world(world, own.room)?;
            let sphere = Sphere::around(to_world, 0.0);
            let to_box = to_world.inverse();
            let row = || Decal {
                to_box: camera_relative_rows(to_box, render_view.viewpoint.position),
                color: own.color,
                facing: to_box.matrix3.row(2).normalize().as_vec3(),
                least_cosine: own.angle.cos(),
                finish: [own.roughness, own.metallic]
                    .map(|own| own.unwrap_or(-1.0))
                    .into(),
                glow: own.glow,
                image: own.map,
            };
            sphere.is_in(render_view).then(|| (row(), sphere))
        });
        let (rows, spheres): (Vec<_>, _) = placed.unzip();
        gpu.write(&self.0, 0, &rows);
        spheres
    }

    pub(crate) fn paint<'a>(&'a self, shading: &mut ShadingInputs<'a>, materials: &'a Materials) {
        shading.switches.push("DECALS");
        shading
            .bindings
            .push(("decals", self.0.as_entire_binding()));
        shading.bindings.extend(
            materials
                .images
                .iter()
                .map(|own| ("decal_images", wgpu::BindingResource::TextureView(own))),
        );
    }
}
