"""A sheet that cracks and polymers in a bath, against LAMMPS on two ranks; and the building of large lattices."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import lammps
from harness import Figure, Job, best_in_turn, check_agreement, run
from scaling import bytes_of_all_processes

TARGET = "at least 2x"
SIDE = 316
HEIGHT = math.sqrt(3) / 2
# The notch lies between two rows, and ends in the middle of the sheet.
NOTCH_Y, NOTCH_X = (SIDE // 2 - 0.5) * HEIGHT, 0.75 * SIDE
STRAIN = 0.03
LATTICE = 'name = "n"\ncell = [[1, 0], [0.5, "sqrt(3)/2"]]\nwithin = 1.01\nmass = 1\nk = 100\n'
SHEET = f"""dimensions = 2
output = {{ columns = ["broken"], define.broken = "sum([*.broken])" }}
[[lattice]]
{LATTICE}count = [{SIDE}, {SIDE}]
break = 0.05
keep = "1 - (abs(y - {NOTCH_Y}) < 0.1)*(x < {NOTCH_X})"
u0 = [0, "{STRAIN}*y"]
"""
BEADS, CHAINS, BOND = 100, 1000, 0.97
POLYMERS = f"""dimensions = 3
output.columns = ["p50_2.uz"]
[[lattice]]
name = "p"
cell = [[{BOND}, 0, 0], [0, 2, 0]]
count = [{BEADS}, {CHAINS}]
within = 1
mass = 1
law = "fene"
k = 30
max_length = 1.5
epsilon = 1
bending = 3
u0 = [0, "0.1*sin(i)", "0.1*cos(0.7*i)"]
"""
COMMON = """
    atom_modify map array sort 0 0
    boundary f f f
    processors 1 * 1
    special_bonds lj/coul 1 1 1
    read_data peer.data extra/special/per/atom 40
    mass 1 1
    comm_modify cutoff 6
    fix motion all nve
"""


def race(what: str, job: Job, script: str, steps: int) -> Figure:
    ours, theirs = best_in_turn(partial(job.per_step, steps), partial(lammps.per_step, script, steps))
    return f"{what} ({ours * 1e3:.2f} ms a step) against LAMMPS", theirs / ours, TARGET


def sheet() -> Iterator[Figure]:
    sites = [(i + 0.5 * j, j * HEIGHT) for j in range(SIDE) for i in range(SIDE)]
    bonds = []
    for start, (x, y) in enumerate(sites):
        for di, dj in ((1, 0), (-1, 1), (0, 1)):
            in_notch = abs(y + dj * HEIGHT / 2 - NOTCH_Y) < 0.1 and x + di / 2 + dj / 4 < NOTCH_X
            if 0 <= start % SIDE + di < SIDE and start // SIDE + dj < SIDE and not in_notch:
                bonds.append((1, start + 1, start + 1 + di + dj * SIDE))
    lammps.write_data([(x, y * (1 + STRAIN), 0) for x, y in sites], bonds, depth=0.5)
    script = f"""atom_style bond\n{COMMON}
        bond_style harmonic
        bond_coeff 1 50 1
        pair_style zero 0.1
        pair_coeff * *
        neigh_modify binsize 1 every 1000000 delay 0 check no
        timestep 0.01"""
    breaking = f"{script}\nfix breaking all bond/break 1 1 1.05"
    job, steps = Job(SHEET, 0.01, ("--workers", 2)), 500
    # LAMMPS breaks one bond of an atom in a step, so the two cracks differ in their details.
    check_agreement(job.result(steps), lammps.result(breaking, steps, "f_breaking[2]"), 0.1)
    probed = job._replace(options=(*job.options, "--columns", "n1_1.uy"))
    yield race(f"a sheet of {SIDE**2:,} bodies that cracks", probed, breaking, steps)
    # LAMMPS lists its bonds anew after each break, which is most of its time.
    yield race("the same, with no breaking in the peer", probed, script, steps)


def polymers() -> Figure:
    beads = [(i, j) for j in range(CHAINS) for i in range(1, BEADS + 1)]
    lammps.write_data(
        [((i - 1) * BOND, 2 * j + 0.1 * math.sin(i), 0.1 * math.cos(0.7 * i)) for i, j in beads],
        [(1, n, n + 1) for n, (i, _) in enumerate(beads, 1) if i < BEADS],
        [(1, n - 1, n, n + 1) for n, (i, _) in enumerate(beads, 1) if 1 < i < BEADS],
    )
    script = f"""atom_style angle\n{COMMON}
        bond_style fene
        bond_coeff 1 30 1.5 1 1
        angle_style harmonic
        angle_coeff 1 1.5 180
        neighbor 0 nsq
        neigh_modify once yes
        timestep 0.005"""
    job = Job(POLYMERS, 0.005, ("--workers", 2))
    # The two baths draw different numbers, so the results are compared without them.
    check_agreement(job.result(100), lammps.result(script, 100, f"z[{BEADS + 50}]"), 1e-7)
    heated = job._replace(model=POLYMERS + "friction = 0.5\ntemperature = 1")
    what = f"{CHAINS:,} FENE chains of {BEADS} beads with angles, in a bath"
    return race(what, heated, f"{script}\nfix bath all langevin 1 1 2 1", 500)


def write_mesh(side: int) -> None:
    vertices = (f"v {x} {y} 0\n" for y in range(side) for x in range(side))
    corners = (y * side + x + 1 for y in range(side - 1) for x in range(side - 1))
    faces = (f"f {n} {n + 1} {n + side}\nf {n + 1} {n + side + 1} {n + side}\n" for n in corners)
    Path("sheet.obj").write_text("".join(vertices) + "".join(faces))


def building() -> Iterator[Figure]:
    for side in (SIDE, 1000):
        write_mesh(side)
        lattice = f'dimensions = 2\noutput.columns = ["n1_1.ux"]\n[[lattice]]\n{LATTICE}count = [{side}, {side}]'
        mesh = (
            'dimensions = 3\noutput.columns = ["n1.ux"]\nmesh = [{ name = "n", file = "sheet.obj", mass = 1, k = 1 }]'
        )
        for what, model in (("lattice", lattice), ("mesh", mesh)):
            job, what = Job(model, 0.01), f"a triangular {what} of {side**2:,} bodies"
            seconds = best_in_turn(partial(lambda job: run(*job.command(1)).seconds, job))[0]
            yield f"{what}: seconds for a run of one step", seconds, "a few"
            yield f"{what}: bytes a body, all processes", bytes_of_all_processes(job) / side**2, ""


def measure() -> Iterator[Figure]:
    yield from sheet()
    yield polymers()
    yield from building()
