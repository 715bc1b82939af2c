//! Finds a model by its name, and reads its nodes, materials, skins and clips.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use cookhouse_formats::animation::{Clip, Deformable, Pose, Rig};
use cookhouse_formats::pack::{Library, Pack};
use cookhouse_formats::scene::{Node, Slot, world_transforms};

pub fn describe(path: &Path, name: &str) -> Result<(), Box<dyn Error>> {
    // Only the tables are read: the pack's, and those of its bases. Mods would go in the empty list.
    let library = Library::open(path, &[], Arc::new(|cache, _| cache.into()))?;
    let asset = library.resolve(name)?;
    println!(
        "{} {:?} uses {} assets",
        asset.kind,
        asset.name,
        asset.uses.len()
    );

    let model = Pack::link_named(&library, name)?;
    let scene = &model.manifest().scene;
    for (node, to_world) in scene.nodes.iter().zip(world_transforms(&scene.nodes)) {
        println!("node {:?} at {:.2}", node.name, to_world.translation);
    }
    for material in &scene.materials {
        if let Some(base_color) = material.textures.get(&Slot::BaseColor) {
            let (texture, _bytes) = model.texture(base_color.texture)?;
            let shape = texture.shape;
            println!(
                "material {:?}: base colour {}x{}",
                material.name, shape.width, shape.height
            );
        }
    }

    let meshes = model.deformables()?;
    for rig in &scene.rigs {
        for index in rig.clips.clone() {
            let clip = model.clip(index)?;
            let name = &model.manifest().clips[index as usize].name;
            let top = top_halfway_through(&model, rig, &clip, &meshes);
            println!(
                "clip {name:?}: {:.2} s, halfway up to y = {top:.2}",
                clip.seconds()
            );
        }
    }
    Ok(())
}

/// The height of a rig's highest deformed vertex, in the middle of a clip.
fn top_halfway_through(model: &Pack, rig: &Rig, clip: &Clip, meshes: &[Deformable]) -> f32 {
    let scene = &model.manifest().scene;
    // Clips and skins count nodes from the start of their rig.
    let rig_nodes = rig.nodes.start as usize..rig.nodes.end as usize;
    let mut nodes: Vec<Node> = scene.nodes.clone();
    nodes[rig_nodes.clone()].pose(clip, clip.time_at(0.5));
    let to_world = world_transforms(&nodes);

    let mut top = f32::NEG_INFINITY;
    for index in rig_nodes.clone() {
        let Some(deform) = nodes[index]
            .mesh
            .as_ref()
            .and_then(|mesh| mesh.deform.as_ref())
        else {
            continue;
        };
        let mesh = &meshes[deform.mesh as usize];
        let mut surface = mesh.surface.clone();
        if let Some(skin) = deform.skin {
            let joints = scene.skins[skin as usize].matrices(&to_world[rig_nodes.clone()]);
            surface.deform(&mesh.deformation, &deform.weights, &joints);
        } else {
            surface.deform(&mesh.deformation, &deform.weights, &[]);
            surface.transform_vertices(|_| to_world[index]);
        }
        for position in &surface.positions {
            top = top.max(position.y);
        }
    }
    top
}
