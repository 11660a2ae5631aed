//! Every site that the compiler emits: the contract between it and the runtime.

use patas_bytecode::{Names, SiteKind, SiteUse};
use patas_layout::Immediate;

use crate::immediates;

macro_rules! sites {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// One of JavaScript's sites.
        ///
        /// Each entry opens with the site's inputs, in order. `key` and `data` are the fields of its
        /// [`SiteDeclaration`](patas_bytecode::SiteDeclaration), and are absent and zero unless the entry mentions
        /// them. A `key` is always a string, and as a property name it is never an array index. A site whose entry
        /// names no result may give any value. No input is the hole unless the entry says so.
        ///
        /// An *environment* and a *list* (a framework elements cell) are boxed cells that are not objects.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum Site {
            $($(#[$doc])* $name,)*
        }

        impl Site {
            /// Every site, in the order of its [`SiteKind`].
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The variant's identifier, which listings show.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }
        }
    };
}

sites! {
    // Behind `Arithmetic`, for when an operand is not a number.

    /// `(left, right)`: `left + right`.
    Add,
    /// `(left, right)`: `left - right`.
    Subtract,
    /// `(left, right)`: `left * right`.
    Multiply,
    /// `(left, right)`: `left / right`.
    Divide,
    /// `(left, right)`: `left % right`.
    Remainder,
    /// `(left, right)`: `left & right`.
    BitAnd,
    /// `(left, right)`: `left | right`.
    BitOr,
    /// `(left, right)`: `left ^ right`.
    BitXor,
    /// `(left, right)`: `left << right`.
    ShiftLeft,
    /// `(left, right)`: `left >> right`.
    ShiftRight,
    /// `(left, right)`: `left >>> right`.
    ShiftRightUnsigned,
    /// `(value, -1)` behind `Mul`: `-value`.
    Negate,
    /// `(value, 0)` behind `Sub`: `+value`.
    ToNumber,
    /// `(value, 0)` behind `Sub`: ToNumeric, which is the result of `value++` and `value--`.
    ToNumeric,
    /// `(value, -1)` behind `Xor`: `~value`.
    BitNot,
    /// `(value, 1)` behind `Add`: one more than ToNumeric of `value`.
    Increment,
    /// `(value, 1)` behind `Sub`: one less than ToNumeric of `value`.
    Decrement,

    // Behind `Compare` and `JumpIfCompare`, for when an operand is not a number. Each gives a boolean.

    /// `(left, right)`: `left == right`.
    LooseEqual,
    /// `(left, right)`: `left === right`.
    StrictEqual,
    /// `(left, right)`: `left < right`.
    Less,
    /// `(left, right)`: `left <= right`.
    LessOrEqual,
    /// `(left, right)`: `left > right`.
    Greater,
    /// `(left, right)`: `left >= right`.
    GreaterOrEqual,

    // Other operators and conversions.

    /// `(base, exponent)`: `base ** exponent`, for numbers too.
    Exponentiate,
    /// `(value, constructor)`: `value instanceof constructor`.
    InstanceOf,
    /// `(key, object)`: `key in object`.
    In,
    /// `(value)`: the string `typeof value`.
    TypeOf,
    /// `(value)`: the boolean `typeof value === "function"`.
    TypeOfIsFunction,
    /// `(value)`: the boolean `typeof value === "object"`, which holds for null.
    TypeOfIsObject,
    /// `()`: the BigInt whose decimal digits are `key`.
    BigInt,
    /// `(value)`: ToString.
    ToString,
    /// `(value)`: ToObject.
    ToObject,
    /// `(base, key)`, where `key` is an object: a TypeError if `base` is undefined or null, and otherwise
    /// ToPropertyKey of `key`. It lets `base[key] += 1` convert its key only once.
    ToPropertyKey,

    // Properties. A `base` may be any value.

    /// `(base)`: `base.key`.
    GetProperty,
    /// `(base, value)`: `base.key = value`. `data` is a [`Mode`].
    SetProperty,
    /// `(base, key)`: `base[key]`.
    GetElement,
    /// `(base, key, value)`: `base[key] = value`. `data` is a [`Mode`].
    SetElement,
    /// `(base, key)`: the boolean `delete base[key]`. `data` is a [`Mode`].
    Delete,
    /// `(object)`: its prototype, where `object` is a class, a class's prototype or an object literal.
    GetPrototype,
    /// `(base, key, receiver)`: `super[key]`, where `base` is an object or null.
    GetSuper,
    /// `(list, value)`: `super[key] = value`, where the list has the inputs of `GetSuper`. `data` is a [`Mode`].
    SetSuper,
    /// `(value)`: an enumerator of the keys that `for (… in value)` visits, none for undefined and null.
    /// It may be any value, since only `NextKey` sees it.
    NewEnumerator,
    /// `(enumerator)`: the next key that has not been deleted, as a string, or the hole after the last.
    NextKey,

    // Private members. `key` is the member as the program writes it, and `name` is what `NewPrivateName` gave.

    /// `()`: a property key that no program can see.
    NewPrivateName,
    /// `(base, name)`: that own property, or a TypeError.
    GetPrivate,
    /// `(base, name, value)`: assigns to that own property, or else a TypeError.
    SetPrivate,
    /// `(object, name, value)`: adds that property, or a TypeError if it is there.
    AddPrivate,
    /// `(base, name)`: whether it has that own property. A TypeError if it is not an object.
    HasPrivate,

    // Literals and classes. An `array` here is one that a literal is still making.

    /// `()`: an empty ordinary object. `data` is how many properties the literal has.
    NewObject,
    /// `(object, value)`: CreateDataPropertyOrThrow of `key`.
    DefineProperty,
    /// `(object, key, value)`: CreateDataPropertyOrThrow. `key` is any primitive. If `data` is 1 the property
    /// is not enumerable, as a class's methods are not.
    DefineElement,
    /// `(object, key, function)`: as `DefineElement`, for a getter. It keeps any setter.
    DefineGetter,
    /// `(object, key, function)`: as `DefineGetter`, for a setter.
    DefineSetter,
    /// `(object, source, excluded)`: CopyDataProperties. `excluded` is an array of primitives, or undefined.
    CopyProperties,
    /// `(constructor, parent)`: makes a new closure a class that extends `parent`, which is the hole if there is
    /// no `extends`. It gives the class's `prototype`.
    NewClass,
    /// `(object, value)`: `__proto__: value`, which sets the prototype if `value` is an object or null.
    SetLiteralPrototype,
    /// `(function, key)`: sets the `name` of a new closure to its declared name (empty, `"get "` or
    /// `"set "`) followed by `key`, which is any primitive.
    SetFunctionName,
    /// The site of a `NewElements` instruction. It never runs.
    ArrayElements,
    /// `(list)`: an array that takes the new list, which may have holes, as its elements.
    NewArray,
    /// `(array, value)`: defines one more element. The hole only makes the array longer.
    AppendElement,
    /// `(array, iterable)`: defines one more element for each of its values.
    AppendSpread,
    /// `(array)`, which has no holes and is not used again: its elements as a list, for `CallSpread`.
    ToList,
    /// `()`: what `NewTemplate` has given in this script for the same `data`, or else the hole.
    KnownTemplate,
    /// `(cooked, raw)`, two new arrays: the template object. `data` is the position of the template.
    NewTemplate,
    /// `(flags)`: a new regular expression with the pattern `key`. `flags` is a constant string, and the two
    /// are known to be valid.
    NewRegExp,

    // Calls. The extra value of a call is `new.target`.

    /// `(callee)`: the receiver for `new callee`. It is a new object that inherits from `callee.prototype`,
    /// or the hole for a constructor that makes its own object and always returns it, as built-in ones and
    /// derived classes do. A TypeError if `callee` is not a constructor.
    CreateThis,
    /// `(callee, new_target)`: as `CreateThis`, for `super()`.
    CreateThisFor,
    /// `(receiver)`, which is not an object: the global `this` for undefined and null, and else ToObject.
    CoerceThis,
    /// `()`: the global `this`.
    GlobalThis,
    /// `(value)`: whether it is this realm's original `Function.prototype.call`.
    IsBuiltinCall,
    /// `(value)`: whether it is this realm's original `Function.prototype.apply`.
    IsBuiltinApply,
    /// `(value)`: whether it is this realm's original `eval`.
    IsBuiltinEval,
    /// `(source, environment)`, where `source` is a string: a closure over `environment` of the top level of
    /// [`Unit::direct_eval`](crate::Unit::direct_eval), which the bytecode then calls. `data` is the
    /// [`ScopeId`](crate::ScopeId) to pass, in the unit of the function that has this site.
    CompileEval,

    // `arguments`. The `list` has the actual arguments, and `callee` is the running closure.

    /// `(list, callee)`: an arguments object that aliases nothing, and may take the list as its own. `data`
    /// is a [`Mode`]: the `callee` property of a strict one throws.
    NewArguments,
    /// `(list, callee, environment)`: a sloppy arguments object, which may take the list as its own. `data`
    /// is the number of parameters. Each element below both that and the list's length aliases the
    /// variable of `environment` with the same index, which already holds the argument.
    NewMappedArguments,
    /// `(list)`: its length.
    ArgumentCount,
    /// `(list, key, callee)`: the element if `key` is an int32 within the list, and otherwise property
    /// `key` of a `NewArguments` of a copy of the list. `data` is a [`Mode`].
    GetArgument,

    /// `(list)`: a new array of the arguments after the first `data`.
    RestParameter,

    // Iteration. A *plain* array is one that the original array iterator would walk. Bytecode walks it by index
    // instead, and then holds the array as its `iterator` and the hole as `next`.

    /// `(value)`: whether it is a plain array.
    IsPlainArray,
    /// `(value)`: its `Symbol.iterator` property. Undefined for undefined and null.
    GetIteratorMethod,
    /// `(value)`: the iterator object that GetIterator gives for `for await`.
    GetAsyncIterator,
    /// `(iterator, next, index)`: IteratorClose. If `data` is 1 an exception is on its way, and so any other is
    /// dropped.
    CloseIterator,
    /// `(value)`: `{ value, done }`, where `done` is whether `data` is 1.
    NewIteratorResult,

    // The methods of arrays that bytecode does by itself. `data`, where there is any, is a [`Walk`].

    /// `(value)`: whether it is this realm's original method.
    IsBuiltinWalk,
    /// `(receiver, callback)`: the length, if the receiver is an array, the callback can be called, and any array that
    /// the method makes is an ordinary one. It may give the hole instead, and has no effect that a program could see.
    StartWalk,
    /// `(array, index)`: the element if the array has or inherits it, and else the hole.
    GetPresentElement,
    /// `(count)`: an empty array that is going to get that many elements from `AppendElement`.
    NewArrayWithRoom,

    // Generators and async functions. `frame` is the [saved frame](crate::coroutine).

    /// `(callee, frame)`: the generator object, sync or async, for this call.
    NewGenerator,
    /// `(frame)`: notes that a generator which is not async has returned or thrown.
    EndGenerator,
    /// `(callee, frame)`: starts a call of an async function, and gives its promise.
    StartAsync,
    /// `(frame, value)`: has the frame resumed once `value` is settled. It gives the frame's owner.
    Await,
    /// `(frame, value)`: AsyncGeneratorYield. It gives true if it has put another request in the frame, which then
    /// need not suspend.
    AsyncYield,
    /// `(frame, value)`: ends an async function or generator with this result. It gives the frame's owner.
    ResolveAsync,
    /// `(frame, value)`: as `ResolveAsync`, with this exception.
    RejectAsync,

    // `using`.

    /// `()`: an empty stack of resources. It may be any value, since only these sites see it.
    NewResources,
    /// `(resources, value)`: AddDisposableResource. `data` is a [`Timing`].
    AddResource,
    /// `(resources, exception)`: notes an exception, which suppresses any that was noted before.
    NoteDisposalError,
    /// `(resources)`: disposes of them until there is something to await, and gives that. When none is left it
    /// throws what has been noted, or else gives the hole.
    Dispose,

    // Modules.

    /// `(specifier, options)`: the promise of `import(specifier, options)`.
    Import,
    /// `()`: `import.meta`.
    ImportMeta,

    /// `(culprit)`: throws the error for the [`Misuse`](crate::Misuse) in `data`.
    ThrowMisuse,

    // Variables. In a module's code, a global lexical variable is first of all one of the module's own or one that
    // it imports. `key` is always the variable's name.

    /// `()`: throws the ReferenceError for a variable, or a `this`, that is used before it has a value.
    ThrowUninitialized,
    /// `()`: throws the TypeError for an assignment to a constant.
    ThrowConstAssignment,
    /// `()`: the global lexical variable, or else the global object's property. A ReferenceError if there is
    /// neither, or if the variable is uninitialised.
    GetGlobal,
    /// `()`: as `GetGlobal`, but undefined if there is neither.
    GetGlobalForTypeOf,
    /// `(value)`: assigns to the global lexical variable (a ReferenceError if it is uninitialised, a TypeError
    /// if constant), or else to the global object's property. `data` is a [`Mode`]: strict code gets a
    /// ReferenceError if there is neither.
    SetGlobal,
    /// `()`: the boolean `delete key` in sloppy code, which is false for a global lexical variable.
    DeleteGlobal,

    // Global declarations. A script runs all its checks before it declares anything.

    /// `()`: a SyntaxError if `key` is a global lexical variable or a non-configurable own property of the
    /// global object.
    CheckGlobalLexical,
    /// `()`: a SyntaxError if `key` is a global lexical variable; a TypeError unless CanDeclareGlobalVar.
    CheckGlobalVar,
    /// `()`: a SyntaxError if `key` is a global lexical variable; a TypeError unless CanDeclareGlobalFunction.
    CheckGlobalFunction,
    /// `()`: makes an uninitialised global `let`.
    DeclareGlobalLet,
    /// `()`: makes an uninitialised global `const`.
    DeclareGlobalConst,
    /// `(value)`: gives a global `let` or `const` its first value.
    InitializeGlobalLexical,
    /// `()`: CreateGlobalVarBinding. `data` is 1 if the property is configurable, as it is in eval code. It
    /// does nothing if either check of `CheckGlobalVar` fails, since functions in blocks are not checked.
    DeclareGlobalVar,
    /// `(function)`: CreateGlobalFunctionBinding. `data` is as for `DeclareGlobalVar`.
    DeclareGlobalFunction,
    /// `(function)`: the copy that a function in a block makes to its `var` (Annex B). It does nothing if
    /// `key` is a global lexical variable, and is otherwise a sloppy `SetGlobal`.
    SetGlobalBlockFunction,

    // Scopes that are objects: those of `with`, and those that hold the `var`s of a sloppy direct eval.

    /// `()`: an empty object with no prototype, for the `var`s that eval code adds to a function.
    NewVariables,
    /// `(variables)`: adds `key` as an ordinary property holding undefined, unless it is there already.
    DeclareVariable,
    /// `(object)`: whether it has or inherits `key`, and `Symbol.unscopables` does not hide that.
    HasBinding,
    /// `(object)`: GetBindingValue. If the property has gone, that is undefined or, in strict code, a
    /// ReferenceError. `data` is a [`Mode`].
    GetBinding,
    /// `(object, value)`: SetMutableBinding, which is `SetProperty` except that strict code gets a
    /// ReferenceError if the property has gone. `data` is a [`Mode`].
    SetBinding,
}

impl Site {
    /// What bytecode calls it.
    pub const fn kind(self) -> SiteKind {
        SiteKind(self as u16)
    }

    /// The inverse of [`kind`](Self::kind).
    ///
    /// # Panics
    /// If `kind` is another language's.
    pub const fn from_kind(kind: SiteKind) -> Self {
        Self::ALL[kind.0 as usize]
    }

    pub(crate) fn named(self, name: &str) -> SiteUse<'_> {
        SiteUse::named(self, name)
    }

    pub(crate) fn with_text(self, text: &[u16]) -> SiteUse<'_> {
        SiteUse::with_text(self, text)
    }

    pub(crate) fn with_data(self, data: u32) -> SiteUse<'static> {
        SiteUse::from(self).with_data(data)
    }
}

impl From<Site> for SiteKind {
    fn from(site: Site) -> Self {
        site.kind()
    }
}

/// Whether code is strict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// An assignment or a deletion that is refused does nothing.
    Sloppy,
    /// Such a refusal throws.
    Strict,
}

impl Mode {
    /// As a site's `data` holds it.
    pub const fn data(self) -> u32 {
        self as u32
    }

    /// The inverse of [`data`](Self::data).
    pub const fn from_data(data: u32) -> Self {
        if data == Self::Strict.data() { Self::Strict } else { Self::Sloppy }
    }

    /// Whether refusals throw.
    pub const fn is_strict(self) -> bool {
        matches!(self, Self::Strict)
    }
}

/// Whether iteration or disposal awaits its steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    /// `for` and `using`.
    Sync,
    /// `for await` and `await using`.
    Async,
}

impl Timing {
    /// As a site's `data` holds it.
    pub const fn data(self) -> u32 {
        self as u32
    }

    /// The inverse of [`data`](Self::data).
    pub const fn from_data(data: u32) -> Self {
        Self::async_if(data == Self::Async.data())
    }

    pub(crate) const fn async_if(awaits: bool) -> Self {
        if awaits { Self::Async } else { Self::Sync }
    }
}

/// A method of arrays that calls back for each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the method of that name")]
pub enum Walk {
    Every,
    Filter,
    Find,
    FindIndex,
    ForEach,
    Map,
    Reduce,
    Some,
}

impl Walk {
    /// In the order of declaration.
    const ALL: [(&str, Self); 8] = [
        ("every", Self::Every),
        ("filter", Self::Filter),
        ("find", Self::Find),
        ("findIndex", Self::FindIndex),
        ("forEach", Self::ForEach),
        ("map", Self::Map),
        ("reduce", Self::Reduce),
        ("some", Self::Some),
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find_map(|(own, walk)| (own == name).then_some(walk))
    }

    /// As a site's `data` holds it.
    pub const fn data(self) -> u32 {
        self as u32
    }

    /// The inverse of [`data`](Self::data).
    pub const fn from_data(data: u32) -> Self {
        Self::ALL[data as usize].1
    }
}

/// JavaScript's names for its sites and immediates, for printing bytecode.
#[derive(Clone, Copy, Debug)]
pub struct JsNames;

impl Names for JsNames {
    fn site(&self, kind: SiteKind) -> &str {
        Site::from_kind(kind).name()
    }

    fn immediate(&self, which: Immediate) -> &str {
        match which {
            immediates::UNDEFINED => "undefined",
            immediates::NULL => "null",
            immediates::ZERO_BIGINT => "0n",
            _ => "hole",
        }
    }
}
