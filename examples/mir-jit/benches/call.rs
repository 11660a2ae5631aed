//! Compares a call of compiled MIR with a call through a Rust function pointer.

use std::hint::black_box;
use std::time::{Duration, Instant};

use mir_jit::Formula;
use patas::standalone::MirJit;

const CALLS: u32 = 2_000_000;
const ROUNDS: usize = 50;

fn time(function: impl Fn(f64) -> f64) -> Duration {
    let started = Instant::now();
    for index in 0..CALLS {
        black_box(function(black_box(f64::from(index))));
    }
    started.elapsed()
}

fn main() -> Result<(), mir_jit::Error> {
    let formula = Formula::compile(&MirJit::standard()?, "x * x + 1")?;
    let pointer: fn(f64) -> f64 = black_box(|x| x * x + 1.0);
    let mut best = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        best[0] = best[0].min(time(pointer));
        best[1] = best[1].min(time(|x| formula.value.call(x).expect("it has no guard")));
    }
    for (name, time) in ["function pointer", "compiled MIR"].into_iter().zip(best) {
        println!("{name}: {:.2} ns a call", time.as_secs_f64() * 1e9 / f64::from(CALLS));
    }
    Ok(())
}
