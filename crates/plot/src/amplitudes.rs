//! The amplitude of each frequency in evenly spaced samples.

use std::f64::consts::PI;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::canvas::Point;
use crate::figure::Extent;

/// Padding with zeros gives this many points for each frequency that the samples resolve.
const PADDING: usize = 4;
/// The share of the samples at each end that fades out (Tukey's window). More would hide a transient at the start.
pub(crate) const TAPER: f64 = 0.05;

pub(crate) struct Transform {
    window: Vec<f64>,
    fft: Arc<dyn RealToComplex<f64>>,
}

impl Transform {
    pub(crate) fn new(samples: usize) -> Transform {
        let weight = |sample: usize| {
            let from_end = (sample.min(samples - 1 - sample) as f64 + 0.5) / samples as f64;
            0.5 - 0.5 * libm::cos(PI * (from_end / TAPER).min(1.0))
        };
        let fft = RealFftPlanner::new().plan_fft_forward(PADDING * samples);
        Transform { window: (0..samples).map(weight).collect(), fft }
    }

    /// Cycles a sample, above 0, each with its amplitude. A sine has its own at its peak, whatever its frequency.
    pub(crate) fn amplitudes(&self, samples: &[f64]) -> Vec<Point> {
        let fine = self.padded_amplitudes(samples);
        let is_peak = |at: usize| {
            fine[at] > fine[at - PADDING] && fine.get(at + PADDING).is_none_or(|&next| fine[at] >= next)
        };
        let point = |at: usize| {
            let [place, height] = if is_peak(at) { summit(&fine, at) } else { [at as f64, fine[at]] };
            // At half the sampling rate a sine is its own mirror image, which has been counted too.
            let share = if place == (fine.len() - 1) as f64 { 0.5 } else { 1.0 };
            [place / self.fft.len() as f64, share * height]
        };
        (PADDING..fine.len()).step_by(PADDING).map(point).collect()
    }

    fn padded_amplitudes(&self, samples: &[f64]) -> Vec<f64> {
        // In units of the largest, so that no sum overflows, and from the first, so that a constant has no residue.
        let unit = Extent::of(samples.iter().copied()).magnitude().max(f64::MIN_POSITIVE);
        let weighted = || samples.iter().map(|value| value / unit - samples[0] / unit).zip(&self.window);
        let weight: f64 = self.window.iter().sum();
        let mean = weighted().map(|(value, share)| value * share).sum::<f64>() / weight;
        let (mut input, mut output) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        input.iter_mut().zip(weighted()).for_each(|(slot, (value, share))| *slot = (value - mean) * share);
        self.fft.process(&mut input, &mut output).expect("the plan has made both buffers");
        output.iter().map(|bin| 2.0 * bin.norm_sqr().sqrt() / weight * unit).collect()
    }
}

/// The top of the lobe that is highest near `at`, by a parabola through its three highest points.
fn summit(fine: &[f64], at: usize) -> Point {
    let near = at + 1 - PADDING..fine.len().min(at + PADDING);
    let top = near.max_by(|&a, &b| fine[a].total_cmp(&fine[b])).unwrap_or(at);
    match fine[top - 1..] {
        [before, middle, after, ..] if middle > before && middle >= after => {
            let shift = 0.5 * (after - before) / ((middle - before) + (middle - after));
            [top as f64 + shift, middle + 0.25 * (after - before) * shift]
        }
        _ => [top as f64, fine[top]],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn peak(count: usize, signal: impl Fn(f64) -> f64) -> Point {
        let samples = Vec::from_iter((0..count).map(|sample| signal(sample as f64)));
        let points = Transform::new(count).amplitudes(&samples);
        assert!(points.is_sorted_by_key(|point| point[0]));
        points.into_iter().max_by(|a, b| a[1].total_cmp(&b[1])).unwrap()
    }

    #[test]
    fn a_sine_peaks_at_its_amplitude_on_a_frequency_of_the_transform_or_between_two() {
        for (count, amplitude) in [(256, 3.0), (1009, 1e-200), (1000, 1e306)] {
            for cycles in [10.3, 20.0, 20.13, 20.5, 57.71, 117.6] {
                let frequency = cycles / count as f64;
                let [at, height] =
                    peak(count, |n| amplitude * (7.0 + libm::sin(2.0 * PI * frequency * n + 1.0)));
                assert!((height / amplitude - 1.0).abs() < 0.01, "{cycles} of {count}: {height}");
                assert!((at * count as f64 - cycles).abs() < 0.03, "{cycles} of {count}: {at}");
            }
        }
    }

    #[test]
    fn the_highest_frequency_counts_once_and_a_constant_not_at_all() {
        let [at, height] = peak(64, |n| 3.0 * libm::cos(PI * n));
        assert!(at == 0.5 && (height - 3.0).abs() < 1e-12, "{at}: {height}");
        assert_eq!(peak(64, |_| 0.1)[1], 0.0);
    }
}
