//! A program, packed to run on any worker that has this machine's operating system and
//! architecture.

use std::io;
use std::path::Path;

/// The file name that the executable has on a worker.
const NAME: &str = "program";

pub(super) struct Program {
    /// The name and the content of each file. They all go in one folder.
    pub(super) files: Vec<(String, Vec<u8>)>,
    /// The command line that starts the program from that folder.
    pub(super) command: Vec<String>,
}

impl Program {
    /// On Linux the dynamic loader and shared libraries are included, so a worker needs nothing
    /// installed, and its C library cannot change a result.
    pub(super) fn pack(path: &Path) -> io::Result<Self> {
        let mut program = Self {
            files: vec![(NAME.into(), std::fs::read(path)?)],
            command: vec![format!("./{NAME}")],
        };
        if !cfg!(all(target_os = "linux", target_env = "gnu")) {
            return Ok(program);
        }
        // With this variable the loader lists what it would load, as `NAME => PATH (ADDRESS)`, and
        // itself as `PATH (ADDRESS)`.
        let listing = std::process::Command::new(path)
            .env("LD_TRACE_LOADED_OBJECTS", "1")
            .env_remove("LD_PRELOAD")
            .output()?;
        for line in String::from_utf8_lossy(&listing.stdout).lines() {
            let Some((library, _address)) = line.trim().rsplit_once(" (0x") else {
                continue;
            };
            let (mut name, library_path) = library.split_once(" => ").unwrap_or((library, library));
            // The kernel's vDSO is listed too, but has no file.
            if !library_path.starts_with('/') {
                continue;
            }
            let is_loader = name.starts_with('/');
            if is_loader {
                name = "loader";
                let prefix = ["./loader", "--library-path", "."].map(String::from);
                program.command.splice(..0, prefix);
            }
            program
                .files
                .push((name.into(), std::fs::read(library_path)?));
        }
        Ok(program)
    }
}
