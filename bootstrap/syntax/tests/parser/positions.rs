//! Spans, lines and columns, and the positions that a statement states for itself.

use crate::{Parsed, parses};

/// `file:line:column` of each node that dumps as one of `wanted`, in order.
fn places(text: &str, wanted: &[&str]) -> Vec<String> {
    let parsed = Parsed::new(text);
    let tree = parsed.tree();
    let nodes = parsed
        .nodes()
        .into_iter()
        .filter(|&node| wanted.contains(&&*crate::dump::dump(tree, node)));
    let positions = nodes.map(|node| tree.position(tree.span(node)));
    positions.map(|at| format!("{}:{}:{}", tree.display(at.file), at.line, at.column)).collect()
}

#[test]
fn spans_cover_what_was_written() {
    let text = "export x := (a + 1).f(b) { c }";
    let parsed = Parsed::new(text);
    let spans = parsed.nodes().into_iter().skip(1).map(|node| parsed.tree().span(node));
    let texts: Vec<_> = spans.map(|span| &text[span.start as usize..span.end as usize]).collect();
    assert_eq!(
        texts,
        ["x", "(a + 1).f(b) { c }", "(a + 1).f", "a + 1", "a", "1", "b", "{ c }", "c"]
    );
}

#[test]
fn columns_count_characters_and_every_line_end_counts_once() {
    let places = places("\u{feff}x\r\n\"é€\"; x\r\tx\n\nx", &["x"]);
    assert_eq!(places, ["test.doir:1:1", "test.doir:2:7", "test.doir:3:2", "test.doir:5:1"]);
}

#[test]
fn a_stated_position_covers_nodes_that_have_none() {
    let text = "f(x) {\n x <7:8>\n x\n} <a.lox:3:5-9>\nx <\"a b\\t\":1-2:3> // c\nx <C:/a:4:4>; x";
    let expected =
        ["a.lox:3:5", "test.doir:7:8", "a.lox:3:5", "a b\t:1:3", "C:/a:4:4", "test.doir:6:15"];
    assert_eq!(places(text, &["x"]), expected);
}

#[test]
fn a_stated_place_knows_its_range_and_its_host() {
    let parsed = Parsed::new("x <a:1-2:3-4>");
    let tree = parsed.tree();
    let place = tree.source(tree.span(parsed.nodes()[1]).source);
    assert_eq!([place.line, place.end_line, place.column, place.end_column], [1, 2, 3, 4]);
    assert_eq!(tree.source(place.host).root, parsed.root());
    assert_eq!(tree.source(place.host).host, place.host);
}

#[test]
fn a_comparison_is_not_a_position() {
    parses(&[("a <b; c <1 // :2>", "(is_less a b) (is_less c 1)")]);
}
