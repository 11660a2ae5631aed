use patas_vm::string::layout::{BASE_OFFSET, START_OFFSET};
use patas_vm::{Fault, HeapOptions, Key, RootedVec, Str, StrBuilder, Thrown, Units};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::*;

#[test]
fn random_operations_agree_with_vectors_of_units() {
    in_both_modes(|vm| {
        let mut random = SmallRng::seed_from_u64(1);
        let seeds = ["", "a", "é", "λ", "𝄞", "plain text", "a Latin-1 string, déjà long enough to slice"];
        let strings = RootedVec::<Str>::new(&vm.heap);
        let mut models: Vec<Vec<u16>> = seeds.iter().map(|seed| seed.encode_utf16().collect()).collect();
        seeds.iter().for_each(|seed| strings.push(text(vm, seed)));
        for _ in 0..3000 {
            // Favour the newest string, so that buffers get appended to.
            let left = if random.random() { models.len() - 1 } else { random.random_range(0..models.len()) };
            let right = random.random_range(0..models.len());
            let (string, other, model) = (strings.get(left), strings.get(right), models[left].clone());
            match random.random_range(0..7) {
                0..=2 if model.len() + models[right].len() < 600 => {
                    strings.push(string.concat(vm, other).unwrap());
                    models.push([&model[..], &models[right]].concat());
                }
                3 => {
                    let start = random.random_range(0..=model.len());
                    let end = random.random_range(start..=model.len());
                    strings.push(string.substring(vm, start as u32..end as u32).unwrap());
                    models.push(model[start..end].to_vec());
                }
                4 => assert_eq!(string.intern(vm), Key::from_units(vm, Units::Utf16(&model))),
                5 => {
                    assert_eq!(string.equals(vm, other), Ok(model == models[right]));
                    assert_eq!(string.compare(vm, other), Ok(model.cmp(&models[right])));
                }
                _ => {
                    let index = random.random_range(0..=model.len());
                    assert_eq!(string.unit_at(vm, index as u32), Ok(model.get(index).copied()));
                }
            }
        }
        for (string, model) in strings.iter().zip(&models) {
            assert_eq!(string.to_string(), String::from_utf16_lossy(model));
            assert_eq!(string.units(vm), Ok(Units::Utf16(model)));
        }
    });
}

#[test]
fn appending_and_reading_in_turn_copies_a_linear_amount() {
    let vm = &mut new_vm(HeapOptions::default());
    let (mut string, piece) = (text(vm, &"x".repeat(30)), text(vm, "y"));
    let (mut copied, mut buffer_words) = (0, 0);
    for _ in 0..50_000 {
        string = string.concat(vm, piece).unwrap();
        assert_eq!(string.unit_at(vm, string.len() - 1), Ok(Some(b'y'.into())));
        let words = string.cell().pointer(BASE_OFFSET).unwrap().words();
        if words != std::mem::replace(&mut buffer_words, words) {
            copied += string.len();
        }
    }
    assert!(copied < 4 * string.len(), "{copied} units were copied");
}

#[test]
fn deep_ropes_flatten_without_recursion() {
    let vm = &mut new_vm(HeapOptions::default());
    let piece = text(vm, "ab");
    let (mut appended, mut prepended) = (piece, piece);
    for _ in 0..200_000 {
        appended = appended.concat(vm, piece).unwrap();
        prepended = piece.concat(vm, prepended).unwrap();
    }
    assert!(appended.as_flat().is_none() && prepended.as_flat().is_none());
    assert_eq!(appended.equals(vm, prepended), Ok(true));
}

#[test]
fn the_published_offsets_find_the_units_of_every_flat_string() {
    let vm = &mut new_vm(HeapOptions::default());
    let plain = text(vm, "0123456789abcdefghijklmnopqrstuvwxyz");
    let slice = plain.substring(vm, 5..35).unwrap();
    let rope = slice.concat(vm, plain).unwrap().flatten(vm).unwrap().as_str();
    let interned = vm.key("key").as_str().unwrap();
    for (string, second) in [(plain, b'1'), (slice, b'6'), (rope, b'6'), (interned, b'e')] {
        let (base, start) =
            (string.cell().pointer(BASE_OFFSET).unwrap(), string.cell().word(START_OFFSET) as u32);
        assert_eq!(base.data::<u8>(vm.heap.no_gc(), start as usize + 1, 1), [second]);
    }
}

#[test]
fn a_string_remembers_its_key_but_its_prefix_does_not() {
    in_both_modes(|vm| {
        let string = text(vm, "a name that is long enough to be sliced");
        assert_eq!(string.known_key(), None);
        let key = string.intern(vm).unwrap();
        collect_all(vm);
        assert_eq!(string.known_key(), Some(key));
        assert_eq!(string.substring(vm, 0..30).unwrap().known_key(), None);
    });
}

#[test]
fn the_width_changes_neither_hash_nor_key() {
    in_both_modes(|vm| {
        let content = "é".repeat(40);
        let narrow = text(vm, &content);
        let wide = text(vm, &format!("λ{content}")).substring(vm, 1..41).unwrap();
        assert!(wide.is_utf16() && !narrow.is_utf16());
        assert_eq!(wide.hash(vm), narrow.hash(vm));
        assert_eq!(wide.intern(vm), narrow.intern(vm));
        assert_eq!(wide.to_string(), content);
    });
}

#[test]
fn unused_keys_are_freed() {
    let vm = &mut new_vm(HeapOptions::default());
    let kept = vm.key("kept");
    for number in 0..20_000 {
        vm.key(&format!("{number:0500}"));
    }
    collect_all(vm);
    assert!(vm.heap.bytes_in_use(&vm.context.allocator) < 2_000_000);
    assert_eq!(vm.key("kept"), kept);
}

#[test]
fn a_string_past_the_limit_is_refused() {
    let vm = &mut new_vm(HeapOptions::default());
    let mut string = text(vm, "x");
    while string.len() <= Str::MAX_LENGTH / 2 {
        string = string.concat(vm, string).unwrap();
    }
    assert_eq!(string.concat(vm, string), Err(Thrown));
    assert_eq!(last_fault(vm), Some(Fault::StringTooLong));
}

#[test]
fn a_builder_widens_only_when_it_must() {
    in_both_modes(|vm| {
        let mut builder = StrBuilder::new(vm);
        builder.push_text("café ");
        let piece = text(vm, &"ab".repeat(10));
        let rope = piece.concat(vm, piece).unwrap();
        builder.push(vm, rope);
        assert!(matches!(builder.units(), Units::Latin1(_)));
        builder.push_char('𝄞');
        builder.push_unit(b'!'.into());
        assert_eq!(builder.finish(vm).unwrap().to_string(), format!("café {}𝄞!", "ab".repeat(20)));
        assert_eq!(Str::from_unit(vm, 0xE9), text(vm, "é"));
    });
}

#[test]
fn only_canonical_decimals_are_indices() {
    let vm = &mut new_vm(HeapOptions::default());
    for index in [0, 7, 1200, u32::MAX - 1] {
        assert_eq!(text(vm, &index.to_string()).as_index(), Some(index));
    }
    for other in ["", "01", "-1", "+1", "1.0", "1a", "4294967295", "42949672950", "٣"] {
        assert_eq!(text(vm, other).as_index(), None, "{other}");
    }
}
