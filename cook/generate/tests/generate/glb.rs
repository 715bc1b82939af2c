//! Reads a GLB file of one mesh.

use bytemuck::{Pod, pod_collect_to_vec};
use glam::Vec3;
use serde_json::Value;

pub(crate) struct Glb {
    pub(crate) document: Value,
    binary: Vec<u8>,
}

impl Glb {
    pub(crate) fn read(file: &[u8]) -> Self {
        let word = |offset: usize| {
            u32::from_le_bytes(file[offset..offset + 4].try_into().unwrap()) as usize
        };
        // The file's header has 12 bytes. Each chunk starts with 8 more: its length and its type.
        let json_end = 20 + word(12);
        assert_eq!(&file[..4], b"glTF");
        assert_eq!(word(8), file.len(), "the length in the header");
        assert_eq!(json_end % 4, 0, "the alignment of the binary chunk");
        assert_eq!(
            word(json_end),
            file.len() - json_end - 8,
            "the length of the binary chunk"
        );
        Self {
            document: serde_json::from_slice(&file[20..json_end]).unwrap(),
            binary: file[json_end + 8..].into(),
        }
    }

    pub(crate) fn item(&self, list: &str, index: &Value) -> &Value {
        &self.document[list][index.as_u64().unwrap() as usize]
    }

    /// The bytes of an accessor or an image.
    pub(crate) fn bytes(&self, list: &str, index: &Value) -> &[u8] {
        let view = self.item("bufferViews", &self.item(list, index)["bufferView"]);
        let offset = view["byteOffset"].as_u64().unwrap() as usize;
        let length = view["byteLength"].as_u64().unwrap() as usize;
        &self.binary[offset..offset + length]
    }

    fn values<T: Pod>(&self, accessor: &Value) -> Vec<T> {
        pod_collect_to_vec(self.bytes("accessors", accessor))
    }

    pub(crate) fn primitives(&self) -> &[Value] {
        self.document["meshes"][0]["primitives"].as_array().unwrap()
    }

    /// An attribute at the corners of every triangle.
    pub(crate) fn triangles(&self, attribute: &str) -> Vec<[Vec3; 3]> {
        let corners = |primitive: &Value| {
            let values: Vec<Vec3> = self.values(&primitive["attributes"][attribute]);
            let triangles: Vec<[u32; 3]> = self.values(&primitive["indices"]);
            triangles
                .into_iter()
                .map(move |triangle| triangle.map(|index| values[index as usize]))
        };
        self.primitives().iter().flat_map(corners).collect()
    }
}
