//! Checks a `[[graph]]`'s names, types and order, and turns it into steps.

mod schema;

pub(super) use schema::GraphTable;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use cookhouse_formats::text::unknown;
use cookhouse_settings::toml_file::{Lines, TextError};
use schema::{Input, Node};

use super::Reference;
use crate::graph::{GIVEN, Graph, Step};
use crate::spanned::Spanned;

const MOST_NODES: usize = 256;
const MOST_STEPS: usize = 2048;
const MOST_OCTAVES: u8 = 8;

/// A step's place, and how many numbers it makes.
type Value = (usize, usize);

/// A fault, and where it lies once a node has claimed it.
struct Fault(String, Option<Range<usize>>);

impl<T: Into<String>> From<T> for Fault {
    fn from(why: T) -> Self {
        Self(why.into(), None)
    }
}

struct Checker<'a> {
    nodes: &'a BTreeMap<Spanned<String>, Node>,
    lines: &'a Lines,
    steps: Vec<Step<Reference>>,
    done: HashMap<&'a str, Value>,
    /// The nodes that wait for the one in hand.
    waiting: Vec<&'a str>,
}

/// With its name.
pub(super) fn graph(
    table: &Spanned<GraphTable>,
    lines: &Lines,
) -> Result<(String, Graph<Reference>), TextError> {
    let GraphTable {
        name,
        surface,
        nodes,
        cutoff,
    } = table.get_ref();
    let check = || {
        let cutoff = cutoff.map(|own| own.0 as f32);
        if nodes.len() > MOST_NODES {
            return Err(format!("a graph has {MOST_NODES} nodes at most").into());
        } else if cutoff.is_some_and(|own| !(0.0..=1.0).contains(&own)) {
            return Err("`cutoff` is from 0 to 1".into());
        }
        let mut checker = Checker {
            nodes,
            lines,
            steps: Vec::new(),
            done: HashMap::new(),
            waiting: Vec::new(),
        };
        let mut outputs = BTreeMap::new();
        for (&output, input) in surface {
            let (key, width) = output.form();
            let fitted = checker
                .input(input.get_ref())
                .and_then(|value| fit(value, width));
            outputs.insert(
                output,
                fitted.map_err(|fault| fault.of(format!("`surface.{key}`"), input.span()))?,
            );
        }
        // What no output needs is checked too, and then left out.
        let needed = checker.steps.len();
        for name in nodes.keys() {
            checker.named(name.get_ref()).map(drop)?;
        }
        checker.steps.truncate(needed);
        Ok((
            name.clone(),
            Graph {
                steps: checker.steps,
                outputs,
                cutoff,
            },
        ))
    };
    check().map_err(|Fault(why, span)| {
        lines.error(
            &span.unwrap_or(table.span()),
            format!("in the graph `{name}`, {why}"),
        )
    })
}

impl Fault {
    fn of(self, owner: String, span: Range<usize>) -> Self {
        if self.1.is_some() {
            self
        } else {
            Self(format!("{owner}: {}", self.0), Some(span))
        }
    }
}

/// A single number fits anywhere.
fn fit((step, own): Value, width: usize) -> Result<usize, Fault> {
    let pick = &"xyzw"[..width];
    match own {
        _ if own == width || own == 1 => Ok(step),
        _ if own > width => Err(format!(
            "it takes {width} of its {own} numbers; pick them, as in `NAME.{pick}`"
        )
        .into()),
        _ => Err(format!("it takes {width} numbers, and is given {own}").into()),
    }
}

impl<'a> Checker<'a> {
    fn add(&mut self, step: Step<Reference>, width: usize) -> Result<Value, Fault> {
        let known = self.steps.iter().position(|own| *own == step);
        self.steps.extend(known.is_none().then_some(step));
        let too_many = || format!("a graph has {MOST_STEPS} steps at most").into();
        (self.steps.len() <= MOST_STEPS)
            .then(|| (known.unwrap_or(self.steps.len() - 1), width))
            .ok_or_else(too_many)
    }

    fn number(&mut self, number: f64) -> Result<Value, Fault> {
        self.add(Step::Constant([number as f32; 4]), 1)
    }

    fn lanes(&mut self, lanes: &[(usize, u8)]) -> Result<Value, Fault> {
        if !(1..=4).contains(&lanes.len()) {
            return Err(format!("a value has 1 to 4 numbers, and this one {}", lanes.len()).into());
        }
        self.add(
            Step::Lanes(std::array::from_fn(|lane| lanes[lane.min(lanes.len() - 1)])),
            lanes.len(),
        )
    }

    fn input(&mut self, input: &'a Input) -> Result<Value, Fault> {
        match input {
            Input::Number(number) => self.number(number.0),
            Input::List(parts) => {
                let parts = self.inputs(parts.iter().take(5))?;
                self.lanes(&Vec::from_iter(parts.into_iter().flat_map(
                    |(step, width)| (0..width as u8).map(move |lane| (step, lane)),
                )))
            }
            Input::Name(text) => {
                let Some((name, picks)) = text.split_once('.') else {
                    return self.named(text);
                };
                let (step, width) = self.named(name)?;
                let lane = |pick| {
                    ["xyzw", "rgba"]
                        .iter()
                        .find_map(|all| all[..width].find(pick))
                        .map(|lane| (step, lane as u8))
                };
                let lanes: Option<Vec<_>> = picks.chars().map(lane).collect();
                self.lanes(&lanes.ok_or_else(|| {
                    format!(
                        "`{name}` has only `{}`, and not `{picks}`",
                        &"xyzw"[..width]
                    )
                })?)
            }
        }
    }

    fn inputs(&mut self, inputs: impl IntoIterator<Item = &'a Input>) -> Result<Vec<Value>, Fault> {
        inputs.into_iter().map(|input| self.input(input)).collect()
    }

    fn named(&mut self, name: &'a str) -> Result<Value, Fault> {
        let given = GIVEN.into_iter().find(|own| own.0 == name);
        let Some((key, node)) = self.nodes.get_key_value(name) else {
            let names = self
                .nodes
                .keys()
                .map(|own| own.get_ref().as_str())
                .chain(GIVEN.map(|own| own.0));
            let (name, width) = given.ok_or_else(|| unknown("node", name, names))?;
            return self.add(Step::Given(name), width);
        };
        let value = match (
            self.done.get(name),
            self.waiting.iter().position(|own| *own == name),
        ) {
            (Some(&value), _) => return Ok(value),
            _ if given.is_some() || name.contains('.') => {
                Err("a node's name has no `.`, and is not one that every graph is given".into())
            }
            (_, Some(start)) => Err(format!(
                "it depends on itself: `{}`, `{name}`",
                self.waiting[start..].join("`, `")
            )
            .into()),
            _ => {
                self.waiting.push(name);
                self.node(node).inspect(|_| _ = self.waiting.pop())
            }
        };
        let value = value.map_err(|fault: Fault| fault.of(format!("node `{name}`"), key.span()))?;
        self.done.insert(name, value);
        Ok(value)
    }

    /// A function that works on each lane by itself.
    fn call(&mut self, function: &'static str, values: &[Value]) -> Result<Value, Fault> {
        let width = values.iter().map(|value| value.1).max().unwrap_or(1);
        if let Some((_, own)) = values.iter().find(|value| ![1, width].contains(&value.1)) {
            return Err(
                format!("it cannot join a value of {own} numbers with one of {width}").into(),
            );
        }
        self.add(
            Step::Call(function, values.iter().map(|value| value.0).collect()),
            width,
        )
    }

    fn exactly(&mut self, count: usize, inputs: &'a [Input]) -> Result<Vec<Value>, Fault> {
        if inputs.len() == count {
            self.inputs(inputs)
        } else {
            Err(format!("it takes {count} inputs, and has {}", inputs.len()).into())
        }
    }

    fn of_all(&mut self, function: &'static str, inputs: &'a [Input]) -> Result<Value, Fault> {
        let [first, rest @ ..] = &self.inputs(inputs)?[..] else {
            return Err("it has no input".into());
        };
        rest.iter()
            .try_fold(*first, |all, &next| self.call(function, &[all, next]))
    }

    /// The same value, with zeros in the lanes past its own.
    fn padded(&mut self, (step, width): Value) -> Result<usize, Fault> {
        let (mask, _) = self.add(
            Step::Constant(std::array::from_fn(|lane| f32::from(lane < width))),
            4,
        )?;
        Ok(self.add(Step::Call("keep", vec![step, mask]), 4)?.0)
    }

    fn dot(&mut self, a: Value, b: Value) -> Result<Value, Fault> {
        let product = self
            .call("multiply", &[a, b])
            .and_then(|product| self.padded(product))?;
        self.add(Step::Call("sum", vec![product]), 1)
    }

    fn texture(
        &mut self,
        map: &Spanned<String>,
        is_mask: bool,
        at: &'a Option<Input>,
    ) -> Result<Value, Fault> {
        let at = fit(
            if let Some(at) = at {
                self.input(at)
            } else {
                self.named("uv")
            }?,
            2,
        )?;
        self.add(
            Step::Texture(Reference::of(map, self.lines), is_mask, at),
            if is_mask { 1 } else { 4 },
        )
    }

    fn node(&mut self, node: &'a Node) -> Result<Value, Fault> {
        let (function, values) = match node {
            Node::Value(input) => return self.input(input),
            Node::Add(inputs) => return self.of_all("add", inputs),
            Node::Multiply(inputs) => return self.of_all("multiply", inputs),
            Node::Min(inputs) => return self.of_all("min", inputs),
            Node::Max(inputs) => return self.of_all("max", inputs),
            Node::Subtract(inputs) => ("subtract", self.exactly(2, inputs)?),
            Node::Divide(inputs) => ("divide", self.exactly(2, inputs)?),
            Node::Power(inputs) => ("power", self.exactly(2, inputs)?),
            Node::Step(inputs) => ("step", self.exactly(2, inputs)?),
            Node::Mix(inputs) => ("mix", self.exactly(3, inputs)?),
            Node::Smoothstep(inputs) => ("smoothstep", self.exactly(3, inputs)?),
            Node::Abs(input) => ("abs", self.inputs([input])?),
            Node::Floor(input) => ("floor", self.inputs([input])?),
            Node::Fract(input) => ("fract", self.inputs([input])?),
            Node::Sqrt(input) => ("sqrt", self.inputs([input])?),
            Node::Sin(input) => ("sin", self.inputs([input])?),
            Node::Cos(input) => ("cos", self.inputs([input])?),
            Node::Saturate(input) => ("saturate", self.inputs([input])?),
            Node::Dot(inputs) => {
                return self
                    .exactly(2, inputs)
                    .and_then(|both| self.dot(both[0], both[1]));
            }
            Node::Cross(inputs) => (
                "cross",
                self.exactly(2, inputs)?
                    .into_iter()
                    .map(|own| Ok((fit(own, 3)?, 3)))
                    .collect::<Result<_, Fault>>()?,
            ),
            Node::Length(input) | Node::Normalize(input) => {
                let value = self.input(input)?;
                let length = self
                    .dot(value, value)
                    .and_then(|squared| self.call("sqrt", &[squared]))?;
                return if matches!(node, Node::Length(_)) {
                    Ok(length)
                } else {
                    self.call("divide", &[value, length])
                };
            }
            Node::Texture { map, at } => return self.texture(map, false, at),
            Node::Mask { map, at } => return self.texture(map, true, at),
            Node::Noise { at, octaves, gain } => {
                let at = self.input(at)?;
                let octaves = octaves.unwrap_or(1);
                let gain = gain.map_or(0.5, |own| own.0);
                if at.1 > 3
                    || !(1..=MOST_OCTAVES).contains(&octaves)
                    || !(0.0..=1.0).contains(&gain)
                {
                    return Err("noise is `at` up to 3 numbers, with 1 to 8 `octaves` and a `gain` from 0 to 1".into());
                }
                (
                    "noise",
                    vec![
                        (self.padded(at)?, 1),
                        self.number(octaves.into())?,
                        self.number(gain)?,
                    ],
                )
            }
            Node::Ramp { at, stops } => return self.ramp(at, stops),
        };
        self.call(function, &values)
    }

    /// Each stop is mixed in over its way from the one before.
    fn ramp(
        &mut self,
        at: &'a Input,
        stops: &'a [(super::schema::Number, Input)],
    ) -> Result<Value, Fault> {
        if stops.len() < 2 || !stops.is_sorted_by(|a, b| a.0.0 <= b.0.0) {
            return Err(
                "a ramp has two or more `stops`, each a place and a value, in order".into(),
            );
        }
        let at = (self.input(at).and_then(|at| fit(at, 1))?, 1);
        let mut value = self.input(&stops[0].1)?;
        for [before, stop] in stops.array_windows() {
            let from = self.number(before.0.0)?;
            let to = self.number(stop.0.0)?;
            let own = self.input(&stop.1)?;
            let share = self.call("share", &[from, to, at])?;
            value = self.call("mix", &[value, own, share])?;
        }
        Ok(value)
    }
}
