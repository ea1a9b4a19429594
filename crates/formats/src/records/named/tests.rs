//! Small files in each agency's layout. All hold `samples`, times the number of the channel.

use crate::records::LoadedRecord;
use crate::records::tests::load_with_notes;

const COUNT: usize = 23;
const G: f64 = 9.80665;

/// Exact in two decimals, and wide enough to touch their neighbours in narrow fields.
fn samples(channel: usize) -> Vec<f64> {
    (0..COUNT).map(|n| ((n * 37 % 23) as f64 - 15.0) * 20.25 * channel as f64).collect()
}

fn rows(values: &[f64], across: usize, field: impl Fn(f64) -> String) -> String {
    values
        .chunks(across)
        .map(|row| row.iter().map(|&value| field(value)).collect::<String>() + "\n")
        .collect()
}

/// A header's numbers, which are `unknown` but for those given, by their place from 1.
fn block(length: usize, unknown: f64, known: &[(usize, f64)]) -> Vec<f64> {
    let mut numbers = vec![unknown; length];
    known.iter().for_each(|&(place, value)| numbers[place - 1] = value);
    numbers
}

fn smc(title: &str, rate: f64, values: &[f64]) -> String {
    let integers = block(48, -32768.0, &[(16, 2.0), (17, values.len() as f64)]);
    format!(
        "{title}\n*\nXYZ\n2001 02 03 0405 Quake, dt=5\n*\nstation = Pier 3   component=    270\n{}{}{}|\n|8 points in g\n{}",
        "*\n".repeat(5),
        rows(&integers, 8, |value| format!("{value:10}")),
        rows(&block(50, 1.7e38, &[(2, rate)]), 5, |value| format!("{value:15.7E}")),
        rows(values, 8, |value| format!("{value:10.5}")),
    )
}

fn corrected_smc() -> String {
    smc("2 CORRECTED ACCELEROGRAM", 50.0, &samples(1))
}

fn cosmos() -> String {
    let series = |(channel, direction)| {
        format!(
            "Corrected acceleration    (Format v01.20 with 13 text lines)\n\
             Sta Chan   {channel}: {direction} (Rcrdr Chan  {channel}) Location: Roof\n\
             \x20100 Real-header values follow on  17 lines, Format= (6F13.6)\n{}\
             \x20  1 Comment line(s) follow, each starting with a \"|\":\n| dt = 5\n\
             \x20 {COUNT} acceleration pts, approx    1 secs, units=cm/sec2(04),Format=(8F10.5)\n{}\
             End-of-data for Chan {channel} acceleration\n",
            rows(&block(100, -999.0, &[(34, 0.005), (62, 20.0)]), 6, |value| format!("{value:13.6}")),
            rows(&samples(channel), 8, |value| format!("{value:10.5}")),
        )
    };
    [(1, "90 Deg"), (2, "Up")].map(series).concat()
}

fn csmip_v1(series: impl Fn(usize) -> String) -> String {
    let channel = |(channel, direction)| {
        format!(
            "Uncorrected Accelerogram Data\n{}Chan  {channel}: {direction}\n*\n*\n*\n\
             No. of Points =  {COUNT}  Record Length = .440 sec\nUnits of uncor accel are sec and g/10.  Max = 1 g\n*\n\
             {}{}{}/&  ----  End of Data for Channel  {channel}  ----\n",
            "*\n".repeat(5),
            rows(&[0.0; 100], 16, |value| format!("{value:5}")),
            rows(&[0.0; 50], 8, |value| format!("{value:10.3}")),
            series(channel),
        )
    };
    [(1, "360 Deg"), (2, " Up")].map(channel).concat()
}

fn digital_csmip() -> String {
    csmip_v1(|channel| {
        let rows = rows(&samples(channel), 8, |value| format!("{value:9.4}"));
        format!(" {COUNT} Accelerogram points at 50 pts/sec in units of g .   Format: (8f9.4)\n{rows}")
    })
}

fn timed(channel: usize) -> Vec<f64> {
    samples(channel).into_iter().zip(0..).flat_map(|(value, n)| [f64::from(n) / 50.0, value]).collect()
}

fn film_csmip() -> String {
    csmip_v1(|channel| rows(&timed(channel), 10, |value| format!("{value:7.2}")))
}

/// Velocities and displacements follow in a corrected file, as channels 2 and 3 would be.
fn geonet(is_corrected: bool, raw_factor: f64) -> String {
    let component = |(channel, direction)| {
        let (title, more) = if is_corrected { ("Corrected", COUNT as f64) } else { ("Uncorrected", 0.0) };
        let series = |channel| rows(&samples(channel), 10, |value| format!("{value:8.3}"));
        format!(
            "{title} accelerogram 20010203_040506_ABCD_20 GNS Science\nSite ABCD\n{}Epicentre  40 00 00S\n\
             Number of points  {COUNT}\nData at 0.020 sec intervals\n*\nComponent {direction}  Axis\n*\n*\n*\n{}{}{}{}",
            "*\n".repeat(6),
            rows(&block(40, 0.0, &[(31, 92.0), (34, COUNT as f64), (35, more), (36, more)]), 10, |value| {
                format!("{value:8}")
            }),
            rows(&block(60, 0.0, &[(8, raw_factor), (25, 0.005), (26, 0.02)]), 10, |value| format!(
                "{value:8.4}"
            )),
            series(channel),
            if is_corrected { series(2) + &series(3) } else { String::new() },
        )
    };
    [(1, "S16W"), (2, "S74E"), (3, "Up")].map(component).concat()
}

fn three_columns(field: impl Fn(f64) -> String) -> String {
    let across = |n| [1, 2, 3].map(|channel| samples(channel)[n]);
    rows(&Vec::from_iter((0..COUNT).flat_map(across)), 3, field)
}

fn unam(count: usize) -> String {
    format!(
        "*****\nINSTITUTO\nARCHIVO ESTANDAR DE ACELERACION:\nORIENTACION C1-C6 (rumbo;orientacion) : /V/N90E/N00E\n\
         ORIENTACION C7-C12 (rumbo;orientacion) :\nVEL. DE MUESTREO, C1-C6 (muestras/s) : /50/50/50\n\
         ESC. COMPLETA DE SENSORES, C1-C6, (g) : /2/2/2\nINTERVALO DE MUESTREO, C1-C6 (s) : /0.02/0.02/0.02\n\
         NUM. TOTAL DE MUESTRAS, C1-C6 : /{count}/{count}/{count}\nUNIDADES DE LOS DATOS : Gal (cm/s/s)\n\
         FORMATO DATOS (FORTRAN,10 campos/dato) : 3F10.5\nDATOS DE ACELERACION:\n---------+\n\
         \x20  CANAL-1   CANAL-2   CANAL-3\n         V      N90E      N00E\n---------+\n{}",
        three_columns(|value| format!("{value:10.5}"))
    )
}

fn afad() -> String {
    format!(
        "STRONG GROUND MOTION RECORDS OF TURKIYE\nSTATION ALTITUDE (m) : 66\nNUMBER OF DATA : {COUNT}\n\
         SAMPLING INTERVAL (sec) : 0.02\nRAW PGA VALUES (gal) : (N-S) 303.75 (E-W) 607.5 (U-D) 911.25\n\
         Copyright\n   N-S   E-W   U-D\n{}",
        three_columns(|value| format!("{value:13.6}"))
    )
}

/// Each file, its unit in m/s2, and the direction of each channel.
fn files() -> Vec<(String, f64, &'static [&'static str])> {
    vec![
        (corrected_smc(), 0.01, &["270"]),
        (smc("1 UNCORRECTED ACCELEROGRAM", 1.7e38, &timed(1)), 0.01, &["270"]),
        (cosmos(), 0.01, &["90 Deg", "Up"]),
        (digital_csmip(), G, &["360 Deg", "Up"]),
        (film_csmip(), G / 10.0, &["360 Deg", "Up"]),
        (geonet(true, 1.0), 1e-3, &["S16W", "S74E", "Up"]),
        (geonet(false, 1.0), 1e-3, &["S16W", "S74E", "Up"]),
        (unam(COUNT), 0.01, &["V", "N90E", "N00E"]),
        (afad(), 0.01, &["N-S", "E-W", "U-D"]),
    ]
}

/// Gives the notes.
#[track_caller]
fn assert_reads(text: &str, keys: &str, channel: usize, unit: f64) -> String {
    let (LoadedRecord { record, info }, notes) = load_with_notes(text, keys).expect(text);
    let expected = Vec::from_iter(samples(channel).iter().map(|value| value * unit));
    assert_eq!((record.values, info.dt), (expected, Some(0.02)), "{keys}\n{text}");
    notes
}

#[track_caller]
fn assert_refused(text: &str, keys: &str, message: &str) {
    let found = load_with_notes(text, keys).expect_err(text);
    assert!(found.contains(message) && found.contains("\n  help: "), "{found}");
}

#[test]
fn each_channel_is_found_by_number_and_by_direction() {
    for (text, unit, directions) in files() {
        for (direction, number) in directions.iter().zip(1..) {
            for column in [number.to_string(), direction.to_lowercase().replace(" deg", "")] {
                assert_eq!(assert_reads(&text, &format!("column={column}"), number, unit), "");
            }
        }
        assert_refused(&text, "column=4", if directions.len() > 1 { directions[1] } else { "one series" });
        assert_reads(&(text.replace('\n', "\r\n") + "\0\0\0"), "", 1, unit);
    }
}

#[test]
fn a_direction_that_the_file_lacks_is_refused_with_those_it_has() {
    assert_refused(&afad(), "column=up", "it has no channel \"up\" of acceleration");
    assert_refused(&afad(), "column=up", "1 (N-S), 2 (E-W), 3 (U-D)");
    assert_refused(&geonet(true, 1.0).replace("S74E", "S16W"), "column=S16W", "more than one channel");
}

#[test]
fn the_note_on_a_default_channel_names_its_direction() {
    for (text, unit, directions) in files() {
        let notes = assert_reads(&text, "", 1, unit);
        match directions {
            [_] => assert_eq!(notes, ""),
            _ => assert!(notes.contains(&format!("reading channel 1 ({})", directions[0])), "{notes}"),
        }
        assert_eq!(notes.contains("vertical"), directions[0] == "V");
    }
}

#[test]
fn a_cut_file_is_refused_or_its_channel_is_whole() {
    for (text, unit, directions) in files() {
        let keys = format!("column={}", directions.len());
        let last_number =
            text.trim_end().rfind("\nEnd-of").or(text.rfind("\n/&").filter(|_| text.ends_with("-\n")));
        for length in (0..last_number.unwrap_or(text.len() - 1)).rev().step_by(17) {
            assert_refused(&text[..length], &keys, "");
            if load_with_notes(&text[..length], "").is_ok() {
                assert_reads(&text[..length], "", 1, unit);
            }
        }
        assert_refused(&text[..text.len() - 120], "column=1", "");
    }
}

#[test]
fn a_lost_row_is_refused() {
    for (text, _, directions) in files() {
        let mut lines = Vec::from_iter(text.split_inclusive('\n'));
        lines.remove(lines.len() - 3);
        assert_refused(&lines.concat(), &format!("column={}", directions.len()), "the header promises");
    }
}

#[test]
fn what_contradicts_a_header_is_refused() {
    for (text, ..) in files() {
        assert_refused(&text, "unit=in/s2", "unit is given as in/s2, but the header says");
        assert_refused(&text, "dt=0.005", "dt is given as 0.005");
    }
    for (text, message) in [
        (cosmos().replace("approx    1", "approx   46"), "the header gives the dt as 2 here, but as 0.02"),
        (digital_csmip().replace(".440 sec", ".44 sec at 100 Samples/sec"), "gives the dt as 0.01 here"),
        (geonet(true, 1.0).replace("at 0.020", "at 0.010"), "gives the dt as 0.01 here"),
        (unam(COUNT).replace("/50/", "/100/"), "gives the dt as 0.02 here, but as 0.01"),
        (unam(COUNT).replace("Gal (", "g ("), "gives the unit as cm/s2 here"),
        (unam(COUNT).replace("/V/N90E", "/N90E"), "names 2 channels, but the rows hold 3"),
        (unam(COUNT - 3), "the header promises 22 samples"),
        (afad().replace(": 23", ": 22"), "the header promises 22 samples"),
        (smc("2 CORRECTED ACCELEROGRAM", 1.7e38, &samples(1)), "must be times and values"),
    ] {
        assert_refused(&text, "", message);
    }
}

#[test]
fn counts_and_spectra_are_no_motion() {
    let raw = cosmos().replace("acceleration pts", "raw accel.   pts").replace("cm/sec2(04)", "counts (50)");
    for keys in ["", "unit=g", "unit=g dt=0.02"] {
        assert_refused(&raw, keys, "raw counts");
        assert_refused(&smc("5 RESPONSE SPECTRA", 50.0, &samples(1)), keys, "it holds spectra");
    }
}

#[test]
fn other_quantities_come_with_their_own_units() {
    assert_reads(&geonet(true, 1.0), "wanted=disp column=1", 3, 1e-3);
    assert_reads(&geonet(true, 1.0), "wanted=force scale=1 column=2", 2, 1e-3);
    assert_reads(&smc("4 DISPLACEMENT", 50.0, &samples(1)), "wanted=disp", 1, 0.01);
    assert_refused(&smc("3 VELOCITY", 50.0, &samples(1)), "", "holds velocity");
    assert_refused(&smc("0 UNKNOWN", 50.0, &samples(1)), "", "states no unit");
    assert_reads(&smc("*", 50.0, &samples(1)), "unit=g", 1, G);
}

#[test]
fn quirks_of_published_files() {
    assert_reads(&corrected_smc().replace("XYZ", "X\0\0"), "", 1, 0.01);
    assert_reads(&unam(COUNT - 2), "", 1, 0.01);
    assert_reads(&geonet(false, 2.0), "", 2, 1e-3);
    assert_reads(&afad().replacen(' ', "\u{a0}", 9), "", 1, 0.01);
    let mut repeated = timed(1);
    repeated.splice(4..4, [0.02, 9.0]);
    let notes = assert_reads(&smc("1 UNCORRECTED ACCELEROGRAM", 1.7e38, &repeated), "", 1, 0.01);
    assert!(notes.contains("left out (1 in all)"), "{notes}");
}

#[test]
fn unam_channels_may_differ_in_length() {
    let whole = unam(COUNT);
    let header = whole.strip_suffix(&three_columns(|value| format!("{value:10.5}"))).unwrap();
    for counts in [[23, 23, 20], [4, 23, 23], [23, 9, 5], [22, 21, 23]] {
        for padding in ["", "0.00000"] {
            let field = |row: usize, column: usize| match row < counts[column] {
                true => format!("{:10.5}", samples(column + 1)[row]),
                false => format!("{padding:>10}"),
            };
            let row =
                |row| String::from_iter((0..3).map(|column| field(row, column))).trim_end().to_owned() + "\n";
            let stating = |[a, b, c]: [usize; 3]| {
                header.replace("/23/23/23", &format!("/{a}/{b}/{c}"))
                    + &String::from_iter((0..COUNT).map(row))
            };
            for (number, count) in (1..).zip(counts) {
                let (loaded, _) = load_with_notes(stating(counts), &format!("column={number}")).unwrap();
                let expected = Vec::from_iter(samples(number)[..count].iter().map(|value| value * 0.01));
                assert_eq!(loaded.record.values, expected, "{counts:?} {padding:?}");
            }
            if padding.is_empty() {
                assert_refused(&stating([23; 3]), "column=1", "");
            }
        }
    }
    assert_refused(&whole.replace("/23/23/23", "/23/9/23"), "column=2", "the header promises");
}

#[test]
fn titles_may_stand_above_the_count_and_the_interval() {
    let bare = rows(&samples(1), 1, |value| value.to_string());
    let timed = rows(&timed(1), 2, |value| format!("{value} "));
    for title in ["test-motion", "1940 El Centro\n\n# north", "time acc"] {
        for rows in [&bare, &timed] {
            assert_reads(&format!("{title}\n23 0.0200\n{rows}"), "unit=g", 1, G);
            assert_refused(&format!("{title}\n24 0.0200\n{rows}"), "unit=g", "promises 24 samples");
        }
    }
    assert_reads(&format!("units: g\n23 0.02\n{bare}"), "", 1, G);
    let (table, _) = load_with_notes("NS EW\n12 0.5\n3 0.25\n1 0\n", "unit=m/s2 dt=1 column=1").unwrap();
    assert_eq!(table.record.values, [12.0, 3.0, 1.0]);
}
