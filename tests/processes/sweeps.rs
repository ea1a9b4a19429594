//! Sweeps that are killed, resumed, or given a case that kills its worker.

use std::collections::BTreeSet;

use crate::common::{
    CLIENT, Done, Process, Scratch, Server, Signal, Table, WORKER, assert_same, is_busy, send_signal, until,
};

/// Each case has one column more than the last. With `long = 1`, a case does not end.
const MODEL: &str = r#"parameters = { N = 1, long = 0, k = 1, site = "a" }
    time = { step = 0.01, stop = "1 + 1e12*long" }
    chain = [{ name = "b", count = "N", mass = 1, k = "k", v0 = 1 }]"#;

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn scratch_with(model: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("model.toml", model);
    scratch
}

fn sweep(scratch: &Scratch, options: &str) -> Done {
    scratch.client(&words(&format!("sweep model.toml {options}")))
}

fn start(scratch: &Scratch, options: &str) -> Process {
    scratch.start(CLIENT, &words(&format!("sweep model.toml {options}")))
}

fn rows_in(scratch: &Scratch, name: &str) -> usize {
    std::fs::read_to_string(scratch.path(name)).unwrap_or_default().matches('\n').count().saturating_sub(1)
}

#[test]
fn a_killed_sweep_resumes_to_the_same_bytes() {
    let scratch = scratch_with(MODEL);
    let options = "--vary N=1:4:1 --vary k=1e9,1:150:1 --stop 100";
    let whole = sweep(&scratch, options).expect(1).stdout;
    let client = start(&scratch, &format!("{options} --out t.csv --resume"));
    until("some rows are written", || (rows_in(&scratch, "t.csv") > 1).then_some(()));
    client.signal(Signal::KILL);
    client.finish();
    let kept = rows_in(&scratch, "t.csv");
    assert!(kept < 604, "the kill must fall in mid-sweep");
    sweep(&scratch, &format!("{options} --out t.csv --resume --workers 1"))
        .expect(1)
        .says(&[&format!("has {kept} of the 604 cases"), "4 of 604 cases failed"]);
    assert_same(&scratch.read("t.csv"), &whole);
}

#[test]
fn a_table_cut_anywhere_resumes_to_the_same_bytes_and_picture() {
    let scratch = scratch_with(MODEL);
    scratch.write("cases.csv", "site,N\n\"x,\"\"y\"\"\nz\",-1\nb,2\nc,1\nd,3\n");
    for name in ["t.csv", "t.npy"] {
        let options = format!("--cases cases.csv --out {name} --plot p.svg");
        sweep(&scratch, &options).expect(1);
        let (whole, picture) = (scratch.bytes(name), scratch.read("p.svg"));
        for sixths in [0, 2, 3, 4, 5, 6] {
            scratch.write(name, &whole[..whole.len() * sixths / 6]);
            sweep(&scratch, &format!("{options} --resume")).expect(1).says(&["1 of 4 cases failed"]);
            assert!(scratch.bytes(name) == whole, "{name} cut at {sixths}/6");
            assert_same(&scratch.read("p.svg"), &picture);
        }
    }
}

#[test]
fn averages_resume_from_any_case_to_the_same_bytes_and_picture() {
    let scratch = scratch_with(MODEL);
    // The averaged name changes slowest, so no row is whole before the last four cases.
    let cases = "--vary k=1,2,3 --vary N=1,-1,3,2 --keep peak,mean";
    for name in ["t.csv", "t.npy"] {
        let options =
            format!("{cases} --average k --statistics p16,p50 --out {name} --plot p.svg --chart ida");
        sweep(&scratch, &options).expect(1);
        let journal_name = format!("{name}.resume");
        let (whole, journal, picture) =
            (scratch.bytes(name), scratch.read(&journal_name), scratch.read("p.svg"));
        let header = whole.iter().position(|&byte| byte == b'\n').unwrap() + 1;
        for (kept, length) in
            [(1, header), (7, header), (10, header + 9), (12, whole.len() - 9), (12, whole.len())]
        {
            let lines: String = journal.split_inclusive('\n').take(1 + kept).collect();
            scratch.write(&journal_name, lines + "{\"case\":");
            scratch.write(name, &whole[..length]);
            sweep(&scratch, &format!("{options} --resume"))
                .expect(1)
                .says(&[&format!("{kept} of the 12"), "3 of 12"]);
            assert!(scratch.bytes(name) == whole, "{name} after {kept} cases");
            assert_same(&scratch.read(&journal_name), &journal);
            assert_same(&scratch.read("p.svg"), &picture);
        }
    }
    let same = format!("{cases} --average k --statistics p16,p50");
    let refused = |options: &str, cause: &str| {
        let before = scratch.read("t.csv");
        sweep(&scratch, &format!("{options} --out t.csv --resume")).expect(2).says(&[cause]);
        assert_eq!(scratch.read("t.csv"), before);
    };
    refused(cases, "changed: --average, --statistics");
    for (old, new, option) in
        [(",mean", "", "--keep"), ("ge k", "ge N", "--average"), ("p16", "p10", "--statistics")]
    {
        refused(&same.replace(old, new), &format!("changed: {option}"));
    }
    scratch.write("t.csv", scratch.read("t.csv").replace("\n3,3,", "\n3,4,"));
    refused(&same, "row 3");
}

#[test]
fn another_sweeps_table_is_refused_and_left_alone() {
    let model = format!("{MODEL}\nground.acceleration.file = \"{{site}}.csv\"");
    let scratch = scratch_with(&model);
    let record = |peak| format!("t,acc (g)\n0,0\n1,{peak}\n");
    ["a.csv", "b.csv"].into_iter().for_each(|name| scratch.write(name, record(1)));
    sweep(&scratch, "--vary site=a,b --out t.csv").expect(0);
    let refused = |options: &str, cause: &str| {
        let files = || ["t.csv", "t.csv.resume"].map(|name| std::fs::read(scratch.path(name)).ok());
        let before = files();
        sweep(&scratch, &format!("{options} --out t.csv --resume")).expect(2).says(&[cause]);
        assert_eq!(files(), before);
    };
    refused("--vary site=b,a", "--vary");
    for option in ["--set k=2", "--stop 2", "--step 0.02", "--method rk4", "--seed 1", "--columns b1.v"] {
        refused(&format!("--vary site=a,b {option}"), &format!("changed: {}", words(option)[0]));
    }
    for (name, text, cause) in [
        ("model.toml", model.replace("mass = 1", "mass = 2"), "chain"),
        ("model.toml", model.replace("1 + 1e12", "2 + 1e12"), "time.stop"),
        ("b.csv", record(2), "row 2"),
        ("t.csv", sweep(&scratch, "--vary site=a,b --set k=2").expect(0).stdout, "row 1"),
        ("t.csv.resume", String::new(), "missing or damaged"),
    ] {
        let before = scratch.bytes(name);
        scratch.write(name, text);
        refused("--vary site=a,b", cause);
        scratch.write(name, before);
    }
    sweep(&scratch, "--vary site=a,b --out t.csv --resume").expect(0).says(&["2 of the 2"]);
    // Neither a later case's record nor, if the model is at fault, an earlier table is replaced.
    sweep(&scratch, "--vary site=a,b --out b.csv").expect(2).says(&["overwrite an input"]);
    let table = scratch.read("t.csv");
    sweep(&scratch, "--vary site=a,b --columns none.u --out t.csv").expect(2);
    assert_eq!((scratch.read("b.csv"), scratch.read("t.csv")), (record(1), table));
}

#[test]
fn rows_are_printed_as_they_come_and_the_table_is_locked() {
    let scratch = scratch_with(MODEL);
    let printing = start(&scratch, "--vary long=0,1");
    until("the first row is printed", || (printing.stdout().lines().count() == 2).then_some(()));
    drop(printing);
    let _writing = start(&scratch, "--vary long=0,1 --out t.csv");
    until("the first row is written", || (rows_in(&scratch, "t.csv") == 1).then_some(()));
    sweep(&scratch, "--vary long=0,1 --out t.csv --resume").expect(2).says(&["another run is writing"]);
}

#[test]
fn an_interrupt_keeps_rows_that_were_early_and_a_resume_runs_them_again() {
    let scratch = scratch_with(MODEL);
    let server = Server::start(&scratch, &[]);
    scratch
        .write("cases.csv", "long,N\n0,1\n1,1\n0,2\n0,2\n0,2\n0,2\n0,2\n0,2\n0,2\n0,2\n0,2\n0,2\n0,2\n0,2\n");
    let options = format!("--cases cases.csv --out t.csv --workers 2 --server {}", server.address);
    let client = start(&scratch, &options);
    until("all but one case are done", || server.step().filter(|&done| done == 13));
    client.signal(Signal::INT);
    client.finish().expect(130).says(&["--resume"]);
    assert_eq!(Table::parse(&scratch.read("t.csv")).column("N")[..2], [1.0, 2.0]);
    let client = start(&scratch, &format!("{options} --resume"));
    until("the sweep goes on", || client.stderr().contains("has 1 of the 14").then_some(()));
}

#[test]
fn a_case_that_keeps_killing_its_worker_spoils_only_its_row() {
    let scratch = scratch_with(MODEL);
    let server = Server::start(&scratch, &[]);
    let mut client = start(&scratch, &format!("--vary long=0,1,0 --workers 1 --server {}", server.address));
    let mut killed = BTreeSet::new();
    until("the sweep ends", || {
        for (.., pid) in server.workers().into_iter().filter(|worker| is_busy(worker.2)) {
            send_signal(pid, Signal::KILL);
            killed.insert(pid);
        }
        (!client.is_running()).then_some(())
    });
    let table = Table::parse(&client.finish().expect(1).says(&["1 of 3 cases failed"]).stdout);
    let (errors, lasts) = (table.text("error"), table.text("b1.u.last"));
    assert!(errors[1].starts_with("each worker that tried this case was lost"), "{errors:?}");
    assert_eq!((errors[0], errors[2], lasts[2], killed.len()), ("", "", lasts[0], 4));
}

#[cfg(target_os = "linux")]
#[test]
fn a_case_too_large_for_its_host_says_so() {
    let scratch = scratch_with(MODEL);
    let server = Server::start(&scratch, &["--launch", "none"]);
    let capped = "ulimit -v 400000 && exec \"$0\" --join \"$1\" --slots 1";
    let _host = scratch.start("sh", &["-c", capped, WORKER, &server.address]);
    let options = format!("--vary N=1,2e7,2 --columns b1.u --server {}", server.address);
    let table = Table::parse(&sweep(&scratch, &options).expect(1).stdout);
    let errors = table.text("error");
    assert!(errors[0].is_empty() && errors[1].contains("memory") && errors[2].is_empty(), "{errors:?}");
}

#[test]
fn a_sweep_gets_no_advice_that_is_meant_for_a_run() {
    let scratch = scratch_with(&MODEL.replace("step = 0.01, ", ""));
    scratch.client(&words("run model.toml --stop 3000")).expect(0).says(&["too sparse"]);
    assert!(!sweep(&scratch, "--vary k=1,2 --stop 3000").expect(0).stderr.contains("sparse"));
    let server = Server::start(&scratch, &[]);
    let client = start(&scratch, &format!("--vary long=1 --step 0.01 --server {}", server.address));
    until("the case starts", || server.workers().pop());
    server.process.signal(Signal::KILL);
    assert!(
        !client.finish().expect(1).says(&["lost the server", "--resume"]).stderr.contains("--checkpoint")
    );
}

#[test]
fn a_long_case_has_its_notes_told_before_it_ends() {
    let scratch = scratch_with(MODEL);
    let client = start(&scratch, "--vary long=1 --step auto");
    until("the note comes", || {
        client.stderr().contains("in case 1 (long=1), the automatic step").then_some(())
    });
}

#[test]
fn a_batch_that_keeps_losing_its_worker_is_run_case_by_case() {
    // Each case is short, and a batch of them lasts long enough to be seen.
    let model = r#"parameters.k = 1
        time = { step = 0.01, stop = 1000 }
        ground.acceleration.file = "record.csv"
        chain = [{ name = "b", count = 2, mass = 1, law = "expression", tension = "k*sin(d) + sin(t*d)/99" }]"#;
    let scratch = scratch_with(model);
    scratch.write("record.csv", "t,acc (g)\n0,0\n1,0.01\n2,0\n");
    let server = Server::start(&scratch, &[]);
    let options = format!("--vary k=1:48:1 --workers 1 --server {}", server.address);
    let whole = sweep(&scratch, &options).expect(0).stdout;
    let mut client = start(&scratch, &options);
    // From then on, a new worker is sent the record as it starts.
    until("a batch is done", || server.step().filter(|&done| done > 0));
    let mut killed = BTreeSet::new();
    until("four workers are killed", || {
        for (.., pid) in server.workers().into_iter().filter(|worker| is_busy(worker.2)) {
            send_signal(pid, Signal::KILL);
            killed.insert(pid);
        }
        (killed.len() == 4 || !client.is_running()).then_some(())
    });
    assert_same(&client.finish().expect(0).stdout, &whole);
}
