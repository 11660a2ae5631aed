//! Declarations of fields and helpers, and the heaps and effects in them, both written and read.
//!
//! ```text
//! field position: boxed_int32 at 48 in captured_values[4]
//! helper concatenate(string, string) -> string reads string_parts allocates
//! ```

use strum::VariantArray;

use super::{Parsed, Payload, Reader, intern};
use crate::{Effects, Exits, Field, Heap, Helper, Storage, Type, snake_case};

/// No cell's fixed part comes near this, and every backend can encode it.
const MAX_OFFSET: usize = 1 << 20;

/// Narrow ones first, so that a location goes by the most telling name.
const HEAPS: [(&str, Heap); 16] = [
    ("none", Heap::NONE),
    ("shape", Heap::SHAPE),
    ("slots", Heap::SLOTS),
    ("elements", Heap::ELEMENTS),
    ("elements_length", Heap::ELEMENTS_LENGTH),
    ("cell_kind", Heap::CELL_KIND),
    ("string_parts", Heap::STRING_PARTS),
    ("allocator", Heap::ALLOCATOR),
    ("raw", Heap::RAW),
    ("counters", Heap::COUNTERS),
    ("outline_values", Heap::OUTLINE_VALUES),
    ("inline_values", Heap::INLINE_VALUES),
    ("captured_values", Heap::CAPTURED_VALUES),
    ("element_values", Heap::ELEMENT_VALUES),
    ("language", Heap::language(0).union(Heap::language(u16::MAX))),
    ("all", Heap::ALL),
];

fn heap_text(heap: Heap) -> String {
    let named = |fits: &dyn Fn(Heap) -> bool| {
        HEAPS.iter().find(|&&(_, known)| fits(known)).map(|&(name, _)| name.to_owned())
    };
    let location = |at: u32| {
        let home = HEAPS.iter().find(|(_, known)| (known.start..known.end).contains(&at));
        let (name, home) = home.expect("`all` holds every location");
        format!("{name}[{}]", at - home.start)
    };
    if let Some(name) = named(&|known| known == heap) {
        return name;
    }
    if heap.end - heap.start == 1 {
        return location(heap.start);
    }
    let is_part = |known: Heap| !known.is_empty() && heap.union(known) == heap;
    let first = named(&|known| is_part(known) && known.start == heap.start);
    let last = named(&|known| is_part(known) && known.end == heap.end);
    format!("{} to {}", first.unwrap_or(location(heap.start)), last.unwrap_or(location(heap.end - 1)))
}

fn storages() -> impl Iterator<Item = (String, Storage)> + Clone {
    use Storage::{Address, Boxed, BoxedInt32, Count, Float64, Shape, U8, U16};
    let is_address = |ty: &Type| ty.is_cell() || *ty == Type::Pointer;
    let addresses = Type::VARIANTS.iter().copied().filter(is_address).map(Address);
    let all = [U8, U16, Count, Shape, Boxed, BoxedInt32, Float64].into_iter().chain(addresses);
    all.map(|storage| (storage_text(storage), storage))
}

fn storage_text(storage: Storage) -> String {
    if let Storage::Address(ty) = storage { ty.to_string() } else { snake_case(&storage) }
}

pub(super) fn field_text(name: &str, field: &Field) -> String {
    format!("field {name}: {} at {} in {}", storage_text(field.storage), field.offset, heap_text(field.heap))
}

pub(super) fn helper_text(name: &str, helper: &Helper) -> String {
    let parameters: Vec<_> = helper.parameters.iter().map(Type::to_string).collect();
    let result = helper.result.map_or(String::new(), |ty| format!(" -> {ty}"));
    let Effects { reads, writes, exits, allocates, pinned } = helper.effects;
    let effects = [
        (helper.effects == Effects::PURE, " pure".to_owned()),
        (!reads.is_empty(), format!(" reads {}", heap_text(reads))),
        (!writes.is_empty(), format!(" writes {}", heap_text(writes))),
        (exits != Exits::Never, format!(" exits {}", snake_case(&exits))),
        (allocates, " allocates".to_owned()),
        (pinned, " pinned".to_owned()),
    ];
    let is_default = helper.effects == Effects::ANYTHING;
    let effects = effects.into_iter().filter_map(|(holds, text)| (holds && !is_default).then_some(text));
    format!("helper {name}({}){result}{}", parameters.join(", "), effects.collect::<String>())
}

impl Reader<'_> {
    pub(super) fn field_declaration(&mut self) -> Parsed {
        let name = self.tokens.word("a field's name")?;
        self.tokens.expect(":")?;
        let storage = self.tokens.one_of("storage", storages())?;
        self.tokens.expect("at")?;
        let (place, offset) = (self.tokens.peek(), self.tokens.number("an offset")?);
        if offset > MAX_OFFSET {
            return Err(place.mistake(format_args!("an offset is at most {MAX_OFFSET}")));
        }
        let heap = if self.tokens.eat("in") { self.heap()? } else { Heap::ALL };
        self.tables.fields.define(name, intern::field((name.text.to_owned(), offset, storage, heap)))
    }

    pub(super) fn helper_declaration(&mut self) -> Parsed {
        let name = self.tokens.word("a helper's name")?;
        self.tokens.expect("(")?;
        let parameters = self.list(")", Type::read)?;
        let result = self.tokens.eat("->").then(|| Type::read(self)).transpose()?;
        let mut effects = if self.tokens.at_end_of_line() { Effects::ANYTHING } else { Effects::PURE };
        while !self.tokens.at_end_of_line() {
            let word = self.tokens.word("an effect")?;
            effects = match word.text {
                "pure" => effects,
                "reads" => effects.reading(self.heap()?),
                "writes" => effects.writing(self.heap()?),
                "exits" => effects.exiting(Exits::read(self)?),
                "allocates" => Effects { allocates: true, ..effects },
                "pinned" => effects.pin(),
                _ => {
                    let known = ["pure", "reads", "writes", "exits", "allocates", "pinned"];
                    return Err(word.unknown("effect", known));
                }
            };
        }
        self.tables.helpers.define(name, intern::helper((name.text.to_owned(), parameters, result, effects)))
    }

    fn heap(&mut self) -> Parsed<Heap> {
        let first = self.heap_or_location()?;
        Ok(if self.tokens.eat("to") { first.union(self.heap_or_location()?) } else { first })
    }

    fn heap_or_location(&mut self) -> Parsed<Heap> {
        let heap = self.tokens.one_of("heap", HEAPS.into_iter())?;
        if !self.tokens.eat("[") {
            return Ok(heap);
        }
        let index = self.tokens.number("an index")?;
        self.tokens.expect("]")?;
        Ok(heap.at(index))
    }
}
