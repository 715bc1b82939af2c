//! Rewrites a syntax tree so that everything which copies a value reports that to the meter,
//! through `hooks`.
//!
//! The rewritten script computes what the original does. No variable is added to a scope that its
//! code sees, so the positions in the scope that the parser has computed for variables stay valid.
//!
//! A hook is a function call that is wrapped around an expression. A probe is a statement that
//! reads a hidden variable, which lets the meter see the current scope.

use std::mem::take;
use std::num::NonZeroUsize;

use rhai::{
    AST, ASTFlags, Engine, Expr, FlowControl, FnAccess, FnCallExpr, FnCallHashes, Ident, Module,
    Position, ScriptFuncDef, ScriptFuncPayload, Stmt, StmtBlock, Token,
};

use crate::hooks::{CATCH, ENTER, ERROR, Hook, ITERATION, LOOP};
use crate::library::{Signatures, skips_receiver};

/// A string literal of up to this many bytes costs no more than the operation that evaluates it.
const MAX_FREE_LITERAL_BYTES: usize = 64;

/// Returns the rewritten tree. `built_ins` are the functions that may change their first argument.
pub(crate) fn instrument(engine: &Engine, tree: &AST, built_ins: &Signatures) -> AST {
    let mut rewriter = Rewriter {
        engine,
        built_ins,
        loops: 0,
    };
    let mut functions = Module::new();
    for function in tree.iter_fn_def() {
        let mut function = ScriptFuncDef::clone(function);
        let ScriptFuncPayload::Statements(body) = &mut function.body;
        rewriter.block(body);
        prepend(body, probe(ENTER, 0, body.position()));
        functions.set_script_fn(function);
    }
    let mut statements = tree.statements().to_vec();
    for statement in &mut statements {
        rewriter.statement(statement);
    }
    AST::new(statements, functions)
}

struct Rewriter<'a> {
    engine: &'a Engine,
    built_ins: &'a Signatures,
    /// The number of loops so far. Each gets the next number as its id.
    loops: usize,
}

impl Rewriter<'_> {
    fn block(&mut self, block: &mut StmtBlock) {
        for statement in block.statements_mut() {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::If(flow, _) => {
                self.expression(&mut flow.expr);
                self.block(&mut flow.body);
                self.block(&mut flow.branch);
            }
            Stmt::Switch(switch, _) => {
                self.expression(&mut switch.0);
                for case in &mut switch.1.expressions {
                    self.expression(&mut case.lhs);
                    self.expression(&mut case.rhs);
                }
            }
            Stmt::While(..) | Stmt::Do(..) | Stmt::For(..) => self.loop_statement(statement),
            Stmt::Var(definition, ..) => self.expression(&mut definition.1),
            Stmt::Assignment(assignment) => {
                let (operator, sides) = &mut **assignment;
                self.expression(&mut sides.rhs);
                if matches!(
                    operator.get_op_assignment_info(),
                    Some((_, _, Token::PlusAssign, ..))
                ) {
                    wrap(Hook::Append, &mut sides.rhs);
                }
                self.chain(&mut sides.lhs, true);
            }
            Stmt::FnCall(call, position) => {
                let mut expression = Expr::FnCall(call.clone(), *position);
                self.expression(&mut expression);
                *statement = Stmt::Expr(expression.into());
            }
            Stmt::Block(block) => self.block(block),
            Stmt::TryCatch(flow, position) => {
                self.block(&mut flow.body);
                self.block(&mut flow.branch);
                report_errors(flow, *position);
            }
            Stmt::Expr(value)
            | Stmt::BreakLoop(Some(value), ..)
            | Stmt::Return(Some(value), ..) => self.expression(value),
            _ => {}
        }
    }

    /// Puts a probe before a loop, and another at the start of each iteration.
    fn loop_statement(&mut self, statement: &mut Stmt) {
        let position = statement.position();
        let flow = match statement {
            Stmt::While(flow, _) | Stmt::Do(flow, ..) => &mut **flow,
            Stmt::For(parts, _) => &mut parts.2,
            _ => return,
        };
        self.loops += 1;
        let number = self.loops;
        self.expression(&mut flow.expr);
        self.block(&mut flow.body);
        prepend(&mut flow.body, probe(ITERATION, number, position));
        let probed_loop = [probe(LOOP, number, position), take(statement)];
        *statement = Stmt::Block(StmtBlock::new(probed_loop, position, position).into());
    }

    fn expression(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Variable(..) | Expr::ThisPtr(..) => wrap(Hook::Read, expression),
            Expr::DynamicConstant(..) => self.closure_constant(expression),
            Expr::StringConstant(text, _) if text.len() > MAX_FREE_LITERAL_BYTES => {
                wrap(Hook::Created, expression)
            }
            Expr::InterpolatedString(items, _) | Expr::Array(items, _) => {
                for item in items {
                    self.expression(item);
                }
                wrap(Hook::Created, expression);
            }
            Expr::Map(map, _) => {
                for (_, item) in &mut map.0 {
                    self.expression(item);
                }
                wrap(Hook::Created, expression);
            }
            Expr::Stmt(block) => match block.statements_mut().as_mut_slice() {
                // The parser's form of a closure: share the variables, and then bind them to the
                // function.
                [Stmt::Share(_), Stmt::Expr(binding)] => {
                    if let Expr::FnCall(call, _) = &mut **binding {
                        self.closure_constant(&mut call.args[0]);
                    }
                    wrap(Hook::Closure, expression);
                }
                _ => self.block(block),
            },
            Expr::FnCall(..) => self.call(expression),
            Expr::Dot(..) | Expr::Index(..) => {
                self.chain(expression, false);
                wrap(Hook::Created, expression);
            }
            Expr::And(operands, _) | Expr::Or(operands, _) | Expr::Coalesce(operands, _) => {
                for operand in operands.iter_mut() {
                    self.expression(operand);
                }
            }
            _ => {}
        }
    }

    /// Gives a closure constant an empty list of the function libraries that Rhai searches.
    /// Otherwise Rhai copies the list of every running closure into each new one, so it doubles
    /// with each generation although there is only one library.
    fn closure_constant(&self, expression: &mut Expr) {
        let literal = expression.get_literal_value(Some(&self.engine.new_global_runtime_state()));
        if let Expr::DynamicConstant(value, _) = expression
            && let Some(literal) = literal
        {
            **value = literal;
        }
    }

    /// Instruments a call's arguments. The result needs no hook, because a native function reports
    /// its result itself and a script function has already reported each part of it.
    fn call(&mut self, expression: &mut Expr) {
        let Expr::FnCall(call, position) = expression else {
            return;
        };
        let position = *position;
        let takes_reference =
            call.name == "is_shared" || self.built_ins.contains(&call.name, call.args.len());
        let is_by_reference = takes_reference
            && call.op_token.is_none()
            && matches!(
                call.args.first(),
                Some(Expr::Variable(..) | Expr::ThisPtr(..))
            );
        for argument in call.args.iter_mut().skip(usize::from(is_by_reference)) {
            self.expression(argument);
        }
        if call.name == "curry" {
            wrap(Hook::Created, expression);
        } else if is_by_reference && (call.name == "is_shared" || skips_receiver(&call.name)) {
            // Rhai still copies a constant or a captured variable here, and these functions would
            // not charge for the copy.
            let mut variable = call.args[0].clone();
            wrap(Hook::Scan, &mut variable);
            let statements = [
                Stmt::Expr(variable.into()),
                Stmt::Expr(take(expression).into()),
            ];
            *expression = Expr::Stmt(StmtBlock::new(statements, position, position).into());
        }
    }

    /// Rewrites a chain of properties, indices and methods, as in `a.b[c].d(e)`. A chain works in
    /// place, so a variable at its root is not copied.
    fn chain(&mut self, chain: &mut Expr, is_assigned: bool) {
        let may_write = is_assigned || has_method(chain);
        let (Expr::Dot(sides, ..) | Expr::Index(sides, ..)) = chain else {
            return;
        };
        if !matches!(sides.lhs, Expr::Variable(..) | Expr::ThisPtr(..)) {
            self.expression(&mut sides.lhs);
        }
        let index_hook = if may_write {
            Hook::WriteIndex
        } else {
            Hook::ReadIndex
        };
        self.links(chain, index_hook);
    }

    /// Rewrites each link of a chain. The right side of a `Dot` or an `Index` is either the last
    /// link, or another `Dot` or `Index` whose left side is the next link.
    fn links(&mut self, parent: &mut Expr, index_hook: Hook) {
        let is_index = matches!(parent, Expr::Index(..));
        let (Expr::Dot(sides, flags, _) | Expr::Index(sides, flags, _)) = parent else {
            return;
        };
        match &mut sides.rhs {
            Expr::Dot(next, ..) | Expr::Index(next, ..) if !flags.contains(ASTFlags::BREAK) => {
                self.link(&mut next.lhs, is_index.then_some(index_hook));
                self.links(&mut sides.rhs, index_hook);
            }
            last => self.link(last, is_index.then_some(index_hook)),
        }
    }

    /// `index_hook` is `None` if the link is a property or a method rather than an index.
    fn link(&mut self, link: &mut Expr, index_hook: Option<Hook>) {
        match (&mut *link, index_hook) {
            (Expr::MethodCall(call, _), None) => {
                for argument in &mut call.args {
                    self.expression(argument);
                }
            }
            (_, None) => {}
            // Reading at a small constant index is cheap even in a string, so it needs no hook.
            (Expr::IntegerConstant(0..64, _), Some(Hook::ReadIndex)) => {}
            (Expr::Variable(..), Some(hook)) => wrap(hook, link),
            (_, Some(hook)) => {
                self.expression(link);
                wrap(hook, link);
            }
        }
    }
}

/// Reports each caught error to the meter, through a hidden variable that the script's `catch`
/// block cannot see.
fn report_errors(flow: &mut FlowControl, position: Position) {
    let block = |statements: Vec<Stmt>| StmtBlock::new(statements, position, position);
    let report = probe(CATCH, 0, position);
    match &flow.expr {
        // `catch (e) { ... }` becomes `catch (e) { { let $error = e; $catch } ... }`.
        Expr::Variable(caught, ..) => {
            let name = Ident {
                name: ERROR.into(),
                pos: position,
            };
            let caught = Expr::Variable((None, caught.1.clone()).into(), None, position);
            let copy = Stmt::Var((name, caught, None).into(), ASTFlags::empty(), position);
            prepend(
                &mut flow.branch,
                Stmt::Block(block(vec![copy, report]).into()),
            );
        }
        // `try { ... }` becomes `try { try { ... } catch ($error) { $catch; throw } }`.
        _ => {
            let inner = FlowControl {
                expr: Expr::Variable((None, ERROR.into()).into(), None, position),
                body: std::mem::replace(&mut flow.body, StmtBlock::NONE),
                branch: block(vec![report, Stmt::Return(None, ASTFlags::BREAK, position)]),
            };
            flow.body = block(vec![Stmt::TryCatch(inner.into(), position)]);
        }
    }
}

fn has_method(chain: &Expr) -> bool {
    match chain {
        Expr::MethodCall(..) => true,
        Expr::Dot(sides, ..) | Expr::Index(sides, ..) => {
            has_method(&sides.lhs) || has_method(&sides.rhs)
        }
        _ => false,
    }
}

fn prepend(block: &mut StmtBlock, statement: Stmt) {
    block.statements_mut().insert(0, statement);
}

/// A statement that reads one of the hooks' variables, and hands `number` to it as its index.
fn probe(name: &str, number: usize, position: Position) -> Stmt {
    let variable = Expr::Variable(
        (NonZeroUsize::new(number), name.into()).into(),
        None,
        position,
    );
    Stmt::Expr(variable.into())
}

/// Turns `expression` into `hook(expression)`.
fn wrap(hook: Hook, expression: &mut Expr) {
    let position = expression.start_position();
    let call = FnCallExpr {
        name: hook.name().into(),
        hashes: FnCallHashes::from_native_only(call_hash(hook.name())),
        args: [take(expression)].into_iter().collect(),
        capture_parent_scope: false,
        op_token: None,
    };
    *expression = Expr::FnCall(call.into(), position);
}

/// The hash by which Rhai finds a function of one parameter. Rhai reveals it only when a script
/// function is registered.
fn call_hash(name: &str) -> u64 {
    Module::new().set_script_fn(ScriptFuncDef {
        body: ScriptFuncPayload::Statements(StmtBlock::NONE),
        name: name.into(),
        access: FnAccess::Public,
        this_type: None,
        params: ["value".into()].into_iter().collect(),
    })
}
