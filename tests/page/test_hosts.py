"""Hosts join, take work, die and leave, under `view` and under `run --view`."""

import json
import re
import shlex
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from viewer import OSCILLATOR, client, columns_of, until

CHAIN = """
time = { stop = 20, step = 0.01 }
output = { every = 0.1, columns = ["b1.u", "b10.u"] }
chain = [{ name = "b", count = 10, mass = 1, k = 1, u0 = "i == 1" }]
"""


def host(page, name):
    return page.page.get_by_role("region", name=f"Host {name}")


def test_work_moves_between_hosts_and_survives_them_with_the_same_bytes(view, start, tmp_path):
    page = view(CHAIN, "--workers", 2, "--listen", "127.0.0.1:0", "--key-file", "lab's key")
    page.open_tab("Hosts")
    expect(host(page, "local")).to_contain_text(re.compile("b1 to b5.*b6 to b10"))
    page.press("Copy")
    expect(page["#join button"]).to_have_text("Copied")
    command = shlex.split(page.page.evaluate("navigator.clipboard.readText()"))
    assert (tmp_path / "lab's key").read_text().strip() not in page.page.content()

    lab = start(*command, "--name", "lab")
    expect(page["#events"]).to_contain_text("Host lab joined")
    page.play_past(1, speed=6)
    page.page.get_by_role("button", name=re.compile("Move worker . to lab")).last.click()
    expect(host(page, "lab")).to_contain_text("b6 to b10")
    expect(page["#events"]).to_contain_text("moved from local to lab")
    page.play_past(3, speed=6)
    expect(host(page, "lab")).to_contain_text("body steps a second")

    lab.kill()
    expect(page["#events"]).to_contain_text("Host lab was lost")
    expect(page["#events"]).to_contain_text("recovered on local")

    start(*command, "--name", "<b>other</b>")
    page.press("Drain local")
    expect(page["#events"]).to_contain_text("Host local was drained")
    expect(host(page, "<b>other</b>")).to_contain_text("10 bodies")
    page.finish()
    assert page.save("table") == client(tmp_path, "run", "model.toml")


def test_a_server_that_no_host_can_join_says_so(view):
    page = view(OSCILLATOR)
    page.open_tab("Hosts")
    expect(page["#join"]).to_contain_text(re.compile("No host can join.*--listen .* --key-file"))
    expect(page["#join button"]).to_have_count(0)


def test_run_shows_a_page_that_cannot_steer_or_change_it(start, visit, tmp_path):
    """The run waits for a host, which lets the page see all of it."""
    (tmp_path / "model.toml").write_text(CHAIN)
    cluster = ["--launch", "none", "--listen", "127.0.0.1:0", "--key-file", "key"]
    run = start("bs-client", "run", "model.toml", "--view", "--no-open", *cluster, stderr=subprocess.PIPE)
    address = re.search(r"http://\S+", run.stderr.readline())[0]
    visit(address).page.close()
    page = visit(address)
    page.expect_phase("Waiting")
    expect(page["#no-host"]).to_be_visible()
    expect(page["#play"]).to_be_hidden()
    assert page.page.request.post(address + "command", data={"do": "pause"}).status == 409
    page.page.mouse.click(*page.place_of("b4"))
    expect(page.legend("b4.u")).to_be_visible()

    start(*shlex.split(page["#join .row code"].inner_text()))
    plain = client(tmp_path, "run", "model.toml")
    assert run.stdout.read().encode() == plain
    assert run.wait() == 0
    page.expect_phase("Finished")
    expect(page["#disconnected"]).to_contain_text("this is its last state")
    assert page.reading("b10.u") == pytest.approx(columns_of(plain)["b10.u"][-1], rel=0.005)


def test_a_stalled_browser_does_not_hold_a_run_up(start, tmp_path):
    (tmp_path / "model.toml").write_text(CHAIN)
    server = start("bs-server", "--listen", "127.0.0.1:0", "--launch", "none").stdout.readline().split()[-1]
    run = start("bs-client", "run", "model.toml", "--view", "--no-open", "--server", server, "--out", "rows.csv")
    address = urlsplit(run.stdout.readline().strip())
    with socket.create_connection((address.hostname, address.port)) as stalled:
        stalled.sendall(f"GET {address.path}events HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode())
        assert stalled.recv(12) == b"HTTP/1.1 200"
        until(lambda: json.loads(client(tmp_path, "status", "--json", "--server", server))["runs"])
        start("bs-worker", "--join", server)
        assert run.wait() == 0
    assert (tmp_path / "rows.csv").read_bytes() == client(tmp_path, "run", "model.toml")
