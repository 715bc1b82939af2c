//! USD's native instances and point instancers.

use crate::support::{assert_bounds, assert_refused, assert_warns};
use crate::usd_file::{cube_sizes, layer, materials_of, shifted, stage, stage_with};

#[test]
fn instances_and_plain_references_share_their_mesh() {
    let model = stage(&format!(
        r#"class Xform "Crate" {{ def Cube "Box" {{ double size = 4 }} }}
        def "A" (instanceable = true; references = </Crate>) {{ over "Box" {{ double size = 9 }} }}
        def "B" (instanceable = true; references = </Crate>) {{ {} }}
        def "C" (references = </Crate>) {{ over "Box" {{ {} }} }}
        def "D" (references = </Crate>) {{ over "Box" {{ double size = 1 }} }}"#,
        shifted(10),
        shifted(-10)
    ))
    .unwrap();
    // USD ignores opinions about the inside of an instance.
    assert_eq!(cube_sizes(&model), "Box=4 Box=4 Box=4 Box=1");
    assert_eq!((model.meshes.len(), model.materials.len()), (2, 1));
    assert_bounds(&model, [-12.0, -2.0, -2.0], [12.0, 2.0, 2.0]);
}

#[test]
fn instances_inherit_different_colours_without_copying_the_mesh() {
    let model = stage(
        r#"class Xform "Crate" { def Cube "Box" {} }
        def "A" (instanceable = true; references = </Crate>) { color3f[] primvars:displayColor = [(1, 0, 0)] }
        def "B" (instanceable = true; references = </Crate>) { color3f[] primvars:displayColor = [(0, 1, 0)] }"#,
    )
    .unwrap();
    assert_eq!(model.meshes.len(), 1);
    assert_eq!(
        materials_of(&model, "Box")[0].base_color,
        [1.0, 0.0, 0.0, 1.0]
    );
    assert_eq!(model.materials[1].base_color, [0.0, 1.0, 0.0, 1.0]);
}

/// An instancer with two prototypes, of which the first lies 1 m along X.
fn instancer(metadata: &str, attributes: &str) -> String {
    format!(
        r#"def PointInstancer "Field" ({metadata}) {{
            rel prototypes = [<Kinds/Small>, <Kinds/Large>]
            {attributes}
            def Xform "Kinds" {{
                {}
                def Cube "Small" {{ {} }}
                def Cube "Large" {{ double size = 6 }}
            }}
        }}"#,
        shifted(100),
        shifted(1)
    )
}

#[test]
fn a_point_instance_is_scaled_then_turned_then_moved() {
    let attributes = "int[] protoIndices = [0]; point3f[] positions = [(0, 0, 10)]
        quath[] orientations = [(0.707, 0, 0, 0.707)]; float3[] scales = [(3, 1, 1)]";
    let model = stage(&instancer("", attributes)).unwrap();
    assert_bounds(&model, [-1.0, 0.0, 9.0], [1.0, 6.0, 11.0]);
}

#[test]
fn point_instances_share_prototypes_and_are_hidden_by_id() {
    let attributes = "int[] protoIndices = [1, 0, 0, 1, 1]; int64[] ids = [10, 0, 12, 13, 14]
        point3f[] positions = [(0,0,0), (0,0,0), (0,0,0), (0,0,0), (0,0,0)]; int64[] invisibleIds = [12, 1]";
    let model = stage(&instancer("append inactiveIds = [13]", attributes)).unwrap();
    assert_eq!(cube_sizes(&model), "Large=6 Small=2 Large=6");
    assert_eq!(model.meshes.len(), 2);
}

#[test]
fn a_broken_point_instancer_is_refused_or_reported() {
    let one = "int[] protoIndices = [0]; point3f[] positions = [(0, 0, 0)]";
    let with = |statement: &str| stage(&instancer("", &format!("{one}; {statement}")));
    assert_refused(with("int[] protoIndices = [2]"), "index 2 is out of range");
    assert_refused(
        with("int[] protoIndices = [0, 0]"),
        "`positions` has 1 values for 2 instances",
    );
    assert_refused(with("rel prototypes = </Field>"), "form a cycle");
    assert_warns(
        &with("rel prototypes = </Gone>").unwrap(),
        "/Gone does not exist",
    );
}

/// Ten levels, each with ten copies of the level below.
fn multiplying_references(is_instanceable: bool) -> String {
    let mut prims = r#"def "Top" (references = </L0>) {} class Xform "L10" {}"#.to_owned();
    for level in 0..10 {
        prims += &format!("class Xform \"L{level}\" {{");
        for copy in 0..10 {
            let below = level + 1;
            prims += &format!(
                "def \"C{copy}\" (instanceable = {is_instanceable}; references = </L{below}>) {{}}"
            );
        }
        prims += "}";
    }
    layer("", &prims)
}

#[test]
fn instances_that_multiply_beyond_the_limits_are_refused() {
    assert_refused(
        stage_with(&multiplying_references(true), &[]),
        "nodes exceed the limit",
    );
    assert_refused(
        stage_with(&multiplying_references(false), &[]),
        "steps of composition",
    );

    let mut prims = r#"def Cube "L40" {}"#.to_owned();
    for level in 0..40 {
        prims += &format!(
            "def PointInstancer \"L{level}\" {{ rel prototypes = </L{}>; int[] protoIndices = [0, 0]; point3f[] positions = [(0,0,0), (1,0,0)] }}",
            level + 1
        );
    }
    assert_refused(stage(&prims), "nodes exceed the limit");
}
