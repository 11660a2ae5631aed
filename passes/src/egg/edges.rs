//! The values on which rules go wrong, and a seeded way to combine them.

use fastrand::Rng;
use patas_mir::{Constant, Type};

/// Values of one type to try.
#[derive(Clone)]
pub(super) struct Pool {
    /// The likeliest to matter, simplest first.
    sharp: Vec<Constant>,
    others: Vec<Constant>,
    ty: Type,
}

impl Pool {
    pub fn new(ty: Type) -> Self {
        let powers = (1..i32::BITS).map(|bit| 1i32 << bit);
        let near_powers = powers.flat_map(|power| [power.wrapping_sub(1), power, power.wrapping_add(1)]);
        let decimal = (2..=9).map(|digits| 10i32.pow(digits));
        let ints = (4..=40).chain(near_powers).chain(decimal).flat_map(|int| [int, int.wrapping_neg()]);
        let sharp_ints = [0, 1, -1, 2, -2, 3, -3, 31, 32, 33, i32::MAX, i32::MIN, i32::MIN + 1];

        let (sharp, others) = match ty {
            Type::Int32 => (sharp_ints.map(Constant::Int32).to_vec(), ints.map(Constant::Int32).collect()),
            _ => {
                let subnormal = f64::from_bits(1);
                let ordinary = [0.0, 1.0, 2.0, 0.5, 3.0, 0.1];
                let extreme = [f64::INFINITY, f64::NAN, f64::MAX, f64::MIN_POSITIVE, subnormal];
                let fractions = (2..=33).chain([52, 53, 54]).map(|bit| 1.0 / (1u64 << bit) as f64);
                let large = [31, 32, 52, 53, 63].map(|bit| (1u64 << bit) as f64);
                let near_large = large.into_iter().flat_map(|it| [it - 1.0, it - 0.5, it, it.next_up()]);
                let awkward = [1.5, 2.5, 0.3, 1.0 / 3.0, 1.0 + f64::EPSILON, 1e-200, 1e200, 3.0 * subnormal];
                let others = signed(fractions.chain(near_large).chain(awkward));
                let whole = ints.step_by(2).map(|int| Constant::float64(int.into()));
                (signed(ordinary.into_iter().chain(extreme)).collect(), others.chain(whole).collect())
            }
        };
        Self { sharp, others, ty }
    }

    /// Adds the number, its neighbours and, for an int32, the values that divide or shift by it badly.
    pub fn add_near(&mut self, number: f64) {
        let near: Vec<_> = if self.ty == Type::Int32 {
            let int = number as i64 as i32;
            let last_multiple = i32::MAX - i32::MAX.checked_rem(int).unwrap_or(0);
            let centres = [int, int.wrapping_mul(2), last_multiple, 1i32.wrapping_shl(int as u32)];
            let around = centres.into_iter().flat_map(|it| [it, it.wrapping_sub(1), it.wrapping_add(1)]);
            around.flat_map(|it| [it, it.wrapping_neg()]).map(Constant::Int32).collect()
        } else {
            signed([number, number.next_down(), number.next_up(), number.recip()].into_iter()).collect()
        };
        for value in near {
            if !self.sharp.contains(&value) {
                self.sharp.push(value);
            }
        }
    }

    fn draw(&self, rng: &mut Rng) -> Constant {
        // An index is drawn as a `u32`, so that hosts of any word size draw the same.
        let pick = |values: &[Constant], rng: &mut Rng| values[rng.u32(..values.len() as u32) as usize];
        match rng.u32(..5) {
            0 | 1 => pick(&self.sharp, rng),
            2 | 3 => pick(&self.others, rng),
            _ if self.ty == Type::Int32 => Constant::Int32(rng.i32(..)),
            _ => Constant::float64(f64::from(rng.i32(..)) / f64::from(rng.u32(1..))),
        }
    }
}

fn signed(magnitudes: impl Iterator<Item = f64>) -> impl Iterator<Item = Constant> {
    magnitudes.flat_map(|it| [it, -it]).map(Constant::float64)
}

/// Endless tuples with a value from each pool. They start with every combination of all the values, or else of
/// the sharp ones, if there are at most `room` of those. The rest are drawn at random.
pub(super) fn tuples(pools: &[Pool], room: usize, mut rng: Rng) -> impl Iterator<Item = Vec<Constant>> {
    let combinations = |count: fn(&Pool) -> usize| {
        let total = pools.iter().try_fold(1usize, |total, pool| total.checked_mul(count(pool)));
        total.filter(|&total| total <= room).map(|total| (total, count))
    };
    let listed = combinations(|pool| pool.sharp.len() + pool.others.len())
        .or_else(|| combinations(|pool| pool.sharp.len()));
    (0..).map(move |mut index: usize| match listed {
        Some((total, count)) if index < total => {
            let digit = |pool: &Pool| {
                let place = index % count(pool);
                index /= count(pool);
                pool.sharp.get(place).copied().unwrap_or_else(|| pool.others[place - pool.sharp.len()])
            };
            pools.iter().map(digit).collect()
        }
        _ => pools.iter().map(|pool| pool.draw(&mut rng)).collect(),
    })
}
