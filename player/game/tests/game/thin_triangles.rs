//! Mesh colliders whose triangles are too small or too thin for Jolt as they are.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Folder, Mesh, shapes};
use glam::{Affine3A, DVec3, Vec3};

use crate::game_harness::{HERO, TestGame, asset_folder, models};
use crate::physics_harness::TestPhysics;

fn static_body(mesh: &Mesh) -> TestPhysics {
    let folder = Folder::default();
    folder.write("model.glb", glb(mesh, &[matte([1.0; 3])], &[]));
    TestPhysics::in_folder(&folder, &["source = 'model.glb', body = 'static'"])
}

/// A level disc of 2,000 slices.
fn finely_sliced_disc(radius: f32) -> Mesh {
    shapes::sheet(2000, 1, |uv| {
        let (sine, cosine) = (uv.x * std::f32::consts::TAU).sin_cos();
        Vec3::new(sine, 0.0, cosine) * radius * uv.y
    })
}

#[test]
fn a_bead_of_four_millimetres_is_closed() {
    let shrink = Affine3A::from_scale(Vec3::splat(0.002));
    let simulation = static_body(&shapes::transformed(shapes::sphere(8), shrink));
    let mut random = Random(1);
    for _ in 0..300 {
        let from = random.point().as_dvec3().normalize() * 0.05;
        let distance = simulation.ray(from, -from.normalize()).unwrap();
        // The ray starts 50 mm from the centre, and the radius is 2 mm. The default tolerance of a
        // small model is 1 mm.
        assert!((distance - 0.048).abs() < 0.001, "{distance}");
    }
}

#[test]
fn a_disc_of_thin_slices_has_no_holes_and_keeps_its_size() {
    let simulation = static_body(&finely_sliced_disc(0.03));
    let mut random = Random(1);
    for _ in 0..500 {
        let point = random.point().as_dvec3().with_y(0.0) * 0.04;
        let is_hit = simulation.ray(point.with_y(0.1), DVec3::NEG_Y).is_some();
        if !(0.029..0.031).contains(&point.length()) {
            assert_eq!(is_hit, point.length() < 0.03, "{point}");
        }
    }
}

#[test]
fn thin_bars_in_a_large_level_collide() {
    let ground = shapes::sheet(1, 1, |uv| Vec3::new(uv.x - 0.5, 0.0, uv.y - 0.5) * 3000.0);
    let bar_center = |index: u32| Vec3::new(1200.0 + index as f32 * 0.125, 1.0, 1200.0);
    // Each bar is 2 m high and 6 mm wide.
    let bars = (0..20).map(|index| {
        let shape = Affine3A::from_scale(Vec3::new(0.003, 1.0, 0.003));
        shapes::transformed(
            shapes::cube(),
            Affine3A::from_translation(bar_center(index)) * shape,
        )
    });
    let simulation = static_body(&shapes::merge_meshes(bars.chain([ground])));
    for index in 0..20 {
        let in_front = bar_center(index).as_dvec3() + DVec3::new(0.0, 0.3, 1.0);
        let distance = simulation.ray(in_front, DVec3::NEG_Z).unwrap();
        // The ray starts 1 m from the bar's centre, and its face is 3 mm nearer. The default
        // tolerance of a large model is 2 cm.
        assert!((distance - 0.997).abs() < 0.02, "{distance}");
        // The bars are 0.125 m apart, so this ray passes midway between two.
        let between_bars = in_front + DVec3::X * 0.0625;
        assert_eq!(simulation.ray(between_bars, DVec3::NEG_Z), None);
    }
}

#[test]
fn a_solid_prop_stays_solid_when_it_is_scaled_down() {
    let folder = asset_folder();
    // Jolt accepts this strip at its own size, but not at a quarter of it.
    let trim = shapes::sheet(1, 1, |uv| Vec3::new(uv.x, 2.0, uv.y * 0.0005));
    let prop = shapes::merge_meshes([shapes::cube(), trim]);
    folder.write("prop.glb", glb(&prop, &[matte([1.0; 3])], &[]));
    let [whole, shrunk] = [1.0, 0.25].map(|scale| {
        let terrain = format!(
            "[terrain]\ngenerator.amplitude = 0\nruntime = true\n[[terrain.scatter]]\n\
             sources = ['prop.glb']\nspacing = 8\nsolid = true\nscale = [{scale}, {scale}]"
        );
        let mut game = TestGame::new(&folder, &[&models(&[HERO]), &terrain]);
        game.run(0.05);
        game.physics().solid_props()
    });
    assert!(whole > 0);
    assert_eq!(shrunk, whole);
}
