//! One HTML file, without scripts or links, of where a build's bytes and seconds go.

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
use crate::build::{Finished, Origin};
use crate::export::write_file;

/// The steps in each table. A page with every step of a large project would not open.
const ROWS: usize = 200;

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

fn table(title: &str, rows: &[Row]) -> String {
    let (bytes, seconds) = rows.iter().fold((1, 1e-6f32), |most, row| {
        (most.0.max(row.bytes), most.1.max(row.seconds))
    });
    let has_pictures = rows.iter().any(|row| !row.picture.is_empty());
    let row = |row: &Row| {
        let picture = if has_pictures {
            format!("<td class=picture>{}", row.picture)
        } else {
            String::new()
        };
        let cell = |class: &str, share: f32, text: String| {
            format!(
                "<td class={class} style='--share:{:.1}%'>{text}",
                share * 100.0
            )
        };
        let size = cell(
            "bytes",
            row.bytes as f32 / bytes as f32,
            HumanBytes(row.bytes).to_string(),
        );
        let time = cell(
            "seconds",
            row.seconds / seconds,
            format!("{:.2} s", row.seconds),
        );
        format!(
            "<tr>{picture}<td>{}<small>{}</small>{size}{time}\n",
            row.name, row.detail
        )
    };
    let span = 1 + usize::from(has_pictures);
    let rows = rows.iter().map(row).collect::<String>();
    format!(
        "<h2>{title}</h2>\n<table>\n<tr><th colspan={span}><th class=bytes>Size<th class=seconds>Time to cook\n{rows}</table>\n"
    )
}

/// A thumbnail and a description of each mesh and texture among `wanted`.
fn portraits(
    pack: &Pack,
    wanted: &[ContentHash],
) -> Result<HashMap<ContentHash, (Vec<u8>, String)>> {
    let manifest = pack.manifest();
    let meshes = pack.meshes()?;
    let meshes = manifest
        .meshes
        .par_iter()
        .zip(&meshes)
        .filter(|(asset, _)| wanted.contains(&asset.artefact.hash));
    let meshes = meshes.map(|(asset, mesh)| {
        let detail = format!(
            "{} triangles in {} levels",
            HumanCount(mesh.0.triangles()),
            mesh.0.levels()
        );
        Ok((asset.artefact.hash, (thumbnail::of_mesh(mesh)?, detail)))
    });
    let textures = manifest
        .textures
        .par_iter()
        .enumerate()
        .filter(|(_, asset)| wanted.contains(&asset.artefact.hash));
    let textures = textures.map(|(index, asset)| {
        let texture = pack.texture(index as u32)?;
        let detail = format!(
            "{}×{} {}",
            texture.0.shape.width,
            texture.0.shape.height,
            texture.0.shape.format.name()
        );
        Ok((
            asset.artefact.hash,
            (thumbnail::of_texture(&texture)?, detail),
        ))
    });
    meshes.chain(textures).collect()
}

/// `pack` is the output, if the build wrote it.
pub(crate) fn write_page(
    path: &Path,
    pack: Option<&Path>,
    steps: &[Finished],
    report: &BuildReport,
    took: Duration,
) -> Result<()> {
    let bytes = |step: &Finished| step.artefact.map_or(0, |artefact| artefact.bytes);
    let mut largest: Vec<_> = steps.iter().filter(|step| bytes(step) > 0).collect();
    let mut slowest: Vec<_> = steps.iter().collect();
    largest.sort_by(|a, b| bytes(b).cmp(&bytes(a)).then_with(|| a.label.cmp(&b.label)));
    slowest.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    let wanted: Vec<_> = largest.iter().take(ROWS).map(|step| step.output).collect();
    let portraits = pack
        .map(|pack| portraits(&crate::open_pack(pack)?, &wanted))
        .transpose()?
        .unwrap_or_default();
    let row = |step: &Finished, pictured: bool| {
        let origin = match step.origin {
            Origin::Cached => "from the cache",
            Origin::Downloaded => "from the remote",
            Origin::Cooked => "cooked",
            Origin::Executed => "cooked by the executor",
        };
        let portrait = portraits.get(&step.output);
        let image = |(png, _): &(Vec<u8>, _)| {
            format!(
                "<img alt='' src='data:image/png;base64,{}'>",
                BASE64_STANDARD.encode(png)
            )
        };
        Row {
            picture: portrait.filter(|_| pictured).map(image).unwrap_or_default(),
            name: escaped(&step.label),
            detail: format!(
                "{}, {origin}",
                escaped(portrait.map_or(&step.recipe, |portrait| &portrait.1))
            ),
            bytes: bytes(step),
            seconds: step.seconds,
        }
    };
    let mut recipes: BTreeMap<&str, Vec<&Finished>> = BTreeMap::new();
    for step in steps.iter() {
        recipes.entry(&step.recipe).or_default().push(step);
    }
    let total = |(recipe, own): (&str, Vec<&Finished>)| Row {
        name: escaped(recipe),
        detail: format!(
            "{} step{}",
            HumanCount(own.len() as u64),
            if own.len() == 1 { "" } else { "s" }
        ),
        bytes: own.iter().map(|step| bytes(step)).sum(),
        seconds: own.iter().map(|step| step.seconds).sum(),
        ..Row::default()
    };
    let list = |title: &str, messages: &[String]| match messages
        .iter()
        .take(ROWS)
        .map(|text| format!("<li>{}\n", escaped(text)))
        .collect::<String>()
    {
        items if items.is_empty() => items,
        items => format!(
            "<h2>{title} ({})</h2>\n<ul>\n{items}</ul>\n",
            messages.len()
        ),
    };
    let title = escaped(&pack.map_or("No output was written".into(), |pack| {
        pack.display().to_string()
    }));
    let cooked = report.cooked;
    let cached = report.cached;
    let seconds = took.as_secs_f32();
    let parts = [
        format!(
            "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<title>{title}</title>\n<style>\n{}</style>\n",
            include_str!("page.css")
        ),
        format!("<h1>{title}</h1>\n<p>{cooked} steps cooked and {cached} cached, in {seconds:.2} s. "),
        "A cached step shows the time that it once took. Steps that run together share the cores.\n".into(),
        list("Failures", &report.failed),
        list("Warnings", &report.warnings),
        table("By recipe", &recipes.into_iter().map(total).collect::<Vec<_>>()),
        table("The largest artefacts", &largest.iter().take(ROWS).map(|step| row(step, true)).collect::<Vec<_>>()),
        table("The slowest steps", &slowest.iter().take(ROWS).map(|step| row(step, false)).collect::<Vec<_>>()),
    ];
    write_file(path, |out| out.write_all(parts.concat().as_bytes()))
}
