//! Static checks that the cook runs on a script without playing it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use cookhouse_formats::text::unknown_name;
use rhai::{AST, Stmt, is_valid_function_name};

use crate::host::CANNOT_SLEEP;
use crate::library::Signatures;
use crate::program::misdeclared_entry_points;
use crate::references::{CallSite, KEYWORDS, References};
use crate::sandbox::on_script_stack;
use crate::{EntryPoint, Fault, MAX_KEPT_BYTES, Sandbox};

/// The findings of [`Sandbox::check`], sorted by line.
#[derive(Debug, Default)]
pub struct CheckReport {
    /// Mistakes that would fail as soon as the script ran them.
    pub errors: Vec<Fault>,
    /// Code that is probably a mistake.
    pub warnings: Vec<Fault>,
    /// The characters in the script's string literals, each with the first line that uses it.
    /// Strings that are only printed are left out.
    pub characters: BTreeMap<char, usize>,
    /// The script's string literals and map keys, any of which may be an entity's name. Strings
    /// that are only printed are left out.
    pub texts: BTreeSet<String>,
}

impl Sandbox {
    /// Compiles a script as the player would, and looks up every function that it calls.
    pub fn check(&mut self, text: &str) -> CheckReport {
        on_script_stack(|| {
            let tree = match self.parse(text) {
                Ok(tree) => tree,
                Err(fault) => {
                    return CheckReport {
                        errors: vec![fault],
                        ..CheckReport::default()
                    };
                }
            };
            let references = References::of(&tree);
            let mut errors = self.unknown_functions(&tree, &references);
            if errors.is_empty() {
                errors.extend(self.prepare(&tree, MAX_KEPT_BYTES).err());
            }
            let mut warnings = misdeclared_entry_points(&tree);
            warnings.extend(misspelt_entry_points(&tree, &references));
            warnings.extend(unknown_variables(&tree, &references));
            for faults in [&mut errors, &mut warnings] {
                faults.sort();
                faults.dedup();
            }
            CheckReport {
                errors,
                warnings,
                characters: references.characters,
                texts: references.texts,
            }
        })
    }

    fn unknown_functions(&self, tree: &AST, references: &References) -> Vec<Fault> {
        let mut declared = Signatures::default();
        for function in tree.iter_functions() {
            declared.add(function.name, function.params.len());
        }
        references
            .calls
            .iter()
            .filter_map(|call| self.check_call(call, &declared, references))
            .collect()
    }

    /// Checks that a called function exists and takes that many arguments. `declared` are the
    /// script's functions.
    fn check_call(
        &self,
        call: &CallSite,
        declared: &Signatures,
        references: &References,
    ) -> Option<Fault> {
        let name = call.name.as_str();
        // A map's property may hold a closure, which is called as a method is.
        if call.is_method && references.keys.contains(name) {
            return None;
        }
        if let Some((_, counts)) = KEYWORDS.iter().find(|(keyword, _)| *keyword == name) {
            return miscounted_keyword(call, counts);
        }
        let is_declared = declared
            .parameters(name)
            .any(|count| call.arguments.is_none_or(|given| given == count));
        if name == "sleep" && !is_declared {
            return Some(Fault::new(call.line, CANNOT_SLEEP));
        }
        // A method's object is `this` in a script's function, so it is no parameter there. A native
        // function takes it as its first parameter, which the call does not count.
        let native = self
            .host_functions
            .parameters(name)
            .chain(self.built_ins.parameters(name));
        let native = native.filter_map(|count| count.checked_sub(usize::from(call.is_method)));
        let counts: BTreeSet<usize> = native.chain(declared.parameters(name)).collect();
        let cause = if !counts.is_empty() {
            let given = call.arguments?;
            if counts.contains(&given) {
                return None;
            }
            wrong_count(name, counts, given)
        } else if self.host_functions.contains(name, 0) {
            format!("`{name}` is no method")
        } else {
            let names = declared
                .names()
                .chain(self.host_functions.names())
                .chain(self.built_ins.names());
            let names = names
                .filter(|name| is_valid_function_name(name))
                .chain(KEYWORDS.map(|(keyword, _)| keyword));
            unknown_name("function", name, names)
        };
        Some(Fault::new(call.line, cause))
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

/// Warns of each function that nothing calls and whose name is close to an entry point's.
fn misspelt_entry_points(tree: &AST, references: &References) -> Vec<Fault> {
    let mut faults = Vec::new();
    for function in tree.iter_fn_def() {
        let name = function.name.as_str();
        let is_entry_point = EntryPoint::ALL
            .iter()
            .any(|entry_point| entry_point.name() == name);
        if is_entry_point || references.mentions(name) {
            continue;
        }
        let lower = name.to_lowercase();
        // `onStep` and `on_step` are both compared as `step`.
        let plain = lower.strip_prefix("on").unwrap_or(&lower).trim_matches('_');
        let distance = |entry_point: &EntryPoint| strsim::osa_distance(plain, entry_point.name());
        let nearest = EntryPoint::ALL
            .into_iter()
            .min_by_key(distance)
            .expect("there are entry points");
        // A script that already has that entry point is less likely to have misspelt it.
        let max_distance = if nearest.line_in(tree).is_some() {
            1
        } else {
            2
        };
        if distance(&nearest) <= max_distance {
            let cause = format!(
                "`{name}` is never called; the nearest that the game calls is `{}`",
                nearest.name()
            );
            faults.push(Fault::new(function.body.start_position().line(), cause));
        }
    }
    faults
}

/// Warns of each name that is not a variable of its function, a constant or a function. This is
/// only a warning, because a call with `!` lets a function see its caller's variables.
fn unknown_variables(tree: &AST, references: &References) -> Vec<Fault> {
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
        // A closure's captured variables become its parameters only after its body has been parsed.
        if !is_valid_function_name(function.name) {
            known.extend(function.params);
        }
    }
    let mut faults = Vec::new();
    for (name, &line) in &references.free_variables {
        if !known.contains(name.as_str()) {
            faults.push(Fault::new(
                line,
                format!("no variable or constant is named `{name}`"),
            ));
        }
    }
    faults
}
