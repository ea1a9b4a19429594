//! The options that every picture takes.

use bs_plot::{ChartKind, Size, Style};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

const CHARTS: [(ChartKind, &str, &str); 3] = [
    (ChartKind::Hysteresis, "hysteresis", "Each spring's force against its stretch"),
    (ChartKind::Profile, "profile", "The peak of each storey, up the height"),
    (ChartKind::Ida, "ida", "A sweep's intensity up, and its peaks across"),
];

/// Reads `--chart`, for a command that can draw these.
pub(super) fn chart_among(kinds: &[ChartKind]) -> impl TypedValueParser<Value = ChartKind> + use<> {
    let offered = CHARTS.into_iter().filter(|(kind, ..)| kinds.contains(kind));
    PossibleValuesParser::new(offered.map(|(_, name, help)| PossibleValue::new(name).help(help))).try_map(
        |name| CHARTS.iter().find(|chart| chart.1 == name).map(|chart| chart.0).ok_or("no such chart"),
    )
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
