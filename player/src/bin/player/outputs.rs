//! Keeps a run's outputs off the files that it reads, the pack's sources, and each other.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cookhouse_outputs::Guard;
use cookhouse_player::Player;

use crate::Arguments;

/// A kind of file that a run reads, writes or both.
pub(crate) struct Role<'a> {
    pub(crate) inputs: Vec<PathBuf>,
    /// It carries on all that is in the role's inputs, and so may replace one of them.
    pub(crate) output: Option<&'a Path>,
}

impl<'a> Role<'a> {
    pub(crate) fn output(path: &'a Option<PathBuf>) -> Self {
        Self {
            inputs: Vec::new(),
            output: path.as_deref(),
        }
    }
}

pub(crate) fn check(arguments: &Arguments, player: &Player) -> Result<()> {
    let roles = [
        Role {
            inputs: Vec::from_iter(arguments.restore.clone()),
            output: arguments.snapshot.as_deref(),
        },
        Role::output(&arguments.screenshot),
        Role::output(&arguments.stats),
        Role::output(&arguments.trace),
    ];
    #[cfg(feature = "game")]
    let roles = Vec::from_iter(
        roles
            .into_iter()
            .chain(arguments.game.roles(player, arguments.headless)),
    );

    let mut guard = Guard::of_pack(player.pack());
    for (index, role) in roles.iter().enumerate() {
        let Some(output) = role.output else { continue };
        let others = roles[..index].iter().chain(&roles[index + 1..]);
        guard.claim_besides(output, others.flat_map(|other| &other.inputs))?;
    }
    Ok(())
}
