//! The container of binary glTF: a JSON chunk, and a binary chunk that accessors describe.

use std::borrow::Cow;
use std::io::{self, Write};

use bytemuck::{Pod, cast_slice};
use glam::Vec3;
use serde_json::{Value, json};

const GLB_VERSION: usize = 2;
const FILE_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// Chunks and views start at multiples of this many bytes.
const ALIGNMENT: usize = 4;

/// The type of an accessor's numbers, with glTF's code for it.
#[derive(Clone, Copy)]
pub(super) enum Component {
    UnsignedShort = 5123,
    UnsignedInt = 5125,
    Float = 5126,
}

impl Component {
    fn bytes(self) -> usize {
        match self {
            Self::UnsignedShort => 2,
            Self::UnsignedInt | Self::Float => 4,
        }
    }
}

/// The binary chunk, with one view for each array or image.
#[derive(Default)]
pub(super) struct BinaryChunk<'a> {
    data: Vec<Cow<'a, [u8]>>,
    length: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl<'a> BinaryChunk<'a> {
    /// Appends bytes, and returns the index of their view.
    pub(super) fn add_view(&mut self, bytes: Cow<'a, [u8]>) -> usize {
        self.views
            .push(json!({ "buffer": 0, "byteOffset": self.length, "byteLength": bytes.len() }));
        self.length += bytes.len().next_multiple_of(ALIGNMENT);
        self.data.push(bytes);
        self.views.len() - 1
    }

    /// Appends an array whose elements have `width` components, and returns its accessor's index.
    pub(super) fn add(&mut self, bytes: &'a [u8], component: Component, width: usize) -> usize {
        self.add_accessor(bytes.into(), component, width)
    }

    /// Like [`Self::add`], for an array that does not outlive the chunk.
    pub(super) fn add_copy(
        &mut self,
        array: &[impl Pod],
        component: Component,
        width: usize,
    ) -> usize {
        self.add_accessor(cast_slice(array).to_vec().into(), component, width)
    }

    fn add_accessor(&mut self, bytes: Cow<'a, [u8]>, component: Component, width: usize) -> usize {
        let kind = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        let count = bytes.len() / component.bytes() / width;
        let view = self.add_view(bytes);
        self.accessors.push(
            json!({ "bufferView": view, "componentType": component as u32, "type": kind, "count": count }),
        );
        self.accessors.len() - 1
    }

    /// glTF requires the bounds of every accessor of positions.
    pub(super) fn set_bounds(&mut self, accessor: usize, positions: &[Vec3]) {
        let min = positions.iter().copied().fold(Vec3::MAX, Vec3::min);
        let max = positions.iter().copied().fold(Vec3::MIN, Vec3::max);
        self.set_range(accessor, &min.to_array(), &max.to_array());
    }

    pub(super) fn set_range(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        self.accessors[accessor]["min"] = json!(min);
        self.accessors[accessor]["max"] = json!(max);
    }
}

/// Puts `asset` first in the file, where a later export looks for the mark that lets it overwrite this one.
#[derive(serde::Serialize)]
struct Document {
    asset: Value,
    #[serde(flatten)]
    rest: Value,
}

/// Completes a document that has one scene with the description of `binary`, and writes both.
pub(super) fn write_glb(
    mut document: Value,
    mut binary: BinaryChunk,
    out: &mut dyn Write,
) -> io::Result<()> {
    if !binary.data.is_empty() {
        document["accessors"] = std::mem::take(&mut binary.accessors).into();
        document["bufferViews"] = std::mem::take(&mut binary.views).into();
        document["buffers"] = json!([{ "byteLength": binary.length }]);
    }
    document["scene"] = 0.into();
    let asset = json!({ "version": "2.0", "generator": cookhouse_outputs::OUTPUT_MARK });
    let mut text = serde_json::to_vec(&Document {
        asset,
        rest: document,
    })?;
    // GLB pads the JSON chunk with spaces.
    text.resize(text.len().next_multiple_of(ALIGNMENT), b' ');
    write_chunks(&text, &binary, out)
}

/// Writes the file's header, the JSON chunk and, unless it is empty, the binary chunk.
fn write_chunks(json: &[u8], binary: &BinaryChunk, out: &mut dyn Write) -> io::Result<()> {
    let word = |number: usize| {
        u32::try_from(number)
            .map(u32::to_le_bytes)
            .map_err(|_| io::Error::other("a GLB holds 4 GiB at most"))
    };
    let has_binary = !binary.data.is_empty();
    let mut file_bytes = FILE_HEADER_BYTES + CHUNK_HEADER_BYTES + json.len();
    if has_binary {
        file_bytes += CHUNK_HEADER_BYTES + binary.length;
    }
    out.write_all([*b"glTF", word(GLB_VERSION)?, word(file_bytes)?].as_flattened())?;
    out.write_all([word(json.len())?, *b"JSON"].as_flattened())?;
    out.write_all(json)?;
    if has_binary {
        out.write_all([word(binary.length)?, *b"BIN\0"].as_flattened())?;
    }
    for bytes in &binary.data {
        out.write_all(bytes)?;
        let padding = bytes.len().next_multiple_of(ALIGNMENT) - bytes.len();
        out.write_all(&[0; ALIGNMENT][..padding])?;
    }
    Ok(())
}
