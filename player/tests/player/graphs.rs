//! Material graphs on the GPU, compared with the same arithmetic on the CPU.

use std::f32::consts::PI;

use cookhouse_fixtures::images::png;
use cookhouse_player::Player;
use glam::{Mat3, UVec3, Vec2, Vec3};

use crate::assets::white_wall;
use crate::picture::{assert_color, center_radiance, samples};
use crate::stage::{FRONT_CAMERA, apply_settings, play, square_screenshot};

/// Plays a wall whose material is a graph of these surface outputs and nodes. The wall and the
/// camera are at X = 5, so that world positions differ from local ones.
fn wall_with_graph(surface: &str, nodes: &str, light: &str) -> Player {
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

/// Returns the shader's pseudo-random value, from 0 to 1, at a lattice point.
fn lattice_value(cell: UVec3) -> f32 {
    let scrambled = (cell & 255).wrapping_mul([0x8da6_b343, 0xd816_3841, 0xcb1a_b31f].into());
    let mut hash = scrambled
        .x
        .wrapping_add(scrambled.y)
        .wrapping_add(scrambled.z);
    hash = (hash ^ hash >> 15).wrapping_mul(0x2c1b_3c6d);
    hash = (hash ^ hash >> 13).wrapping_mul(0x297a_2d39);
    (hash >> 8) as f32 / 16_777_216.0
}

fn value_noise(point: Vec3) -> f32 {
    let cell = point.floor().as_ivec3().as_uvec3();
    let fade = point.fract_gl().map(|t| t * t * (3.0 - 2.0 * t));
    let mut value = 0.0;
    for corner in 0..8 {
        let offset = UVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
        let weight = (1.0 - (offset.as_vec3() - fade).abs()).element_product();
        value += lattice_value(cell.wrapping_add(offset)) * weight;
    }
    value
}

/// A graph that uses every arithmetic node.
const EVERY_NODE: &str = "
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

/// Evaluates the node `sum` of [`EVERY_NODE`] at a time of 0.7 s. Locals are named after its nodes.
fn evaluate_every_node(p: Vec3) -> Vec3 {
    let linear_step =
        |from: f32, to: f32, value: f32| ((value - from) / (to - from)).clamp(0.0, 1.0);
    // The factor is 3 times the time.
    let scaled = p * 2.1;
    let octave_rotation = Mat3::from_cols_array(&[2.0, -1.0, 2.0, 2.0, 2.0, -1.0, -1.0, 2.0, 2.0]);
    let second_octave = value_noise(octave_rotation * scaled * 0.7 + 17.3);
    let clouds = (value_noise(scaled) + 0.25 * second_octave) / 1.25;
    let black_to_red = Vec3::X * linear_step(0.2, 0.5, clouds);
    let fire = black_to_red.lerp(Vec3::new(1.0, 1.0, 0.5), linear_step(0.5, 0.8, clouds));

    let raised = scaled.map(|angle| angle.sin().abs().powf(2.5));
    let root = p.x.max(0.0).sqrt();
    let most = raised.map(|value| value.min(p.y.cos()).min(0.8).max(root));
    let uv = Vec2::new(1.0 + p.x, 1.0 - p.y) / 2.0;
    let t = linear_step(0.3, 0.9, uv.length());
    let blend = most.lerp(fire, t * t * (3.0 - 2.0 * t));

    let turned = p.with_z(1.0).normalize().cross(Vec3::Z);
    let held = turned.dot(Vec3::new(1.0, 2.0, 3.0)).clamp(0.0, 1.0);
    let rest = Vec3::new(held, scaled.y.rem_euclid(1.0) / 2.0, f32::from(p.y > 0.01));
    // Division by zero gives 0, so the node `never` adds nothing.
    blend + rest + scaled.x.floor() + 3.0
}

#[test]
fn every_graph_node_matches_its_cpu_reference_on_both_paths() {
    let mut player = wall_with_graph("emissive = 'sum'", EVERY_NODE, "");
    player.advance(0.7).unwrap();
    for path in ["render.path=deferred", "render.path=forward"] {
        apply_settings(&mut player, path);
        for (point, radiance) in samples(&square_screenshot(&mut player)) {
            // `floor` and `fract` jump on the axes.
            if point.x != 0.0 && point.y != 0.0 {
                assert_color(radiance, evaluate_every_node(point), 0.004);
            }
        }
    }
}

#[test]
fn textures_and_masks_drive_colour_and_opacity() {
    let nodes = "flipped.subtract = [1, 'uv']\nimage.texture = { map = 'halves.png', at = 'flipped' }\ncover.mask.map = 'halves.png'";
    let surface = "base_color = 'image.rgb', opacity = 'cover'";
    let mut player = wall_with_graph(surface, nodes, "environment.intensity = 1");
    for (point, radiance) in samples(&square_screenshot(&mut player)) {
        if (0.1..0.9).contains(&point.x.abs()) {
            // The colour is flipped and the mask is not. The left is opaque blue, and the right is
            // a quarter of red over the white sky.
            let expected = if point.x < 0.0 {
                Vec3::Z
            } else {
                Vec3::ONE.lerp(Vec3::X, 0.25)
            };
            assert_color(radiance, expected, 0.02);
        }
    }
}

#[test]
fn normal_bump_and_clearcoat_outputs_match_their_formulas() {
    // The sun is 45 degrees above the normal, and gives 1 nit to a surface that faces it.
    let sun = "light = [{ kind = 'directional', direction = [0, -1, -1], intensity = 3.14159265 }]";
    let nits = |surface, nodes, light| {
        center_radiance(&square_screenshot(&mut wall_with_graph(
            surface, nodes, light,
        )))
    };
    assert_color(nits("normal = [0, 1, 1]", "", sun), [1.0; 3], 0.01);

    let bumped = nits("bump = 'slope'", "slope.multiply = ['local.y', 0.5]", sun);
    let angle_to_sun = PI / 4.0 + 0.5f32.atan();
    assert_color(bumped, [angle_to_sun.cos(); 3], 0.01);

    // A full clear coat reflects 4%, so a factor of 0.5 reflects 2%.
    let coated = nits(
        "base_color = 0, clearcoat = 0.5",
        "",
        "environment.intensity = 1",
    );
    assert_color(coated, [0.02; 3], 0.03);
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
    let graphs = format!("graph = [{}]", graphs.concat());
    let models = format!("model = [{}]", models.concat());
    let player = play(&white_wall(), &[FRONT_CAMERA, &graphs, &models]);

    let scene = player.world().scene();
    let graph_indices: Vec<_> = scene
        .nodes
        .iter()
        .filter_map(|node| node.mesh.as_ref())
        .filter_map(|mesh| scene.materials[mesh.materials[0] as usize].finish.graph)
        .collect();
    assert_eq!(graph_indices, [0, 0, 1]);
    assert_eq!(scene.graphs.len(), 2);
}

#[test]
fn an_animated_cut_out_casts_the_shadow_of_its_current_shape() {
    // The screen is behind the camera. It is solid where X is less than the time in seconds.
    let lines = [
        "camera = [{ position = [0, 0, 1], height = 2 }]",
        "model = [{ source = 'model.glb' }, { source = 'model.glb', position = [0, 0, 2], scale = 2, materials = [{ graph = 'a' }] }]",
        "light = [{ kind = 'directional', direction = [0, 0, -1], intensity = 1 }]",
        "player.shadow = { enabled = true, resolution = 256 }",
        "[[graph]]\nname = 'a'\ncutoff = 0.5\nsurface = { opacity = 'solid' }",
        "[graph.nodes]\nsolid.step = ['position.x', 'time']",
    ];
    let mut player = play(&white_wall(), &lines);
    for edge in [0.0, 0.5] {
        for (point, radiance) in samples(&square_screenshot(&mut player)) {
            if (point.x - edge).abs() > 0.15 {
                assert_color(radiance, [f32::from(point.x > edge) / PI; 3], 0.01);
            }
        }
        player.advance(0.5).unwrap();
    }
}
