//! Compares reading a pack's mips and pages with zstd alone on the same bytes, each on one thread.

use std::path::Path;

use cookhouse_formats::pack::Pack;

use crate::timing::{Result, Timing, time_both};

/// Returns every mip or every page, decoded.
type Reader<'a> = &'a dyn Fn() -> Result<Vec<Vec<u8>>>;

fn row(name: &str, stored_bytes: u64, read: Reader) -> Result<()> {
    let chunks = read()?;
    if chunks.is_empty() {
        return Ok(());
    }
    let mut frames = Vec::new();
    for chunk in &chunks {
        frames.push((zstd::bulk::compress(chunk, 3)?, chunk.len()));
    }
    let run_reference = || {
        let mut decoder = zstd::bulk::Decompressor::new()?;
        let decoded = frames
            .iter()
            .map(|(frame, size)| decoder.decompress(frame, *size));
        std::hint::black_box(decoded.collect::<std::io::Result<Vec<_>>>()?);
        Ok(())
    };
    let Timing {
        baseline_seconds,
        compared_seconds,
        ..
    } = time_both(|| read().map(drop), run_reference)?;
    let megabytes = chunks.iter().map(Vec::len).sum::<usize>() as f64 / 1e6;
    let reference_bytes: usize = frames.iter().map(|(frame, _)| frame.len()).sum();
    println!(
        "| {name} | {megabytes:.1} MB | {:.1} MB | {:.0} MB/s | {:.1} MB | {:.0} MB/s |",
        stored_bytes as f64 / 1e6,
        megabytes / baseline_seconds,
        reference_bytes as f64 / 1e6,
        megabytes / compared_seconds
    );
    Ok(())
}

/// A page counts as the clusters that it decodes to: 32 bits for each lane, and 3 bytes a triangle.
pub(crate) fn rows(name: &str, pack: &Path) -> Result<()> {
    let pack = Pack::open(pack, |cache, _| cache.into())?;
    let assets = &pack.manifest().textures;
    let textures = (0..assets.len() as u32).map(|index| pack.texture(index));
    let textures = textures.collect::<std::result::Result<Vec<_>, _>>()?;
    let read_mips = || {
        let mut mips = Vec::new();
        for (texture, bytes) in &textures {
            for level in 0..texture.mips.len() as u32 {
                mips.push(texture.read_mip(bytes, level)?);
            }
        }
        Ok(mips)
    };
    let stored_bytes = assets.iter().map(|texture| texture.artefact.bytes).sum();
    row(&format!("{name}, mips"), stored_bytes, &read_mips)?;

    let meshes = pack.meshes()?;
    let read_pages = || {
        let mut pages = Vec::new();
        for (mesh, bytes) in &meshes {
            for group in mesh.group_ids() {
                let mut page = Vec::new();
                for cluster in mesh.read_page(bytes, group)? {
                    page.extend_from_slice(bytemuck::cast_slice(&cluster.lanes));
                    page.extend_from_slice(cluster.triangles.as_flattened());
                }
                pages.push(page);
            }
        }
        Ok(pages)
    };
    let assets = &pack.manifest().meshes;
    let stored_bytes = assets.iter().map(|mesh| mesh.artefact.bytes).sum();
    row(&format!("{name}, pages"), stored_bytes, &read_pages)
}
