//! FBX cameras and lights. ufbx has already turned their nodes to face -Z.

use cookhouse_formats::scene::{Camera, Light, LightKind, Projection};
use glam::{DVec2, DVec3};
use ufbx::{Exporter, LightAreaShape, LightType, ProjectionMode};

use super::vector::to_dvec3;
use crate::builder::{ModelBuilder, spot_light};

const DEFAULT_CONE_DEGREES: f64 = 45.0;

/// A flat, diffuse emitter is this many times as intense along its axis as a point light of the
/// same power: that power is π times the flat emitter's intensity, and 4π times the point light's.
const AXIAL_GAIN: f64 = 4.0;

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
pub(super) fn light(
    source: &ufbx::Light,
    node: &ufbx::Node,
    name: &str,
    scene: &ufbx::Scene,
    builder: &mut ModelBuilder,
) -> Option<Light> {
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
    let mut intensity = source.intensity;
    let kind = match source.type_ {
        LightType::Directional => LightKind::Directional,
        LightType::Point => LightKind::Point,
        LightType::Spot => spot_light(to_half_angle(source.inner_angle), to_half_angle(outer)),
        // Seen from outside, a glowing sphere gives the same light as a point.
        LightType::Area if source.area_shape == LightAreaShape::Sphere => LightKind::Point,
        LightType::Area => {
            let size = rectangle_size(node, scene);
            let [x_axis, y_axis] = world_axes(node);
            let area = x_axis.cross(y_axis).length() * size.element_product();
            // A rectangle's intensity is in nits, which are candela per square metre.
            intensity *= AXIAL_GAIN / area;
            LightKind::Rect {
                size: size.as_vec2().into(),
            }
        }
        LightType::Volume => {
            builder.warn(format!(
                "a point light stands in for the volume light {name:?}"
            ));
            LightKind::Point
        }
    };
    let mut light = Light::new(kind, intensity as f32);
    light.color = to_dvec3(source.color).as_vec3().into();
    Some(light)
}

/// The sides of an area light in its node's space. FBX stores no size, so this is the size that the
/// authoring tool gives a new light: 1 unit in Blender, and 2 in Maya.
fn rectangle_size(node: &ufbx::Node, scene: &ufbx::Scene) -> DVec2 {
    let is_from_blender = matches!(
        scene.metadata.exporter,
        Exporter::BlenderBinary | Exporter::BlenderAscii
    );
    let units = if is_from_blender { 1.0 } else { 2.0 };
    let mut size = DVec2::splat(units * scene.metadata.geometry_scale);
    // An FBX light shines along -Y, so it lies in the XZ plane. ufbx turns the node's axes but not
    // its scale, so the height has to take the scale along Z. A tool that turns its lights with a
    // post-rotation writes the scale along its own axes, which need no correction.
    let post_rotation = node.element.props.find_prop("PostRotation");
    if post_rotation.is_none_or(|angles| angles.value_vec4.x == 0.0) {
        let scale = node.local_transform.scale;
        size.y *= (scale.z / scale.y).abs();
    }
    size
}

/// The node's X and Y axes in the model's space.
fn world_axes(node: &ufbx::Node) -> [DVec3; 2] {
    let matrix = &node.node_to_world;
    [
        DVec3::new(matrix.m00, matrix.m10, matrix.m20),
        DVec3::new(matrix.m01, matrix.m11, matrix.m21),
    ]
}
