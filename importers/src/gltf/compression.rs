//! Meshopt's compressed buffer views, and Draco's compressed primitives.

use std::collections::BTreeMap;

use draco_core::decode_limits::DecodeLimits;
use draco_core::{DataType, DecoderBuffer, MeshDecoder};
use meshopt::ffi;

use super::schema::Meshopt;
use crate::error::{ImportError, Result, bail, ensure};
use crate::limits;

/// A view's bytes, in words so that they are aligned, padded to a whole one.
pub(super) fn meshopt(view: &Meshopt, data: &[u8]) -> Result<Vec<u32>> {
    let count = view.count;
    let stride = view.byte_stride;
    // The library asserts these conditions, where it reports other faults.
    let (decode, suits): (unsafe extern "C" fn(_, _, _, _, _) -> _, _) = match view.mode.as_str() {
        "ATTRIBUTES" => (
            ffi::meshopt_decodeVertexBuffer,
            (4..=256).contains(&stride) && stride % 4 == 0,
        ),
        "TRIANGLES" => (
            ffi::meshopt_decodeIndexBuffer,
            matches!(stride, 2 | 4) && count % 3 == 0,
        ),
        "INDICES" => (ffi::meshopt_decodeIndexSequence, matches!(stride, 2 | 4)),
        mode => bail!("meshopt mode {mode:?} is unknown"),
    };
    let (filter, suits_filter): (Option<unsafe extern "C" fn(_, _, _)>, _) =
        match view.filter.as_deref() {
            None | Some("NONE") => (None, true),
            Some("OCTAHEDRAL") => (Some(ffi::meshopt_decodeFilterOct), matches!(stride, 4 | 8)),
            Some("QUATERNION") => (Some(ffi::meshopt_decodeFilterQuat), stride == 8),
            Some("EXPONENTIAL") => (Some(ffi::meshopt_decodeFilterExp), stride % 4 == 0),
            Some("COLOR") => (
                Some(ffi::meshopt_decodeFilterColor),
                matches!(stride, 4 | 8),
            ),
            Some(filter) => bail!("meshopt filter {filter:?} is unknown"),
        };
    ensure!(
        suits && suits_filter,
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
        // SAFETY: as above.
        unsafe { filter(words.as_mut_ptr().cast(), count, stride) };
    }
    Ok(words)
}

/// One attribute of a Draco mesh.
pub(super) struct DracoAttribute {
    pub(super) width: usize,
    /// The values are whole numbers, which an accessor may normalise.
    pub(super) whole: bool,
    pub(super) values: Vec<f32>,
}

pub(super) struct DracoMesh {
    pub(super) indices: Vec<u32>,
    /// By the ids that the primitive gives.
    pub(super) attributes: BTreeMap<usize, DracoAttribute>,
}

pub(super) fn draco(data: &[u8]) -> Result<DracoMesh> {
    let memory = limits::parser_memory(data.len()) as u64;
    let most = DecodeLimits::default().with_max_decoded_bytes(memory);
    let most = most
        .with_max_points(memory / 12)
        .with_max_faces(memory / 12);
    let mut mesh = draco_core::Mesh::new();
    let decoded =
        MeshDecoder::new().decode(&mut DecoderBuffer::new(data).with_limits(most), &mut mesh);
    decoded.map_err(|cause| {
        ImportError::new(cause).within("the Draco data is damaged or too large")
    })?;
    let attribute = |index| {
        let source = mesh.attribute(index);
        let width = source.num_components().into();
        let whole = source.data_type() != DataType::Float32;
        let values = source.read_f32s(mesh.num_points(), width);
        (
            source.unique_id() as usize,
            DracoAttribute {
                width,
                whole,
                values,
            },
        )
    };
    let indices = mesh
        .faces()
        .as_flattened()
        .iter()
        .map(|point| point.0)
        .collect();
    Ok(DracoMesh {
        indices,
        attributes: (0..mesh.num_attributes()).map(attribute).collect(),
    })
}
