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
        /// It is the code of a script or an eval, which programs never see as a function.
        const TOP_LEVEL = 1 << 3;
        /// The bits of [`this_property_count`](Self::this_property_count).
        const THIS_PROPERTIES = 0xFF << Self::THIS_PROPERTIES_SHIFT;
    }
}

impl FunctionFlags {
    const THIS_PROPERTIES_SHIFT: u32 = 24;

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
