//! `pushover`, on storeys whose statics have closed forms.

use crate::common::{Table, assert_near};
use crate::{ask, call, refused};

/// The storeys carry 2 and 1 times the factor, so the lower yields at a factor of 3.
const PLASTIC: &str = r#"chain = [{ name = "f", count = 2, mass = 1, law = "bilinear", k = 100, yield = 6, right = "free" }]
    force = [{ on = "f*", value = 1 }]"#;

fn storeys(backbones: [&str; 2]) -> String {
    let [lower, upper] = backbones.map(|points| format!("law = \"peak-oriented\", points = {points}"));
    format!(
        r#"body = [{{ name = "f{{i}}", count = 2, mass = 1 }}]
        spring = [{{ from = "ground", to = "f1", {lower} }}, {{ from = "f1", to = "f2", {upper} }}]
        force = [{{ on = "f2", value = 1 }}]"#
    )
}

#[test]
fn a_plastic_storey_is_a_mechanism_that_dissipates() {
    let model = format!("output.define.drift = \"max(abs([*.stretch]))\"\n{PLASTIC}");
    let answer = ask(&model, "pushover --control f2 --to 0.15,-0.15 --steps 3 --columns drift,f1.u,energy.*");
    assert_eq!(answer.table.header[..4], ["u", "factor", "drift", "f1.u"]);
    assert_eq!(answer.table.text("u"), ["0", "0.05", "0.1", "0.15", "0.05", "-0.05", "-0.15"]);
    answer.has("factor", &[0.0, 5.0 / 3.0, 3.0, 3.0, -1.0 / 3.0, -3.0, -3.0], 1e-12);
    assert_near(answer.table.last("drift"), 0.12, 1e-12);
    assert_near(answer.table.last("energy.potential"), 0.225, 1e-12);
    assert_near(answer.table.last("energy.dissipated"), 6.0 * (0.06 + 0.12), 1e-4);
    assert_eq!(answer.notes, "");
}

/// The upper storey yields, reaches a stretch of 6 at the lower one's peak, and then unloads elastically.
#[test]
fn one_storey_softens_while_the_other_unloads_at_any_step() {
    let model = storeys(["[[1, 10], [2, 12], [12, 2]]", "[[1, 10], [11, 14]]"]);
    for steps in [1, 7] {
        let answer = ask(&model, &format!("pushover --control f2 --to 12.5 --steps {steps}"));
        assert_near(answer.table.last("factor"), 7.0, 1e-3);
        assert_near(answer.table.last("f1.u"), 7.0, 1e-3);
        assert_eq!(answer.notes, "");
    }
}

#[test]
fn a_snap_back_fails_and_keeps_its_rows() {
    let model = storeys(["[[1, 10], [1.5, 1]]", "[[5, 50]]"]);
    let (scratch, done) =
        call(&model, "pushover --control f2 --to 3 --steps 4 --out rows.csv --plot curve.svg");
    done.expect(1).says(&["stops at u = 2,", "factor of 10", "snaps back"]);
    assert_eq!(Table::parse(&scratch.read("rows.csv")).text("u"), ["0", "0.75", "1.5"]);
    assert!(scratch.read("curve.svg").contains("displacement of f2"));
    ask(&model, "pushover --control f1 --to 1.25 --steps 1").has("f2.u", &[0.0, 1.8], 1e-12);
}

#[test]
fn a_mechanism_elsewhere_fails() {
    let model = PLASTIC.replace("yield = 6", "yield = [6, 1]");
    let done = call(&model, "pushover --control f1 --to 0.06 --steps 4").1.expect(1);
    assert_eq!(
        Table::parse(&done.says(&["u = 0.02,", "will not converge", "mechanism"]).stdout).rows.len(),
        2
    );
}

#[test]
fn equal_storeys_that_soften_together_get_a_warning() {
    let model = storeys(["[[1, 10], [11, 0]]"; 2]);
    ask(&model, "pushover --control f2 --to 5").notes("unstable");
}

/// The apex of a shallow arch goes through the line of its supports.
#[test]
fn a_truss_snaps_through_from_where_gravity_leaves_it() {
    let model = r#"dimensions = 2
        gravity = [0, -0.5]
        body = [{ name = "p{i}", count = 2, fixed = true, at = ["8*i - 12", 0] }, { name = "top", mass = 1, at = [0, 3], fixed = [true, false] }]
        spring = [{ from = "p{i}", to = "top", count = 2, k = 10 }]
        force = [{ on = "top", value = 1, direction = [0, -1] }]"#;
    let table = ask(model, "pushover --control top --to -7 --steps 14 --columns p1.reaction_y").table;
    assert!(table.column("u")[0] < 0.0 && table.column("factor")[0] == 0.0);
    for ((u, factor), reaction) in
        table.column("u").into_iter().zip(table.column("factor")).zip(table.column("p1.reaction_y"))
    {
        let carried = 10.0 * (3.0 + u) * (5.0 / libm::hypot(4.0, 3.0 + u) - 1.0);
        assert_near(factor, 2.0 * carried - 0.5, 1e-9);
        assert_near(reaction, carried, 1e-9);
    }
    refused(model, "pushover --control top --to 1 --axis x", &["fixed or moved along x"]);
    refused(model, "pushover --control top --to 1 --axis z", &["--axis", "dimensions"]);
}

#[test]
fn a_bearing_yields_on_its_circle() {
    let model = r#"dimensions = 2
        body = [{ name = "m", mass = 1 }]
        force = [{ on = "m", value = 1, direction = [3, 4] }]
        spring = [{ name = "s", from = "ground", to = "m", shear = true, law = "bilinear", k = 4, yield = 2 }]"#;
    let answer = ask(model, "pushover --control m --to 0.2,4 --steps 1 --columns m.ux,s.force,s.force_x");
    answer.has("m.ux", &[0.0, 0.15, 3.0], 1e-9);
    answer.has("s.force", &[0.0, 1.0, 2.0], 1e-9);
    answer.has("s.force_x", &[0.0, 0.6, 1.2], 1e-9);
}

#[test]
fn slack_is_taken_up_through_gears_and_joints() {
    let model = r#"body = [{ name = "pinion", mass = 1 }, { name = "wheel", mass = 0 }]
        spring = [{ from = "ground", to = "wheel", k = 9 }, { name = "teeth", across = { pinion = 1, wheel = -3 }, k = 1, gap = 1 }]
        force = [{ on = "pinion", value = 1 }]"#;
    let answer = ask(model, "pushover --control pinion --to 0.5,3,-5 --steps 1 --columns teeth.force");
    answer.has("factor", &[0.0, 0.0, 1.0, -2.0], 1e-9);
    answer.has("teeth.force", &[0.0, 0.0, 1.0, -2.0], 1e-9);
}

#[test]
fn springs_with_no_stiffness_at_rest_pass_through_it() {
    let model = r#"chain = [{ name = "b", count = 2, mass = 1, law = "polynomial", k = 0, k3 = [1, 8], right = "free" }]
        force = [{ on = "b2", value = 1 }]"#;
    ask(model, "pushover --control b2 --to 3,-3 --steps 2").has("factor", &[0.0, 1.0, 8.0, 0.0, -8.0], 1e-9);
}

#[test]
fn bad_input_gets_its_cause_and_cure() {
    let apart = r#"body = [{ name = "f{i}", count = 2, mass = 1 }]
        spring = [{ from = "ground", to = "f{i}", count = 2, k = 1 }]
        force = [{ on = "f1", value = 1 }]"#;
    for (model, options, words) in [
        (crate::OSCILLATOR, "--control b1 --to 1", &["no force", "force = [{ on = \"b1\""][..]),
        (&PLASTIC.replace("value = 1", "value = \"t\""), "--control f2 --to 1", &["no force", "t = 0"]),
        (apart, "--control f2 --to 1", &["do not move body \"f2\""]),
        (PLASTIC, "--control f3 --to 1", &["--control", "f3"]),
        (PLASTIC, "--control f2 --to 1 --steps 0", &["--steps"]),
        (PLASTIC, "--control f2 --to 1e300", &["--to"]),
        (PLASTIC, "--control f2 --to 1 --steps 100000000", &["cells", "--steps"]),
        (
            &format!("gravity = 9\n{PLASTIC}"),
            "--control f2 --to 1",
            &["no stable equilibrium", "gravity alone"],
        ),
        (&format!("output.define.factor = \"2\"\n{PLASTIC}"), "--control f2 --to 1", &["rename"]),
    ] {
        refused(model, &format!("pushover {options}"), words);
    }
}
