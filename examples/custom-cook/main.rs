//! A cook that also imports `.heights` files, and that has a step named `strip-comments`.
//!
//! Usage: `custom-cook FOLDER OUTPUT.pack`

mod heights;
mod strip_comments;

use std::path::PathBuf;
use std::process::ExitCode;

use cookhouse_cook::{BuildOptions, build};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = arguments.as_slice() else {
        return Err("usage: custom-cook FOLDER OUTPUT.pack".into());
    };
    let cache = output.with_extension("cache");
    let options = BuildOptions::new(vec![input.clone()], output.clone(), cache);
    let report = build(&options, |_| {})?;
    for message in report.warnings.iter().chain(&report.failed) {
        eprintln!("{message}");
    }
    println!("{} steps were cooked", report.cooked);
    Ok(if report.failed.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
