//! Run-length encoded patterns, as Golly and the LifeWiki write them.

use std::io::{self, Write};

use crate::files::ParseError;
use crate::grid::{Edges, Grid, LONGEST_SIDE};

const HEADER_HELP: &str = "an RLE file begins with a line like \"x = 3, y = 3, rule = B3/S23\"";
const LONGEST_LINE: usize = 70;

type Bounds = ((usize, usize), Edges);

#[derive(Debug, PartialEq)]
pub(crate) struct Pattern {
    pub(crate) cells: Grid,
    /// The size and edges of the grid, if the rule states them, as in `B3/S23:T40,30`.
    pub(crate) bounds: Option<Bounds>,
    /// Where Golly's `#CXRLE Pos=` puts the top left corner, counted from the middle of that grid.
    pub(crate) corner: Option<(i32, i32)>,
}

pub(crate) fn parse(text: &str) -> Result<Pattern, ParseError> {
    let lines = (1..).zip(text.lines().map(str::trim));
    let mut content = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let (number, header) = content.next().ok_or(ParseError::new(1, "there is no pattern", HEADER_HELP))?;
    let header = header.replace(char::is_whitespace, "").to_ascii_lowercase();
    let (size, rule) = header.split_once(",rule=").unwrap_or((&header, "life"));
    let Some((width, height)) = size.strip_prefix("x=").and_then(|size| pair(size, ",y=")) else {
        return Err(ParseError::new(number, "this is not the header of a pattern", HEADER_HELP));
    };
    if usize::max(width, height) > LONGEST_SIDE {
        let cause = format!("the pattern is {width} x {height}, but a side has at most {LONGEST_SIDE} cells");
        return Err(ParseError::new(number, cause, "save a smaller part of it"));
    }
    let bounds = parse_rule(rule, number)?;
    let mut cells = Grid::empty(width, height);
    parse_runs(content, number, &mut cells)?;
    let position = text.lines().find_map(|line| line.trim().strip_prefix("#CXRLE")?.split_once("Pos="));
    let corner = position.and_then(|(_, rest)| pair(rest.split_whitespace().next()?, ","));
    Ok(Pattern { cells, bounds, corner })
}

fn pair<T: std::str::FromStr>(text: &str, separator: &str) -> Option<(T, T)> {
    let (first, second) = text.split_once(separator)?;
    Some((first.trim().parse().ok()?, second.trim().parse().ok()?))
}

/// A size such as `40x30`, or `40` for a square.
pub(crate) fn parse_size(text: &str, separator: &str) -> Option<(usize, usize)> {
    let size = pair::<usize>(text, separator).or_else(|| text.parse().ok().map(|side| (side, side)));
    size.filter(|&(width, height)| width.min(height) > 0 && width.max(height) <= LONGEST_SIDE)
}

fn parse_rule(rule: &str, line: usize) -> Result<Option<Bounds>, ParseError> {
    let (name, grid) = rule.split_once(':').unwrap_or((rule, ""));
    if !["b3/s23", "b3s23", "s23/b3", "23/3", "life"].contains(&name) {
        let cause = format!("the rule {:?} is not Conway's Life", name.to_ascii_uppercase());
        return Err(ParseError::new(line, cause, "only B3/S23 can be run"));
    }
    let bounds = match grid.split_at_checked(1) {
        _ if grid.is_empty() => return Ok(None),
        Some(("t", size)) => parse_size(size, ",").zip(Some(Edges::Periodic)),
        Some(("p", size)) => parse_size(size, ",").zip(Some(Edges::Dead)),
        _ => None,
    };
    let cause = format!(
        "the grid {:?} is not a torus or plane of 1 to {LONGEST_SIDE} cells a side",
        grid.to_ascii_uppercase()
    );
    bounds.map(Some).ok_or(ParseError::new(line, cause, "write T40,30 for a torus, or P40,30 for dead edges"))
}

fn parse_runs<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
    mut line: usize,
    cells: &mut Grid,
) -> Result<(), ParseError> {
    let (width, height) = (cells.width(), cells.height());
    let (mut x, mut y, mut count) = (0usize, 0usize, None::<usize>);
    let symbols = lines.flat_map(|(number, text)| text.chars().map(move |symbol| (number, symbol)));
    for (number, symbol) in symbols.filter(|(_, symbol)| !symbol.is_whitespace()) {
        line = number;
        if let Some(digit) = symbol.to_digit(10) {
            count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit as usize));
            continue;
        }
        let run = count.take().unwrap_or(1);
        match symbol {
            '!' => return Ok(()),
            '$' => (x, y) = (0, y.saturating_add(run)),
            'b' | 'B' | '.' => x = x.saturating_add(run),
            'o' | 'O' | 'A' if y < height && x.saturating_add(run) <= width => {
                (x..x + run).for_each(|x| cells.revive(x, y));
                x += run;
            }
            'o' | 'O' | 'A' => {
                let cause = format!("live cells lie outside the {width} x {height} that the header states");
                return Err(ParseError::new(line, cause, "correct x and y in the header"));
            }
            _ => {
                let cure = "use b for a dead cell, o for a live one and $ to end a row";
                return Err(ParseError::new(line, format!("{symbol:?} has no meaning in a pattern"), cure));
            }
        }
    }
    Err(ParseError::new(line, "the pattern has no closing \"!\"", "add one, unless the file was cut short"))
}

/// With `edges`, the file binds the pattern to a grid of this size. Without, it lies on the open plane.
pub(crate) fn write(out: &mut impl Write, grid: &Grid, edges: Option<Edges>) -> io::Result<()> {
    let (width, height) = (grid.width(), grid.height());
    let shape = edges.map(|edges| if edges == Edges::Periodic { 'T' } else { 'P' });
    let bounds = shape.map(|shape| format!(":{shape}{width},{height}")).unwrap_or_default();
    writeln!(out, "x = {width}, y = {height}, rule = B3/S23{bounds}")?;
    let mut column = 0;
    let mut put = |run: usize, symbol: char| {
        let item = if run == 1 { symbol.to_string() } else { format!("{run}{symbol}") };
        if column + item.len() > LONGEST_LINE {
            column = 0;
            writeln!(out)?;
        }
        column += item.len();
        out.write_all(item.as_bytes())
    };
    let mut current_row = 0;
    for y in 0..height {
        let row: Vec<bool> = grid.row(y).collect();
        let Some(last_alive) = row.iter().rposition(|&alive| alive) else { continue };
        if y > current_row {
            put(y - current_row, '$')?;
        }
        current_row = y;
        for run in row[..=last_alive].chunk_by(|a, b| a == b) {
            put(run.len(), if run[0] { 'o' } else { 'b' })?;
        }
    }
    put(1, '!')?;
    writeln!(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_glider_are_one_pattern() {
        let mut cells = Grid::empty(3, 3);
        [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].into_iter().for_each(|(x, y)| cells.revive(x, y));
        let glider = Pattern { cells, bounds: None, corner: None };
        for text in [
            "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!",
            "#N Glider\n\n  x=3,y=3\nbob$2\nbo$ 3o\n!\nFound in 1969.",
            "X = 3, Y = 3, Rule = 23/3\n.A$2.A$3A$!",
        ] {
            assert_eq!(parse(text).unwrap(), glider, "{text}");
        }
    }

    #[test]
    fn a_written_grid_reads_back_with_its_bounds() {
        for (density, edges) in [(0.0, Edges::Dead), (0.003, Edges::Periodic), (0.5, Edges::Dead)] {
            let cells = Grid::random(130, 40, density, 2);
            let mut bytes = Vec::new();
            write(&mut bytes, &cells, Some(edges)).unwrap();
            let text = String::from_utf8(bytes).unwrap();
            assert!(text.lines().all(|line| line.len() <= LONGEST_LINE));
            assert_eq!(
                parse(&text).unwrap(),
                Pattern { cells, bounds: Some(((130, 40), edges)), corner: None }
            );
        }
    }

    #[test]
    fn errors_name_their_line_and_cause() {
        for (text, expected) in [
            ("#C nothing\n", "1: there is no pattern"),
            ("#C\nbo$2bo$3o!", "2: this is not the header"),
            ("x = 3, y = 1, rule = B36/S23\n3o!", "1: the rule \"B36/S23\""),
            ("x = 3, y = 1, rule = B3/S23:K9,9\n3o!", "1: the grid \"K9,9\""),
            ("x = 99999999999, y = 1\n3o!", "1: the pattern is 99999999999 x 1"),
            ("x = 3, y = 1\n99999999999999999999999o!", "2: live cells lie outside"),
            ("x = 3, y = 1\n3o$\no!", "3: live cells lie outside"),
            ("x = 3, y = 1\n3z!", "2: 'z' has no meaning"),
            ("x = 3, y = 2\n3o$\no", "3: the pattern has no closing"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
