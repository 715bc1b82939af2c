//! The `cook` program. Results go to stdout, progress and errors to stderr.

mod arguments;
mod building;
mod console;
mod exporting;
mod man;
mod packs;
mod patching;
mod values;

use std::io::{ErrorKind, Write, stdout};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use cookhouse_authoring::schema;
use cookhouse_cook::upkeep;
use cookhouse_formats::pack::OpenOptions;
use cookhouse_formats::text::printable;

use arguments::{Cache, CacheCommand, Command, Diff, Generate, Inspect, Why};
use building::Mode;
use console::{exit_code, print_diagnostic, print_json, print_list, print_result};

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::New { folder } => new_project(&folder),
        Command::Play(arguments) => building::play(arguments),
        Command::Schema { kind } => print_schema(&kind),
        Command::Completions { shell } => completions(shell),
        Command::Man { folder } => {
            man::write(Command::command(), &folder).map(|()| ExitCode::SUCCESS)
        }
        Command::Build(arguments) => building::run(arguments, Mode::Build),
        Command::Packs(arguments) => packs::run(arguments),
        Command::Explain(arguments) => building::run(arguments, Mode::Explain),
        Command::Watch(arguments) => building::run(arguments.into(), Mode::Watch),
        Command::Inspect(arguments) => inspect(&arguments),
        Command::Why(arguments) => why(&arguments),
        Command::Export(arguments) => exporting::run(&arguments),
        Command::Generate(arguments) => generate(&arguments),
        Command::Diff(arguments) => diff(&arguments),
        Command::Patch(arguments) => patching::patch(&arguments),
        Command::Apply(arguments) => patching::apply(&arguments),
        Command::Cache(arguments) => cache(arguments),
        Command::Work { input, output } => {
            cookhouse_cook::work(&input, &output).map(ExitCode::from)
        }
    };
    result.unwrap_or_else(|error| {
        // A broken pipe only means that a reader such as `head` has seen enough.
        let is_broken_pipe = error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe);
        if !is_broken_pipe {
            print_diagnostic("error", &format!("{error:#}"));
        }
        ExitCode::FAILURE
    })
}

fn print_schema(kind: &str) -> Result<ExitCode> {
    if kind == "scene" {
        print_json(&schema::scene())?;
    } else {
        print_json(&schema::project())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn new_project(folder: &Path) -> Result<ExitCode> {
    let scene = cookhouse_cook::new_project(folder)?;
    writeln!(
        stdout(),
        "{}",
        printable(&format!("To see it: cook play {}", scene.display()))
    )?;
    Ok(ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut text = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "cook", &mut text);
    stdout().write_all(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn inspect(arguments: &Inspect) -> Result<ExitCode> {
    let mut options = OpenOptions::default();
    options.mounts.clone_from(&arguments.mounts);
    options.scene.clone_from(&arguments.scene);
    let summary = cookhouse_cook::inspect_file(&arguments.pack, &options)?;
    for warning in &summary.warnings {
        print_diagnostic("warning", warning);
    }
    print_result(&summary, arguments.json)?;
    Ok(ExitCode::SUCCESS)
}

fn why(arguments: &Why) -> Result<ExitCode> {
    let library = cookhouse_cook::open_library(&arguments.pack, &arguments.mounts)?;
    let report = cookhouse_cook::why(&library, &arguments.name)?;
    print_result(&report, arguments.json)?;
    Ok(ExitCode::SUCCESS)
}

fn diff(arguments: &Diff) -> Result<ExitCode> {
    let diff = cookhouse_cook::diff(&arguments.old, &arguments.new)?;
    print_result(&diff, arguments.json)?;
    Ok(exit_code(
        !arguments.exit_code || diff.differences.is_empty(),
    ))
}

fn cache(arguments: Cache) -> Result<ExitCode> {
    let Cache {
        command,
        cache,
        json,
    } = arguments;
    match command {
        CacheCommand::Stats => print_result(&upkeep::stats(&cache)?, json)?,
        CacheCommand::Ls => print_list(&upkeep::list(&cache)?, json)?,
        CacheCommand::Show { name } => print_list(&upkeep::show(&cache, &name)?, json)?,
        CacheCommand::Verify { repair } => {
            let report = upkeep::verify(&cache, repair)?;
            print_result(&report, json)?;
            let is_intact = report.damaged.iter().all(|file| file.repaired);
            return Ok(exit_code(is_intact));
        }
        CacheCommand::Gc {
            max_size,
            max_age,
            dry_run,
        } => {
            let mut options = upkeep::CollectOptions::default();
            options.max_bytes = max_size;
            options.max_age = max_age;
            options.dry_run = dry_run;
            print_result(&upkeep::collect(&cache, &options)?, json)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn generate(arguments: &Generate) -> Result<ExitCode> {
    let written = cookhouse_cook::generate(
        &arguments.kind,
        arguments.seed,
        arguments.size,
        &arguments.output,
    )?;
    for path in written {
        writeln!(stdout(), "{}", path.display())?;
    }
    Ok(ExitCode::SUCCESS)
}
