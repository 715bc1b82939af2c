//! Printing and exit codes, shared by all commands.

use std::fmt::Display;
use std::io::{BufWriter, Write, stdout};
use std::process::ExitCode;

use anyhow::Result;
use cookhouse_formats::text::printable;
use serde::Serialize;

/// Prints a warning or an error to stderr.
pub(crate) fn print_diagnostic(severity: &str, message: &str) {
    eprintln!("{severity}: {}", printable(message));
}

pub(crate) fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    writeln!(stdout(), "{}", serde_json::to_string_pretty(value)?)?;
    Ok(())
}

/// Prints a command's result as JSON or as text.
pub(crate) fn print_result(result: &(impl Serialize + Display), json: bool) -> Result<()> {
    if json {
        return print_json(result);
    }
    print_text(std::slice::from_ref(result))
}

/// Prints a list as a JSON array, or its items one after another as text.
pub(crate) fn print_list(items: &[impl Serialize + Display], json: bool) -> Result<()> {
    if json {
        return print_json(&items);
    }
    print_text(items)
}

fn print_text(items: &[impl Display]) -> Result<()> {
    let mut out = BufWriter::new(stdout());
    for item in items {
        write!(out, "{item}")?;
    }
    out.flush()?;
    Ok(())
}
