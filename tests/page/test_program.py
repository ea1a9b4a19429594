"""The program starts and ends cleanly, and outlasts its server."""

import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from viewer import OSCILLATOR, until


def test_a_busy_port_and_a_missing_file_are_refused(start):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        for arguments, cure in ((["--port", port], "--port"), (["absent.toml"], "check its name")):
            process = start("bs-client", "view", "--no-open", *arguments, stderr=subprocess.PIPE)
            assert (process.stdout.read(), process.wait()) == ("", 2)
            assert cure in process.stderr.read()


def descendants(pid):
    children = list(map(int, subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()))
    return children + [later for child in children for later in descendants(child)]


def is_alive(pid):
    try:
        return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_process(serve, visit, sign):
    process, address = serve(OSCILLATOR)
    visit(address).rewind()
    family = until(lambda: len(found := descendants(process.pid)) >= 2 and found)
    process.send_signal(sign)
    assert process.wait() == 130
    until(lambda: not any(map(is_alive, family)))


def test_a_lost_server_fails_the_run_and_a_restart_gets_another(serve, visit):
    process, address = serve(OSCILLATOR)
    page = visit(address).rewind()
    os.kill(descendants(process.pid)[0], signal.SIGKILL)
    expect(page["#failure"]).to_contain_text("Lost the server")
    page.press("Restart")
    page.expect_phase("Paused")
    page.finish()


def test_a_browser_is_opened_at_the_address(start, tmp_path):
    opener, opened = tmp_path / "xdg-open", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    opener.chmod(0o755)
    address = start("bs-client", "view", env={"PATH": str(tmp_path)}).stdout.readline()
    until(lambda: opened.exists() and opened.read_text() == address)
