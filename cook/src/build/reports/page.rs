//! Writes a build's artefact sizes and cook times as one HTML file, without scripts or links.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::Pack;
use indicatif::{HumanBytes, HumanCount};
use rayon::prelude::*;

use super::thumbnail;
use crate::BuildReport;
use crate::build::storage::{FinishedStep, Origin};
use crate::files::write_file;

/// The maximum number of steps in each table. A page with every step of a large project would not
/// open.
const MAX_ROWS: usize = 200;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// A row of a table. Its texts are HTML.
#[derive(Default)]
struct Row {
    picture: String,
    name: String,
    detail: String,
    bytes: u64,
    seconds: f32,
}

/// A picture and a short description of a mesh or a texture.
struct Preview {
    png: Vec<u8>,
    description: String,
}

/// A cell with a bar behind its text. `fraction` is the bar's length, from 0 to 1.
fn bar_cell(class: &str, fraction: f32, text: &str) -> String {
    let percent = fraction * 100.0;
    format!("<td class={class} style='--share:{percent:.1}%'>{text}")
}

fn table(title: &str, rows: &[Row]) -> String {
    // The lower bounds keep the bars' lengths finite when every value is zero.
    let max_bytes = rows.iter().map(|row| row.bytes).fold(1, u64::max);
    let max_seconds = rows.iter().map(|row| row.seconds).fold(1e-6, f32::max);
    let has_pictures = rows.iter().any(|row| !row.picture.is_empty());
    let mut body = String::new();
    for row in rows {
        body += "<tr>";
        if has_pictures {
            body += &format!("<td class=picture>{}", row.picture);
        }
        body += &format!("<td>{}<small>{}</small>", row.name, row.detail);
        let size = HumanBytes(row.bytes).to_string();
        body += &bar_cell("bytes", row.bytes as f32 / max_bytes as f32, &size);
        let time = format!("{:.2} s", row.seconds);
        body += &bar_cell("seconds", row.seconds / max_seconds, &time);
        body += "\n";
    }
    let span = 1 + usize::from(has_pictures);
    format!(
        "<h2>{title}</h2>\n<table>\n<tr><th colspan={span}><th class=bytes>Size<th class=seconds>Time to cook\n{body}</table>\n"
    )
}

/// A list under a heading, or nothing if there are no messages.
fn message_list(title: &str, messages: &[String]) -> String {
    if messages.is_empty() {
        return String::new();
    }
    let items: String = messages
        .iter()
        .take(MAX_ROWS)
        .map(|text| format!("<li>{}\n", escaped(text)))
        .collect();
    format!(
        "<h2>{title} ({})</h2>\n<ul>\n{items}</ul>\n",
        messages.len()
    )
}

/// Previews of the meshes and textures whose hashes are in `wanted`.
fn previews(pack: &Pack, wanted: &[ContentHash]) -> Result<HashMap<ContentHash, Preview>> {
    let manifest = pack.manifest();
    let meshes = pack.meshes()?;
    let mesh_previews = manifest
        .meshes
        .par_iter()
        .zip(&meshes)
        .filter(|(asset, _)| wanted.contains(&asset.artefact.hash))
        .map(|(asset, (mesh, bytes))| {
            let triangles = HumanCount(mesh.triangles());
            let preview = Preview {
                png: thumbnail::of_mesh(mesh, bytes)?,
                description: format!("{triangles} triangles in {} levels", mesh.levels()),
            };
            Ok((asset.artefact.hash, preview))
        });
    let texture_previews = manifest
        .textures
        .par_iter()
        .enumerate()
        .filter(|(_, asset)| wanted.contains(&asset.artefact.hash))
        .map(|(index, asset)| {
            let (texture, bytes) = pack.texture(index as u32)?;
            let shape = texture.shape;
            let preview = Preview {
                png: thumbnail::of_texture(&texture, &bytes)?,
                description: format!("{}×{} {}", shape.width, shape.height, shape.format.name()),
            };
            Ok((asset.artefact.hash, preview))
        });
    mesh_previews.chain(texture_previews).collect()
}

fn artefact_bytes(step: &FinishedStep) -> u64 {
    step.artefact.map_or(0, |artefact| artefact.bytes)
}

fn step_rows(
    steps: &[&FinishedStep],
    previews: &HashMap<ContentHash, Preview>,
    with_pictures: bool,
) -> Vec<Row> {
    let mut rows = Vec::new();
    for step in steps {
        let origin = match step.origin {
            Origin::Cached => "from the cache",
            Origin::Downloaded => "from the remote",
            Origin::Cooked => "cooked",
            Origin::Executed => "cooked by the executor",
        };
        let preview = previews.get(&step.output);
        let description = preview.map_or(&step.recipe, |preview| &preview.description);
        let mut picture = String::new();
        if with_pictures && let Some(preview) = preview {
            let data = BASE64_STANDARD.encode(&preview.png);
            picture = format!("<img alt='' src='data:image/png;base64,{data}'>");
        }
        rows.push(Row {
            picture,
            name: escaped(&step.label.asset),
            detail: format!("{}, {origin}", escaped(description)),
            bytes: artefact_bytes(step),
            seconds: step.seconds,
        });
    }
    rows
}

/// A row for each recipe, with the totals of its steps.
fn recipe_rows(steps: &[FinishedStep]) -> Vec<Row> {
    let mut steps_by_recipe: BTreeMap<&str, Vec<&FinishedStep>> = BTreeMap::new();
    for step in steps {
        steps_by_recipe.entry(&step.recipe).or_default().push(step);
    }
    let mut rows = Vec::new();
    for (recipe, steps) in steps_by_recipe {
        let plural = if steps.len() == 1 { "" } else { "s" };
        rows.push(Row {
            name: escaped(recipe),
            detail: format!("{} step{plural}", HumanCount(steps.len() as u64)),
            bytes: steps.iter().copied().map(artefact_bytes).sum(),
            seconds: steps.iter().map(|step| step.seconds).sum(),
            ..Row::default()
        });
    }
    rows
}

/// Writes the page to `path`. `pack` is the build's output, if it wrote one.
pub(crate) fn write_page(
    path: &Path,
    pack: Option<&Pack>,
    steps: &[FinishedStep],
    report: &BuildReport,
    elapsed: Duration,
) -> Result<()> {
    let mut largest: Vec<_> = steps
        .iter()
        .filter(|step| artefact_bytes(step) > 0)
        .collect();
    largest.sort_by_key(|step| (Reverse(artefact_bytes(step)), &step.label));
    largest.truncate(MAX_ROWS);
    let mut slowest: Vec<_> = steps.iter().collect();
    slowest.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    slowest.truncate(MAX_ROWS);

    let wanted: Vec<_> = largest.iter().map(|step| step.output).collect();
    let previews = match pack {
        Some(pack) => previews(pack, &wanted)?,
        None => HashMap::new(),
    };
    let title = match pack {
        Some(pack) => escaped(&pack.path().display().to_string()),
        None => "No output was written".into(),
    };
    let style = include_str!("page.css");
    let seconds = elapsed.as_secs_f32();
    let mut page = format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<title>{title}</title>\n<style>\n{style}</style>\n"
    );
    page += &format!(
        "<h1>{title}</h1>\n<p>{} steps cooked and {} cached, in {seconds:.2} s. ",
        report.cooked, report.cached
    );
    page += "A cached step shows the time that it once took. Steps that run together share the cores.\n";
    page += &message_list("Failures", &report.failed);
    page += &message_list("Placeholders", &report.placeholders);
    page += &message_list("Warnings", &report.warnings);
    page += &table("By recipe", &recipe_rows(steps));
    page += &table(
        "The largest artefacts",
        &step_rows(&largest, &previews, true),
    );
    page += &table("The slowest steps", &step_rows(&slowest, &previews, false));
    write_file(path, |out| out.write_all(page.as_bytes()))
}
