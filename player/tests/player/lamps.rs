//! Rectangles against numerical integration, and IES lamps against their tables.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{matte, plain};
use cookhouse_fixtures::shapes;
use glam::Vec3;

use crate::lighting::{ggx_energy_loss, white_wall};
use crate::stage::{FRONT_CAMERA, MODEL, folder_with_model, render_scene, samples};

/// The integral of `brdf` times the cosine over a rectangle of 1 nit that faces -X, from a point of the wall.
fn integrated(point: Vec3, center: Vec3, brdf: impl Fn(Vec3) -> f32) -> f32 {
    let term = |cell: u32| {
        let [y, z] = [cell % 48, cell / 48].map(|step| (step as f32 + 0.5) / 48.0 - 0.5);
        let (direction, distance) =
            (center + Vec3::new(0.0, y, z * 2.0) - point).normalize_and_length();
        brdf(direction) * direction.z.max(0.0) * direction.x.max(0.0) / (distance * distance)
    };
    (0..48 * 48).map(term).sum::<f32>() * 2.0 / (48.0 * 48.0)
}

#[test]
fn a_rectangle_that_cuts_through_a_matte_wall_lights_it_with_what_is_above_and_to_one_side() {
    let lamp = "light = [{ kind = 'rect', size = [2, 1], position = [0.5, 0, 0.3], direction = [-1, 0, 0], intensity = 1 }]";
    let shot = render_scene(
        &folder_with_model(&shapes::square(), &[matte([1.0; 3])], &[]),
        &[FRONT_CAMERA, MODEL, lamp],
    );
    for (point, radiance) in samples(&shot)
        .step_by(7)
        .filter(|(point, _)| !(0.2..0.5).contains(&point.x))
    {
        let wanted = integrated(point, Vec3::new(0.5, 0.0, 0.3), |_| 1.0 / PI);
        assert!(
            (radiance.x - wanted).abs() < 0.004,
            "{radiance} for {wanted} at {point}"
        );
    }
}

#[test]
fn a_rectangles_highlight_on_metal_is_near_the_integral_of_ggx() {
    let lamp = "light = [{ kind = 'rect', size = [2, 1], position = [2, 0, 2], direction = [-1, 0, 0], intensity = 1 }]";
    let camera = "camera = [{ position = [-4, 0, 4], target = [0, 0, 0], height = 2 }]";
    let eye = Vec3::new(-1.0, 0.0, 1.0).normalize();
    for roughness in [0.25f32, 0.5, 0.9] {
        let squared = roughness.powi(4);
        let lost = ggx_energy_loss(roughness);
        let stretch = |cosine: f32| (cosine * cosine * (1.0 - squared) + squared).sqrt();
        let ggx = |light: Vec3| {
            let distribution = squared
                / (PI * ((eye + light).normalize().z.powi(2) * (squared - 1.0) + 1.0).powi(2));
            distribution * 0.5 / (light.z * stretch(eye.z) + eye.z * stretch(light.z)) + lost / PI
        };
        let folder = folder_with_model(&shapes::square(), &[plain([1.0; 3], 1.0, roughness)], &[]);
        let mut off = 0.0;
        let mut all = 0.0;
        for (point, radiance) in samples(&render_scene(&folder, &[camera, MODEL, lamp]))
            .step_by(7)
            .filter(|own| own.0.x.abs() < 0.68)
        {
            let wanted = integrated(
                point * Vec3::new(2f32.sqrt(), 1.0, 0.0),
                Vec3::new(2.0, 0.0, 2.0),
                ggx,
            );
            off = off + (radiance.x - wanted).abs();
            all = all + wanted;
        }
        assert!(off < 0.15 * all, "at {roughness}: off by {}", off / all);
    }
}

#[test]
fn an_ies_lamp_gives_the_candela_of_its_table_mirrored_into_each_quadrant() {
    // Twice 100 candela down the axis, which falls to 0 at 90 degrees in one plane and to 60 in the other.
    let file = b"IESNA:LM-63-2002\r\n[MORE] 36\xb0, no TILT=here\r\nTILT=NONE\r\n1 -1 2 2 2 1 2 0 0 0\r\n1 1 20\r\n0 90\r\n0,90\r\n100 0\r\n100 60\r\n\x1a";
    let folder = white_wall();
    folder.write("lamp.ies", file);
    for (intensity, peak) in [("", 200.0), ("intensity = 50", 50.0)] {
        let lamp = format!(
            "light = [{{ kind = 'spot', ies = 'lamp.ies', position = [0, 0, 0.5], {intensity} }}]"
        );
        for (point, radiance) in samples(&render_scene(&folder, &[FRONT_CAMERA, MODEL, &lamp])) {
            let [down, around] = [
                point.length().atan2(0.5),
                point.y.abs().atan2(point.x.abs()),
            ]
            .map(|angle| angle / (PI / 2.0));
            let wanted = peak * (1.0 - down * (1.0 - 0.6 * around)) * 0.5
                / point.distance(Vec3::Z / 2.0).powi(3)
                / PI;
            assert!(
                (radiance.x / wanted - 1.0).abs() < 0.01,
                "{radiance} for {wanted} at {point}"
            );
        }
    }
}

#[test]
fn only_the_nearest_lamps_get_maps_when_there_are_too_few() {
    let folder = folder_with_model(&shapes::square(), &[matte([1.0; 3])], &[]);
    let models = "model = [{ source = 'model.glb' }, { source = 'model.glb', position = [0, 0, 1], scale = 0.2 }]";
    let lamp = |z, color| {
        format!(
            "{{ kind = 'point', position = [0, 0, {z}], color = {color}, intensity = 9, range = 9, shadows = true }}"
        )
    };
    let lamps = format!(
        "light = [{}, {}]",
        lamp(1.6, "[1, 0, 0]"),
        lamp(2.0, "[0, 1, 0]")
    );
    let camera = "camera = [{ position = [0, 0, 30], height = 2 }]";
    for (maps, wanted) in [(0, [true, true]), (6, [true, false]), (12, [false, false])] {
        let settings = format!(
            "player.shadow = {{ enabled = true, lamp_resolution = 256, lamp_maps = {maps} }}"
        );
        let shot = render_scene(&folder, &[camera, models, &lamps, &settings]);
        let (_, beside) = samples(&shot)
            .find(|own| own.0.distance(Vec3::X * 0.3) < 0.02)
            .unwrap();
        assert_eq!([beside.x > 0.1, beside.y > 0.1], wanted, "{maps}: {beside}");
    }
}
