//! The `cook` program. Results go to stdout, progress and errors to stderr.

mod arguments;

use std::io::{Write, stdout};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use cookhouse_cook::{BuildOptions, Detail, Moment, open_pack};
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::text::printable;
use indicatif::{ProgressBar, ProgressStyle};

use arguments::{Build, Command, Export, Inspect};

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Build(arguments) => build(arguments),
        Command::Inspect(arguments) => inspect(&arguments),
        Command::Export(arguments) if arguments.is_mesh() => export_mesh(&arguments),
        Command::Export(arguments) => export_texture(&arguments),
    };
    result.unwrap_or_else(|error| {
        tell("error", &format!("{error:#}"));
        ExitCode::FAILURE
    })
}

fn tell(severity: &str, message: &str) {
    eprintln!("{severity}: {}", printable(message));
}

fn build(arguments: Build) -> Result<ExitCode> {
    let mut options = BuildOptions::new(arguments.inputs, arguments.output, arguments.cache);
    options.jobs = arguments.jobs;
    options.settings = arguments.settings;
    options.strict = arguments.strict;

    // A panic on a worker is reported as its step's failure, with the file's name.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if rayon::current_thread_index().is_none() {
            usual(panic);
        }
    }));

    // The bar draws only when stderr is a terminal.
    let style = ProgressStyle::with_template("{elapsed:>4} [{bar:30}] {pos}/{len} {wide_msg}")?.progress_chars("=> ");
    let bar = ProgressBar::new(0).with_style(style);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    let report = cookhouse_cook::build(&options, |progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(printable(progress.step));
    });
    bar.finish_and_clear();
    let report = report?;

    report.warnings.iter().for_each(|warning| tell("warning", warning));
    report.failed.iter().for_each(|failure| tell("error", failure));
    if arguments.json {
        writeln!(stdout(), "{}", serde_json::to_string_pretty(&report)?)?;
    } else if report.failed.is_empty() {
        writeln!(stdout(), "{}: {} cooked, {} cached", options.output.display(), report.cooked, report.cached)?;
    }
    Ok(if report.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn inspect(arguments: &Inspect) -> Result<ExitCode> {
    let summary = cookhouse_cook::inspect(&open_pack(&arguments.pack)?)?;
    if arguments.json {
        writeln!(stdout(), "{}", serde_json::to_string_pretty(&summary)?)?;
    } else {
        write!(stdout(), "{summary}")?;
    }
    Ok(ExitCode::SUCCESS)
}

fn export_texture(arguments: &Export) -> Result<ExitCode> {
    let pack = open_pack(&arguments.pack)?;
    let name = cookhouse_cook::export_texture(&pack, &arguments.output, arguments.texture.as_deref())?;
    writeln!(stdout(), "{}: {name:?}", arguments.output.display())?;
    Ok(ExitCode::SUCCESS)
}

fn export_mesh(arguments: &Export) -> Result<ExitCode> {
    let detail = match (arguments.triangles, arguments.error, arguments.eye) {
        (Some(most), ..) => Detail::Triangles(most),
        (None, Some(error), Some(eye)) => Detail::Within(Tolerance::from_eye(eye.into(), error)),
        (None, Some(error), None) => Detail::Within(Tolerance::uniform(error)),
        (None, None, _) => Detail::Within(Tolerance::FULL),
    };
    let (pack, moment) = (open_pack(&arguments.pack)?, Moment { clip: arguments.clip.clone(), time: arguments.time });
    let triangles = cookhouse_cook::export_posed_mesh(&pack, &arguments.output, detail, &moment)?.triangles;
    if moment.time.is_some() && pack.manifest().clips.is_empty() {
        tell("warning", &format!("{}: there is no clip, so --time changes nothing", arguments.pack.display()));
    }
    if arguments.triangles.is_some_and(|most| triangles > most) {
        tell("warning", &format!("{}: the coarsest cut has {triangles} triangles", arguments.pack.display()));
    }
    writeln!(stdout(), "{}: {triangles} triangles", arguments.output.display())?;
    Ok(ExitCode::SUCCESS)
}
