"""The programs of another system, as a host, a client and a server. Plain Linux runs give the expected bytes."""

import csv
import fcntl
import math
import os
import signal
import socket
import termios
import unittest
from pathlib import Path
from typing import Any

from programs import FOREIGN, LINUX, Scratch, System, wait_for

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CHAIN = """
parameters = { count = 300 }
time = { stop = 20, step = 0.1 }
output = { every = 1, columns = ["b1.u", "b150.v", "b300.u", "energy.total"] }
chain = [{ name = "b", count = "count", mass = 1, k = 1, u0 = "sin(i^2)" }]
"""
TODA = "toda-soliton.toml --stop 2"
# Each takes another kernel, law or method.
RUNS = [
    "chain.toml",
    # Its messages overflow a socket's buffers.
    "chain.toml --set count=400000 --stop 0.2 --every 0.1 --columns b1.u",
    TODA,
    "stick-slip.toml --stop 0.5",
    "heat-conduction.toml --stop 50 --every 1",
    "isolated-building.toml --stop 4 --step 0.005",
    "isolated-building.toml --stop 4 --step 0.01 --method newmark",
    "cloth.toml --stop 0.02",
    "polymer.toml --stop 1 --every 0.1",
]
# The first steps its cases in vector lanes. The second needs a solve, which only the server's machine may make.
SWEEPS = [
    "isolated-building.toml --stop 2 --step 0.005 --vary pga=0.2:1:0.2",
    "building.toml --stop 1 --step 0.005 --vary pga=0.1,0.2",
]
ENDLESS = "bs-client run chain.toml --stop 1e9 --workers 2 --out rows.csv"


class Check(Scratch):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "chain.toml").write_text(CHAIN)
        for model in EXAMPLES.glob("*.toml"):
            (self.folder / model.name).write_bytes(model.read_bytes())

    def keyed_server(self, system: System, options: str = "") -> tuple[str, str]:
        """The options that reach it, and the command that joins it."""
        _, address = self.serve(system, f"--key-file lab.key --timeout 60 {options}")
        return f"--server {address} --key-file lab.key", f"bs-worker --join {address} --key-file lab.key --name guest"

    def wait_for_hosts(self, server: str, *names: str) -> None:
        wait_for("the hosts", lambda: tuple(host["name"] for host in self.status(server)["hosts"]) == names)

    def wait_for_more_rows(self) -> None:
        rows = self.read("rows.csv").count(b"\n")
        wait_for("more rows", lambda: self.read("rows.csv").count(b"\n") > rows + 2)

    def last_time(self) -> int:
        return int(self.read("rows.csv").splitlines()[-1].split(b",")[0])

    def assert_rows_are_those_of_linux(self) -> None:
        expected = self.output(LINUX, f"bs-client run chain.toml --stop {self.last_time()}")
        self.assert_same(expected, self.read("rows.csv"))

    def wait_until_no_process_is_left(self) -> None:
        wait_for("every process to end", lambda: not self.processes())


class AsHost(Check):
    def test_the_only_host_gives_the_bytes_of_linux(self) -> None:
        server, join = self.keyed_server(LINUX, "--launch none")
        self.start(FOREIGN.command(join))
        self.wait_for_hosts(server, "guest")
        for run in RUNS:
            with self.subTest(run):
                workers = 1 if "newmark" in run else 2
                expected = self.output(LINUX, f"bs-client run {run} --final linux.npy")
                rows = self.output(LINUX, f"bs-client run {run} --final guest.npy --workers {workers} {server}")
                self.assert_same(expected, rows)
                self.assert_same(self.read("linux.npy"), self.read("guest.npy"))
        for sweep in SWEEPS:
            with self.subTest(sweep):
                expected = self.output(LINUX, f"bs-client sweep {sweep}")
                self.assert_same(expected, self.output(LINUX, f"bs-client sweep {sweep} {server}"))

    def test_it_takes_over_a_run_and_replaces_a_lost_worker(self) -> None:
        server, join = self.keyed_server(LINUX)
        client = self.start(LINUX.command(f"{ENDLESS} {server}"))
        self.wait_for_more_rows()
        host = self.start(FOREIGN.command(join))
        self.wait_for_hosts(server, "local", "guest")
        self.output(LINUX, f"bs-client drain local {server}")

        def run() -> Any:
            return self.status(server)["runs"][0]

        def wait_for_steps() -> None:
            step = run()["step"]
            wait_for("more steps", lambda: run()["step"] > step)

        self.assertEqual([worker["host"] for worker in run()["workers"]], ["guest", "guest"])
        wait_for_steps()
        os.kill(self.workers()[0], signal.SIGKILL)
        wait_for("a recovery", lambda: run()["recoveries"])
        wait_for_steps()
        self.wait_for_more_rows()
        host.kill()
        wait_for("the host's workers to end", lambda: not self.workers())
        client.send_signal(signal.SIGINT)
        self.finish(client, 130)
        self.assert_rows_are_those_of_linux()


class AsClient(Check):
    def test_it_uses_a_linux_server(self) -> None:
        server, _ = self.keyed_server(LINUX)
        for command in [f"run {TODA}", f"sweep {SWEEPS[0]}"]:
            expected = self.output(LINUX, f"bs-client {command}")
            self.assert_same(expected, self.output(FOREIGN, f"bs-client {command} {server}"))

    def test_a_resumed_run_writes_the_files_of_an_unbroken_one_on_linux(self) -> None:
        def command(folder: str, options: str) -> str:
            (self.folder / folder).mkdir(exist_ok=True)
            files = f"--out {folder}/a.npy --final {folder}/a.csv --plot {folder}/a.svg --frames {folder}/a.pvd"
            return f"bs-client run chain.toml --frames-every 5 {files} {options}"

        def files(folder: str) -> dict[Path, bytes]:
            top = self.folder / folder
            return {path.relative_to(top): path.read_bytes() for path in top.rglob("*.*")}

        self.output(LINUX, command("linux", ""))
        self.output(FOREIGN, command("guest", "--checkpoint a.ckpt --stop 10 --workers 2 --key-file new.key"))
        self.output(FOREIGN, command("guest", "--checkpoint a.ckpt --resume a.ckpt --key-file new.key"))
        self.assertRegex(self.read("new.key"), rb"\Abodyspring-key-1 [0-9a-f]{64}\n\Z")
        expected, found = files("linux"), files("guest")
        self.assertEqual(sorted(expected), sorted(found))
        for name in expected:
            with self.subTest(name):
                self.assert_same(expected[name], found[name])

    def test_it_paints_a_picture(self) -> None:
        self.output(LINUX, "bs-client run three-bodies.toml --out a.csv --plot linux.png")
        self.output(FOREIGN, "bs-client run three-bodies.toml --out a.csv --plot guest.png")
        self.assert_same(self.read("linux.png"), self.read("guest.png"))

    def test_it_finds_the_modes_of_a_shear_building(self) -> None:
        self.output(FOREIGN, "bs-client modes building.toml --out modes.csv")
        found = [float(row["omega"]) for row in csv.DictReader(self.read("modes.csv").decode().splitlines())]
        # Five equal storeys on the ground have omega = 2 sqrt(k/m) sin((2j - 1) pi/22).
        expected = [2 * math.sqrt(68e6 / 45e3) * math.sin(odd * math.pi / 22) for odd in (1, 3, 5, 7, 9)]
        for ours, theory in zip(found, expected, strict=True):
            self.assertAlmostEqual(ours, theory, places=9)

    def test_it_resumes_a_sweep(self) -> None:
        sweep = f"bs-client sweep {SWEEPS[0]}"
        expected = self.output(LINUX, sweep)
        self.output(FOREIGN, f"{sweep} --out cases.csv")
        self.assert_same(expected, self.read("cases.csv"))
        (self.folder / "cases.csv").write_bytes(b"".join(expected.splitlines(keepends=True)[:3]))
        self.output(FOREIGN, f"{sweep} --out cases.csv --resume")
        self.assert_same(expected, self.read("cases.csv"))

    def test_it_tells_devices_and_inputs_from_other_files(self) -> None:
        run = "bs-client run chain.toml --stop 1"
        self.assert_same(self.output(LINUX, run), self.output(FOREIGN, f"{run} --out /dev/stdout"))
        self.assertEqual(self.output(FOREIGN, f"{run} --out {'NUL' if FOREIGN.is_windows else '/dev/null'}"), b"")
        os.link(self.folder / "chain.toml", self.folder / "link.csv")
        self.assertIn("would overwrite an input", self.refusal(FOREIGN, f"{run} --out link.csv"))

    def test_a_run_keeps_its_file_to_itself_and_a_kill_leaves_no_process(self) -> None:
        client = self.start(FOREIGN.command(ENDLESS))
        self.wait_for_more_rows()
        self.assertEqual(len(self.workers()), 2)
        self.assertRegex(self.refusal(FOREIGN, ENDLESS), "another run is writing|another program has it open")
        self.output(FOREIGN, "bs-client plot rows.csv --out so-far.svg")
        client.kill()
        self.wait_until_no_process_is_left()

    def test_ctrl_c_at_a_terminal_leaves_a_checkpoint_that_linux_resumes(self) -> None:
        keyboard, terminal = os.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        client = self.start(
            FOREIGN.command(f"{ENDLESS} --checkpoint a.ckpt --checkpoint-every 1e6"),
            stdin=terminal,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.wait_for_more_rows()
        os.write(keyboard, b"\x03")
        # The checkpoint needs the server and both workers, so the key has reached none of them.
        self.assertNotIn("lost", self.finish(client, 130)[1])
        self.wait_until_no_process_is_left()
        self.output(LINUX, f"bs-client run chain.toml --out rows.csv --resume a.ckpt --stop {self.last_time() + 5}")
        self.assert_rows_are_those_of_linux()


class AsServer(Check):
    def test_it_serves_a_linux_client_and_host_and_keeps_its_port(self) -> None:
        server, join = self.keyed_server(FOREIGN)
        self.start(LINUX.command(join))
        self.wait_for_hosts(server, "local", "guest")
        run = f"bs-client run {TODA} --workers 4"
        self.assert_same(self.output(LINUX, run), self.output(LINUX, f"{run} {server}"))
        self.assertIn("cannot listen", self.refusal(FOREIGN, f"bs-server --listen {server.split()[1]}", 1))

    def text_client(self, address: str) -> socket.socket:
        host, port = address.split(":")
        connection = self.enterContext(socket.create_connection((host, int(port))))
        connection.sendall(b"ID client\nSYSTEM FREE 1.0 0.1 10.0 0.1\nTIMESTEP 0.02\nINIT 1.0 0.0\nTIME 20\n")
        return connection

    def test_it_starts_text_workers_by_their_path(self) -> None:
        states = []
        for system in [LINUX, FOREIGN]:
            _, address = self.serve(system, "--worker-command", f'"{system.path("bs-worker")}"')
            with self.text_client(address).makefile("rb") as answers:
                states.append(answers.readline())
        self.assertTrue(states[0].startswith(b"STATE "), states[0])
        self.assert_same(*states)

    @unittest.skipUnless(FOREIGN.is_windows, "only Windows has job objects")
    def test_a_kill_also_ends_a_grandchild_that_would_stay(self) -> None:
        deaf = self.enterContext(socket.socket())
        deaf.bind(("127.0.0.1", 0))
        stay = f"{FOREIGN.path('bs-worker')} --join 127.0.0.1:{deaf.getsockname()[1]} --stay"
        (self.folder / "stay.bat").write_text(stay)
        server, address = self.serve(FOREIGN, "--worker-command", "cmd /c stay.bat")
        self.text_client(address)
        wait_for("a grandchild", lambda: any("--stay" in line for line in self.processes().values()))
        server.kill()
        self.wait_until_no_process_is_left()


if __name__ == "__main__":
    unittest.main(verbosity=2)
