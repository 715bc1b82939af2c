//! Source files and glTF materials that many tests use.

use std::sync::LazyLock;

use cookhouse_fixtures::glb::{glb, matte, plain, with_extensions};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::{Folder, Mesh, shapes};
use serde_json::{Value, json};

/// Returns a folder with `model.glb`, whose textures are `0.png`, `1.png` and so on.
pub(crate) fn folder_with_model(mesh: &Mesh, materials: &[Value], images: &[Vec<u8>]) -> Folder {
    let folder = Folder::default();
    let names: Vec<String> = (0..images.len())
        .map(|index| format!("{index}.png"))
        .collect();
    for (name, image) in names.iter().zip(images) {
        folder.write(name, image);
    }
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    folder.write("model.glb", glb(mesh, materials, &names));
    folder
}

/// Returns a folder whose `model.glb` is a square from -1 to 1 in X and Y that faces +Z.
pub(crate) fn square_model(material: Value) -> Folder {
    folder_with_model(&shapes::square(), &[material], &[])
}

/// Returns a folder whose `model.glb` is a cube from -1 to 1.
pub(crate) fn cube_model(material: Value) -> Folder {
    folder_with_model(&shapes::cube(), &[material], &[])
}

/// Returns a folder whose `model.glb` is a white Lambertian square that fills the front camera's
/// view.
pub(crate) fn white_wall() -> Folder {
    square_model(matte([1.0; 3]))
}

/// Returns a folder whose `model.glb` is a rock of 43,200 triangles with two materials.
pub(crate) fn rock() -> Folder {
    static ROCK: LazyLock<Mesh> = LazyLock::new(|| {
        shapes::split_into_parts(shapes::boulder(60), |point| u32::from(point.y > 0.3))
    });
    folder_with_model(&ROCK, &[matte([0.7; 3]), matte([0.3; 3])], &[])
}

/// Returns a Lambertian material that also emits `color` times `nits`.
pub(crate) fn emissive(albedo: [f32; 3], color: [f32; 3], nits: f32) -> Value {
    let strength = json!({ "emissive_strength": { "emissiveStrength": nits } });
    let mut material = with_extensions(matte(albedo), strength);
    material["emissiveFactor"] = json!(color);
    material
}

/// Returns a material that emits 1 nit of white and reflects nothing.
pub(crate) fn unit_emitter() -> Value {
    let mut material = matte([0.0; 3]);
    material["emissiveFactor"] = json!([1, 1, 1]);
    material
}

/// Returns a white Lambertian material whose base colour is the model's first texture.
pub(crate) fn textured_matte() -> Value {
    let mut material = matte([1.0; 3]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    material
}

/// Makes `material` alpha-blended.
pub(crate) fn alpha_blended(mut material: Value, opacity: impl Into<Value>) -> Value {
    material["alphaMode"] = "BLEND".into();
    material["pbrMetallicRoughness"]["baseColorFactor"][3] = opacity.into();
    material
}

/// Returns a blended material that emits `color` in nits and reflects nothing.
pub(crate) fn blended_emitter(color: [f32; 3], opacity: f32) -> Value {
    let mut material = alpha_blended(matte([0.0; 3]), opacity);
    material["emissiveFactor"] = json!(color);
    material
}

/// Returns smooth, thin glass that reflects nothing and lets the fraction `tint` through.
pub(crate) fn tinted_glass(tint: [f32; 3]) -> Value {
    let layers =
        json!({ "transmission": { "transmissionFactor": 1 }, "specular": { "specularFactor": 0 } });
    with_extensions(plain(tint, 0.0, 0.0), layers)
}

/// Writes a model of `mesh` for each material, and returns the scene line that places them all.
/// Each material comes with the other keys of its model's entry.
pub(crate) fn place_models(folder: &Folder, mesh: &Mesh, models: &[(Value, String)]) -> String {
    let mut entries = Vec::new();
    for (index, (material, keys)) in models.iter().enumerate() {
        let name = format!("placed{index}.glb");
        folder.write(&name, glb(mesh, std::slice::from_ref(material), &[]));
        entries.push(format!("{{ source = '{name}', {keys} }}"));
    }
    format!("model = [{}]", entries.join(", "))
}

/// Like [`place_models`], for squares that face +Z. The first is at the origin, and each of the
/// others is 1 m behind the one before.
pub(crate) fn stack_of_panes(folder: &Folder, materials: &[Value]) -> String {
    let mut models = Vec::new();
    for (index, material) in materials.iter().enumerate() {
        models.push((material.clone(), format!("position = [0, 0, -{index}]")));
    }
    place_models(folder, &shapes::square(), &models)
}

/// Makes `material` visible from both sides.
pub(crate) fn double_sided(mut material: Value) -> Value {
    material["doubleSided"] = true.into();
    material
}

/// Returns an opaque PNG of black and white pixels. `is_white` takes a column and a row.
pub(crate) fn black_and_white_png(
    width: u32,
    height: u32,
    is_white: impl Fn(u32, u32) -> bool,
) -> Vec<u8> {
    png(width, height, |x, y| {
        if is_white(x, y) {
            [255; 4]
        } else {
            [0, 0, 0, 255]
        }
    })
}
