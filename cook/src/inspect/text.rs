//! The text form of a pack's summary.
//!
//! Names are printed quoted and escaped, because they come from files and must not control the terminal.

use std::collections::HashSet;
use std::fmt;

use cookhouse_formats::pack::{AssetKind, Guess};

use super::summary::{
    AssetSummary, ClipSummary, FontSummary, MeshSummary, PackSummary, ShapeSummary, SoundSummary,
    TerrainSummary, TextureSummary,
};

/// Something that is listed in a table, one to a line.
trait TableRow {
    const HEADER: &str;

    fn to_line(&self) -> String;
}

/// Writes nothing if there are no rows.
fn write_table<R: TableRow>(f: &mut fmt::Formatter<'_>, rows: &[R]) -> fmt::Result {
    if !rows.is_empty() {
        writeln!(f, "\n{}", R::HEADER)?;
    }
    for row in rows {
        writeln!(f, "{}", row.to_line())?;
    }
    Ok(())
}

/// An asset's name, followed by what its source or its scene calls it.
fn both_names(asset: &str, name: &str) -> String {
    if name.is_empty() || name == asset {
        format!("{asset:?}")
    } else {
        format!("{asset:?} as {name:?}")
    }
}

impl PackSummary {
    /// The pack's assets that no other table shows, sorted by kind.
    fn remaining_assets(&self) -> Vec<&AssetSummary> {
        let mut shown = HashSet::new();
        shown.extend(self.meshes.iter().map(|row| &row.asset));
        shown.extend(self.textures.iter().map(|row| &row.asset));
        shown.extend(self.shapes.iter().map(|row| &row.asset));
        shown.extend(self.sounds.iter().map(|row| &row.asset));
        shown.extend(self.fonts.iter().map(|row| &row.asset));
        shown.extend(self.terrain.iter().map(|row| &row.asset));
        shown.extend(self.clips.iter().map(|row| &row.asset));
        let mut remaining: Vec<&AssetSummary> = self.assets.iter().collect();
        remaining.retain(|asset| !shown.contains(&asset.name));
        remaining.sort_by_key(|asset| {
            let mut kinds = AssetKind::ALL.iter();
            kinds.position(|kind| kind.name() == asset.kind)
        });
        remaining
    }

    fn write_scene(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "nodes {}, instances {}, materials {}, lights {}, bodies {}, cameras {:?}",
            self.nodes, self.instances, self.materials, self.lights, self.bodies, self.cameras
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
        Ok(())
    }
}

impl fmt::Display for PackSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.linked {
            self.write_scene(f)?;
        }
        writeln!(
            f,
            "assets {}, inputs {}",
            self.assets.len(),
            self.inputs.len()
        )?;
        for base in &self.bases {
            writeln!(f, "base {:?}, for {} assets", base.name, base.assets.len())?;
        }
        write_table(f, &self.remaining_assets())?;
        write_table(f, &self.meshes)?;
        write_table(f, &self.textures)?;
        write_table(f, &self.shapes)?;
        write_table(f, &self.sounds)?;
        write_table(f, &self.fonts)?;
        write_table(f, &self.terrain)?;
        write_table(f, &self.clips)?;
        write_table(f, &self.guesses)
    }
}

impl TableRow for &AssetSummary {
    const HEADER: &'static str = "       kind    uses        bytes  asset";

    fn to_line(&self) -> String {
        let AssetSummary {
            name, kind, bytes, ..
        } = self;
        let uses = self.uses.len();
        format!("{kind:>11} {uses:>7} {bytes:>12}  {name:?}")
    }
}

impl TableRow for MeshSummary {
    const HEADER: &str = "  triangles  clusters  levels   root        bytes  mesh";

    fn to_line(&self) -> String {
        let Self {
            name,
            asset,
            triangles,
            clusters,
            levels,
            root_triangles,
            bytes,
            ..
        } = self;
        let names = both_names(asset, name);
        format!(
            "{triangles:>11} {clusters:>9} {levels:>7} {root_triangles:>6} {bytes:>12}  {names}"
        )
    }
}

impl TableRow for TextureSummary {
    const HEADER: &str = "     format         size    mips        bytes  texture";

    fn to_line(&self) -> String {
        let Self {
            name,
            asset,
            format,
            width,
            height,
            mips,
            bytes,
        } = self;
        let names = both_names(asset, name);
        let size = format!("{width}x{height}");
        format!("{format:>11} {size:>12} {mips:>7} {bytes:>12}  {names}")
    }
}

impl TableRow for ShapeSummary {
    const HEADER: &str = "       kind    triangles  pieces        bytes  shape";

    fn to_line(&self) -> String {
        let Self {
            name,
            asset,
            kind,
            pieces,
            triangles,
            bytes,
        } = self;
        let names = both_names(asset, name);
        format!("{kind:>11} {triangles:>12} {pieces:>7} {bytes:>12}  {names}")
    }
}

impl TableRow for SoundSummary {
    const HEADER: &str = "    seconds         rate  channels      bytes  sound";

    fn to_line(&self) -> String {
        let Self {
            name,
            asset,
            seconds,
            rate,
            channels,
            bytes,
        } = self;
        let names = both_names(asset, name);
        format!("{seconds:>11.2} {rate:>12} {channels:>9} {bytes:>10}  {names}")
    }
}

impl TableRow for FontSummary {
    const HEADER: &str = "     glyphs                             bytes  font";

    fn to_line(&self) -> String {
        let Self {
            name,
            asset,
            glyphs,
            bytes,
        } = self;
        let names = both_names(asset, name);
        format!("{glyphs:>11} {bytes:>33}  {names}")
    }
}

impl TableRow for TerrainSummary {
    const HEADER: &str = "     chunks      samples                bytes  terrain";

    fn to_line(&self) -> String {
        let Self {
            name,
            asset,
            samples: [columns, rows],
            chunks,
            bytes,
            ..
        } = self;
        let names = both_names(asset, name);
        let size = format!("{columns}x{rows}");
        format!("{chunks:>11} {size:>12} {bytes:>20}  {names}")
    }
}

impl TableRow for ClipSummary {
    const HEADER: &str =
        "      start          end  tracks  error mm    m/s  travel        bytes  clip";

    fn to_line(&self) -> String {
        let Self {
            name,
            asset,
            start,
            end,
            tracks,
            error,
            speed,
            travel,
            bytes,
            ..
        } = self;
        let names = both_names(asset, name);
        let error_mm = error * 1000.0;
        format!(
            "{start:>11.3} {end:>12.3} {tracks:>7} {error_mm:>9.3} {speed:>6.2} {travel:>7.2} {bytes:>12}  {names}"
        )
    }
}

impl TableRow for Guess {
    const HEADER: &str = "guessed, unless a setting says otherwise";

    fn to_line(&self) -> String {
        let text = format!("{} = {} ({})", self.setting, self.value, self.reason);
        format!(
            "  {:?}: {}",
            self.subject,
            text.replace(char::is_control, " ")
        )
    }
}
