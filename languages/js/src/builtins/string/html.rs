//! The methods of Annex B that put a string between HTML tags.

use patas_vm::{Arguments, Object, Result, StrBuilder, Value, Vm};

use super::this_string;
use crate::convert::to_string;
use crate::library::{self, Table, builtin};

const METHODS: Table = &[
    builtin("anchor", 1, |vm, it| wrap(vm, it, "a", Some("name"))),
    builtin("big", 0, |vm, it| wrap(vm, it, "big", None)),
    builtin("blink", 0, |vm, it| wrap(vm, it, "blink", None)),
    builtin("bold", 0, |vm, it| wrap(vm, it, "b", None)),
    builtin("fixed", 0, |vm, it| wrap(vm, it, "tt", None)),
    builtin("fontcolor", 1, |vm, it| wrap(vm, it, "font", Some("color"))),
    builtin("fontsize", 1, |vm, it| wrap(vm, it, "font", Some("size"))),
    builtin("italics", 0, |vm, it| wrap(vm, it, "i", None)),
    builtin("link", 1, |vm, it| wrap(vm, it, "a", Some("href"))),
    builtin("small", 0, |vm, it| wrap(vm, it, "small", None)),
    builtin("strike", 0, |vm, it| wrap(vm, it, "strike", None)),
    builtin("sub", 0, |vm, it| wrap(vm, it, "sub", None)),
    builtin("sup", 0, |vm, it| wrap(vm, it, "sup", None)),
];

pub fn install(vm: &mut Vm, prototype: Object) -> Result<()> {
    library::install(vm, prototype, METHODS)
}

/// CreateHTML.
fn wrap(vm: &mut Vm, arguments: Arguments, tag: &str, attribute: Option<&str>) -> Result<Value> {
    let (content, mut html) = (this_string(vm, arguments)?, StrBuilder::new(vm));
    html.push_text(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        html.push_text(&format!(" {attribute}=\""));
        for unit in to_string(vm, arguments.get(0))?.units(vm)?.iter() {
            if unit == u16::from(b'"') { html.push_text("&quot;") } else { html.push_unit(unit) }
        }
        html.push_char('"');
    }
    html.push_char('>');
    html.push(vm, content);
    html.push_text(&format!("</{tag}>"));
    html.finish(vm).map(Value::from)
}
