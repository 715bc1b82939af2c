//! The `cook` program. Results go to stdout, progress and errors to stderr.

mod arguments;
mod building;
mod console;
mod man;
mod patching;
mod values;

use std::io::{ErrorKind, Write, stdout};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use cookhouse_authoring::schema;
use cookhouse_cook::{Detail, FieldReport, PoseTime, open_pack, upkeep};
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::text::printable;

use arguments::{Cache, CacheCommand, Command, Diff, Export, Generate, Inspect};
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
        Command::Explain(arguments) => building::run(arguments, Mode::Explain),
        Command::Watch(arguments) => building::run(arguments, Mode::Watch),
        Command::Inspect(arguments) => inspect(&arguments),
        Command::Export(Export {
            pack,
            output,
            field: Some(field),
            ..
        }) => export_field(&pack, &output, &field),
        Command::Export(arguments) if arguments.is_mesh() => export_mesh(&arguments),
        Command::Export(arguments) => export_texture(&arguments),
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
    let summary = cookhouse_cook::inspect(&open_pack(&arguments.pack)?)?;
    print_result(&summary, arguments.json)?;
    Ok(ExitCode::SUCCESS)
}

fn diff(arguments: &Diff) -> Result<ExitCode> {
    let old = open_pack(&arguments.old)?;
    let new = open_pack(&arguments.new)?;
    let diff = cookhouse_cook::diff(&old, &new)?;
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

fn export_field(pack: &Path, output: &Path, field: &str) -> Result<ExitCode> {
    let FieldReport {
        size: [columns, rows],
        range: [min, max],
        ..
    } = cookhouse_cook::export_field(&open_pack(pack)?, output, field)?;
    writeln!(
        stdout(),
        "{}: {columns}x{rows}, from {min} to {max}",
        output.display()
    )?;
    Ok(ExitCode::SUCCESS)
}

fn export_texture(arguments: &Export) -> Result<ExitCode> {
    let pack = open_pack(&arguments.pack)?;
    let name =
        cookhouse_cook::export_texture(&pack, &arguments.output, arguments.texture.as_deref())?;
    writeln!(stdout(), "{}: {name:?}", arguments.output.display())?;
    Ok(ExitCode::SUCCESS)
}

fn export_mesh(arguments: &Export) -> Result<ExitCode> {
    let detail = match (arguments.triangles, arguments.error, arguments.eye) {
        (Some(max), ..) => Detail::Triangles(max),
        (None, Some(error), Some(eye)) => Detail::Within(Tolerance::from_eye(eye.into(), error)),
        (None, Some(error), None) => Detail::Within(Tolerance::uniform(error)),
        (None, None, _) => Detail::Within(Tolerance::FULL),
    };
    let pack = open_pack(&arguments.pack)?;
    let pose_time = PoseTime {
        clip: arguments.clip.clone(),
        time: arguments.time,
    };
    let triangles =
        cookhouse_cook::export_posed_mesh(&pack, &arguments.output, detail, &pose_time)?.triangles;
    let warn = |message: &str| {
        print_diagnostic(
            "warning",
            &format!("{}: {message}", arguments.pack.display()),
        )
    };
    if pack.manifest().scene.terrain.is_some() {
        warn("a mesh export leaves out the terrain and its props; --field writes its heights");
    }
    if pose_time.time.is_some() && pack.manifest().clips.is_empty() {
        warn("there is no clip, so --time changes nothing");
    }
    if arguments.triangles.is_some_and(|max| triangles > max) {
        warn(&format!("the coarsest cut has {triangles} triangles"));
    }
    writeln!(
        stdout(),
        "{}: {triangles} triangles",
        arguments.output.display()
    )?;
    Ok(ExitCode::SUCCESS)
}
