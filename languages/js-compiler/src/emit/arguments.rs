//! `arguments`. The register after the parameters starts as a plain list, and the common uses never need more.

use oxc_ast::ast::{IdentifierReference, MemberExpression};
use patas_bytecode::{Instruction, Operand, Register};
use patas_layout::Kinds;

use super::{Destination, Emitter};
use crate::record::Arguments;
use crate::scope::{ARGUMENTS, BindingKind};
use crate::{FunctionFlags, Mode, Site};

impl<'a> Emitter<'a> {
    pub(super) fn arguments_register(&self) -> Register {
        Register::parameter(self.record.parameter_count)
    }

    /// Patterns and defaults give a function the arguments object of strict code.
    fn arguments_mode(&self) -> Mode {
        if self.is(FunctionFlags::BOUND_PARAMETERS) {
            Mode::Strict
        } else {
            self.scopes[self.record.scope].mode
        }
    }

    /// Whether `name` is this function's `arguments`, for which no object was made on entry.
    pub(super) fn is_argument_list(&self, name: &IdentifierReference) -> bool {
        let variable = self.resolve(ARGUMENTS, name.span.start).variable;
        matches!(self.record.arguments, Arguments::List | Arguments::ListUntilNeeded)
            && variable.is_some_and(|variable| self.scopes.binding(variable).kind == BindingKind::Arguments)
    }

    /// A parameter that a later one shadows is stored too, so that its element needs no special case.
    pub(super) fn store_mapped_parameters(&mut self) {
        let environment = self.environment();
        for index in 0..self.record.parameter_count {
            let value = Register::parameter(index).into();
            self.code.emit(Instruction::StoreCaptured { environment, depth: 0, index, value });
        }
    }

    /// Replaces the list with the object.
    pub(super) fn make_arguments_object(&mut self) {
        let (register, callee) = (self.arguments_register(), Register::CALLEE.into());
        if self.record.maps_arguments {
            let site = Site::NewMappedArguments.with_data(self.record.parameter_count.into());
            self.code.site(register, site, &[register.into(), callee, self.function_environment()]);
        } else {
            self.code.site(
                register,
                Site::NewArguments.with_data(self.arguments_mode().data()),
                &[register.into(), callee],
            );
        }
    }

    /// `arguments.length` or `arguments[key]`.
    pub(super) fn inspect_arguments(
        &mut self,
        member: &'a MemberExpression<'a>,
        destination: Destination,
    ) -> Operand {
        let (mark, arguments) = (self.code.mark(), self.arguments_register().into());
        let key = match member {
            MemberExpression::ComputedMemberExpression(member) => Some(self.operand(&member.expression)),
            _ => None,
        };
        let dst = self.result_register(mark, destination);
        self.at(super::place::member_offset(member));
        let (has_object, done) = (self.code.label(), self.code.label());
        let may_have_object = self.record.arguments == Arguments::ListUntilNeeded;
        if may_have_object {
            self.code.jump_if_kind(arguments, Kinds::OBJECT, has_object);
        }
        match key {
            Some(key) => self.code.site(
                dst,
                Site::GetArgument.with_data(self.arguments_mode().data()),
                &[arguments, key, Register::CALLEE.into()],
            ),
            None => self.code.site(dst, Site::ArgumentCount, &[arguments]),
        };
        if may_have_object {
            self.code.jump(done);
            self.code.bind(has_object);
            match key {
                Some(key) => self.code.site(dst, Site::GetElement, &[arguments, key]),
                None => self.code.site(dst, Site::GetProperty.named("length"), &[arguments]),
            };
            self.code.bind(done);
        }
        dst.into()
    }

    /// `function.apply(receiver, arguments)`, where `apply` is the value of that property.
    pub(super) fn apply_arguments(
        &mut self,
        dst: Register,
        apply: Operand,
        function: Operand,
        receiver: Operand,
    ) {
        let arguments = self.arguments_register().into();
        let (needs_object, has_object, done) = (self.code.label(), self.code.label(), self.code.label());
        self.code.jump_if_kind(arguments, Kinds::OBJECT, has_object);
        self.code.jump_if_site(false, Site::IsBuiltinApply, apply, needs_object);
        self.code.call_spread(dst, function, receiver, self.undefined(), arguments);
        self.code.jump(done);
        self.code.bind(needs_object);
        self.make_arguments_object();
        self.code.bind(has_object);
        self.code.call(dst, apply, function, self.undefined(), &[receiver, arguments]);
        self.code.bind(done);
    }
}
