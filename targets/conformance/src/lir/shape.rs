//! From the shape of an instruction to its cases: every form of operand on edge values, and then every register
//! in every place, alone and shared with other operands.

use std::ops::Range;

use patas_layout::WORD;
use patas_lir::{Address, Class, Inst, Operand, Register, Width};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::rig::Rig;
use super::state::{MEMORY, State};
use crate::Checked;
use crate::edges::{DOUBLES, IMMEDIATES, INTS, OFFSETS, RUBBISH, WORDS};

/// The most combinations of values, or of registers, that one shape gets.
const MOST_COMBINATIONS: usize = 1800;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Register,
    Memory,
    Immediate,
}

#[derive(Clone)]
pub(super) struct Input {
    width: Width,
    forms: &'static [Form],
    values: Vec<u64>,
    /// Whether the rest of its register is zero, as the result of another instruction's would be.
    is_clean: bool,
}

impl Input {
    pub fn new(width: Width, forms: &'static [Form]) -> Self {
        let ints = INTS.iter().map(|&int| int as u64);
        let values = match width {
            Width::I8 | Width::I16 => vec![0, 1, 0x7F, 0x80, 0xFF, 0x100, 0x7FFF, 0x8000, 0xFFFF],
            Width::I32 => ints.collect(),
            Width::I64 | Width::Pointer => ints.take(7).chain(WORDS).collect(),
            Width::F64 => DOUBLES.map(f64::to_bits).to_vec(),
        };
        Self { width, forms, values, is_clean: false }
    }

    pub fn register(width: Width) -> Self {
        Self::new(width, &[Form::Register])
    }

    pub fn operand(width: Width) -> Self {
        Self::new(width, &[Form::Register, Form::Memory, Form::Immediate])
    }

    pub fn place(width: Width) -> Self {
        Self::new(width, &[Form::Register, Form::Memory])
    }

    pub fn only(self, values: impl IntoIterator<Item = u64>) -> Self {
        Self { values: values.into_iter().collect(), is_clean: true, ..self }
    }

    fn immediates(&self) -> Vec<u64> {
        let more =
            IMMEDIATES.iter().map(|&int| int as u64).filter(|_| !self.is_clean && self.width != Width::F64);
        self.values.iter().copied().chain(more).collect()
    }
}

/// How many of a shape's cases to run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// A seeded share, for a shape that differs little from one that gets them all.
    Sample,
    All,
    /// Also all combinations of registers, since some machines tie such instructions to particular ones.
    Exhaustive,
}

pub(super) struct Shape<'a> {
    pub result: Option<Width>,
    pub inputs: Vec<Input>,
    pub effort: Effort,
    /// Takes the result's register and the inputs.
    pub make: &'a dyn Fn(Register, &[Operand]) -> Inst,
}

/// Every way to take one item from each list, or a seeded sample if there are too many.
fn combinations<T: Copy>(lists: &[Vec<T>], random: &mut impl Rng) -> Vec<Vec<T>> {
    let count: usize = lists.iter().map(Vec::len).product();
    let nth = |mut number: usize| {
        let digit = |list: &Vec<T>| {
            let item = list[number % list.len()];
            number /= list.len();
            item
        };
        lists.iter().map(digit).collect()
    };
    let mut numbers = rand::seq::index::sample(random, count, count.min(MOST_COMBINATIONS)).into_vec();
    numbers.sort_unstable();
    numbers.into_iter().map(nth).collect()
}

impl Rig<'_> {
    pub(super) fn check_shape(&mut self, shape: &Shape) -> Checked {
        self.on_edge_values(shape)?;
        self.with_every_register(shape)
    }

    pub(super) fn candidates(&self, width: Width) -> Vec<Register> {
        match self.conventions() {
            conventions if width == Width::I64 && conventions.splits_words() => {
                conventions.pairs.iter().map(|&[low, _]| low).collect()
            }
            conventions => conventions.allocatable.of_class(width.class()).collect(),
        }
    }

    /// The registers that each input can take in its form, and then those for the result.
    fn choices(&self, shape: &Shape, forms: &[Form]) -> Vec<Vec<Register>> {
        let width =
            |(input, &form): (&Input, _)| if form == Form::Register { input.width } else { Width::Pointer };
        let widths =
            shape.inputs.iter().zip(forms).map(width).chain([shape.result.unwrap_or(Width::Pointer)]);
        widths.map(|width| self.candidates(width)).collect()
    }

    /// A register from each list, all different as far as there are enough.
    fn apart(&mut self, choices: &[Vec<Register>]) -> Vec<Register> {
        let (mut chosen, mut taken) = (Vec::new(), Vec::new());
        for list in choices {
            let free: Vec<_> = list.iter().copied().filter(|register| !taken.contains(register)).collect();
            let register = *free.choose(&mut self.random).unwrap_or(&list[0]);
            chosen.push(register);
            let pair = self.conventions().pairs.iter().find(|pair| pair.contains(&register));
            taken.extend(pair.copied().unwrap_or([register; 2]));
        }
        chosen
    }

    fn skips(&mut self, shape: &Shape) -> bool {
        shape.effort == Effort::Sample && !self.random.random_ratio(1, 8)
    }

    fn any_values(&mut self, shape: &Shape) -> Vec<u64> {
        shape
            .inputs
            .iter()
            .map(|input| *input.values.choose(&mut self.random).expect("it has values"))
            .collect()
    }

    fn on_edge_values(&mut self, shape: &Shape) -> Checked {
        let forms: Vec<_> = shape.inputs.iter().map(|input| input.forms.to_vec()).collect();
        for forms in combinations(&forms, &mut self.random) {
            let registers = self.apart(&self.choices(shape, &forms));
            let Some(constant) = forms.iter().position(|&form| form == Form::Immediate) else {
                let values: Vec<_> = shape.inputs.iter().map(|input| input.values.clone()).collect();
                let mut rows = combinations(&values, &mut self.random);
                let is_thinned = forms.contains(&Form::Memory) && rows.len() > 100;
                rows.retain(|_| !self.skips(shape) && (!is_thinned || self.random.random_ratio(1, 8)));
                self.check_rows(shape, &operands(&forms, &registers, 0), &registers, &rows)?;
                continue;
            };
            for immediate in shape.inputs[constant].immediates() {
                if !self.skips(shape) {
                    let (rows, bits) = (
                        self.rows_around(shape, constant, immediate),
                        self.spelling(shape, constant, immediate),
                    );
                    self.check_rows(shape, &operands(&forms, &registers, bits), &registers, &rows)?;
                }
            }
        }
        Ok(())
    }

    /// Both `-1` and `0xFFFF_FFFF` are ways to write the same `I32`.
    fn spelling(&mut self, shape: &Shape, input: usize, value: u64) -> i64 {
        match shape.inputs[input].width {
            Width::I32 if self.random.random() => value as i32 as i64,
            width => (value & self.blank.mask(width)) as i64,
        }
    }

    /// A few values for the other inputs, and among them the neighbours of an immediate.
    fn rows_around(&mut self, shape: &Shape, constant: usize, immediate: u64) -> Vec<Vec<u64>> {
        let mut rows: Vec<_> =
            (0..if constant == 0 { 1 } else { 7 }).map(|_| self.any_values(shape)).collect();
        let first = &shape.inputs[0];
        if constant > 0 && !first.is_clean && first.width.class() == Class::Int {
            (0..3).for_each(|step| rows[step][0] = immediate.wrapping_add(step as u64).wrapping_sub(1));
        }
        rows
    }

    fn with_every_register(&mut self, shape: &Shape) -> Checked {
        let plain: Vec<_> = shape.inputs.iter().map(|input| input.forms[0]).collect();
        let places = shape.inputs.len() + usize::from(shape.result.is_some());
        let sharings =
            (1..1u32 << places).filter(|set| set.count_ones() <= 2 || set.count_ones() as usize == places);
        for (register, sharing) in sharings
            .flat_map(|set| self.conventions().allocatable.iter().map(move |it| (it, set)))
            .collect::<Vec<_>>()
        {
            let mixed =
                shape.inputs.iter().map(|input| *input.forms.choose(&mut self.random).expect("it has forms"));
            for forms in [mixed.collect(), plain.clone()] {
                if self.skips(shape) {
                    continue;
                }
                let (choices, shared) = (self.choices(shape, &forms), members(sharing, 0..places));
                if shared.clone().all(|place| choices[place].contains(&register)) {
                    let mut registers = self.apart(&choices);
                    shared.for_each(|place| registers[place] = register);
                    self.check_a_few(shape, &forms, &registers, 2)?;
                }
            }
        }
        if shape.effort == Effort::Exhaustive {
            for registers in combinations(&self.choices(shape, &plain), &mut self.random) {
                self.check_a_few(shape, &plain, &registers, 1)?;
            }
        }
        Ok(())
    }

    fn check_a_few(
        &mut self,
        shape: &Shape,
        forms: &[Form],
        registers: &[Register],
        count: usize,
    ) -> Checked {
        let rows: Vec<_> = (0..count).map(|_| self.any_values(shape)).collect();
        let constant = forms.iter().position(|&form| form == Form::Immediate);
        let bits = constant.map_or(0, |input| self.spelling(shape, input, rows[0][input]));
        self.check_rows(shape, &operands(forms, registers, bits), registers, &rows)
    }

    /// Checks an instruction whose first input is in memory, with every kind of address.
    pub(super) fn check_addresses(&mut self, shape: &Shape) -> Checked {
        let mut forms: Vec<_> = shape.inputs.iter().map(|input| input.forms[0]).collect();
        forms[0] = Form::Memory;
        let scalings = [None, Some(0), Some(1), Some(2), Some(3)];
        for (offset, scaling) in
            OFFSETS.iter().flat_map(|&it| [it, -it]).flat_map(|it| scalings.map(|by| (it, by)))
        {
            let mut choices = self.choices(shape, &forms);
            choices.insert(0, self.candidates(Width::Pointer));
            let mut registers = self.apart(&choices);
            let (index, base) = (registers.remove(0), registers[0]);
            let address =
                Address { base, index: scaling.map(|_| index), shift: scaling.unwrap_or(0), offset };
            let mut operands = operands(&forms, &registers, 0);
            operands[0] = address.into();
            let result = registers[forms.len()];
            let may_share =
                |register: &Register| shape.result.is_some() && choices[forms.len() + 1].contains(register);
            for result in
                [result].into_iter().chain([base].into_iter().chain(address.index).filter(may_share))
            {
                let row = self.any_values(shape);
                self.check_rows(shape, &operands, &[result], &[row])?;
            }
        }
        Ok(())
    }

    /// The result goes in the last of `registers`.
    fn check_rows(
        &mut self,
        shape: &Shape,
        operands: &[Operand],
        registers: &[Register],
        rows: &[Vec<u64>],
    ) -> Checked {
        let piece = self.straight_line(vec![(shape.make)(registers[registers.len() - 1], operands)])?;
        rows.iter().try_for_each(|row| {
            let mut state = self.state();
            state.provide(&shape.inputs, operands, row);
            self.check(&piece, state)
        })
    }
}

fn members(set: u32, among: Range<usize>) -> impl Iterator<Item = usize> + Clone {
    among.filter(move |place| set >> place & 1 != 0)
}

fn operands(forms: &[Form], registers: &[Register], immediate: i64) -> Vec<Operand> {
    let operand = |(place, form): (usize, &Form)| match form {
        Form::Register => registers[place].into(),
        Form::Memory => registers[place].at((place + 1) * WORD).into(),
        Form::Immediate => Operand::Immediate(immediate),
    };
    forms.iter().enumerate().map(operand).collect()
}

impl State<'_> {
    /// Puts each value where its operand is. Where operands share a register, an address wins.
    fn provide(&mut self, inputs: &[Input], operands: &[Operand], values: &[u64]) {
        let all = || inputs.iter().zip(operands.iter().copied()).zip(values.iter().copied());
        for ((input, operand), value) in all() {
            let Operand::Register(register) = operand else { continue };
            let mask = self.mask(input.width);
            if input.is_clean || mask == u64::MAX {
                self.set(input.width, register, value);
            } else {
                self.set(Width::Pointer, register, value & mask | RUBBISH & !mask);
            }
        }
        for (place, ((input, operand), _)) in all().enumerate() {
            let Operand::Memory(address) = operand else { continue };
            // At the end of a word, so that too wide an access shows in the next.
            let end = self.address_of_word(MEMORY + 4 + 4 * place);
            self.aim(address, end - u64::from(self.bits(input.width) / 8));
        }
        for ((input, operand), value) in all() {
            if let Operand::Memory(address) = operand {
                self.store(input.width, address, value);
            }
        }
    }
}
