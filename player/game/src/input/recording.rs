//! Recorded input: a text with a line for each change, by the step that it falls in. `docs/input.md` has the form.

use std::collections::VecDeque;
use std::fmt::Write;

use cookhouse_formats::game::{Actions, unknown};
use cookhouse_formats::settings::{PlayerSettings, Settings};

use super::{Command, Turn};

const HEAD: &str = "cookhouse input";
const VERSION: u32 = 1;

pub(crate) struct Recorder {
    text: String,
    step: u64,
}

impl Recorder {
    /// `step` is the game's next.
    pub(crate) fn new(step: u64, steps_per_second: u32) -> Self {
        Self {
            text: format!(
                "{HEAD} {VERSION}\n{step} !set physics.steps_per_second {steps_per_second}\n"
            ),
            step,
        }
    }

    pub(crate) fn note(&mut self, Turn { actions, commands }: &Turn) {
        let commands = commands.iter().map(|command| match command {
            Command::Press(name) => format!("!press {name}"),
            Command::Set(key, value) => format!("!set {key} {value}"),
        });
        for line in actions
            .iter()
            .map(|(name, value)| format!("{name} {value}"))
            .chain(commands)
        {
            writeln!(self.text, "{} {line}", self.step).expect("a string takes any text");
        }
        self.step += 1;
    }

    pub(crate) fn text(&self) -> String {
        format!("{}{} !end\n", self.text, self.step)
    }
}

pub(crate) struct Replay {
    turns: VecDeque<(u64, Turn)>,
    step: u64,
    end: u64,
}

/// A comment starts with a word.
fn without_comment(line: &str) -> &str {
    let starts_word = |&at: &usize| {
        line[..at]
            .chars()
            .next_back()
            .is_none_or(char::is_whitespace)
    };
    line[..line
        .match_indices('#')
        .map(|own| own.0)
        .find(starts_word)
        .unwrap_or(line.len())]
        .trim()
}

impl Replay {
    /// `step` is the game's next. What comes before it has happened already.
    pub(crate) fn parse(text: &str, actions: &Actions, step: u64) -> Result<Self, String> {
        let lines = (1..).zip(text.lines().map(without_comment));
        let mut lines = lines.filter(|(_, line)| !line.is_empty());
        match lines
            .next()
            .and_then(|(_, line)| line.strip_prefix(HEAD)?.trim().parse().ok())
        {
            Some(VERSION) => {}
            Some(version) => {
                return Err(format!(
                    "it is version {version}, and this release reads version {VERSION}"
                ));
            }
            None => {
                return Err(format!(
                    "it is no recording: the first line is not `{HEAD} {VERSION}`"
                ));
            }
        }
        let mut replay = Self {
            turns: VecDeque::new(),
            step,
            end: 0,
        };
        let mut has_ended = false;
        for (number, line) in lines {
            if std::mem::replace(
                &mut has_ended,
                line.split_whitespace().nth(1) == Some("!end"),
            ) {
                return Err(format!("line {number}: it comes after `!end`"));
            }
            replay
                .add(line, actions)
                .map_err(|why| format!("line {number}: {why}"))?;
        }
        replay.turns.retain(|&(own, _)| own >= step);
        Ok(replay)
    }

    fn add(&mut self, line: &str, actions: &Actions) -> Result<(), String> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let step: u64 = words[0]
            .parse()
            .ok()
            .filter(|&step| step < 1 << 40)
            .ok_or("it does not start with the number of a step")?;
        match self.turns.back() {
            Some(&(last, _)) if last > step => return Err("the steps run backwards".into()),
            Some(&(last, _)) if last == step => {}
            _ => self.turns.push_back((step, Turn::default())),
        }
        let (_, turn) = self.turns.back_mut().expect("there is one by now");
        self.end = step + u64::from(words[1..] != ["!end"]);
        match words[1..] {
            ["!end"] => {}
            ["!press", name] => turn.commands.push(Command::Press(name.into())),
            ["!set", key, ref value @ ..] => {
                PlayerSettings::default()
                    .set(key, &value.join(" "))
                    .map_err(|why| why.to_string())?;
                turn.commands
                    .push(Command::Set(key.into(), value.join(" ")));
            }
            [name, value] if actions.contains_key(name) => {
                let value = value.parse().ok().filter(|value: &f32| value.abs() <= 1e6);
                turn.actions.insert(
                    name.into(),
                    value.ok_or("an action's value is a number within ±1,000,000")?,
                );
            }
            [name, _] => return Err(unknown("action", name, actions.keys().map(String::as_str))),
            _ => {
                return Err(
                    "expected an action and its value, `!press NAME`, `!set KEY VALUE` or `!end`"
                        .into(),
                );
            }
        }
        Ok(())
    }

    /// The steps that it has yet to give.
    pub(crate) fn left(&self) -> u64 {
        self.end.saturating_sub(self.step)
    }

    pub(crate) fn next(&mut self) -> Turn {
        self.step += 1;
        self.turns
            .pop_front_if(|own| own.0 < self.step)
            .map(|(_, turn)| turn)
            .unwrap_or_default()
    }
}
