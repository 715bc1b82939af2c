//! Meshopt's compressed buffer views, and Draco's compressed primitives.

use std::collections::BTreeMap;

use draco_core::decode_limits::DecodeLimits;
use draco_core::{DataType, DecoderBuffer, MeshDecoder};
use meshopt::ffi;

use super::schema::Meshopt;
use crate::error::{ImportError, Result, bail, ensure};
use crate::limits;

/// Decodes a view. The bytes are returned as words, so that they are aligned, and padded to a whole word.
pub(super) fn decode_meshopt(view: &Meshopt, data: &[u8]) -> Result<Vec<u32>> {
    let count = view.count;
    let stride = view.byte_stride;
    // meshoptimizer asserts these conditions instead of returning an error, so they are checked first.
    let (decode, is_valid_for_mode): (unsafe extern "C" fn(_, _, _, _, _) -> _, _) =
        match view.mode.as_str() {
            "ATTRIBUTES" => (
                ffi::meshopt_decodeVertexBuffer,
                (4..=256).contains(&stride) && stride.is_multiple_of(4),
            ),
            "TRIANGLES" => (
                ffi::meshopt_decodeIndexBuffer,
                matches!(stride, 2 | 4) && count.is_multiple_of(3),
            ),
            "INDICES" => (ffi::meshopt_decodeIndexSequence, matches!(stride, 2 | 4)),
            mode => bail!("meshopt mode {mode:?} is unknown"),
        };
    let (filter, is_valid_for_filter): (Option<unsafe extern "C" fn(_, _, _)>, _) =
        match view.filter.as_deref() {
            None | Some("NONE") => (None, true),
            Some("OCTAHEDRAL") => (Some(ffi::meshopt_decodeFilterOct), matches!(stride, 4 | 8)),
            Some("QUATERNION") => (Some(ffi::meshopt_decodeFilterQuat), stride == 8),
            Some("EXPONENTIAL") => (Some(ffi::meshopt_decodeFilterExp), stride.is_multiple_of(4)),
            Some("COLOR") => (
                Some(ffi::meshopt_decodeFilterColor),
                matches!(stride, 4 | 8),
            ),
            Some(filter) => bail!("meshopt filter {filter:?} is unknown"),
        };
    ensure!(
        is_valid_for_mode && is_valid_for_filter,
        "{count} elements of {stride} bytes do not suit the meshopt mode and filter"
    );
    let bytes = count.saturating_mul(stride);
    ensure!(
        bytes <= limits::parser_memory(data.len()),
        "{} bytes of meshopt data cannot hold {bytes}",
        data.len()
    );
    let mut words: Vec<u32> = Vec::new();
    limits::reserve(&mut words, bytes.div_ceil(4))?;
    words.resize(bytes.div_ceil(4), 0);
    // SAFETY: `words` has room for `count` elements of `stride` bytes, the decoders stay within `data`
    // whatever it holds, and their conditions on the stride and the count hold.
    let status = unsafe {
        decode(
            words.as_mut_ptr().cast(),
            count,
            stride,
            data.as_ptr(),
            data.len(),
        )
    };
    ensure!(status == 0, "the meshopt data is damaged");
    if let Some(filter) = filter {
        // SAFETY: `words` holds `count` elements of `stride` bytes, and the stride suits the filter.
        unsafe { filter(words.as_mut_ptr().cast(), count, stride) };
    }
    Ok(words)
}

/// One attribute of a Draco mesh.
pub(super) struct DracoAttribute {
    pub(super) width: usize,
    /// Whether the values were stored as integers, which an accessor may normalise.
    pub(super) is_integer: bool,
    pub(super) values: Vec<f32>,
}

pub(super) struct DracoMesh {
    pub(super) indices: Vec<u32>,
    /// The attributes, by the unique ids that the primitive's extension refers to.
    pub(super) attributes: BTreeMap<usize, DracoAttribute>,
}

pub(super) fn decode_draco(data: &[u8]) -> Result<DracoMesh> {
    // A point takes at least three floats, and a face three indices.
    const MIN_ELEMENT_BYTES: u64 = 12;
    let memory = limits::parser_memory(data.len()) as u64;
    let decode_limits = DecodeLimits::default()
        .with_max_decoded_bytes(memory)
        .with_max_points(memory / MIN_ELEMENT_BYTES)
        .with_max_faces(memory / MIN_ELEMENT_BYTES);
    let mut buffer = DecoderBuffer::new(data).with_limits(decode_limits);
    let mut mesh = draco_core::Mesh::new();
    MeshDecoder::new()
        .decode(&mut buffer, &mut mesh)
        .map_err(|cause| {
            ImportError::new(cause).context("the Draco data is damaged or too large")
        })?;

    let mut attributes = BTreeMap::new();
    for index in 0..mesh.num_attributes() {
        let source = mesh.attribute(index);
        let width = source.num_components().into();
        let attribute = DracoAttribute {
            width,
            is_integer: source.data_type() != DataType::Float32,
            values: source.read_f32s(mesh.num_points(), width),
        };
        attributes.insert(source.unique_id() as usize, attribute);
    }
    let corners = mesh.faces().as_flattened();
    Ok(DracoMesh {
        indices: corners.iter().map(|point| point.0).collect(),
        attributes,
    })
}
