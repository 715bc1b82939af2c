//! Scattered props, and the wind.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::formats::settings::Settings;
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use crate::stage::{
    FRONT_CAMERA, SIDE, SIZE, count_differing, coverage, folder_with_model, next_frame, play,
    samples,
};
use crate::terrain::{ground_height, hills, look_down};

fn cube() -> Folder {
    folder_with_model(&shapes::cube(), &[matte([0.5; 3])], &[])
}

/// Where the props stand once the viewer has settled over `at`, in order.
fn props_around(player: &mut Player, at: DVec2) -> Vec<DVec3> {
    look_down(player, DVec3::new(at.x, 30.0, at.y), 9.0);
    player.screenshot([8; 2]).unwrap();
    let mut places: Vec<_> = player
        .world()
        .instances()
        .filter(|own| *own.1 != DAffine3::ZERO)
        .map(|own| own.1.translation)
        .collect();
    places.sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).unwrap());
    places
}

#[test]
fn props_stand_on_the_surface_by_their_rule_and_come_and_go_with_the_viewer() {
    let rules = "layer = [{ name = 'low' }, { where = { height = [6, 99], fade = 0.01 } }]
        road = [{ points = [[0, -900], [0, 900]], width = 6, layer = 'low', level = false }]
        scatter = [{ sources = ['model.glb'], spacing = 2, distance = 40, density = 0.5, layers = ['low'], where = { slope = [0, 30], fade = 0.01 } }]";
    for size in ["size = [512, 256]", "runtime = true"] {
        let mut player = hills(&cube(), "", &format!("{size}\n{rules}"));
        let slots = player.world().instances().count();
        let first = props_around(&mut player, DVec2::ZERO);
        for place in &first {
            let ground = player
                .world()
                .surface()
                .unwrap()
                .sample(place.xz())
                .unwrap()
                .unwrap();
            assert!(
                place.y == ground_height(&player, place.xz())
                    && ground.slope.length() < 0.58
                    && place.y < 6.9
                    && place.x.abs() > 3.0,
                "{place}"
            );
        }
        let surface = player.world().surface().unwrap();
        let grounds = (0..6400).map(|at| {
            surface
                .sample(DVec2::new((at % 80).into(), (at / 80).into()) - 39.7)
                .unwrap()
                .unwrap()
        });
        let suited = grounds
            .filter(|own| own.height < 6.0 && own.slope.length() < 0.577)
            .count() as f64
            * (71.0 / 80.0);
        let near = first
            .iter()
            .filter(|place| place.xz().abs().max_element() < 40.0)
            .count() as f64;
        assert!(
            (near / (suited * 0.5 / 4.0) - 1.0).abs() < 0.25,
            "{near} props on {suited} square metres"
        );

        let far = props_around(&mut player, DVec2::X * 200.0);
        assert!(!far.is_empty() && far.iter().all(|place| place.x > 100.0));
        assert!(
            props_around(&mut player, DVec2::ZERO) == first
                && player.world().instances().count() == slots
        );
    }
}

#[test]
fn a_coarser_level_stands_in_the_same_places_and_props_end_at_their_distance() {
    let folder = cube();
    folder.write(
        "far.glb",
        glb(&shapes::cube(), &[matte([1.0, 0.0, 0.0])], &[]),
    );
    let lines = [
        "player = { debug.view = 'albedo', terrain.window = 4 }",
        "[terrain]",
        "generator.amplitude = 0",
        "size = [128, 128]",
        "layer = [{ color = [0, 0, 1] }]",
        "scatter = [{ sources = ['model.glb'], spacing = 3, distance = 30, lods = [{ sources = ['far.glb'], distance = 15 }] }]",
    ];
    let mut player = play(&folder, &lines);
    let places = props_around(&mut player, DVec2::ZERO);
    assert!(
        places
            .chunk_by(|a, b| a == b)
            .filter(|same| same[0].length() < 15.0)
            .all(|same| same.len() == 2)
    );
    look_down(&mut player, DVec3::Y * 2.0, 80.0);
    let shot = player.screenshot([SIDE; 2]).unwrap();
    let mut seen = [0; 2];
    for ((point, _), pixel) in samples(&shot).zip(&shot.picture).filter(|own| own.1[0] > 0) {
        let is_far = pixel[1] == 0;
        assert!(
            if is_far { 13.0..32.0 } else { 0.0..17.0 }.contains(&(point.length() * 40.0)),
            "{pixel:?} at {point}"
        );
        seen[usize::from(is_far)] += 1;
    }
    assert!(seen[0] > 50 && seen[1] > 150, "{seen:?}");
}

#[test]
fn wind_bends_a_mesh_downwind_within_its_bounds_even_from_outside_the_view() {
    // The square's top edge is 2 m up, and its right edge just left of the view.
    let model =
        "model = [{ source = 'model.glb', position = [-3.02, -1, 0], scale = 2, sway = 0.5 }]";
    let mut player = play(
        &folder_with_model(&shapes::square(), &[matte([0.5; 3])], &[]),
        &[FRONT_CAMERA, model],
    );
    let mut reach = |speed: f32, direction: f32| {
        player.settings.wind.speed = Some(speed);
        player.settings.wind.direction = direction;
        player.advance(0.77).unwrap();
        let shot = player.screenshot([SIDE; 2]).unwrap();
        shot.radiance[..SIDE as usize]
            .iter()
            .map(|texel| texel[3])
            .sum::<f32>()
            * 2.0
            / SIDE as f32
            * f32::from(coverage(&shot) > 0.0)
    };
    assert_eq!([reach(0.0, 0.0), reach(30.0, 180.0)], [0.0; 2]);
    let gusts = [(); 12].map(|()| reach(30.0, 0.0));
    let (least, most) = gusts.iter().fold((9.0f32, 0.0f32), |(least, most), &own| {
        (least.min(own), most.max(own))
    });
    assert!(
        least > 0.03 && most < 0.75 && most > least + 0.2,
        "{gusts:?}"
    );
}

#[test]
fn what_sways_has_motion_vectors_so_its_pattern_stays_sharp() {
    let mut striped = matte([1.0; 3]);
    striped["pbrMetallicRoughness"]["baseColorTexture"] = serde_json::json!({ "index": 0 });
    let stripes =
        cookhouse_fixtures::images::png(
            128,
            8,
            |x, _| if x & 1 == 0 { [255; 4] } else { [0, 0, 0, 255] },
        );
    let lines = [
        FRONT_CAMERA,
        "model = [{ source = 'model.glb', position = [0, -2, 0], scale = 3, sway = 0.6 }]",
        "environment.intensity = 1",
        "player.wind.speed = 30",
    ];
    let mut player = play(
        &folder_with_model(&shapes::square(), &[striped], &[stripes]),
        &lines,
    );
    player.settings.set("render.antialiasing", "taa").unwrap();
    let start = player.screenshot(SIZE).unwrap().picture;
    let mut running = Vec::new();
    for _ in 0..10 {
        player.advance(0.04).unwrap();
        running = next_frame(&mut player);
    }
    let still = player.screenshot(SIZE).unwrap().picture;
    assert!(
        count_differing(&running, &still, 30) * 10 < count_differing(&start, &still, 30),
        "{} {}",
        count_differing(&running, &still, 30),
        count_differing(&start, &still, 30)
    );
}

#[test]
fn props_take_the_scales_the_tints_and_the_lean_of_their_scatter() {
    let scatter = "scatter = [{ sources = ['model.glb'], spacing = 3, scale = [0.5, 2], tint = [1, 0, 0], other_tint = [0, 0, 1], align = 1 }]";
    let mut player = hills(&cube(), "", &format!("size = [64, 64]\n{scatter}"));
    props_around(&mut player, DVec2::ZERO);
    let world = player.world();
    let mut seen = Vec::new();
    for (index, (_, at)) in (0..)
        .zip(world.instances())
        .filter(|(_, own)| *own.1 != DAffine3::ZERO)
    {
        let slope = world
            .surface()
            .unwrap()
            .sample(at.translation.xz())
            .unwrap()
            .unwrap()
            .slope
            .as_dvec2();
        let up = at.matrix3.y_axis;
        let tint = world.prop(index).unwrap().0;
        assert!(
            up.angle_between(DVec3::new(-slope.x, 1.0, -slope.y)) < 0.03
                && (0.5..=2.0).contains(&up.length())
        );
        assert!(tint.y == 0.0 && (tint.x + tint.z - 1.0).abs() < 1e-5);
        seen.push((up.length(), tint.x));
    }
    assert!(
        seen.iter().any(|own| own.0 > 1.8 && own.1 > 0.7)
            && seen.iter().any(|own| own.0 < 0.6 && own.1 < 0.3)
    );
}
