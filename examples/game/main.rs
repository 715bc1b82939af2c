//! Topple: throw blocks until the tower is off its table. The rules are in `art/topple.rhai`.
//!
//! `cook build art -o topple.pack && topple topple.pack`

use std::path::PathBuf;

use anyhow::{Context, Result};
use cookhouse_player::game::{Output, UserFolders};
use cookhouse_player::{Player, WindowOptions, run_window};

fn main() -> Result<()> {
    let pack = PathBuf::from(
        std::env::args_os()
            .nth(1)
            .context("usage: topple FILE.pack")?,
    );
    run_window(&WindowOptions::new("Topple".into(), [960, 540]), |gpu| {
        let mut player = Player::open(gpu, &pack, &[])?;
        let (game, _, settings) = player.game_mut().context("the pack has no game")?;
        game.keep_in(
            UserFolders::of("Topple").context("this user has no home folder")?,
            settings,
        )?;
        if let Err(why) = game.listen(Output::Device) {
            eprintln!("playing without sound: {why}");
        }
        Ok(player)
    })?;
    Ok(())
}
