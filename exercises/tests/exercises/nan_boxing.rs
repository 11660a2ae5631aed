use anyhow::{Result, ensure};
use exercises::given::Unboxed;
use patas::Value;
use patas::layout::Tag;

/// The second is what x86-64 makes of 0 / 0. The rest would read as other kinds, were they stored as they are.
const NANS: [u64; 5] = [0x7FF8 << 48, 0xFFF8 << 48, 0xFFF9 << 48 | 7, 0xFFFA << 48, u64::MAX];

pub fn check(pack: fn(Unboxed) -> u64, unpack: fn(u64) -> Option<Unboxed>) -> Result<()> {
    let ints = [7, 0, -1, i32::MIN, i32::MAX].map(|int| (Unboxed::Int32(int), Value::int32(int)));
    let doubles = [1.5, 7.0, 0.0, -0.0, f64::MIN, 5e-324, f64::NEG_INFINITY]
        .map(|double| (Unboxed::Double(double), Value::double(double)));
    let bools = [false, true].map(|bool| (Unboxed::Bool(bool), Value::bool(bool)));
    let objects = [16, 0xFFFF_FFFF_FFF0].map(|at| (Unboxed::Object(at), Value::tagged(Tag::Object, at)));
    for (unboxed, value) in [&ints[..], &doubles, &bools, &objects].concat() {
        let (expected, yours) = (value.bits(), pack(unboxed));
        ensure!(yours == expected, "pack({unboxed:?})\nexpected {expected:#018X}\nyours    {yours:#018X}");
        check_unpack(unpack, value, Some(unboxed))?;
    }
    for bits in NANS {
        let yours = pack(Unboxed::Double(f64::from_bits(bits)));
        let value = Value::from_bits(yours);
        ensure!(
            value.as_double().is_some_and(f64::is_nan),
            "pack of the NaN {bits:#018X} gave {yours:#018X}, which the engine reads as {value:?} and not as a NaN"
        );
    }
    for &bits in &NANS[..2] {
        check_unpack(unpack, Value::from_bits(bits), Some(Unboxed::Double(f64::NAN)))?;
    }
    let others = [Value::HOLE, Value::tagged(Tag::Cell, 16), Value::tagged(Tag::String, 16)];
    others.into_iter().try_for_each(|value| check_unpack(unpack, value, None))
}

/// As text, 0.0 differs from -0.0 and a NaN equals a NaN.
fn check_unpack(unpack: fn(u64) -> Option<Unboxed>, value: Value, expected: Option<Unboxed>) -> Result<()> {
    let [expected, yours] = [expected, unpack(value.bits())].map(|it| format!("{it:?}"));
    ensure!(yours == expected, "unpack({:#018X})\nexpected {expected}\nyours    {yours}", value.bits());
    Ok(())
}
