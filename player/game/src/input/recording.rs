//! Recorded input: a text with a line for each change, by the step that it falls in.
//! `docs/reference/formats/saves.md` describes the format.

use std::collections::VecDeque;
use std::fmt::Write;

use cookhouse_formats::game::Actions;
use cookhouse_formats::text::unknown_name;
use cookhouse_settings::{PlayerSettings, Settings};

use super::step_input::{Command, StepInput};

const HEADER: &str = "cookhouse input";
const VERSION: u32 = 1;

pub(crate) struct Recorder {
    text: String,
    step: u64,
}

impl Recorder {
    /// `step` is the number of the game's next step.
    pub(crate) fn new(step: u64, steps_per_second: u32) -> Self {
        Self {
            text: format!(
                "{HEADER} {VERSION}\n{step} !set physics.steps_per_second {steps_per_second}\n"
            ),
            step,
        }
    }

    pub(crate) fn record_step(&mut self, input: &StepInput) {
        for (name, value) in &input.actions {
            self.write_line(format_args!("{name} {value}"));
        }
        for command in &input.commands {
            match command {
                Command::Press(name) => self.write_line(format_args!("!press {name}")),
                Command::Set(key, value) => self.write_line(format_args!("!set {key} {value}")),
            }
        }
        self.step += 1;
    }

    fn write_line(&mut self, line: std::fmt::Arguments) {
        writeln!(self.text, "{} {line}", self.step).expect("a string takes any text");
    }

    pub(crate) fn text(&self) -> String {
        format!("{}{} !end\n", self.text, self.step)
    }
}

pub(crate) struct Replay {
    inputs: VecDeque<(u64, StepInput)>,
    step: u64,
    end: u64,
}

/// Trims a line and removes its comment. A `#` starts a comment only at the start of a word.
fn without_comment(line: &str) -> &str {
    for (index, _) in line.match_indices('#') {
        let before = &line[..index];
        if before.is_empty() || before.ends_with(char::is_whitespace) {
            return before.trim();
        }
    }
    line.trim()
}

impl Replay {
    /// `step` is the number of the game's next step. Earlier lines are skipped, as they have
    /// happened already.
    pub(crate) fn parse(text: &str, actions: &Actions, step: u64) -> Result<Self, String> {
        let lines = (1..).zip(text.lines().map(without_comment));
        let mut lines = lines.filter(|(_, line)| !line.is_empty());
        let version = lines
            .next()
            .and_then(|(_, line)| line.strip_prefix(HEADER)?.trim().parse().ok());
        match version {
            Some(VERSION) => {}
            Some(version) => {
                return Err(format!(
                    "it is version {version}, and this release reads version {VERSION}"
                ));
            }
            None => {
                return Err(format!(
                    "it is no recording: the first line is not `{HEADER} {VERSION}`"
                ));
            }
        }
        let mut replay = Self {
            inputs: VecDeque::new(),
            step,
            end: 0,
        };
        let mut has_ended = false;
        for (number, line) in lines {
            if has_ended {
                return Err(format!("line {number}: it comes after `!end`"));
            }
            has_ended = line.split_whitespace().nth(1) == Some("!end");
            replay
                .add(line, actions)
                .map_err(|error| format!("line {number}: {error}"))?;
        }
        replay.inputs.retain(|&(number, _)| number >= step);
        Ok(replay)
    }

    fn add(&mut self, line: &str, actions: &Actions) -> Result<(), String> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let step: u64 = words[0]
            .parse()
            .ok()
            .filter(|&step| step < 1 << 40)
            .ok_or("it does not start with the number of a step")?;
        match self.inputs.back() {
            Some(&(last, _)) if last > step => return Err("the steps run backwards".into()),
            Some(&(last, _)) if last == step => {}
            _ => self.inputs.push_back((step, StepInput::default())),
        }
        let (_, input) = self.inputs.back_mut().expect("there is one by now");
        // The recording includes this line's step, unless the line is `!end`, which gives the first
        // step after it.
        self.end = step + u64::from(words[1..] != ["!end"]);
        match words[1..] {
            ["!end"] => {}
            ["!press", name] => input.commands.push(Command::Press(name.into())),
            ["!set", key, ref value @ ..] => {
                PlayerSettings::default()
                    .set(key, &value.join(" "))
                    .map_err(|error| error.to_string())?;
                input
                    .commands
                    .push(Command::Set(key.into(), value.join(" ")));
            }
            [name, value] if actions.contains_key(name) => {
                let value = value.parse().ok().filter(|value: &f32| value.abs() <= 1e6);
                input.actions.insert(
                    name.into(),
                    value.ok_or("an action's value is a number within ±1,000,000")?,
                );
            }
            [name, _] => {
                return Err(unknown_name(
                    "action",
                    name,
                    actions.keys().map(String::as_str),
                ));
            }
            _ => {
                return Err(
                    "expected an action and its value, `!press NAME`, `!set KEY VALUE` or `!end`"
                        .into(),
                );
            }
        }
        Ok(())
    }

    /// The number of steps that are left to replay.
    pub(crate) fn remaining_steps(&self) -> u64 {
        self.end.saturating_sub(self.step)
    }

    pub(crate) fn next(&mut self) -> StepInput {
        self.step += 1;
        self.inputs
            .pop_front_if(|(number, _)| *number < self.step)
            .map(|(_, input)| input)
            .unwrap_or_default()
    }
}
