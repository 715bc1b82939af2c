//! The parameters of a mesh bake.

use cookhouse_settings::MeshSettings;

use super::contacts::Contacts;

/// Everything but the source that shapes a cooked mesh.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct MeshParams {
    /// Precision and normal generation.
    pub settings: MeshSettings,
    /// The set of texture coordinates that a normal map reads. Without one, no tangents are stored.
    pub tangent_uv_set: Option<u8>,
    /// The mesh's materials repeat an image up to 2 to this power times in a unit of texture coordinates.
    pub uv_repeat_bits: u8,
    /// One of the mesh's units is about 2 to this power metres, after its nodes have scaled it.
    pub scale_bits: i8,
    /// Where the mesh touches the other meshes of its model.
    pub contacts: Contacts,
}
