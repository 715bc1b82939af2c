//! The parameters of a mesh bake.

use cookhouse_settings::MeshSettings;

use super::contacts::Contacts;

/// The parameters that, together with the source, determine a cooked mesh.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct MeshParams {
    /// Precision and normal generation.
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
}

impl MeshParams {
    /// The length of a metre, in the mesh's units.
    pub(super) fn metre(&self) -> f32 {
        libm::ldexpf(1.0, -i32::from(self.scale_bits))
    }
}
