//! The `cook` program. Results go to stdout, progress and errors to stderr.

mod arguments;
mod building;
mod man;

use std::fmt::Display;
use std::io::{BufWriter, Write, stdout};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use cookhouse_cook::{Detail, FieldReport, Moment, open_pack, upkeep};
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::schema;
use cookhouse_formats::text::printable;
use serde::Serialize;

use arguments::{Cache, CacheCommand, Command, Diff, Export, Generate, Inspect};
use building::Mode;

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::New { folder } => new(&folder),
        Command::Play(arguments) => building::play(arguments),
        Command::Schema { kind } if kind == "scene" => print(true, &schema::scene(), [""]),
        Command::Schema { .. } => print(true, &schema::project(), [""]),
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
        Command::Cache(arguments) => cache(arguments),
        Command::Work { input, output } => {
            cookhouse_cook::work(&input, &output).map(ExitCode::from)
        }
    };
    result.unwrap_or_else(|error| {
        // A reader such as `head` has seen enough.
        if error
            .downcast_ref::<std::io::Error>()
            .is_none_or(|cause| cause.kind() != std::io::ErrorKind::BrokenPipe)
        {
            tell("error", &format!("{error:#}"));
        }
        ExitCode::FAILURE
    })
}

fn tell(severity: &str, message: &str) {
    eprintln!("{severity}: {}", printable(message));
}

fn status(done: bool) -> ExitCode {
    if done {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// Prints `whole` as JSON, or else each of `parts` as text.
fn print<T: Display>(
    json: bool,
    whole: &impl Serialize,
    parts: impl IntoIterator<Item = T>,
) -> Result<ExitCode> {
    let mut out = BufWriter::new(stdout());
    match json {
        true => writeln!(out, "{}", serde_json::to_string_pretty(whole)?)?,
        false => parts
            .into_iter()
            .try_for_each(|part| write!(out, "{part}"))?,
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn new(folder: &Path) -> Result<ExitCode> {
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
    Ok(stdout().write_all(&text).map(|()| ExitCode::SUCCESS)?)
}

fn inspect(arguments: &Inspect) -> Result<ExitCode> {
    let summary = cookhouse_cook::inspect(&open_pack(&arguments.pack)?)?;
    print(arguments.json, &summary, [&summary])
}

fn diff(arguments: &Diff) -> Result<ExitCode> {
    let diff = cookhouse_cook::diff(&open_pack(&arguments.old)?, &open_pack(&arguments.new)?)?;
    print(arguments.json, &diff, [&diff])
        .map(|_| status(!arguments.exit_code || diff.differences.is_empty()))
}

fn cache(
    Cache {
        command,
        cache,
        json,
    }: Cache,
) -> Result<ExitCode> {
    match command {
        CacheCommand::Stats => {
            upkeep::stats(&cache).and_then(|stats| print(json, &stats, [&stats]))
        }
        CacheCommand::Ls => upkeep::list(&cache).and_then(|steps| print(json, &steps, &steps)),
        CacheCommand::Show { name } => {
            upkeep::show(&cache, &name).and_then(|steps| print(json, &steps, &steps))
        }
        CacheCommand::Verify { repair } => {
            let found = upkeep::verify(&cache, repair)?;
            print(json, &found, [&found])
                .map(|_| status(found.damaged.iter().all(|damage| damage.repaired)))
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
            upkeep::collect(&cache, &options).and_then(|done| print(json, &done, [&done]))
        }
    }
}

fn generate(
    Generate {
        kind,
        output,
        seed,
        size,
    }: &Generate,
) -> Result<ExitCode> {
    for path in cookhouse_cook::generate(kind, *seed, *size, output)?.iter() {
        writeln!(stdout(), "{}", path.display())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn export_field(pack: &Path, output: &Path, field: &str) -> Result<ExitCode> {
    let FieldReport {
        size: [columns, rows],
        range: [least, most],
        ..
    } = cookhouse_cook::export_field(&open_pack(pack)?, output, field)?;
    writeln!(
        stdout(),
        "{}: {columns}x{rows}, from {least} to {most}",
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
        (Some(most), ..) => Detail::Triangles(most),
        (None, Some(error), Some(eye)) => Detail::Within(Tolerance::from_eye(eye.into(), error)),
        (None, Some(error), None) => Detail::Within(Tolerance::uniform(error)),
        (None, None, _) => Detail::Within(Tolerance::FULL),
    };
    let pack = open_pack(&arguments.pack)?;
    let moment = Moment {
        clip: arguments.clip.clone(),
        time: arguments.time,
    };
    let triangles =
        cookhouse_cook::export_posed_mesh(&pack, &arguments.output, detail, &moment)?.triangles;
    if pack.manifest().scene.terrain.is_some() {
        tell(
            "warning",
            &format!(
                "{}: a mesh export leaves out the terrain and its props; --field writes its heights",
                arguments.pack.display()
            ),
        );
    }
    if moment.time.is_some() && pack.manifest().clips.is_empty() {
        tell(
            "warning",
            &format!(
                "{}: there is no clip, so --time changes nothing",
                arguments.pack.display()
            ),
        );
    }
    if arguments.triangles.is_some_and(|most| triangles > most) {
        tell(
            "warning",
            &format!(
                "{}: the coarsest cut has {triangles} triangles",
                arguments.pack.display()
            ),
        );
    }
    writeln!(
        stdout(),
        "{}: {triangles} triangles",
        arguments.output.display()
    )?;
    Ok(ExitCode::SUCCESS)
}
