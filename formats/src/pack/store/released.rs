//! Converts a pack of version 1 as it is opened. Nothing else knows of that version.
//!
//! Such a pack is one flat scene, which refers to its assets by their positions in lists. It
//! becomes one scene asset that is named like the file, and the other assets get names of the form
//! `FILE#KIND/LABEL`. Positions become use indices, which are positions in the referring asset's
//! `uses`.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde::Deserialize;

use super::contents::{AssetRecord, PackContents};
use super::table::KIND;
use crate::container::Source;
use crate::error::require;
use crate::graph::{Graph, Output, Step};
use crate::pack::artefact::{Artefact, ArtefactRef};
use crate::pack::asset::{AssetId, AssetKind, Prefab, RawFile, proxy_name, write_material};
use crate::pack::scene::Scene;
use crate::scene::{Environment, Material, MeshUse, Occluder};
use crate::{ContentHash, FormatError};

#[derive(Deserialize)]
struct Header {
    manifest: Manifest,
    cache: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    scene: Scene,
    meshes: Vec<Asset>,
    textures: Vec<Asset>,
    deformables: Vec<Asset>,
    clips: Vec<Asset>,
    shapes: Vec<Asset>,
    terrain: Vec<Asset>,
    sounds: Vec<Asset>,
    fonts: Vec<Asset>,
    proxies: Vec<Asset>,
}

#[derive(Deserialize)]
struct Asset {
    name: String,
    artefact: ArtefactRef,
}

pub(super) struct Converted {
    pub(super) contents: PackContents,
    pub(super) cache: Option<String>,
    /// Where each artefact lies in the file, unless they are in the cache.
    pub(super) ranges: HashMap<ContentHash, Range<u64>>,
}

/// Returns `None` if the file is of a later version.
pub(super) fn convert(file: &Artefact) -> Result<Option<Converted>, FormatError> {
    if KIND.version_of(file)? != 1 {
        return Ok(None);
    }
    let (Header { manifest, cache }, body) = KIND.open(file)?;
    let mut ranges = HashMap::new();
    let mut end = body.offset;
    if cache.is_none() {
        for asset in manifest.lists().into_iter().flat_map(|(_, list)| list) {
            ranges.entry(asset.artefact.hash).or_insert_with(|| {
                let start = end;
                end = end.saturating_add(asset.artefact.bytes);
                start..end
            });
        }
    }
    require(end == file.size(), "the artefacts do not fill the pack")?;

    let file_name = file.path().file_name().unwrap_or_default();
    let converter = Converter {
        scene_name: file_name.to_string_lossy().into(),
        ..Converter::default()
    };
    Ok(Some(Converted {
        contents: converter.convert(manifest)?,
        cache,
        ranges,
    }))
}

impl Manifest {
    /// The lists in the order in which the body stores their artefacts.
    fn lists(&self) -> [(AssetKind, &[Asset]); 9] {
        [
            (AssetKind::Mesh, &self.meshes),
            (AssetKind::Texture, &self.textures),
            (AssetKind::Deformable, &self.deformables),
            (AssetKind::Clip, &self.clips),
            (AssetKind::Shape, &self.shapes),
            (AssetKind::Terrain, &self.terrain),
            (AssetKind::Sound, &self.sounds),
            (AssetKind::Font, &self.fonts),
            (AssetKind::Proxy, &self.proxies),
        ]
    }
}

fn dangling() -> FormatError {
    FormatError::Damaged("the scene names something that does not exist".into())
}

#[derive(Default)]
struct Converter {
    scene_name: String,
    contents: PackContents,
    /// The scene uses every asset. Those of one kind follow each other, in their old order.
    scene_uses: Vec<AssetId>,
    use_ranges: HashMap<AssetKind, Range<u32>>,
    /// How often each name has been found taken. Later assets of that name get `~2`, `~3` and so
    /// on.
    name_counts: HashMap<String, u32>,
    /// The texture of each layer of the image array.
    images: Vec<u32>,
}

impl Converter {
    fn convert(mut self, mut manifest: Manifest) -> Result<PackContents, FormatError> {
        let mut prefab = Prefab {
            scene: std::mem::take(&mut manifest.scene),
            ..Prefab::default()
        };
        self.add_lists(&manifest);
        self.images = std::mem::take(&mut prefab.scene.images);
        for code in std::mem::take(&mut prefab.scene.graphs) {
            self.add_graph(&code)?;
        }
        for material in std::mem::take(&mut prefab.scene.materials) {
            self.add_material(material)?;
        }
        if let Some(game) = &mut prefab.scene.game {
            for script in &mut game.scripts {
                let text = RawFile::write(std::mem::take(&mut script.text).as_bytes());
                prefab.scripts.push(self.scene_uses.len() as u32);
                self.add_embedded(AssetKind::Script, &script.name, Vec::new(), text);
            }
        }
        for (index, sound) in (0..).zip(manifest.sounds) {
            let use_index = self.use_index(AssetKind::Sound, index)?;
            prefab.sounds.push((sound.name, use_index));
        }
        for (index, font) in (0..).zip(manifest.fonts) {
            let use_index = self.use_index(AssetKind::Font, index)?;
            prefab.fonts.push((font.name, use_index));
        }
        self.renumber_nodes(&mut prefab.scene)?;
        self.renumber_surroundings(&mut prefab.scene)?;

        let scene = AssetRecord {
            kind: AssetKind::Scene,
            label: String::new(),
            uses: self.scene_uses,
            artefact: self.contents.embed(prefab.write_uncompressed()),
        };
        self.contents.inputs.push(AssetId::of(&self.scene_name));
        self.contents.assets.insert(self.scene_name, scene);
        Ok(self.contents)
    }

    fn add_lists(&mut self, manifest: &Manifest) {
        let mut mesh_names = Vec::new();
        for (kind, list) in manifest.lists() {
            for (index, asset) in list.iter().enumerate() {
                let record = AssetRecord {
                    kind,
                    label: asset.name.clone(),
                    uses: Vec::new(),
                    artefact: asset.artefact,
                };
                if kind == AssetKind::Proxy {
                    if let Some(mesh) = mesh_names.get(index).map(String::as_str) {
                        self.contents.assets.insert(proxy_name(mesh), record);
                    }
                    continue;
                }
                let name = self.add(record);
                // As inputs, these are linked in their old order, even if the scene uses none.
                if matches!(kind, AssetKind::Mesh | AssetKind::Texture) {
                    self.contents.inputs.push(AssetId::of(&name));
                }
                if kind == AssetKind::Mesh {
                    mesh_names.push(name);
                }
            }
        }
    }

    /// Adds an asset as the scene's next use, and returns its name.
    fn add(&mut self, record: AssetRecord) -> String {
        let wanted = format!("{}#{}/{}", self.scene_name, record.kind, record.label);
        let count = self.name_counts.entry(wanted.clone()).or_default();
        let mut name = wanted.clone();
        while self.contents.assets.contains_key(&name) {
            *count += 1;
            name = format!("{wanted}~{}", *count + 1);
        }
        let use_index = self.scene_uses.len() as u32;
        let range = self.use_ranges.entry(record.kind);
        range.or_insert(use_index..use_index).end += 1;
        self.scene_uses.push(AssetId::of(&name));
        self.contents.assets.insert(name.clone(), record);
        name
    }

    fn add_embedded(&mut self, kind: AssetKind, label: &str, uses: Vec<AssetId>, bytes: Vec<u8>) {
        let artefact = self.contents.embed(bytes);
        self.add(AssetRecord {
            kind,
            label: label.into(),
            uses,
            artefact,
        });
    }

    /// Converts a position in one of the old lists to a use index of the scene.
    fn use_index(&self, kind: AssetKind, index: u32) -> Result<u32, FormatError> {
        let mut range = self.use_ranges.get(&kind).cloned().unwrap_or_default();
        range.nth(index as usize).ok_or_else(dangling)
    }

    fn renumber(&self, kind: AssetKind, index: &mut u32) -> Result<(), FormatError> {
        *index = self.use_index(kind, *index)?;
        Ok(())
    }

    /// Makes `index` a use index of the asset whose uses are `uses`.
    fn move_into_uses(
        &self,
        kind: AssetKind,
        index: &mut u32,
        uses: &mut Vec<AssetId>,
    ) -> Result<(), FormatError> {
        uses.push(self.scene_uses[self.use_index(kind, *index)? as usize]);
        *index = uses.len() as u32 - 1;
        Ok(())
    }

    /// Replaces a layer of the image array by its texture.
    fn layer_to_texture(&self, image: &mut u32) -> Result<(), FormatError> {
        *image = *self.images.get(*image as usize).ok_or_else(dangling)?;
        Ok(())
    }

    fn add_graph(&mut self, code: &str) -> Result<(), FormatError> {
        let mut graph = parse_graph(code)
            .ok_or_else(|| FormatError::Damaged("a material graph cannot be read".into()))?;
        let mut uses = Vec::new();
        for step in &mut graph.steps {
            if let Step::Texture(image, ..) = step {
                self.layer_to_texture(image)?;
                self.move_into_uses(AssetKind::Texture, image, &mut uses)?;
            }
        }
        self.add_embedded(AssetKind::Graph, "graph", uses, graph.write());
        Ok(())
    }

    fn add_material(&mut self, mut material: Material) -> Result<(), FormatError> {
        let mut uses = Vec::new();
        for slot in material.textures.values_mut() {
            self.move_into_uses(AssetKind::Texture, &mut slot.texture, &mut uses)?;
        }
        for image in material.images_mut() {
            self.layer_to_texture(image)?;
            self.move_into_uses(AssetKind::Texture, image, &mut uses)?;
        }
        if let Some(graph) = &mut material.finish.graph {
            self.move_into_uses(AssetKind::Graph, graph, &mut uses)?;
        }
        let bytes = write_material(&material);
        self.add_embedded(AssetKind::Material, &material.name, uses, bytes);
        Ok(())
    }

    fn renumber_mesh(&self, mesh_use: &mut MeshUse) -> Result<(), FormatError> {
        self.renumber(AssetKind::Mesh, &mut mesh_use.mesh)?;
        for material in mesh_use.materials_mut() {
            self.renumber(AssetKind::Material, material)?;
        }
        if let Some(deform) = &mut mesh_use.deform {
            self.renumber(AssetKind::Deformable, &mut deform.mesh)?;
        }
        Ok(())
    }

    fn renumber_nodes(&self, scene: &mut Scene) -> Result<(), FormatError> {
        for node in &mut scene.nodes {
            if let Some(mesh_use) = &mut node.mesh {
                self.renumber_mesh(mesh_use)?;
            }
            if let Some(Occluder::Mesh(mesh)) = &mut node.occluder {
                self.renumber(AssetKind::Mesh, mesh)?;
            }
            if let Some(body) = &mut node.body {
                self.renumber(AssetKind::Shape, &mut body.shape)?;
            }
        }
        for rig in scene.rigs.iter_mut().filter(|rig| !rig.clips.is_empty()) {
            let last = self.use_index(AssetKind::Clip, rig.clips.end - 1)?;
            rig.clips = self.use_index(AssetKind::Clip, rig.clips.start)?..last + 1;
        }
        for decal in &mut scene.boxes.decals {
            self.layer_to_texture(&mut decal.map)?;
            self.renumber(AssetKind::Texture, &mut decal.map)?;
        }
        Ok(())
    }

    fn renumber_surroundings(&self, scene: &mut Scene) -> Result<(), FormatError> {
        if let Environment::Map { texture, .. } = &mut scene.environment {
            self.renumber(AssetKind::Texture, texture)?;
        }
        if let Some(ocean) = &mut scene.ocean
            && let Some(bed) = &mut ocean.bed
        {
            self.renumber(AssetKind::Terrain, bed)?;
        }
        let Some(terrain) = &mut scene.terrain else {
            return Ok(());
        };
        for table in terrain.tables_mut() {
            self.renumber(AssetKind::Terrain, table)?;
        }
        for texture in terrain.textures_mut() {
            self.renumber(AssetKind::Texture, texture)?;
        }
        for scatter in &mut terrain.scatters {
            for shape in scatter.shapes.iter_mut().flatten() {
                self.renumber(AssetKind::Shape, shape)?;
            }
            for (mesh_use, _) in scatter.models.iter_mut().flatten() {
                self.renumber_mesh(mesh_use)?;
            }
        }
        Ok(())
    }
}

/// Reads a graph back from the WGSL that it was stored as. Each line is `let sN_value = …;` for a
/// step, or `out.NAME = sN_value.xyz;` for an output.
fn parse_graph(code: &str) -> Option<Graph<u32>> {
    let mut steps = Vec::new();
    let mut outputs = BTreeMap::new();
    for line in code.lines() {
        let (target, value) = line.strip_suffix(';')?.split_once(" = ")?;
        if let Some(name) = target.strip_prefix("out.") {
            outputs.insert(Output::named(name)?, parse_step_index(value)?);
        } else {
            steps.push(parse_step(value)?);
        }
    }
    Some(Graph::new(steps, outputs, None))
}

/// Reads the `N` of a value that starts with `sN_value`.
fn parse_step_index(value: &str) -> Option<usize> {
    let (index, _) = value.strip_prefix('s')?.split_once("_value")?;
    index.parse().ok()
}

fn parse_step(value: &str) -> Option<Step<u32>> {
    if let Some(name) = value.strip_prefix("given.") {
        return Some(Step::Builtin(name.to_owned().into()));
    }
    let (function, _) = value.split_once('(')?;
    let (_, innermost) = value.rsplit_once('(')?;
    let (arguments, swizzle) = innermost.split_once(')')?;
    let arguments: Vec<&str> = arguments.split(", ").collect();
    match (function, &arguments[..]) {
        ("node_constant", &[x, y, z, w]) => {
            let number = |text: &str| text.strip_suffix('f')?.parse().ok();
            Some(Step::Constant([
                number(x)?,
                number(y)?,
                number(z)?,
                number(w)?,
            ]))
        }
        ("vec4f", &[x, y, z, w]) => {
            let lane = |text: &str| {
                let (_, lane) = text.strip_suffix(']')?.split_once('[')?;
                Some((parse_step_index(text)?, lane.parse().ok()?))
            };
            Some(Step::Lanes([lane(x)?, lane(y)?, lane(z)?, lane(w)?]))
        }
        ("node_texture", &[layer, uv]) => {
            let is_mask = !swizzle.is_empty();
            Some(Step::Texture(
                layer.parse().ok()?,
                is_mask,
                parse_step_index(uv)?,
            ))
        }
        _ => {
            let name = function.strip_prefix("node_")?.to_owned();
            let steps = arguments.iter().map(|argument| parse_step_index(argument));
            Some(Step::Call(name.into(), steps.collect::<Option<_>>()?))
        }
    }
}
