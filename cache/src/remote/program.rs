//! A program, packed to run on any worker of this system and architecture.

use std::io;
use std::path::Path;

/// The name of the program among its files.
const NAME: &str = "program";

pub(super) struct Program {
    /// By name. They all lie in one folder.
    pub(super) files: Vec<(String, Vec<u8>)>,
    /// What starts it from that folder.
    pub(super) command: Vec<String>,
}

impl Program {
    /// On Linux its loader and shared libraries go along. A worker then needs nothing installed, and its own
    /// C library cannot change a result.
    pub(super) fn pack(path: &Path) -> io::Result<Self> {
        let mut program = Self {
            files: vec![(NAME.into(), std::fs::read(path)?)],
            command: vec![format!("./{NAME}")],
        };
        if !cfg!(all(target_os = "linux", target_env = "gnu")) {
            return Ok(program);
        }
        // With this variable the loader lists what it would load, as `NAME => PATH (ADDRESS)`, and itself
        // as `PATH (ADDRESS)`.
        let listing = std::process::Command::new(path)
            .env("LD_TRACE_LOADED_OBJECTS", "1")
            .env_remove("LD_PRELOAD")
            .output()?;
        for line in String::from_utf8_lossy(&listing.stdout)
            .lines()
            .filter_map(|line| Some(line.trim().rsplit_once(" (0x")?.0))
        {
            let (name, path) = line.split_once(" => ").unwrap_or((line, line));
            if !path.starts_with('/') {
                continue;
            }
            if name.starts_with('/') {
                program
                    .command
                    .splice(..0, ["./loader", "--library-path", "."].map(String::from));
            }
            program.files.push((
                if name.starts_with('/') {
                    "loader"
                } else {
                    name
                }
                .into(),
                std::fs::read(path)?,
            ));
        }
        Ok(program)
    }
}
