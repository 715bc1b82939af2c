//! `cook packs`: builds a project's packs and prints the report.

use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::Result;
use cookhouse_cook::{PacksOptions, PacksReport, build_packs};
use cookhouse_formats::text::printable;

use crate::arguments::Packs;
use crate::building::{print_diagnostics, progress_bar, silence_worker_panics, update_bar};
use crate::console::{exit_code, print_json};

pub(crate) fn run(arguments: Packs) -> Result<ExitCode> {
    let mut options = PacksOptions::new(arguments.project, arguments.cooking.cache);
    options.jobs = arguments.cooking.jobs;
    options.settings = arguments.cooking.settings;
    options.release = arguments.cooking.shipping.release;
    options.target = arguments.cooking.shipping.target;
    options.allow_steps = arguments.cooking.shipping.allow_steps;
    options.strict = arguments.cooking.strict;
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
        // A pack's bases are the packs that it builds on.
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
