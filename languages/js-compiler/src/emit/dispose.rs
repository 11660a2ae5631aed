//! `using` and `await using`: a block with either disposes of its resources as a `finally` block would.

use oxc_ast::ast::{Statement, VariableDeclaration};
use patas_bytecode::Operand;
use patas_layout::Kinds;

use super::Emitter;
use crate::{Site, Timing, syntax};

impl<'a> Emitter<'a> {
    /// Emits `body`, and then disposes of what is declared among `statements`.
    pub(super) fn disposing_of(&mut self, statements: &'a [Statement<'a>], body: impl FnOnce(&mut Self)) {
        let timings = statements.iter().filter_map(|statement| match statement {
            Statement::VariableDeclaration(declaration) => syntax::disposal(declaration),
            _ => None,
        });
        self.disposing(timings.max(), body);
    }

    /// Emits `body`, which declares resources unless `timing` is `None`.
    pub(super) fn disposing(&mut self, timing: Option<Timing>, body: impl FnOnce(&mut Self)) {
        let Some(timing) = timing else { return body(self) };
        let (mark, register) = (self.code.mark(), self.code.temporary());
        let (resources, outer) =
            (self.code.site(register, Site::NewResources, &[]), self.resources.replace(register));
        let note =
            |this: &mut Self, exception| this.code.perform(Site::NoteDisposalError, &[resources, exception]);
        self.with_finally(body, note, |this| {
            if timing == Timing::Sync {
                return this.code.perform(Site::Dispose, &[resources]);
            }
            let (pending, done, header) = (this.code.temporary(), this.code.label(), this.code.start_loop());
            this.code.site(pending, Site::Dispose, &[resources]);
            this.code.jump_if_kind(pending.into(), Kinds::HOLE, done);
            let (start, next) = (this.code.pc(), this.code.label());
            this.await_into(pending, pending.into());
            this.code.catch_since(start, next, pending);
            note(this, pending.into());
            this.code.bind(next);
            this.code.jump(header);
            this.code.bind(done);
        });
        self.resources = outer;
        self.code.release(mark);
    }

    /// Has `value` disposed of later, if `declaration` is a `using`.
    pub(super) fn add_resource(&mut self, declaration: &VariableDeclaration, value: Operand) {
        if let Some(timing) = syntax::disposal(declaration) {
            let resources = self.resources.expect("the parser allows `using` only where it is disposed of");
            self.code.perform(Site::AddResource.with_data(timing.data()), &[resources.into(), value]);
        }
    }
}
