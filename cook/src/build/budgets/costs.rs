//! What a source file's assets cost, broken down into named parts.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use cookhouse_authoring::project_file::Measure;
use cookhouse_formats::ContentHash;
use cookhouse_formats::animation::Deformable;
use cookhouse_formats::container;
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::{ArtefactRef, AssetId, AssetKind, AssetRecord, PackContents};
use cookhouse_formats::texture::Texture;
use cookhouse_stream::layout::VertexLayout;

use crate::build::asset_names::ModelNames;
use crate::build::planning::{Placed, Plan};
use crate::build::steps::Cooked;
use crate::build::storage::TieredCache;

/// A figure for each part, by the part's name.
type Parts = BTreeMap<String, u64>;

/// The assets that were cooked from one source file.
#[derive(Default)]
struct Source {
    assets: Vec<AssetId>,
    /// Each form in which the plan has it as a model or a scene.
    forms: Vec<Placed>,
}

/// The figures of one artefact.
#[derive(Clone, Copy, Default)]
struct Figures {
    triangles: u64,
    texture_size: u64,
    resident_bytes: u64,
}

pub(super) struct Costs<'a> {
    plan: &'a Plan,
    cooked: &'a Cooked,
    contents: &'a PackContents,
    cache: &'a TieredCache<'a>,
    names: HashMap<AssetId, &'a str>,
    sources: BTreeMap<&'a str, Source>,
    figures: HashMap<ContentHash, Figures>,
    triangles: HashMap<Placed, u64>,
}

impl<'a> Costs<'a> {
    pub(super) fn new(
        plan: &'a Plan,
        cooked: &'a Cooked,
        contents: &'a PackContents,
        cache: &'a TieredCache<'a>,
    ) -> Self {
        let mut sources: BTreeMap<&str, Source> = BTreeMap::new();
        for (index, model) in plan.models.iter().enumerate() {
            if !model.clips_only {
                sources
                    .entry(model.name.file())
                    .or_default()
                    .forms
                    .push(Placed::Model(index));
            }
        }
        for (index, scene) in plan.scenes.iter().enumerate() {
            sources
                .entry(scene.name.file())
                .or_default()
                .forms
                .push(Placed::Scene(index));
        }
        let mut names = HashMap::new();
        for (name, asset) in &contents.assets {
            names.insert(AssetId::of(name), name.as_str());
            if asset.kind != AssetKind::Alias {
                let file = file_of(name, |file| sources.contains_key(file));
                sources
                    .entry(file)
                    .or_default()
                    .assets
                    .push(AssetId::of(name));
            }
        }
        Self {
            plan,
            cooked,
            contents,
            cache,
            names,
            sources,
            figures: HashMap::new(),
            triangles: HashMap::new(),
        }
    }

    /// The names of the source files.
    pub(super) fn files(&self) -> Vec<&'a str> {
        self.sources.keys().copied().collect()
    }

    /// A scene's triangles are those of everything that it places.
    pub(super) fn of_file(&mut self, file: &str, measure: Measure) -> Result<Parts> {
        if measure != Measure::Triangles {
            return self.of_all(&[file], measure);
        }
        let mut largest = Parts::new();
        for form in self.sources[file].forms.clone() {
            let parts = self.triangle_parts(form)?;
            if total(&parts) > total(&largest) {
                largest = parts;
            }
        }
        Ok(largest)
    }

    /// The triangles of several files are those of each mesh once, however often it is placed.
    pub(super) fn of_all(&mut self, files: &[&str], measure: Measure) -> Result<Parts> {
        let mut parts = Parts::new();
        let mut pending: Vec<AssetId> = files
            .iter()
            .flat_map(|file| &self.sources[file].assets)
            .copied()
            .collect();
        let mut seen_assets = HashSet::new();
        let mut seen_artefacts = HashSet::new();
        while let Some(id) = pending.pop() {
            let Some(&name) = self.names.get(&id) else {
                continue;
            };
            let asset = &self.contents.assets[name];
            if !seen_assets.insert(id) {
                continue;
            }
            pending.extend(&asset.uses);
            if asset.kind != AssetKind::Alias && seen_artefacts.insert(asset.artefact.hash) {
                parts.insert(name.into(), self.of_asset(asset, measure)?);
            }
        }
        Ok(parts)
    }

    fn of_asset(&mut self, asset: &AssetRecord, measure: Measure) -> Result<u64> {
        let mut figures = || self.figures(asset.kind, &asset.artefact);
        Ok(match (measure, asset.kind) {
            (Measure::DiskBytes, _) => asset.artefact.bytes,
            (Measure::ResidentBytes, _) => figures()?.resident_bytes,
            (Measure::Triangles, AssetKind::Mesh) => figures()?.triangles,
            (Measure::TextureSize, AssetKind::Texture) => figures()?.texture_size,
            _ => 0,
        })
    }

    fn figures(&mut self, kind: AssetKind, artefact: &ArtefactRef) -> Result<Figures> {
        if let Some(&known) = self.figures.get(&artefact.hash) {
            return Ok(known);
        }
        let mut figures = Figures::default();
        match kind {
            AssetKind::Mesh => {
                let mesh = self.cache.read_part(artefact, Mesh::open)?;
                let layout = VertexLayout::of(&mesh.format);
                let words: u64 = mesh
                    .groups
                    .iter()
                    .map(|group| u64::from(layout.page_words(group)))
                    .sum();
                figures.triangles = mesh.triangles();
                figures.resident_bytes = words * size_of::<u32>() as u64;
            }
            AssetKind::Texture => {
                let texture = self.cache.read_part(artefact, Texture::open)?;
                let levels = 0..texture.mips.len() as u32;
                figures.texture_size = texture.shape.width.max(texture.shape.height).into();
                figures.resident_bytes = levels.map(|level| texture.shape.mip_bytes(level)).sum();
            }
            _ => {
                let bytes = match self.contents.embedded_bytes(artefact.hash) {
                    Some(bytes) => bytes.to_vec(),
                    None => self.cache.bytes(artefact)?,
                };
                if kind == AssetKind::Deformable {
                    figures.triangles = Deformable::open(&bytes)?
                        .parts
                        .iter()
                        .copied()
                        .map(u64::from)
                        .sum();
                }
                let expanded = container::expand(&bytes, usize::MAX);
                figures.resident_bytes = expanded.unwrap_or(bytes).len() as u64;
            }
        }
        self.figures.insert(artefact.hash, figures);
        Ok(figures)
    }

    /// The triangles of each mesh of a model, or of each model and scene that a scene places.
    fn triangle_parts(&mut self, form: Placed) -> Result<Parts> {
        let mut parts = Parts::new();
        let mut add = |name: String, triangles: u64| {
            let sum = parts.entry(name).or_default();
            *sum = sum.saturating_add(triangles);
        };
        match form {
            Placed::Model(index) => {
                let model = &self.cooked.models[&index];
                let names = ModelNames::new(&self.plan.models[index], &model.record);
                for mesh_use in model
                    .record
                    .mesh_uses()
                    .filter(|mesh_use| mesh_use.is_finest())
                {
                    let mesh = mesh_use.mesh as usize;
                    let artefact = self.cooked.artefacts.cooked(model.keys.meshes[mesh]);
                    let mut triangles = self.figures(AssetKind::Mesh, &artefact)?.triangles;
                    if let Some(deform) = &mesh_use.deform {
                        let artefact = self
                            .cooked
                            .artefacts
                            .cooked(model.keys.deformables[deform.mesh as usize]);
                        triangles = triangles
                            .max(self.figures(AssetKind::Deformable, &artefact)?.triangles);
                    }
                    add(names.meshes[mesh].to_string(), triangles);
                }
            }
            Placed::Scene(index) => {
                let scene = &self.plan.scenes[index];
                for (placement, &placed) in scene.file.models.iter().zip(&scene.placed) {
                    let name = match placed {
                        Placed::Model(model) => &self.plan.models[model].name,
                        Placed::Scene(inner) => &self.plan.scenes[inner].name,
                    };
                    let triangles = self.total_triangles(placed)?;
                    add(
                        name.file().into(),
                        triangles.saturating_mul(scene.copy_count(placement)),
                    );
                }
            }
        }
        Ok(parts)
    }

    fn total_triangles(&mut self, form: Placed) -> Result<u64> {
        if let Some(&known) = self.triangles.get(&form) {
            return Ok(known);
        }
        let triangles = total(&self.triangle_parts(form)?);
        self.triangles.insert(form, triangles);
        Ok(triangles)
    }
}

fn total(parts: &Parts) -> u64 {
    parts.values().copied().fold(0, u64::saturating_add)
}

/// The file in an asset's name, which is `FILE#PART?QUALIFIERS`. A file's own name may have either
/// mark, so a file that `is_known` is preferred.
fn file_of(name: &str, is_known: impl Fn(&str) -> bool) -> &str {
    let mut prefixes = name
        .match_indices(['#', '?'])
        .map(|(end, _)| &name[..end])
        .chain([name]);
    let has_extension = |file: &&str| std::path::Path::new(file).extension().is_some();
    let known = prefixes.clone().find(|file| is_known(file));
    known
        .or_else(|| prefixes.find(has_extension))
        .unwrap_or(name)
}
