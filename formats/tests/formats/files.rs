//! Whole files round-trip, and all corruption is detected.

use std::fs;
use std::path::{Path, PathBuf};

use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::{Pack, Prefab};
use cookhouse_formats::scene::{Environment, Node, Transform};
use cookhouse_formats::texture::{Texture, TextureShape};
use cookhouse_formats::{ContentHash, FileError, FormatError};
use glam::DVec3;

use crate::samples::{self, SHAPE, mips};

fn object_path(cache: &Path, hash: &[u8; 32]) -> PathBuf {
    cache.join(ContentHash(*hash).to_string())
}

fn pack_bytes(scene: &Prefab) -> Vec<u8> {
    samples::file(&samples::contents(scene), None)
}

/// The sample scene's nodes once they are linked, and its texture's mips.
fn expected() -> (Vec<Node>, Vec<Vec<u8>>) {
    let mut nodes = samples::scene().scene.nodes;
    nodes[1].mesh.as_mut().unwrap().materials = vec![0];
    (nodes, mips())
}

/// Reads every byte of a pack.
fn read_all(path: &Path) -> Result<(Vec<Node>, Vec<Vec<u8>>), FileError> {
    let pack = Pack::open(path, object_path)?;
    for (mesh, bytes) in pack.meshes()? {
        mesh.cut(&bytes, |_| true)
            .map_err(|cause| cause.in_file(bytes.path()))?;
    }
    let (texture, bytes) = pack.texture(1)?;
    let mips: Result<_, _> = (0..4)
        .map(|level| texture.read_mip(&bytes, level))
        .collect();
    Ok((
        pack.manifest().scene.nodes.clone(),
        mips.map_err(|cause| cause.in_file(bytes.path()))?,
    ))
}

fn read_bytes(bytes: &[u8]) -> Result<(Vec<Node>, Vec<Vec<u8>>), FileError> {
    let file = tempfile::Builder::new()
        .suffix("-sample.pack")
        .tempfile()
        .unwrap();
    fs::write(file.path(), bytes).unwrap();
    read_all(file.path())
}

#[test]
fn a_pack_round_trips_and_deduplicates_artefacts() {
    let bytes = pack_bytes(&samples::scene());
    assert_eq!(read_bytes(&bytes).unwrap(), expected());
    let texture = samples::texture();
    let copies = bytes
        .windows(texture.len())
        .filter(|window| *window == texture);
    assert_eq!(copies.count(), 1);
}

#[test]
fn a_cooked_file_reads_the_cache_and_reports_missing_or_wrong_objects() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.cooked");
    let cache = folder.path().join("cache");
    fs::create_dir(&cache).unwrap();
    let contents = samples::contents(&samples::scene());
    fs::write(&path, samples::file(&contents, Some("cache"))).unwrap();
    let [_, texture] = [samples::mesh(), samples::texture()].map(|bytes| {
        let object = object_path(&cache, &ContentHash::of(&bytes).0);
        fs::write(&object, bytes).unwrap();
        object
    });
    assert_eq!(read_all(&path).unwrap(), expected());

    let other = mips().into_iter().map(|mip| vec![0; mip.len()]).collect();
    fs::write(&texture, Texture::write(SHAPE, other)).unwrap();
    assert_eq!(read_all(&path).unwrap_err().path, texture);
    fs::remove_file(&texture).unwrap();
    assert!(
        read_all(&path)
            .unwrap_err()
            .to_string()
            .contains("cook again")
    );
}

#[test]
fn a_pack_truncated_at_any_length_is_reported() {
    let bytes = pack_bytes(&samples::scene());
    for length in 0..bytes.len() {
        let error = read_bytes(&bytes[..length]).unwrap_err().to_string();
        assert!(
            error.ends_with("-sample.pack: the file is cut off"),
            "at {length}: {error}"
        );
    }
    assert!(read_bytes(&[bytes.as_slice(), &[0]].concat()).is_err());
}

#[test]
fn a_bit_flipped_in_any_byte_of_a_pack_is_an_error() {
    let mut bytes = pack_bytes(&samples::scene());
    for at in 0..bytes.len() {
        bytes[at] ^= 1 << (at % 8);
        assert!(read_bytes(&bytes).is_err(), "byte {at}");
        bytes[at] ^= 1 << (at % 8);
    }
}

#[test]
fn a_wrong_format_or_newer_version_is_not_reported_as_corruption() {
    assert!(matches!(
        Mesh::open(&samples::texture().as_slice()),
        Err(FormatError::WrongKind("mesh"))
    ));
    let mut bytes = pack_bytes(&samples::scene());
    // The version follows the four bytes of the magic number.
    bytes[4] = 99;
    assert!(matches!(
        read_bytes(&bytes).unwrap_err().cause,
        FormatError::Version { found: 99, .. }
    ));
}

#[test]
fn a_scene_with_a_dangling_index_is_refused() {
    let faults: [fn(&mut Prefab); 7] = [
        |prefab| prefab.scene.nodes[1].parent = Some(1),
        |prefab| prefab.scene.nodes[0].transform = Transform::at(DVec3::NAN),
        |prefab| prefab.scene.nodes[1].mesh.as_mut().unwrap().mesh = 2,
        |prefab| {
            prefab.scene.nodes[1]
                .mesh
                .as_mut()
                .unwrap()
                .materials
                .push(1)
        },
        |prefab| prefab.scene.nodes[1].mesh.as_mut().unwrap().materials[0] = 2,
        |prefab| prefab.attachments.push((2, "Door".into())),
        |prefab| {
            prefab.scene.environment = Environment::Map {
                texture: 2,
                scale: [1.0; 3],
            }
        },
    ];
    for fault in faults {
        let mut scene = samples::scene();
        fault(&mut scene);
        assert!(matches!(
            read_bytes(&pack_bytes(&scene)).unwrap_err().cause,
            FormatError::Damaged(_)
        ));
    }
}

#[test]
fn a_texture_whose_mips_do_not_fit_its_shape_is_refused() {
    for (width, height, faces) in [
        (16, 4, 1),
        (10, 4, 1),
        (0, 4, 1),
        (1 << 30, 4, 1),
        (12, 4, 6),
    ] {
        let shape = TextureShape {
            width,
            height,
            faces,
            ..SHAPE
        };
        let artefact = Texture::write(shape, mips());
        let mip = Texture::open(&artefact).and_then(|texture| texture.read_mip(&artefact, 0));
        assert!(mip.is_err(), "{shape:?}");
    }
}
