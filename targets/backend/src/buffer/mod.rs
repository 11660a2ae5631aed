//! The code buffer: bytes, labels, out-of-line sections and pools of constants.
//!
//! A backend appends most instructions as plain bytes. Those that depend on a distance stay apart as
//! *pieces*, each with a form that always reaches and perhaps a shorter one. Layout starts from the long
//! forms and the widest padding, and then shortens what fits. No distance ever grows, so no choice has to
//! be taken back, and a fixed number of rounds keeps the work linear.
//!
//! So a far branch is only a long form, such as an inverted branch around a jump. A load that has no long
//! form gets its constant from an [island](islands) instead.

mod islands;

use std::ops::{Range, RangeInclusive};

use cranelift_entity::PrimaryMap;
use patas_layout::WORD;
use patas_lir::Label;
use rustc_hash::FxHashMap;

use self::islands::Waiting;
use crate::Error;

/// A third round shortens almost nothing more.
const SHORTENING_ROUNDS: usize = 2;

// ANCHOR: displacement
/// A way to encode the distance from the start of an [`Encoding`] to a label.
pub struct Displacement {
    /// The distances that fit, in bytes. Backward ones are negative.
    pub reach: RangeInclusive<i64>,
    /// Writes the distance into the encoding's bytes.
    pub patch: fn(&mut [u8], i64),
}
// ANCHOR_END: displacement

/// A few bytes with a gap for a distance.
#[derive(Clone, Copy)]
pub struct Encoding {
    bytes: [u8; Self::MAX_BYTES],
    length: u8,
    displacement: &'static Displacement,
}

impl Encoding {
    /// The longest that a template may be.
    pub const MAX_BYTES: usize = 15;

    /// `template` is the bytes before the distance is patched in.
    ///
    /// # Panics
    /// If it is longer than [`MAX_BYTES`](Self::MAX_BYTES).
    pub fn new(template: &[u8], displacement: &'static Displacement) -> Self {
        let mut bytes = [0; Self::MAX_BYTES];
        bytes[..template.len()].copy_from_slice(template);
        Self { bytes, length: template.len() as u8, displacement }
    }

    /// For a machine whose instructions are little-endian 32-bit words.
    pub fn words(template: &[u32], displacement: &'static Displacement) -> Self {
        let mut bytes = [0; Self::MAX_BYTES];
        for (index, word) in template.iter().enumerate() {
            bytes[index * size_of::<u32>()..][..size_of::<u32>()].copy_from_slice(&word.to_le_bytes());
        }
        Self { bytes, length: size_of_val(template) as u8, displacement }
    }

    /// For a [`Displacement::patch`] of such an encoding: sets bits in the word at `index`.
    pub fn fill_word(bytes: &mut [u8], index: usize, bits: u32) {
        let word = &mut bytes.as_chunks_mut().0[index];
        *word = (u32::from_le_bytes(*word) | bits).to_le_bytes();
    }
}

static TABLE_ENTRY: Displacement = Displacement {
    reach: i32::MIN as i64..=i32::MAX as i64,
    patch: |bytes, distance| bytes.copy_from_slice(&distance.to_le_bytes()),
};

enum Piece {
    Reference { target: Label, encoding: Encoding, shorter: Option<Encoding> },
    Align(u32),
}

#[derive(Default)]
struct Section {
    bytes: Vec<u8>,
    /// Each with the number of plain bytes before it.
    pieces: Vec<(u32, Piece)>,
    /// The most that the pieces can take.
    piece_bytes: usize,
    waiting: Waiting,
}

/// A point in a section, as the numbers of plain bytes and of pieces before it.
#[derive(Clone, Copy)]
struct Place {
    section: u32,
    bytes: u32,
    pieces: u32,
}

/// What a backend [emits](crate::Backend::emit) into: plain bytes, and [references](Self::refer) to labels, whose
/// forms and distances are settled when all the code is there.
pub struct CodeBuffer {
    /// The data, the main line, and then one section for each depth of out-of-line code.
    sections: Vec<Section>,
    current: usize,
    labels: PrimaryMap<Label, Option<Place>>,
    constants: FxHashMap<u64, Label>,
    /// The start and size of each run of constants among the instructions.
    islands: Vec<(Label, u32)>,
    /// Spares code that has none any further thought of islands.
    has_literals: bool,
}

pub(crate) struct Linked {
    pub bytes: Vec<u8>,
    /// Where the instructions end and the data begins.
    pub code_size: u32,
    pub islands: Vec<Range<u32>>,
    pub labels: PrimaryMap<Label, Option<u32>>,
}

const DATA: usize = 0;
const MAIN: usize = 1;

impl CodeBuffer {
    pub(crate) fn new() -> Self {
        let mut data = Section::default();
        data.push(Piece::Align(WORD as u32));
        let main = Section { bytes: Vec::with_capacity(256), ..Section::default() };
        Self {
            sections: vec![data, main],
            current: MAIN,
            labels: PrimaryMap::new(),
            constants: FxHashMap::default(),
            islands: Vec::new(),
            has_literals: false,
        }
    }

    /// Appends bytes that depend on no distance.
    #[inline]
    pub fn put(&mut self, bytes: &[u8]) {
        self.sections[self.current].bytes.extend_from_slice(bytes);
    }

    /// Appends a little-endian 32-bit instruction.
    #[inline]
    pub fn put_word(&mut self, word: u32) {
        self.put(&word.to_le_bytes());
    }

    /// Takes back some of the last plain bytes. No piece may have been appended since the first of them.
    pub(crate) fn remove(&mut self, plain_bytes: Range<usize>) {
        self.sections[self.current].bytes.drain(plain_bytes);
    }

    /// How many plain bytes the current section has.
    #[inline]
    pub(crate) fn plain_bytes(&self) -> usize {
        self.sections[self.current].bytes.len()
    }

    /// A label that can be referred to at once, and [bound](Self::bind) later.
    pub fn new_label(&mut self) -> Label {
        self.labels.push(None)
    }

    /// Puts `label` at the next byte.
    ///
    /// # Panics
    /// If it is bound already.
    pub fn bind(&mut self, label: Label) {
        let Section { bytes, pieces, .. } = &self.sections[self.current];
        let place =
            Place { section: self.current as u32, bytes: bytes.len() as u32, pieces: pieces.len() as u32 };
        assert!(self.labels[label].replace(place).is_none(), "{label} is bound twice");
    }

    /// Appends `encoding`, or `shorter` if that turns out to reach.
    pub fn refer(&mut self, target: Label, encoding: Encoding, shorter: Option<Encoding>) {
        self.piece(Piece::Reference { target, encoding, shorter });
    }

    /// The place of an aligned word in the pool at the end of the code. A load of short reach needs
    /// [`literal`](Self::literal).
    pub fn constant(&mut self, bits: u64) -> Label {
        if let Some(&label) = self.constants.get(&bits) {
            return label;
        }
        let label = self.data(|this| this.put(&bits.to_le_bytes()));
        self.constants.insert(bits, label);
        label
    }

    /// The place of a table with a word for each target, which holds the distance from that word to it.
    pub(crate) fn jump_table(&mut self, targets: &[Label]) -> Label {
        let entry = Encoding::new(&[0; WORD], &TABLE_ENTRY);
        self.data(|this| targets.iter().for_each(|&target| this.refer(target, entry, None)))
    }

    pub(crate) fn align(&mut self, alignment: u32) {
        self.piece(Piece::Align(alignment));
    }

    pub(crate) fn begin_out_of_line(&mut self) {
        self.current += 1;
        if self.current == self.sections.len() {
            self.sections.push(Section::default());
        }
    }

    pub(crate) fn end_out_of_line(&mut self) {
        assert!(self.current > MAIN, "no out-of-line code was begun");
        self.current -= 1;
    }

    fn piece(&mut self, piece: Piece) {
        self.sections[self.current].push(piece);
    }

    fn data(&mut self, write: impl FnOnce(&mut Self)) -> Label {
        let (label, code) = (self.new_label(), std::mem::replace(&mut self.current, DATA));
        self.bind(label);
        write(self);
        self.current = code;
        label
    }

    /// Joins the sections, data last, and gives where each begins.
    fn join(&mut self) -> (Section, Vec<(u32, u32)>) {
        let mut whole = std::mem::take(&mut self.sections[MAIN]);
        let mut starts = vec![(0, 0); self.sections.len()];
        for index in (MAIN + 1..self.sections.len()).chain([DATA]) {
            let (section, start) = (&mut self.sections[index], whole.bytes.len() as u32);
            starts[index] = (start, whole.pieces.len() as u32);
            whole.bytes.append(&mut section.bytes);
            whole.pieces.extend(section.pieces.drain(..).map(|(position, piece)| (start + position, piece)));
        }
        (whole, starts)
    }

    pub(crate) fn link(mut self, pad: impl Fn(&mut [u8])) -> Result<Linked, Error> {
        self.place_last_literals();
        let (mut whole, starts) = self.join();
        let offset = |place: Place, growth: &[u32]| {
            let (bytes, pieces) = starts[place.section as usize];
            bytes + place.bytes + growth[(pieces + place.pieces) as usize]
        };
        let distance = |from: u32, to: Label, growth: &[u32]| {
            let place = self.labels[to].unwrap_or_else(|| panic!("{to} is used but never bound"));
            i64::from(offset(place, growth)) - i64::from(from)
        };

        for _ in 0..SHORTENING_ROUNDS {
            let growth = whole.growth(|_, alignment| alignment - 1);
            for ((position, piece), before) in whole.pieces.iter_mut().zip(&growth) {
                if let Piece::Reference { target, encoding, shorter } = piece {
                    let reaches = |form: &mut Encoding| {
                        let distance = distance(*position + before, *target, &growth);
                        let saved = if distance > 0 { encoding.length - form.length } else { 0 };
                        form.displacement.reach.contains(&(distance - i64::from(saved)))
                    };
                    *encoding = shorter.take_if(reaches).unwrap_or(*encoding);
                }
            }
        }

        let growth = whole.growth(|offset, alignment| offset.next_multiple_of(alignment) - offset);
        let mut bytes = Vec::with_capacity(whole.bytes.len() + growth[whole.pieces.len()] as usize);
        let mut copied = 0;
        for (position, piece) in &whole.pieces {
            bytes.extend_from_slice(&whole.bytes[copied..*position as usize]);
            copied = *position as usize;
            let start = bytes.len();
            match piece {
                Piece::Reference { target, encoding, .. } => {
                    let distance = distance(start as u32, *target, &growth);
                    if !encoding.displacement.reach.contains(&distance) {
                        return Err(Error::OutOfReach(distance));
                    }
                    bytes.extend_from_slice(&encoding.bytes[..encoding.length.into()]);
                    (encoding.displacement.patch)(&mut bytes[start..], distance);
                }
                Piece::Align(alignment) => {
                    bytes.resize(start.next_multiple_of(*alignment as usize), 0);
                    pad(&mut bytes[start..]);
                }
            }
        }
        bytes.extend_from_slice(&whole.bytes[copied..]);

        let code_size = offset(Place { section: DATA as u32, bytes: 0, pieces: 0 }, &growth);
        let labels: PrimaryMap<Label, _> =
            self.labels.values().map(|place| place.map(|place| offset(place, &growth))).collect();
        let extent = |&(label, size): &(Label, u32)| labels[label].map(|start| start..start + size);
        Ok(Linked { bytes, code_size, islands: self.islands.iter().filter_map(extent).collect(), labels })
    }
}

impl Section {
    #[inline]
    fn push(&mut self, piece: Piece) {
        self.piece_bytes += match piece {
            Piece::Reference { encoding, .. } => encoding.length.into(),
            Piece::Align(alignment) => alignment as usize - 1,
        };
        self.pieces.push((self.bytes.len() as u32, piece));
    }

    /// Layout can only make it smaller than this.
    fn greatest_size(&self) -> usize {
        self.bytes.len() + self.piece_bytes
    }

    /// For each number of pieces, how many bytes that many of the first take.
    fn growth(&self, padding: impl Fn(u32, u32) -> u32) -> Vec<u32> {
        let sums = self.pieces.iter().scan(0, |sum, (position, piece)| {
            *sum += match piece {
                Piece::Reference { encoding, .. } => encoding.length.into(),
                Piece::Align(alignment) => padding(position + *sum, *alignment),
            };
            Some(*sum)
        });
        [0].into_iter().chain(sums).collect()
    }
}
