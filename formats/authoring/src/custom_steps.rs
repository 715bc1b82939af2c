//! The `[[step]]` entries of a project file, which pass sources through a studio's own programs.

use std::time::Duration;

use cookhouse_settings::toml_file::{Lines, TextError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::reference::Reference;
use crate::spanned::Spanned;

const DEFAULT_TIMEOUT_SECONDS: f64 = 600.0;
const MAX_TIMEOUT_SECONDS: f64 = 86_400.0;

/// A checked `[[step]]`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeclaredStep {
    /// A path or a glob of the sources that it converts.
    pub path: Reference,
    /// The name of the program, or of the registered step.
    pub name: String,
    /// Whether it names a step that is linked into the cook, and not a program.
    pub is_registered: bool,
    /// The arguments after the name. A program's may contain `{input}` and `{output}`.
    pub arguments: Vec<String>,
    /// Further files that the result depends on, from the project file's folder.
    pub inputs: Vec<String>,
    /// The extension of the output's format, in lower case, if it differs from the source's.
    pub output: Option<String>,
    /// How long a program may run.
    pub timeout: Duration,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StepTable {
    /// A path or a glob below the project file's folder.
    path: Spanned<String>,
    /// A program and its arguments, in which `{input}` and `{output}` stand for the two files.
    command: Option<Vec<String>>,
    /// In place of `command`, the name of a step that is linked into the cook, and its arguments.
    registered: Option<Vec<String>>,
    /// Further files that the result depends on, such as a script.
    #[serde(default)]
    inputs: Vec<String>,
    /// The extension of the output's format, such as "glb". The default is the source's.
    output: Option<String>,
    /// The seconds after which the program is stopped. The default is 600.
    timeout: Option<f64>,
}

pub(crate) fn check(table: &Spanned<StepTable>, lines: &Lines) -> Result<DeclaredStep, TextError> {
    let error = |why: &str| lines.error(&table.span(), why);
    let entry = table.get_ref();
    let ((Some(words), None) | (None, Some(words))) = (&entry.command, &entry.registered) else {
        return Err(error("a step needs either `command` or `registered`"));
    };
    let (name, arguments) = words
        .split_first()
        .ok_or_else(|| error("the step names nothing to run"))?;
    if entry.command.is_some()
        && !arguments
            .iter()
            .any(|argument| argument.contains("{output}"))
    {
        return Err(error(
            "no argument of `command` has `{output}`, the file that it must write",
        ));
    }
    let output = entry
        .output
        .as_ref()
        .map(|extension| extension.trim_start_matches('.').to_ascii_lowercase());
    let is_extension = |text: &String| {
        !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric())
    };
    if !output.as_ref().is_none_or(is_extension) {
        return Err(error("`output` must be an extension, such as \"glb\""));
    }
    let seconds = entry.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    if !(seconds > 0.0 && seconds <= MAX_TIMEOUT_SECONDS) {
        return Err(error(
            "`timeout` must be above 0, and at most 86400 seconds",
        ));
    }
    Ok(DeclaredStep {
        path: Reference::new(&entry.path, lines),
        name: name.clone(),
        is_registered: entry.registered.is_some(),
        arguments: arguments.to_vec(),
        inputs: entry.inputs.clone(),
        output,
        timeout: Duration::from_secs_f64(seconds),
    })
}
