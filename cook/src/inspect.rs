//! `cook inspect`: what a pack holds, from its headers.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use cookhouse_formats::animation::{Clip, Skeleton};
use cookhouse_formats::pack::{Guess, Pack};
use cookhouse_formats::texture::TextureGuess;
use cookhouse_formats::{FileError, shape::ShapeInfo};
use serde::Serialize;

/// What a pack holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PackSummary {
    /// Nodes in the scene.
    pub nodes: usize,
    /// Nodes that draw a mesh.
    pub instances: usize,
    /// Materials in the scene.
    pub materials: usize,
    /// Nodes that are lights.
    pub lights: usize,
    /// The names of the nodes that are cameras.
    pub cameras: Vec<String>,
    /// Nodes that are rigid bodies.
    pub bodies: usize,
    /// The number of joints in each skin.
    pub skins: Vec<usize>,
    /// For each skeleton, the name of the bone that has each role.
    pub roles: Vec<BTreeMap<String, String>>,
    /// The names of the material variants.
    pub variants: BTreeSet<String>,
    /// Each clip.
    pub clips: Vec<ClipSummary>,
    /// Each mesh.
    pub meshes: Vec<MeshSummary>,
    /// Each texture.
    pub textures: Vec<TextureSummary>,
    /// Each collision shape.
    pub shapes: Vec<ShapeSummary>,
    /// Each of the terrain's tables. One that is generated while playing has none.
    pub terrain: Vec<TerrainSummary>,
    /// Each sound.
    pub sounds: Vec<SoundSummary>,
    /// Each font.
    pub fonts: Vec<FontSummary>,
    /// What the cook has guessed where a source leaves room.
    pub guesses: Vec<Guess>,
}

/// One sound.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SoundSummary {
    /// From the scene.
    pub name: String,
    /// Its length.
    pub seconds: f64,
    /// Frames a second.
    pub rate: u32,
    /// 1 or 2.
    pub channels: u8,
    /// The artefact's size.
    pub bytes: u64,
}

/// One font.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FontSummary {
    /// From the scene.
    pub name: String,
    /// With the mark for a missing one.
    pub glyphs: usize,
    /// The artefact's size.
    pub bytes: u64,
}

/// One of the terrain's tables.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TerrainSummary {
    /// Such as `tiles`.
    pub name: String,
    /// The terrain's columns and rows.
    pub samples: [u32; 2],
    /// The least and the greatest height.
    pub heights: [f32; 2],
    /// Its tiles, regions or fields.
    pub chunks: usize,
    /// Stored.
    pub bytes: u64,
}

/// One cooked mesh.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MeshSummary {
    /// From the source.
    pub name: String,
    /// At full detail.
    pub triangles: u64,
    /// In all levels.
    pub clusters: u64,
    /// Pages, one for each group.
    pub pages: usize,
    /// Levels of detail.
    pub levels: u32,
    /// At the coarsest level, which is always resident.
    pub root_triangles: u64,
    /// Stored, for all levels.
    pub bytes: u64,
}

/// One cooked texture.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TextureSummary {
    /// From the source.
    pub name: String,
    /// Such as `bc7_srgb`.
    pub format: &'static str,
    /// Of the largest mip.
    pub width: u32,
    /// Of the largest mip.
    pub height: u32,
    /// The number of mips.
    pub mips: usize,
    /// Stored, for all mips.
    pub bytes: u64,
}

/// One cooked collision shape.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ShapeSummary {
    /// Such as `convex`.
    pub kind: &'static str,
    /// The model's file, without its extension.
    pub name: String,
    /// Convex pieces; 0 for a mesh.
    pub pieces: u32,
    /// A mesh's triangles; 0 for other kinds.
    pub triangles: u32,
    /// Stored.
    pub bytes: u64,
}

/// One cooked clip.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClipSummary {
    /// From the source.
    pub name: String,
    /// Seconds on the source's timeline.
    pub start: f32,
    /// Likewise.
    pub end: f32,
    /// The properties that it drives.
    pub tracks: usize,
    /// The most metres by which its compression moves the skin.
    pub error: f32,
    /// The metres a second that its planted feet or its root imply.
    pub speed: f32,
    /// The metres that its root travels.
    pub travel: f32,
    /// For the left and the right foot, the phases between which it is planted.
    pub contacts: [Vec<[f32; 2]>; 2],
    /// Stored.
    pub bytes: u64,
}

/// Reads every header in `pack`.
pub fn inspect(pack: &Pack) -> Result<PackSummary, FileError> {
    let manifest = pack.manifest();
    let meshes = manifest
        .meshes
        .iter()
        .zip(pack.meshes()?)
        .map(|(asset, (mesh, _))| MeshSummary {
            name: asset.name.clone(),
            triangles: mesh.triangles(),
            clusters: mesh.clusters(),
            pages: mesh.pages.len(),
            levels: mesh.levels(),
            root_triangles: mesh.root_triangles(),
            bytes: asset.artefact.bytes,
        });
    let textures = (0..).zip(&manifest.textures).map(|(index, asset)| {
        let texture = pack.texture(index)?.0;
        Ok(TextureSummary {
            name: asset.name.clone(),
            format: texture.shape.format.name(),
            width: texture.shape.width,
            height: texture.shape.height,
            mips: texture.mips.len(),
            bytes: asset.artefact.bytes,
        })
    });
    let shapes = (0..).zip(&manifest.shapes).map(|(index, asset)| {
        let ShapeInfo {
            kind,
            pieces,
            triangles,
            ..
        } = pack.shape(index)?.0.info;
        Ok(ShapeSummary {
            kind: kind.name(),
            name: asset.name.clone(),
            pieces,
            triangles,
            bytes: asset.artefact.bytes,
        })
    });
    let clips = (0..).zip(&manifest.clips).map(|(index, asset)| {
        let Clip {
            start,
            end,
            tracks,
            error,
            gait,
            ..
        } = pack.clip(index)?;
        let name = asset.name.clone();
        let tracks = tracks.len();
        let travel = gait.travel(1.0).translation.length() as f32;
        Ok(ClipSummary {
            name,
            start,
            end,
            tracks,
            error,
            speed: gait.speed,
            travel,
            contacts: gait.contacts,
            bytes: asset.artefact.bytes,
        })
    });
    let roles = |own: &Skeleton| {
        own.roles
            .iter()
            .map(|(role, &bone)| (role.to_string(), own.bones[bone as usize].name.clone()))
            .collect()
    };
    let terrain = (0..).zip(&manifest.terrain).map(|(index, asset)| {
        let table = pack.terrain_table(index)?.0;
        Ok(TerrainSummary {
            name: asset.name.clone(),
            samples: table.grid.samples.unwrap_or_default().into(),
            heights: table.heights,
            chunks: table.chunks.len(),
            bytes: asset.artefact.bytes,
        })
    });
    let mut guesses = manifest.guesses.clone();
    for (index, asset) in (0..).zip(&manifest.textures) {
        for TextureGuess {
            setting,
            value,
            reason,
        } in pack.texture(index)?.0.guesses
        {
            guesses.push(Guess {
                subject: asset.name.clone(),
                setting,
                value,
                reason,
            });
        }
    }
    let nodes = || manifest.scene.nodes.iter();
    Ok(PackSummary {
        guesses,
        nodes: nodes().count(),
        instances: nodes().filter(|node| node.mesh.is_some()).count(),
        materials: manifest.scene.materials.len(),
        lights: nodes().filter(|node| node.light.is_some()).count(),
        cameras: nodes()
            .filter(|node| node.camera.is_some())
            .map(|node| node.name.clone())
            .collect(),
        sounds: Vec::from_iter(pack.sounds()?.into_iter().zip(&manifest.sounds).map(
            |((own, _), asset)| SoundSummary {
                name: asset.name.clone(),
                seconds: own.seconds(),
                rate: own.rate,
                channels: own.channels,
                bytes: asset.artefact.bytes,
            },
        )),
        fonts: Vec::from_iter(pack.fonts()?.into_iter().zip(&manifest.fonts).map(
            |(own, asset)| FontSummary {
                name: asset.name.clone(),
                glyphs: own.glyphs.len(),
                bytes: asset.artefact.bytes,
            },
        )),
        meshes: meshes.collect(),
        terrain: terrain.collect::<Result<_, FileError>>()?,
        textures: textures.collect::<Result<_, FileError>>()?,
        shapes: shapes.collect::<Result<_, FileError>>()?,
        clips: clips.collect::<Result<_, FileError>>()?,
        bodies: nodes().filter(|node| node.body.is_some()).count(),
        skins: manifest
            .scene
            .skins
            .iter()
            .map(|skin| skin.joints.len())
            .collect(),
        roles: manifest.scene.skeletons.iter().map(roles).collect(),
        variants: nodes()
            .flat_map(|node| &node.mesh)
            .flat_map(|used| used.variants.keys().cloned())
            .collect(),
    })
}

/// Names are printed quoted and escaped: they come from files, and must not steer the terminal.
impl fmt::Display for PackSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            nodes,
            instances,
            materials,
            lights,
            cameras,
            bodies,
            ..
        } = self;
        writeln!(
            f,
            "nodes {nodes}, instances {instances}, materials {materials}, lights {lights}, bodies {bodies}, cameras {cameras:?}"
        )?;
        if !self.skins.is_empty() {
            writeln!(f, "joints in each skin {:?}", self.skins)?;
        }
        for roles in self.roles.iter().filter(|roles| !roles.is_empty()) {
            writeln!(f, "roles of bones {roles:?}")?;
        }
        if !self.variants.is_empty() {
            writeln!(f, "material variants {:?}", self.variants)?;
        }
        if !self.meshes.is_empty() {
            writeln!(
                f,
                "\n  triangles  clusters  levels   root        bytes  mesh"
            )?;
        }
        for MeshSummary {
            name,
            triangles,
            clusters,
            levels,
            root_triangles,
            bytes,
            ..
        } in &self.meshes
        {
            writeln!(
                f,
                "{triangles:>11} {clusters:>9} {levels:>7} {root_triangles:>6} {bytes:>12}  {name:?}"
            )?;
        }
        if !self.textures.is_empty() {
            writeln!(
                f,
                "\n     format         size    mips        bytes  texture"
            )?;
        }
        for TextureSummary {
            name,
            format,
            width,
            height,
            mips,
            bytes,
        } in &self.textures
        {
            writeln!(
                f,
                "{format:>11} {:>12} {mips:>7} {bytes:>12}  {name:?}",
                format!("{width}x{height}")
            )?;
        }
        if !self.shapes.is_empty() {
            writeln!(f, "\n       kind    triangles  pieces        bytes  shape")?;
        }
        for ShapeSummary {
            kind,
            name,
            pieces,
            triangles,
            bytes,
        } in &self.shapes
        {
            writeln!(
                f,
                "{kind:>11} {triangles:>12} {pieces:>7} {bytes:>12}  {name:?}"
            )?;
        }
        if !self.sounds.is_empty() {
            writeln!(f, "\n    seconds         rate  channels      bytes  sound")?;
        }
        for SoundSummary {
            name,
            seconds,
            rate,
            channels,
            bytes,
        } in &self.sounds
        {
            writeln!(
                f,
                "{seconds:>11.2} {rate:>12} {channels:>9} {bytes:>10}  {name:?}"
            )?;
        }
        if !self.fonts.is_empty() {
            writeln!(f, "\n     glyphs                             bytes  font")?;
        }
        for FontSummary {
            name,
            glyphs,
            bytes,
        } in &self.fonts
        {
            writeln!(f, "{glyphs:>11} {bytes:>33}  {name:?}")?;
        }
        if !self.terrain.is_empty() {
            writeln!(
                f,
                "\n     chunks      samples                bytes  terrain"
            )?;
        }
        for TerrainSummary {
            name,
            samples: [columns, rows],
            chunks,
            bytes,
            ..
        } in &self.terrain
        {
            writeln!(
                f,
                "{chunks:>11} {:>12} {bytes:>20}  {name:?}",
                format!("{columns}x{rows}")
            )?;
        }
        if !self.clips.is_empty() {
            writeln!(
                f,
                "\n      start          end  tracks  error mm    m/s  travel        bytes  clip"
            )?;
        }
        for ClipSummary {
            name,
            start,
            end,
            tracks,
            error,
            speed,
            travel,
            bytes,
            ..
        } in &self.clips
        {
            let error = error * 1000.0;
            writeln!(
                f,
                "{start:>11.3} {end:>12.3} {tracks:>7} {error:>9.3} {speed:>6.2} {travel:>7.2} {bytes:>12}  {name:?}"
            )?;
        }
        if !self.guesses.is_empty() {
            writeln!(f, "\nguessed, unless a setting says otherwise")?;
        }
        for Guess {
            subject,
            setting,
            value,
            reason,
        } in &self.guesses
        {
            let text = format!("{setting} = {value} ({reason})");
            writeln!(f, "  {subject:?}: {}", text.replace(char::is_control, " "))?;
        }
        Ok(())
    }
}
