//! Notes on models that compute what they say, where that is unlikely to be what was meant.
//! Those that depend on the step are in `step/`.

mod alpha;
mod coordinates;
mod parts;
mod records;
mod sliding;
mod springs;
mod sums;
