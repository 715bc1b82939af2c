//! Checks a `[[graph]]`'s names, types and order, and turns it into steps.
//!
//! A step is one instruction of the flattened graph, and a lane is one of the four components of
//! its result. A value's width is the number of lanes that it uses.

mod tables;

pub(super) use tables::GraphTable;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use cookhouse_formats::text::unknown_name;
use cookhouse_settings::toml_file::{Lines, TextError};

use self::tables::{Input, Node};
use super::values::Number;
use crate::reference::Reference;
use crate::spanned::Spanned;
use cookhouse_formats::graph::{BUILTIN_INPUTS, Graph, Step};

const MAX_NODES: usize = 256;
const MAX_STEPS: usize = 2048;
const MAX_OCTAVES: u8 = 8;

/// The result of a step.
#[derive(Clone, Copy)]
struct Value {
    /// The step's index.
    step: usize,
    /// How many of its four lanes are in use.
    width: usize,
}

/// An error in a graph.
struct Fault {
    message: String,
    /// The byte range of the innermost node or output that has the error, once it is known.
    span: Option<Range<usize>>,
}

impl<T: Into<String>> From<T> for Fault {
    fn from(why: T) -> Self {
        Self {
            message: why.into(),
            span: None,
        }
    }
}

struct Checker<'a> {
    nodes: &'a BTreeMap<Spanned<String>, Node>,
    lines: &'a Lines,
    steps: Vec<Step<Reference>>,
    checked: HashMap<&'a str, Value>,
    /// The nodes whose inputs are being checked, outermost first. A repeat among them is a cycle.
    in_progress: Vec<&'a str>,
}

/// Checks a `[[graph]]` and flattens it to a list of steps.
pub(super) fn graph(
    table: &Spanned<GraphTable>,
    lines: &Lines,
) -> Result<Graph<Reference>, TextError> {
    flatten(table.get_ref(), lines).map_err(|fault| {
        let message = format!("in the graph `{}`, {}", table.get_ref().name, fault.message);
        lines.error(&fault.span.unwrap_or(table.span()), message)
    })
}

fn flatten(table: &GraphTable, lines: &Lines) -> Result<Graph<Reference>, Fault> {
    let cutoff = table.cutoff.map(|cutoff| cutoff.0 as f32);
    if table.nodes.len() > MAX_NODES {
        return Err(format!("a graph has {MAX_NODES} nodes at most").into());
    }
    if cutoff.is_some_and(|cutoff| !(0.0..=1.0).contains(&cutoff)) {
        return Err("`cutoff` must be from 0 to 1".into());
    }
    let mut checker = Checker {
        nodes: &table.nodes,
        lines,
        steps: Vec::new(),
        checked: HashMap::new(),
        in_progress: Vec::new(),
    };
    let mut outputs = BTreeMap::new();
    for (&output, input) in &table.surface {
        let (key, width) = output.name_and_width();
        let value = checker
            .input(input.get_ref())
            .and_then(|value| fit(value, width))
            .map_err(|fault| fault.within(format!("`surface.{key}`"), input.span()))?;
        outputs.insert(output, value.step);
    }
    // Nodes that no output needs are checked too, and then left out.
    let needed_steps = checker.steps.len();
    for name in table.nodes.keys() {
        checker.named(name.get_ref())?;
    }
    checker.steps.truncate(needed_steps);
    Ok(Graph::new(checker.steps, outputs, cutoff))
}

impl Fault {
    /// Attributes the error to `owner`, unless it is already attributed to a more deeply nested
    /// node.
    fn within(self, owner: String, span: Range<usize>) -> Self {
        if self.span.is_some() {
            return self;
        }
        Self {
            message: format!("{owner}: {}", self.message),
            span: Some(span),
        }
    }
}

/// Checks that `value` can be used where `width` numbers are expected. A scalar fits any width,
/// because it fills all four lanes.
fn fit(value: Value, width: usize) -> Result<Value, Fault> {
    let given = value.width;
    if given == width || given == 1 {
        Ok(Value { width, ..value })
    } else if given > width {
        let swizzle = &"xyzw"[..width];
        Err(
            format!("it takes {width} of its {given} numbers; pick them, as in `NAME.{swizzle}`")
                .into(),
        )
    } else {
        Err(format!("it takes {width} numbers, and is given {given}").into())
    }
}

impl<'a> Checker<'a> {
    /// Adds a step, unless an equal one is there already.
    fn add(&mut self, step: Step<Reference>, width: usize) -> Result<Value, Fault> {
        if let Some(index) = self.steps.iter().position(|known| *known == step) {
            return Ok(Value { step: index, width });
        }
        if self.steps.len() == MAX_STEPS {
            return Err(format!("a graph has {MAX_STEPS} steps at most").into());
        }
        self.steps.push(step);
        Ok(Value {
            step: self.steps.len() - 1,
            width,
        })
    }

    fn number(&mut self, number: f64) -> Result<Value, Fault> {
        self.add(Step::Constant([number as f32; 4]), 1)
    }

    /// Builds a vector from pairs of a step's index and one of that step's lanes. The last pair is
    /// repeated to fill all four lanes.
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
                let mut lanes = Vec::new();
                // A value has at most four lanes, so five parts are enough to tell that a list is
                // too long.
                for part in self.inputs(parts.iter().take(5))? {
                    lanes.extend((0..part.width as u8).map(|lane| (part.step, lane)));
                }
                self.lanes(&lanes)
            }
            Input::Name(text) => match text.split_once('.') {
                Some((name, letters)) => self.swizzle(name, letters),
                None => self.named(text),
            },
        }
    }

    fn swizzle(&mut self, name: &'a str, letters: &str) -> Result<Value, Fault> {
        let value = self.named(name)?;
        let axes = &"xyzw"[..value.width];
        let channels = &"rgba"[..value.width];
        let mut lanes = Vec::new();
        for letter in letters.chars() {
            let Some(lane) = axes.find(letter).or(channels.find(letter)) else {
                return Err(format!("`{name}` has only `{axes}`, and not `{letters}`").into());
            };
            lanes.push((value.step, lane as u8));
        }
        self.lanes(&lanes)
    }

    fn inputs(&mut self, inputs: impl IntoIterator<Item = &'a Input>) -> Result<Vec<Value>, Fault> {
        inputs.into_iter().map(|input| self.input(input)).collect()
    }

    /// Returns the value of a node or of a built-in input.
    fn named(&mut self, name: &'a str) -> Result<Value, Fault> {
        let builtin = BUILTIN_INPUTS
            .into_iter()
            .find(|&(builtin, _)| builtin == name);
        let Some((key, node)) = self.nodes.get_key_value(name) else {
            let node_names = self.nodes.keys().map(|key| key.get_ref().as_str());
            let known = node_names.chain(BUILTIN_INPUTS.map(|(name, _)| name));
            let (name, width) = builtin.ok_or_else(|| unknown_name("node", name, known))?;
            return self.add(Step::Builtin(name.into()), width);
        };
        if let Some(&value) = self.checked.get(name) {
            return Ok(value);
        }
        let blame = |fault: Fault| fault.within(format!("node `{name}`"), key.span());
        if builtin.is_some() || name.contains('.') {
            return Err(blame(
                "a node's name has no `.`, and is not one that every graph is given".into(),
            ));
        }
        if let Some(start) = self.in_progress.iter().position(|&outer| outer == name) {
            let cycle = self.in_progress[start..].join("`, `");
            return Err(blame(
                format!("it depends on itself: `{cycle}`, `{name}`").into(),
            ));
        }
        self.in_progress.push(name);
        let value = self.node(node).map_err(blame)?;
        self.in_progress.pop();
        self.checked.insert(name, value);
        Ok(value)
    }

    /// Calls a function that works on each lane by itself.
    fn call(&mut self, function: &'static str, values: &[Value]) -> Result<Value, Fault> {
        let width = values.iter().map(|value| value.width).max().unwrap_or(1);
        if let Some(misfit) = values
            .iter()
            .find(|value| value.width != 1 && value.width != width)
        {
            let given = misfit.width;
            return Err(
                format!("it cannot join a value of {given} numbers with one of {width}").into(),
            );
        }
        let arguments = values.iter().map(|value| value.step).collect();
        self.add(Step::Call(function.into(), arguments), width)
    }

    fn exactly(&mut self, count: usize, inputs: &'a [Input]) -> Result<Vec<Value>, Fault> {
        if inputs.len() == count {
            self.inputs(inputs)
        } else {
            Err(format!("it takes {count} inputs, and has {}", inputs.len()).into())
        }
    }

    fn reduce(&mut self, function: &'static str, inputs: &'a [Input]) -> Result<Value, Fault> {
        let [first, rest @ ..] = &self.inputs(inputs)?[..] else {
            return Err("it has no input".into());
        };
        rest.iter()
            .try_fold(*first, |result, &next| self.call(function, &[result, next]))
    }

    /// Returns the step of `value` with zeros in its unused lanes.
    fn padded(&mut self, value: Value) -> Result<usize, Fault> {
        // The shader function `keep` zeroes each lane in which the mask is 0.
        let is_used = std::array::from_fn(|lane| f32::from(lane < value.width));
        let mask = self.add(Step::Constant(is_used), 4)?;
        Ok(self
            .add(Step::Call("keep".into(), vec![value.step, mask.step]), 4)?
            .step)
    }

    fn dot(&mut self, a: Value, b: Value) -> Result<Value, Fault> {
        let product = self
            .call("multiply", &[a, b])
            .and_then(|product| self.padded(product))?;
        // The shader function `sum` adds all four lanes, which is why the unused ones were zeroed.
        self.add(Step::Call("sum".into(), vec![product]), 1)
    }

    fn texture(
        &mut self,
        map: &Spanned<String>,
        is_mask: bool,
        at: &'a Option<Input>,
    ) -> Result<Value, Fault> {
        let uv = match at {
            Some(at) => self.input(at)?,
            None => self.named("uv")?,
        };
        let uv = fit(uv, 2)?;
        let image = Reference::new(map, self.lines);
        let width = if is_mask { 1 } else { 4 };
        self.add(Step::Texture(image, is_mask, uv.step), width)
    }

    fn node(&mut self, node: &'a Node) -> Result<Value, Fault> {
        let (function, values) = match node {
            Node::Value(input) => return self.input(input),
            Node::Add(inputs) => return self.reduce("add", inputs),
            Node::Multiply(inputs) => return self.reduce("multiply", inputs),
            Node::Min(inputs) => return self.reduce("min", inputs),
            Node::Max(inputs) => return self.reduce("max", inputs),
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
                let pair = self.exactly(2, inputs)?;
                return self.dot(pair[0], pair[1]);
            }
            Node::Cross(inputs) => {
                let pair = self.exactly(2, inputs)?;
                ("cross", vec![fit(pair[0], 3)?, fit(pair[1], 3)?])
            }
            Node::Length(input) => {
                let vector = self.input(input)?;
                return self.length(vector);
            }
            Node::Normalize(input) => {
                let vector = self.input(input)?;
                ("divide", vec![vector, self.length(vector)?])
            }
            Node::Texture { map, at } => return self.texture(map, false, at),
            Node::Mask { map, at } => return self.texture(map, true, at),
            Node::Noise { at, octaves, gain } => return self.noise(at, *octaves, *gain),
            Node::Ramp { at, stops } => return self.ramp(at, stops),
        };
        self.call(function, &values)
    }

    /// Interpolates between stops, by mixing in each one over the interval that leads up to it.
    fn ramp(&mut self, at: &'a Input, stops: &'a [(Number, Input)]) -> Result<Value, Fault> {
        if stops.len() < 2 || !stops.is_sorted_by_key(|(position, _)| position.0) {
            return Err(
                "a ramp has two or more `stops`, each a place and a value, in order".into(),
            );
        }
        let position = fit(self.input(at)?, 1)?;
        let mut value = self.input(&stops[0].1)?;
        for [(start, _), (end, input)] in stops.array_windows() {
            let start = self.number(start.0)?;
            let end = self.number(end.0)?;
            let stop_value = self.input(input)?;
            // The shader function `share` is an inverse lerp: how far `position` is from `start` to
            // `end`.
            let weight = self.call("share", &[start, end, position])?;
            value = self.call("mix", &[value, stop_value, weight])?;
        }
        Ok(value)
    }

    fn length(&mut self, vector: Value) -> Result<Value, Fault> {
        let length_squared = self.dot(vector, vector)?;
        self.call("sqrt", &[length_squared])
    }

    fn noise(
        &mut self,
        at: &'a Input,
        octaves: Option<u8>,
        gain: Option<Number>,
    ) -> Result<Value, Fault> {
        let position = self.input(at)?;
        let octaves = octaves.unwrap_or(1);
        let gain = gain.map_or(0.5, |gain| gain.0);
        if position.width > 3
            || !(1..=MAX_OCTAVES).contains(&octaves)
            || !(0.0..=1.0).contains(&gain)
        {
            return Err(
                "noise is `at` up to 3 numbers, with 1 to 8 `octaves` and a `gain` from 0 to 1"
                    .into(),
            );
        }
        let arguments = vec![
            self.padded(position)?,
            self.number(octaves.into())?.step,
            self.number(gain)?.step,
        ];
        self.add(Step::Call("noise".into(), arguments), 1)
    }
}
