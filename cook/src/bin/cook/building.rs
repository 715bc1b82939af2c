//! `cook build`, `explain`, `watch` and `play`: progress, and what they print.

use std::io::{Write, stdout};
use std::ops::ControlFlow;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result};
use cookhouse_cook::upkeep::PlayManifest;
use cookhouse_cook::{BuildOptions, BuildReport, Progress};
use cookhouse_formats::text::printable;
use indicatif::{ProgressBar, ProgressStyle};

use crate::arguments::{Build, Play};
use crate::{status, tell};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Build,
    Explain,
    Watch,
}

/// The bar draws only when stderr is a terminal.
fn progress_bar() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{elapsed:>4} [{bar:30}] {pos}/{len} {wide_msg}")?
        .progress_chars("=> ");
    Ok(ProgressBar::new(0).with_style(style))
}

fn print(report: &BuildReport, options: &BuildOptions, mode: Mode, json: bool) -> Result<()> {
    for warning in report.warnings.iter() {
        tell("warning", warning);
    }
    for failure in report.failed.iter() {
        tell("error", failure);
    }
    let mut out = stdout().lock();
    let output = printable(&options.output.display().to_string());
    if json {
        // A reader of `watch` takes one report a line.
        let text = if mode == Mode::Watch {
            serde_json::to_string(report)
        } else {
            serde_json::to_string_pretty(report)
        };
        writeln!(out, "{}", text?)?;
    } else if options.dry_run {
        for pending in &report.pending {
            writeln!(out, "{}", printable(&pending.step))?;
            for reason in pending.reasons.iter().filter(|_| mode == Mode::Explain) {
                writeln!(out, "  {}", printable(reason))?;
            }
        }
        writeln!(
            out,
            "{output}: {} to cook, {} cached",
            report.pending.len(),
            report.cached
        )?;
    } else if report.failed.is_empty() {
        let of_them = |count: usize, how: &str| {
            if count > 0 {
                format!(" ({count} {how})")
            } else {
                String::new()
            }
        };
        let executed = of_them(report.executed, "by the executor");
        let downloaded = of_them(report.downloaded, "from the remote");
        writeln!(
            out,
            "{output}: {} cooked{executed}, {} cached{downloaded}",
            report.cooked, report.cached
        )?;
    }
    Ok(())
}

pub(crate) fn run(arguments: Build, mode: Mode) -> Result<ExitCode> {
    let json = arguments.json;
    run_with(arguments.options(), mode, json)
}

/// Cooks into a manifest in the cache, and runs the player that lies beside this program, or else on the path.
pub(crate) fn play(
    Play {
        inputs,
        cache,
        settings,
        player,
    }: Play,
) -> Result<ExitCode> {
    let manifest = PlayManifest::reserve(&cache, &inputs, &settings)?;
    let mut options = BuildOptions::new(inputs, manifest.path.clone(), cache);
    options.settings = settings;
    let built = run_with(options, Mode::Build, false)?;
    if built != ExitCode::SUCCESS {
        return Ok(built);
    }
    let beside =
        std::env::current_exe()?.with_file_name(format!("player{}", std::env::consts::EXE_SUFFIX));
    let program = if beside.exists() {
        beside
    } else {
        "player".into()
    };
    let ended = Command::new(&program)
        .arg(&manifest.path)
        .args(player)
        .status();
    let ended = ended.with_context(|| {
        format!(
            "cannot start `{}`; install it beside `cook`",
            program.display()
        )
    })?;
    Ok(ended.code().map_or(
        ExitCode::FAILURE,
        |code| ExitCode::from(code.min(255) as u8),
    ))
}

fn run_with(mut options: BuildOptions, mode: Mode, json: bool) -> Result<ExitCode> {
    if mode == Mode::Explain {
        options.dry_run = true;
        options.trace = None;
        options.report = None;
    }
    // A panic on a worker is reported as its step's failure, with the file's name.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if rayon::current_thread_index().is_none() {
            usual(panic);
        }
    }));

    let bar = progress_bar()?;
    if !bar.is_hidden() && mode != Mode::Watch {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    let show = |progress: Progress| {
        if bar.is_finished() {
            bar.reset();
        }
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(printable(progress.step));
    };
    if mode == Mode::Watch {
        let mut printed = Ok(());
        cookhouse_cook::watch(&options, show, |report| {
            bar.finish_and_clear();
            printed = print(report, &options, mode, json);
            if printed.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        return printed.map(|()| ExitCode::SUCCESS);
    }
    let report = cookhouse_cook::build(&options, show);
    bar.finish_and_clear();
    let report = report?;
    print(&report, &options, mode, json).map(|()| status(report.failed.is_empty()))
}
