"""The installed programs, and the processes that a test has started."""

import contextlib
import csv
import io
import json
import math
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(sys.executable).parent

CHAIN = {
    "title": "Three masses",
    "parameters": {"k": 2},
    "time": {"step": 0.05, "stop": 10.1},
    "output": {"every": 0.5, "columns": ["b*.u", "energy.total"]},
    "chain": [{"name": "b", "count": 3, "mass": [1, 2, 3], "k": "k", "c": 0.01, "u0": "randn()"}],
    "force": [{"on": "b3", "value": 0.1}],
}
ENDLESS = CHAIN | {"time": {"step": 0.05, "stop": 1e12}, "output": {"every": 1e4, "columns": ["b1.u"]}}


def saved(model, name="model.json"):
    Path(name).write_text(json.dumps(model))
    return name


def client(*words, status=0):
    done = subprocess.run([PROGRAMS / "bs-client", *map(str, words)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def assert_same(table, text):
    """The table has the cells of this CSV, to the last bit."""
    header, *rows = csv.reader(io.StringIO(text))
    assert table.columns == header
    assert len(table) == len(rows) > 0
    for name, cells in zip(header, zip(*rows, strict=True), strict=True):
        if table[name].dtype == object:
            assert list(table[name]) == list(cells)
        else:
            assert [value.hex() for value in table[name]] == [float(cell or math.nan).hex() for cell in cells]


def until(attempt):
    """The deadline only keeps a broken build from hanging."""
    deadline = time.monotonic() + 120
    while not (outcome := attempt()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return outcome


def _state_and_parent(pid):
    with contextlib.suppress(OSError):
        state, parent = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[:2]
        return state, int(parent)
    return "Z", 0


def is_alive(pid):
    return _state_and_parent(pid)[0] != "Z"


def name_of(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_text().strip()


def children(pid):
    pids = [int(entry.name) for entry in Path("/proc").glob("[0-9]*")]
    return [other for other in pids if _state_and_parent(other)[1] == pid and is_alive(other)]


def descendants(pid):
    return [each for child in children(pid) for each in [child, *descendants(child)]]


@contextlib.contextmanager
def started(*words, **options):
    with subprocess.Popen(list(map(str, words)), stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def script(code, **options):
    """A Python of its own, in a group of its own as on a terminal."""
    # A shell's background job would inherit an ignored Ctrl-C.
    opening = "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
    opening += f"import bodyspring as bs\nCHAIN, ENDLESS = {CHAIN!r}, {ENDLESS!r}\n"
    return started(sys.executable, "-u", "-c", opening + code, start_new_session=True, **options)
