//! The boxes of indoor space, and their buildings. See `lighting/interiors.wgsl`.
//!
//! A `Room` is one such box on the GPU. Rooms of the same building share their ambient light.

use std::collections::HashMap;

use cookhouse_shaders::shared;
use cookhouse_world::{Bounds, World};
use glam::{DAffine3, DVec3, Vec3, Vec4};

use crate::device::gpu::{Bindable, Gpu, bind_buffer};
use crate::error::RenderError;
use crate::scene::bounds::Sphere;
use crate::scene::view::{RenderView, camera_relative_rows};

shared_struct! {
    pub(crate) struct Room in forward as room_matches_its_shader {
        to_box: [Vec4; 3],
        building: u32,
        _end: [u32; 3],
    }
}

impl Room {
    pub(crate) fn new(to_box: DAffine3, building: u32, eye: DVec3) -> Self {
        Self {
            to_box: camera_relative_rows(to_box, eye),
            building,
            _end: [0; 3],
        }
    }
}

shared_struct! {
    struct Building in lighting as building_matches_its_shader {
        ambient: Vec3,
        _after_ambient: u32,
        color: Vec3,
        _end: u32,
    }
}

/// The margin in metres around a box's bounding sphere. It is needed because `SURFACE_OFFSET` in
/// `lighting/interiors.wgsl` lets a surface slightly outside a box count as inside.
const SURFACE_OFFSET_MARGIN: f64 = 0.05;

pub(crate) struct Interiors {
    /// Each box's transform from the world onto the cube from -1 to 1, and the index of its
    /// building.
    pub(crate) boxes: Vec<(DAffine3, u32)>,
    rooms: wgpu::Buffer,
    buildings: wgpu::Buffer,
}

impl Interiors {
    pub(crate) fn new(gpu: &Gpu, world: &World) -> Result<Self, RenderError> {
        // Building 0 represents the outdoors.
        let mut buildings = vec![Building {
            color: Vec3::ONE,
            ..Default::default()
        }];
        let mut index_by_name = HashMap::new();
        let mut boxes = Vec::new();
        for (interior, _) in world.interiors() {
            let new_index = buildings.len() as u32;
            let building_index = match &interior.building {
                Some(name) => *index_by_name.entry(name).or_insert(new_index),
                None => new_index,
            };
            if building_index == new_index {
                buildings.push(Building {
                    ambient: interior.ambient,
                    color: interior.color,
                    ..Default::default()
                });
            }
            // `update` fills in the transform.
            boxes.push((DAffine3::IDENTITY, building_index));
        }
        let rooms = gpu.array::<Room>("interiors", boxes.len())?;
        Ok(Self {
            boxes,
            rooms,
            buildings: gpu.table("buildings", &buildings)?,
        })
    }

    /// Uploads the boxes that are in view, and returns a sphere around each.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        world: &World,
        render_view: &RenderView,
    ) -> Vec<Sphere> {
        let mut rooms = Vec::new();
        let mut spheres = Vec::new();
        for ((interior, to_world), (to_box, building)) in world.interiors().zip(&mut self.boxes) {
            let [min, max] = interior.bounds.map(|corner| corner.as_dvec3());
            *to_box = (to_world
                * DAffine3::from_translation(min.midpoint(max))
                * DAffine3::from_scale((max - min) / 2.0))
            .inverse();
            let bounds = Bounds::from_local(interior.bounds, &to_world);

            let sphere = Sphere {
                center: bounds.center(),
                radius: bounds.radius() + SURFACE_OFFSET_MARGIN,
            };
            // A hidden interior has a transform of zeros, whose inverse is not finite.
            if sphere.is_in(render_view) && to_box.is_finite() {
                rooms.push(Room::new(
                    *to_box,
                    *building,
                    render_view.viewpoint.position,
                ));
                spheres.push(sphere);
            }
        }
        gpu.write(&self.rooms, 0, &rooms);
        spheres
    }

    pub(crate) fn building_at(&self, point: DVec3) -> Option<u32> {
        self.boxes
            .iter()
            .find(|(to_box, _)| to_box.transform_point3(point).abs().cmple(DVec3::ONE).all())
            .map(|&(_, building)| building)
    }

    pub(crate) fn bindings(&self) -> [Bindable<'_>; 2] {
        [
            bind_buffer(shared::Buffer::Rooms, &self.rooms),
            bind_buffer(shared::Buffer::Buildings, &self.buildings),
        ]
    }
}
