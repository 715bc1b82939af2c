//! Reads a `.pack` as another engine would, with only `cookhouse-formats`: `read-pack FILE.pack [NAME]`.
//!
//! It lists the pack's meshes and textures, or describes the model or the scene called `NAME`.

mod model;

use std::error::Error;
use std::path::Path;

use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::pack::Pack;

/// The meshes are read at the coarsest level of detail that is within this many metres of the source.
const MAX_ERROR: f64 = 0.01;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os()
        .nth(1)
        .ok_or("usage: read-pack FILE.pack [NAME]")?;
    if let Some(name) = std::env::args_os().nth(2) {
        let name = name.to_str().ok_or("the name is not UTF-8")?;
        return model::describe(Path::new(&path), name);
    }
    // The callback locates a cache's objects. Only a `.cooked` file needs it, and a `.pack` does not.
    let pack = Pack::open(Path::new(&path), |cache, _| cache.into())?;
    print_meshes(&pack)?;
    print_textures(&pack)
}

fn print_meshes(pack: &Pack) -> Result<(), Box<dyn Error>> {
    for (index, (mesh, bytes)) in pack.meshes()?.iter().enumerate() {
        // A cut is a set of clusters that covers the mesh once. Only its pages are read and verified.
        let needs_more_detail = Tolerance::uniform(MAX_ERROR).refines(Default::default());
        let clusters = mesh.cut(bytes, needs_more_detail)?;

        let mut triangles = 0;
        let mut top = f32::MIN;
        for cluster in &clusters {
            triangles += cluster.triangles.len();
            // Each vertex is stored as a few integers, which the mesh's format decodes.
            for quantized in cluster.lanes.chunks(mesh.format.lanes()) {
                let vertex = mesh.format.vertex(quantized);
                top = top.max(vertex.position.y);
            }
        }

        let name = &pack.manifest().meshes[index].name;
        let count = clusters.len();
        println!(
            "mesh {name:?}: within 1 cm, {triangles} triangles in {count} clusters, up to y = {top:.2}"
        );
    }
    Ok(())
}

fn print_textures(pack: &Pack) -> Result<(), Box<dyn Error>> {
    for (index, asset) in pack.manifest().textures.iter().enumerate() {
        let (texture, bytes) = pack.texture(index as u32)?;
        // A mip's bytes can be uploaded to a GPU as they are.
        let largest_mip = texture.read_mip(&bytes, 0)?;
        let shape = texture.shape;
        println!(
            "texture {:?}: {}x{} {}, {} bytes",
            asset.name,
            shape.width,
            shape.height,
            shape.format.name(),
            largest_mip.len()
        );
    }
    Ok(())
}
