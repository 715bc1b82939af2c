//! Collects the functions, variables and strings that a script refers to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use rhai::{AST, ASTNode, Expr, FnCallExpr, Position, Stmt, is_valid_function_name};

/// Functions that are part of the language, with the numbers of arguments that each takes. A
/// method's object counts.
pub(crate) const KEYWORDS: [(&str, RangeInclusive<usize>); 9] = [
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

/// Whether a node with these ancestors is within a call of `print`.
fn is_printed(ancestors: &[ASTNode]) -> bool {
    ancestors.iter().any(|node| match node {
        ASTNode::Stmt(Stmt::FnCall(call, _)) | ASTNode::Expr(Expr::FnCall(call, _)) => {
            call.name == "print"
        }
        _ => false,
    })
}

/// A place where a script calls or references a function.
pub(crate) struct CallSite {
    pub(crate) name: String,
    /// The number of arguments, not counting a method's object. It is `None` for `Fn("name")`.
    pub(crate) arguments: Option<usize>,
    pub(crate) is_method: bool,
    pub(crate) line: Option<usize>,
}

/// The names and string literals in a script.
#[derive(Default)]
pub(crate) struct References {
    pub(crate) calls: Vec<CallSite>,
    /// The names in `calls`.
    called: BTreeSet<String>,
    /// Everything that could be a map's key: property names and string literals.
    pub(crate) keys: BTreeSet<String>,
    /// See [`CheckReport::texts`](crate::CheckReport::texts).
    pub(crate) texts: BTreeSet<String>,
    /// The variables that the parser has not found in their function, each with its first line.
    pub(crate) free_variables: BTreeMap<String, Option<usize>>,
    pub(crate) characters: BTreeMap<char, usize>,
}

impl References {
    pub(crate) fn of(tree: &AST) -> Self {
        let mut references = Self::default();
        tree.walk(&mut |path| references.visit(path));
        references
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.called.contains(name)
            || self.keys.contains(name)
            || self.free_variables.contains_key(name)
    }

    /// Records the last node of a path from the root. It always returns `true`, which tells Rhai to
    /// go on walking.
    fn visit(&mut self, path: &[ASTNode]) -> bool {
        let Some((node, ancestors)) = path.split_last() else {
            return true;
        };
        match node {
            ASTNode::Stmt(Stmt::FnCall(call, position))
            | ASTNode::Expr(Expr::FnCall(call, position)) => self.add_call(call, false, *position),
            ASTNode::Expr(Expr::MethodCall(call, position)) => self.add_call(call, true, *position),
            // Rhai's walk does not visit the value of a `break`.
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
