//! The cases of one step, gathered on the host and then run in one process.
//!
//! An emulator takes longer to start than thousands of cases take to run. So a case only says what the data
//! holds before its call, and is judged later on the words that the call changed.

use std::fs::File;

use patas_backend::CodeMemory;
use patas_layout::{Address, WORD};

use super::{DATA_WORDS, Driver, Order, Record};
use crate::machine::cannot_run;

/// What one call did.
#[derive(Debug, Default)]
pub(crate) struct Observed {
    pub result: u64,
    /// Each word of the data that changed, in order, with its new value.
    pub changes: Vec<(usize, u64)>,
    /// The return address of each call that left for the runtime, and that of the frame which made it.
    pub calls: Vec<[Address; 2]>,
    /// The return address of the exit that was taken.
    pub exit: Option<Address>,
    /// At that exit: the saved registers, and all above them up to the code's frame pointer.
    pub stack: Vec<u64>,
}

pub(crate) trait Case {
    /// Says what is wrong, if anything is.
    fn judge(&self, observed: &Observed) -> Result<(), String>;

    /// The code, its inputs and its disassembly.
    fn describe(&self) -> String;

    fn should_crash(&self) -> bool {
        false
    }
}

pub(crate) struct Batch<'a> {
    driver: &'a Driver<'a>,
    loads: Vec<u8>,
    code: Vec<u8>,
    calls: Vec<u8>,
    /// What the driver's data will hold when it has followed the orders so far.
    data: Vec<u64>,
    cases: Vec<Box<dyn Case + 'a>>,
}

impl<'a> Batch<'a> {
    pub fn new(driver: &'a Driver<'a>) -> Self {
        let (loads, code, calls) = Default::default();
        Self { driver, loads, code, calls, data: vec![0; DATA_WORDS], cases: Vec::new() }
    }

    /// Gives the address that the code will have.
    pub fn install(&mut self, bytes: &[u8]) -> Address {
        let address = self.driver.code + self.code.len() as u64;
        self.code.extend_from_slice(bytes);
        self.code.resize(self.code.len().next_multiple_of(CodeMemory::ALIGNMENT), 0);
        address
    }

    /// Gives code pages of its own.
    pub fn install_at(&mut self, address: Address, bytes: &[u8]) {
        append(&mut self.loads, Order::Load, &[address, bytes.len() as u64]);
        self.loads.extend_from_slice(bytes);
    }

    /// Has `code` called as a C function on the data, which begins with `data`. Only that much is watched.
    pub fn call(&mut self, code: Address, data: &[u64], case: impl Case + 'a) {
        for (index, word) in changes(&self.data[..data.len()], data) {
            append(&mut self.calls, Order::Set, &[index as u64, word]);
            self.data[index] = word;
        }
        append(&mut self.calls, Order::Call, &[code, data.len() as u64]);
        self.cases.push(Box::new(case));
    }

    /// Gives the number of cases, or what is wrong with the first that fails.
    pub fn run(mut self) -> Result<usize, String> {
        let code = std::mem::take(&mut self.code);
        if !code.is_empty() {
            self.install_at(self.driver.code, &code);
        }
        append(&mut self.calls, Order::End, &[]);
        let orders = self.driver.write("orders", &[self.loads, self.calls].concat())?;
        let mut command = self.driver.command();
        let output = File::open(orders).and_then(|orders| command.stdin(orders).output());
        let output = output.map_err(|why| cannot_run(&command, &why))?;
        let errors = String::from_utf8_lossy(&output.stderr);
        let died = format!("the driver stopped ({}) {}", output.status, errors.trim_end());

        let words: Vec<_> =
            output.stdout.as_chunks::<WORD>().0.iter().map(|&it| u64::from_le_bytes(it)).collect();
        let mut records = &words[..];
        for case in &self.cases {
            let verdict = match read_call(&mut records) {
                Ok(_) if case.should_crash() => {
                    Err("it returned, and should have stopped the process".into())
                }
                Ok(observed) => case.judge(&observed),
                Err(Some(Record::Crashed)) if case.should_crash() => Ok(()),
                Err(Some(Record::Crashed)) => Err(format!("it crashed with {errors}")),
                Err(Some(_)) => Err("it hung".into()),
                Err(None) => Err(format!("in this case or soon after, {died}")),
            };
            verdict.map_err(|problem| format!("{problem}\n{}", case.describe()))?;
        }
        if output.status.success() { Ok(self.cases.len()) } else { Err(died) }
    }
}

fn append(orders: &mut Vec<u8>, order: Order, operands: &[u64]) {
    orders.extend_from_slice(&(order as u64).to_le_bytes());
    operands.iter().for_each(|operand| orders.extend_from_slice(&operand.to_le_bytes()));
}

/// Takes the records of one call. If it did not return, gives the record that says why, if there is one.
fn read_call(records: &mut &[u64]) -> Result<Observed, Option<Record>> {
    let mut observed = Observed::default();
    while let [kind, count, rest @ ..] = *records {
        let Some((words, later)) = rest.split_at_checked(*count as usize) else { break };
        *records = later;
        match (Record::from_repr(*kind as usize), words) {
            (Some(Record::Changed), &[index, word]) => observed.changes.push((index as usize, word)),
            (Some(Record::Called), &[inner, outer]) => observed.calls.push([inner, outer]),
            (Some(Record::Exited), &[address]) => observed.exit = Some(address),
            (Some(Record::Stack), stack) => observed.stack = stack.to_vec(),
            (Some(Record::Returned), &[result]) => return Ok(Observed { result, ..observed }),
            (ending, _) => return Err(ending),
        }
    }
    Err(None)
}

/// Each word of `after` that differs from `before`, with its index.
pub(crate) fn changes(before: &[u64], after: &[u64]) -> Vec<(usize, u64)> {
    // Most words stay as they were, and comparing slices is quick even in a build without optimisation.
    const RUN: usize = 16;
    let mut found = Vec::new();
    for (run, (before, after)) in before.chunks(RUN).zip(after.chunks(RUN)).enumerate() {
        if before != after {
            let differing = (0..after.len()).filter(|&index| before[index] != after[index]);
            found.extend(differing.map(|index| (run * RUN + index, after[index])));
        }
    }
    found
}
