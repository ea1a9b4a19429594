"""LAMMPS on two ranks, as a peer (Debian: lammps, openmpi-bin)."""

import re
from collections.abc import Sequence
from pathlib import Path

from harness import run

Row = Sequence[float]


def write_data(places: Sequence[Row], bonds: Sequence[Row], angles: Sequence[Row] = (), depth: float = 30) -> None:
    """Atoms of one type. Each bond and angle is its type, and then its atoms, which count from 1."""
    lines = ["peer", f"{len(places)} atoms", "1 atom types"]
    for kind, rows in (("bond", bonds), ("angle", angles)):
        lines += [f"{len(rows)} {kind}s", f"{max(row[0] for row in rows)} {kind} types"] if rows else []
    for axis, room, parts in zip("xyz", (30, 30, depth), zip(*places, strict=True), strict=True):
        lines += [f"{min(parts) - room} {max(parts) + room} {axis}lo {axis}hi"]
    for section, rows in (("Atoms", [(1, 1, *place) for place in places]), ("Bonds", bonds), ("Angles", angles)):
        lines += [f"\n{section}\n"] if rows else []
        lines += [" ".join(map(str, (number, *row))) for number, row in enumerate(rows, 1)]
    Path("peer.data").write_text("\n".join(lines) + "\n")


def printed(script: str, pattern: str) -> float:
    Path("peer.in").write_text(script)
    mpi = ("mpirun", "--allow-run-as-root", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo")
    found = re.search(pattern, run(*mpi, "-n", 2, "lmp", "-log", "none", "-in", "peer.in", OMP_NUM_THREADS="1").output)
    if found is None:
        raise RuntimeError(f"LAMMPS did not print {pattern}")
    return float(found[1])


def result(script: str, steps: int, formula: str) -> float:
    return printed(f'{script}\nrun {steps}\nprint "result=$({formula}:%.14g)"\n', r"result=(-?\d\S*)")


def per_step(script: str, steps: int) -> float:
    """Seconds, by its own clock, which leaves out reading and setting up."""
    return printed(f"{script}\nrun {steps}\n", r"Loop time of (\S+)") / steps
