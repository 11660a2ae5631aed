//! Runs a child to its end, and asks the kernel what it used. The standard library does not tell.

use std::io::{self, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

/// A child that runs longer has hung.
const TIME_LIMIT_SECONDS: u32 = 600;

#[derive(Debug)]
pub struct Finished {
    /// Standard output and standard error, as they came.
    pub output: String,
    pub status: ExitStatus,
    pub time: Duration,
    pub peak_resident_bytes: u64,
}

impl Finished {
    /// The number on the line that a driver prints once all its checks have passed.
    pub fn result(&self) -> Result<f64> {
        let number = self.output.lines().find_map(|line| line.strip_prefix("result ")?.parse().ok());
        number.with_context(|| format!("it printed no result\n{}", self.output))
    }
}

/// Has a signal end the child if it hangs.
pub fn limit_time(command: &mut Command) -> &mut Command {
    limit_time_to(TIME_LIMIT_SECONDS, command)
}

/// Has `SIGALRM` end the child after so long.
pub fn limit_time_to(seconds: u32, command: &mut Command) -> &mut Command {
    // SAFETY: `alarm` is async-signal-safe, so it may run between fork and exec. The alarm outlives exec.
    unsafe {
        command.pre_exec(move || {
            libc::alarm(seconds);
            Ok(())
        })
    }
}

/// A child that does not succeed is an error, which quotes its output.
pub fn run(command: Command) -> Result<Finished> {
    let finished = run_to_any_end(command)?;
    let Finished { status, output, .. } = &finished;
    if status.signal() == Some(libc::SIGALRM) {
        bail!("it was stopped after {TIME_LIMIT_SECONDS} seconds\n{output}");
    }
    ensure!(status.success(), "{status}\n{output}");
    Ok(finished)
}

pub fn run_to_any_end(mut command: Command) -> Result<Finished> {
    let (mut reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    limit_time(&mut command);
    let start = Instant::now();
    let child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    // It holds the pipe's other end, and the read would wait for that.
    drop(command);
    let mut output = Vec::new();
    reader.read_to_end(&mut output)?;
    let (status, usage) = wait(child.id())?;
    let time = start.elapsed();

    let output = String::from_utf8_lossy(&output).trim_end().to_owned();
    // Linux counts this in units of 1,024 bytes.
    Ok(Finished { output, status, time, peak_resident_bytes: usage.ru_maxrss as u64 * 1024 })
}

fn wait(child: u32) -> io::Result<(ExitStatus, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, so zeroes are a valid value.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals of the right types.
    if unsafe { libc::wait4(child as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((ExitStatus::from_raw(status), usage))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Result<Finished> {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        run(command)
    }

    #[test]
    fn a_result_is_found_among_other_lines() {
        assert_eq!(shell("echo warning >&2; echo result 2.5").unwrap().result().unwrap(), 2.5);
    }

    #[test]
    fn a_missing_result_a_bad_status_and_a_signal_are_all_failures() {
        assert_eq!(shell("echo hi").unwrap().result().unwrap_err().to_string(), "it printed no result\nhi");
        assert_eq!(shell("echo result 1; exit 3").unwrap_err().to_string(), "exit status: 3\nresult 1");
        assert!(shell("echo result 1; kill -KILL $$").unwrap_err().to_string().contains("SIGKILL"));
    }

    #[test]
    fn peak_memory_is_that_of_one_child() {
        let large = shell("dd if=/dev/zero of=/dev/null bs=64M count=1").unwrap().peak_resident_bytes;
        let small = shell("true").unwrap().peak_resident_bytes;
        assert!(small < 32 << 20 && (64 << 20..96 << 20).contains(&large), "{small} and {large}");
    }
}
