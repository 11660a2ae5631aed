//! Runs some JavaScript, and says what the JIT compiled on the way.

use patas::js::JavaScript;
use patas::{Builder, Event, Options, Source};

const PROGRAM: &str = "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } fib(25)";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // By default Warp compiles on a thread of its own, and a program this short might end first.
    let options = Options { main_thread: true, ..Options::default() };
    let mut engine = Builder::standard().options(options).build(&JavaScript)?;
    engine.listen(|event| {
        if let Event::Compiled { tier, function, .. } = event {
            println!("{tier} compiled {function}");
        }
    });
    println!("{}", engine.evaluate(Source::new("fib.js", PROGRAM))?);
    Ok(())
}
