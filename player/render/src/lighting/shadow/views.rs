//! Computes the views of shadow maps: a sun's cascades, a lamp's faces, and the shelter map, the
//! overhead depth map that keeps rain and snow off covered surfaces.

use std::ops::Range;

use cookhouse_formats::scene::{Camera, LightKind, Projection, Transform};
use cookhouse_settings::PlayerSettings;
use cookhouse_world::{Bounds, World};
use glam::{DQuat, DVec3, UVec2, Vec2, Vec3Swizzles};

use crate::lighting::lights::WorldLight;
use crate::scene::view::RenderView;

/// Each cascade reaches this many times as far as the one before.
const CASCADE_RATIO: f64 = 4.0;

/// The border, in texels, around the area that a map must cover. It covers `WIDEST_PENUMBRA` of
/// `shadow/filter.wgsl`, and leaves room to snap the map to whole texels.
const MARGIN_TEXELS: f64 = 28.0;

/// A lamp casts no shadow of what is within this many metres, such as its own bulb.
const LAMP_NEAR: f32 = 0.05;

/// A spot light with a wider half angle takes six maps, as a point light does.
const MAX_SINGLE_MAP_SPOT_ANGLE: f32 = 60f32.to_radians();

/// The size of a texel of the shelter map's first cascade, in metres. Each next one is
/// [`SHELTER_RATIO`] times as wide. `weather/shelter.wgsl` has both numbers too.
const SHELTER_TEXEL: f64 = 0.1875;
const SHELTER_RATIO: f64 = 4.0;

/// A cascade of the shelter map starts to fade out at this fraction of its width from its middle.
const SHELTER_REACH: f64 = 0.35;

pub(crate) const MAX_SHELTER_CASCADES: usize = 4;

/// One map's view.
#[derive(Clone, Copy)]
pub(super) struct LightView {
    pub(super) render_view: RenderView,
    /// The depth from the eye at which a cascade ends. It is 0 for any other map.
    pub(super) reach: f64,
    /// The minimum number of the map's texels that one camera pixel covers, clamped to at least 1.
    pub(super) coarseness: f32,
    /// The scale and offset that map depth to the range of the moments. See `ShadowMap` in
    /// `shadow/filter.wgsl`.
    pub(super) window: Vec2,
}

fn rotation_towards(direction: DVec3) -> DQuat {
    DQuat::from_mat3(
        &Transform::looking_to(DVec3::ZERO, direction)
            .affine()
            .matrix3,
    )
}

/// Returns a square view that looks from `position` along `direction`.
fn light_render_view(
    world: &World,
    camera: &RenderView,
    position: DVec3,
    direction: DVec3,
    lens: Camera,
    side: u32,
) -> RenderView {
    let mut viewpoint = camera.viewpoint;
    viewpoint.position = position;
    viewpoint.rotation = rotation_towards(direction);
    viewpoint.camera = lens;
    RenderView::new(world, viewpoint, [side; 2])
}

/// Returns a sun's cascades, the nearest to the camera first.
pub(super) fn cascade_views(
    world: &World,
    camera: &RenderView,
    sun: &WorldLight,
    settings: &PlayerSettings,
) -> Vec<LightView> {
    let scene = world.bounds();
    // Shadows on the ground reach beyond the meshes.
    let scene_radii = if settings.ground.catch_shadows {
        4.0
    } else {
        1.0
    };
    let farthest =
        camera.viewpoint.position.distance(scene.center()) + scene_radii * scene.radius();
    // Rounding up to half an octave makes the maps change size only now and then.
    let rounded = ((farthest.log2() * 2.0).ceil() / 2.0).exp2();
    let distance = rounded.min(settings.shadow.distance.into());

    let count = settings.shadow.cascades;
    let mut views = Vec::new();
    for index in 0..count {
        let end = distance / CASCADE_RATIO.powi((count - 1 - index) as i32);
        // A cascade starts early, to overlap the range in which the previous cascade fades out.
        let start = if index == 0 {
            0.0
        } else {
            0.9 * end / CASCADE_RATIO
        };
        views.push(cascade_view(
            world,
            &scene,
            camera,
            sun,
            start..end,
            settings.shadow.resolution,
        ));
    }
    views
}

/// Covers a sphere around a slice of the camera's view, so that the map keeps its size as the
/// camera turns, and moves it by whole texels. After Valient, "Stable Rendering of Cascaded Shadow
/// Maps" (2008).
fn cascade_view(
    world: &World,
    scene: &Bounds,
    camera: &RenderView,
    sun: &WorldLight,
    depths: Range<f64>,
    resolution: u32,
) -> LightView {
    let Range { start, end } = depths;
    let side = f64::from(resolution);
    let pixel = camera.pixel_size();
    let half_diagonal_px = UVec2::from(camera.size).as_dvec2().length() / 2.0;
    let corner_offset = |depth: f64| half_diagonal_px * pixel.at_depth(depth);
    let corner_distance_squared = |depth: f64| depth * depth + corner_offset(depth).powi(2);
    // The sphere's centre is equally far from the slice's near and far corners.
    let center_depth = ((corner_distance_squared(end) - corner_distance_squared(start))
        / (2.0 * (end - start)))
        .min(end);
    let radius = corner_offset(end).hypot(end - center_depth);
    let texel = 2.0 * radius / (side - 2.0 * MARGIN_TEXELS);

    let light_to_world = rotation_towards(sun.direction);
    let world_to_light = light_to_world.inverse();
    let center =
        world_to_light * (camera.viewpoint.position + camera.viewpoint.forward() * center_depth);
    // The map runs through the whole scene, as anything towards the light may cast a shadow.
    let map_depth = 2.02 * scene.radius();
    let top = (world_to_light * scene.center()).z + 1.01 * scene.radius();
    let position = light_to_world * ((center / texel).round() * texel).with_z(top);
    let projection = Projection::Orthographic {
        height: (texel * side) as f32,
    };
    let lens = Camera::new(projection, 0.0, Some(map_depth as f32));

    // Moments cover the depths of the sphere, and as much again towards the light. These values are
    // in the map's reversed depth, from 0 to 1.
    let half_extent = texel * side / 2.0 / map_depth;
    let center_z = 1.0 - (top - center.z) / map_depth;
    let snapped_z = (center_z / half_extent * 4.0).round() * half_extent / 4.0;
    let near = (snapped_z + 2.0 * half_extent).min(1.0);
    let far = (snapped_z - 1.125 * half_extent).max(0.0);

    let smallest_pixel = pixel.at_eye + pixel.per_metre * end / CASCADE_RATIO;
    LightView {
        render_view: light_render_view(world, camera, position, sun.direction, lens, resolution),
        reach: end,
        coarseness: (smallest_pixel / texel).max(1.0) as f32,
        window: Vec2::new(-2.0, (near + far) as f32) / (near - far).max(1e-9) as f32,
    }
}

/// Returns the cascades of the shelter map: as many as reach the scene's far side.
pub(super) fn overhead_views(world: &World, camera: &RenderView, side: u32) -> Vec<LightView> {
    let scene = world.bounds();
    let eye = camera.viewpoint.position;
    let to_far_side = (scene.max - eye).max(eye - scene.min).xz().max_element();
    let mut views = Vec::new();
    let mut texel = SHELTER_TEXEL;
    loop {
        views.push(overhead_view(world, camera, side, texel));
        let reach = SHELTER_REACH * texel * f64::from(side);
        if reach >= to_far_side || views.len() == MAX_SHELTER_CASCADES {
            return views;
        }
        texel *= SHELTER_RATIO;
    }
}

/// Returns a view straight down through the whole scene, around the camera. It moves in steps of 32
/// texels.
fn overhead_view(world: &World, camera: &RenderView, side: u32, texel: f64) -> LightView {
    let scene = world.bounds();
    let step = 32.0 * texel;
    let position = ((camera.viewpoint.position / step).round() * step).with_y(scene.max.y + 1.0);
    let projection = Projection::Orthographic {
        height: (texel * f64::from(side)) as f32,
    };
    let lens = Camera::new(
        projection,
        0.0,
        Some((scene.max.y - scene.min.y) as f32 + 2.0),
    );
    LightView {
        render_view: light_render_view(world, camera, position, DVec3::NEG_Y, lens, side),
        reach: 0.0,
        // Wide cascades allow less than a texel of error, so that the ground does not shelter itself.
        coarseness: (SHELTER_TEXEL / texel).max(0.125) as f32,
        window: Vec2::ZERO,
    }
}

/// Returns the tangent of the half angle that each of a lamp's maps must cover, and the maps'
/// directions.
pub(super) fn lamp_faces(lamp: &WorldLight) -> (f64, Vec<DVec3>) {
    match lamp.light.kind {
        LightKind::Spot { outer, .. } if outer <= MAX_SINGLE_MAP_SPOT_ANGLE => {
            (outer.tan().max(1e-3).into(), vec![lamp.direction])
        }
        _ => (
            1.0,
            DVec3::AXES
                .into_iter()
                .flat_map(|axis| [axis, -axis])
                .collect(),
        ),
    }
}

pub(super) fn lamp_views(
    world: &World,
    camera: &RenderView,
    lamp: &WorldLight,
    side: u32,
) -> Vec<LightView> {
    let (half_angle_tangent, directions) = lamp_faces(lamp);
    let fov_y = 2.0
        * (half_angle_tangent * f64::from(side) / (f64::from(side) - 2.0 * MARGIN_TEXELS)).atan()
            as f32;
    let lens = Camera::new(
        Projection::Perspective { fov_y },
        LAMP_NEAR,
        lamp.light.range.map(|range| range + LAMP_NEAR),
    );
    let farthest = world
        .bounds()
        .corners()
        .into_iter()
        .map(|corner| corner.distance(lamp.position))
        .fold(0.0, f64::max);
    let offset = lens.far.map_or(0.0, |far| LAMP_NEAR / (far - LAMP_NEAR));
    let window = Vec2::new(
        2.0 * LAMP_NEAR * (1.0 + offset) / lens.far.unwrap_or(f32::MAX).min(farthest as f32),
        offset,
    );
    let face_view = |direction| LightView {
        render_view: light_render_view(world, camera, lamp.position, direction, lens, side),
        reach: 0.0,
        coarseness: 1.0,
        window,
    };
    directions.into_iter().map(face_view).collect()
}
