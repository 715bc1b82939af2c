//! `cook generate`: a generated model or ground texture, as files that scenes can reference.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use cookhouse_generate::{Ground, Model, ground, impostor, model};
use cookhouse_outputs::{BLANK_CHECKSUM, Guard, marked_png};

use crate::files::write_file;

/// Marks a generated normal map. The user does not name that file, so only one with this mark is
/// overwritten.
const NORMALS_MARK: &str = "Cookhouse ground normals";

fn impostor_name(kind: Model) -> String {
    format!("far-{}", kind.name())
}

fn ground_name(kind: Ground) -> String {
    format!("ground-{}", kind.name())
}

/// The names that [`generate`] accepts.
fn generator_names() -> Vec<String> {
    Model::ALL
        .into_iter()
        .flat_map(|kind| [kind.name().to_owned(), impostor_name(kind)])
        .chain(Ground::ALL.map(ground_name))
        .collect()
}

/// Writes a model to a `.glb`, or a ground's colour to a `.png` of `side` pixels with its normals beside it.
/// Returns the files.
pub fn generate(name: &str, seed: u64, side: u32, output: &Path) -> Result<Vec<PathBuf>> {
    let mut guard = Guard::default();
    guard.claim(output)?;
    let output_with_extension = |extension| {
        ensure!(
            crate::files::extension(output) == extension,
            "{}: `{name}` is written to a .{extension}",
            output.display()
        );
        Ok(output.to_owned())
    };
    let files = if let Some(kind) = Model::ALL.into_iter().find(|kind| kind.name() == name) {
        vec![(output_with_extension("glb")?, model(kind, seed))]
    } else if let Some(kind) = Model::ALL
        .into_iter()
        .find(|&kind| impostor_name(kind) == name)
    {
        vec![(output_with_extension("glb")?, impostor(kind, seed))]
    } else if let Some(kind) = Ground::ALL
        .into_iter()
        .find(|&kind| ground_name(kind) == name)
    {
        ensure!(
            (16..=4096).contains(&side),
            "a ground texture is from 16 to 4,096 pixels a side"
        );
        let path = output_with_extension("png")?;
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
    let mut written = Vec::new();
    for (path, bytes) in files {
        write_file(&path, |out| out.write_all(&bytes))?;
        written.push(path);
    }
    Ok(written)
}
