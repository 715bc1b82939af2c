//! USD's text syntax, transforms, units, visibility, cameras and lights.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use cookhouse_formats::scene::{LightKind, Projection};

use crate::support::{
    assert_bounds, assert_near, assert_refused, assert_same, assert_warns, with_bom_and_crlf,
};
use crate::usd_file::{RICH, cube_sizes, layer, node, place, shifted, stage, stage_with};

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let model = stage_with(RICH, &[]).unwrap();
    assert_bounds(&model, [0.01, 0.0, -0.03], [0.05, 0.095, 0.0]);
    assert_eq!(model.images[0].name, "paint@2.png");
    assert_same(stage_with(&with_bom_and_crlf(RICH), &[]), Ok(model));
}

#[test]
fn malformed_text_is_refused_with_its_line() {
    for (prims, message) in [
        (
            "def Cube \"A\" {\n double size = 1.2.3 }",
            "line 4: expected a number, but found `1.2.3`",
        ),
        ("def Cube \"A\" {", "cut off"),
        ("def Cube \"A {}", "no closing quote"),
        ("Cube \"A\" {}", "expected `def`, `over` or `class`"),
        ("def \"A\" {} def \"A\" {}", "`A` appears twice"),
        (
            "def \"A\" { float2[] a = [(1, 2), (3)] }",
            "differ in length",
        ),
    ] {
        assert_refused(stage(prims), message);
    }
    assert_refused(stage_with("v 0 0 0", &[]), "not USD");
    assert_refused(
        stage_with(&layer("upAxis = \"X\"", ""), &[]),
        "`upAxis` must be Y or Z",
    );
    assert_refused(
        stage_with(&layer("metersPerUnit = 0", ""), &[]),
        "must be above 0",
    );
}

#[test]
fn prims_nest_up_to_the_limit() {
    let nested = |depth: usize| stage(&("def Xform \"A\" {".repeat(depth) + &"}".repeat(depth)));
    assert_eq!(nested(256).unwrap().nodes.len(), 256);
    assert_refused(nested(100_000), "257 levels of nesting exceed the limit");
}

#[test]
fn each_transform_operation_moves_a_point_as_specified() {
    for (type_name, kind, value, expected) in [
        ("double3", "translate", "(1, 1, 1)", [2.0, 3.0, 4.0]),
        ("double", "translateY", "5", [1.0, 7.0, 3.0]),
        ("float3", "scale", "(2, 3, -1)", [2.0, 6.0, -3.0]),
        ("float", "scaleZ", "2", [1.0, 2.0, 6.0]),
        ("float", "rotateZ", "90", [-2.0, 1.0, 3.0]),
        ("float3", "rotateXYZ", "(90, 0, 90)", [3.0, 1.0, 2.0]),
        ("float3", "rotateZYX", "(90, 0, 90)", [-2.0, -3.0, 1.0]),
        (
            "quatf",
            "orient",
            "(0.7071, 0.7071, 0, 0)",
            [1.0, -3.0, 2.0],
        ),
        (
            "matrix4d",
            "transform",
            "((1,0,0,0), (1,1,0,0), (0,0,1,0), (0,0,5,1))",
            [3.0, 2.0, 8.0],
        ),
    ] {
        let model = stage(&format!(
            r#"def Xform "A" {{ {type_name} xformOp:{kind} = {value}; token[] xformOpOrder = ["xformOp:{kind}"] }}"#
        ));
        assert_near(place(&model.unwrap(), "A", [1.0, 2.0, 3.0]), expected);
    }
}

#[test]
fn operations_stack_invert_and_reset() {
    let operations = r#"double3 xformOp:translate:pivot = (1, 0, 0); float xformOp:rotateZ = 90"#;
    let order =
        r#""xformOp:translate:pivot", "xformOp:rotateZ", "!invert!xformOp:translate:pivot""#;
    let prims = format!(
        r#"def Xform "Parent" {{
            {}
            def Xform "Door" {{ {operations}; token[] xformOpOrder = [{order}] }}
            def Xform "Free" {{ {operations}; token[] xformOpOrder = ["!resetXformStack!", {order}] }}
        }}"#,
        shifted(10)
    );
    let model = stage_with(&layer("metersPerUnit = 2; upAxis = \"Z\"", &prims), &[]).unwrap();
    assert_near(place(&model, "Door", [2.0, 0.0, 3.0]), [22.0, 6.0, -2.0]);
    assert_near(place(&model, "Free", [2.0, 0.0, 3.0]), [2.0, 6.0, -2.0]);
}

#[test]
fn animated_values_are_read_at_the_start_time_through_layer_offsets() {
    let growing =
        r#"def Cube "A" { double size = 1; double size.timeSamples = { 20: 30, 10: 10 } }"#;
    let layers = [("anim.usda", layer("", growing))];
    for (metadata, expected) in [
        ("subLayers = [@anim.usda@]", "A=10"),
        ("subLayers = [@anim.usda@]; startTimeCode = 15", "A=20"),
        ("subLayers = [@anim.usda@]; startTimeCode = 99", "A=30"),
        (
            "subLayers = [@anim.usda@ (offset = 4; scale = 2)]; startTimeCode = 28",
            "A=14",
        ),
        (
            "subLayers = [@anim.usda@]; startTimeCode = 22; timeCodesPerSecond = 48",
            "A=12",
        ),
    ] {
        let model = stage_with(&layer(metadata, ""), &layers).unwrap();
        assert_eq!(cube_sizes(&model), expected);
        assert_warns(&model, "animation is left out");
    }
}

#[test]
fn only_defined_active_visible_render_prims_are_drawn() {
    let model = stage(
        r#"def Cube "Plain" {}
        def Cube "Render" { token purpose = "render" }
        def Xform "Guides" { token purpose = "guide"; def Cube "Guide" {} }
        def Cube "Proxy" { token purpose = "proxy" }
        def Xform "Hidden" {
            token visibility = "invisible"
            def Cube "Inner" { token visibility = "inherited" }
            def Cube "UBX_Crate" {}
        }
        def Xform "Off" (active = false) { def Cube "Inner" {} }
        class Cube "Class" { def Cube "Inner" {} }
        over Cube "Over" { def Cube "Inner" {} }
        def BasisCurves "Hair" {}
        def Skeleton "Rig" {}"#,
    )
    .unwrap();
    assert_eq!(cube_sizes(&model), "Plain=2 Render=2");
    assert_eq!(model.colliders.len(), 1);
    for dropped in [
        "invisible",
        "`guide` or `proxy`",
        "`BasisCurves`",
        "skeletons",
    ] {
        assert_warns(&model, dropped);
    }
}

#[test]
fn cameras_and_lights_measure_in_metres_and_photometric_units() {
    let prims = r#"
        def Camera "Lens" { float focalLength = 12; float verticalAperture = 24; float2 clippingRange = (1, 200) }
        def Camera "Plan" { token projection = "orthographic"; float verticalAperture = 40 }
        def DistantLight "Sun" { float inputs:intensity = 3; float inputs:exposure = 2; color3f inputs:color = (1, 0.5, 0) }
        def SphereLight "Bulb" { float intensity = 5; float radius = 2 }
        def SphereLight "Spot" {
            bool inputs:normalize = 1; float inputs:intensity = 32
            float inputs:shaping:cone:angle = 45; float inputs:shaping:cone:softness = 1
        }
        def RectLight "Panel" { bool inputs:normalize = 1; float inputs:intensity = 8; float inputs:width = 4 }"#;
    let model = stage_with(&layer("metersPerUnit = 0.5", prims), &[]).unwrap();
    let camera = |name| node(&model, name).camera.unwrap();
    assert_eq!(
        camera("Lens").projection,
        Projection::Perspective { fov_y: FRAC_PI_2 }
    );
    assert_eq!(
        (camera("Lens").near, camera("Lens").far),
        (0.5, Some(100.0))
    );
    assert_eq!(
        camera("Plan").projection,
        Projection::Orthographic { height: 2.0 }
    );
    for (name, kind, intensity) in [
        ("Sun", LightKind::Directional, 12.0),
        ("Bulb", LightKind::Point, 5.0 * PI),
        (
            "Spot",
            LightKind::Spot {
                inner: 0.0,
                outer: FRAC_PI_4,
            },
            2.0,
        ),
        ("Panel", LightKind::Rect { size: [4.0, 1.0] }, 2.0),
    ] {
        let light = node(&model, name).light.unwrap();
        assert_eq!(light.kind, kind);
        assert_near([light.intensity], [intensity]);
    }
    assert_eq!(node(&model, "Sun").light.unwrap().color, [1.0, 0.5, 0.0]);
}
