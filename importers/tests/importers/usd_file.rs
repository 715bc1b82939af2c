//! Writes USD layers as text, and looks into the models that they give.

use cookhouse_formats::scene::{Material, Node, world_transforms};
use cookhouse_importers::{ImportError, Mesh, Model};

use crate::support::{USD, import};

/// The attributes of a mesh of two unit squares side by side, which face +Z.
pub(crate) const TWO_QUADS: &str = "
    point3f[] points = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (0, 1, 0), (1, 1, 0), (2, 1, 0)]
    int[] faceVertexCounts = [4, 4]
    int[] faceVertexIndices = [0, 1, 4, 3, 1, 2, 5, 4]
";

/// A stage that uses most of the syntax, and most of what the importer reads.
pub(crate) const RICH: &str = r#"#usda 1.0
(
    """A comment (with a bracket
    and "quotes")."""
    customLayerData = { dictionary tool = { string name = "}" }; asset icon = @a.png@ }
    upAxis = "Z"; startTimeCode = 1
)
class Xform "Part" (prepend apiSchemas = ["MaterialBindingAPI"]) {
    rel material:binding = <Paint> # A relative path.
    def Mesh "Panel" {
        point3f[] points = [(0, 0, 0), (2, 1, 0), (4e0, -0, 0), (2, 3, .5),]
        int[] faceVertexCounts = [4]; int[] faceVertexIndices = [0, 1, 2, 3]
        texCoord2f[] primvars:st = [(0, 0), (1, 1)] (interpolation = "vertex")
        int[] primvars:st:indices = [0, 1, 1, 0]
    }
    /* Its material. */
    def Material 'Paint' {
        token outputs:surface.connect = <Surface.outputs:surface>
        def Shader "Surface" {
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor.connect = <../Map.outputs:rgb>
        }
        def Shader "Map" { token info:id = "UsdUVTexture"; asset inputs:file = @@@paint@2.png@@@ }
    }
}
def PointInstancer "Row" (variantSets = "count"; variants = { string count = "two" }) {
    reorder nameChildren = ["Copy"]
    rel prototypes = [</Row/Copy>]
    custom double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 2: (2, 0, 0), 3: None }
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def "Copy" (instanceable = true; references = </Part> (offset = 1)) {}
    variantSet "count" = {
        "two" { int[] protoIndices = [0, 0]; point3f[] positions = [(0, 0, 0), (0, 0, 9)] }
    }
}
"#;

/// A layer in metres, with further `metadata`.
pub(crate) fn layer(metadata: &str, prims: &str) -> String {
    format!("#usda 1.0\n(metersPerUnit = 1; {metadata})\n{prims}\n")
}

/// Imports a layer in metres.
pub(crate) fn stage(prims: &str) -> Result<Model, ImportError> {
    stage_with(&layer("", prims), &[])
}

/// Imports a layer with other layers beside it.
pub(crate) fn stage_with(root: &str, layers: &[(&str, String)]) -> Result<Model, ImportError> {
    let files: Vec<_> = layers
        .iter()
        .map(|(name, text)| (*name, text.as_bytes()))
        .collect();
    import(USD, root.as_bytes(), &files)
}

/// Imports the mesh [`TWO_QUADS`] with further statements, and other prims after it.
pub(crate) fn two_quads(statements: &str, prims: &str) -> Result<Model, ImportError> {
    stage(&format!(
        "def Mesh \"Quads\" {{ {TWO_QUADS} {statements} }}\n{prims}"
    ))
}

/// The statements that move a prim along X.
pub(crate) fn shifted(x: i32) -> String {
    format!(
        "double3 xformOp:translate = ({x}, 0, 0); token[] xformOpOrder = [\"xformOp:translate\"]\n"
    )
}

pub(crate) fn node<'a>(model: &'a Model, name: &str) -> &'a Node {
    model.nodes.iter().find(|node| node.name == name).unwrap()
}

pub(crate) fn mesh_of<'a>(model: &'a Model, name: &str) -> &'a Mesh {
    &model.meshes[node(model, name).mesh.as_ref().unwrap().mesh as usize]
}

/// The material of each part of the mesh at a node.
pub(crate) fn materials_of<'a>(model: &'a Model, name: &str) -> Vec<&'a Material> {
    let indices = &node(model, name).mesh.as_ref().unwrap().materials;
    indices
        .iter()
        .map(|&index| &model.materials[index as usize])
        .collect()
}

/// Where the node of this name puts a point.
pub(crate) fn place(model: &Model, name: &str, point: [f64; 3]) -> [f32; 3] {
    let index = model
        .nodes
        .iter()
        .position(|node| node.name == name)
        .unwrap();
    world_transforms(&model.nodes)[index]
        .transform_point3(point.into())
        .as_vec3()
        .into()
}

/// The name and the size of each cube, in the order of the nodes, such as `A=2 B=5`.
pub(crate) fn cube_sizes(model: &Model) -> String {
    let mut sizes = Vec::new();
    for node in &model.nodes {
        if let Some(mesh_use) = &node.mesh {
            let [x, ..] = model.meshes[mesh_use.mesh as usize].positions[0];
            sizes.push(format!("{}={}", node.name, 2.0 * x.abs()));
        }
    }
    sizes.join(" ")
}
