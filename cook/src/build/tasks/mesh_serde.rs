//! Serialises a source mesh as the bytes of its arrays. Its name affects no artefact, and is left out.

use bytemuck::{cast_slice, pod_collect_to_vec};
use cookhouse_importers::Mesh;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::Bytes;

pub(super) fn serialize<S: Serializer>(mesh: &Mesh, serializer: S) -> Result<S::Ok, S::Error> {
    // Naming each field makes a new one a compile error here.
    let Mesh {
        name: _,
        positions,
        normals,
        tangents,
        uvs: [uv0, uv1],
        colors,
        indices,
        parts,
    } = mesh;
    let arrays: [&[u8]; 8] = [
        cast_slice(positions),
        cast_slice(normals),
        cast_slice(tangents),
        cast_slice(colors),
        cast_slice(uv0),
        cast_slice(uv1),
        cast_slice(indices),
        cast_slice(parts),
    ];
    arrays.map(Bytes::new).serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Mesh, D::Error> {
    let [
        positions,
        normals,
        tangents,
        colors,
        uv0,
        uv1,
        indices,
        parts,
    ] = <[&Bytes; 8]>::deserialize(deserializer)?;
    Ok(Mesh {
        name: String::new(),
        positions: pod_collect_to_vec(positions),
        normals: pod_collect_to_vec(normals),
        tangents: pod_collect_to_vec(tangents),
        uvs: [pod_collect_to_vec(uv0), pod_collect_to_vec(uv1)],
        colors: pod_collect_to_vec(colors),
        indices: pod_collect_to_vec(indices),
        parts: pod_collect_to_vec(parts),
    })
}
