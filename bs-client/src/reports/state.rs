//! Every body's displacement and velocity, as a table.

use bs_formats::output::{Cell, Report};
use bs_model::Names;
use bs_physics::Motion;

pub(crate) fn state_headings(Motion { u, .. }: &Motion) -> Vec<String> {
    let axes = if u.len() == 1 { &[""][..] } else { &["x", "y", "z"][..u.len()] };
    let headings =
        ["u", "v"].into_iter().flat_map(|field| axes.iter().map(move |axis| format!("{field}{axis}")));
    ["body".to_owned()].into_iter().chain(headings).collect()
}

pub fn state_table(names: &Names, motion @ Motion { u, v }: &Motion) -> Report {
    let row = |body| {
        let values = u.iter().chain(v).map(|field| Cell::Number(field.get(body)));
        [Cell::Text(names.body(body))].into_iter().chain(values).collect()
    };
    Report { header: state_headings(motion), rows: (0..u[0].len()).map(row).collect() }
}
