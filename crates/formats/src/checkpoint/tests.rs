use std::path::Path;

use bs_model::Setup;
use bs_physics::{Array, Field, Mode, Per, Setting, Statistics};
use ring::digest::{SHA256, digest};

use super::{Header, SavedRun, Settings, Spacing};
use crate::output::Mark;

/// A NaN with a payload, and other numbers that text would not keep.
const ODD: [f64; 4] = [f64::from_bits(0xfff8_0000_0000_0123), -0.0, 5e-324, f64::INFINITY];

fn sample() -> SavedRun {
    let settings = Settings {
        method: "verlet".into(),
        step: 0.1 + 0.2,
        every: Spacing::Steps(1 << 53),
        start: 3,
        seed: u64::MAX,
        columns: vec!["a\n\"b\".u".into()],
    };
    let zeros = || Field::Each(vec![0.0, -0.0, 0.0, 0.0]);
    let mode = Mode { omega_squared: 2.5, weights: vec![Field::Each(ODD.into()), zeros()], centre: -0.0 };
    let arrays = [("u.x", Per::Body), ("spring_loss", Per::Spring)];
    SavedRun {
        header: Header { stop: Some("2*pi".into()), settings, ..Header::default() },
        steps: 1 << 53,
        state: arrays
            .map(|(name, per)| Array { name: name.into(), per, values: ODD.into() })
            .into_iter()
            .collect(),
        statistics: vec![Statistics {
            peak: -2.0,
            peak_step: 7,
            last: 1.0,
            sum_of_squares: ODD[3],
            count: 9,
            min: -2.0,
            max: 1.5,
            sum: 0.25,
        }],
        inputs: vec![Setting {
            value: 1.0,
            since: 2.0,
            rate: 3.0,
            arrival: 4.0,
            velocity: 5.0,
            displacement: 6.0,
        }],
        next_inputs: vec![7.0],
        setup: Setup {
            settled: Some(vec![zeros(), zeros()]),
            rayleigh: Some((0.1, 0.2)),
            modes: [(12, mode)].into(),
            modal_damping: Some(bs_physics::ModalDamping {
                unknowns: vec![(1, 0), (2, 1)],
                entries: vec![2.0, -1.0, -1.0, 3.0],
            }),
        },
        mark: Some(Mark { length: 99, hash: [0xab; 32] }),
        plot: [("rows".into(), ODD.into())].into(),
    }
}

fn bytes_of(run: &SavedRun) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    run.write(file.path()).unwrap();
    std::fs::read(file.path()).unwrap()
}

/// Reads `bytes` with their checksum made right, so that the decoder meets whatever is wrong with them.
fn read_resealed(bytes: &[u8]) -> Option<SavedRun> {
    let covered = &bytes[..bytes.len() - 32];
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [covered, digest(&SHA256, covered).as_ref()].concat()).unwrap();
    SavedRun::read(file.path(), &mut Vec::new()).ok()
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()
}

#[test]
fn every_bit_comes_back() {
    let bytes = bytes_of(&sample());
    let read = read_resealed(&bytes).unwrap();
    // NaN equals nothing, so the values are compared as text, and their bits as the file has them.
    assert_eq!(format!("{read:?}"), format!("{:?}", sample()));
    assert_eq!(bytes_of(&read), bytes);
    // But for a NaN's, whose sign differs between processors.
    let stored = [f64::NAN, ODD[1], ODD[2], ODD[3]].map(f64::to_bits);
    assert!(read.state.named().all(|(_, _, values)| values.iter().map(|value| value.to_bits()).eq(stored)));
}

#[test]
fn a_later_release_may_add_settings_and_statistics() {
    let bytes = replaced(&bytes_of(&sample()), r#""seed":"#, r#""tail":2.5,"seed":"#);
    let bytes =
        replaced(&bytes, r#""arrays":["#, r#""arrays":[{"group":"column","name":"median","length":1},"#);
    let bytes = replaced(&bytes, "]}\n", "]}\n12345678");
    assert_eq!(bytes_of(&read_resealed(&bytes).unwrap()), bytes_of(&sample()));
}

#[test]
fn lengths_that_do_not_fit_the_file_are_refused() {
    let bytes = bytes_of(&sample());
    for length in [3, 5, 1 << 40, u64::MAX] {
        assert!(
            read_resealed(&replaced(&bytes, r#""length":4"#, &format!(r#""length":{length}"#))).is_none()
        );
    }
}

#[test]
fn damage_under_a_right_checksum_causes_no_panic() {
    let mut files = vec![bytes_of(&sample())];
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/format-1.ckpt");
    files.push(std::fs::read(fixture).unwrap());
    for bytes in files {
        assert!(read_resealed(&bytes).is_some());
        for at in 0..bytes.len() - 32 {
            assert!(read_resealed(&[&bytes[..at], &[0; 32]].concat()).is_none(), "cut at {at}");
            // In format 1 these bytes make a length of 2^49.
            read_resealed(&[&bytes[..at], &[0xff; 6], &[0x7f], &bytes[at + 1..]].concat());
        }
    }
}
