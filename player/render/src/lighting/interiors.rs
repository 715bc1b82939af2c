//! The boxes of indoor space, and their buildings. See `lighting/interiors.wgsl`.

use std::collections::HashMap;

use cookhouse_world::{Bounds, World};
use glam::{DAffine3, DVec3, Vec3, Vec4};

use super::grid::Sphere;
use crate::gpu::Bindable;
use crate::view::{RenderView, camera_relative_rows};
use crate::{Gpu, RenderError};

shared_struct! {
    pub(crate) struct Room in FORWARD as room_matches_its_shader {
        to_box: [Vec4; 3],
        building: u32,
        _end: [u32; 3],
    }
}

impl Room {
    pub(super) fn new((to_box, building): (DAffine3, u32), eye: DVec3) -> Self {
        Self {
            to_box: camera_relative_rows(to_box, eye),
            building,
            _end: [0; 3],
        }
    }
}

shared_struct! {
    struct Building in LIGHTING as building_matches_its_shader {
        ambient: Vec3,
        _after_ambient: u32,
        color: Vec3,
        _end: u32,
    }
}

pub(super) struct Interiors {
    /// Each box's map from the world onto the cube from -1 to 1, and its building.
    pub(super) boxes: Vec<(DAffine3, u32)>,
    rooms: wgpu::Buffer,
    buildings: wgpu::Buffer,
}

impl Interiors {
    pub(super) fn new(gpu: &Gpu, world: &World) -> Result<Self, RenderError> {
        let building = |ambient, color| Building {
            ambient,
            color,
            ..Default::default()
        };
        let mut buildings = vec![building(Vec3::ZERO, Vec3::ONE)];
        let mut named = HashMap::new();
        let mut boxes = Vec::new();
        for (interior, _) in world.interiors() {
            let next = buildings.len() as u32;
            let number = interior
                .building
                .as_ref()
                .map_or(next, |name| *named.entry(name).or_insert(next));
            buildings.extend((number == next).then(|| building(interior.ambient, interior.color)));
            boxes.push((DAffine3::IDENTITY, number));
        }
        let rooms = gpu.array::<Room>("interiors", boxes.len(), wgpu::BufferUsages::empty())?;
        Ok(Self {
            boxes,
            rooms,
            buildings: gpu.table("buildings", &buildings)?,
        })
    }

    /// Uploads the boxes that are in view, and returns a sphere around each.
    pub(super) fn update(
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
            let bounds = Bounds::placed(interior.bounds, &to_world);
            // `STAND_OFF` lets a surface reach a box from a little way off.
            let sphere = Sphere {
                center: bounds.center(),
                radius: bounds.radius() + 0.05,
            };
            if sphere.is_in(render_view) && to_box.is_finite() {
                rooms.push(Room::new(
                    (*to_box, *building),
                    render_view.viewpoint.position,
                ));
                spheres.push(sphere);
            }
        }
        gpu.write(&self.rooms, 0, &rooms);
        spheres
    }

    pub(super) fn building_at(&self, point: DVec3) -> Option<u32> {
        self.boxes
            .iter()
            .find(|(to_box, _)| to_box.transform_point3(point).abs().cmple(DVec3::ONE).all())
            .map(|own| own.1)
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 2] {
        [
            ("rooms", self.rooms.as_entire_binding()),
            ("buildings", self.buildings.as_entire_binding()),
        ]
    }
}
