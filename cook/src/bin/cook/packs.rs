//! `cook packs`: its command line and its printed report.

use std::io::{Write, stdout};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use cookhouse_cook::{PacksOptions, PacksReport, build_packs};
use cookhouse_formats::text::printable;
use cookhouse_settings::{CookSettings, Settings};

use crate::arguments::Servers;
use crate::building::{print_diagnostics, progress_bar, silence_worker_panics, update_bar};
use crate::console::{exit_code, print_json};

#[derive(Args)]
pub(crate) struct Packs {
    /// A cookhouse.toml, or the folder that holds it
    #[arg(default_value = ".")]
    project: PathBuf,
    /// The cache folder
    #[arg(long, value_name = "DIR", default_value = ".cookhouse")]
    cache: PathBuf,
    /// Worker threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// A cook setting; docs/reference/settings.md lists them
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = CookSettings::checked)]
    settings: Vec<String>,
    /// Fail if there is any warning
    #[arg(long)]
    strict: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    servers: Servers,
}

pub(crate) fn run(arguments: Packs) -> Result<ExitCode> {
    let mut options = PacksOptions::new(arguments.project, arguments.cache);
    options.jobs = arguments.jobs;
    options.settings = arguments.settings;
    options.strict = arguments.strict;
    options.remote = arguments.servers.remote();
    options.executor = arguments.servers.executor();

    silence_worker_panics();
    let bar = progress_bar()?;
    let report = build_packs(&options, |progress| update_bar(&bar, progress));
    bar.finish_and_clear();
    let report = report?;
    print_diagnostics(&report.build);
    let succeeded = report.build.failed.is_empty();
    if arguments.json {
        print_json(&report)?;
    } else if succeeded {
        print_text(&report)?;
    }
    Ok(exit_code(succeeded))
}

fn print_text(report: &PacksReport) -> Result<()> {
    let mut out = stdout().lock();
    for pack in &report.packs {
        let mut line = format!(
            "{}: {} assets, {} bytes",
            pack.output, pack.assets, pack.bytes
        );
        if !pack.bases.is_empty() {
            line += &format!(", on {}", pack.bases.join(" and "));
        }
        if pack.up_to_date {
            line += ", unchanged";
        }
        writeln!(out, "{}", printable(&line))?;
    }
    let build = &report.build;
    writeln!(out, "{} cooked, {} cached", build.cooked, build.cached)?;
    Ok(())
}
