//! A report as one HTML page that needs nothing else.

use std::io::{self, Write};

use serde::Serialize;

use crate::Report;

const PAGE: &str = include_str!("../viewer/page.html");
const STYLES: &[&str] = &[include_str!("../viewer/style.css")];
/// They share one scope, in this order.
const SCRIPTS: &[&str] = &[include_str!("../viewer/main.js")];

/// JSON in which no `<` can end the element, since each is inside a string and so can be escaped.
fn write_data(output: &mut impl Write, id: &str, data: &impl Serialize) -> io::Result<()> {
    let json = serde_json::to_string(data)?.replace('<', "\\u003c");
    writeln!(output, r#"<script type="application/json" id="{id}">{json}</script>"#)
}

impl Report {
    /// Writes the page. The detail of each compile is apart, and is parsed only when it is shown.
    pub fn write_page(&self, mut output: impl Write) -> io::Result<()> {
        let page = PAGE.replacen("/* styles */", &STYLES.concat(), 1);
        let (head, tail) = page.split_once("<!-- data -->").expect("the page has a place for its data");
        output.write_all(head.as_bytes())?;
        let mut summary = serde_json::to_value(self)?;
        for (index, compile) in summary["compiles"].as_array_mut().into_iter().flatten().enumerate() {
            let detail = compile["detail"].take();
            if !detail.is_null() {
                write_data(&mut output, &format!("detail-{index}"), &detail)?;
            }
        }
        write_data(&mut output, "report", &summary)?;
        output.write_all(tail.replacen("/* scripts */", &SCRIPTS.concat(), 1).as_bytes())
    }
}
