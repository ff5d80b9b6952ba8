//! Whether a condition's value is sure, when a list that it reads may lack entries.
//!
//! `lines.exists(l, ...)` that is true stays true however many lines are added. If it is false, one
//! of the missing lines may be the very one.

use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue, operators as op};

/// Whether `tree`, which now has `value`, would keep it if the list called `fact` had more entries.
pub fn stays(tree: &IdedExpr, value: bool, fact: &str) -> bool {
    let is_fixed = |part: &IdedExpr| !mentions(part, fact);
    match &tree.expr {
        _ if is_fixed(tree) => true,
        Expr::Call(call) => match (call.func_name.as_str(), &call.args[..]) {
            (op::LOGICAL_NOT, [inner]) => stays(inner, !value, fact),
            (op::LOGICAL_AND | op::LOGICAL_OR, parts) => {
                parts.iter().all(|part| stays(part, value, fact))
            }
            (op::IN, [item, list]) => {
                value && is_fixed(item) && matches!(list.expr, Expr::Ident(_))
            }
            _ => false,
        },
        // `exists` starts from false and `all` from true. One entry settles either as the opposite.
        Expr::Comprehension(each) => {
            matches!(each.iter_range.expr, Expr::Ident(_))
                && is_fixed(&each.loop_step)
                && matches!(&each.accu_init.expr, Expr::Literal(LiteralValue::Boolean(start)) if *start.inner() != value)
        }
        _ => false,
    }
}

fn mentions(tree: &IdedExpr, fact: &str) -> bool {
    match &tree.expr {
        Expr::Ident(name) => name == fact,
        Expr::Select(select) => mentions(&select.operand, fact),
        Expr::List(list) => list.elements.iter().any(|element| mentions(element, fact)),
        Expr::Call(call) => {
            call.target.as_deref().into_iter().chain(&call.args).any(|part| mentions(part, fact))
        }
        Expr::Comprehension(each) => {
            mentions(&each.iter_range, fact) || mentions(&each.loop_step, fact)
        }
        _ => false,
    }
}
