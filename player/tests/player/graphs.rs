//! Material graphs on the GPU, against the same sums on the CPU.

use std::f32::consts::PI;

use cookhouse_fixtures::images::png;
use cookhouse_player::Player;
use glam::{Mat3, Vec2, Vec3};

use crate::lighting::white_wall;
use crate::stage::{
    FRONT_CAMERA, SIDE, apply_settings, assert_color, center_radiance, play, samples,
};

/// The wall, moved by 5 along X along with the camera, under a graph.
fn under(surface: &str, nodes: &str, light: &str) -> Player {
    let folder = white_wall();
    folder.write(
        "halves.png",
        png(64, 64, |x, _| {
            if x < 32 {
                [255, 0, 0, 255]
            } else {
                [0, 0, 255, 64]
            }
        }),
    );
    let lines = [
        "camera = [{ position = [5, 0, 5], height = 2 }]",
        "model = [{ source = 'model.glb', position = [5, 0, 0], materials = [{ graph = 'a' }] }]",
        "cook.texture.array_size = 64\nplayer.exposure.ev100 = 0",
        light,
        &format!("[[graph]]\nname = 'a'\nsurface = {{ {surface} }}\n[graph.nodes]\n{nodes}"),
    ];
    play(&folder, &lines)
}

fn value_noise(point: Vec3) -> f32 {
    let corner = |corner: u32| {
        let step = glam::UVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
        let cell = (point.floor().as_ivec3().as_uvec3().wrapping_add(step) & 255)
            .wrapping_mul([0x8da6_b343, 0xd816_3841, 0xcb1a_b31f].into());
        let key = cell.x.wrapping_add(cell.y).wrapping_add(cell.z);
        let once = (key ^ key >> 15).wrapping_mul(0x2c1b_3c6d);
        let fade = point.fract_gl().map(|t| t * t * (3.0 - 2.0 * t));
        ((once ^ once >> 13).wrapping_mul(0x297a_2d39) >> 8) as f32 / 16_777_216.0
            * (1.0 - (step.as_vec3() - fade).abs()).element_product()
    };
    (0..8).map(corner).sum()
}

#[test]
fn every_node_gives_on_the_gpu_what_it_gives_on_the_cpu_on_both_paths() {
    let nodes = "
        p.subtract = ['position', [5, 0, 0]]
        scaled.multiply = ['p', 3, 'time']
        clouds.noise = { at = 'scaled.xy', octaves = 2, gain = 0.25 }
        fire.ramp = { at = 'clouds', stops = [[0.2, 0], [0.5, [1, 0, 0]], [0.8, [1, 1, 0.5]]] }
        wave.sin = 'scaled'
        other.cos = 'local.y'
        size.abs = 'wave'
        root.sqrt = 'p.x'
        raised.power = ['size', 2.5]
        unit.normalize = ['p.xy', 1]
        turned.cross = ['unit', 'normal']
        far.length = 'uv'
        along.dot = ['turned', [1, 2, 3]]
        held.saturate = 'along'
        edge.smoothstep = [0.3, 0.9, 'far']
        least.min = ['raised', 'other', 0.8]
        most.max = ['least', 'root']
        whole.floor = 'scaled.x'
        part.fract = 'scaled.y'
        side.step = [0.01, 'p.y']
        never.divide = [1, 0]
        half.divide = ['part', 2]
        blend.mix = ['most', 'fire', 'edge']
        rest.value = ['held', 'half', 'side']
        sum.add = ['blend', 'rest', 'whole', 'never', 3]";
    let mut player = under("emissive = 'sum'", nodes, "");
    player.advance(0.7).unwrap();
    for path in ["render.path=deferred", "render.path=forward"] {
        apply_settings(&mut player, path);
        for (p, got) in samples(&player.screenshot([SIDE; 2]).unwrap())
            .filter(|own| own.0.x != 0.0 && own.0.y != 0.0)
        {
            let scaled = p * 2.1;
            let turn = Mat3::from_cols_array(&[2.0, -1.0, 2.0, 2.0, 2.0, -1.0, -1.0, 2.0, 2.0]);
            let clouds =
                (value_noise(scaled) + 0.25 * value_noise(turn * scaled * 0.7 + 17.3)) / 1.25;
            let share = |from: f32, to: f32, at: f32| ((at - from) / (to - from)).clamp(0.0, 1.0);
            let fire = (Vec3::X * share(0.2, 0.5, clouds))
                .lerp(Vec3::new(1.0, 1.0, 0.5), share(0.5, 0.8, clouds));
            let most = scaled.map(|own| {
                own.sin()
                    .abs()
                    .powf(2.5)
                    .min(p.y.cos())
                    .min(0.8)
                    .max(p.x.max(0.0).sqrt())
            });
            let edge = share(0.3, 0.9, (Vec2::new(1.0 + p.x, 1.0 - p.y) / 2.0).length());
            let held = p
                .with_z(1.0)
                .normalize()
                .cross(Vec3::Z)
                .dot(Vec3::new(1.0, 2.0, 3.0))
                .clamp(0.0, 1.0);
            let rest = Vec3::new(held, scaled.y.rem_euclid(1.0) / 2.0, f32::from(p.y > 0.01));
            assert_color(
                got,
                most.lerp(fire, edge * edge * (3.0 - 2.0 * edge)) + rest + scaled.x.floor() + 3.0,
                0.004,
            );
        }
    }
}

#[test]
fn textures_and_masks_drive_colour_and_opacity() {
    let nodes = "flipped.subtract = [1, 'uv']\nimage.texture = { map = 'halves.png', at = 'flipped' }\ncover.mask.map = 'halves.png'";
    let mut player = under(
        "base_color = 'image.rgb', opacity = 'cover'",
        nodes,
        "environment.intensity = 1",
    );
    for (point, got) in samples(&player.screenshot([SIDE; 2]).unwrap())
        .filter(|own| (0.1..0.9).contains(&own.0.x.abs()))
    {
        assert_color(
            got,
            if point.x < 0.0 {
                Vec3::Z
            } else {
                Vec3::ONE.lerp(Vec3::X, 0.25)
            },
            0.02,
        );
    }
}

#[test]
fn a_normal_a_bump_and_a_coat_change_the_light_as_their_formulas_say() {
    let sun = "light = [{ kind = 'directional', direction = [0, -1, -1], intensity = 3.14159265 }]";
    let nits = |surface, nodes, light| {
        center_radiance(&under(surface, nodes, light).screenshot([SIDE; 2]).unwrap())
    };
    assert_color(nits("normal = [0, 1, 1]", "", sun), [1.0; 3], 0.01);
    assert_color(
        nits("bump = 'slope'", "slope.multiply = ['local.y', 0.5]", sun),
        [(PI / 4.0 + 0.5f32.atan()).cos(); 3],
        0.01,
    );
    assert_color(
        nits(
            "base_color = 0, clearcoat = 0.5",
            "",
            "environment.intensity = 1",
        ),
        [0.02; 3],
        0.03,
    );
}

#[test]
fn graphs_that_differ_only_in_names_order_and_unused_nodes_share_one_shader() {
    let graph = |name: &str, nodes: &str| {
        format!("{{ name = '{name}', surface.roughness = '{name}', nodes = {{ {nodes} }} }},")
    };
    let graphs = [
        graph("a", "a.sin = 'b', b.abs = 'time'"),
        graph("z", "unused.cos = 1, c.abs = 'time', z.sin = 'c'"),
        graph("n", "n.sin = 'time'"),
    ];
    let models = ["a", "z", "n"]
        .map(|name| format!("{{ source = 'model.glb', materials = [{{ graph = '{name}' }}] }},"));
    let player = play(
        &white_wall(),
        &[
            FRONT_CAMERA,
            &format!("graph = [{}]", graphs.concat()),
            &format!("model = [{}]", models.concat()),
        ],
    );
    let worn = player
        .world()
        .scene()
        .materials
        .iter()
        .filter_map(|material| material.finish.graph);
    assert_eq!(
        (worn.collect(), player.world().scene().graphs.len()),
        (vec![0, 0, 1], 2)
    );
}
