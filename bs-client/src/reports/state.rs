//! Every body's displacement and velocity, as a table.

use bs_formats::output::{Cell, Report};
use bs_model::Names;
use bs_physics::Motion;

pub fn state_table(names: &Names, Motion { u, v }: &Motion) -> Report {
    let axes = if u.len() == 1 { &[""][..] } else { &["x", "y", "z"][..u.len()] };
    let headings =
        ["u", "v"].into_iter().flat_map(|field| axes.iter().map(move |axis| format!("{field}{axis}")));
    let row = |body| {
        let values = u.iter().chain(v).map(|field| Cell::Number(field.get(body)));
        [Cell::Text(names.body(body))].into_iter().chain(values).collect()
    };
    Report {
        header: ["body".to_owned()].into_iter().chain(headings).collect(),
        rows: (0..u[0].len()).map(row).collect(),
    }
}
