//! Summarises single assets from the headers of their artefacts.

use cookhouse_formats::FileError;
use cookhouse_formats::animation::Clip;
use cookhouse_formats::game::{Font, Sound};
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::{AssetEntry, AssetKind, Guess, Library};
use cookhouse_formats::shape::Shape;
use cookhouse_formats::terrain::TerrainChunkTable;
use cookhouse_formats::texture::Texture;
use serde_json::{Value, json};

use super::summary::{
    ClipSummary, FontSummary, MeshSummary, PackSummary, ShapeSummary, SoundSummary, TerrainSummary,
    TextureSummary,
};

impl PackSummary {
    /// Adds an asset to the summary's list for its kind, such as `meshes`, if there is such a list.
    /// `name` is what the scene calls it.
    pub(super) fn add_header(
        &mut self,
        library: &Library,
        asset: &AssetEntry,
        name: &str,
    ) -> Result<(), FileError> {
        let header = Header {
            library,
            asset,
            name,
        };
        match asset.kind {
            AssetKind::Mesh => self.meshes.push(header.mesh()?),
            AssetKind::Texture => self.textures.push(header.texture(&mut self.guesses)?),
            AssetKind::Shape => self.shapes.push(header.shape()?),
            AssetKind::Clip => self.clips.push(header.clip()?),
            AssetKind::Terrain => self.terrain.push(header.terrain()?),
            AssetKind::Sound => self.sounds.push(header.sound()?),
            AssetKind::Font => self.fonts.push(header.font()?),
            _ => {}
        }
        Ok(())
    }
}

/// The fields that `cook inspect` gives an asset, without its names. It is an empty object for a
/// kind that has no list.
pub(crate) fn header_fields(library: &Library, asset: &AssetEntry) -> Result<Value, FileError> {
    let header = Header {
        library,
        asset,
        name: "",
    };
    let mut fields = match asset.kind {
        AssetKind::Mesh => json!(header.mesh()?),
        AssetKind::Texture => json!(header.texture(&mut Vec::new())?),
        AssetKind::Shape => json!(header.shape()?),
        AssetKind::Clip => json!(header.clip()?),
        AssetKind::Terrain => json!(header.terrain()?),
        AssetKind::Sound => json!(header.sound()?),
        AssetKind::Font => json!(header.font()?),
        _ => json!({}),
    };
    if let Some(fields) = fields.as_object_mut() {
        fields.remove("name");
        fields.remove("asset");
    }
    Ok(fields)
}

/// An asset whose header is to be read.
struct Header<'a> {
    library: &'a Library,
    asset: &'a AssetEntry<'a>,
    name: &'a str,
}

impl Header<'_> {
    fn mesh(&self) -> Result<MeshSummary, FileError> {
        let (mesh, _) = self.library.read(self.asset, Mesh::open)?;
        Ok(MeshSummary {
            name: self.name.into(),
            asset: self.asset.name.into(),
            triangles: mesh.triangles(),
            clusters: mesh.clusters(),
            pages: mesh.pages.len(),
            levels: mesh.levels(),
            root_triangles: mesh.root_triangles(),
            bytes: self.asset.artefact.bytes,
        })
    }

    /// Also adds the guesses that the texture records to `guesses`.
    fn texture(&self, guesses: &mut Vec<Guess>) -> Result<TextureSummary, FileError> {
        let (texture, _) = self.library.read(self.asset, Texture::open)?;
        for guess in texture.guesses {
            guesses.push(Guess {
                subject: self.name.into(),
                setting: guess.setting,
                value: guess.value,
                reason: guess.reason,
            });
        }
        Ok(TextureSummary {
            name: self.name.into(),
            asset: self.asset.name.into(),
            format: texture.shape.format.name(),
            width: texture.shape.width,
            height: texture.shape.height,
            mips: texture.mips.len(),
            bytes: self.asset.artefact.bytes,
        })
    }

    fn shape(&self) -> Result<ShapeSummary, FileError> {
        let (shape, _) = self.library.read(self.asset, Shape::open)?;
        Ok(ShapeSummary {
            name: self.name.into(),
            asset: self.asset.name.into(),
            kind: shape.info.kind.name(),
            pieces: shape.info.pieces,
            triangles: shape.info.triangles,
            bytes: self.asset.artefact.bytes,
        })
    }

    fn clip(&self) -> Result<ClipSummary, FileError> {
        let (clip, _) = self.library.read(self.asset, Clip::open)?;
        Ok(ClipSummary {
            name: self.name.into(),
            asset: self.asset.name.into(),
            start: clip.start,
            end: clip.end,
            tracks: clip.tracks.len(),
            error: clip.error,
            speed: clip.gait.speed,
            // A phase of 1 is the end of the clip's first cycle.
            travel: clip.gait.root_motion(1.0).translation.length() as f32,
            contacts: clip.gait.contacts,
            bytes: self.asset.artefact.bytes,
        })
    }

    fn terrain(&self) -> Result<TerrainSummary, FileError> {
        let (table, _) = self.library.read(self.asset, TerrainChunkTable::open)?;
        Ok(TerrainSummary {
            name: self.name.into(),
            asset: self.asset.name.into(),
            samples: table.grid.samples.unwrap_or_default().into(),
            heights: table.heights,
            chunks: table.chunks.len(),
            bytes: self.asset.artefact.bytes,
        })
    }

    fn sound(&self) -> Result<SoundSummary, FileError> {
        let (sound, _) = self.library.read(self.asset, Sound::open)?;
        Ok(SoundSummary {
            name: self.name.into(),
            asset: self.asset.name.into(),
            seconds: sound.seconds(),
            rate: sound.rate,
            channels: sound.channels,
            bytes: self.asset.artefact.bytes,
        })
    }

    fn font(&self) -> Result<FontSummary, FileError> {
        let (font, _) = self.library.read(self.asset, Font::open)?;
        Ok(FontSummary {
            name: self.name.into(),
            asset: self.asset.name.into(),
            glyphs: font.glyphs.len(),
            bytes: self.asset.artefact.bytes,
        })
    }
}
