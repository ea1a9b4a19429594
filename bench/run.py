#!/usr/bin/env python3
"""Builds bodyspring, runs it beside its peers, and prints a table of figures and targets.

The peers need gcc, LAMMPS with Open MPI, Golly's bgolly, and the Python package openseespy.
The part "python" measures the package bodyspring that is installed: pip install . first.
"""

import argparse
import contextlib
import sys
import tempfile

import chains
import cloth
import elastic
import everyday
import faults
import grids
import lattices
import notebook
import page
import programs
import reports
import scaling
import small
import structures
import sweeps
from harness import ROOT, run

PARTS = {
    "chains": chains.measure,
    "everyday": everyday.measure,
    "grids": grids.measure,
    "sweeps": sweeps.measure,
    "structures": structures.measure,
    "cloth": cloth.measure,
    "lattices": lattices.measure,
    "small": small.measure,
    "defaults": small.defaults,
    "python": notebook.measure,
    "scaling": scaling.measure,
    "faults": faults.measure,
    "elastic": elastic.measure,
    "page": page.measure,
    "programs": programs.measure,
    "reports": reports.measure,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]}")
    run("cargo", "build", "--quiet", "--release", "--manifest-path", ROOT / "Cargo.toml")
    print("| What | Figure | Target |\n|---|---|---|")
    failures = 0
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for part in parts:
            try:
                for what, figure, target in PARTS[part]():
                    print(f"| {what} | {figure:.3g} | {target} |", flush=True)
            except (ImportError, OSError, RuntimeError) as error:
                print(f"{part} could not be measured: {error}", file=sys.stderr)
                failures += 1
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
