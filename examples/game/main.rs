//! Topple: throw blocks until the tower is off its table. The rules are in `art/topple.rhai`.
//!
//! `cook build art -o topple.pack && topple topple.pack`

use std::path::Path;

use anyhow::{Context, Result};
use cookhouse_player::game::{Output, UserFolders};
use cookhouse_player::{Gpu, Player, WindowOptions, run_window};

fn main() -> Result<()> {
    let pack = std::env::args_os()
        .nth(1)
        .context("usage: topple FILE.pack")?;
    let options = WindowOptions::new("Topple".into(), [960, 540]);
    run_window(&options, |gpu| open_game(gpu, Path::new(&pack)))?;
    Ok(())
}

fn open_game(gpu: &Gpu, pack: &Path) -> Result<Player> {
    let mut player = Player::open(gpu, pack, &[])?;
    let (game, _world, settings) = player.game_mut().context("the pack has no game")?;

    // Saved games and settings go in the platform's usual folders.
    let folders = UserFolders::of("Topple").context("this user has no home folder")?;
    game.keep_in(folders, settings)?;

    if let Err(error) = game.listen(Output::Device) {
        eprintln!("playing without sound: {error}");
    }
    Ok(player)
}
