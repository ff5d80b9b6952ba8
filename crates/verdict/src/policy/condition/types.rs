//! Checks every name and type in a condition, so that a slip is an error at load and not a rule
//! that silently never fires.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, LiteralValue, operators as op};

use super::catalog::Shape::{self, List, One};
use super::catalog::Type::{self, Bool, Double, Int, Nothing, Record, Text, Word};
use super::catalog::{ANSWERS, FACTS, Fact};
use super::{Mistake, functions};
use crate::policy::problem::unknown;

/// The interpreter recurses once for each level, with frames of 38 kB in a debug build.
const MAX_DEPTH: usize = 20;

/// What may follow a value and a dot.
pub const METHODS: [&str; 13] = [
    "exists",
    "all",
    "exists_one",
    "filter",
    "map",
    "size",
    "startsWith",
    "endsWith",
    "contains",
    "hasWord",
    "lowerAscii",
    "glob",
    "matches",
];

/// The methods that bind a name to each entry of a list.
const MACROS: [&str; 5] = ["exists", "all", "exists_one", "filter", "map"];

/// The facts that `tree` reads.
pub fn check(tree: &IdedExpr) -> Result<Vec<&'static Fact>, Mistake> {
    let mut checker = Checker::default();
    match checker.shape(tree)? {
        One(Bool) => Ok(checker.reads),
        other => {
            Err(Mistake::new(format!("a condition must be true or false, not {}", name(other))))
        }
    }
}

#[derive(Default)]
struct Checker<'a> {
    locals: Vec<(&'a str, Shape)>,
    reads: Vec<&'static Fact>,
    depth: usize,
}

impl<'a> Checker<'a> {
    fn shape(&mut self, tree: &'a IdedExpr) -> Result<Shape, Mistake> {
        if self.depth == MAX_DEPTH {
            return Err(Mistake::new("the condition is too deeply nested. Split the rule in two"));
        }
        self.depth += 1;
        let shape = match &tree.expr {
            Expr::Literal(LiteralValue::Boolean(_)) => One(Bool),
            Expr::Literal(LiteralValue::Int(_)) => One(Int),
            Expr::Literal(LiteralValue::Double(_)) => One(Double),
            Expr::Literal(LiteralValue::String(_)) => One(Text),
            Expr::Ident(name) => self.variable(name)?,
            Expr::Select(select) => {
                let field = field(self.shape(&select.operand)?, &select.field)?;
                One(if select.test { Bool } else { field })
            }
            Expr::List(list) => self.list(&list.elements)?,
            Expr::Comprehension(comprehension) => self.comprehension(comprehension)?,
            Expr::Call(call) => self.call(call)?,
            _ => {
                return Err(Mistake::new(
                    "conditions have no null, maps, bytes or unsigned numbers. \
                     Test for a field with `has(r.passed)`",
                ));
            }
        };
        self.depth -= 1;
        Ok(shape)
    }

    fn variable(&mut self, name: &str) -> Result<Shape, Mistake> {
        if let Some((_, shape)) = self.locals.iter().rfind(|(local, _)| *local == name) {
            return Ok(*shape);
        }
        if let Some(fact) = FACTS.iter().find(|fact| fact.name == name) {
            if self.reads.iter().all(|read| read.name != name) {
                self.reads.push(fact);
            }
            return Ok(fact.shape);
        }
        if ANSWERS.iter().any(|(answer, _)| *answer == name) {
            let message = format!(
                "`{name}` is a model's answer. Write `jev.{name}`, in a rule that only logs or warns"
            );
            return Err(Mistake::at(name, message));
        }
        let locals =
            self.locals.iter().map(|(local, _)| *local).filter(|local| !local.starts_with('@'));
        let known = FACTS.iter().map(|fact| fact.name).chain(locals);
        Err(Mistake::at(name, unknown("fact", name, known)))
    }

    fn list(&mut self, elements: &'a [IdedExpr]) -> Result<Shape, Mistake> {
        elements.iter().try_fold(List(Nothing), |list, element| match self.shape(element)? {
            One(item) => join(list, List(item)),
            List(_) => Err(Mistake::new("a list cannot hold lists")),
        })
    }

    fn comprehension(&mut self, each: &'a ComprehensionExpr) -> Result<Shape, Mistake> {
        let item = match self.shape(&each.iter_range)? {
            List(item) => item,
            other => return Err(mismatch("a list", other)),
        };
        let start = self.shape(&each.accu_init)?;
        self.locals.extend([(each.accu_var.as_str(), start), (each.iter_var.as_str(), One(item))]);
        let end = self.shape(&each.loop_step)?;
        self.locals.truncate(self.locals.len() - 2);
        // `exists_one` is the one macro that counts, and then compares the count with 1.
        Ok(if end == One(Int) { One(Bool) } else { end })
    }

    fn call(&mut self, call: &'a CallExpr) -> Result<Shape, Mistake> {
        let operands: Vec<&IdedExpr> =
            call.target.as_deref().into_iter().chain(&call.args).collect();
        let function = call.func_name.as_str();
        let is_operator = !function.starts_with(char::is_alphabetic);
        if !is_operator && !METHODS.contains(&function) {
            return Err(Mistake::at(function, unknown("function", function, METHODS)));
        }
        if MACROS.contains(&function) {
            return Err(Mistake::at(function, format!("write `list.{function}(x, ...)`")));
        }
        let shapes: Vec<Shape> =
            operands.iter().map(|operand| self.shape(operand)).collect::<Result<_, _>>()?;
        if is_operator {
            return operator(function, &shapes, &operands);
        }
        match (function, &shapes[..], call.target.is_some()) {
            ("size", [List(_) | One(Text | Word(_))], _) => Ok(One(Int)),
            ("lowerAscii", [One(Text | Word(_))], true) => Ok(One(Text)),
            (
                "startsWith" | "endsWith" | "contains" | "hasWord",
                [One(Text | Word(_)), One(Text | Word(_))],
                true,
            ) => Ok(One(Bool)),
            ("glob" | "matches", [One(Text | Word(_)), One(Text)], true) => {
                let pattern = literal(operands[1]).ok_or_else(|| {
                    Mistake::at(function, format!("`{function}` takes a pattern in quotes"))
                })?;
                functions::validate(function, pattern)
                    .map_err(|cause| Mistake::at(function, cause))?;
                Ok(One(Bool))
            }
            ("contains", [List(_), _], _) => {
                Err(Mistake::at(function, "`contains` is for text. For a list, write `x in list`"))
            }
            _ => {
                let given: Vec<&str> = shapes.iter().copied().map(name).collect();
                let given =
                    if given.is_empty() { "nothing".to_owned() } else { given.join(" and ") };
                Err(Mistake::at(function, format!("`{function}` cannot be used on {given}")))
            }
        }
    }
}

fn operator(function: &str, shapes: &[Shape], operands: &[&IdedExpr]) -> Result<Shape, Mistake> {
    let is_number = |shape| matches!(shape, One(Int | Double));
    match (function, shapes) {
        (op::LOGICAL_AND | op::LOGICAL_OR | op::LOGICAL_NOT, _) => {
            shapes.iter().copied().try_for_each(boolean).map(|()| One(Bool))
        }
        (op::CONDITIONAL, &[test, yes, no]) => boolean(test).and_then(|()| join(yes, no)),
        (op::EQUALS | op::NOT_EQUALS, &[a, b]) => {
            spelled(a, operands[1])?;
            spelled(b, operands[0])?;
            if is_number(a) && is_number(b) { Ok(a) } else { join(a, b) }.map(|_| One(Bool))
        }
        (op::IN, &[One(item), List(items)]) => {
            spelled(One(items), operands[0])?;
            if let Expr::List(list) = &operands[1].expr {
                list.elements.iter().try_for_each(|element| spelled(One(item), element))?;
            }
            join(One(item), One(items)).map(|_| One(Bool))
        }
        (op::IN, [_, One(Text)]) => {
            Err(Mistake::new("`in` is for lists. For text, write `text.contains(part)`"))
        }
        (op::LESS | op::LESS_EQUALS | op::GREATER | op::GREATER_EQUALS, &[a, b]) => {
            let other = [a, b].into_iter().find(|&shape| !is_number(shape));
            other.map_or(Ok(One(Bool)), |other| Err(mismatch("a number", other)))
        }
        (op::ADD, &[a @ List(_), b]) => join(a, b),
        (op::ADD, [One(Text | Word(_)), One(Text | Word(_))]) => Ok(One(Text)),
        (op::ADD | op::SUBSTRACT | op::MULTIPLY | op::DIVIDE | op::MODULO, &[a, b])
            if is_number(a) =>
        {
            join(a, b)
        }
        (op::NEGATE, &[a]) if is_number(a) => Ok(a),
        (op::INDEX, &[List(item), One(Int)]) => Ok(One(item)),
        _ => {
            let given: Vec<&str> = shapes.iter().copied().map(name).collect();
            let symbol = function.replace(['_', '@'], "");
            Err(Mistake::new(format!("`{symbol}` cannot be used on {}", given.join(" and "))))
        }
    }
}

fn field(of: Shape, wanted: &str) -> Result<Type, Mistake> {
    let message = match of {
        One(Record(fields)) => match fields.iter().find(|(name, _)| *name == wanted) {
            Some((_, field)) => return Ok(*field),
            None => unknown("field", wanted, fields.iter().map(|(name, _)| *name)),
        },
        List(_) => format!("a list has no `{wanted}`. Write `list.exists(x, ...)` or `size(list)`"),
        One(_) => format!("{} has no `{wanted}`", name(of)),
    };
    Err(Mistake::at(wanted, message))
}

/// Refuses a literal that a value of this shape can never equal.
fn spelled(shape: Shape, other: &IdedExpr) -> Result<(), Mistake> {
    match (shape, literal(other)) {
        (One(Word(words)), Some(word)) if !words.contains(&word) => {
            Err(Mistake::at(word, unknown("value", word, words.iter().copied())))
        }
        _ => Ok(()),
    }
}

fn literal(tree: &IdedExpr) -> Option<&str> {
    match &tree.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}

fn boolean(shape: Shape) -> Result<(), Mistake> {
    if shape == One(Bool) { Ok(()) } else { Err(mismatch(name(One(Bool)), shape)) }
}

/// The shape that fits both.
fn join(a: Shape, b: Shape) -> Result<Shape, Mistake> {
    let both = |x: Type, y: Type| match (x, y) {
        (Nothing, only) | (only, Nothing) => Some(only),
        _ if x == y => Some(x),
        (Text | Word(_), Text | Word(_)) => Some(Text),
        _ => None,
    };
    let joined = match (a, b) {
        (One(x), One(y)) => both(x, y).map(One),
        (List(x), List(y)) => {
            return both(x, y).map(List).ok_or_else(|| mismatch(name(One(x)), One(y)));
        }
        _ => None,
    };
    joined.ok_or_else(|| mismatch(name(a), b))
}

fn mismatch(expected: &str, found: Shape) -> Mistake {
    Mistake::new(format!("expected {expected}, found {}", name(found)))
}

fn name(shape: Shape) -> &'static str {
    match shape {
        List(_) => "a list",
        One(Bool) => "true or false",
        One(Int) => "a whole number",
        One(Double) => "a decimal number",
        One(Text | Word(_)) => "text",
        One(Record(_)) => "a record",
        One(Nothing) => "nothing",
    }
}
