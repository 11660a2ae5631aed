//! `switch`: a jump table if its cases are integers that lie close together, and otherwise a test for each.

use oxc_ast::ast::SwitchStatement;
use oxc_span::GetSpan;
use patas_bytecode::{Arithmetic, Label, Operand};
use patas_layout::{Kinds, Value, number};

use super::Emitter;
use super::condition::Test;
use super::control::Control;
use crate::Site;

/// With fewer cases, testing each is as quick.
const MIN_TABLE_CASES: usize = 4;
const MAX_ENTRIES_PER_CASE: usize = 8;
/// A table may always have this many entries, so that cases for the characters of ASCII get one.
const FREE_ENTRIES: usize = 128;

struct Table {
    /// The value that the first entry is for.
    first: i32,
    entries: Vec<Label>,
}

impl Table {
    fn new(cases: &[(i32, Label)], default: Label) -> Option<Self> {
        let values = || cases.iter().map(|&(value, _)| value);
        let (lowest, highest) = (values().min()?, values().max()?);
        let fits = |first: i32| {
            (highest.abs_diff(first) as usize) < FREE_ENTRIES.max(cases.len() * MAX_ENTRIES_PER_CASE)
        };
        // A table that starts at zero needs no subtraction.
        let first = [lowest.min(0), lowest].into_iter().find(|&first| fits(first))?;
        let mut entries = vec![default; highest.abs_diff(first) as usize + 1];
        for &(value, label) in cases.iter().rev() {
            entries[value.abs_diff(first) as usize] = label;
        }
        (cases.len() >= MIN_TABLE_CASES).then_some(Self { first, entries })
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn switch_statement(&mut self, statement: &'a SwitchStatement<'a>) {
        let cases = &statement.cases;
        let labels: Vec<_> = cases.iter().map(|_| self.code.label()).collect();
        let exit = self.code.label();
        let default = cases.iter().position(|case| case.test.is_none()).map_or(exit, |index| labels[index]);
        let tests: Vec<_> = cases
            .iter()
            .zip(&labels)
            .filter_map(|(case, &label)| Some((case.test.as_ref()?, label)))
            .collect();
        let mut value = self.operand(&statement.discriminant);
        for (test, _) in &tests {
            value = self.preserve(value, test.span().start, test.span().end);
        }
        self.in_scope_at(statement.span.start, |this| {
            this.hoist_functions(cases.iter().flat_map(|case| &case.consequent));
            let integer = |test| this.scalar(test)?.as_number().and_then(number::exact_int32);
            let integers: Option<Vec<_>> =
                tests.iter().map(|&(test, label)| Some((integer(test)?, label))).collect();
            if let Some(table) = integers.and_then(|integers| Table::new(&integers, default)) {
                this.at(statement.span.start);
                this.jump_through(&table, value, default);
            } else {
                for &(test, label) in &tests {
                    let mark = this.code.mark();
                    let candidate = this.operand(test);
                    this.at(test.span().start);
                    this.jump_if_test(Test::strict_equal(value, candidate), true, label);
                    this.code.release(mark);
                }
            }
            this.code.jump(default);
            this.controls.push(Control::Breakable { exit });
            for (case, &label) in cases.iter().zip(&labels) {
                this.code.bind(label);
                this.statements(&case.consequent);
            }
            this.controls.pop();
        });
        self.code.bind(exit);
    }

    /// `Switch` takes only the int32 form of a number, but a double such as 1.0 or -0 must match too.
    fn jump_through(&mut self, table: &Table, value: Operand, default: Label) {
        let mark = self.code.mark();
        if table.first == 0 {
            self.code.switch(value, &table.entries);
        }
        self.code.jump_if_kind(
            value,
            if table.first == 0 { !Kinds::DOUBLE } else { !Kinds::NUMBER },
            default,
        );
        let (dst, zero) = (self.code.temporary(), self.code.scalar(Value::int32(0)));
        let index = self.arithmetic(Arithmetic::Or, Site::BitOr, dst, value, zero);
        self.jump_if_test(Test::strict_equal(index, value), false, default);
        if table.first != 0 {
            let first = self.code.scalar(Value::int32(table.first));
            self.arithmetic(Arithmetic::Sub, Site::Subtract, dst, index, first);
            self.arithmetic(Arithmetic::Or, Site::BitOr, dst, index, zero);
        }
        self.code.switch(index, &table.entries);
        self.code.release(mark);
    }
}
