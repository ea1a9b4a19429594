//! The options that every picture takes.

use bs_plot::{ChartKind, Quantity, Size, Style};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// Reads `--chart`, for a command that can draw these.
pub(super) fn chart_among(kinds: &'static [ChartKind]) -> impl TypedValueParser<Value = ChartKind> {
    let help = |kind| match kind {
        ChartKind::Hysteresis => "Each spring's force against its stretch",
        ChartKind::Profile => "The peak of each storey, up the height",
        ChartKind::Ida => "A sweep's intensity up, and its peaks across",
        ChartKind::State => "The bodies at the end: a membrane in colours, a cloth, a crack",
        ChartKind::SpaceTime => "Each chain's bodies over time, as a map",
    };
    PossibleValuesParser::new(kinds.iter().map(|&kind| PossibleValue::new(kind.name()).help(help(kind))))
        .try_map(|name| kinds.iter().copied().find(|kind| kind.name() == name).ok_or("no such chart"))
}

/// Reads `--colour`.
pub(super) fn quantity() -> impl TypedValueParser<Value = Quantity> {
    PossibleValuesParser::new(Quantity::ALL.map(Quantity::name))
        .try_map(|name| Quantity::ALL.into_iter().find(|it| it.name() == name).ok_or("no such quantity"))
}

#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "picture_style")]
pub(crate) struct StyleArgs {
    /// The picture's width and height in pixels, such as 1600x1000
    #[arg(long, value_name = "WxH", help_heading = "Picture")]
    size: Option<Size>,
    /// The picture's title; "" leaves it out
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Picture")]
    title: Option<String>,
    /// Make the horizontal axis logarithmic
    #[arg(long, help_heading = "Picture")]
    log_x: bool,
    /// Make the vertical axis logarithmic
    #[arg(long, help_heading = "Picture")]
    log_y: bool,
}

impl StyleArgs {
    pub(crate) fn style(&self) -> Style {
        Style { size: self.size, title: self.title.clone(), log_x: self.log_x, log_y: self.log_y }
    }
}
