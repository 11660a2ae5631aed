//! Values as a person would like to read them, in the notation that users of Node know.
//!
//! It calls none of an object's own getters, and looks through a proxy without asking its handler.

mod heading;
mod layout;
mod text;

use patas_js::promise::{self, State};
use patas_js::value::{NULL, UNDEFINED};
use patas_js::{class, collection_entries, convert, object};
use patas_vm::{Key, Object, Result, RootedVec, Scratch, Thrown, Value, Vm};

use self::heading::{Heading, heading};
use self::layout::{Alignment, Block};
pub(crate) use self::text::primitive;

/// How many items of an array or a collection are shown.
const MOST_ITEMS: usize = 100;

/// The properties of an error that are shown though they are not enumerable.
const CAUSES: &[&str] = &["cause", "errors", "error", "suppressed"];

/// How many levels of objects are shown below the outermost, unless a program asks otherwise.
pub const USUAL_DEPTH: usize = 2;

/// Describes `value`, with objects that are more than `depth` levels inside it only named.
pub fn inspect(vm: &mut Vm, value: Value, depth: usize) -> Result<String> {
    let (path, circular) = (RootedVec::new(&vm.heap), RootedVec::new(&vm.heap));
    let room = vm.heap.scratch();
    Inspector { vm, depth, path, circular, indent: 0, last_level: 0, length: 0, room }.value(value)
}

struct Inspector<'a> {
    vm: &'a mut Vm,
    depth: usize,
    /// The objects that are being described, outermost first.
    path: RootedVec<Object>,
    /// Those that have been met inside themselves. They are labelled by their places here.
    circular: RootedVec<Object>,
    indent: usize,
    /// How deep the object was whose description began last.
    last_level: usize,
    /// Of the text so far.
    length: usize,
    room: Scratch,
}

impl Inspector<'_> {
    fn value(&mut self, value: Value) -> Result<String> {
        self.vm.check_stack()?;
        let Some(mut object) = Object::from_value(value) else { return text::primitive(self.vm, value) };
        loop {
            match object::proxied_by(self.vm, object) {
                Ok(Some(target)) => object = target,
                Ok(None) => return self.object(object),
                Err(Thrown) => {
                    self.vm.take_exception();
                    return Ok("<Revoked Proxy>".to_owned());
                }
            }
        }
    }

    fn nested(&mut self, value: Value) -> Result<String> {
        self.indent += layout::INDENT;
        let (before, text) = (self.length, self.value(value)?);
        self.indent -= layout::INDENT;
        self.length = before + text.len();
        self.room.grow_to(self.length);
        Ok(text)
    }

    fn label(&self, object: Object) -> Option<usize> {
        self.circular.iter().position(|it| it == object).map(|place| place + 1)
    }

    fn object(&mut self, object: Object) -> Result<String> {
        if self.path.iter().any(|it| it == object) {
            if self.label(object).is_none() {
                self.circular.push(object);
            }
            return Ok(format!("[Circular *{}]", self.label(object).unwrap_or_default()));
        }
        let Heading { name, text, brackets, length } = heading(self.vm, object)?;
        let text = if brackets.is_none() { layout::indented(&text, self.indent) } else { text };
        let (indices, names) = self.shown_keys(object, length.is_some())?;
        let has_items = match object.class() {
            class::MAP | class::SET => !collection_entries(self.vm, object).is_empty(),
            class::PROMISE | class::WEAK_MAP | class::WEAK_SET => true,
            _ => length.is_some_and(|length| length > 0),
        };
        let is_bare = !has_items && names.is_empty();
        let level = self.path.len();
        if level > self.depth && !is_bare {
            return Ok(format!("[{name}]"));
        }
        let [open, close] = match brackets {
            None if is_bare => return Ok(text),
            _ => brackets.unwrap_or(['{', '}']),
        };
        let open = if text.is_empty() { open.to_string() } else { format!("{text} {open}") };
        if is_bare {
            return Ok(format!("{open}{close}"));
        }

        self.last_level = level;
        self.path.push(object);
        let mut block = Block::new(open, close);
        match length {
            Some(length) => self.elements(object, indices, length, &mut block)?,
            None => self.contents(object, &mut block)?,
        }
        for key in names.iter() {
            let (name, value) = (text::key(self.vm, key)?, self.property(object, key)?);
            let is_hidden = object.class() == class::ERROR && !self.is_enumerable(object, key)?;
            block.properties.push(if is_hidden {
                format!("[{name}]: {value}")
            } else {
                format!("{name}: {value}")
            });
        }
        self.path.pop();
        if let Some(label) = self.label(object) {
            block.open = format!("<ref *{label}> {}", block.open);
        }
        Ok(block.lay_out(self.indent, self.last_level - level))
    }

    /// The indices of a list, and the keys of the other properties to show.
    fn shown_keys(&mut self, object: Object, is_list: bool) -> Result<(Vec<u32>, RootedVec<Key>)> {
        let (mut indices, names) = (Vec::new(), RootedVec::new(&self.vm.heap));
        if object.class() == class::TYPED_ARRAY {
            return Ok(((0..=MOST_ITEMS as u32).collect(), names));
        }
        for key in object::own_property_keys(self.vm, object)?.iter() {
            let is_shown = match (key.as_index(), object.class()) {
                (Some(index), _) if is_list => {
                    indices.push(index);
                    false
                }
                (Some(_), class::STRING) => false,
                (_, class::MODULE_NAMESPACE) => convert::key_to_value(self.vm, key).is_string(),
                _ => self.is_enumerable(object, key)?,
            };
            if is_shown {
                names.push(key);
            }
        }
        for name in if object.class() == class::ERROR { CAUSES } else { &[] } {
            let key = self.vm.key(name);
            if object::get_own_property(self.vm, object, key)?.is_some_and(|it| !it.is_enumerable()) {
                names.push(key);
            }
        }
        Ok((indices, names))
    }

    fn is_enumerable(&mut self, object: Object, key: Key) -> Result<bool> {
        Ok(object::get_own_property(self.vm, object, key)?.is_some_and(|it| it.is_enumerable()))
    }

    fn property(&mut self, object: Object, key: Key) -> Result<String> {
        let property = match object::get_own_property(self.vm, object, key) {
            Err(Thrown) if object.class() == class::MODULE_NAMESPACE => {
                self.vm.take_exception();
                return Ok("<uninitialized>".to_owned());
            }
            property => property?,
        };
        let Some(accessor) = property.and_then(|it| it.accessor()) else {
            return self.nested(property.map_or(UNDEFINED, |it| it.value));
        };
        Ok(match (accessor.getter(), accessor.setter()) {
            (UNDEFINED, UNDEFINED) => "undefined",
            (_, UNDEFINED) => "[Getter]",
            (UNDEFINED, _) => "[Setter]",
            _ => "[Getter/Setter]",
        }
        .to_owned())
    }

    fn elements(&mut self, list: Object, indices: Vec<u32>, length: u32, block: &mut Block) -> Result<()> {
        let (mut indices, mut at) = (indices.into_iter().peekable(), 0);
        let mut alignment = Alignment::Right;
        while at < length && block.items.len() < MOST_ITEMS {
            if indices.next_if_eq(&at).is_some() {
                let element = object::peek(self.vm, list, Key::index(at))?.unwrap_or(NULL);
                if !text::is_numeric(element) && list.class() != class::TYPED_ARRAY {
                    alignment = Alignment::Left;
                }
                block.items.push(self.property(list, Key::index(at))?);
                at += 1;
            } else {
                let end = indices.peek().map_or(length, |&index| index.min(length));
                block.items.push(format!("<{}>", text::counted((end - at) as usize, "empty item")));
                (at, alignment) = (end, Alignment::Left);
            }
        }
        (block.left_out, block.columns) = ((length - at) as usize, Some(alignment));
        Ok(())
    }

    /// What an object holds besides its properties.
    fn contents(&mut self, object: Object, block: &mut Block) -> Result<()> {
        match object.class() {
            class::MAP | class::SET => {
                let entries = collection_entries(self.vm, object);
                for entry in 0..MOST_ITEMS.min(entries.len() / 2) {
                    let mut item = self.nested(entries.get(2 * entry))?;
                    if object.class() == class::MAP {
                        item = format!("{item} => {}", self.nested(entries.get(2 * entry + 1))?);
                    }
                    block.items.push(item);
                }
                block.left_out = entries.len() / 2 - block.items.len();
            }
            class::PROMISE => block.items.push(match promise::state(object) {
                State::Pending => "<pending>".to_owned(),
                State::Fulfilled(value) => self.nested(value)?,
                State::Rejected(reason) => format!("<rejected> {}", self.nested(reason)?),
            }),
            class::WEAK_MAP | class::WEAK_SET => block.items.push("<items unknown>".to_owned()),
            _ => {}
        }
        Ok(())
    }
}
