//! FBX files, valid and not.

use cookhouse_formats::scene::{AlphaMode, LightKind, Projection, Slot, Wrap, world_transforms};
use cookhouse_importers::{ColliderKind, ImageSource};
use glam::{DVec3, Vec2};

use crate::fbx_file::{Fbx, doubles, ints, layer, properties};
use crate::support::{
    FBX, area, assert_bounds, assert_near, assert_refused, assert_warns, import, material,
    triangles,
};

#[test]
fn ascii_and_binary_give_the_same_model() {
    let file = Fbx::rich();
    let ascii = import(FBX, &file.ascii(), &[]).unwrap();
    let binary = file.import().unwrap();
    assert_eq!(format!("{ascii:#?}"), format!("{binary:#?}"));
    assert_eq!(binary.warnings, [""; 0]);
}

#[test]
fn inches_with_z_up_become_metres_with_y_up() {
    let mut file = Fbx::default();
    file.settings = vec![
        ("UnitScaleFactor", &[2.54]),
        ("CoordAxis", &[0.0]),
        ("UpAxis", &[2.0]),
        ("FrontAxis", &[1.0]),
        ("FrontAxisSign", &[-1.0]),
    ];
    let mesh = file.square(&[]);
    file.node(
        "floor",
        0,
        &[("Lcl Translation", &[0.0, 0.0, 100.0])],
        &[mesh],
    );
    let model = file.import().unwrap();
    assert_bounds(&model, [0.0, 2.54, -2.54], [2.54, 2.54, 0.0]);
    assert!(
        triangles(&model)
            .iter()
            .all(|&[a, b, c]| (b - a).cross(c - a).y > 0.0)
    );
}

#[test]
fn a_geometric_transform_moves_the_mesh_but_not_the_children() {
    assert_bounds(
        &Fbx::rich().import().unwrap(),
        [0.0, 0.0, 0.0],
        [3.0, 1.0, 3.0],
    );
}

#[test]
fn a_node_turns_about_its_pivot() {
    let mut file = Fbx::default();
    let mesh = file.square(&[]);
    file.node(
        "door",
        0,
        &[
            ("RotationPivot", &[100.0, 0.0, 0.0]),
            ("Lcl Rotation", &[0.0, 0.0, 180.0]),
        ],
        &[mesh],
    );
    assert_bounds(&file.import().unwrap(), [1.0, -1.0, 0.0], [2.0, 0.0, 0.0]);
}

#[test]
fn a_child_without_scale_inheritance_keeps_its_size() {
    let mut file = Fbx::default();
    let mesh = file.square(&[]);
    let parent = file.node("parent", 0, &[("Lcl Scaling", &[3.0; 3])], &[]);
    file.node(
        "child",
        parent,
        &[
            ("InheritType", &[2.0]),
            ("Lcl Translation", &[100.0, 0.0, 0.0]),
        ],
        &[mesh],
    );
    assert_bounds(&file.import().unwrap(), [3.0, 0.0, 0.0], [4.0, 1.0, 0.0]);
}

#[test]
fn instances_share_a_mesh_but_use_their_own_materials() {
    let model = Fbx::rich().import().unwrap();
    let material_names = |name: &str| {
        let mesh_use = model
            .nodes
            .iter()
            .filter(|node| node.name == name)
            .find_map(|node| node.mesh.as_ref())
            .unwrap();
        mesh_use
            .materials
            .iter()
            .map(|&index| model.materials[index as usize].name.as_str())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (
            model.meshes.len(),
            material_names("first"),
            material_names("second")
        ),
        (1, vec!["wall", "glass"], vec!["glass", "wall"])
    );
}

#[test]
fn corners_are_welded_with_v_flipped_and_colours_linear() {
    let mesh = &Fbx::rich().import().unwrap().meshes[0];
    assert_eq!((mesh.positions.len(), &mesh.parts[..]), (4, &[1, 1][..]));
    let top_right = mesh
        .positions
        .iter()
        .position(|&position| position == [1.0, 1.0, 0.0])
        .unwrap();
    assert_eq!(
        (mesh.uvs[0][top_right], mesh.normals[top_right]),
        ([1.0, 0.25], [0.0, 0.0, 1.0])
    );
    // 0.214 is the linear value of 0.5 in sRGB.
    assert_near(mesh.colors[top_right], [1.0, 0.214, 0.0, 0.25]);
}

#[test]
fn normals_are_generated_only_from_smoothing_data() {
    let normals = |layers: &[_]| {
        let mut file = Fbx::default();
        let mesh = file.square(layers);
        file.node("square", 0, &[], &[mesh]);
        file.import().unwrap().meshes.remove(0).normals
    };
    assert!(normals(&[]).is_empty());
    assert_eq!(
        normals(&[layer(
            "LayerElementSmoothing",
            "ByPolygon",
            ints("Smoothing", &[1, 1])
        )]),
        [[0.0, 0.0, 1.0]; 4]
    );
}

#[test]
fn a_concave_polygon_keeps_its_area() {
    let mut file = Fbx::default();
    let outline = [
        [3.0, 1.0],
        [1.0, 1.0],
        [1.0, 2.0],
        [0.0, 2.0],
        [0.0, 0.0],
        [3.0, 0.0],
    ]
    .map(|[x, y]| [x * 100.0, y * 100.0, 0.0]);
    let records = [
        doubles("Vertices", outline.as_flattened()),
        ints("PolygonVertexIndex", &[0, 1, 2, 3, 4, !5]),
    ];
    let mesh = file.object("Geometry", "corner", "Mesh", &records);
    file.node("corner", 0, &[], &[mesh]);
    assert!((area(&file.import().unwrap()) - 4.0).abs() < 1e-5);
}

#[test]
fn phong_colour_texture_and_transparency_convert_to_pbr() {
    let model = Fbx::rich().import().unwrap();
    let wall = material(&model, "wall");
    assert_eq!((wall.alpha, wall.base_color), (AlphaMode::Opaque, [1.0; 4]));
    let glass = material(&model, "glass");
    assert_eq!(
        (glass.alpha, glass.base_color),
        (AlphaMode::Blend, [0.25, 0.5, 0.25, 0.25])
    );
    assert_eq!(
        // A Phong exponent of 30 gives a roughness of (2 / 32)^(1/4) = 0.5.
        (glass.metallic, glass.roughness, glass.specular),
        (0.0, 0.5, 1.0)
    );
}

#[test]
fn external_and_embedded_textures_keep_their_uv_transform() {
    let model = Fbx::rich().import().unwrap();
    let textures = &material(&model, "wall").textures;
    let color = textures[&Slot::BaseColor];
    let normal = textures[&Slot::Normal];
    assert_eq!(
        model.images[color.texture as usize].source,
        ImageSource::File("maps\\wall.png".into())
    );
    assert_eq!(
        model.images[normal.texture as usize].source,
        ImageSource::Embedded(b"pixels"[..].into())
    );
    assert_eq!(color.sampler.wrap, [Wrap::Repeat, Wrap::Clamp]);
    // The image's bottom left stays put.
    assert_near(color.transform.transform_point2(Vec2::Y).into(), [0.0, 1.0]);
    assert_near(
        color.transform.transform_point2(Vec2::X).into(),
        [2.0, -3.0],
    );
}

#[test]
fn cameras_and_lights_face_minus_z_and_measure_in_metres() {
    let model = Fbx::rich().import().unwrap();
    let world = world_transforms(&model.nodes);
    let node_index = |name: &str| {
        model
            .nodes
            .iter()
            .position(|node| node.name == name)
            .unwrap()
    };
    let eye = node_index("eye");
    let lamp = node_index("lamp");
    // In FBX an unturned camera looks along +X, and a light shines down.
    assert!(
        world[eye]
            .transform_vector3(DVec3::NEG_Z)
            .abs_diff_eq(DVec3::X, 1e-6)
    );
    assert!(
        world[lamp]
            .transform_vector3(DVec3::NEG_Z)
            .abs_diff_eq(DVec3::NEG_Y, 1e-6)
    );

    let camera = model.nodes[eye].camera.unwrap();
    let light = model.nodes[lamp].light.unwrap();
    assert_eq!(
        camera.projection,
        Projection::Perspective {
            fov_y: std::f32::consts::FRAC_PI_2
        }
    );
    assert_near([camera.near, camera.far.unwrap()], [0.1, 50.0]);
    assert_eq!(
        (light.kind, light.intensity),
        (
            LightKind::Spot {
                inner: 0.0,
                outer: std::f32::consts::FRAC_PI_4
            },
            3.0
        )
    );
}

#[test]
fn a_pbr_shader_keeps_its_layers() {
    let mut file = Fbx::default();
    let values: [(&str, &[f64]); 6] = [
        ("Maya|baseColor", &[1.0, 0.5, 0.0]),
        ("Maya|metalness", &[0.75]),
        ("Maya|specularRoughness", &[0.25]),
        ("Maya|specularIOR", &[1.25]),
        ("Maya|coat", &[0.5]),
        ("Maya|coatRoughness", &[0.125]),
    ];
    let mesh = file.square(&[]);
    let paint = file.maya_material("paint", "ARNOLD_SHADER_ID", &values);
    file.node("panel", 0, &[], &[mesh, paint]);
    let paint_material = &file.import().unwrap().materials[0];
    assert_eq!(
        (
            paint_material.base_color,
            paint_material.metallic,
            paint_material.roughness,
            paint_material.ior
        ),
        ([1.0, 0.5, 0.0, 1.0], 0.75, 0.25, 1.25)
    );
    assert_eq!(
        (
            paint_material.clearcoat.strength,
            paint_material.clearcoat.roughness
        ),
        (0.5, 0.125)
    );
}

#[test]
fn collider_meshes_are_imported_as_colliders_even_when_hidden() {
    let mut file = Fbx::default();
    let mesh = file.square(&[]);
    file.node("wall", 0, &[], &[mesh]);
    file.node("UCX_wall_01", 0, &[("Visibility", &[0.0])], &[mesh]);
    file.node("kit:ubx_wall", 0, &[], &[mesh]);
    let model = file.import().unwrap();
    let kinds: Vec<_> = model
        .colliders
        .iter()
        .map(|collider| collider.kind)
        .collect();
    assert_eq!(
        (kinds, triangles(&model).len(), model.warnings.len()),
        (vec![ColliderKind::Convex, ColliderKind::Box], 2, 0)
    );
}

#[test]
fn a_hidden_mesh_is_left_out_with_a_warning() {
    let mut file = Fbx::default();
    let mesh = file.square(&[]);
    file.node("guide", 0, &[("Visibility", &[0.0])], &[mesh]);
    let model = file.import().unwrap();
    assert!(model.meshes.is_empty());
    assert_warns(&model, "hidden node \"guide\"");
}

#[test]
fn bad_indices_and_non_finite_numbers_are_refused() {
    let triangle = |x: f64, last: i32, scale: f64| {
        let mut file = Fbx::default();
        let vertices = doubles("Vertices", &[x, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        let mesh = file.object(
            "Geometry",
            "",
            "Mesh",
            &[vertices, ints("PolygonVertexIndex", &[0, 1, !last])],
        );
        file.node("triangle", 0, &[("Lcl Scaling", &[scale; 3])], &[mesh]);
        file.import()
    };
    assert_refused(triangle(0.0, 3, 1.0), "index is out of range");
    assert_refused(triangle(f64::NAN, 2, 1.0), "position is not finite");
    assert_refused(triangle(0.0, 2, f64::INFINITY), "transform is not finite");
}

#[test]
fn a_node_cycle_is_refused() {
    let mut file = Fbx::default();
    let first = file.object("Model", "first", "Null", &[]);
    let second = file.node("second", first, &[], &[]);
    file.connect(first, second);
    assert_refused(file.import(), "cycle");
}

#[test]
fn an_array_that_claims_more_than_the_file_holds_is_refused() {
    let mut bytes = Fbx::rich().binary();
    // The array's length follows the record's name and the type letter `d`, which are 9 bytes
    // together.
    let length_offset = bytes
        .windows(9)
        .position(|window| window == b"Verticesd")
        .unwrap()
        + 9;
    bytes[length_offset..length_offset + 4].copy_from_slice(&0x7000_0000u32.to_le_bytes());
    assert_refused(import(FBX, &bytes, &[]), "claims more data");
}

#[test]
fn an_area_light_is_a_rectangle_with_the_power_of_a_point_light() {
    const AREA: f64 = 3.0;
    // Both lights measure 2 m by 0.5 m. Blender's is 1 unit wide before scaling, and Maya's 2.
    let blender: &[(&str, &[f64])] = &[("Lcl Scaling", &[200.0, 700.0, 50.0])];
    let maya: &[(&str, &[f64])] = &[
        ("RotationActive", &[1.0]),
        ("PostRotation", &[-90.0, 0.0, 0.0]),
        ("Lcl Scaling", &[100.0, 25.0, 700.0]),
    ];
    for (creator, transform, direction) in [
        ("Blender (stable FBX IO) - 4.5.0", blender, DVec3::NEG_Y),
        ("FBX SDK/FBX Plugins version 2020.3", maya, DVec3::NEG_Z),
    ] {
        let mut file = Fbx::default();
        file.creator = creator;
        let attributes = properties(&[("LightType", &[AREA]), ("Intensity", &[300.0])]);
        let light = file.object("NodeAttribute", "", "Light", &[attributes]);
        file.node("panel", 0, transform, &[light]);
        let model = file.import().unwrap();
        assert_eq!(model.warnings, [""; 0]);

        let light = model.nodes.last().unwrap().light.unwrap();
        let LightKind::Rect { size } = light.kind else {
            panic!("{light:?}")
        };
        let axes = world_transforms(&model.nodes).last().unwrap().matrix3;
        let width = size[0] * axes.x_axis.length() as f32;
        let height = size[1] * axes.y_axis.length() as f32;
        assert_near([width, height], [2.0, 0.5]);
        assert!((-axes.z_axis.normalize()).abs_diff_eq(direction, 1e-6));
        // A point of 3 cd gives 12π lm, and a square metre of L nits gives πL lm.
        assert_near([light.intensity], [12.0]);
    }
}
