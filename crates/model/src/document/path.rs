//! The way from the top of a document to a value. One is made for each look-up, and few are ever read.

use bs_diagnostic::{Place, Segment};

/// A path of up to this many steps takes no allocation.
const USUAL_DEPTH: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(super) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

#[derive(Clone, Debug)]
pub(super) enum Path<'a> {
    Short([Step<'a>; USUAL_DEPTH], usize),
    Long(Vec<Step<'a>>),
}

impl Default for Path<'_> {
    fn default() -> Self {
        Path::Short([Step::Index(0); USUAL_DEPTH], 0)
    }
}

impl<'a> Path<'a> {
    #[inline]
    pub(super) fn and(&self, step: Step<'a>) -> Path<'a> {
        match *self {
            Path::Short(mut steps, depth @ ..USUAL_DEPTH) => {
                steps[depth] = step;
                Path::Short(steps, depth + 1)
            }
            _ => Path::Long([self.steps(), &[step]].concat()),
        }
    }

    fn steps(&self) -> &[Step<'a>] {
        match self {
            Path::Short(steps, depth) => &steps[..*depth],
            Path::Long(steps) => steps,
        }
    }

    pub(super) fn last_key(&self) -> Option<&'a str> {
        self.steps().iter().rev().find_map(|step| if let Step::Key(key) = *step { Some(key) } else { None })
    }

    pub(super) fn place(&self) -> Place {
        let segment = |step: &Step| match *step {
            Step::Key(key) => Segment::Key(key.into()),
            Step::Index(index) => Segment::Index(index),
        };
        Place::Key(self.steps().iter().map(segment).collect())
    }
}
