//! The record formats that have a name. Each is told by its signature and read by its own rules.
//!
//! To add one, write a file with a `read` like the others', and name it in `register!`.

mod fields;

use bs_diagnostic::Result;

use super::channel::Channel;
use super::file::RecordFile;

macro_rules! register {
    ($($format:ident),*) => {
        $(mod $format;)*

        /// Every channel, in the file's order. `None` unless the text starts with a format's signature.
        pub(super) fn read(file: &RecordFile, text: &str) -> Option<Vec<Channel>> {
            None$(.or_else(|| $format::read(file, text)))*
        }
    };
}

// The first whose signature fits reads the file, so the weakest signature comes last.
register!(peer, csmip_v2, cosmos, knet, deepsoil);

/// Among the channels of the wanted quantity, `column` chooses by name or by number from 1.
pub(super) fn choose(file: &RecordFile, mut channels: Vec<Channel>) -> Result<Channel> {
    let wanted = file.options.wanted;
    let is_wanted = |channel: &Channel| channel.header.quantities.iter().any(|held| held.value == wanted);
    // If none is wanted, the first is refused later for what it holds.
    match channels.iter().any(is_wanted) {
        true => channels.retain(is_wanted),
        false => channels.truncate(1),
    }
    let count = channels.len();
    let chosen = match &file.options.column {
        None => (count == 1).then_some(0),
        Some(column) => {
            let named = channels.iter().position(|channel| channel.name.as_ref() == Some(column));
            named.or_else(|| column.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < count))
        }
    };
    let cure = format!("choose one with column, from 1 to {count}");
    chosen.map(|index| channels.swap_remove(index)).ok_or_else(|| match count {
        1 => file.refuse(None, "it holds one series, so there are no columns", "leave column out"),
        _ => file.refuse(None, format!("it holds {count} channels of {wanted}"), &cure),
    })
}
