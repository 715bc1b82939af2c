//! The text form of a pack's summary.
//!
//! Names are printed quoted and escaped, because they come from files and must not control the terminal.

use std::fmt;

use cookhouse_formats::pack::Guess;

use super::summary::{
    ClipSummary, FontSummary, MeshSummary, PackSummary, ShapeSummary, SoundSummary, TerrainSummary,
    TextureSummary,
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

impl fmt::Display for PackSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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

impl TableRow for MeshSummary {
    const HEADER: &str = "  triangles  clusters  levels   root        bytes  mesh";

    fn to_line(&self) -> String {
        let Self {
            name,
            triangles,
            clusters,
            levels,
            root_triangles,
            bytes,
            ..
        } = self;
        format!(
            "{triangles:>11} {clusters:>9} {levels:>7} {root_triangles:>6} {bytes:>12}  {name:?}"
        )
    }
}

impl TableRow for TextureSummary {
    const HEADER: &str = "     format         size    mips        bytes  texture";

    fn to_line(&self) -> String {
        let Self {
            name,
            format,
            width,
            height,
            mips,
            bytes,
        } = self;
        let size = format!("{width}x{height}");
        format!("{format:>11} {size:>12} {mips:>7} {bytes:>12}  {name:?}")
    }
}

impl TableRow for ShapeSummary {
    const HEADER: &str = "       kind    triangles  pieces        bytes  shape";

    fn to_line(&self) -> String {
        let Self {
            name,
            kind,
            pieces,
            triangles,
            bytes,
        } = self;
        format!("{kind:>11} {triangles:>12} {pieces:>7} {bytes:>12}  {name:?}")
    }
}

impl TableRow for SoundSummary {
    const HEADER: &str = "    seconds         rate  channels      bytes  sound";

    fn to_line(&self) -> String {
        let Self {
            name,
            seconds,
            rate,
            channels,
            bytes,
        } = self;
        format!("{seconds:>11.2} {rate:>12} {channels:>9} {bytes:>10}  {name:?}")
    }
}

impl TableRow for FontSummary {
    const HEADER: &str = "     glyphs                             bytes  font";

    fn to_line(&self) -> String {
        let Self {
            name,
            glyphs,
            bytes,
        } = self;
        format!("{glyphs:>11} {bytes:>33}  {name:?}")
    }
}

impl TableRow for TerrainSummary {
    const HEADER: &str = "     chunks      samples                bytes  terrain";

    fn to_line(&self) -> String {
        let Self {
            name,
            samples: [columns, rows],
            chunks,
            bytes,
            ..
        } = self;
        let size = format!("{columns}x{rows}");
        format!("{chunks:>11} {size:>12} {bytes:>20}  {name:?}")
    }
}

impl TableRow for ClipSummary {
    const HEADER: &str =
        "      start          end  tracks  error mm    m/s  travel        bytes  clip";

    fn to_line(&self) -> String {
        let Self {
            name,
            start,
            end,
            tracks,
            error,
            speed,
            travel,
            bytes,
            ..
        } = self;
        let error_mm = error * 1000.0;
        format!(
            "{start:>11.3} {end:>12.3} {tracks:>7} {error_mm:>9.3} {speed:>6.2} {travel:>7.2} {bytes:>12}  {name:?}"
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
