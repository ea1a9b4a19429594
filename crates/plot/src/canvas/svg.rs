//! A canvas as SVG, with its texts as text.

use std::io;

use plotters::prelude::{Color, DrawingBackend, IntoFont, RGBColor, SVGBackend};
use plotters::style::FontTransform;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::bitmap::write_png;
use super::colour::Colour;
use super::{Align, Canvas, Image, Point, Shape, Text};

/// Plotters writes whole numbers, so a page unit is split into this many.
const FINENESS: f64 = 20.0;
/// Plotters divides a font's size by this.
const FONT_RATIO: f64 = 1.24;
/// Plotters centres text on half an x-height, and digits are taller by twice this share of the size.
const DIGIT_SHIFT: f64 = 0.09;
const FONTS: &str = "DejaVu Sans, Verdana, sans-serif";

pub(super) fn document(canvas: &Canvas) -> io::Result<String> {
    let page = canvas.page();
    let (right, bottom) = fine([page.right, page.bottom]);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{}\" height=\"{}\" viewBox=\"0 0 {right} {bottom}\" \
         stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
         <rect width=\"{right}\" height=\"{bottom}\" fill=\"#FFFFFF\"/>\n",
        canvas.size.width, canvas.size.height
    );
    if !canvas.title.is_empty() {
        svg += &format!(
            "<title>{}</title>\n",
            canvas.title.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        );
    }
    for image in &canvas.images {
        svg += &image_element(image)?;
    }
    let mut drawn = String::new();
    let mut backend = SVGBackend::with_string(&mut drawn, (right as u32, bottom as u32));
    canvas.shapes.iter().try_for_each(|shape| draw_shape(&mut backend, shape))?;
    canvas.texts.iter().try_for_each(|text| draw_text(&mut backend, text))?;
    drop(backend);
    // The first line is plotters' opening tag, which ours replaces.
    svg.extend(drawn.split_inclusive('\n').skip(1));
    Ok(svg)
}

fn fine([x, y]: Point) -> (i32, i32) {
    ((x * FINENESS).round() as i32, (y * FINENESS).round() as i32)
}

fn rgb([r, g, b]: Colour) -> RGBColor {
    RGBColor(r, g, b)
}

fn draw_shape(backend: &mut SVGBackend, shape: &Shape) -> io::Result<()> {
    match *shape {
        Shape::Line { ref points, colour, width } => backend.draw_path(
            points.iter().copied().map(fine),
            &rgb(colour).stroke_width((width * FINENESS) as u32),
        ),
        Shape::Dot { centre, colour, radius } => {
            backend.draw_circle(fine(centre), (radius * FINENESS) as u32, &rgb(colour), true)
        }
        Shape::Block { area, colour } => backend.draw_rect(
            fine([area.left, area.top]),
            fine([area.right, area.bottom]),
            &rgb(colour),
            true,
        ),
    }
    .map_err(io::Error::other)
}

fn draw_text(backend: &mut SVGBackend, text: &Text) -> io::Result<()> {
    let ([x, y], shift) = (text.at, DIGIT_SHIFT * text.size);
    let (anchor, turn, at) = match text.align {
        Align::Start => (HPos::Left, FontTransform::None, [x, y + shift]),
        Align::Middle => (HPos::Center, FontTransform::None, [x, y + shift]),
        Align::End => (HPos::Right, FontTransform::None, [x, y + shift]),
        Align::Upright => (HPos::Center, FontTransform::Rotate270, [x + shift, y]),
    };
    let font = (FONTS, text.size * FINENESS * FONT_RATIO).into_font().transform(turn);
    let style = font.color(&rgb(text.colour)).pos(Pos::new(anchor, VPos::Center));
    backend.draw_text(&text.words, &style, fine(at)).map_err(io::Error::other)
}

fn image_element(image: &Image) -> io::Result<String> {
    let mut png = Vec::new();
    write_png(&mut png, image.columns, &image.pixels)?;
    let (x, y) = fine([image.area.left, image.area.top]);
    let (width, height) = fine([image.area.width(), image.area.height()]);
    Ok(format!(
        "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" \
         xlink:href=\"data:image/png;base64,{}\"/>\n",
        base64(&png)
    ))
}

fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut text = String::new();
    for group in bytes.chunks(3) {
        let bits = (0..3).fold(0, |bits, place| bits << 8 | usize::from(*group.get(place).unwrap_or(&0)));
        let digit = |place: usize| char::from(DIGITS[(bits >> (18 - 6 * place)) & 63]);
        text.extend((0..4).map(|place| if place <= group.len() { digit(place) } else { '=' }));
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn base64_matches_rfc_4648() {
        let encoded = ["foob", "fooba", "foobar"].map(|text| super::base64(text.as_bytes()));
        assert_eq!(encoded, ["Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"]);
    }
}
