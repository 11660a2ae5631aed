//! What the runtime must know about a function before it is compiled.

bitflags::bitflags! {
    /// The meaning of [`Declaration::flags`](patas_bytecode::Declaration::flags).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionFlags: u32 {
        /// Its code is strict, by its own directive or by that of the code around it.
        const STRICT = 1 << 0;
        /// It takes `this` and `arguments` from the code around it.
        const ARROW = 1 << 1;
        /// It works with `new` and has a `prototype`. Arrows, methods and accessors do not.
        const CONSTRUCTOR = 1 << 2;
        /// It is the code of a script, a module or an eval, which programs never see as a function.
        const TOP_LEVEL = 1 << 3;
        /// It is a `function*` or a method with a star.
        const GENERATOR = 1 << 4;
        /// It is `async`, or is the code of a module that awaits.
        const ASYNC = 1 << 5;
        /// It is the constructor of a class, and so cannot be called without `new`.
        const CLASS = 1 << 6;
        /// It is the constructor of a class with `extends`, and so gets its `this` from `super()`.
        const DERIVED = 1 << 7;
        /// It is the constructor of a class whose instances have fields or private methods.
        const HAS_FIELDS = 1 << 8;
        /// It belongs to a class or an object literal, and so may use `super.name`.
        const METHOD = 1 << 9;
        /// It belongs to a class itself, and not to its instances.
        const STATIC = 1 << 10;
        /// It is the fields or a static block of a class, and so may not use `arguments`.
        const INITIALIZER = 1 << 11;
        /// Some parameter is more than a name: it has a pattern or a default, or is the rest.
        const BOUND_PARAMETERS = 1 << 12;
        /// The bits of [`this_property_count`](Self::this_property_count).
        const THIS_PROPERTIES = 0xFF << Self::THIS_PROPERTIES_SHIFT;
    }
}

impl FunctionFlags {
    const THIS_PROPERTIES_SHIFT: u32 = 24;

    /// Whether a call of it can be suspended.
    pub const fn is_coroutine(self) -> bool {
        self.intersects(Self::GENERATOR.union(Self::ASYNC))
    }

    /// What the text of such a function starts with.
    pub const fn keyword(self) -> &'static str {
        match (self.contains(Self::ASYNC), self.contains(Self::GENERATOR)) {
            (false, false) => "function",
            (false, true) => "function*",
            (true, false) => "async function",
            (true, true) => "async function*",
        }
    }

    /// How many different `this.name`s the body assigns to, up to 255: a guess at the size of an instance.
    pub const fn this_property_count(self) -> u8 {
        (self.bits() >> Self::THIS_PROPERTIES_SHIFT) as u8
    }

    /// Replaces that guess. A count above 255 becomes 255.
    pub fn with_this_property_count(self, count: usize) -> Self {
        let count = u32::from(u8::try_from(count).unwrap_or(u8::MAX));
        (self - Self::THIS_PROPERTIES) | Self::from_bits_retain(count << Self::THIS_PROPERTIES_SHIFT)
    }
}
