//! A report as one HTML page that needs nothing else.

use std::io::{self, Write};

use data_encoding::BASE64;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::Report;
use crate::report::Detail;

const PAGE: &str = include_str!("../viewer/page.html");
const STYLES: &[&str] = &[
    include_str!("../viewer/styles/theme.css"),
    include_str!("../viewer/styles/base.css"),
    include_str!("../viewer/styles/views.css"),
    include_str!("../viewer/styles/compile.css"),
    include_str!("../viewer/styles/graph.css"),
];
/// They share one scope, in this order.
const SCRIPTS: &[&str] = &[
    include_str!("../viewer/common/numbers.js"),
    include_str!("../viewer/common/dom.js"),
    include_str!("../viewer/common/route.js"),
    include_str!("../viewer/common/report.js"),
    include_str!("../viewer/common/rows.js"),
    include_str!("../viewer/common/text.js"),
    include_str!("../viewer/common/chart.js"),
    include_str!("../viewer/common/keys.js"),
    include_str!("../viewer/common/chooser.js"),
    include_str!("../viewer/views/findings.js"),
    include_str!("../viewer/views/timeline.js"),
    include_str!("../viewer/views/memory.js"),
    include_str!("../viewer/views/source.js"),
    include_str!("../viewer/views/search.js"),
    include_str!("../viewer/compile/passes.js"),
    include_str!("../viewer/compile/links.js"),
    include_str!("../viewer/compile/layout.js"),
    include_str!("../viewer/compile/routing.js"),
    include_str!("../viewer/compile/viewport.js"),
    include_str!("../viewer/compile/flow.js"),
    include_str!("../viewer/compile/dependence.js"),
    include_str!("../viewer/compile/listings.js"),
    include_str!("../viewer/compile/mir.js"),
    include_str!("../viewer/compile/choice.js"),
    include_str!("../viewer/compile/view.js"),
    include_str!("../viewer/main.js"),
];

/// JSON, compressed to about a seventh, in base64.
fn packed(detail: &Detail) -> io::Result<String> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&serde_json::to_vec(detail)?)?;
    Ok(BASE64.encode(&packer.finish()?))
}

impl Report {
    /// Writes the page. The detail of each compile is apart, and is unpacked only when it is shown.
    pub fn write_page(&self, mut output: impl Write) -> io::Result<()> {
        let page = PAGE.replacen("/* styles */", &STYLES.concat(), 1);
        let (head, tail) = page.split_once("<!-- data -->").expect("the page has a place for its data");
        output.write_all(head.as_bytes())?;
        for (id, detail) in &self.details {
            let (id, packed) = (id.as_u32(), packed(detail)?);
            writeln!(output, r#"<script type="application/gzip" id="detail-{id}">{packed}</script>"#)?;
        }
        // No `<` can end the element, since each is inside a string and so can be escaped.
        let json = serde_json::to_string(self)?.replace('<', "\\u003c");
        writeln!(output, r#"<script type="application/json" id="report">{json}</script>"#)?;
        output.write_all(tail.replacen("/* scripts */", &SCRIPTS.concat(), 1).as_bytes())
    }
}
