use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn parse(text: &str) -> Result<Table, String> {
    Table::from_text(Path::new("f"), text.to_owned()).map_err(|error| error.to_string())
}

fn columns(text: &str) -> Result<Vec<Vec<f64>>, String> {
    let table = parse(text)?;
    (0..table.width()).map(|column| table.numbers(column).map_err(|error| error.to_string())).collect()
}

fn texts(table: &Table) -> Vec<String> {
    let row = |row| table.cells(row).into_iter().map(|cell| cell.text).collect::<Vec<_>>().join("|");
    (0..table.row_count()).map(row).collect()
}

#[test]
fn one_table_in_many_forms() {
    for text in [
        "t,u\n0,1500.5\n0.5,-2\n",
        "t;u\n0;1.500,5\n0,5;-2",
        "t;u;\n0;1\u{a0}500,5;\n;;\n0,5;\u{2212}2;\n;;\n",
        "t;u\n0;1.5005E+03\n0,5;-2\n",
        "```csv\nt,u\n0,1500.5\n0.5,-2\n```\n",
        "t   u\n0\t1500.5\n0.5\t-2\n",
        "t, u\n0\u{a0}\u{a0}1500.5 # the start\n0.5\u{a0}-2\n",
        "# t, u\n# ----\n# saved today\n0,1500.5\n0.5,-2\n",
        "t,u,,\n0,1500.5,,peak,1500.5\n0.5,-2,,\n\nMax,1500.5\n",
        "sep=|\nt|u\n0|1500.5\n0.5|-2\n",
        "\"t\", \"u\"\n\"0\", \"1,500.5\"\n\"0.5\", \"-2\"\n",
        "t,u\n0,\"1500,5\"\n\"0,5\",-2\n",
        "t\tu\n0\t1500,5\n0,5\t-2\n",
        "t\t\tu\n0.0\t1500.5\n0.5\t\t\t-2\n",
        "  t     u\n----- -----\n 0,0  1500,5\n 0,5  -2\n",
        "t u\n0.0D0 1.5005D+3\n5.0E-01-2.0E+00\n*** End of data ***\n",
        "# saved by NumPy\n# t u\n0 1500.5\n# a remark\n0.5 -2\n",
        "Test 7, second run, 2024\n\nrig,4\nt,u\n0,1500.5\n0.5,-2\nTotal,1498.5\n",
        "\"A title\non two lines\"\n,,,\n,t,,u\n,0,,1500.5\n,0.5,,-2\n",
        "Input,Result\nt,u\n-,-\n0,1500.5\n0.5,-2\n",
        "| t | u |\n|---|---|\n| 0 | 1500.5 |\n| 0.5 | -2 |\n",
    ] {
        assert_eq!(columns(text), Ok(vec![vec![0.0, 0.5], vec![1500.5, -2.0]]), "{text}");
        assert_eq!(parse(text).unwrap().header, ["t", "u"], "{text}");
    }
}

#[test]
fn headers_and_rows_are_told_apart() {
    let sweep =
        |case| format!("case,peak,rms,error\n{case},,,it broke\n{}", format!("{case},0.5,0.25,\n").repeat(3));
    for (text, header, first_rows) in [
        ("t,a\ns,m/s2\n0,1.5\n", "t (s)|a (m/s2)", &["0|1.5"][..]),
        ("t a\n(s) (m/s2)\n0 1.5\n", "t (s)|a (m/s2)", &["0|1.5"]),
        ("t (s) a (m/s2)\n0 1.5\n", "t (s)|a (m/s2)", &["0|1.5"]),
        ("# t a\n# s m/s2\n0\t1.5\n", "t (s)|a (m/s2)", &["0|1.5"]),
        ("t (s) to the north (g)\n0 1.5\n", "t (s)|to the north (g)", &["0|1.5"]),
        ("Time  Ground motion\n0 1.5\n", "Time|Ground motion", &["0|1.5"]),
        // These rows only resemble units or totals.
        ("from,to,k\nm,g,k1/m\ng,n,k1\n", "from|to|k", &["m|g|k1/m", "g|n|k1"]),
        ("name,mass\n,kg\na,1\ntotal,5\n", "name|mass (kg)", &["a|1", "total|5"]),
        ("from,to,k\nbay 1 a,bay 2 a,5\n", "from|to|k", &["bay 1 a|bay 2 a|5"]),
        // A sweep's first case may have failed.
        (&sweep("1"), "case|peak|rms|error", &["1|||it broke"]),
        (&sweep("a.at2"), "case|peak|rms|error", &[]),
    ] {
        let table = parse(text).unwrap();
        assert_eq!(table.header.join("|"), header, "{text}");
        assert_eq!(texts(&table)[..first_rows.len()], *first_rows, "{text}");
    }
}

#[test]
fn a_comma_between_whole_numbers_is_told_by_its_surroundings() {
    assert_eq!(columns("t,u\n0,5\n1,7\n"), Ok(vec![vec![0.0, 1.0], vec![5.0, 7.0]]));
    assert_eq!(columns("0,05\n-0,7\n1\n"), Ok(vec![vec![0.05, -0.7, 1.0]]));
    assert_eq!(columns("sep=;\n0,5\n1,7\n"), Ok(vec![vec![0.5, 1.7]]));
    assert_eq!(columns("t;u\n0;1,234\n"), Ok(vec![vec![0.0], vec![1.234]]));
}

#[test]
fn doubt_and_damage_get_their_line() {
    for (text, message) in [
        ("0,5\n1,7\n", "f:1: \"0,5\" could be two numbers"),
        ("t\tu\n0\t7\n1\t1,234\n", "f:3: \"1,234\" could be 1.234 or 1234"),
        ("name;mass\na;45.000\n", "f:2: \"45.000\" could be 45 or 45000"),
        ("t u\n0 0,5\n1 0.7\n2 0,6\n", "f:3: \"0.7\" has another decimal mark"),
        ("t,u\n0,0.5\n1,0,7\n2,0.6\n", "f:3: this row has 3 cells, but the header has 2"),
        ("t,u\n0,0,5\n1,0,7\n", "f:2: this row has 3 cells"),
        ("t,u\n0,(0.5)\n", "f:2: \"(0.5)\" could be negative"),
        ("t,u\n0,\n1,0.5\n2,0.5\n", "f:2: column \"u\" has no value"),
        ("t,u\n0,0.5\n1,0.5\n2\n", "f:4: column \"u\" has no value"),
        ("t,u\nzero,0.5\n1,0.5\n2,0.5\n", "f:2: \"zero\" in column \"t\" is not a number"),
        ("u\n#N/A\n0.5\n0.5\n", "f:2: \"#N/A\""),
        ("u\n0.O5\n0.5\n0.5\n", "f:2: \"0.O5\""),
        ("0.5\n0.5\nNaN\n", "f:3: \"NaN\""),
        ("0.5\n\"\"\n0.5\n", "f:2: column 1 has no value"),
        ("0 0.5\nsecond part\n1 0.5\n", "f:2: \"second\""),
        ("1\n2\n3\nnext\n1,2.5\n1,2.5\n1,2.5\n1,2.5\n1,2.5\n", "f:4: \"next\""),
        ("t,u\n\n", "f: it has no rows"),
        ("# nothing\n", "f: it has no rows"),
    ] {
        let found = columns(text).unwrap_err();
        assert!(found.starts_with(message) && found.contains("\n  help: "), "{text}\n{found}");
    }
}

#[test]
fn bodies_keep_their_text_and_their_lines() {
    let text = "Bridge 2;;\nName;Mass (kg);fixed\nwall;;true\n\n007;1,5;\n\"a;\nb\";2*m;\nend\u{a0}1;2,5\nTotal;4;\n";
    let table = parse(text).unwrap();
    assert_eq!(table.keys(), ["name", "mass", "fixed"]);
    assert_eq!(texts(&table), ["wall||true", "007|1,5|", "a;\nb|2*m|", "end 1|2,5|"]);
    assert_eq!([0, 1, 2, 3].map(|row| table.line(row)), [3, 5, 6, 8]);
    assert_eq!([0, 1, 2, 3].map(|row| table.get(row, 1)), [None, Some(1.5), None, Some(2.5)]);
}

#[test]
fn columns_are_found_by_name_or_number() {
    let table = parse("t,Acc [g],x,X\n0,1.5,2,3\n").unwrap();
    let found = ["acc", "Acc [g]", "2", "x", "X"].map(|name| table.find_column(name).unwrap());
    assert_eq!(found, [1, 1, 1, 2, 3]);
    let message = table.find_column("5").unwrap_err().to_string();
    assert!(message.contains("\"Acc [g]\"") && message.contains("from 1 to 4"), "{message}");
}

fn npy_file(header: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    [npy::SIGNATURE, &[1, 0, header.len() as u8, 0], header.as_bytes(), &Vec::from_iter(data)].concat()
}

#[test]
fn npy_integers_keep_their_sign_or_lack_of_one() {
    for (kind, size, expected) in [
        ("|u1", 1, 255.0),
        ("|i1", 1, -1.0),
        ("<u2", 2, 65_535.0),
        (">u4", 4, 4_294_967_295.0),
        ("<i4", 4, -1.0),
    ] {
        let file = npy_file(&format!("{{'descr': '{kind}', 'shape': (1,), }}"), vec![0xff; size]);
        assert_eq!(Table::from_npy(Path::new("f"), &file).unwrap().get(0, 0), Some(expected), "{kind}");
    }
}

#[test]
fn npy_matrices_are_read_in_either_order() {
    let header = "{'descr': '>f4', 'fortran_order': True, 'shape': (3, 2), }";
    let file = npy_file(header, [0_f32, 1.0, 2.0, 5.0, 6.5, 7.0].into_iter().flat_map(f32::to_be_bytes));
    assert_eq!(texts(&Table::from_npy(Path::new("f"), &file).unwrap()), ["0|5", "1|6.5", "2|7"]);
    let huge = npy_file("{'descr': '<f8', 'shape': (9000000000000000000, 4), }", []);
    for file in [&file[..file.len() - 1], &huge] {
        assert!(Table::from_npy(Path::new("f"), file).err().unwrap().to_string().contains("cut short"));
    }
}

#[test]
fn npy_files_of_python_2_are_read() {
    let file = npy_file("{'descr': '|u1', 'fortran_order': False, 'shape': (2L, 2L), }", [1, 2, 3, 4]);
    assert_eq!(texts(&Table::from_npy(Path::new("f"), &file).unwrap()), ["1|2", "3|4"]);
}

#[test]
fn a_refused_npy_file_gets_the_cure_for_its_own_fault() {
    for (kind, shape, cure) in [
        ("'<f2'", "(1,)", "astype(float)"),
        ("'<c8'", "(1,)", "array.real"),
        ("[('t', '<f4'), ('a', '<f4')]", "(1,)", "column_stack"),
        ("'<f8'", "(1, 1, 1)", "squeeze()"),
        ("'<f8'", "(2,)", "copy it again"),
        ("'<f8'", "(1,)", "out of the array"),
    ] {
        let file = npy_file(&format!("{{'descr': {kind}, 'shape': {shape}, }}"), f64::NAN.to_le_bytes());
        let error = Table::from_npy(Path::new("f"), &file).and_then(|table| table.number(0, 0)).unwrap_err();
        assert!(error.cure.contains(cure), "{error}");
    }
}

fn matrices() -> impl Strategy<Value = Vec<Vec<f64>>> {
    let value =
        prop_oneof![-1e4..1e4, prop::num::f64::NORMAL, (-9999..9999).prop_map(|n| f64::from(n) / 100.0)];
    (1..6_usize)
        .prop_flat_map(move |width| prop::collection::vec(prop::collection::vec(value.clone(), width), 1..30))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1940), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_matrix_survives_any_dialect(
        rows in matrices(),
        (separator, mark) in prop::sample::select(&[(",", "."), (", ", "."), (";", "."), (";", ","), ("\t", ","), ("  ", "."), (" ", ",")]),
        quote in prop::sample::select(&["", "\""]),
        title in prop::sample::select(&["", "Run 12, rig B\n\n", "# 2024-01-01\n", "Test; 3 of 4\n"]),
        trailer in prop::sample::select(&["", "\n", "\n\nEnd of file\n"]),
    ) {
        let header: Vec<String> = (0..rows[0].len()).map(|column| format!("col{column}")).collect();
        let cell = |value: &f64| format!("{quote}{}{quote}", format!("{value:e}").replace('.', mark));
        let lines: Vec<String> = rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join(separator)).collect();
        let hint = if header.len() == 1 { "sep=;\n" } else { "" };
        let text = format!("{hint}{title}{}\n{}{trailer}", header.join(separator), lines.join("\n"));
        let expected = (0..header.len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect();
        prop_assert_eq!(columns(&text), Ok(expected), "{}", text);
        prop_assert_eq!(parse(&text).unwrap().header, header, "{}", text);
    }

    #[test]
    fn any_text_gives_a_whole_table_or_a_cure(text in "([0-9]|[-+.,;\t \"#eD(é\u{2212}]|\n|\n1|t|name|k|total|sep=|s){0,60}") {
        match parse(&text) {
            Ok(table) => {
                prop_assert!(table.header.is_empty() || table.header.len() == table.width());
                prop_assert!((0..table.row_count()).all(|row| table.cells(row).len() == table.width()));
            }
            Err(message) => prop_assert!(message.contains("\n  help: ")),
        }
    }
}
