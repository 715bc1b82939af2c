//! Where the lights' maps look from.

use cookhouse_formats::scene::{Camera, LightKind, Projection, Transform};
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_world::World;
use glam::{DQuat, DVec3, UVec2, Vec2};

use crate::lighting::WorldLight;
use crate::view::RenderView;

/// Each cascade reaches this many times as far as the one before.
const CASCADE_RATIO: f64 = 4.0;

/// The texels around what a map must cover: `WIDEST_PENUMBRA` in `shadow/filter.wgsl`, and room to snap.
const MARGIN: f64 = 28.0;

/// A lamp casts no shadow of what is within this many metres, such as its own bulb.
const LAMP_NEAR: f32 = 0.05;

/// A wider spot takes six maps.
const WIDEST_SPOT: f32 = 60f32.to_radians();

/// In metres.
const SHELTER_TEXEL: f64 = 0.1875;

/// One map's view.
#[derive(Clone, Copy)]
pub(super) struct LightView {
    pub(super) render_view: RenderView,
    /// The depth from the eye at which a cascade ends.
    pub(super) reach: f64,
    /// The fewest texels that one of the camera's pixels covers in it, and at least 1.
    pub(super) coarseness: f32,
    /// See `ShadowMap` in `shadow/filter.wgsl`.
    pub(super) window: Vec2,
}

fn looking(direction: DVec3) -> DQuat {
    DQuat::from_mat3(&Transform::looking(DVec3::ZERO, direction).affine().matrix3)
}

fn render_view(
    world: &World,
    camera: &RenderView,
    (position, rotation): (DVec3, DQuat),
    lens: Camera,
    side: u32,
) -> RenderView {
    let mut viewpoint = camera.viewpoint;
    viewpoint.position = position;
    viewpoint.rotation = rotation;
    viewpoint.camera = lens;
    RenderView::new(world, viewpoint, [side; 2])
}

/// Each covers a sphere around its slice of the view, so it keeps its size as the camera turns; and it moves
/// by whole texels. After Valient, "Stable Rendering of Cascaded Shadow Maps" (2008).
pub(super) fn cascades(
    world: &World,
    camera: &RenderView,
    sun: &WorldLight,
    all: &PlayerSettings,
) -> Vec<LightView> {
    // Shadows on the ground reach beyond the meshes.
    let settings = &all.shadow;
    let radii = if all.ground.catch_shadows { 4.0 } else { 1.0 };
    let scene = world.bounds();
    let eye = camera.viewpoint.position;
    let rotation = looking(sun.direction);
    // In steps, so that the maps change size only now and then.
    let whole = ((eye.distance(scene.center()) + radii * scene.radius()).log2() * 2.0).ceil() / 2.0;
    let distance = whole.exp2().min(settings.distance.into());
    let side = f64::from(settings.resolution);
    let (pixel, growth) = camera.pixel();
    let corner =
        |depth: f64| UVec2::from(camera.size).as_dvec2().length() / 2.0 * (pixel + growth * depth);
    let cascade = |index: u32| {
        let reach = distance / CASCADE_RATIO.powi((settings.cascades - 1 - index) as i32);
        // It starts early, where the one before fades.
        let start = if index == 0 {
            0.0
        } else {
            0.9 * reach / CASCADE_RATIO
        };
        let squared = |depth: f64| depth * depth + corner(depth).powi(2);
        let middle = ((squared(reach) - squared(start)) / (2.0 * (reach - start))).min(reach);
        let texel = 2.0 * corner(reach).hypot(reach - middle) / (side - 2.0 * MARGIN);
        let center = rotation.inverse() * (eye + camera.viewpoint.forward() * middle);
        // It runs through the whole scene, as anything towards the light may cast.
        let depth = 2.02 * scene.radius();
        let top = (rotation.inverse() * scene.center()).z + 1.01 * scene.radius();
        let position = rotation * ((center / texel).round() * texel).with_z(top);
        let lens = Camera::new(
            Projection::Orthographic {
                height: (texel * side) as f32,
            },
            0.0,
            Some(depth as f32),
        );
        let coarseness = ((pixel + growth * reach / CASCADE_RATIO) / texel).max(1.0) as f32;
        // Moments are spent on the depths of its sphere, and as many again towards the light.
        let half = texel * side / 2.0 / depth;
        let own = ((1.0 - (top - center.z) / depth) / half * 4.0).round() * half / 4.0;
        let [near, far] = [(own + 2.0 * half).min(1.0), (own - 1.125 * half).max(0.0)];
        let window = Vec2::new(-2.0, (near + far) as f32) / (near - far).max(1e-9) as f32;
        LightView {
            render_view: render_view(
                world,
                camera,
                (position, rotation),
                lens,
                settings.resolution,
            ),
            reach,
            coarseness,
            window,
        }
    };
    (0..settings.cascades).map(cascade).collect()
}

/// Down through the whole scene, around the camera. It moves by whole texels, and only now and then.
pub(super) fn overhead(world: &World, camera: &RenderView, side: u32) -> LightView {
    let scene = world.bounds();
    let step = 32.0 * SHELTER_TEXEL;
    let position = ((camera.viewpoint.position / step).round() * step).with_y(scene.max.y + 1.0);
    let projection = Projection::Orthographic {
        height: (SHELTER_TEXEL * f64::from(side)) as f32,
    };
    let lens = Camera::new(
        projection,
        0.0,
        Some((scene.max.y - scene.min.y) as f32 + 2.0),
    );
    LightView {
        render_view: render_view(world, camera, (position, looking(DVec3::NEG_Y)), lens, side),
        reach: 0.0,
        coarseness: 1.0,
        window: Vec2::ZERO,
    }
}

/// The tangent of half the angle that each of a lamp's maps must cover, and their directions.
pub(super) fn lamp_faces(lamp: &WorldLight) -> (f64, Vec<DVec3>) {
    match lamp.light.kind {
        LightKind::Spot { outer, .. } if outer <= WIDEST_SPOT => {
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
    let (slope, directions) = lamp_faces(lamp);
    let fov_y = 2.0 * (slope * f64::from(side) / (f64::from(side) - 2.0 * MARGIN)).atan() as f32;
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
    let face = |direction| {
        render_view(
            world,
            camera,
            (lamp.position, looking(direction)),
            lens,
            side,
        )
    };
    directions
        .into_iter()
        .map(face)
        .map(|render_view| LightView {
            render_view,
            reach: 0.0,
            coarseness: 1.0,
            window,
        })
        .collect()
}
