//! OBJ files and their libraries.

use std::f32::consts::PI;

use cookhouse_formats::scene::{AlphaMode, Channel, Material, Slot, Wrap};
use cookhouse_importers::{ImageSource, ImportError, Model};
use glam::Vec2;

use crate::support::{
    OBJ, area, assert_bounds, assert_near, assert_refused, assert_warns, import, material,
    triangles,
};

const SQUARE: &str = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nf 1 2 3 4\n";

/// Two triangles that meet at a right angle along the X axis.
const FOLD: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n";

/// A file with most of what the importer reads, and its libraries.
pub(crate) const RICH: &str = "mtllib maps/wall.mtl metal.mtl\no fold\n\
    v 0 0 0 1 0.5 0\nv 1 0 0 1 1 1\nv 0 1 0 0 0 0\nv 0 0 1 0 0 1\nvt 0 0\nvt 1 0\nvt 0 0.75\n\
    usemtl wall\ns 1\nf 1/1 2/2 3/3\nusemtl metal\nf -3/2 -4/1 -1/3\n";
pub(crate) const LIBRARIES: [(&str, &[u8]); 2] = [
    (
        "maps/wall.mtl",
        b"newmtl wall\nKd 0.1 0.1 0.1\nKs 1 1 1\nNs 30\nmap_Kd -s 2 4 1 -clamp on old wall.png\n\
        map_d -imfchan m C:\\art\\holes.png\nbump -bm 0.5 wall_normal.png\n",
    ),
    (
        "metal.mtl",
        b"newmtl metal\r\nKd 1 0.5 0\r\nPm 1\r\nPr 0.25\r\nTr 0.25\r\nKe 2 0 0\r\nNi 1.25\r\nPc 0.5\r\nPcr 0.125\r\n\
    Ps 0 0.5 1\r\naniso 0.75\r\nanisor 0.5\r\nmap_bump dents.png",
    ),
];

fn obj(text: &str) -> Result<Model, ImportError> {
    import(OBJ, text.as_bytes(), &LIBRARIES)
}

#[test]
fn line_endings_whitespace_and_index_styles_all_parse() {
    for text in [
        SQUARE.replace('\n', "\r\n"),
        SQUARE.replace('\n', "\r"),
        format!("\u{feff}{SQUARE}"),
        format!("{SQUARE}\0\n"),
        format!("# größe\n\n{}", SQUARE.replace(' ', "\t")),
        SQUARE.replace("f 1 2 ", "f 1 2 \\\n"),
        SQUARE.replace("4\n", "4 # the face\n"),
        "v 0 0 0\nv 2 0 0\nv 2 2 0\nf -3 -2 -1\nv 0 2 0\nf -4 -2 -1".into(),
        "v 3 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 3 0 0\nf 1 2 3 4 5 6\n".into(),
    ] {
        let model = obj(&text).unwrap();
        assert_eq!(area(&model), 4.0, "{text:?}");
        assert!(
            model.meshes[0].normals.is_empty() && model.warnings.is_empty(),
            "{text:?}"
        );
        assert_eq!(model.materials, [Material::default()]);
    }
}

#[test]
fn faces_share_normals_only_within_a_smoothing_group() {
    let fold = |first: &str, second: &str| {
        obj(&format!("{FOLD}s {first}\nf 1 2 3\ns {second}\nf 2 1 4\n"))
            .unwrap()
            .meshes
            .remove(0)
            .normals
    };
    assert!(fold("off", "off").is_empty());
    assert_eq!(fold("1", "1").len(), 4);
    assert_near(fold("1", "1")[0], [0.0, 0.5f32.sqrt(), 0.5f32.sqrt()]);
    for hard in [fold("1", "2"), fold("off", "1"), fold("1", "0")] {
        assert_eq!(hard, [[[0.0, 0.0, 1.0]; 3], [[0.0, 1.0, 0.0]; 3]].concat());
    }
}

#[test]
fn smoothing_groups_follow_their_faces_across_objects_and_lines() {
    let model = obj(&format!(
        "{FOLD}o a\ns 1\nf 1 2 3\nl 1 2 3\ns 2\nf 2 1 4\no b\nf 1 2 3\nf 2 1 4\n"
    ))
    .unwrap();
    assert_eq!(
        model
            .meshes
            .iter()
            .map(|mesh| mesh.positions.len())
            .collect::<Vec<_>>(),
        [6, 4]
    );
    assert_warns(&model, "points and lines");
}

#[test]
fn missing_normals_are_zero_when_other_faces_have_normals() {
    let model = obj(&format!("{FOLD}vn 0 0 1\nf 1//1 2//1 3//1\nf 2 1 4\n")).unwrap();
    assert_eq!(
        model.meshes[0].normals,
        [[[0.0, 0.0, 1.0]; 3], [[0.0; 3]; 3]].concat()
    );
}

#[test]
fn v_is_flipped_and_vertex_colours_are_linear() {
    let mesh = &obj(RICH).unwrap().meshes[0];
    assert_eq!(
        (&mesh.parts[..], mesh.uvs[0][2]),
        (&[1, 1][..], [0.0, 0.25])
    );
    // 0.214 is the linear value of 0.5 in sRGB, and 0.216 that of 128 / 255.
    assert_near(mesh.colors[0], [1.0, 0.214, 0.0, 1.0]);
    let bytes = obj("v 0 0 0 255 128 0\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nf 1 2 3\n").unwrap();
    assert_near(bytes.meshes[0].colors[0], [1.0, 0.216, 0.0, 1.0]);
}

#[test]
fn maps_resolve_from_the_mtl_folder_and_keep_their_options() {
    let model = obj(RICH).unwrap();
    let wall = material(&model, "wall");
    let color = wall.textures[&Slot::BaseColor];
    let normal = wall.textures[&Slot::Normal];
    let opacity = wall.textures[&Slot::Opacity];
    let sources = [color, normal, opacity]
        .map(|texture_use| model.images[texture_use.texture as usize].source.clone());
    let expected = [
        "maps/old wall.png",
        "maps/wall_normal.png",
        "C:\\art\\holes.png",
    ];
    assert_eq!(sources, expected.map(|path| ImageSource::File(path.into())));
    assert_eq!(
        (wall.base_color, wall.roughness, wall.normal_scale),
        ([1.0; 4], 0.5, 0.5)
    );
    assert_eq!(
        (wall.alpha, opacity.channel, color.sampler.wrap),
        (AlphaMode::Mask(0.5), Channel::Alpha, [Wrap::Clamp; 2])
    );
    assert_near(
        color.transform.transform_point2(Vec2::X).into(),
        [2.0, -3.0],
    );
}

#[test]
fn pbr_fields_are_read_and_a_height_map_is_not_taken_for_normals() {
    let model = obj(RICH).unwrap();
    let metal = material(&model, "metal");
    assert_eq!(
        (metal.base_color, metal.alpha),
        ([1.0, 0.5, 0.0, 0.75], AlphaMode::Blend)
    );
    assert_eq!(
        (metal.metallic, metal.roughness, metal.emissive),
        (1.0, 0.25, [2.0, 0.0, 0.0])
    );
    assert_eq!(
        (
            metal.ior,
            metal.clearcoat.strength,
            metal.clearcoat.roughness
        ),
        (1.25, 0.5, 0.125)
    );
    assert_eq!(
        (
            metal.sheen.color,
            metal.anisotropy.strength,
            metal.anisotropy.rotation
        ),
        ([0.0, 0.5, 1.0], 0.75, PI)
    );
    assert_eq!(metal.textures[&Slot::Normal].channel, Channel::Bump);
}

#[test]
fn a_missing_library_warns_and_uses_a_magenta_placeholder() {
    let model = obj(&format!("mtllib long gone.mtl\nusemtl gone\n{SQUARE}")).unwrap();
    assert_warns(&model, "long gone.mtl is missing");
    assert_eq!(material(&model, "gone").base_color, [1.0, 0.0, 1.0, 1.0]);
}

#[test]
fn a_mesh_far_from_the_origin_keeps_millimetre_precision() {
    let model =
        obj("v 500000.001 0 4000000\nv 500001.002 0 4000000\nv 500001 1 4000000.003\nf 1 2 3\n")
            .unwrap();
    assert_bounds(
        &model,
        [500_000.001, 0.0, 4_000_000.0],
        [500_001.002, 1.0, 4_000_000.003],
    );
}

#[test]
fn a_file_without_faces_is_an_empty_model() {
    assert!(obj("").unwrap().meshes.is_empty());
    assert_warns(&obj(FOLD).unwrap(), "points and lines");
}

#[test]
fn obj_errors_report_their_line() {
    for (last, expected_text) in [
        ("f 1 2 5", "line 6: vertex index 5 is out of range"),
        ("f 1 2 -5", "line 6: vertex index -5 is out of range"),
        ("f 0 1 2", "line 6: vertex index 0 is out of range"),
        ("f 1 2 x", "line 6: \"x\" is not a corner"),
        ("v 1 2", "line 6: a vertex has fewer than three"),
        ("v 1 2 three", "line 6: \"three\" is not a number"),
        ("v 1 - 3", "line 6: \"-\" is not a number"),
        ("vt . 0", "line 6: \".\" is not a number"),
        ("v 1,234.5 0 0", "line 6: \"1,234.5\" is not a number"),
        ("v 1,234 0.5 0", "line 6: \"1,234\" is ambiguous"),
        ("v nan 0 0\nf 1 2 5", "position is not finite"),
        ("\0\0\0", "not ASCII or UTF-8"),
    ] {
        assert_refused(obj(&format!("{SQUARE}{last}\n")), expected_text);
    }
}

/// The square, in a material that has these statements.
fn square_with_material(statements: &str) -> Result<Model, ImportError> {
    let library = format!("newmtl m\n{statements}\n");
    import(
        OBJ,
        format!("mtllib a.mtl\nusemtl m\n{SQUARE}").as_bytes(),
        &[("a.mtl", library.as_bytes())],
    )
}

#[test]
fn decimal_commas_are_read_in_models_libraries_and_map_options() {
    for text in [
        "# by A, for B\nv -0,5 0 0\nv 1,500 0 0\nv 1,500 2,5e-1 0\nf 1 2 3\n",
        "v -0.5, 0, 0\nv 1.5, 0, 0\nv 1.5, 0.25, 0\nf 1 2 3\n",
    ] {
        assert_bounds(&obj(text).unwrap(), [-0.5, 0.0, 0.0], [1.5, 0.25, 0.0]);
    }
    let model =
        square_with_material("Kd 0,25 0,5 1,000\nd 0,75\nNs 10.0\nnorm -bm 0,5 -s 2,5 1 1 a,b.png")
            .unwrap();
    let material = &model.materials[0];
    assert_eq!(
        (material.base_color, material.normal_scale),
        ([0.25, 0.5, 1.0, 0.75], 0.5)
    );
    assert_eq!(
        material.textures[&Slot::Normal].transform.matrix2.x_axis.x,
        2.5
    );
    assert_eq!(model.images[0].name, "a,b.png");
}

#[test]
fn invalid_mtl_numbers_are_reported_instead_of_read_as_zero() {
    for (statement, expected_text) in [
        ("d one", "a.mtl: line 2: \"one\" is not a number"),
        ("d 1.0f", "\"1.0f\" is not a number"),
        ("Kd 1 1 x", "\"x\" is not a number"),
        ("Kd 1 1", "needs one or three"),
    ] {
        assert_refused(square_with_material(statement), expected_text);
    }
    for statement in [
        "d -1.#IND00",
        "d nan",
        "Kd spectral red.rfl",
        "Kd xyz 1 1 1",
    ] {
        let model = square_with_material(&format!("Ks 0 0 0\n{statement}")).unwrap();
        assert_eq!(
            model.materials[0].base_color,
            Material::default().base_color,
            "{statement}"
        );
        assert_warns(&model, "a.mtl: line 3");
    }
    assert_eq!(
        square_with_material("KD 0.5 # grey\nd -halo 0.25")
            .unwrap()
            .materials[0]
            .base_color,
        [0.5, 0.5, 0.5, 0.25]
    );
}

#[test]
fn indices_to_absent_normals_and_coordinates_are_dropped_with_a_warning() {
    for face in ["f 1/1/1 2/2/2 3/3/3", "f 1/-3/-3 2/-2/-2 3/-1/-1"] {
        let model = obj(&format!("{FOLD}{face}\n")).unwrap();
        assert!(
            area(&model) == 0.5
                && model.meshes[0].normals.is_empty()
                && model.meshes[0].uvs[0].is_empty()
        );
        assert_warns(&model, "line 5 on, indices to texture coordinates");
        assert_warns(&model, "line 5 on, indices to normals");
    }
    let model = obj(&format!("{FOLD}vn 0 0 1\nf 1//1 2//1 3//2\n")).unwrap();
    assert_eq!(
        model.meshes[0].normals,
        [[0.0, 0.0, 1.0], [0.0, 0.0, 1.0], [0.0; 3]]
    );
    assert_warns(&model, "line 6 on, indices to normals");
}

#[test]
fn a_large_concave_polygon_keeps_its_area_whichever_way_it_faces() {
    const CORNERS: usize = 1000;
    let step = 2.0 * PI / CORNERS as f32;
    let planes: [fn(Vec2) -> [f32; 3]; 3] = [
        |point| [point.x, point.y, 0.0],
        |point| [point.x, 0.0, point.y],
        |point| [point.y * 0.6, point.y * 0.8, point.x],
    ];
    for plane in planes {
        let mut text = String::new();
        let mut face = String::from("f");
        for corner in 0..CORNERS {
            let radius = if corner % 2 == 0 { 1.0 } else { 2.0 };
            let [x, y, z] = plane(Vec2::from_angle(step * corner as f32) * radius);
            text += &format!("v {x} {y} {z}\n");
            face += &format!(" {}", corner + 1);
        }
        let star = import(OBJ, (text + &face).as_bytes(), &[]).unwrap();
        // The star is a fan of triangles whose sides of 1 and 2 enclose the angle `step`, so each
        // has an area of sin(`step`).
        assert!((area(&star) - f64::from(CORNERS as f32 * step.sin())).abs() < 1e-3);
    }
}

/// The square, in the material `used` of `library`.
fn from_library(library: &str, used: &str) -> Model {
    let text = format!("mtllib a.mtl\nusemtl {used}\n{SQUARE}");
    import(OBJ, text.as_bytes(), &[("a.mtl", library.as_bytes())]).unwrap()
}

#[test]
fn hash_signs_in_material_names_are_distinguished_from_comments() {
    for (defined, other, used, name) in [
        (
            "Paint #ff0000",
            "Paint #c0c0ff",
            "Paint #ff0000",
            "Paint #ff0000",
        ),
        ("#ff0000", "#c0c0ff", "#ff0000", "#ff0000"),
        ("Paint #red", "Paint #blue", "Paint #red", "Paint #red"),
        (
            "Paint #ff0000",
            "Paint",
            "Paint #ff0000 #lid",
            "Paint #ff0000",
        ),
        ("Paint", "Oil", "Paint #for the lid", "Paint"),
        ("Paint #glossy", "Oil", "Paint", "Paint"),
    ] {
        let library = format!("newmtl {defined}\nKd 1 0 0\nnewmtl {other}\nKd 0 0 1\n");
        let model = from_library(&library, used);
        assert_eq!(
            material(&model, name).base_color,
            [1.0, 0.0, 0.0, 1.0],
            "{used}"
        );
    }
}

#[test]
fn a_texture_path_may_contain_a_hash_sign() {
    let model = square_with_material("map_Kd kit v1.a #2/t.png #was a.tga").unwrap();
    assert_eq!(
        model.images[0].source,
        ImageSource::File("kit v1.a #2/t.png".into())
    );
}

#[test]
fn bump_maps_are_not_classified_as_normal_maps_on_import() {
    for (header, map, scale) in [
        ("# Blender MTL File", "h.png", 3.0),
        ("", "wall_N_bump.png", 3.0),
        ("", "h.png", 2.0),
    ] {
        let model = from_library(&format!("{header}\nnewmtl m\nmap_Bump -bm 3 {map}"), "m");
        assert_eq!(
            model.materials[0].textures[&Slot::Normal].channel,
            Channel::Bump
        );
        assert_eq!(model.materials[0].normal_scale, scale);
    }
}

#[test]
fn map_ns_and_map_refl_are_read_only_from_blender_files() {
    for keyword in ["map_refl", "refl"] {
        let library =
            format!("newmtl m\nNs 250\nKs 0.5 0.5 0.5\nmap_Ns rough.png\n{keyword} metal.png");
        let model = from_library(&format!("# Blender 4.2 MTL File\n{library}"), "m");
        let material = &model.materials[0];
        let image = |slot| &model.images[material.textures[&slot].texture as usize].name;
        assert_eq!(
            [Slot::Roughness, Slot::Metallic].map(image),
            ["rough.png", "metal.png"]
        );
        assert_eq!([material.roughness, material.metallic], [1.0, 1.0]);

        let model = from_library(&library, "m");
        assert!(model.images.is_empty());
        assert_warns(&model, "`map_Ns` is left out");
        assert_warns(&model, "`map_refl` is left out");
    }
}

#[test]
fn a_bent_quad_is_split_along_its_shorter_diagonal() {
    let vertices = "v 0 0 0\nv 3 0 1\nv 4 1 0\nv 1 1 1\n";
    for face in ["f 1 2 3 4", "f 2 3 4 1"] {
        let model = import(OBJ, format!("{vertices}{face}").as_bytes(), &[]).unwrap();
        for triangle in triangles(&model) {
            let raised = triangle.iter().filter(|corner| corner.z == 1.0);
            assert_eq!(raised.count(), 2, "{face}");
        }
    }
}

#[test]
fn normals_that_a_c_library_printed_as_not_finite_are_generated() {
    for word in ["-1.#IND00", "1.#QNAN0", "-nan(ind)", "nan"] {
        let text = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nvn {word} 0 1\nf 1//1 2//1 3//1");
        let model = import(OBJ, text.as_bytes(), &[]).unwrap();
        let normals = &model.meshes[0].normals;
        assert!(normals.iter().all(|&normal| normal == [0.0; 3]), "{word}");
    }
}

#[test]
fn faces_before_the_first_material_do_not_take_it() {
    let text = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nusemtl red\nf 3 2 1";
    let library: &[u8] = b"newmtl red\nKd 1 0 0";
    let model = import(OBJ, text.as_bytes(), &[("a.mtl", library)]).unwrap();
    let materials = &model.nodes[0].mesh.as_ref().unwrap().materials;
    let is_red = |&index: &u32| model.materials[index as usize].name == "red";
    assert_eq!(Vec::from_iter(materials.iter().map(is_red)), [false, true]);
}

/// One face in the XY plane, through these corners.
fn flat_polygon(corners: &[[f64; 2]]) -> cookhouse_importers::Model {
    let mut text = String::new();
    let mut face = "f".to_owned();
    for (index, [x, y]) in (1..).zip(corners) {
        text += &format!("v {x} {y} 0\n");
        face += &format!(" {index}");
    }
    import(OBJ, (text + &face).as_bytes(), &[]).unwrap()
}

#[test]
fn a_twisted_quad_keeps_both_of_its_triangles() {
    let twisted = flat_polygon(&[[0.0, 0.0], [4.0, 0.0], [0.0, 2.0], [3.0, 2.0]]);
    assert_eq!(triangles(&twisted).len(), 2);
}

#[test]
fn a_wall_that_reaches_its_windows_along_doubled_edges_keeps_its_area() {
    let left = [[0, 0], [2, 2], [2, 8], [4, 8], [4, 2], [2, 2], [0, 0]];
    let right = [[10, 0], [8, 2], [6, 2], [6, 8], [8, 8], [8, 2], [10, 0]];
    let outline = [&left[..], &right, &[[10, 10], [0, 10]]].concat();
    let corners = Vec::from_iter(outline.iter().map(|corner| corner.map(f64::from)));
    assert_eq!(area(&flat_polygon(&corners)), 100.0 - 2.0 * 12.0);
}

#[test]
fn a_small_loop_in_a_concave_outline_does_not_fill_it_in() {
    let letter_u = [[0, 0], [10, 0], [10, 10], [8, 10], [8, 2], [2, 2], [2, 10]];
    let mut corners = Vec::from(letter_u.map(|corner| corner.map(f64::from)));
    corners.extend([[-0.2, 10.0], [0.0, 10.2]]);
    // The U has an area of 52, and its opening has 48.
    assert!((area(&flat_polygon(&corners)) - 52.0).abs() < 2.0);
}

#[test]
fn each_object_has_its_own_range_of_vertex_colours() {
    let object = |name: &str, grey: &str| {
        let color = [grey; 3].join(" ");
        format!("o {name}\nv 0 0 0 {color}\nv 1 0 0 {color}\nv 0 1 0 {color}\nf -3 -2 -1\n")
    };
    let text = object("fractions", "0.2") + &object("bytes", "51");
    let model = import(OBJ, text.as_bytes(), &[]).unwrap();
    assert_near(model.meshes[0].colors[0], model.meshes[1].colors[0]);
}
