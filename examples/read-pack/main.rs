//! Reads a `.pack` as another engine would, with only `cookhouse-formats`: `read-pack FILE.pack`.

use std::error::Error;
use std::path::PathBuf;

use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::pack::Pack;

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(
        std::env::args_os()
            .nth(1)
            .ok_or("usage: read-pack FILE.pack")?,
    );
    // Only a `.cooked` file asks where a cache keeps its objects.
    let pack = Pack::open(&path, |cache, _| cache.into())?;

    for ((mesh, bytes), asset) in pack.meshes()?.iter().zip(&pack.manifest().meshes) {
        // Only the pages of this cut are read and verified.
        let clusters = mesh.cut(bytes, Tolerance::uniform(0.01).refines(Default::default()))?;
        let triangles: usize = clusters.iter().map(|cluster| cluster.triangles.len()).sum();
        let vertices = clusters
            .iter()
            .flat_map(|cluster| cluster.lanes.chunks(mesh.format.lanes()));
        let top = vertices
            .map(|row| mesh.format.vertex(row).position.y)
            .fold(f32::MIN, f32::max);
        let name = &asset.name;
        let count = clusters.len();
        println!(
            "mesh {name:?}: within 1 cm, {triangles} triangles in {count} clusters, up to y = {top:.2}"
        );
    }
    for (index, asset) in (0..).zip(&pack.manifest().textures) {
        // These blocks go to a GPU as they are.
        let (texture, bytes) = pack.texture(index)?;
        let shape = texture.shape;
        let blocks = texture.read_mip(&bytes, 0)?.len();
        println!(
            "texture {:?}: {}x{} {}, {blocks} bytes",
            asset.name,
            shape.width,
            shape.height,
            shape.format.name()
        );
    }
    Ok(())
}
