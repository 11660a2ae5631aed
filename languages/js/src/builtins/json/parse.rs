//! `JSON.parse`.

use patas_vm::{Arguments, Attributes, Key, Result, Shape, Str, StrBuilder, Thrown, Units, Value, Vm};

use super::revive::{Sources, revive};
use super::{ESCAPES, is_plain};
use crate::convert::{string_to_key, to_string};
use crate::error::syntax_error;
use crate::number;
use crate::object::{self, array};
use crate::value::{NULL, is_callable};

pub fn parse(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let text = to_string(vm, arguments.get(0))?;
    if !is_callable(arguments.get(1)) {
        return parse_text(vm, text, None);
    }
    let mut sources = Sources::new(vm);
    let value = parse_text(vm, text, Some(&mut sources))?;
    revive(vm, arguments.get(1), text, &sources, value)
}

/// ParseJSON.
pub fn parse_text(vm: &mut Vm, text: Str, sources: Option<&mut Sources>) -> Result<Value> {
    // The copy stays where it is while the parser allocates.
    let mut copy = StrBuilder::new(vm);
    copy.push(vm, text);
    copy.check(vm)?;
    let mut parser = Parser { vm, text: copy.units(), at: 0, sources };
    let value = parser.member(Sources::whole())?;
    if parser.skip_space() < parser.text.len() {
        return Err(parser.expected("the end of the text"));
    }
    Ok(value)
}

struct Parser<'a> {
    vm: &'a mut Vm,
    text: Units<'a>,
    at: usize,
    sources: Option<&'a mut Sources>,
}

impl<'a> Parser<'a> {
    /// Reads the value that its parent is to have under `key`.
    #[inline]
    fn member(&mut self, key: Key) -> Result<Value> {
        let start = self.skip_space();
        if let Some(sources) = &mut self.sources {
            sources.begin(self.vm, key, start)?;
        }
        let value = self.value()?;
        if let Some(sources) = &mut self.sources {
            sources.end(value, self.at);
        }
        Ok(value)
    }

    fn value(&mut self) -> Result<Value> {
        match self.peek() {
            Some(b'{') => self.object(),
            Some(b'[') => self.array(),
            Some(b'"') => self.string(Str::from_units).map(Value::from),
            Some(b'-' | b'0'..=b'9') => self.number(),
            _ if self.eat_word("true") => Ok(Value::TRUE),
            _ if self.eat_word("false") => Ok(Value::FALSE),
            _ if self.eat_word("null") => Ok(NULL),
            _ => Err(self.expected("a value")),
        }
    }

    fn object(&mut self) -> Result<Value> {
        let parsed = object::new(self.vm);
        self.members(b'}', |parser| {
            parser.skip_space();
            let foreseen = parser.eat_likely_name(parsed.shape());
            let key = foreseen.map_or_else(|| parser.name(), |(key, _)| Ok(key))?;
            if !parser.eat_token(b':') {
                return Err(parser.expected("':'"));
            }
            let value = parser.member(key)?;
            match foreseen {
                Some((_, shape)) => parsed.extend(parser.vm, shape, value).map(drop),
                None => object::define(parser.vm, parsed, key, Attributes::PLAIN, value),
            }
        })?;
        Ok(parsed.into())
    }

    fn name(&mut self) -> Result<Key> {
        let name = self.string(Key::from_units)?.as_str().expect("a key made of units is a string");
        string_to_key(self.vm, name)
    }

    /// Objects in one text tend to be alike. If the name is the one that `shape` last gained, this gives the next shape
    /// with no hashing.
    #[inline]
    fn eat_likely_name(&mut self, shape: Shape) -> Option<(Key, Shape)> {
        let next = shape.last_child()?;
        let key = next.last_added().filter(|it| it.attributes == Attributes::PLAIN)?.key;
        let name = key.as_str()?.as_flat()?.units(self.vm);
        let (start, end) = (self.at + 1, self.at + 1 + name.len());
        let is_quote = |at| self.text.get(at) == Some(b'"'.into());
        let is_there = is_quote(self.at) && is_quote(end) && self.plain_run(start) == name;
        is_there.then(|| {
            self.at = end + 1;
            (key, next)
        })
    }

    /// As many units as stand for themselves.
    #[inline]
    fn plain_run(&self, start: usize) -> Units<'a> {
        let rest = self.text.slice(start..self.text.len());
        rest.slice(0..rest.position(|unit| !is_plain(unit)).unwrap_or(rest.len()))
    }

    fn array(&mut self) -> Result<Value> {
        let parsed = array::new(self.vm, self.vm.empty_elements());
        self.members(b']', |parser| {
            let value = parser.member(Key::index(parsed.elements().len()))?;
            parsed.push_element(parser.vm, value)
        })?;
        Ok(parsed.into())
    }

    /// Reads from an opening bracket to `close`.
    fn members(&mut self, close: u8, mut member: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.vm.check_stack()?;
        self.at += 1;
        if self.eat_token(close) {
            return Ok(());
        }
        loop {
            self.vm.check_interrupt()?;
            member(self)?;
            if self.eat_token(close) {
                return Ok(());
            }
            if !self.eat(b',') {
                return Err(self.expected(&format!("',' or '{}'", char::from(close))));
            }
        }
    }

    /// Gives the content to `make`, without a copy unless it has escapes.
    fn string<T>(&mut self, make: fn(&mut Vm, Units<'_>) -> Result<T>) -> Result<T> {
        if !self.eat(b'"') {
            return Err(self.expected("a string"));
        }
        let run = self.plain_run(self.at);
        if self.text.get(self.at + run.len()) == Some(b'"'.into()) {
            self.at += run.len() + 1;
            return make(self.vm, run);
        }
        let mut unescaped = StrBuilder::new(self.vm);
        loop {
            let run = self.plain_run(self.at);
            self.at += run.len();
            unescaped.push_units(run);
            if self.eat(b'"') {
                return make(self.vm, unescaped.units());
            }
            if !self.eat(b'\\') {
                return Err(self.expected("the rest of a string"));
            }
            unescaped.push_unit(self.escape().ok_or_else(|| self.expected("an escape"))?);
        }
    }

    fn escape(&mut self) -> Option<u16> {
        if self.eat(b'u') {
            return (0..4).try_fold(0, |sum, _| {
                let digit = number::digit(self.text.get(self.at)?, 16)?;
                self.at += 1;
                Some(sum << 4 | digit as u16)
            });
        }
        let (_, unit) = ESCAPES.into_iter().chain([(b'/', b'/')]).find(|&(letter, _)| self.eat(letter))?;
        Some(unit.into())
    }

    fn number(&mut self) -> Result<Value> {
        let start = self.at;
        self.eat(b'-');
        if !self.eat(b'0') {
            self.digits()?;
        }
        if self.eat(b'.') {
            self.digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            self.digits()?;
        }
        Ok(Value::number(number::parse(self.text.slice(start..self.at))))
    }

    fn digits(&mut self) -> Result<()> {
        let start = self.at;
        if self.skip(u8::is_ascii_digit) > start { Ok(()) } else { Err(self.expected("a digit")) }
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at)?.try_into().ok()
    }

    /// Gives the position after what it skips.
    fn skip(&mut self, test: impl Fn(&u8) -> bool) -> usize {
        while self.peek().as_ref().is_some_and(&test) {
            self.at += 1;
        }
        self.at
    }

    fn skip_space(&mut self) -> usize {
        self.skip(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t'))
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn eat_token(&mut self, byte: u8) -> bool {
        self.skip_space();
        self.eat(byte)
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let is_next = word.bytes().zip(self.at..).all(|(byte, at)| self.text.get(at) == Some(byte.into()));
        self.at += if is_next { word.len() } else { 0 };
        is_next
    }

    #[cold]
    fn expected(&mut self, wanted: &str) -> Thrown {
        let found = match self.text.get(self.at) {
            Some(unit) => format!("{:?}", char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER)),
            None => "the end of the text".into(),
        };
        syntax_error(
            self.vm,
            format_args!("bad JSON at position {}: expected {wanted}, found {found}", self.at),
        )
    }
}
