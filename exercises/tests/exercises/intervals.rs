use anyhow::{Result, bail};
use exercises::given::Interval;
use patas::mir::eval::{NoMachine, evaluate};
use patas::mir::{IntOp, Op};

const BOUNDS: [(i32, i32); 14] = [
    (1, 3),
    (10, 20),
    (0, 0),
    (-4, 7),
    (-9, -2),
    (-1, -1),
    (30, 33),
    (0, 46_340),
    (-46_341, 5),
    (0, i32::MAX),
    (i32::MAX - 3, i32::MAX),
    (i32::MIN, i32::MIN + 3),
    (i32::MIN, -1),
    (i32::MIN, i32::MAX),
];

/// Both ends, and enough beside them to have every shift count.
fn samples(Interval { low, high }: Interval) -> impl Iterator<Item = i32> + Clone {
    (low..=high).take(32).chain([high])
}

/// Gives nothing for an overflow.
fn result(op: IntOp, x: i32, y: i32) -> Option<i32> {
    let operands = [x, y].map(|int| (int as u32).into());
    evaluate(Op::Int(op, op.strict_checks()), &operands, &mut NoMachine).ok().map(|bits| bits as i32)
}

fn show(interval: Option<Interval>) -> String {
    interval.map_or("may overflow".to_owned(), |Interval { low, high }| format!("[{low}, {high}]"))
}

pub fn check(range: fn(IntOp, Interval, Interval) -> Option<Interval>) -> Result<()> {
    let intervals = BOUNDS.map(|(low, high)| Interval { low, high });
    for (op, sign) in [(IntOp::Add, "+"), (IntOp::Sub, "-"), (IntOp::Mul, "*"), (IntOp::ShiftRight, ">>")] {
        for (left, right) in intervals.into_iter().flat_map(|left| intervals.map(|right| (left, right))) {
            let mut pairs = samples(left).flat_map(|x| samples(right).map(move |y| (x, y)));
            let results: Option<Vec<_>> = pairs.clone().map(|(x, y)| result(op, x, y)).collect();
            let expected =
                results.and_then(|all| Some(Interval { low: *all.iter().min()?, high: *all.iter().max()? }));
            let yours = range(op, left, right);
            if yours == expected {
                continue;
            }
            let is_missed = |&(x, y): &_| {
                yours.is_some_and(|it| result(op, x, y).is_none_or(|z| !(it.low..=it.high).contains(&z)))
            };
            let verdict = match pairs.find(is_missed) {
                Some((x, y)) => format!("Yours is unsound: it leaves out {x} {sign} {y}."),
                None => "Yours is sound, but not tight.".to_owned(),
            };
            let [left, right, expected, yours] = [Some(left), Some(right), expected, yours].map(show);
            bail!("{left} {sign} {right}\nexpected {expected}\nyours    {yours}\n{verdict}");
        }
    }
    Ok(())
}
