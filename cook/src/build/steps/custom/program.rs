//! Runs a studio's program on one source, without a shell and within a time limit.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use cookhouse_importers::MAX_FILE_BYTES;

use crate::build::planning::Conversion;

/// A failure quotes this many of the last bytes that the program has printed.
const QUOTED_BYTES: i64 = 1000;

const MAX_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Finds a step's program. A name with a folder starts at the project file, and any other is looked
/// for on the search path.
pub(super) fn locate(conversion: &Conversion) -> Result<PathBuf> {
    let name = &conversion.step.name;
    which::which_in(name, std::env::var_os("PATH"), conversion.folder)
        .ok()
        .with_context(|| format!("there is no program `{name}`"))
}

/// Returns the file that the program has written.
pub(super) fn run(conversion: &Conversion) -> Result<Vec<u8>> {
    let name = &conversion.step.name;
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join(conversion.output_name());
    // The leading dot keeps a name that starts with a dash from being read as an option.
    let input = Path::new(".").join(&conversion.relative_path);
    let log = tempfile::tempfile()?;

    let mut command = Command::new(locate(conversion)?);
    command
        .args(
            conversion
                .step
                .arguments
                .iter()
                .map(|argument| fill_in(argument, &input, &output)),
        )
        .current_dir(conversion.folder)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?);
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot start `{name}`"))?;

    let timeout = conversion.step.timeout;
    match wait_at_most(&mut child, timeout)? {
        Some(status) if status.success() => {}
        Some(status) => bail!("`{name}` failed with {status}: {}", end_of(log)?),
        None => bail!(
            "`{name}` was stopped after its `timeout` of {} s: {}",
            timeout.as_secs_f64(),
            end_of(log)?
        ),
    }
    let written = output
        .metadata()
        .ok()
        .with_context(|| format!("`{name}` did not write its `{{output}}`"))?;
    ensure!(
        written.len() <= MAX_FILE_BYTES,
        "`{name}` wrote more than {} GiB",
        MAX_FILE_BYTES >> 30
    );
    Ok(std::fs::read(output)?)
}

/// The last of what a program has printed.
fn end_of(mut log: File) -> Result<String> {
    if log.seek(SeekFrom::End(-QUOTED_BYTES)).is_err() {
        log.rewind()?;
    }
    let mut printed = Vec::new();
    log.take(QUOTED_BYTES as u64).read_to_end(&mut printed)?;
    Ok(String::from_utf8_lossy(&printed).trim().into())
}

/// Replaces `{input}` and `{output}`. A file's name is not searched for them again.
fn fill_in(argument: &str, input: &Path, output: &Path) -> OsString {
    let mut filled = OsString::new();
    for (index, between_inputs) in argument.split("{input}").enumerate() {
        if index > 0 {
            filled.push(input);
        }
        for (index, text) in between_inputs.split("{output}").enumerate() {
            if index > 0 {
                filled.push(output);
            }
            filled.push(text);
        }
    }
    filled
}

/// Returns `None` if the program had to be stopped.
fn wait_at_most(child: &mut Child, timeout: Duration) -> Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < timeout {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        // A quick program is noticed at once, and a slow one is not polled needlessly.
        std::thread::sleep((start.elapsed() / 8).min(MAX_POLL_INTERVAL));
    }
    #[cfg(target_os = "linux")]
    kill_with_descendants(child.id());
    child.kill()?;
    child.wait()?;
    Ok(None)
}

/// A program stays in the cook's process group, so that an interrupt from the terminal ends it too.
/// What it has started is therefore found by its parent.
#[cfg(target_os = "linux")]
fn kill_with_descendants(ancestor: u32) {
    let process_and_parent = |entry: std::fs::DirEntry| {
        let process: u32 = entry.file_name().to_str()?.parse().ok()?;
        let status = std::fs::read_to_string(entry.path().join("status")).ok()?;
        let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
        Some((process, parent.trim().parse::<u32>().ok()?))
    };
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut processes: Vec<(u32, u32)> = entries.filter_map(process_and_parent).collect();
    let mut pending = vec![ancestor];
    while let Some(current) = pending.pop() {
        let children = processes.extract_if(.., |&mut (_, parent)| parent == current);
        pending.extend(children.map(|(child, _)| child));
        // SAFETY: the call takes no pointer.
        unsafe { libc::kill(current as libc::pid_t, libc::SIGKILL) };
    }
}
