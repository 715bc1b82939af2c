//! `cook build`, `explain`, `watch` and `play`: their progress bar and printed reports.

use std::io::{Write, stdout};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result};
use cookhouse_cook::upkeep::PlayManifest;
use cookhouse_cook::{BuildOptions, BuildReport, Progress};
use cookhouse_formats::text::printable;
use indicatif::{ProgressBar, ProgressStyle};

use crate::arguments::{Build, Play};
use crate::console::{exit_code, print_diagnostic};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Build,
    Explain,
    Watch,
}

/// The bar draws only when stderr is a terminal.
pub(crate) fn progress_bar() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{elapsed:>4} [{bar:30}] {pos}/{len} {wide_msg}")?
        .progress_chars("=> ");
    Ok(ProgressBar::new(0).with_style(style))
}

pub(crate) fn update_bar(bar: &ProgressBar, progress: Progress) {
    if bar.is_finished() {
        bar.reset();
    }
    bar.set_length(progress.total as u64);
    bar.set_position(progress.done as u64);
    bar.set_message(printable(progress.step));
}

pub(crate) fn print_diagnostics(report: &BuildReport) {
    for warning in &report.warnings {
        print_diagnostic("warning", warning);
    }
    for failure in &report.failed {
        print_diagnostic("error", failure);
    }
}

fn print_report(
    report: &BuildReport,
    options: &BuildOptions,
    mode: Mode,
    json: bool,
) -> Result<()> {
    print_diagnostics(report);
    let mut out = stdout().lock();
    let output = printable(&options.output.display().to_string());
    if json {
        // A reader of `watch` expects one report on each line.
        let text = if mode == Mode::Watch {
            serde_json::to_string(report)
        } else {
            serde_json::to_string_pretty(report)
        };
        writeln!(out, "{}", text?)?;
    } else if options.dry_run {
        for pending in &report.pending {
            writeln!(out, "{}", printable(&pending.step))?;
            if mode == Mode::Explain {
                for reason in &pending.reasons {
                    writeln!(out, "  {}", printable(reason))?;
                }
            }
        }
        writeln!(
            out,
            "{output}: {} to cook, {} cached",
            report.pending.len(),
            report.cached
        )?;
    } else if report.failed.is_empty() {
        let count_note = |count: usize, how: &str| {
            if count > 0 {
                format!(" ({count} {how})")
            } else {
                String::new()
            }
        };
        let executed = count_note(report.executed, "by the executor");
        let downloaded = count_note(report.downloaded, "from the remote");
        writeln!(
            out,
            "{output}: {} cooked{executed}, {} cached{downloaded}",
            report.cooked, report.cached
        )?;
    } else if report.written {
        writeln!(out, "{output}: written despite the errors")?;
        for name in &report.placeholders {
            writeln!(out, "  placeholder: {}", printable(name))?;
        }
    }
    Ok(())
}

pub(crate) fn run(arguments: Build, mode: Mode) -> Result<ExitCode> {
    let json = arguments.json;
    run_build(arguments.options(), mode, json)
}

/// Cooks a `.cooked` file into the cache, runs the player on it, and returns the player's exit
/// code.
pub(crate) fn play(arguments: Play) -> Result<ExitCode> {
    let manifest = PlayManifest::reserve(&arguments.cache, &arguments.inputs, &arguments.settings)?;
    let mut options = BuildOptions::new(arguments.inputs, manifest.path.clone(), arguments.cache);
    options.settings = arguments.settings;
    arguments.shipping.apply_to(&mut options);
    let build_exit_code = run_build(options, Mode::Build, false)?;
    if build_exit_code != ExitCode::SUCCESS {
        return Ok(build_exit_code);
    }
    let program = player_program()?;
    let status = Command::new(&program)
        .arg(&manifest.path)
        .args(arguments.player)
        .status()
        .with_context(|| {
            format!(
                "cannot start `{}`; install it beside `cook`",
                program.display()
            )
        })?;
    Ok(match status.code() {
        Some(code) => ExitCode::from(code.min(255) as u8),
        None => ExitCode::FAILURE,
    })
}

/// The player beside this program, or else the one on the search path.
fn player_program() -> Result<PathBuf> {
    let file_name = format!("player{}", std::env::consts::EXE_SUFFIX);
    let sibling = std::env::current_exe()?.with_file_name(file_name);
    Ok(if sibling.exists() {
        sibling
    } else {
        "player".into()
    })
}

/// A panic on a worker is reported as its step's failure, with the file's name, so the default
/// message is hidden.
pub(crate) fn silence_worker_panics() {
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if rayon::current_thread_index().is_none() {
            default_hook(panic);
        }
    }));
}

fn run_build(mut options: BuildOptions, mode: Mode, json: bool) -> Result<ExitCode> {
    if mode == Mode::Explain {
        options.dry_run = true;
        options.trace = None;
        options.report = None;
    }
    silence_worker_panics();

    let bar = progress_bar()?;
    if !bar.is_hidden() && mode != Mode::Watch {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    let show_progress = |progress: Progress| update_bar(&bar, progress);
    if mode == Mode::Watch {
        let mut printed = Ok(());
        cookhouse_cook::watch(&options, show_progress, |report| {
            bar.finish_and_clear();
            printed = print_report(report, &options, mode, json);
            if printed.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        return printed.map(|()| ExitCode::SUCCESS);
    }
    let report = cookhouse_cook::build(&options, show_progress);
    bar.finish_and_clear();
    let report = report?;
    print_report(&report, &options, mode, json)?;
    Ok(exit_code(report.failed.is_empty()))
}
