//! Assignment, in its plain, compound and logical forms, and `++` and `--`.

use oxc_ast::ast::{AssignmentExpression, UpdateExpression};
use oxc_span::GetSpan;
use oxc_syntax::operator::UpdateOperator;
use patas_bytecode::{Arithmetic, Operand};

use super::destructure::Binds;
use super::{Destination, Emitter};
use crate::Site;
use crate::pattern::Pattern;

impl<'a> Emitter<'a> {
    pub(super) fn assignment(
        &mut self,
        assignment: &'a AssignmentExpression<'a>,
        destination: Destination,
    ) -> Operand {
        let end = assignment.span.end;
        let Some(target) = assignment.left.as_simple_assignment_target() else {
            let source = self.working_register(destination);
            self.expression_into(&assignment.right, source);
            self.destructure(&Pattern::of_target(&assignment.left), Binds::Assignment, source.into());
            return source.into();
        };
        if let Some(operator) = assignment.operator.to_logical_operator() {
            let (dst, done) = (self.working_register(destination), self.code.label());
            let place = self.updated_place(target, end);
            let old = self.load(&place, Destination::Prefer(dst));
            self.code.copy(dst, old);
            self.short_circuit(operator, dst.into(), done);
            self.expression_into(&assignment.right, dst);
            self.store(&place, dst.into());
            self.code.bind(done);
            return dst.into();
        }
        let Some(operator) = assignment.operator.to_binary_operator() else {
            let place = self.target_place(target, end);
            let value = self.expression(&assignment.right, self.destination_of_place(&place));
            self.store(&place, value);
            return value;
        };
        let place = self.updated_place(target, end);
        let mark = self.code.mark();
        let old = self.load(&place, Destination::Anywhere);
        let left = self.preserve(old, target.span().end, end);
        let right = self.operand(&assignment.right);
        let dst = self.result_register(mark, self.destination_of_place(&place));
        self.at_operator_after(target.span().end);
        let value = self.apply_operator(operator, dst, left, right);
        self.store(&place, value);
        value
    }

    pub(super) fn update(&mut self, update: &'a UpdateExpression<'a>, destination: Destination) -> Operand {
        let gives_old = !update.prefix && destination != Destination::Nowhere;
        let result = gives_old.then(|| self.working_register(destination));
        let outer_mark = self.code.mark();
        let place = self.updated_place(&update.argument, update.span.end);
        let mark = self.code.mark();
        let mut old = self.load(&place, Destination::Anywhere);
        self.at(if update.prefix { update.span.start } else { update.span.end - "++".len() as u32 });
        if let Some(dst) = result {
            old = self.unary_arithmetic(
                Arithmetic::Sub,
                Site::ToNumeric,
                old,
                0,
                mark,
                Destination::Prefer(dst),
            );
        }
        let (op, site) = match update.operator {
            UpdateOperator::Increment => (Arithmetic::Add, Site::Increment),
            UpdateOperator::Decrement => (Arithmetic::Sub, Site::Decrement),
        };
        let new = self.unary_arithmetic(op, site, old, 1, mark, self.destination_of_place(&place));
        self.store(&place, new);
        if gives_old {
            self.code.release(outer_mark);
            return old;
        }
        new
    }
}
