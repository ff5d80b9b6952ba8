//! An upper bound on the work of evaluating a condition, from the sizes of the facts it reads.

use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue, operators as op};
use serde_json::Value;

/// How many bytes of text can be copied or searched in about the time of one operator.
const BYTES_PER_STEP: u64 = 512;
/// A pattern takes steps for each byte of text.
const PATTERN_STEPS: u64 = 4;
/// Each turn of a loop copies a record.
const TURN_STEPS: u64 = 16;
/// Joining can double a value at each level. One that could pass this size is never built.
const MAX_VALUE_BYTES: u64 = 8 << 20;

/// How large a value may be.
#[derive(Clone, Copy, Default)]
pub struct Size {
    items: u64,
    /// The longest text in it.
    bytes: u64,
}

impl Size {
    pub fn of(value: &Value) -> Self {
        let longest = |parts: &mut dyn Iterator<Item = &Value>| {
            parts.map(|part| Self::of(part).bytes).max().unwrap_or(0)
        };
        match value {
            Value::String(text) => Self::one(text.len() as u64),
            Value::Object(fields) => Self::one(longest(&mut fields.values())),
            Value::Array(items) => {
                Self { items: items.len() as u64, bytes: longest(&mut items.iter()) }
            }
            _ => Self::one(0),
        }
    }

    fn one(bytes: u64) -> Self {
        Self { items: 1, bytes }
    }

    fn steps(self) -> u64 {
        if self.items.saturating_mul(self.bytes) > MAX_VALUE_BYTES {
            return u64::MAX;
        }
        self.items.saturating_mul(1 + self.bytes / BYTES_PER_STEP)
    }

    fn plus(self, other: Self) -> Self {
        let bytes = self.bytes.saturating_add(other.bytes);
        Self { items: self.items.saturating_add(other.items), bytes }
    }
}

/// The steps that `tree` may take, and the size of its value. `scope` holds the variables' sizes.
pub fn estimate<'a>(tree: &'a IdedExpr, scope: &mut Vec<(&'a str, Size)>) -> (u64, Size) {
    match &tree.expr {
        Expr::Literal(LiteralValue::String(text)) => (1, Size::one(text.inner().len() as u64)),
        Expr::Ident(name) => {
            let known = scope.iter().rfind(|(variable, _)| variable == name);
            (1, known.map(|(_, size)| *size).unwrap_or_default())
        }
        Expr::Select(select) => {
            let (steps, size) = estimate(&select.operand, scope);
            (steps.saturating_add(1), size)
        }
        Expr::List(list) => together(list.elements.iter(), scope),
        Expr::Call(call) => {
            let (steps, size) =
                together(call.target.as_deref().into_iter().chain(&call.args), scope);
            match call.func_name.as_str() {
                op::ADD | op::CONDITIONAL => (steps, size),
                op::INDEX | "lowerAscii" => (steps, Size::one(size.bytes)),
                "glob" | "matches" => {
                    (steps.saturating_add(size.bytes.saturating_mul(PATTERN_STEPS)), Size::one(0))
                }
                _ => (steps, Size::one(0)),
            }
        }
        Expr::Comprehension(each) => {
            let (before, range) = estimate(&each.iter_range, scope);
            let item = Size::one(range.bytes);
            scope.push((&each.iter_var, item));
            let (turn, made) = estimate(&each.loop_step, scope);
            scope.pop();
            let turn = turn.saturating_add(item.steps()).saturating_add(TURN_STEPS);
            let steps = turn.saturating_mul(range.items).saturating_add(before);
            (steps, Size { items: range.items, bytes: made.bytes })
        }
        _ => (1, Size::one(0)),
    }
}

/// The steps to evaluate all of `parts` and go through their values once.
fn together<'a>(
    parts: impl Iterator<Item = &'a IdedExpr>,
    scope: &mut Vec<(&'a str, Size)>,
) -> (u64, Size) {
    parts.fold((1, Size::default()), |(total, sum), part| {
        let (steps, size) = estimate(part, scope);
        (total.saturating_add(steps).saturating_add(size.steps()), sum.plus(size))
    })
}
