//! Instructions that go to a label, or take its address.
//!
//! | Short form | Reach | Long form |
//! |---|---|---|
//! | `tbz` | 32 KB | the opposite branch, over a `b` |
//! | `b.cond`, `cbz` | 1 MB | the same |
//! | `b`, `bl` | 128 MB | none |
//! | `adr` | 1 MB | an `adr` for the lower half of the distance, and an addition of the upper |

use patas_backend::{Displacement, Encoding, Refusal};
use patas_lir::Width::{I32, I64, Pointer};
use patas_lir::{Label, Operand, Register, Width};

use crate::conditions::Flag;
use crate::encode::{Encoder, rd, rm, rn, sf};
use crate::immediates::MOVZ;
use crate::integer::{Extend, Sum};
use crate::registers::TEMPORARY;

pub(crate) const B: u32 = 0x1400_0000;
pub(crate) const BL: u32 = 0x9400_0000;
pub(crate) const BR: u32 = 0xD61F_0000;
pub(crate) const BLR: u32 = 0xD63F_0000;
pub(crate) const RET: u32 = 0xD65F_03C0;
pub(crate) const UDF: u32 = 0;
pub(crate) const NOP: u32 = 0xD503_201F;
const B_COND: u32 = 0x5400_0000;
const CBZ: u32 = 0x3400_0000;
const TBZ: u32 = 0x3600_0000;
/// Makes `cbnz` of `cbz`, and `tbnz` of `tbz`.
const NONZERO: u32 = 1 << 24;
const ADR: u32 = 0x1000_0000;

/// A signed count of words, in a field of `BITS` bits from bit `LOWEST` of the instruction at `INDEX`.
const fn words<const BITS: u32, const LOWEST: u32, const INDEX: usize>() -> Displacement {
    let limit = 2 << BITS;
    Displacement {
        reach: 4 * INDEX as i64 - limit..=limit - 4,
        patch: |bytes, distance| {
            let words = distance / 4 - INDEX as i64;
            Encoding::fill_word(bytes, INDEX, (words as u32 & ((1 << BITS) - 1)) << LOWEST);
        },
    }
}

static WORDS_14: Displacement = words::<14, 5, 0>();
pub(crate) static WORDS_19: Displacement = words::<19, 5, 0>();
static WORDS_26: Displacement = words::<26, 0, 0>();
static WORDS_26_SECOND: Displacement = words::<26, 0, 1>();

/// The label is aligned, so the two bits that `adr` has beyond [`WORDS_19`] stay zero.
static FAR_ADDRESS: Displacement = Displacement {
    reach: i32::MIN as i64..=i32::MAX as i64,
    patch: |bytes, distance| {
        (WORDS_19.patch)(bytes, distance & 0xFFFF);
        Encoding::fill_word(bytes, 1, (distance as u32 >> 16) << 5);
    },
};

impl Encoder<'_> {
    pub fn go_to_label(&mut self, opcode: u32, target: Label) {
        self.code.refer(target, Encoding::words(&[opcode], &WORDS_26), None);
    }

    pub fn go_to_address(&mut self, opcode: u32, code: Operand) -> Result<(), Refusal> {
        let code = self.read(Pointer, code)?;
        self.code.put_word(opcode | rn(code));
        Ok(())
    }

    fn conditional(&mut self, branch: u32, opposite: u32, reach: &'static Displacement, target: Label) {
        const OVER_THE_NEXT: u32 = 2 << 5;
        let far = Encoding::words(&[opposite | OVER_THE_NEXT, B], &WORDS_26_SECOND);
        self.code.refer(target, far, Some(Encoding::words(&[branch], reach)));
    }

    pub fn jump_if(&mut self, flag: Flag, target: Label) {
        self.conditional(B_COND | flag.as_branch(), B_COND | (!flag).as_branch(), &WORDS_19, target);
    }

    pub fn jump_on_zero(&mut self, width: Width, register: Register, is_zero: bool, target: Label) {
        let branch = CBZ | sf(width) | rd(register) | if is_zero { 0 } else { NONZERO };
        self.conditional(branch, branch ^ NONZERO, &WORDS_19, target);
    }

    pub fn jump_on_bit(&mut self, register: Register, bit: u32, is_set: bool, target: Label) {
        let branch =
            TBZ | (bit >> 5) << 31 | (bit & 31) << 19 | rd(register) | if is_set { NONZERO } else { 0 };
        self.conditional(branch, branch ^ NONZERO, &WORDS_14, target);
    }

    pub fn address_of_label(&mut self, to: Register, label: Label) {
        const SHIFTED_BY_16: u32 = 1 << 21;
        let far = [
            ADR | rd(to),
            MOVZ | sf(I32) | SHIFTED_BY_16 | rd(TEMPORARY),
            Sum::Add.extended(I64, Extend::Sxtw) | rm(TEMPORARY) | rn(to) | rd(to),
        ];
        self.code.refer(
            label,
            Encoding::words(&far, &FAR_ADDRESS),
            Some(Encoding::words(&far[..1], &WORDS_19)),
        );
    }
}
