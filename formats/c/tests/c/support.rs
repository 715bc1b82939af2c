//! A small cooked project with known answers, and safe wrappers around the C interface's pointers.

use std::ffi::{CStr, CString, c_char};
use std::ops::Deref;
use std::ptr::null;

use cookhouse_c::*;
use cookhouse_cook::{BuildOptions, build};
use cookhouse_fixtures::glb::{Glb, glb, matte};
use cookhouse_fixtures::{Folder, Mesh, images, shapes};

/// A result, which is freed when this is dropped.
pub(crate) struct Owned<T>(*const T);

// SAFETY: the interface promises that any thread may use a result, which these tests put to the test.
unsafe impl<T> Sync for Owned<T> {}

impl<T> Owned<T> {
    #[track_caller]
    pub(crate) fn new(result: *const T) -> Self {
        assert!(!result.is_null(), "{}", error());
        Self(result)
    }
}

impl<T> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: it is not null, and has not been freed.
        unsafe { &*self.0 }
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: it is a result, and this is its only owner.
        unsafe { cookhouse_free(self.0.cast()) }
    }
}

/// One of a result's arrays.
pub(crate) fn array<'a, T>(items: *const T, count: usize) -> &'a [T] {
    assert_eq!(items.is_null(), count == 0);
    if count == 0 {
        return &[];
    }
    // SAFETY: the tests pass an array with its length, and keep its result alive.
    unsafe { std::slice::from_raw_parts(items, count) }
}

/// A struct that a result points to.
pub(crate) fn one<'a, T>(item: *const T) -> &'a T {
    &array(item, 1)[0]
}

pub(crate) fn text(text: *const c_char) -> String {
    // SAFETY: the tests pass strings that the interface has returned.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().into()
}

pub(crate) fn error() -> String {
    text(cookhouse_error())
}

/// Asserts that a call has returned null, with an error that contains `words`.
#[track_caller]
pub(crate) fn assert_fails<T>(result: *const T, words: &str) {
    assert!(result.is_null());
    assert_error(words);
}

#[track_caller]
pub(crate) fn assert_error(words: &str) {
    assert!(error().contains(words), "{}", error());
}

pub(crate) fn c_path(folder: &Folder, name: &str) -> CString {
    CString::new(folder.path(name).to_str().unwrap()).unwrap()
}

pub(crate) fn id(name: &CStr) -> u64 {
    // SAFETY: it is a string.
    unsafe { cookhouse_asset_id(name.as_ptr()) }
}

#[track_caller]
pub(crate) fn open(folder: &Folder, name: &str) -> Box<CookhouseLibrary> {
    // SAFETY: the path is a string, and there are no mounts.
    let library = unsafe { cookhouse_library_open(c_path(folder, name).as_ptr(), null(), 0) };
    library.unwrap_or_else(|| panic!("{}", error()))
}

#[track_caller]
pub(crate) fn load(library: &CookhouseLibrary, name: &CStr) -> Owned<CookhouseScene> {
    // SAFETY: the name is a string.
    Owned::new(unsafe { cookhouse_load_scene(Some(library), name.as_ptr()) })
}

/// Cooks the folder's `art` into `art.pack`.
fn cook(folder: &Folder) {
    let options = BuildOptions::new(
        vec![folder.path("art")],
        folder.path("art.pack"),
        folder.path("cache"),
    );
    let report = build(&options, |_| {}).unwrap();
    assert!(report.failed.is_empty(), "{:?}", report.failed);
}

/// Cooks `flag.glb` with any further sources into `art.pack`.
pub(crate) fn cooked_flag(sources: &[(&str, &[u8])]) -> Folder {
    let folder = Folder::default();
    folder.write("art/flag.glb", flag());
    folder.write(
        "art/cloth.png",
        images::png(16, 8, |_, _| [200, 100, 50, 255]),
    );
    for (name, bytes) in sources {
        folder.write(&format!("art/{name}"), bytes);
    }
    cook(&folder);
    folder
}

/// Cooks `ball.glb`, which has 19,200 triangles, and the 64 by 64 `clouds.png` into `art.pack`.
pub(crate) fn cooked_ball() -> Folder {
    let folder = Folder::default();
    folder.write(
        "art/ball.glb",
        glb(&shapes::sphere(40), &[matte([1.0; 3])], &[]),
    );
    folder.write("art/clouds.png", images::png(64, 64, images::clouds));
    cook(&folder);
    folder
}

const FLAG_MATERIAL: &str = r#"{
    "name": "Cloth", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
    "pbrMetallicRoughness": {
        "baseColorFactor": [1, 0.5, 0.25, 1], "metallicFactor": 0.125, "roughnessFactor": 0.75,
        "baseColorTexture": {
            "index": 0, "texCoord": 1,
            "extensions": { "KHR_texture_transform": { "offset": [0.5, 0.25], "scale": [2, 3] } }
        }
    }
}"#;

/// A triangle at z = 0.5, whose base follows the joint `Pole`. Its top, at (1, 2), follows `Pole` by
/// a quarter and that joint's child `Tip` by the rest, and has a morph that adds 1 to z.
///
/// In the two seconds of the clip `Wave`, `Pole` turns by 90 degrees about Z, `Tip` slides from
/// (0, 1, 0) to (4, 1, 0), and the morph's weight rises from 0 to 1.
fn flag() -> Vec<u8> {
    const UNSIGNED_BYTE: u32 = 5121;
    let uvs = vec![[0.0, 1.0], [1.0, 1.0], [0.5, 0.0]];
    let triangle = Mesh {
        name: "Triangle".into(),
        positions: vec![[0.0, 0.0, 0.5], [2.0, 0.0, 0.5], [1.0, 2.0, 0.5]],
        normals: vec![[0.0, 0.0, 1.0]; 3],
        uvs: [uvs.clone(), uvs],
        indices: vec![0, 1, 2],
        parts: vec![1],
        ..Mesh::default()
    };
    let mut file = Glb::empty(&[FLAG_MATERIAL.parse().unwrap()]);
    let joints = file.add([[0, 1, 0, 0]; 3].as_flattened(), "VEC4", UNSIGNED_BYTE, 3);
    let on_pole = [1.0, 0.0, 0.0, 0.0];
    let weights = [on_pole, on_pole, [0.25, 0.75, 0.0, 0.0]];
    let weights = file.floats(weights.as_flattened(), "VEC4", 3);
    let attributes = format!(r#"{{ "JOINTS_0": {joints}, "WEIGHTS_0": {weights} }}"#);
    file.add_mesh(&triangle, attributes.parse().unwrap(), |_| 0);

    let offsets = file.floats(
        [[0.0; 3], [0.0; 3], [0.0, 0.0, 1.0]].as_flattened(),
        "VEC3",
        3,
    );
    let targets = format!(r#"[{{ "POSITION": {offsets} }}]"#);
    file.document["meshes"][0]["primitives"][0]["targets"] = targets.parse().unwrap();

    let lowered = |y: f32| {
        [
            1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., -y, 0., 1.,
        ]
    };
    let binds = file.floats([lowered(0.0), lowered(1.0)].as_flattened(), "MAT4", 2);
    let skins = format!(r#"[{{ "joints": [1, 2], "inverseBindMatrices": {binds} }}]"#);
    let animations = wave(&mut file);
    let nodes = r#"[
        { "name": "Flag", "mesh": 0, "skin": 0 },
        { "name": "Pole", "children": [2] },
        { "name": "Tip", "translation": [0, 1, 0] }
    ]"#;
    for (key, json) in [
        ("scenes", r#"[{ "nodes": [0, 1] }]"#),
        ("nodes", nodes),
        ("skins", &skins),
        ("animations", &animations),
        ("images", r#"[{ "uri": "cloth.png" }]"#),
        (
            "samplers",
            r#"[{ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728 }]"#,
        ),
        ("textures", r#"[{ "source": 0, "sampler": 0 }]"#),
    ] {
        file.document[key] = json.parse().unwrap();
    }
    file.bytes()
}

/// Adds the keys of the flag's clip, and returns the document's `animations`.
fn wave(file: &mut Glb) -> String {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let times = file.floats(&[0.0, 2.0], "SCALAR", 2);
    let turn = file.floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, half, half], "VEC4", 2);
    let slide = file.floats(&[0.0, 1.0, 0.0, 4.0, 1.0, 0.0], "VEC3", 2);
    let rise = file.floats(&[0.0, 1.0], "SCALAR", 2);
    format!(
        r#"[{{
            "name": "Wave",
            "samplers": [
                {{ "input": {times}, "output": {turn} }},
                {{ "input": {times}, "output": {slide} }},
                {{ "input": {times}, "output": {rise} }}
            ],
            "channels": [
                {{ "sampler": 0, "target": {{ "node": 1, "path": "rotation" }} }},
                {{ "sampler": 1, "target": {{ "node": 2, "path": "translation" }} }},
                {{ "sampler": 2, "target": {{ "node": 0, "path": "weights" }} }}
            ]
        }}]"#
    )
}
