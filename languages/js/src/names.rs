//! The keys and strings that the engine itself uses, interned once.

use patas_heap::{Trace, Tracer};
use patas_vm::{Key, Vm};

use crate::symbol::{Symbol, WellKnown};

macro_rules! names {
    ($($field:ident $text:literal,)*) => {
        #[derive(Clone, Copy)]
        pub(crate) struct Names {
            $(pub $field: Key,)*
            /// Read them with [`WellKnown::key`].
            pub symbols: [Key; WellKnown::ALL.len()],
            /// Under this private key a prototype keeps the shape of its instances.
            pub instances: Key,
            /// Under this one a built-in object keeps what it is to be built from.
            pub blueprint: Key,
        }

        impl Names {
            pub(crate) fn new(vm: &mut Vm) -> Self {
                let symbols = WellKnown::ALL.map(|symbol| {
                    let description = vm.key(symbol.description());
                    Symbol::new(vm, Some(description)).key()
                });
                let [instances, blueprint] = [(); 2].map(|()| Symbol::private(vm, None));
                Self { $($field: vm.key($text),)* symbols, instances, blueprint }
            }
        }

        impl Trace for Names {
            fn trace(&self, tracer: &mut Tracer) {
                $(tracer.visit_pinned(self.$field);)*
                self.symbols.into_iter().chain([self.instances, self.blueprint]).for_each(|key| tracer.visit_pinned(key));
            }
        }
    };
}

names! {
    apply "apply",
    bigint "bigint",
    boolean "boolean",
    callee "callee",
    configurable "configurable",
    construct "construct",
    constructor "constructor",
    default "default",
    done "done",
    enumerable "enumerable",
    exec "exec",
    false_ "false",
    flags "flags",
    function "function",
    get "get",
    groups "groups",
    has "has",
    index "index",
    input "input",
    last_index "lastIndex",
    length "length",
    message "message",
    name "name",
    next "next",
    null "null",
    number "number",
    object "object",
    prototype "prototype",
    resolve "resolve",
    return_ "return",
    set "set",
    source "source",
    stack "stack",
    stack_trace_limit "stackTraceLimit",
    string "string",
    symbol "symbol",
    then "then",
    throw "throw",
    to_json "toJSON",
    to_string "toString",
    true_ "true",
    undefined "undefined",
    value "value",
    value_of "valueOf",
    writable "writable",
}
