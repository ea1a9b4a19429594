//! Choosing one of the channels of a named format.

use bs_diagnostic::Result;

use super::channel::Channel;
use super::file::RecordFile;

/// Among the channels of the wanted quantity, `column` chooses by direction or by number from 1.
pub(super) fn choose(file: &RecordFile, mut channels: Vec<Channel>) -> Result<Channel> {
    let wanted = file.options.wanted;
    // If none is wanted, those of the first quantity stand in, or are refused later for what they hold.
    let is_held = channels.iter().any(|channel| channel.quantity() == Some(wanted));
    let held = if is_held { Some(wanted) } else { channels.first().and_then(Channel::quantity) };
    channels.retain(|channel| channel.quantity() == held);
    let count = channels.len();
    let choices = || {
        let shown = channels.iter().enumerate().take(12).map(|(index, channel)| label(index, channel));
        Vec::from_iter(shown.chain((count > 12).then(|| format!("up to {count}")))).join(", ")
    };
    let index = match &file.options.column {
        None if count > 1 => {
            let vertical = if is_vertical(&channels[0]) { ", which is vertical" } else { "" };
            let cause = format!("reading channel {}{vertical}, the first of {count}", label(0, &channels[0]));
            file.note(cause, &format!("set column to choose among {}", choices()));
            0
        }
        None => 0,
        Some(column) => find(&channels, column.trim()).ok_or_else(|| match count {
            1 => file.refuse(None, "it holds one series, so there are no columns", "leave column out"),
            _ => {
                let named = if named(&channels, column.trim()).is_empty() { "no" } else { "more than one" };
                let held = held.unwrap_or(wanted);
                let cure =
                    format!("give the number or the direction of one of its {count} channels: {}", choices());
                file.refuse(None, format!("it has {named} channel {column:?} of {held}"), &cure)
            }
        })?,
    };
    Ok(channels.swap_remove(index))
}

/// `90` finds `90 Deg`, and `ns` finds `N-S`.
fn named(channels: &[Channel], column: &str) -> Vec<usize> {
    let plain = |name: &str| name.to_lowercase().replace(['-', ' '], "").trim_end_matches("deg").to_owned();
    let is_named = |&index: &usize| channels[index].name.as_deref().map(plain) == Some(plain(column));
    (0..channels.len()).filter(is_named).collect()
}

/// A channel's number goes before a direction in degrees.
fn find(channels: &[Channel], column: &str) -> Option<usize> {
    let numbered = column.parse::<usize>().ok().filter(|number| (1..=channels.len()).contains(number));
    match (numbered, &named(channels, column)[..]) {
        (Some(number), _) => Some(number - 1),
        (None, &[index]) => Some(index),
        (None, _) => None,
    }
}

fn label(index: usize, channel: &Channel) -> String {
    let direction = channel.name.as_ref().map(|name| format!(" ({})", name.escape_debug()));
    format!("{}{}", index + 1, direction.unwrap_or_default())
}

fn is_vertical(channel: &Channel) -> bool {
    let name = channel.name.as_deref().unwrap_or_default().to_lowercase();
    ["v", "+v", "-v", "z", "up", "down", "u-d"].contains(&name.as_str())
}
