//! Extended XYZ, for OVITO and ASE: a line for each body, at its present place.

use std::array::from_fn;
use std::io::{Result, Write};

use bs_diagnostic::{number_text, push_number};
use bs_model::place_of;
use bs_physics::{GROUND, Motion, Spans, Vector, dot, norm};

use crate::scene::Scene;

/// These are the names that OVITO knows. ASE needs a chemical element as the species, and takes X for none.
const PROPERTIES: &str = "species:S:1:pos:R:3:disp:R:3:velo:R:3:id:I:1:name:S:1";

pub(crate) fn write(
    out: &mut dyn Write,
    scene: &Scene,
    time: f64,
    motion: &Motion,
    broken: &Spans,
) -> Result<()> {
    let bodies = scene.body_count();
    let mut broken_at = vec![0_u32; if scene.can_break { bodies } else { 0 }];
    let ends = broken.iter().flat_map(|spring| scene.ends.get(spring));
    ends.filter(|&end| end != GROUND).for_each(|body| broken_at[body as usize] += 1);

    writeln!(out, "{bodies}")?;
    let (cell, is_periodic) = cell(scene);
    if !scene.periods.is_empty() {
        write!(out, "Lattice=\"{}\" ", cell.map(|side| side.map(number_text).join(" ")).join(" "))?;
    }
    let more = if scene.can_break { ":broken:I:1" } else { "" };
    let flags = is_periodic.map(|is_periodic| if is_periodic { "T" } else { "F" }).join(" ");
    writeln!(out, "Properties={PROPERTIES}{more} pbc=\"{flags}\" Time={}", number_text(time))?;

    let mut line = Vec::new();
    (0..bodies).try_for_each(|body| {
        let [at, u, v] = [&scene.places, &motion.u, &motion.v].map(|fields| place_of(fields, body));
        line.clear();
        line.push(b'X');
        for value in [from_fn(|axis| at[axis] + u[axis]), u, v].into_iter().flatten() {
            line.push(b' ');
            push_number(&mut line, value);
        }
        // A space would end the name, and no name has a hyphen of its own.
        write!(line, " {} {}", body + 1, scene.names.body(body).replace(' ', "-"))?;
        broken_at.get(body).map_or(Ok(()), |count| write!(line, " {count}"))?;
        line.push(b'\n');
        out.write_all(&line)
    })
}

/// Three sides, and which of them are periods. OVITO needs a volume, so any other side is perpendicular to those,
/// and as long as the model is wide that way. It takes the slot of the axis that it is nearest to.
fn cell(scene: &Scene) -> ([Vector; 3], [bool; 3]) {
    let mut known = Vec::new();
    for &period in &scene.periods {
        known.push(unit(across(period, &known)));
    }
    let mut open_sides = [None; 3];
    for _ in scene.periods.len()..3 {
        let rests: [Vector; 3] = from_fn(|axis| across(from_fn(|other| f64::from(other == axis)), &known));
        let axis =
            (0..3).fold(0, |best, axis| if norm(&rests[axis]) >= norm(&rests[best]) { axis } else { best });
        let direction = unit(rests[axis]);
        let heights = (0..scene.body_count()).map(|body| dot(&place_of(&scene.places, body), &direction));
        let width = heights.clone().fold(f64::MIN, f64::max) - heights.fold(f64::MAX, f64::min);
        let flat = scene.periods.first().map_or(1.0, |period| norm(period));
        open_sides[axis] = Some(direction.map(|part| part * if width > 1e-9 * flat { width } else { flat }));
        known.push(direction);
    }
    let mut periods = scene.periods.iter().copied();
    let sides = open_sides.map(|side| side.or_else(|| periods.next()).unwrap_or_default());
    (sides, open_sides.map(|side| side.is_none()))
}

/// What is left of `vector` without its parts along `directions`, which are perpendicular unit vectors.
fn across(vector: Vector, directions: &[Vector]) -> Vector {
    directions.iter().fold(vector, |rest, along| from_fn(|axis| rest[axis] - dot(&rest, along) * along[axis]))
}

fn unit(vector: Vector) -> Vector {
    vector.map(|part| part / norm(&vector))
}
