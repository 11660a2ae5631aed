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
    /// `(value)`: an enumerator of the keys that `for (… in value)` visits, none for undefined and null.
    /// It may be any value, since only `NextKey` sees it.
    NewEnumerator,
    /// `(enumerator)`: the next key that has not been deleted, as a string, or the hole after the last.
    NextKey,

    // Literals. An `object` or `array` here is one that a literal is still making.

    /// `()`: an empty ordinary object. `data` is how many properties the literal has.
    NewObject,
    /// `(object, value)`: CreateDataProperty of `key`, which the literal may have defined already.
    DefineProperty,
    /// `(object, key, value)`: CreateDataProperty. `key` is any primitive.
    DefineElement,
    /// `(object, key, function)`: defines an enumerable, configurable getter and keeps any setter. `key` is
    /// any primitive.
    DefineGetter,
    /// `(object, key, function)`: as `DefineGetter`, for a setter.
    DefineSetter,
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
    /// `(flags)`: a new regular expression with the pattern `key`. `flags` is a constant string, and the two
    /// are known to be valid.
    NewRegExp,

    // Calls. The extra value of a call is `new.target`.

    /// `(callee)`: the receiver for `new callee`. It is a new object that inherits from `callee.prototype`,
    /// or the hole for a constructor that makes its own object and always returns it, as built-in ones do.
    /// A TypeError if `callee` is not a constructor.
    CreateThis,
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

    // Variables. `key` is always the variable's name.

    /// `()`: throws the ReferenceError for a `let` or `const` that is used before its declaration has run.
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
            _ => "hole",
        }
    }
}
