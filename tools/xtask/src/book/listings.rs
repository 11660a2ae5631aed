//! The blocks of code in a page.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

pub struct Listing {
    pub line: usize,
    /// Empty if the block names none.
    pub language: String,
    pub body: String,
}

pub fn listings(page: &str) -> Vec<Listing> {
    let mut found = Vec::new();
    let mut events = Parser::new(page).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let line = page[..range.start].matches('\n').count() + 1;
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let language =
                    if let CodeBlockKind::Fenced(name) = kind { name.to_string() } else { String::new() };
                let texts = events.by_ref().map_while(|(event, _)| match event {
                    Event::Text(text) => Some(text.to_string()),
                    _ => None,
                });
                found.push(Listing { line, language, body: texts.collect() });
            }
            Event::Html(html) | Event::InlineHtml(html) if html.contains("<pre") => {
                found.push(Listing { line, language: String::new(), body: html.to_string() });
            }
            _ => {}
        }
    }
    found
}

impl Listing {
    /// Whether it has commands for the reader that need only `patas`, and so can be tried.
    pub fn is_to_try(&self) -> bool {
        self.language == "sh" && self.body.contains("patas ") && !self.body.contains("cargo ")
    }
}
