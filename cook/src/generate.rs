//! `cook generate`: a generated model or ground texture, as files that scenes can name.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use cookhouse_generate::{Ground, Model, ground, impostor, model};
use cookhouse_outputs::{BLANK_CHECKSUM, Guard, marked_png};

use crate::export::write_file;

/// By this, a ground's normal map is known as one that may be replaced without being named.
const NORMALS_MARK: &str = "Cookhouse ground normals";

fn far_name(kind: Model) -> String {
    format!("far-{}", kind.name())
}

fn ground_name(kind: Ground) -> String {
    format!("ground-{}", kind.name())
}

/// What [`generate`] can make.
fn generator_names() -> Vec<String> {
    Model::ALL
        .into_iter()
        .flat_map(|kind| [kind.name().to_owned(), far_name(kind)])
        .chain(Ground::ALL.map(ground_name))
        .collect()
}

/// Writes a model to a `.glb`, or a ground's colour to a `.png` of `side` pixels with its normals beside it.
/// Returns the files.
pub fn generate(name: &str, seed: u64, side: u32, output: &Path) -> Result<Vec<PathBuf>> {
    let mut guard = Guard::default();
    guard.claim(output)?;
    let ends_in = |extension| {
        ensure!(
            crate::extension(output) == extension,
            "{}: `{name}` is written to a .{extension}",
            output.display()
        );
        Ok(output.to_owned())
    };
    let files = if let Some(kind) = Model::ALL.into_iter().find(|kind| kind.name() == name) {
        vec![(ends_in("glb")?, model(kind, seed))]
    } else if let Some(kind) = Model::ALL.into_iter().find(|&kind| far_name(kind) == name) {
        vec![(ends_in("glb")?, impostor(kind, seed))]
    } else if let Some(kind) = Ground::ALL
        .into_iter()
        .find(|&kind| ground_name(kind) == name)
    {
        ensure!(
            (16..=4096).contains(&side),
            "a ground texture is from 16 to 4,096 pixels a side"
        );
        let path = ends_in("png")?;
        let mut normal_name = output.file_stem().unwrap_or_default().to_owned();
        normal_name.push("_normal.png");
        let normal_path = output.with_file_name(normal_name);
        guard.claim_unnamed(&normal_path, NORMALS_MARK)?;
        let mark = format!("{NORMALS_MARK}{BLANK_CHECKSUM}");
        let images = ground(kind, seed, side);
        vec![
            (path, images.color),
            (normal_path, marked_png(&images.normal, &mark)),
        ]
    } else {
        bail!(
            "there is no generator `{name}`; there are {}",
            generator_names().join(", ")
        );
    };
    files
        .into_iter()
        .map(|(path, bytes)| write_file(&path, |out| out.write_all(&bytes)).map(|()| path))
        .collect()
}
