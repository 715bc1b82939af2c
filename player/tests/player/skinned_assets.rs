//! Small skinned models, written by hand as glTF and FBX.

use bytemuck::cast_slice;
use cookhouse_fixtures::glb::{Glb, matte};
use cookhouse_fixtures::{Mesh, shapes};
use glam::{Mat4, Quat, Vec3};
use serde_json::json;

const JOINTS: usize = 160;

/// The glTF component type of joint indices.
const UNSIGNED_SHORT: u32 = 5123;

/// Binds each vertex of the band to the six joints around it, which takes two sets of attributes.
fn add_skin_weights(file: &mut Glb, mesh: &Mesh) {
    let count = mesh.positions.len();
    let nearest_joint =
        |point: &[f32; 3]| (((point[0] + 0.8) * 100.0) as u16).clamp(3, JOINTS as u16 - 3);
    let sets = [
        ([0, 1, 2, 3], [0.1, 0.2, 0.3, 0.2]),
        ([4, 5, 0, 0], [0.1, 0.1, 0.0, 0.0]),
    ];
    for (set, (offsets, weights)) in sets.into_iter().enumerate() {
        let joints: Vec<[u16; 4]> = mesh
            .positions
            .iter()
            .map(|point| offsets.map(|offset| nearest_joint(point) + offset - 3))
            .collect();
        let joints = file.add(cast_slice(&joints), "VEC4", UNSIGNED_SHORT, count);
        let weights = file.floats(&weights.repeat(count), "VEC4", count);
        let attributes = &mut file.document["meshes"][0]["primitives"][0]["attributes"];
        attributes[format!("JOINTS_{set}")] = joints.into();
        attributes[format!("WEIGHTS_{set}")] = weights.into();
    }
}

/// Adds a morph target that widens the band towards its left end, and tilts its normals.
fn add_morph_target(file: &mut Glb, mesh: &Mesh) {
    let count = mesh.positions.len();
    let offsets: Vec<f32> = mesh
        .positions
        .iter()
        .flat_map(|point| [0.0, point[1] * (0.8 - point[0]), 0.1])
        .collect();
    let positions = file.floats(&offsets, "VEC3", count);
    let normals = file.floats(&[0.0, 0.5, 0.0].repeat(count), "VEC3", count);
    file.document["meshes"][0]["primitives"][0]["targets"] =
        json!([{ "POSITION": positions, "NORMAL": normals }]);
}

/// Adds a chain of joints 1 cm apart. Node 0 is the mesh, and the joints follow it.
fn add_joint_chain(file: &mut Glb) {
    let mut nodes = vec![json!({ "mesh": 0, "skin": 0 })];
    let mut inverse_binds = Vec::new();
    for joint in 0..JOINTS {
        let x = if joint == 0 { -0.8 } else { 0.01 };
        let mut node = json!({ "translation": [x, 0, 0] });
        if joint + 1 < JOINTS {
            node["children"] = json!([nodes.len() + 1]);
        }
        nodes.push(node);
        let inverse_bind = Mat4::from_translation(Vec3::X * (0.8 - joint as f32 / 100.0));
        inverse_binds.extend(inverse_bind.to_cols_array());
    }
    let inverse_binds = file.floats(&inverse_binds, "MAT4", JOINTS);
    file.document["nodes"] = nodes.into();
    file.document["skins"] =
        json!([{ "joints": Vec::from_iter(1..=JOINTS), "inverseBindMatrices": inverse_binds }]);
    file.document["scenes"][0]["nodes"] = json!([0, 1]);
}

/// Adds the clip `curl`, which takes one second to turn every joint a little and apply the morph
/// target.
fn add_curl_clip(file: &mut Glb) {
    // This accessor serves both as the key times and as the morph weights.
    let ramp = file.floats(&[0.0, 1.0], "SCALAR", 2);
    let turn = Quat::from_scaled_axis(Vec3::new(0.004, 0.002, 0.008));
    let rotations = [Quat::IDENTITY.to_array(), turn.to_array()];
    let rotations = file.floats(rotations.as_flattened(), "VEC4", 2);
    let samplers = [ramp, rotations].map(|output| json!({ "input": ramp, "output": output }));
    let mut channels = vec![json!({ "sampler": 0, "target": { "node": 0, "path": "weights" } })];
    for node in 1..=JOINTS {
        channels.push(json!({ "sampler": 1, "target": { "node": node, "path": "rotation" } }));
    }
    file.document["animations"] =
        json!([{ "name": "curl", "samplers": samplers, "channels": channels }]);
}

/// Returns a GLB of a band from X = -0.8 to 0.8, with a long chain of joints, a morph target and a
/// clip.
pub(crate) fn skinned_band() -> Vec<u8> {
    let mesh = shapes::sheet(JOINTS as u32, 4, |uv| {
        Vec3::new(1.6 * uv.x - 0.8, 0.15 - 0.3 * uv.y, 0.0)
    });
    let mut file = Glb::of(&mesh, &[matte([0.8; 3])], &[]);
    add_skin_weights(&mut file, &mesh);
    add_morph_target(&mut file, &mesh);
    add_joint_chain(&mut file);
    add_curl_clip(&mut file);
    file.bytes()
}

/// Returns an ASCII FBX of a square of 1 m with two bones, `root` and `elbow`. The elbow is at (0,
/// 1) and moves the corner at (1, 1). Both bones influence the corner at (1, 0).
pub(crate) fn skinned_square_fbx(skinning: &str) -> String {
    let array = |name: &str, values: &str| {
        format!("{name}: *{} {{ a: {values} }}\n", values.split(',').count())
    };
    let translation_matrix = |y: i32| format!("1,0,0,0,0,1,0,0,0,0,1,0,0,{y},0,1");
    let cluster = |id: u32, corners: &str, y: i32| {
        let weights = array("Indexes", corners) + &array("Weights", "1,0.5");
        let binding = array("Transform", &translation_matrix(-y))
            + &array("TransformLink", &translation_matrix(y));
        format!("Deformer: {id}, \"SubDeformer::\", \"Cluster\" {{\n{weights}{binding}}}\n")
    };
    // Lengths are in centimetres. FBX stores a polygon's last index as its bitwise complement.
    let square = array("Vertices", "0,0,0,100,0,0,100,100,0,0,100,0")
        + &array("PolygonVertexIndex", "0,1,2,-4");
    // Each connection is the id of a child and the id of its parent.
    let links = [
        [2, 0],
        [3, 0],
        [4, 3],
        [1, 2],
        [5, 1],
        [6, 5],
        [7, 5],
        [3, 6],
        [4, 7],
    ];
    let links = links
        .map(|[child, parent]| format!("C: \"OO\",{child},{parent}\n"))
        .concat();
    let objects = format!(
        r#"Geometry: 1, "Geometry::", "Mesh" {{
{square}}}
Model: 2, "Model::arm", "Mesh" {{ }}
Model: 3, "Model::root", "LimbNode" {{ }}
Model: 4, "Model::elbow", "LimbNode" {{ Properties70: {{ P: "Lcl Translation", "Lcl Translation", "", "A",0,100,0 }} }}
Deformer: 5, "Deformer::", "Skin" {{ SkinningType: "{skinning}" }}
"#
    ) + &cluster(6, "0,1", 0)
        + &cluster(7, "2,1", 100);
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{ FBXVersion: 7400 }}\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n"
    )
}
