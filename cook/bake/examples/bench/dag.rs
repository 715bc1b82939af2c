//! The DAG builder beside meshoptimizer's `clod_build`. Ours also welds, quantises, and compresses the pages.

use cookhouse_bake::mesh::{MeshParams, bake};
use cookhouse_importers::Mesh;
use meshopt::{ClodMesh, VertexDataAdapter, clod_build, clod_default_config};

use crate::{ROUNDS, Result, heading, race};

pub(crate) fn table(meshes: &[(String, Mesh)]) -> Result<()> {
    heading("Cluster DAGs", &["mesh", "triangles", "ours", "clod_build", "ratio", "bytes a triangle"]);
    for (name, mesh) in meshes {
        let positions = VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), 12, 0)?;
        let peer_mesh = ClodMesh {
            vertex_attributes: mesh.normals.as_flattened(),
            vertex_attributes_stride: 12,
            attribute_weights: &[0.5; 3],
            ..ClodMesh::new(&mesh.indices, &positions)
        };
        let (mut copies, mut bytes) = (vec![mesh.clone(); ROUNDS], 0);
        let ours = || {
            bytes = bake(copies.swap_remove(0), &MeshParams::default())?.len();
            Ok(())
        };
        let peer = || {
            let mut groups = 0..;
            clod_build(clod_default_config(128), &peer_mesh, |_, _| groups.next().unwrap_or_default());
            Ok(())
        };
        let ([ours, peer, ratio], triangles) = (race(ours, peer)?, mesh.indices.len() / 3);
        let size = bytes as f64 / triangles as f64;
        println!("| {name} | {triangles} | {ours:.2} s | {peer:.2} s | {ratio:.2} | {size:.1} |");
    }
    Ok(())
}
