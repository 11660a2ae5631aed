//! The keys and strings that the engine itself uses, interned once.

use patas_heap::{Trace, Tracer};
use patas_vm::{Key, Vm};

macro_rules! names {
    ($($field:ident $text:literal,)*) => {
        pub(crate) struct Names {
            $(pub $field: Key,)*
        }

        impl Names {
            pub(crate) fn new(vm: &mut Vm) -> Self {
                Self { $($field: vm.key($text),)* }
            }
        }

        impl Trace for Names {
            fn trace(&self, tracer: &mut Tracer) {
                $(tracer.visit_pinned(self.$field);)*
            }
        }
    };
}

names! {
    boolean "boolean",
    callee "callee",
    configurable "configurable",
    constructor "constructor",
    enumerable "enumerable",
    exec "exec",
    false_ "false",
    function "function",
    get "get",
    groups "groups",
    index "index",
    input "input",
    last_index "lastIndex",
    length "length",
    message "message",
    name "name",
    null "null",
    number "number",
    object "object",
    prototype "prototype",
    set "set",
    stack "stack",
    string "string",
    to_json "toJSON",
    to_string "toString",
    true_ "true",
    undefined "undefined",
    value "value",
    value_of "valueOf",
    writable "writable",
}
