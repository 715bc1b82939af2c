//! `cook new`: a project that cooks and plays as it is.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cookhouse_authoring::{project_file, schema};

use crate::files::write_file;
use crate::generate;

const SCENE: &str = "main.scene.toml";

const SEED: u64 = 1;
const TEXTURE_SIDE: u32 = 256;

/// The generators to run, each with the file that it writes.
const ART: [(&str, &str); 3] = [
    ("rock", "art/rock.glb"),
    ("pine", "art/pine.glb"),
    ("ground-grass", "art/grass.png"),
];

/// Writes a starter project into a folder that does not exist or is empty. Returns its scene file.
pub fn new_project(folder: &Path) -> Result<PathBuf> {
    let folder_name = || folder.display().to_string();
    ensure!(
        !folder.exists()
            || folder
                .read_dir()
                .with_context(folder_name)?
                .next()
                .is_none(),
        "{}: it is not empty",
        folder_name()
    );
    let texts = [
        (SCENE, include_str!("main.scene.toml").into()),
        (project_file::NAME, include_str!("project.toml").into()),
        (".gitignore", ".cookhouse/\n*.pack\n*.cooked\n".into()),
        (
            ".schemas/scene.json",
            serde_json::to_string_pretty(&schema::scene())?,
        ),
        (
            ".schemas/project.json",
            serde_json::to_string_pretty(&schema::project())?,
        ),
    ];
    for (name, text) in texts {
        write_file(&folder.join(name), |out| out.write_all(text.as_bytes()))?;
    }
    for (kind, name) in ART {
        generate(kind, SEED, TEXTURE_SIDE, &folder.join(name))?;
    }
    Ok(folder.join(SCENE))
}
