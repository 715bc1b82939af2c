//! USD's composition. The size of a cube shows which opinion has won.

use crate::support::{assert_refused, assert_warns};
use crate::usd_file::{cube_sizes, layer, stage, stage_with};

/// A layer whose default prim is a cube of this size.
fn asset(size: u32) -> String {
    layer(
        "defaultPrim = \"Asset\"",
        &format!("def Cube \"Asset\" {{ double size = {size} }}"),
    )
}

#[test]
fn each_kind_of_arc_is_stronger_than_the_next() {
    // These are in the order local, inherit, variant, reference, payload and specialise.
    for strongest in 1..=6 {
        let size = |rank: u32| {
            if rank >= strongest {
                format!("double size = {rank}")
            } else {
                String::new()
            }
        };
        let sources: String = [
            (2, "Inherited"),
            (4, "Referenced"),
            (5, "Loaded"),
            (6, "Base"),
        ]
        .map(|(rank, name)| format!("class \"{name}\" {{ {} }}\n", size(rank)))
        .concat();
        let model = stage(&format!(
            r#"{sources}
            def Cube "A" (
                specializes = </Base>; payload = </Loaded>; references = </Referenced>
                variantSets = "look"; variants = {{ string look = "on" }}; inherits = </Inherited>
            ) {{
                {}
                variantSet "look" = {{ "off" {{ double size = 99 }} "on" {{ {} }} }}
            }}"#,
            size(1),
            size(3)
        ));
        assert_eq!(cube_sizes(&model.unwrap()), format!("A={strongest}"));
    }
}

#[test]
fn stronger_layers_override_block_and_edit_lists() {
    let weak = r#"def Cube "Kept" { double size = 3 }
        def Cube "Blocked" { double size = 4 }
        def "Prepended" (references = @../five.usda@) {}
        def "Appended" (references = @../five.usda@) {}
        def "Deleted" (references = [@../five.usda@, @../six.usda@]) {}"#;
    let root = r#"over "Blocked" { double size = None }
        over "Prepended" (prepend references = @six.usda@) {}
        over "Appended" (append references = @six.usda@) {}
        over "Deleted" (delete references = @./five.usda@) {}"#;
    let model = stage_with(
        &layer("subLayers = [@strong.usda@, @parts\\weak.usda@]", root),
        &[
            (
                "strong.usda",
                layer("", r#"over "Kept" { double size = 7 }"#),
            ),
            ("parts/weak.usda", layer("", weak)),
            ("five.usda", asset(5)),
            ("six.usda", asset(6)),
        ],
    );
    assert_eq!(
        cube_sizes(&model.unwrap()),
        "Kept=7 Blocked=2 Prepended=6 Appended=5 Deleted=6"
    );
}

#[test]
fn a_scene_selects_the_variants_of_its_assets() {
    // The reference inside the variant leads to a prim that only the same variant has.
    let kit = r#"def Xform "Kit" (variantSets = "size"; variants = { string size = "small" }) {
        variantSet "size" = {
            "small" { def Cube "Part" { double size = 1 } }
            "large" {
                class Cube "Shape" { double size = 9 }
                def "Part" (references = </Kit/Shape>) {}
            }
        }
    }"#;
    let root = r#"def "A" (references = @kit.usda@</Kit>) {}
        def "B" (payload = @kit.usda@</Kit>; variants = { string size = "large" }) {}
        def "C" (references = @kit.usda@</Kit/Part>) {}"#;
    let model = stage_with(&layer("", root), &[("kit.usda", layer("", kit))]);
    assert_eq!(cube_sizes(&model.unwrap()), "Part=1 Part=9 C=1");

    // A copy of the asset inside another makes its own selection.
    let root = r#"def "Outer" (references = @kit.usda@</Kit>; variants = { string size = "large" }) {
        def "Inner" (references = @kit.usda@</Kit>) {}
    }"#;
    let model = stage_with(&layer("", root), &[("kit.usda", layer("", kit))]);
    assert_eq!(cube_sizes(&model.unwrap()), "Part=9 Part=1");
}

#[test]
fn a_scene_overrides_the_classes_that_its_assets_use() {
    let kit = r#"def Cube "Heir" (inherits = </Class>) { double size = 1 }
        def Cube "Special" (specializes = </Class>) { double size = 3 }
        def Cube "Plain" (specializes = </Class>) {}
        class "Class" { double size = 4 }"#;
    let root = r#"class "Class" { double size = 8 }
        def "A" (references = @kit.usda@</Heir>) {}
        def "B" (references = @kit.usda@</Special>) {}
        def "C" (references = @kit.usda@</Plain>) {}"#;
    let model = stage_with(&layer("", root), &[("kit.usda", layer("", kit))]);
    assert_eq!(cube_sizes(&model.unwrap()), "A=8 B=3 C=8");
}

#[test]
fn what_cannot_be_composed_is_reported() {
    let root =
        r#"def "A" (references = [@gone.usda@, @five.usda@</Other>, @empty.usda@]; clips = {}) {}"#;
    let layers = [
        ("five.usda", asset(5)),
        ("empty.usda", layer("relocates = { </A/B>: </A/C> }", "")),
    ];
    let model = stage_with(&layer("", root), &layers).unwrap();
    for message in [
        "\"gone.usda\" is missing",
        "no such prim",
        "no `defaultPrim`",
        "value clips",
        "relocates",
    ] {
        assert_warns(&model, message);
    }
    assert_refused(
        stage_with(&layer("", root), &[("gone.usda", layer("", "def {"))]),
        "prim /A: gone.usda: line 3",
    );
}

#[test]
fn cycles_are_refused() {
    for prims in [
        r#"def "A" (references = </A>) {}"#,
        r#"def "A" (inherits = </B>) {} class "B" (payload = </A>) {}"#,
        r#"def "A" { def "B" (references = </A>) {} }"#,
        r#"def "A" (references = @loop.usda@</A>) {}"#,
    ] {
        let root = layer("", prims);
        assert_refused(
            stage_with(&root, &[("loop.usda", root.clone())]),
            "the references form a cycle",
        );
    }
    let root = layer("subLayers = [@./maps/../loop.usda@]", "");
    assert_refused(
        stage_with(&root, &[("loop.usda", root.clone())]),
        "the sublayers form a cycle through loop.usda",
    );
}

#[test]
fn a_long_chain_of_references_is_refused() {
    // Each reference leads below a root, which makes the composition recurse.
    let link = |index: u32| {
        format!(
            "def \"P{index}\" (references = </P{}/Inner>) {{}}\n",
            index + 1
        )
    };
    let prims: String = (0..1000).map(link).collect();
    assert_refused(
        stage(&prims),
        "101 levels of sublayers, references and variants",
    );
}
