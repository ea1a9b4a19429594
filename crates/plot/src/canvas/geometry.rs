//! Points and rectangles. On a page, lengths are in page units and `y` points down.

pub(crate) type Point = [f64; 2];

pub(crate) fn between(from: Point, to: Point, share: f64) -> Point {
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}

pub(crate) fn distance(from: Point, to: Point) -> f64 {
    libm::hypot(to[0] - from[0], to[1] - from[1])
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub(crate) left: f64,
    pub(crate) top: f64,
    pub(crate) right: f64,
    pub(crate) bottom: f64,
}

impl Area {
    pub(crate) fn around([x, y]: Point, width: f64, height: f64) -> Area {
        let (left, top) = (x - width / 2.0, y - height / 2.0);
        Area { left, top, right: left + width, bottom: top + height }
    }

    pub(crate) fn width(&self) -> f64 {
        self.right - self.left
    }

    pub(crate) fn height(&self) -> f64 {
        self.bottom - self.top
    }

    pub(crate) fn centre(&self) -> Point {
        between([self.left, self.top], [self.right, self.bottom], 0.5)
    }
}
