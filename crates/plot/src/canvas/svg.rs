//! Plotters' SVG, with what it cannot write: a size apart from its units, a title, round joins and images.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::prelude::{IntoDrawingArea, SVGBackend};

use super::font::printable;
use super::page::{Drawn, Image, Page, Region, fine};

/// `title` is given in full, even where the page has to shorten it.
pub(crate) fn write(
    out: &mut dyn Write,
    page: Page,
    title: &str,
    draw: impl FnOnce(&Region<SVGBackend>, &mut dyn FnMut(Image)) -> Drawn,
) -> io::Result<()> {
    let ([width, height], (right, bottom)) = (page.pixels, page.fine_size());
    let (mut drawn, mut images) = (String::new(), Vec::new());
    let backend = SVGBackend::with_string(&mut drawn, (right, bottom));
    draw(&backend.into_drawing_area(), &mut |image| images.push(image)).map_err(io::Error::other)?;
    let title = printable(title).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    writeln!(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {right} {bottom}\" \
         stroke-linecap=\"round\" stroke-linejoin=\"round\">\n<title>{title}</title>\n\
         <rect width=\"{right}\" height=\"{bottom}\" fill=\"#FFFFFF\"/>"
    )?;
    for (area, pixmap) in images {
        let [x, y, width, height] = [area.left, area.top, area.width(), area.height()].map(fine);
        writeln!(
            out,
            "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" \
             xlink:href=\"data:image/png;base64,{}\"/>",
            BASE64_STANDARD.encode(pixmap.encode_png()?)
        )?;
    }
    // The first line is plotters' opening tag, which ours replaces.
    out.write_all(drawn.split_once('\n').unwrap_or_default().1.as_bytes())
}
