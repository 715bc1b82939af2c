//! Imports ASCII and binary FBX through ufbx.

use ufbx::{CoordinateAxes, LoadOpts};

use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};
use crate::importer::Importer;
use crate::model::Files;
use crate::registry::Registration;
use crate::ufbx_scene::{self, ExtraInfo};

const MAGIC: &[u8] = b"Kaydara FBX Binary";

/// The header holds the padded magic, a byte that is 1 for big-endian numbers, and the version.
const HEADER_BYTES: usize = 27;
const ENDIANNESS_OFFSET: usize = 22;
const VERSION_OFFSET: usize = 23;

/// From this version on, a record's offsets have 64 bits instead of 32.
const FIRST_64_BIT_VERSION: usize = 7500;

/// Imports FBX, ASCII or binary.
pub struct FbxImporter;

inventory::submit! { Registration::new(&FbxImporter, 20) }

impl Importer for FbxImporter {
    fn name(&self) -> &'static str {
        "FBX"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["fbx"]
    }

    fn has_explicit_materials(&self) -> bool {
        false
    }

    fn import(
        &self,
        bytes: &[u8],
        _files: &mut dyn Files,
        builder: &mut ModelBuilder,
    ) -> Result<()> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        // ufbx accepts a file that is truncated between two records, so that is checked here.
        let is_complete = if bytes.starts_with(MAGIC) {
            find_end_of_records(bytes).is_some()
        } else {
            has_balanced_braces(bytes)
        };
        ensure!(is_complete, "the file is cut off, or is not FBX");
        let scene = ufbx_scene::load(bytes, load_options(bytes))?;
        // Since version 6, connections follow the objects, and without them nothing is in the scene.
        if scene.metadata.ascii && scene.metadata.version >= 6000 {
            ensure!(
                has_connections(bytes),
                "the file is cut off before its connections"
            );
        }
        let extra_info = ExtraInfo {
            file_bytes: bytes.len(),
            ..ExtraInfo::default()
        };
        ufbx_scene::import(&scene, &extra_info, builder)
    }
}

fn load_options(bytes: &[u8]) -> LoadOpts<'static> {
    let axes = CoordinateAxes::right_handed_y_up();
    LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: axes,
        target_camera_axes: axes,
        target_light_axes: axes,
        target_unit_meters: 1.0,
        // Vertices and camera distances become metres, instead of the roots getting a scale.
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        handedness_conversion_axis: ufbx::MirrorAxis::Z,
        // A plain hierarchy cannot express FBX's geometric transforms or its modes of inheriting
        // scale, so ufbx adds helper nodes for them. The vertices stay as they are, so instances
        // keep sharing their mesh.
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        use_blender_pbr_material: true,
        generate_missing_normals: true,
        thread_opts: ufbx::ThreadOpts {
            pool: ufbx_scene::thread_pool(),
            ..Default::default()
        },
        // On several threads, ufbx would refuse a text array whose stated length is wrong.
        force_single_thread_ascii_parsing: true,
        ..ufbx_scene::options(bytes.len())
    }
}

/// Follows a binary file's top-level records to the null record that ends them, and returns its offset.
/// Each record starts with the offset of its end.
fn find_end_of_records(bytes: &[u8]) -> Option<usize> {
    let is_big_endian = *bytes.get(ENDIANNESS_OFFSET)? != 0;
    let read_integer = |offset: usize, size: usize| {
        let digits = bytes.get(offset..)?.get(..size)?.iter();
        let append_byte = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        let value = if is_big_endian {
            digits.fold(0, append_byte)
        } else {
            digits.rev().fold(0, append_byte)
        };
        usize::try_from(value).ok()
    };
    let version = read_integer(VERSION_OFFSET, 4)?;
    let offset_size = if version >= FIRST_64_BIT_VERSION {
        8
    } else {
        4
    };
    let mut offset = HEADER_BYTES;
    loop {
        match read_integer(offset, offset_size)? {
            0 => return Some(offset),
            end if end > offset => offset = end,
            _ => return None,
        }
    }
}

/// Whether ASCII FBX has blocks, and ends outside all of them.
fn has_balanced_braces(text: &[u8]) -> bool {
    let mut depth = 0i64;
    let mut has_block = false;
    let mut rest = text.iter();
    while let Some(byte) = rest.next() {
        match byte {
            b'{' => {
                depth += 1;
                has_block = true;
            }
            b'}' => depth -= 1,
            // Braces in strings and comments do not count.
            b'"' => _ = rest.find(|&&byte| byte == b'"'),
            b';' => _ = rest.find(|&&byte| byte == b'\n'),
            _ => {}
        }
    }
    has_block && depth <= 0
}

/// Whether ASCII FBX has a `Connections` block. The search starts at the end, where that block is.
fn has_connections(text: &[u8]) -> bool {
    text.rsplit(|&byte| byte == b'\n').any(|line| {
        let line = line.trim_ascii();
        line.starts_with(b"Connections:") && line.contains(&b'{')
    })
}
