use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const G: f64 = 9.80665;
const SAMPLES: [f64; 7] = [0.0, 0.25, -0.5, 0.125, -0.0625, 0.375, 0.1];
const WRAPPED: &str = "0.0 0.25 -0.5\n0.125 -0.0625 0.375\n0.1\n";
const KNOWN: &str = "unit=g dt=0.02";

/// The keys are written as in `KNOWN`.
pub(super) fn load_with_notes(text: impl AsRef<[u8]>, keys: &str) -> Result<(LoadedRecord, String), String> {
    let key = |name: &str| keys.split(' ').find_map(|key| key.strip_prefix(name)).map(String::from);
    let options = &RecordOptions {
        column: key("column="),
        dt: key("dt=").map(|dt| dt.parse().unwrap()),
        unit: key("unit="),
        wanted: key("wanted=").map_or(Quantity::Acceleration, |name| Quantity::named(&name).unwrap()),
        length_unit: key("length=").unwrap_or("m".into()),
        has_scale: key("scale=").is_some(),
    };
    let file = RecordFile { path: Path::new("f"), options, notes: Default::default() };
    let loaded = super::load(&file, text.as_ref().into()).map_err(|error| error.to_string())?;
    Ok((loaded, file.notes.into_inner().iter().map(Diagnostic::to_string).collect()))
}

fn load(text: &str, keys: &str) -> Result<LoadedRecord, String> {
    load_with_notes(text, keys).map(|(loaded, _)| loaded)
}

/// A line for each sample, with `T` as its time, `M` as that in ms, `I` as its index and `A` as its value.
fn rows(pattern: &str) -> String {
    let row = |(n, &value): (usize, &f64)| {
        let figures = [('T', n as f64 / 50.0), ('M', 20.0 * n as f64), ('I', n as f64), ('A', value)];
        let fill = |row: String, (sign, figure): (char, f64)| row.replace(sign, &figure.to_string());
        figures.into_iter().fold(format!("{pattern}\n"), fill)
    };
    SAMPLES.iter().enumerate().map(row).collect()
}

#[track_caller]
fn assert_reads(text: &str, keys: &str, factor: f64) {
    let times = vec![0.0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.12];
    let expected = Record { times, values: SAMPLES.map(|value| value * factor).into() };
    assert_eq!(load(text, keys).map(|loaded| loaded.record), Ok(expected), "\n{text}");
}

#[test]
fn strong_motion_headers() {
    for (header, factor) in [
        ("Quake 05, 1/18/1994, Air Force Base, 90\nIN UNITS OF G\nNPTS=   7, DT=   .0200 SEC", G),
        ("ACCELERATION TIME HISTORY IN UNITS OF G. FILTER POINTS: HP=0.1 Hz\n7    0.0200    NPTS, DT", G),
        ("7 points at equal spacing of 0.02 sec\n3 points across\nThe units are (g)\n*** Data ***", G),
        ("Time Increment (s) : 0.02\nNumber of Data : 7\nPGA (g) : 0.05\nSeries in m/s/s", 1.0),
        ("SAMPLING_INTERVAL_S: 0.02\nNDATA: 7\nUNITS: cm/s^2\nDATA_TYPE: ACCELERATION\nDEPTH_M: 70", 0.01),
        ("# Height (m)\n# sampling rate: 50 Hz\n# unit = gal", 0.01),
        ("% dt = 20 ms, units: in/sec/sec", 0.0254),
        ("DT = 0,02; Beschleunigung in m/s²", 1.0),
        ("DT = 0.02 NS, station spacing 50 m, in units of mg", G / 1000.0),
        ("Sample rate: 20 ms\nAccel[g]", G),
        ("UNITS OF G\nNPTS=   7, DT=   ,0200 SEC", G),
        ("units of g\nnpts=7,dt=2.0D-02 sec, 0 POLE @ 0.2 HZ,", G),
        ("UNITS OF G\n7 .02 NPTS,DT", G),
        ("dt = 0.02, series in\u{a0}gal", 0.01),
        ("dt = 1/50 s, acceleration in g", G),
    ] {
        assert_reads(&format!("{header}\n{WRAPPED}"), "", factor);
        assert_reads(&format!("{header}\n{}", rows("A")), "", factor);
    }
    assert_reads("NPTS=7, DT=.02, UNITS OF G\n.0E+00 .25E+00-.5E+00 .125\n-.625D-01 .375 .1 .0\n", "", G);
    // Pairs of time and value may run on too.
    assert_reads("0 0 .02 .25 .04 -.5\n.06 .125 .08 -.0625 .1 .375\n.12 .1\n", "unit=g", G);
}

#[test]
fn the_titles_of_a_peer_file_say_nothing_about_its_samples() {
    for title in ["Quake, 1978, T", "time acc (cm/s2)", "Displacement record, dt=5, \"NPTS=3", ""] {
        for figures in ["NPTS=  7, DT= .0200 SEC,", "7  0.0200  NPTS, DT"] {
            let header = format!("PEER\n{title}\nACCELERATION TIME SERIES IN UNITS OF G\n{figures}");
            assert_reads(&format!("{header}\n{WRAPPED}*** End Data ***\n"), "", G);
        }
    }
}

#[test]
fn tables_with_and_without_a_time_column() {
    let peer = "PEER\nQuake\nACCELERATION TIME SERIES IN UNITS OF G\nNPTS= 7, DT= .02 SEC\n";
    for (header, pattern, keys, factor) in [
        ("time,acc (g)\n", "T,A", "", G),
        ("acc (g),time\n", "A,T", KNOWN, G),
        ("Time [s],Velocity [m/s],Acceleration [cm/s2]\n", "T,9,A", "", 0.01),
        ("t,remark,NS\nms,,gal\n", "M,fine,A", "", 0.01),
        ("Time (s)  Acc (g)\n", "T A", "length=in", G / 0.0254),
        (",time_ms,acc_g\n", "I,M,A", "", G),
        ("Time (ms)   Acceleration (g)\n", "M\tA", "", G),
        ("# time unit: ms\n# acceleration unit: g\n", "M A", "", G),
        ("TimeMs,g\n", "M,A", "", G),
        ("sample,acc (g)\n", "I,A", "dt=0.02", G),
        ("NS (g),EW (g)\n", "9,A", "dt=0.02 column=ew", G),
        ("dt,0.02\nunit,g\n", "T,A", "", G),
        (peer, "A", "", G),
        (peer, "T A", "", G),
        (peer, "T A 9", "", G),
        (peer, "T,A", "", G),
        ("", "T\tA", "unit=m/s2", 1.0),
        ("", "T 9 A", "unit=g column=3", G),
        ("", "9 A", "unit=g column=2 dt=0.02", G),
        ("", "A,checked", KNOWN, G),
        ("", "A", KNOWN, G),
        ("t,b1.v,b1.u\n", "T,9,A", "wanted=disp length=mm", 1.0),
        ("t,x (cm)\n", "T,A", "wanted=disp length=mm", 10.0),
        ("t,disp (mils)\n", "T,A", "wanted=disp", 2.54e-5),
        ("t,sa1.u\n", "T,A", "wanted=disp", 1.0),
        ("t,x (dm)\n", "T,A", "wanted=disp", 0.1),
        ("Zeit,Weg (Millimeter)\n", "T,A", "wanted=disp", 1e-3),
        ("time (1/50 s),acc (g)\n", "I,A", "", G),
        ("time [x20 ms],acc (g)\n", "I,A", "", G),
        ("time (ms since 1970),acc (g)\n", "M,A", "", G),
        ("t,frequency (Hz),acc (g)\n", "T,9,A", "", G),
        ("time,acc (g)\n", "00:0I.50,A", "dt=0.02", G),
        ("", "2024-01-02 10:00:0I A", KNOWN, G),
        ("", "2024-01-02t10:00:0IZ,A", KNOWN, G),
        ("########\n# a banner\n########\n", "A", KNOWN, G),
        ("time,acc (g)\n", "T,A\n########", "", G),
        ("t,u,F\n", "T,9,A", "wanted=force length=mm", 1.0),
        ("t,b1.a,b1.a_abs\n", "T,9,A", "unit=g", G),
        ("t,b1.ux,b1.ax,b1.ax_abs\n", "T,9,9,A", "unit=g", G),
        ("t,b1.a,b1.a_abs\n", "T,A,9", "unit=g column=b1.a", G),
        ("t,acc (g)\n", "T,A", "wanted=force scale=2", G),
        ("units: g\nt,acc\n", "T,A", "wanted=force scale=2", G),
        ("t,v (cm/s)\n", "T,A", "wanted=force scale=2 length=mm", 10.0),
        ("", "T A", "wanted=force scale=2 unit=g", G),
        ("t,acc (g),F\n", "T,9,A", "wanted=force scale=2", 1.0),
    ] {
        assert_reads(&format!("{header}{}", rows(pattern)), keys, factor);
    }
}

#[test]
fn a_series_is_cut_out_of_a_file_of_several() {
    let channel = |samples| {
        format!(
            "Corrected accelerogram\n 1 2 3\n 7 points of accel data equally spaced at .020 sec, in cm/sec2. (3f10.5)\n{samples}\
             7 points of displ data equally spaced at .020 sec, in cm. (3f10.5)\n{WRAPPED}/& End of data for channel\n"
        )
    };
    let (ours, other) = (channel(WRAPPED), channel("9 9 9\n9 9 9\n9\n"));
    assert_reads(&ours, "", 0.01);
    assert_reads(&other, "wanted=disp length=cm", 1.0);
    assert_reads(&format!("{other}{ours}"), "column=2", 0.01);
    assert!(load(&format!("{other}{ours}"), "column=3").unwrap_err().contains("2 channels"));
    assert_reads(&format!("{ours}{}", channel("9 ***** 9\n")), "column=1", 0.01);
    let cosmos = format!(
        "Corrected\n 1 2 3\n 7 acceleration pts, approx 1 secs, units=cm/sec2(04)\n{WRAPPED}End-of-data\n"
    );
    assert_reads(&cosmos, "dt=0.02", 0.01);
    assert_reads(&cosmos.replace(WRAPPED, &WRAPPED.replace(' ', ",")), "dt=0.02", 0.01);
}

#[test]
fn named_formats_follow_their_own_rules() {
    let full_fields = "3 points of accel data equally spaced at .5 sec, in cm/sec2. (2f10.6)\n \
                       99.500000100.250000\n-12.125000\n";
    let k_net = "Station Height(m) 12\nSampling Freq(Hz) 2Hz\nDuration Time(s) 3\nScale Factor 2000(gal)/8000\n\
                 Max. Acc. (gal) 2\nMemo.\n 100 104 92 100\n 102 102\n";
    let timed = String::from_iter((0..10).map(|n| format!("{} 7\n", 0.5 * f64::from(n))));
    for (text, keys, values) in [
        (full_fields, "", &[99.5, 100.25, -12.125][..]),
        (k_net, "", &[0.0, 1.0, -2.0, 0.0, 0.5, 0.5]),
        (&format!("10 0.5\n{}", "-1.5\n".repeat(10)), "unit=gal", &[-1.5; 10]),
        (&format!("10 0.5\n{timed}"), "unit=gal column=2", &[7.0; 10]),
    ] {
        let LoadedRecord { record, info } = load(text, &format!("length=cm {keys}")).unwrap();
        assert_eq!((&record.values[..], info.dt), (values, Some(0.5)), "{text}");
    }
}

#[test]
fn choices_made_for_the_user_are_told() {
    for (text, keys, note) in [
        ("t,NS (g),EW (g)\n0,1,2\n1,2,1\n", "", "reading column \"NS (g)\", the first of 2"),
        ("t,F (kN)\n0,1\n1,2\n", "wanted=force", "stay in kN"),
        ("t,a (g)\n1700000000,1\n1700000001,2\n", "", "zero until then"),
        ("t,a (g)\n-0.2,1\n-0.1,2\n", "", "feels none of it"),
        ("time (ticks),a (g)\n0,1\n0.1,2\n", "", "taken as seconds"),
        ("t,x (cubits)\n0,1\n1,0\n", "wanted=disp", "taken as they stand"),
        ("t,x\n0,0\n1,-4\n2,1\n", "wanted=disp", "ends at 25% of its peak"),
        ("t,x (-)\n0,0\n1,-4\n2,0.03\n", "wanted=disp", ""),
        ("t,a (g),v (m/s)\n0,1,2\n0.1,2,1\n", "", ""),
        (
            "t,a (g)\n0,1\n1,2\n",
            "wanted=force scale=2",
            "the force is that acceleration in m/s2, times scale",
        ),
        ("t,velocity\n0,1\n1,2\n", "wanted=force scale=2", "the force is that velocity as it stands"),
    ] {
        let (_, notes) = load_with_notes(text, keys).unwrap();
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{text}\n{notes}");
    }
}

#[test]
fn times_are_kept_as_they_stand() {
    for (text, keys, times, dt) in [
        ("time (days),a (g)\n0,1\n0.5,2\n1,3\n", "", [0.0, 43_200.0, 86_400.0], Some(43_200.0)),
        ("t,a (g)\n0,1\n0.5,2\n2,3\n", "", [0.0, 0.5, 2.0], None),
        // North-south is no time, though it rises.
        ("NS,EW\n1,5\n2,4\n3,6\n", KNOWN, [0.0, 0.02, 0.04], Some(0.02)),
    ] {
        let LoadedRecord { record, info } = load(text, keys).unwrap();
        assert_eq!((record.times, record.values, info.dt), (times.into(), vec![G, 2.0 * G, 3.0 * G], dt));
    }
}

#[test]
fn doubtful_records_are_refused() {
    let peer = |count, samples| format!("IN UNITS OF G\nNPTS= {count}, DT= .02\n{samples}");
    let fixed_width = "1.25E-03\n".repeat(9);
    for (text, keys, message) in [
        (rows("A"), "unit=g", "f: it has no time column"),
        (rows("A"), "", "known here\n  it has no time column"),
        (rows("T A"), "", "f: it states no unit"),
        (format!("UNITS OF G x 100\n{}", rows("T A")), "", "f: it states no unit"),
        (rows("T A"), "unit=cm", "f: \"cm\" is no unit of acceleration"),
        (rows("A"), "unit=g dt=-1", "f: dt is -1"),
        (rows("T A"), "unit=g dt=0.01", "f:2: time steps by 0.02 here, but dt is 0.01"),
        (rows("T A"), "unit=g column=1", "f:1: column 1 holds the time"),
        (format!("time\n{}", rows("T")), KNOWN, "f:2: no column holds acceleration"),
        ("1 2 3\n4 5 6\n7 8 9\n".into(), "unit=g", "f:1: these 3 columns"),
        (
            (0..10).map(|n| format!("{n} 0.{n} 5\n")).collect(),
            "unit=g",
            "f:1: the time could be in column 1 or",
        ),
        ("0,1,2,3,4,5,6,7,8\n0,.5,0,.5,0,.5,0,.5,0\n".into(), KNOWN, "f:1: the time seems to run along"),
        (rows("A A"), KNOWN, "f:1: these 2 columns could be one series"),
        (format!("Test rig north\n{}", rows("A A A")), KNOWN, "f:2: these 3 columns"),
        (peer(7, WRAPPED), "dt=0.01", "f:2: dt is given as 0.01, but the header says 0.02"),
        (peer(7, WRAPPED), "unit=gal", "f:1: unit is given as gal, but the header says g"),
        (peer(7, WRAPPED), "wanted=force", "f:1: this record holds acceleration"),
        (peer(7, WRAPPED), "wanted=force", "or set scale"),
        (peer(7, WRAPPED), "wanted=disp scale=2", "f:1: this record holds acceleration"),
        (format!("t,x (cm)\n{}", rows("T,A")), "wanted=force scale=2", "holds displacement"),
        (peer(9, WRAPPED), "", "f:2: the header promises 9 samples, but the file has 7"),
        (format!("20 0.01\n{fixed_width}"), "unit=g", "f:1: the header promises 20 samples"),
        (peer(6, WRAPPED), "", "f:2: the header promises 6 samples, but the file has 7"),
        (peer(9, "0.5 0.1 0.5\n0.1 0.5E-"), "", "line 2 promises 9 samples"),
        (peer(6, "0.5 0.1\n0.1 O.5\n0.2 0.1\n"), "", "f:4: \"O.5\" in column 2 is not a number"),
        (format!("dt=0.01\n{}", peer(7, WRAPPED)), "", "f:3: the header gives the dt as 0.02 here"),
        (format!("DISPLACEMENT TIME HISTORY\n{}", rows("A")), KNOWN, "f:1: this record holds displacement"),
        (format!("t,velocity\n{}", rows("T,A")), KNOWN, "f:1: column \"velocity\" holds velocity"),
        (".5 .1 .2\n.1 .2\n.3 .1 .2\n.1 .2 .3\n.1\n".into(), KNOWN, "f:2: this row has 2 samples"),
        ("t a b\n0 1.5 2\n1 2\n2 1 2\n3 1 2\n".into(), "unit=g", "f:3: column \"b\" has no value"),
        (format!("{}7 NaN NaN\n8 NaN NaN\n9 NaN NaN\n", rows("I A A")), "unit=g", "f:8: \"NaN\" in column 2"),
        ("9 .02\n.1 .2 .3 .1\n.3 .1 .2 .1\n.1\n".into(), KNOWN, "start it with # if it is a header"),
        ("t,a\n0,1\n2,1\n1,1\n".into(), "unit=g", "f:4: time goes backwards, from 2 to 1"),
        ("t,a\n0,1\n1,1\n1,2\n".into(), "unit=g", "f:4: time stands still"),
        ("t,a\n0,1\n1,1\n1,2\n".into(), "unit=g", "make this time slightly later"),
        ("t,a\n0,1\n1,1\n1,1\n".into(), "unit=g", "take out the repeated row"),
        ("0.25\n-2E-06\n".repeat(5) + "-1.04", KNOWN, "f:11: the file ends in \"-1.04\", which is far"),
        ("0.025\n-0.01\n".repeat(5) + "-1.04", KNOWN, "f:11: the file ends in \"-1.04\", which is far"),
        (format!("Period (s),acc (g)\n{}", rows("T,A")), "", "f:1: column \"Period (s)\" makes this a"),
        (format!("T (s),Sa (g)\n{}", rows("T,A")), "", "makes this a spectrum"),
        (format!("frequency (Hz),acc (g)\n{}", rows("T,A")), "", "makes this a spectrum"),
        (format!("time (10^-2 s),acc (g)\n{}", rows("I,A")), "", "f:1: the unit of time in"),
        (format!("time,acc (g)\n{}", rows("00:0I.5,A")), "", "f:2: column \"time\" holds timestamps"),
        ("0,1,2,3,4\n.1,.5,0,.5,0\n".into(), "unit=g", "f:1: the time seems to run along"),
        ("time,0,1,2,3,4\nacc,.1,.5,0,.5,0\n".into(), "unit=g", "f:1: the time seems to run along"),
        ("0.1\n########\n0.2\n0.3\n".into(), KNOWN, "f:2: this row starts with ###"),
        ("acc\n########\n0.2\n0.3\n".into(), KNOWN, "f:2: this row starts with ###"),
        ("t,a\n0,1\n0.02,2\n#####,3\n".into(), KNOWN, "f:4: this row starts with ###"),
        ("t,a\n0,1.5\n".into(), "unit=g", "f:2: a record needs at least two samples"),
        (format!("{fixed_width}1.25E-0"), KNOWN, "f:10: the file ends in \"1.25E-0\""),
        (format!("18\n{fixed_width}{fixed_width}"), KNOWN, "f:1: 18 could be a sample, or the count"),
    ] {
        let found = load(&text, keys).unwrap_err();
        assert!(found.contains(message) && found.contains("\n  help: "), "{text}\n{found}");
    }
}

#[test]
fn no_cure_leads_to_a_misread() {
    let wave = |n: usize, channel: usize| ((n + 11 * channel) % 32).abs_diff(16) as f64 / 8.0 - 1.0;
    let table = |cell: &dyn Fn(usize, usize) -> f64| -> String {
        (0..60).map(|row| format!("{:.3} {:.3} {:.3}\n", cell(row, 0), cell(row, 1), cell(row, 2))).collect()
    };
    let channels = load(&table(&wave), KNOWN).unwrap_err();
    assert!(channels.contains("set column") && !channels.contains("NPTS"), "{channels}");
    let one_series = load(&table(&|row, column| wave(3 * row + column, 0)), KNOWN).unwrap_err();
    assert!(one_series.contains("NPTS=180") && !one_series.contains("set column"), "{one_series}");
    let transverse = load(&format!("L T V\n{}", table(&wave)), KNOWN).unwrap_err();
    assert!(transverse.contains("head it otherwise") && !transverse.contains("sort"), "{transverse}");
}

#[test]
fn an_unknown_format_is_named_as_one() {
    let mut sac = [(-12_345_f32).to_le_bytes(); 160].concat();
    sac[304..308].copy_from_slice(&6_i32.to_le_bytes());
    let text_sac = "-12345.0 -12345.0 0.5 0.5 0.5\n".repeat(15) + "0 6 0 0 100\n";
    let blocks = format!("Station X\n{}{}", "1 0 0 4 0 0\n".repeat(4), ".5 .25 .1 .3\n".repeat(9));
    for (bytes, evidence) in [
        (&b"* VOL1DS FILE: 1/01\nNO. OF POINTS = 3\n.1 .2 .3\n"[..], "BHRC"),
        (&sac, "SAC"),
        (text_sac.as_bytes(), "SAC"),
        (b"000001D STAT\0\0\0\0", "miniSEED"),
        (blocks.as_bytes(), "several blocks"),
    ] {
        for keys in ["", KNOWN, "unit=g dt=0.02 column=1"] {
            let found = load_with_notes(bytes, keys).unwrap_err();
            assert!(
                ["format is unknown", evidence, "PEER, USGS SMC"].iter().all(|part| found.contains(part)),
                "{found}"
            );
        }
    }
}

/// A PEER file, with fields just wide enough that negative numbers stick to their neighbours.
fn peer_file(samples: &[f64], across: usize) -> String {
    let field = |value: &f64| format!("{:>12}", format!("{value:.6e}"));
    let lines = samples.chunks(across).map(|row| row.iter().map(field).collect::<String>() + "\n");
    format!("PEER\nA QUAKE, 1994, T\nACCELERATION IN UNITS OF M/S2\nNPTS= {}, DT= .01 SEC\n", samples.len())
        + &lines.collect::<String>()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1994), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn wrapped_samples_read_back_unless_some_are_lost(
        samples in prop::collection::vec((-999_999..999_999).prop_map(|n| f64::from(n) / 1e6), 2..120),
        across in 1..10_usize,
        cut: prop::sample::Index,
    ) {
        let text = peer_file(&samples, across);
        prop_assert_eq!(load(&text, "").map(|loaded| loaded.record.values), Ok(samples));
        prop_assert!(load(&text[..cut.index(text.len() - 12)], "").is_err());
    }

    #[test]
    fn a_spoilt_sample_is_refused_at_its_line(
        samples in prop::collection::vec(-9.0..9.0_f64, 8..40),
        timed: bool,
        place: prop::sample::Index,
        spoilt in prop::sample::select(&["NaN", "-inf", "#VALUE!", "n/a", "0.5x", "0..5", "1.5E", "-", "********", "########"]),
    ) {
        let place = place.index(samples.len());
        let row = |(n, value): (usize, &f64)| {
            let value = if n == place { spoilt.to_owned() } else { value.to_string() };
            if timed { format!("{n} {value}\n") } else { format!("{value}\n") }
        };
        let text: String = samples.iter().enumerate().map(row).collect();
        let message = load(&text, "unit=g dt=1").unwrap_err();
        prop_assert!(message.starts_with(&format!("f:{}: ", place + 1)), "{}", message);
    }

    #[test]
    fn any_text_gives_a_usable_record_or_a_cure(
        text in "([0-9]|[-.,; \"é(]|\n|\n[0-9] |e308|t|acc|\\(g\\)|dt=|NPTS=|units | in |1 accel pts, ){0,50}",
        keys in prop::sample::subsequence(&["unit=g", "dt=1", "column=2"], 0..=3),
    ) {
        match load(&text, &keys.join(" ")) {
            Ok(LoadedRecord { record, .. }) => {
                prop_assert!(record.times.len() == record.values.len() && record.times.is_sorted_by(|a, b| a < b));
                prop_assert!(record.values.iter().all(|value| value.is_finite()));
            }
            Err(message) => prop_assert!(message.contains("\n  help: ")),
        }
    }
}
