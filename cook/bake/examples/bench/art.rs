//! Compares cooking a folder of textured models with decoding its images on one thread, and its pack
//! with its sources.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cookhouse_fixtures::glb::{glb, plain};
use cookhouse_fixtures::{Folder, Run, shapes};
use cookhouse_formats::pack::Pack;
use cookhouse_importers::{Format, ImageSource};
use serde_json::{Value, json};

use crate::decoding;
use crate::sources::{cook_program, grain, import};
use crate::timing::{Result, Timing, heading, time_both};

/// The side of the image whose peak memory is measured.
const LARGE_SIDE: u32 = 8192;

/// A folder's bytes, and the images that its models use.
#[derive(Default)]
struct Sources {
    bytes: u64,
    images: BTreeSet<Vec<u8>>,
}

fn survey(folder: &Path) -> Result<Sources> {
    let mut sources = Sources::default();
    for entry in walkdir::WalkDir::new(folder).follow_links(true) {
        let path = entry?.into_path();
        if path.is_file() {
            sources.bytes += path.metadata()?.len();
        }
        let Some(format) = Format::from_path(&path) else {
            continue;
        };
        for image in import(&path, format)?.images {
            sources.images.insert(match image.source {
                ImageSource::Embedded(bytes) => bytes.to_vec(),
                ImageSource::File(name) => std::fs::read(path.with_file_name(name))?,
            });
        }
    }
    Ok(sources)
}

/// A ring with a colour map and a map of roughness and metalness.
fn write_generated(work: &Folder) -> PathBuf {
    let mut material = plain([1.0; 3], 1.0, 1.0);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = json!({ "index": 1 });
    let ring = glb(&shapes::torus(80), &[material], &["a.png", "b.png"]);
    work.write("generated/ring.glb", ring)
        .write("generated/a.png", grain(2048, 1))
        .write("generated/b.png", grain(2048, 2));
    work.path("generated")
}

/// Cooks `input` into an empty cache.
fn cook(work: &Folder, input: &Path, options: &str) -> Result<()> {
    let cache = Folder::default();
    let mut command = work.command(&cook_program()?, &format!("build {options}"));
    Run::of(command.arg(input).arg("--cache").arg(cache.path("cache"))).success();
    Ok(())
}

/// The columns from "cook build" to "64 cores". The last two follow from Amdahl's law: the time
/// during which only one core was busy stays, and the rest is spread over all cores.
fn speed_columns(work: &Folder, folder: &Path, images: &BTreeSet<Vec<u8>>) -> Result<String> {
    let decode = || {
        for file in images {
            std::hint::black_box(image::load_from_memory(file)?);
        }
        Ok(())
    };
    let Timing {
        baseline_seconds: decoding,
        compared_seconds: cooking,
        ratio,
    } = time_both(decode, || {
        cook(work, folder, "-o a.pack --trace trace.json")
    })?;
    let trace: Value = serde_json::from_slice(&work.read("trace.json"))?;
    let load = |key: &str| trace["otherData"][key].as_f64().unwrap_or(f64::NAN);
    let serial = load("serial_seconds");
    let [on_16, on_64] = [16.0, 64.0].map(|cores| serial + (load("cpu_seconds") - serial) / cores);
    let comparison = if images.is_empty() {
        "|".into()
    } else {
        format!("{decoding:.2} s | {ratio:.1}")
    };
    let busy = load("busy_cores");
    Ok(format!(
        "{cooking:.2} s | {comparison} | {busy:.2} | {on_16:.2} s | {on_64:.2} s"
    ))
}

fn size_columns(work: &Folder, folder: &Path, source_bytes: u64) -> Result<String> {
    let start = std::time::Instant::now();
    cook(work, folder, "-o release.pack --release")?;
    let release_seconds = start.elapsed().as_secs_f64();
    let [default, release] =
        ["a.pack", "release.pack"].map(|pack| work.read(pack).len() as f64 / source_bytes as f64);
    let pack = Pack::open(&work.path("a.pack"), |cache, _| cache.into())?;
    let triangles: u64 = pack
        .meshes()?
        .iter()
        .map(|(mesh, _)| mesh.triangles())
        .sum();
    let meshes = &pack.manifest().meshes;
    let mesh_bytes: u64 = meshes.iter().map(|mesh| mesh.artefact.bytes).sum();
    Ok(format!(
        "{:.1} MB | {default:.2} | {release:.2} in {release_seconds:.1} s | {:.1}",
        source_bytes as f64 / 1e6,
        mesh_bytes as f64 / triangles as f64
    ))
}

/// This needs GNU time.
fn print_peak_memory(work: &Folder) -> Result<()> {
    work.write("large.png", grain(LARGE_SIDE, 3));
    let mut command = work.command("time", "-f %M -o peak");
    command.arg(cook_program()?);
    command.args("build large.png -o large.pack --cache cache".split(' '));
    Run::of(&mut command).success();
    let kibibytes: f64 = String::from_utf8(work.read("peak"))?.trim().parse()?;
    let per_pixel = kibibytes * 1024.0 / f64::from(LARGE_SIDE).powi(2);
    println!("\nAn RGBA image of {LARGE_SIDE} squared cooks in {per_pixel:.1} bytes a pixel");
    Ok(())
}

pub(crate) fn tables(mut folders: Vec<PathBuf>) -> Result<()> {
    let work = Folder::default();
    folders.insert(0, write_generated(&work));
    let columns = "folder,cook build,decoding its images,ratio,busy cores,16 cores,64 cores,\
        sources,pack over sources,with --release,bytes a triangle";
    heading("Folders of art", &Vec::from_iter(columns.split(',')));
    let mut packs = Vec::new();
    for folder in &folders {
        let name = folder.file_name().unwrap_or_default().display().to_string();
        let sources = survey(folder)?;
        let speed = speed_columns(&work, folder, &sources.images)?;
        let size = size_columns(&work, folder, sources.bytes)?;
        println!("| {name} | {speed} | {size} |");
        let pack = work.path(&format!("{}.pack", packs.len()));
        std::fs::rename(work.path("a.pack"), &pack)?;
        packs.push((name, pack));
    }
    heading(
        "Reading a pack on one thread",
        &[
            "chunks",
            "decoded",
            "stored",
            "speed",
            "zstd alone",
            "its speed",
        ],
    );
    for (name, pack) in packs {
        decoding::rows(&name, &pack)?;
    }
    print_peak_memory(&work)
}
