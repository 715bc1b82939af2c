//! `cook inspect`: summarises a pack's contents from its headers.

mod summary;
mod text;

use std::collections::BTreeMap;

use cookhouse_formats::FileError;
use cookhouse_formats::animation::Skeleton;
use cookhouse_formats::pack::{Guess, Pack};

pub use summary::{
    ClipSummary, FontSummary, MeshSummary, PackSummary, ShapeSummary, SoundSummary, TerrainSummary,
    TextureSummary,
};

/// Reads every header in `pack`.
pub fn inspect(pack: &Pack) -> Result<PackSummary, FileError> {
    let scene = &pack.manifest().scene;
    let nodes = || scene.nodes.iter();
    let instances = || nodes().filter_map(|node| node.mesh.as_ref());
    Ok(PackSummary {
        meshes: meshes(pack)?,
        guesses: guesses(pack)?,
        sounds: sounds(pack)?,
        fonts: fonts(pack)?,
        terrain: terrain_tables(pack)?,
        textures: textures(pack)?,
        shapes: shapes(pack)?,
        clips: clips(pack)?,
        nodes: scene.nodes.len(),
        instances: instances().count(),
        materials: scene.materials.len(),
        lights: nodes().filter(|node| node.light.is_some()).count(),
        cameras: nodes()
            .filter(|node| node.camera.is_some())
            .map(|node| node.name.clone())
            .collect(),
        bodies: nodes().filter(|node| node.body.is_some()).count(),
        skins: scene.skins.iter().map(|skin| skin.joints.len()).collect(),
        roles: scene.skeletons.iter().map(bone_names_by_role).collect(),
        variants: instances()
            .flat_map(|instance| instance.variants.keys().cloned())
            .collect(),
    })
}

fn bone_names_by_role(skeleton: &Skeleton) -> BTreeMap<String, String> {
    let mut names = BTreeMap::new();
    for (role, &bone) in &skeleton.roles {
        names.insert(role.to_string(), skeleton.bones[bone as usize].name.clone());
    }
    names
}

/// The guesses in the manifest, followed by the guesses that each texture records.
fn guesses(pack: &Pack) -> Result<Vec<Guess>, FileError> {
    let mut guesses = pack.manifest().guesses.clone();
    for (index, asset) in (0..).zip(&pack.manifest().textures) {
        let (texture, _) = pack.texture(index)?;
        for guess in texture.guesses {
            guesses.push(Guess {
                subject: asset.name.clone(),
                setting: guess.setting,
                value: guess.value,
                reason: guess.reason,
            });
        }
    }
    Ok(guesses)
}

fn meshes(pack: &Pack) -> Result<Vec<MeshSummary>, FileError> {
    let mut summaries = Vec::new();
    for (asset, (mesh, _)) in pack.manifest().meshes.iter().zip(pack.meshes()?) {
        summaries.push(MeshSummary {
            name: asset.name.clone(),
            triangles: mesh.triangles(),
            clusters: mesh.clusters(),
            pages: mesh.pages.len(),
            levels: mesh.levels(),
            root_triangles: mesh.root_triangles(),
            bytes: asset.artefact.bytes,
        });
    }
    Ok(summaries)
}

fn textures(pack: &Pack) -> Result<Vec<TextureSummary>, FileError> {
    let mut summaries = Vec::new();
    for (index, asset) in (0..).zip(&pack.manifest().textures) {
        let (texture, _) = pack.texture(index)?;
        summaries.push(TextureSummary {
            name: asset.name.clone(),
            format: texture.shape.format.name(),
            width: texture.shape.width,
            height: texture.shape.height,
            mips: texture.mips.len(),
            bytes: asset.artefact.bytes,
        });
    }
    Ok(summaries)
}

fn shapes(pack: &Pack) -> Result<Vec<ShapeSummary>, FileError> {
    let mut summaries = Vec::new();
    for (index, asset) in (0..).zip(&pack.manifest().shapes) {
        let (shape, _) = pack.shape(index)?;
        summaries.push(ShapeSummary {
            name: asset.name.clone(),
            kind: shape.info.kind.name(),
            pieces: shape.info.pieces,
            triangles: shape.info.triangles,
            bytes: asset.artefact.bytes,
        });
    }
    Ok(summaries)
}

fn clips(pack: &Pack) -> Result<Vec<ClipSummary>, FileError> {
    let mut summaries = Vec::new();
    for (index, asset) in (0..).zip(&pack.manifest().clips) {
        let clip = pack.clip(index)?;
        summaries.push(ClipSummary {
            name: asset.name.clone(),
            start: clip.start,
            end: clip.end,
            tracks: clip.tracks.len(),
            error: clip.error,
            speed: clip.gait.speed,
            travel: clip.gait.root_motion(1.0).translation.length() as f32,
            contacts: clip.gait.contacts,
            bytes: asset.artefact.bytes,
        });
    }
    Ok(summaries)
}

fn terrain_tables(pack: &Pack) -> Result<Vec<TerrainSummary>, FileError> {
    let mut summaries = Vec::new();
    for (index, asset) in (0..).zip(&pack.manifest().terrain) {
        let (table, _) = pack.terrain_table(index)?;
        summaries.push(TerrainSummary {
            name: asset.name.clone(),
            samples: table.grid.samples.unwrap_or_default().into(),
            heights: table.heights,
            chunks: table.chunks.len(),
            bytes: asset.artefact.bytes,
        });
    }
    Ok(summaries)
}

fn sounds(pack: &Pack) -> Result<Vec<SoundSummary>, FileError> {
    let mut summaries = Vec::new();
    for (asset, (sound, _)) in pack.manifest().sounds.iter().zip(pack.sounds()?) {
        summaries.push(SoundSummary {
            name: asset.name.clone(),
            seconds: sound.seconds(),
            rate: sound.rate,
            channels: sound.channels,
            bytes: asset.artefact.bytes,
        });
    }
    Ok(summaries)
}

fn fonts(pack: &Pack) -> Result<Vec<FontSummary>, FileError> {
    let mut summaries = Vec::new();
    for (asset, font) in pack.manifest().fonts.iter().zip(pack.fonts()?) {
        summaries.push(FontSummary {
            name: asset.name.clone(),
            glyphs: font.glyphs.len(),
            bytes: asset.artefact.bytes,
        });
    }
    Ok(summaries)
}
