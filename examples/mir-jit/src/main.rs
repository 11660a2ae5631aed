//! Prints a formula's value at one number, or its integral between two.

use std::error::Error;
use std::process::ExitCode;

use mir_jit::Formula;
use patas::standalone::MirJit;

const STRIPS: i32 = 10_000_000;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned()).collect();
    match calculate(&arguments) {
        Ok(result) => {
            println!("{result}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn calculate(arguments: &[String]) -> Result<f64, Box<dyn Error>> {
    let compile = |text| Formula::compile(&MirJit::standard()?, text);
    let number = |text: &str| text.parse::<f64>().map_err(|_| format!("`{text}` is not a number"));
    let result = match arguments {
        [text, x] => compile(text)?.value.call(number(x)?),
        [text, from, to] => compile(text)?.integral.call(number(from)?, number(to)?, STRIPS),
        _ => return Err("write `mir-jit FORMULA X` or `mir-jit FORMULA FROM TO`".into()),
    };
    Ok(result.map_err(mir_jit::Error::from)?)
}
