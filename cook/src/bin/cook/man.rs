//! `cook man`: writes a man page for each command.

use std::path::Path;

use anyhow::{Context, Result};
use clap_mangen::Man;
use cookhouse_outputs::Guard;

/// The pages of a command and of its subcommands, each with its command's name.
fn pages(command: &clap::Command) -> Vec<(String, Man)> {
    let name = command.get_display_name().unwrap_or(command.get_name());
    let mut all = vec![(name.to_owned(), Man::new(command.clone()))];
    for subcommand in command.get_subcommands() {
        if !subcommand.is_hide_set() {
            all.extend(pages(subcommand));
        }
    }
    all
}

/// Writes a page for each command into `folder`.
pub(crate) fn write(command: clap::Command, folder: &Path) -> Result<()> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let pages = pages(&command);
    let mut guard = Guard::default();
    for (name, page) in &pages {
        // A file is overwritten only if its title shows that it is an earlier copy of this page.
        guard.claim_unnamed(&folder.join(page.get_filename()), &format!(".TH {name} 1"))?;
    }
    for (_, page) in pages {
        let path = folder.join(page.get_filename());
        cookhouse_outputs::write(&path, |out| page.render(out))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
