//! Whole files round-trip, and all corruption is detected.

use std::fs;
use std::path::{Path, PathBuf};

use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::{Manifest, Pack, cooked_file, pack_head};
use cookhouse_formats::scene::{Environment, Transform};
use cookhouse_formats::texture::{Texture, TextureShape};
use cookhouse_formats::{ContentHash, FileError, FormatError};
use glam::DVec3;

use crate::samples::{self, SHAPE, manifest, mips};

fn object_path(cache: &Path, hash: &[u8; 32]) -> PathBuf {
    cache.join(ContentHash(*hash).to_string())
}

fn pack_bytes(manifest: &Manifest) -> Vec<u8> {
    [pack_head(manifest), samples::mesh(), samples::texture()].concat()
}

/// Reads every byte of a pack.
fn read_all(path: &Path) -> Result<(Manifest, Vec<Vec<u8>>), FileError> {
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
        pack.manifest().clone(),
        mips.map_err(|cause| cause.in_file(bytes.path()))?,
    ))
}

fn read_bytes(bytes: &[u8]) -> Result<(Manifest, Vec<Vec<u8>>), FileError> {
    let file = tempfile::Builder::new()
        .suffix("-sample.pack")
        .tempfile()
        .unwrap();
    fs::write(file.path(), bytes).unwrap();
    read_all(file.path())
}

#[test]
fn a_pack_round_trips_and_deduplicates_artefacts() {
    assert_eq!(
        read_bytes(&pack_bytes(&manifest())).unwrap(),
        (manifest(), mips())
    );
}

#[test]
fn a_cooked_file_reads_the_cache_and_reports_missing_or_wrong_objects() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.cooked");
    let cache = folder.path().join("cache");
    fs::create_dir(&cache).unwrap();
    fs::write(&path, cooked_file(&manifest(), "cache")).unwrap();
    let [_, texture] = [samples::mesh(), samples::texture()].map(|bytes| {
        let object = object_path(&cache, &ContentHash::of(&bytes).0);
        fs::write(&object, bytes).unwrap();
        object
    });
    assert_eq!(read_all(&path).unwrap(), (manifest(), mips()));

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
    let bytes = pack_bytes(&manifest());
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
    let mut bytes = pack_bytes(&manifest());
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
    let mut bytes = pack_bytes(&manifest());
    // The version follows the four bytes of the magic number.
    bytes[4] = 99;
    assert!(matches!(
        read_bytes(&bytes).unwrap_err().cause,
        FormatError::Version { found: 99, .. }
    ));
}

#[test]
fn a_manifest_with_a_dangling_index_is_refused() {
    let faults: [fn(&mut Manifest); 7] = [
        |manifest| manifest.scene.nodes[1].parent = Some(1),
        |manifest| manifest.scene.nodes[0].transform = Transform::at(DVec3::NAN),
        |manifest| manifest.scene.nodes[1].mesh.as_mut().unwrap().mesh = 1,
        |manifest| {
            manifest.scene.nodes[1]
                .mesh
                .as_mut()
                .unwrap()
                .materials
                .push(0)
        },
        |manifest| manifest.scene.materials.clear(),
        |manifest| manifest.textures.truncate(1),
        |manifest| {
            manifest.scene.environment = Environment::Map {
                texture: 2,
                scale: [1.0; 3],
            }
        },
    ];
    for fault in faults {
        let mut manifest = manifest();
        fault(&mut manifest);
        assert!(matches!(
            read_bytes(&pack_bytes(&manifest)).unwrap_err().cause,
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
        assert!(
            Texture::open(&Texture::write(shape, mips()).as_slice()).is_err(),
            "{shape:?}"
        );
    }
}
