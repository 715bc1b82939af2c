//! Copies materials to apply a placement's overlays, finishes and material graphs to them.
//!
//! An *overlay* is an extra coating, such as snow or a decal, over a material. A *finish* is a
//! scene file's additions to a material, such as relief, hair or a material graph. A *layer* in
//! this file is a layer of the texture array.

use cookhouse_authoring::scene_file::{Placement, Reference, SceneFile};
use cookhouse_bake::graph;
use cookhouse_formats::scene::Material;

use super::assembler::{Assembler, OverlaidMaterial};
use super::asset_table::AssetTable;
use super::models::material_indices;
use crate::build::asset_kinds::AssetKind;
use crate::build::planning::LayerSource;
use crate::build::steps::Cooked;

/// Adds the images of one scene file to the pack's texture array.
pub(super) struct TextureArray<'a> {
    pub(super) cooked: &'a Cooked,
    pub(super) scene: usize,
    pub(super) assets: &'a mut AssetTable,
    /// The texture index of each layer.
    pub(super) layers: &'a mut Vec<u32>,
}

impl TextureArray<'_> {
    /// Returns the layer that contains an image, and adds a layer if the image is new.
    pub(super) fn layer_of(&mut self, image: &Reference, is_mask: bool) -> u32 {
        let source = LayerSource {
            path: image.path.clone(),
            is_mask,
        };
        let artefact = self
            .cooked
            .artefacts
            .cooked(self.cooked.scenes[self.scene].layers[&source]);
        let file_name = image.path.rsplit(['/', '\\']).next().unwrap_or_default();
        let texture = self
            .assets
            .add_shared(AssetKind::Texture, file_name.into(), artefact);
        find_or_push(self.layers, texture)
    }
}

fn find_or_push<T: PartialEq>(list: &mut Vec<T>, item: T) -> u32 {
    if let Some(index) = list.iter().position(|other| *other == item) {
        return index as u32;
    }
    list.push(item);
    list.len() as u32 - 1
}

/// Points the placement's meshes, which are on the nodes from `first_node` on, at overlaid copies of their materials.
pub(super) fn apply(
    assembler: &mut Assembler,
    scene_index: usize,
    placement_index: usize,
    first_node: usize,
) {
    let scene = &assembler.plan.scenes[scene_index];
    let placement = &scene.file.models[placement_index];
    if placement.overlays.is_empty() && placement.finishes.is_empty() {
        return;
    }
    let pack_scene = &mut assembler.manifest.scene;
    let mut array = TextureArray {
        cooked: assembler.cooked,
        scene: scene_index,
        assets: &mut assembler.assets,
        layers: &mut pack_scene.images,
    };
    // The order decides the indices of the copies, and so the bytes of the pack.
    let nodes = pack_scene.nodes[first_node..].iter_mut().rev();
    for material in nodes
        .filter_map(|node| node.mesh.as_mut())
        .flat_map(material_indices)
    {
        let key = OverlaidMaterial {
            scene: scene_index,
            entry: scene.file.models[placement_index].entry,
            material: *material,
        };
        *material = *assembler.overlaid_materials.entry(key).or_insert_with(|| {
            let original = &pack_scene.materials[key.material as usize];
            let copy = overlaid_copy(
                original,
                placement,
                &scene.file,
                &mut array,
                &mut pack_scene.graphs,
            );
            pack_scene.materials.push(copy);
            pack_scene.materials.len() as u32 - 1
        });
    }
}

/// `compiled_graphs` is the pack's list of the shader code of material graphs.
fn overlaid_copy(
    original: &Material,
    placement: &Placement,
    file: &SceneFile,
    array: &mut TextureArray,
    compiled_graphs: &mut Vec<String>,
) -> Material {
    let mut layer_of = |image: &Reference, is_mask| array.layer_of(image, is_mask);
    let mut copy = original.clone();
    copy.overlays = placement
        .overlays
        .iter()
        .map(|overlay| overlay.map_images(&mut layer_of))
        .collect();

    // A finish without a name applies to the materials that no other finish matches by name.
    let finish_named = |wanted: Option<&String>| {
        placement
            .finishes
            .iter()
            .find(|(name, _)| name.as_ref() == wanted)
    };
    copy.finish = match finish_named(Some(&original.name)).or_else(|| finish_named(None)) {
        Some((_, finish)) => finish.map_images(|mask| layer_of(mask, true)),
        None => Default::default(),
    };
    if let Some(index) = copy.finish.graph {
        let material_graph = &file.graphs[index as usize];
        let code = graph::compile(material_graph, &mut layer_of);
        copy.finish.graph = Some(find_or_push(compiled_graphs, code));
        graph::enable_material_features(&mut copy, material_graph);
    }
    copy
}
