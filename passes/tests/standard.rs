//! What the standard passes achieve together. Each pass's own cases are in `snapshots/`.

use std::fmt::Write;

use patas_mir::{Cfg, Loops, Module};
use patas_passes::{Options, standard};

fn optimised(mir: &str) -> Module {
    let mut module = Module::parse(mir).unwrap_or_else(|error| panic!("{error}"));
    let options = Options { verify: true, ..Options::default() };
    standard().run(&mut module, options).unwrap_or_else(|error| panic!("{error}"));
    module
}

/// How many nodes have an op whose text starts like this: outside loops, and inside them.
fn count(module: &Module, op: &str) -> [usize; 2] {
    let (graph, cfg) = (&module.graph, Cfg::new(&module.graph));
    let (loops, mut counts) = (Loops::new(&cfg), [0; 2]);
    for &block in cfg.order() {
        let nodes = graph.blocks[block].nodes.iter();
        counts[usize::from(loops.innermost(block).is_some())] +=
            nodes.filter(|&&node| graph.op(node).to_string().starts_with(op)).count();
    }
    counts
}

/// `for (; i < a.length; i++) sum += a[i]`, as Warp builds it.
fn array_sum(start: &str) -> Module {
    let module = optimised(&format!(
        "function f(a, first, total) {{
            zero: boxed = const<0>
            checkpoint                                  exit at @1(r3=a r4={start} r5=total)
            jump head({start}, total)
        head(i, sum):
            guard_interrupt                             exit at @1(r3=a r4=i r5=sum)
            object = unbox<object> a                    exit at @2(r3=a r4=i r5=sum)
            array = guard_shape object, #array          exit at @2(r3=a r4=i r5=sum)
            elements = load<elements> array
            dense = guard_cell_kind<0x00/0x08> elements exit at @2(r3=a r4=i r5=sum)
            length = load<length> dense
            counter = unbox<int32> i                    exit at @2(r3=a r4=i r5=sum)
            less = compare_int<less> counter, length
            boxed_less = box<bool> less
            more = truthy<false:imm1|zero|empty> boxed_less
            branch more, body, done
        body:
            object2 = unbox<object> a                   exit at @3(r3=a r4=i r5=sum)
            array2 = guard_shape object2, #array        exit at @3(r3=a r4=i r5=sum)
            elements2 = load<elements> array2
            tagged = guard_cell_kind<tagged_elements> elements2 exit at @3(r3=a r4=i r5=sum)
            length2 = load<length> tagged
            counter2 = unbox<int32> i                   exit at @3(r3=a r4=i r5=sum)
            index = guard_bounds counter2, length2      exit at @3(r3=a r4=i r5=sum)
            element = load_at<element> tagged, index
            seen = observed<int32> element              exit at @3(r3=a r4=i r5=sum)
            left = unbox<int32> sum                     exit at @3(r3=a r4=i r5=sum)
            right = unbox<int32> seen                   exit at @3(r3=a r4=i r5=sum)
            more_sum = int<add, overflow> left, right   exit at @3(r3=a r4=i r5=sum)
            next = int<add, overflow> counter2, 1       exit at @3(r3=a r4=i r5=sum)
            boxed_sum = box<int32> more_sum
            boxed_next = box<int32> next
            jump head(boxed_next, boxed_sum)
        done:
            return sum
        }}"
    ));
    for gone in ["guard_shape", "guard_cell_kind", "load<", "guard_bounds", "box"] {
        assert_eq!(count(&module, gone)[1], 0, "{gone} in\n{module}");
    }
    assert_eq!(count(&module, "unbox")[1], 1, "only the element is unboxed\n{module}");
    assert_eq!(count(&module, "int<add, overflow>")[1], 1, "only the sum can overflow\n{module}");
    module
}

#[test]
fn summing_an_array_checks_only_the_elements() {
    assert_eq!(count(&array_sum("zero"), "guard_bounds"), [0, 0]);
}

#[test]
fn summing_an_array_from_an_unknown_index_checks_that_once() {
    assert_eq!(count(&array_sum("first"), "guard_bounds"), [1, 0]);
}

/// A pass that recursed over the graph would run out of stack here, and a quadratic one out of patience.
#[test]
fn a_long_chain_of_branches_and_loops_is_no_trouble() {
    const LINKS: usize = 2000;
    let mut mir = "function f(object: object, value0) {\n".to_owned();
    for link in 0..LINKS {
        let arm = |name: &str, slot: usize| {
            format!(
                "{name}{link}:
                    {name}_checked{link} = guard_shape object, #point
                    store_at<inline_slot> {name}_checked{link}, {link}, value{link}
                    {name}_field{link} = load_at<inline_slot> {name}_checked{link}, {slot}
                    jump join{link}({name}_field{link})"
            )
        };
        let (yes, no, next) = (arm("yes", 1), arm("no", 0), link + 1);
        writeln!(
            mir,
            "   answer{link} = call value{link}, receiver, extra
                holds{link} = truthy<false:imm1|zero> answer{link}
                branch holds{link}, yes{link}, no{link}
            {yes}
            {no}
            join{link}(field{link}):
                checkpoint exit(field{link})
                jump head{link}(field{link})
            head{link}(value{next}):
                more{link} = truthy<false:imm1|zero> value{next}
                branch more{link}, body{link}, after{link}
            body{link}:
                int{link} = unbox<int32> value{next} exit(value{next})
                less{link} = int<sub, overflow> int{link}, 1 exit(value{next})
                boxed{link} = box<int32> less{link}
                jump head{link}(boxed{link})
            after{link}:"
        )
        .unwrap();
    }
    let module = optimised(&format!("{mir}return value{LINKS}\n}}"));
    assert_eq!(count(&module, "store_at"), [2 * LINKS, 0]);
    assert_eq!(count(&module, "unbox")[1], 0);
}
