//! Times the spawning and freeing of many prefabs, for `scripts/bench`: `spawn PACK PREFAB COUNT`.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use cookhouse_player::{Gpu, Player};
use glam::{DQuat, DVec3};

const PICTURE_SIZE: [u32; 2] = [320, 180];
const ROUNDS: u32 = 3;

/// The instances stand this many metres apart, in rows of `ROW_LENGTH`.
const SPACING: f64 = 4.0;
const ROW_LENGTH: usize = 100;

/// The MiB that `malloc` has handed out. That covers Rust, Jolt and a software driver's buffers.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn allocated_mib() -> Option<f64> {
    /// glibc's `struct mallinfo2`.
    #[repr(C)]
    struct MallocInfo([usize; 10]);
    const MAPPED_BYTES: usize = 4;
    const HEAP_BYTES: usize = 7;
    // SAFETY: this is the function's signature in glibc, and it has no precondition.
    unsafe extern "C" {
        safe fn mallinfo2() -> MallocInfo;
    }
    let MallocInfo(fields) = mallinfo2();
    Some((fields[MAPPED_BYTES] + fields[HEAP_BYTES]) as f64 / 1_048_576.0)
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn allocated_mib() -> Option<f64> {
    None
}

/// Plays and draws until what has been freed has left the GPU's queue, and returns the memory in use.
fn settled_memory(player: &mut Player) -> Result<String> {
    for _ in 0..2 {
        player.advance(1.0 / 60.0)?;
        player.screenshot(PICTURE_SIZE)?;
    }
    Ok(allocated_mib().map_or("unknown".into(), |mib| format!("{mib:.1} MiB")))
}

fn spawn_grid(player: &mut Player, prefab: &str, count: usize) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for index in 0..count {
        let column = (index % ROW_LENGTH) as f64;
        let row = (index / ROW_LENGTH) as f64;
        let position = DVec3::new(column, 0.0, row) * SPACING;
        names.push(player.spawn(prefab, position, DQuat::IDENTITY)?);
    }
    Ok(names)
}

fn free(player: &mut Player, prefab: &str, names: Vec<String>) -> Result<()> {
    for name in names {
        player.despawn(&name)?;
    }
    // A game frees the instances in its next step.
    player.advance(1.0 / 60.0)?;
    player.unload(prefab)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [pack, prefab, count] = &arguments[..] else {
        bail!("usage: spawn PACK PREFAB COUNT");
    };
    let mut player = Player::open(&Gpu::headless()?, Path::new(pack), &[])?;
    // One instance compiles the shaders and the script, which stay cached.
    let first = spawn_grid(&mut player, prefab, 1)?;
    settled_memory(&mut player)?;
    free(&mut player, prefab, first)?;
    println!("At the start: {}\n", settled_memory(&mut player)?);

    println!("| round | spawning | memory | freeing | memory |\n|---|---|---|---|---|");
    for round in 1..=ROUNDS {
        let start = Instant::now();
        let names = spawn_grid(&mut player, prefab, count.parse()?)?;
        let spawning_ms = start.elapsed().as_millis();
        let full = settled_memory(&mut player)?;
        let start = Instant::now();
        free(&mut player, prefab, names)?;
        let freeing_ms = start.elapsed().as_millis();
        let freed = settled_memory(&mut player)?;
        println!("| {round} | {spawning_ms} ms | {full} | {freeing_ms} ms | {freed} |");
    }
    Ok(())
}
