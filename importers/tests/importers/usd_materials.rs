//! USD's material bindings and preview surfaces.

use cookhouse_formats::scene::{AlphaMode, Channel, Material, Slot, Wrap};
use cookhouse_importers::{ImageSource, Model};
use glam::Vec2;

use crate::support::{assert_near, assert_refused, assert_warns, material};
use crate::usd_file::{layer, materials_of, mesh_of, stage, stage_with, two_quads};

/// A material whose preview surface has `inputs`, and which has `contents` beside that shader.
pub(crate) fn preview(name: &str, inputs: &str, contents: &str) -> String {
    format!(
        r#"def Material "{name}" {{
            token outputs:surface.connect = <Surface.outputs:surface>
            def Shader "Surface" {{ token info:id = "UsdPreviewSurface"; {inputs} }}
            {contents}
        }}"#
    )
}

fn shader(name: &str, id: &str, inputs: &str) -> String {
    format!("def Shader \"{name}\" {{ token info:id = \"{id}\"; {inputs} }}\n")
}

/// A texture node for the image `NAME.png`.
pub(crate) fn texture(name: &str, inputs: &str) -> String {
    shader(
        name,
        "UsdUVTexture",
        &format!("asset inputs:file = @./{name}.png@; {inputs}"),
    )
}

/// Imports a mesh that has three sets of coordinates and a colour, with the material `M`.
fn shaded(inputs: &str, contents: &str) -> Model {
    let primvars = r#"rel material:binding = </M>
        texCoord2f[] primvars:st = [(1, 1)]; float2[] primvars:detail = [(2, 1)]; texCoord2f[] primvars:lightmap = [(3, 1)]
        color4f[] primvars:paint = [(1, 0, 0, 1), (0, 1, 0, 1)] (interpolation = "uniform")"#;
    two_quads(primvars, &preview("M", inputs, contents)).unwrap()
}

#[test]
fn a_preview_surface_has_its_constants_and_the_specified_defaults() {
    let defaults = &shaded("", "").materials[0];
    assert_eq!(defaults.base_color, [0.18, 0.18, 0.18, 1.0]);
    assert_eq!(
        (defaults.roughness, defaults.metallic, defaults.alpha),
        (0.5, 0.0, AlphaMode::Opaque)
    );

    let model = shaded(
        "color3f inputs:diffuseColor = (1, 0.5, 0); color3f inputs:emissiveColor = (0, 0, 9); float inputs:opacity = 0.25
        float inputs:roughness = 0.75; float inputs:metallic = 1; float inputs:ior = 2; float inputs:clearcoat = 0.5",
        "",
    );
    let found = material(&model, "M");
    assert_eq!(
        (found.base_color, found.emissive),
        ([1.0, 0.5, 0.0, 0.25], [0.0, 0.0, 9.0])
    );
    assert_eq!(
        [found.roughness, found.metallic, found.ior],
        [0.75, 1.0, 2.0]
    );
    assert_eq!(
        [found.clearcoat.strength, found.clearcoat.roughness],
        [0.5, 0.01]
    );
    assert_eq!(found.alpha, AlphaMode::Blend);

    let model = shaded(
        "int inputs:useSpecularWorkflow = 1; color3f inputs:specularColor = (1, 0.5, 0)",
        "",
    );
    assert_eq!(
        (model.materials[0].ior, model.materials[0].specular_color),
        (0.0, [1.0, 0.5, 0.0])
    );
}

#[test]
fn textures_keep_their_channel_scale_bias_and_wrap_modes() {
    let model = shaded(
        "color3f inputs:diffuseColor.connect = <../Color.outputs:rgb>
        float inputs:occlusion.connect = <../Packed.outputs:r>
        float inputs:roughness.connect = <../Packed.outputs:g>
        float inputs:metallic.connect = <../Packed.outputs:b>
        float inputs:opacity.connect = <../Packed.outputs:a>
        normal3f inputs:normal.connect = <../Bumps.outputs:rgb>",
        &[
            texture("Color", r#"float4 inputs:scale = (1, 0.5, 0.25, 1); token inputs:wrapS = "mirror"; token inputs:wrapT = "clamp""#),
            texture("Packed", "float4 inputs:scale = (0.25, -0.5, 0.5, -1); float4 inputs:bias = (0.75, 0.75, 0, 1)"),
            texture("Bumps", "float4 inputs:scale = (1, 1, 2, 1); float4 inputs:bias = (-0.5, -0.5, -1, 0)"),
        ]
        .concat(),
    );
    let found = material(&model, "M");
    assert_eq!(found.base_color, [1.0, 0.5, 0.25, 1.0]);
    assert_eq!(
        [found.min_roughness, found.roughness, found.metallic],
        [0.75, 0.25, 0.5]
    );
    assert_eq!([found.occlusion_strength, found.normal_scale], [0.25, 0.5]);
    assert_eq!(
        found.textures[&Slot::BaseColor].sampler.wrap,
        [Wrap::Mirror, Wrap::Clamp]
    );
    let slots = [
        Slot::BaseColor,
        Slot::Occlusion,
        Slot::Roughness,
        Slot::Metallic,
        Slot::Opacity,
    ];
    assert_eq!(
        slots.map(|slot| found.textures[&slot].channel),
        [
            Channel::Rgb,
            Channel::Red,
            Channel::Green,
            Channel::Blue,
            Channel::InverseAlpha
        ]
    );
    assert_eq!(model.images.len(), 3);
    assert!(model.warnings.is_empty(), "{:?}", model.warnings);
}

#[test]
fn an_opacity_threshold_cuts_out_by_the_colour_maps_alpha() {
    let model = shaded(
        "color3f inputs:diffuseColor.connect = <../Leaf.outputs:rgb>
        float inputs:opacity.connect = <../Leaf.outputs:a>; float inputs:opacityThreshold = 0.25",
        &texture("Leaf", ""),
    );
    let found = material(&model, "M");
    assert_eq!(
        (found.alpha, found.textures.len()),
        (AlphaMode::Mask(0.25), 1)
    );
    assert_eq!(found.textures[&Slot::BaseColor].channel, Channel::Red);
}

#[test]
fn coordinates_follow_their_primvar_and_transform_through_a_node_graph() {
    let nodes = [
        texture("Map", "float2 inputs:st.connect = <../Turn.outputs:result>"),
        shader(
            "Turn",
            "UsdTransform2d",
            "float2 inputs:in.connect = <../Uv.outputs:result>
            float inputs:rotation = 90; float2 inputs:scale = (2, 1); float2 inputs:translation = (1, 0)",
        ),
        shader("Uv", "UsdPrimvarReader_float2", "string inputs:varname.connect = </M/Graph.inputs:set>"),
    ];
    let model = shaded(
        "color3f inputs:diffuseColor.connect = </M/Graph.outputs:color>
        float inputs:roughness = 1; float inputs:roughness.connect = </M.inputs:rough>",
        &format!(
            r#"string inputs:uvSet = "lightmap"; float inputs:rough = 0.125
            def NodeGraph "Graph" {{
                string inputs:set = "st"; string inputs:set.connect = </M.inputs:uvSet>
                color3f outputs:color.connect = <Map.outputs:rgb>
                {}
            }}"#,
            nodes.concat()
        ),
    );
    assert_eq!(model.materials[0].roughness, 0.125);
    let map = model.materials[0].textures[&Slot::BaseColor];
    let stored = model.meshes[0].uvs[usize::from(map.uv_set)][0];
    assert_eq!(stored, [3.0, 0.0]);
    // In USD, (3, 1) becomes (6, 1), then (-1, 6), then (0, 6).
    assert_near(
        map.transform.transform_point2(Vec2::from(stored)).into(),
        [0.0, -5.0],
    );
}

#[test]
fn a_primvar_reader_gives_vertex_colours_or_its_fallback() {
    let reading = |primvar: &str| {
        let inputs =
            format!("string inputs:varname = {primvar:?}; float3 inputs:fallback = (0, 0, 1)");
        let reader = shader("Reader", "UsdPrimvarReader_float3", &inputs);
        shaded(
            "color3f inputs:diffuseColor.connect = <../Reader.outputs:result>",
            &reader,
        )
    };
    let model = reading("paint");
    assert_eq!(model.materials[0].base_color, [1.0; 4]);
    assert_eq!(model.meshes[0].colors[7], [0.0, 1.0, 0.0, 1.0]);
    assert_eq!(
        reading("absent").materials[0].base_color,
        [0.0, 0.0, 1.0, 1.0]
    );
}

#[test]
fn bindings_are_inherited_by_strength_and_purpose_and_split_by_subsets() {
    let materials = ["A", "B", "C"].map(|name| preview(name, "", "")).concat();
    let model = two_quads(
        r#"rel material:binding = </A>
        def GeomSubset "Right" { int[] indices = [1]; rel material:binding = </B> }
        def GeomSubset "Unbound" { int[] indices = [0] }"#,
        &format!(
            r#"{materials}
            def Xform "Weak" {{
                rel material:binding = </A>
                def Cube "Heir" {{}}
                def Cube "Rebel" {{ rel material:binding = </B> }}
                def Cube "Previewed" {{ rel material:binding = </B>; rel material:binding:preview = </C> }}
            }}
            def Xform "Strong" {{
                rel material:binding = </C> (bindMaterialAs = "strongerThanDescendants")
                def Cube "Overruled" {{ rel material:binding = </B> }}
            }}"#
        ),
    )
    .unwrap();
    let names = |node| -> String {
        materials_of(&model, node)
            .iter()
            .map(|found| found.name.as_str())
            .collect()
    };
    assert_eq!(
        ["Quads", "Heir", "Rebel", "Previewed", "Overruled"].map(names),
        ["BA", "A", "B", "C", "C"]
    );
    let mesh = mesh_of(&model, "Quads");
    assert_eq!(mesh.parts, [2, 2]);
    assert_eq!(mesh.positions[mesh.indices[0] as usize], [1.0, 0.0, 0.0]);
}

#[test]
fn a_referenced_material_moves_with_its_asset_and_finds_its_images() {
    let oak = preview(
        "Oak",
        "color3f inputs:diffuseColor.connect = <../Grain.outputs:rgb>",
        &texture("Grain", ""),
    );
    let chair = format!(r#"def Cube "Chair" {{ rel material:binding = </Chair/Oak>; {oak} }}"#);
    let root = r#"def "Plain" (references = @props/chair.usda@</Chair>) {}
        def "Worn" (references = @props/chair.usda@</Chair>) { over "Oak" { over "Surface" { float inputs:roughness = 1 } } }"#;
    let model = stage_with(&layer("", root), &[("props/chair.usda", layer("", &chair))]).unwrap();
    assert_eq!(
        ["Plain", "Worn"].map(|node| materials_of(&model, node)[0].roughness),
        [0.5, 1.0]
    );
    assert_eq!(
        model.images[0].source,
        ImageSource::File("props/Grain.png".into())
    );
}

#[test]
fn shading_that_cannot_be_kept_is_reported() {
    let model = shaded(
        "color3f inputs:diffuseColor.connect = <../Raw.outputs:rgb>
        float inputs:roughness.connect = <../Encoded.outputs:r>
        normal3f inputs:normal.connect = <../Encoded.outputs:rgb>
        float inputs:metallic.connect = <../Noise.outputs:out>
        float inputs:displacement.connect = <../Raw.outputs:r>",
        &[
            texture("Raw", r#"token inputs:sourceColorSpace = "raw"; float4 inputs:bias = (1, 0, 0, 0); token inputs:wrapS = "black""#),
            texture("Encoded", r#"token inputs:sourceColorSpace = "sRGB"; float4 inputs:scale = (2, -2, 2, 1)"#),
            shader("Noise", "ND_noise2d_float", ""),
        ]
        .concat(),
    );
    for message in [
        "`raw`",
        "`sRGB`",
        "bias",
        "`black`",
        "\"Noise\"",
        "`displacement`",
        "inverts green",
    ] {
        assert_warns(&model, message);
    }

    let model = stage(
        r#"def Material "Offline" {}
        def Cube "A" { rel material:binding = </Gone> }
        def Cube "B" { rel material:binding = </Offline>; rel material:binding:collection:all = </B> }"#,
    )
    .unwrap();
    assert_eq!(
        materials_of(&model, "A")[0].base_color[..3],
        Material::MISSING
    );
    for message in [
        "/Gone is not defined",
        "no UsdPreviewSurface",
        "collections",
    ] {
        assert_warns(&model, message);
    }
}

#[test]
fn a_cycle_of_connections_is_refused() {
    let looped = preview(
        "M",
        "float inputs:metallic.connect = <.inputs:metallic>",
        "",
    );
    assert_refused(
        two_quads("rel material:binding = </M>", &looped),
        "prim /M: the connections of `inputs:metallic` form a cycle",
    );
}
