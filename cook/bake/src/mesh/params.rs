//! The parameters of a mesh bake.

use cookhouse_importers::Mesh;
use cookhouse_settings::MeshSettings;

use super::contacts::Contacts;

/// The parameters that, together with the source, determine a cooked mesh.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct MeshParams {
    /// Precision and normal generation. Its `max_triangles` is this mesh's share of its model's cap.
    pub settings: MeshSettings,
    /// The set of texture coordinates that a normal map reads. Without one, no tangents are stored.
    pub tangent_uv_set: Option<u8>,
    /// The mesh's materials repeat an image up to `2^uv_repeat_bits` times in a unit of texture
    /// coordinates.
    pub uv_repeat_bits: u8,
    /// One of the mesh's units is about `2^scale_bits` metres, after its nodes have scaled it.
    pub scale_bits: i8,
    /// Where the mesh touches the other meshes of its model.
    pub contacts: Contacts,
    /// The attributes that are left out.
    pub unread: UnreadAttributes,
}

/// The attributes of a mesh that nothing reads. The default is none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct UnreadAttributes {
    /// Each set of texture coordinates.
    pub uvs: [bool; 2],
    /// The vertex colours.
    pub colors: bool,
}

impl UnreadAttributes {
    pub(super) fn remove_from(self, mesh: &mut Mesh) {
        for (uvs, is_unread) in mesh.uvs.iter_mut().zip(self.uvs) {
            if is_unread {
                *uvs = Vec::new();
            }
        }
        if self.colors {
            mesh.colors = Vec::new();
        }
    }
}

impl MeshParams {
    /// The length of a metre, in the mesh's units.
    pub(super) fn metre(&self) -> f32 {
        libm::ldexpf(1.0, -i32::from(self.scale_bits))
    }
}
