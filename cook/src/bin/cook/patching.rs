//! The `patch` and `apply` commands.

use std::fmt::Display;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use cookhouse_formats::text::{path_ending_in, printable};
use serde::Serialize;

use crate::console::{print_diagnostic, print_result};

#[derive(Args)]
pub(crate) struct Patch {
    /// The .pack or .cooked file that users have
    old: PathBuf,
    /// The one that they should get
    new: PathBuf,
    /// The patch to write
    #[arg(short, long, value_name = "FILE.patch", value_parser = path_ending_in(&["patch"]))]
    output: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub(crate) struct Apply {
    /// The .pack or .cooked file that the patch was made for
    old: PathBuf,
    /// A file that `cook patch` wrote
    #[arg(value_name = "FILE.patch")]
    patch: PathBuf,
    /// The pack to write, which may be OLD
    #[arg(short, long, value_name = "NEW", value_parser = path_ending_in(&["pack", "cooked"]))]
    output: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn patch(arguments: &Patch) -> Result<ExitCode> {
    let report = cookhouse_cook::create_patch(&arguments.old, &arguments.new, &arguments.output)?;
    if report.needs_cache {
        let message = format!(
            "{}: the patch does not carry the artefacts that this file leaves in the cache",
            arguments.new.display()
        );
        print_diagnostic("warning", &message);
    }
    print_report(&arguments.output, &report, arguments.json)
}

pub(crate) fn apply(arguments: &Apply) -> Result<ExitCode> {
    let report = cookhouse_cook::apply_patch(&arguments.old, &arguments.patch, &arguments.output)?;
    print_report(&arguments.output, &report, arguments.json)
}

fn print_report(
    output: &Path,
    report: &(impl Serialize + Display),
    json: bool,
) -> Result<ExitCode> {
    if !json {
        write!(stdout(), "{}: ", printable(&output.to_string_lossy()))?;
    }
    print_result(report, json)?;
    Ok(ExitCode::SUCCESS)
}
