//! A record that a program gives as numbers.

use bs_diagnostic::{Result, number_text};

use super::channel::Channel;
use super::file::RecordFile;
use super::preamble::Preamble;

/// All are finite. `dt` and `unit` serve as the options' would.
#[derive(Clone, Debug)]
pub struct Samples {
    pub values: Vec<f64>,
    pub times: Option<Vec<f64>>,
    pub dt: Option<f64>,
    pub unit: Option<String>,
}

pub(super) fn channel(file: &RecordFile, Samples { values, times, .. }: &Samples) -> Result<Channel> {
    let refuse = |cause: String, cure| Err(file.refuse(None, cause, cure));
    if values.len() < 2 {
        return refuse("a record needs two samples or more".into(), "check the shape of its values");
    } else if file.options.column.is_some() {
        return refuse("it has values, so there is no column to choose".into(), "leave column out");
    }
    if let Some(times) = times {
        if times.len() != values.len() {
            let cause = format!("it has {} times for {} values", times.len(), values.len());
            return refuse(cause, "give one time for each value");
        } else if let Some(pair) = times.windows(2).find(|pair| pair[1] <= pair[0]) {
            let cause = format!("its times go from {} to {}", number_text(pair[0]), number_text(pair[1]));
            return refuse(cause, "give times that rise");
        }
    }
    Ok(Channel { name: None, header: Preamble::default(), times: times.clone(), values: Ok(values.clone()) })
}
