"""A square of cloth, hung by two corners, against LAMMPS on two ranks."""

import math
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import lammps
from harness import Figure, Job, best_in_turn, check_agreement

SIDE = 300
STEP = 0.005
PEER_STEPS = 200
Place = tuple[int, int]
PINS = [(1, 1), (SIDE, 1)]
PROBE = (3, 2)
HEAD = 'dimensions = 3\ngravity = [0, 0, -10]\noutput.columns = ["g3_2.uz"]\n'
GRID = f"""{HEAD}
grid = [{{ name = "g", count = [{SIDE}, {SIDE}], spacing = 1, diagonals = true, mass = 1, k = 800 }}]
body = [{{ name = "g1_1", fixed = true }}, {{ name = "g{SIDE}_1", fixed = true }}]"""
TABLES = f'{HEAD}body_table = "bodies.csv"\nspring_table = "springs.csv"'


def weave(shuffled: bool) -> tuple[list[Place], list[tuple[Place, Place]]]:
    bodies = [(x, y) for y in range(1, SIDE + 1) for x in range(1, SIDE + 1)]
    known = set(bodies)
    near = (((x, y), other) for x, y in bodies for other in ((x + 1, y), (x - 1, y + 1), (x, y + 1), (x + 1, y + 1)))
    springs = [spring for spring in near if spring[1] in known]
    if shuffled:
        random.Random(1).shuffle(bodies)
        random.Random(2).shuffle(springs)
    return bodies, springs


def write_tables(bodies: list[Place], springs: list[tuple[Place, Place]]) -> None:
    rows = (f"g{x}_{y},1,{x},{y},0,{str((x, y) in PINS).lower()}\n" for x, y in bodies)
    Path("bodies.csv").write_text("name,mass,x,y,z,fixed\n" + "".join(rows))
    Path("springs.csv").write_text("from,to,k\n" + "".join(f"g{a}_{b},g{c}_{d},800\n" for (a, b), (c, d) in springs))


def write_for_lammps(bodies: list[Place], springs: list[tuple[Place, Place]]) -> str:
    """Returns the script. Without pair forces, neighbours are listed once. Its harmonic constant is half of k."""
    number = {place: n for n, place in enumerate(bodies, 1)}
    bonds = [(1 + (math.dist(a, b) > 1), number[a], number[b]) for a, b in springs]
    lammps.write_data([(x, y, 0) for x, y in bodies], bonds)
    return f"""
        atom_style bond
        atom_modify map array sort 0 0
        boundary f f f
        processors 1 * 1
        bond_style harmonic
        special_bonds lj/coul 1 1 1
        read_data peer.data
        mass 1 1
        bond_coeff 1 400 1
        bond_coeff 2 400 {math.sqrt(2)}
        comm_modify cutoff 3
        neighbor 0 nsq
        neigh_modify once yes
        group held id {number[PINS[0]]} {number[PINS[1]]}
        group loose subtract all held
        fix motion loose nve
        fix weight loose gravity 10 vector 0 0 -1
        timestep {STEP}
    """


def measure() -> Iterator[Figure]:
    for what, model, target in (("as a grid", GRID, "at least 3x"), ("as shuffled tables", TABLES, "at least 1x")):
        cloth = weave(shuffled=model == TABLES)
        write_tables(*cloth)
        script, probe = write_for_lammps(*cloth), cloth[0].index(PROBE) + 1
        job = Job(model, STEP, ("--workers", 2))
        check_agreement(job.result(PEER_STEPS), lammps.result(script, PEER_STEPS, f"z[{probe}]"), 1e-8)
        ours, theirs = best_in_turn(partial(job.per_step, 1500), partial(lammps.per_step, script, PEER_STEPS))
        yield f"{SIDE} x {SIDE} cloth {what} ({ours * 1e3:.2f} ms a step) against LAMMPS", theirs / ours, target
