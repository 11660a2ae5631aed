//! Gives a closure feedback of its own, where sharing it has done harm.
//!
//! A small function that is closed over a few times is often a wrapper, and each closure wraps something
//! else: a class's initialiser, a method, a callback. Together they make its sites megamorphic and its calls
//! unknowable, though each alone is as steady as can be. So each is moved to a *twin*: a function with the
//! same bytecode and fresh feedback. No program can tell, and neither can a frame that is running.

use patas_layout::cell::closure::FUNCTION_OFFSET;

use super::Body;
use crate::{CallTarget, Closure, Function, FunctionKind, Vm};

impl Body {
    fn is_blurred(&self) -> bool {
        self.calls.values().any(|call| call.target() == CallTarget::Many)
            || self.sites.values().any(|site| site.is_megamorphic())
    }
}

impl Vm {
    /// Whether a function is small, and has had a few closures. One with many makes them as it goes, and
    /// twins would never get warm.
    pub(crate) fn may_split(&self, function: Function) -> bool {
        let limits = self.options.thresholds.split;
        let size = function.body().map(|body| body.bytecode.instructions.len());
        // The count sticks at its maximum, which so stands for any number.
        let few = 2..=limits.most_closures.min(u8::MAX - 1);
        size.is_some_and(|size| size <= limits.most_instructions) && few.contains(&function.closures.get())
    }

    /// Moves `closure` to a twin of its function if that would help, and says whether it did.
    pub(crate) fn split(&mut self, closure: Closure) -> bool {
        let function = closure.function();
        let (Some(body), Some(script)) = (function.body(), function.script()) else { return false };
        // Compiled code makes closures without counting them.
        let is_counted =
            function.parent.is_some_and(|parent| parent.body().is_some_and(|it| !it.is_linked.get()));
        if !(self.may_split(function) && is_counted && body.is_blurred()) {
            return false;
        }
        let kind = FunctionKind::Guest(script.clone());
        // A frame may be in the middle of the function, so the twin keeps it alive by being its child.
        let twin = self.make_function(kind, function.declaration.clone(), function.realm, Some(function));
        let constants = body.constants.values().copied().collect();
        let twin_body = Body::with_constants(self, twin, body.bytecode.clone(), constants);
        self.give_body(twin, twin_body);
        closure.cell().set_pointer(&self.heap, FUNCTION_OFFSET, Some(twin.cell()));
        true
    }
}
