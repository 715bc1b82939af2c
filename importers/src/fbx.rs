//! FBX, ASCII and binary, through ufbx.

use ufbx::{CoordinateAxes, LoadOpts};

use crate::builder::Builder;
use crate::convert::{self, Extras};
use crate::error::{Result, ensure};

const MAGIC: &[u8] = b"Kaydara FBX Binary";

/// The magic with its padding, a byte that is 1 for big-endian numbers, and the version.
const HEADER_BYTES: usize = 27;

pub(crate) fn import(bytes: &[u8], builder: &mut Builder) -> Result<()> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // ufbx takes a file that stops between two records for a complete one.
    let complete = if bytes.starts_with(MAGIC) {
        records_end(bytes).is_some()
    } else {
        braces_close(bytes)
    };
    ensure!(complete, "the file is cut off, or is not FBX");
    let scene = convert::load(bytes, options(bytes))?;
    // Since version 6, connections follow the objects, and without them nothing is in the scene.
    if scene.metadata.ascii && scene.metadata.version >= 6000 {
        let connected = bytes.rsplit(|&byte| byte == b'\n').any(|line| {
            let line = line.trim_ascii();
            line.starts_with(b"Connections:") && line.contains(&b'{')
        });
        ensure!(connected, "the file is cut off before its connections");
    }
    convert::import(
        &scene,
        &Extras {
            file_bytes: bytes.len(),
            ..Extras::default()
        },
        builder,
    )
}

fn options(bytes: &[u8]) -> LoadOpts<'static> {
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
        // Extra nodes express what a plain hierarchy cannot, and instances keep sharing their mesh.
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        use_blender_pbr_material: true,
        generate_missing_normals: true,
        ..convert::options(bytes.len())
    }
}

/// Follows a binary file's top-level records, each of which starts with its end, to the closing empty one.
fn records_end(bytes: &[u8]) -> Option<usize> {
    let big_endian = *bytes.get(HEADER_BYTES - 5)? != 0;
    let number = |at: usize, size: usize| {
        let digits = bytes.get(at..)?.get(..size)?.iter();
        let add = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        usize::try_from(if big_endian {
            digits.fold(0, add)
        } else {
            digits.rev().fold(0, add)
        })
        .ok()
    };
    let size = if number(HEADER_BYTES - 4, 4)? >= 7500 {
        8
    } else {
        4
    };
    let mut at = HEADER_BYTES;
    loop {
        match number(at, size)? {
            0 => return Some(at),
            end if end > at => at = end,
            _ => return None,
        }
    }
}

/// Whether ASCII FBX has blocks, and ends outside all of them.
fn braces_close(text: &[u8]) -> bool {
    let mut depth = 0i64;
    let mut any = false;
    let mut rest = text.iter();
    while let Some(byte) = rest.next() {
        match byte {
            b'{' => (depth, any) = (depth + 1, true),
            b'}' => depth -= 1,
            b'"' => _ = rest.find(|&&byte| byte == b'"'),
            b';' => _ = rest.find(|&&byte| byte == b'\n'),
            _ => {}
        }
    }
    any && depth <= 0
}
