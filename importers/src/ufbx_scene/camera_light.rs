//! FBX cameras and lights. ufbx has already turned their nodes to face -Z.

use cookhouse_formats::scene::{Camera, Light, LightKind, Projection};
use ufbx::{LightType, ProjectionMode};

use super::vector::to_dvec3;
use crate::builder::{ModelBuilder, spot_light};

const DEFAULT_CONE_DEGREES: f64 = 45.0;

/// Returns `None` for the editor's viewport cameras, which old exporters write into every file.
pub(super) fn camera(source: &ufbx::Camera, name: &str, scene: &ufbx::Scene) -> Option<Camera> {
    if name.starts_with("Producer ") {
        return None;
    }
    let projection = match source.projection_mode {
        ProjectionMode::Perspective => Projection::Perspective {
            fov_y: source.field_of_view_deg.y.to_radians() as f32,
        },
        ProjectionMode::Orthographic => Projection::Orthographic {
            height: source.orthographic_size.y as f32,
        },
    };
    // ufbx gives 0 for a plane that the file leaves out.
    let far = (source.far_plane != 0.0).then_some(source.far_plane as f32);
    let mut camera = Camera::new(projection, source.near_plane as f32, far);
    camera.main = !name.is_empty() && scene.settings.default_camera == name;
    Some(camera)
}

/// FBX has no photometric unit: the authoring tool's intensity of 1 becomes 1 candela or 1 lux.
pub(super) fn light(source: &ufbx::Light, name: &str, builder: &mut ModelBuilder) -> Option<Light> {
    if !source.cast_light {
        return None;
    }
    // FBX gives a cone's full angle in degrees.
    let to_half_angle = |degrees: f64| (degrees / 2.0).to_radians() as f32;
    // ufbx gives 0 for a cone that the file leaves at FBX's default.
    let outer = if source.outer_angle == 0.0 {
        DEFAULT_CONE_DEGREES
    } else {
        source.outer_angle
    };
    let kind = match source.type_ {
        LightType::Directional => LightKind::Directional,
        LightType::Point => LightKind::Point,
        LightType::Spot => spot_light(to_half_angle(source.inner_angle), to_half_angle(outer)),
        LightType::Area | LightType::Volume => {
            builder.warn(format!(
                "a point light stands in for the area or volume light {name:?}"
            ));
            LightKind::Point
        }
    };
    let mut light = Light::new(kind, source.intensity as f32);
    light.color = to_dvec3(source.color).as_vec3().into();
    Some(light)
}
