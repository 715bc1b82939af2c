//! What the cook can tell about a script without playing it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use cookhouse_formats::game::unknown;
use rhai::{AST, ASTNode, Expr, FnCallExpr, Position, Stmt, is_valid_function_name};

use crate::host::CANNOT_SLEEP;
use crate::library::Signatures;
use crate::sandbox::on_script_stack;
use crate::{EntryPoint, Fault, MAX_KEPT_BYTES, Sandbox};

/// Functions that are part of the language, with the numbers of arguments that each takes. A method's object counts.
const KEYWORDS: [(&str, RangeInclusive<usize>); 9] = [
    ("Fn", 1..=1),
    ("call", 1..=usize::MAX),
    ("curry", 1..=usize::MAX),
    ("type_of", 1..=1),
    ("is_shared", 1..=1),
    ("is_def_fn", 2..=3),
    ("is_def_var", 1..=1),
    ("print", 0..=1),
    ("debug", 0..=1),
];

/// What [`Sandbox::check`] has found, in the order of its lines.
#[derive(Debug, Default)]
pub struct Findings {
    /// What would fail as soon as it ran.
    pub errors: Vec<Fault>,
    /// What is probably a slip.
    pub warnings: Vec<Fault>,
    /// The characters of the script's texts, other than those that it only prints, each with its first line.
    pub characters: BTreeMap<char, usize>,
    /// The texts and maps' keys that it spells out, other than those that it only prints. It may name entities by them.
    pub texts: BTreeSet<String>,
}

impl Sandbox {
    /// Compiles a script as the player would, and looks up every function that it calls.
    pub fn check(&mut self, text: &str) -> Findings {
        on_script_stack(|| {
            let tree = match self.parse(text) {
                Ok(tree) => tree,
                Err(fault) => {
                    return Findings {
                        errors: vec![fault],
                        ..Findings::default()
                    };
                }
            };
            let uses = Uses::of(&tree);
            let mut errors = self.unknown_functions(&tree, &uses);
            if errors.is_empty() {
                errors.extend(self.prepare(&tree, MAX_KEPT_BYTES).err());
            }
            let mut warnings = misdeclared_entry_points(&tree);
            warnings.extend(misspelt_entry_points(&tree, &uses));
            warnings.extend(unknown_variables(&tree, &uses));
            for faults in [&mut errors, &mut warnings] {
                faults.sort();
                faults.dedup();
            }
            Findings {
                errors,
                warnings,
                characters: uses.characters,
                texts: uses.texts,
            }
        })
    }

    fn unknown_functions(&self, tree: &AST, uses: &Uses) -> Vec<Fault> {
        let mut declared = Signatures::default();
        for function in tree.iter_functions() {
            declared.add(function.name, function.params.len());
        }
        let mut faults = Vec::new();
        for call in &uses.calls {
            let name = call.name.as_str();
            // A map's property may hold a closure, which is called as a method is.
            if call.is_method && uses.keys.contains(name) {
                continue;
            }
            if let Some((_, counts)) = KEYWORDS.iter().find(|(keyword, _)| *keyword == name) {
                faults.extend(miscounted_keyword(call, counts));
                continue;
            }
            let is_declared = declared
                .parameters(name)
                .any(|count| call.arguments.is_none_or(|given| given == count));
            if name == "sleep" && !is_declared {
                faults.push(Fault::new(call.line, CANNOT_SLEEP.to_owned()));
                continue;
            }
            // A method's object is `this` in a script's function, and the first argument of any other.
            let native = self
                .host_functions
                .parameters(name)
                .chain(self.built_ins.parameters(name));
            let native = native.filter_map(|count| count.checked_sub(usize::from(call.is_method)));
            let counts: BTreeSet<usize> = native.chain(declared.parameters(name)).collect();
            let cause = match call.arguments {
                _ if counts.is_empty() && self.host_functions.contains(name, 0) => {
                    format!("`{name}` is no method")
                }
                _ if counts.is_empty() => {
                    let names = declared
                        .names()
                        .chain(self.host_functions.names())
                        .chain(self.built_ins.names());
                    let names = names
                        .filter(|name| is_valid_function_name(name))
                        .chain(KEYWORDS.map(|(keyword, _)| keyword));
                    unknown("function", name, names)
                }
                Some(given) if !counts.contains(&given) => wrong_count(name, counts, given),
                _ => continue,
            };
            faults.push(Fault::new(call.line, cause));
        }
        faults
    }
}

fn wrong_count(name: &str, counts: impl IntoIterator<Item = usize>, given: usize) -> String {
    let counts: Vec<String> = counts.into_iter().map(|count| count.to_string()).collect();
    let noun = if counts == ["1"] {
        "argument"
    } else {
        "arguments"
    };
    format!(
        "`{name}` takes {} {noun}, and is given {given}",
        counts.join(" or ")
    )
}

fn miscounted_keyword(call: &CallSite, counts: &RangeInclusive<usize>) -> Option<Fault> {
    let object = usize::from(call.is_method);
    let given = call.arguments?;
    if counts.contains(&(given + object)) {
        return None;
    }
    let cause = if *counts.end() == usize::MAX {
        format!("`{}` takes a function, and is given none", call.name)
    } else {
        let counts = counts.clone().filter_map(|count| count.checked_sub(object));
        wrong_count(&call.name, counts, given)
    };
    Some(Fault::new(call.line, cause))
}

/// Whether one of these is a call of `print`.
fn is_printed(ancestors: &[ASTNode]) -> bool {
    ancestors.iter().any(|node| match node {
        ASTNode::Stmt(Stmt::FnCall(call, _)) | ASTNode::Expr(Expr::FnCall(call, _)) => {
            call.name == "print"
        }
        _ => false,
    })
}

/// The functions that have an entry point's name, where none has its parameters too.
pub(crate) fn misdeclared_entry_points(tree: &AST) -> Vec<Fault> {
    let mut faults = Vec::new();
    for entry_point in EntryPoint::ALL {
        let name = entry_point.name();
        let lines = tree.iter_fn_def().filter(|function| function.name == name);
        let line = lines
            .map(|function| function.body.start_position().line())
            .min();
        if let (Some(line), None) = (line, entry_point.line_in(tree)) {
            let parameter = entry_point.parameter().unwrap_or_default();
            faults.push(Fault::new(
                line,
                format!("`{name}` is never called, as its form is `fn {name}({parameter})`"),
            ));
        }
    }
    faults
}

/// The functions that nothing calls, and whose names are close to an entry point's.
fn misspelt_entry_points(tree: &AST, uses: &Uses) -> Vec<Fault> {
    let mut faults = Vec::new();
    for function in tree.iter_fn_def() {
        let name = function.name.as_str();
        let is_entry_point = EntryPoint::ALL
            .iter()
            .any(|entry_point| entry_point.name() == name);
        if is_entry_point || uses.mentions(name) {
            continue;
        }
        let lower = name.to_lowercase();
        let plain = lower.strip_prefix("on").unwrap_or(&lower).trim_matches('_');
        let distance = |entry_point: &EntryPoint| strsim::osa_distance(plain, entry_point.name());
        let nearest = EntryPoint::ALL
            .into_iter()
            .min_by_key(distance)
            .expect("there are entry points");
        let has_nearest = nearest.line_in(tree).is_some();
        if distance(&nearest) <= if has_nearest { 1 } else { 2 } {
            let cause = format!(
                "`{name}` is never called; the nearest that the game calls is `{}`",
                nearest.name()
            );
            faults.push(Fault::new(function.body.start_position().line(), cause));
        }
    }
    faults
}

/// The names that are no variable of their function, no constant and no function. This is only a warning, as a call
/// with `!` lends a function its caller's variables.
fn unknown_variables(tree: &AST, uses: &Uses) -> Vec<Fault> {
    let constants = tree
        .statements()
        .iter()
        .filter_map(|statement| match statement {
            Stmt::Var(definition, ..) => Some(definition.0.as_str()),
            _ => None,
        });
    let mut known: BTreeSet<&str> = constants.collect();
    for function in tree.iter_functions() {
        known.insert(function.name);
        // What a closure captures becomes its parameters only after its body has been parsed.
        if !is_valid_function_name(function.name) {
            known.extend(function.params);
        }
    }
    let mut faults = Vec::new();
    for (name, &line) in &uses.free_variables {
        if !known.contains(name.as_str()) {
            faults.push(Fault::new(
                line,
                format!("no variable or constant is named `{name}`"),
            ));
        }
    }
    faults
}

/// A place where a script names a function.
struct CallSite {
    name: String,
    /// Not counting a method's object. Absent for `Fn("name")`.
    arguments: Option<usize>,
    is_method: bool,
    line: Option<usize>,
}

/// The names and texts in a script.
#[derive(Default)]
struct Uses {
    calls: Vec<CallSite>,
    called: BTreeSet<String>,
    /// All that could be a map's key: properties and texts.
    keys: BTreeSet<String>,
    /// See [`Findings::texts`].
    texts: BTreeSet<String>,
    /// Those that the parser has not found in their function, each with its first line.
    free_variables: BTreeMap<String, Option<usize>>,
    characters: BTreeMap<char, usize>,
}

impl Uses {
    fn of(tree: &AST) -> Self {
        let mut uses = Self::default();
        tree.walk(&mut |path| uses.visit(path));
        uses
    }

    fn mentions(&self, name: &str) -> bool {
        self.called.contains(name)
            || self.keys.contains(name)
            || self.free_variables.contains_key(name)
    }

    /// Takes in the last node of a path from the root. Returns that the walk goes on.
    fn visit(&mut self, path: &[ASTNode]) -> bool {
        let Some((node, ancestors)) = path.split_last() else {
            return true;
        };
        match node {
            ASTNode::Stmt(Stmt::FnCall(call, position))
            | ASTNode::Expr(Expr::FnCall(call, position)) => self.add_call(call, false, *position),
            ASTNode::Expr(Expr::MethodCall(call, position)) => self.add_call(call, true, *position),
            // Rhai's walk leaves this value out.
            ASTNode::Stmt(Stmt::BreakLoop(Some(value), ..)) => {
                value.walk(&mut Vec::new(), &mut |path| self.visit(path));
            }
            ASTNode::Expr(Expr::Property(property, _)) => {
                _ = self.keys.insert(property.2.to_string())
            }
            ASTNode::Expr(Expr::Map(map, _)) => {
                self.keys.extend(map.1.keys().map(ToString::to_string));
                self.texts.extend(map.1.keys().map(ToString::to_string));
            }
            ASTNode::Expr(Expr::Variable(variable, None, position)) if variable.0.is_none() => {
                let line = self
                    .free_variables
                    .entry(variable.1.to_string())
                    .or_insert(position.line());
                *line = position.line().min(*line);
            }
            ASTNode::Expr(Expr::StringConstant(text, position)) => {
                self.keys.insert(text.to_string());
                if !is_printed(ancestors) {
                    self.texts.insert(text.to_string());
                }
                self.add_characters(text.chars(), ancestors, *position);
            }
            ASTNode::Expr(Expr::CharConstant(character, position)) => {
                self.add_characters([*character], ancestors, *position)
            }
            _ => {}
        }
        true
    }

    fn add_call(&mut self, call: &FnCallExpr, is_method: bool, position: Position) {
        let (name, arguments) = match (call.name.as_str(), &call.args[..]) {
            ("Fn", [Expr::StringConstant(name, _)]) => (name.as_str(), None),
            (name, arguments) => (name, Some(arguments.len())),
        };
        let is_keyword = KEYWORDS.iter().any(|(keyword, _)| *keyword == name);
        if call.op_token.is_none() && (is_keyword || is_valid_function_name(name)) {
            self.called.insert(name.into());
            self.calls.push(CallSite {
                name: name.into(),
                arguments,
                is_method,
                line: position.line(),
            });
        }
    }

    fn add_characters(
        &mut self,
        characters: impl IntoIterator<Item = char>,
        ancestors: &[ASTNode],
        position: Position,
    ) {
        if is_printed(ancestors) {
            return;
        }
        let line = position.line().unwrap_or(1);
        for character in characters {
            let first = self.characters.entry(character).or_insert(line);
            *first = line.min(*first);
        }
    }
}
