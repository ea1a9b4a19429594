"""Only the owner is served, and names stay text."""

import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit

from playwright.sync_api import expect
from viewer import OSCILLATOR


def ask(address, path, body=None, **headers):
    parts = urlsplit(address)
    headers = {"Content-Type": "application/json"} | headers
    with closing(http.client.HTTPConnection(parts.hostname, parts.port, timeout=30)) as connection:
        connection.request("GET" if body is None else "POST", path, body and json.dumps(body), headers)
        with connection.getresponse() as reply:
            return reply


def test_the_token_the_host_and_the_origin_must_all_be_right(serve):
    _, address = serve(OSCILLATOR)
    own, pause = urlsplit(address), {"do": "pause"}
    page = ask(address, own.path)
    assert (own.hostname, page.status, page.headers["Referrer-Policy"]) == ("127.0.0.1", 200, "no-referrer")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert ask(address, own.path + "command", pause, Origin=f"http://{own.netloc}").status == 200
    assert ask(address, own.path, Host="localhost:8080").status == 200

    for path in ("/", "/main.js", "/events", own.path[:-2] + "/", own.path[:-1] + "0/frame"):
        assert ask(address, path).status == 403, path
    for name in ("elsewhere.example", f"127.0.0.1.elsewhere.example:{own.port}", "elsewhere.example@localhost"):
        assert ask(address, own.path, Host=name).status == 403, name
    for origin in ("http://elsewhere.example", "null", "http://127.0.0.1:1"):
        assert ask(address, own.path + "command", pause, Origin=origin).status == 403, origin
    assert ask(address, own.path + "command", {"do": "plot", "name": "x" * 5000}).status == 413
    assert urlsplit(serve(OSCILLATOR)[1]).path != own.path


def test_the_page_reads_no_other_file(serve, visit, tmp_path):
    (tmp_path / "own.csv").write_text("name,mass\nbob,1\n")
    (tmp_path / "secret.csv").write_text("name,mass\nsecret,1\n")
    _, address = serve('parameters.which = "own"\ntime = { stop = 9, step = 1 }\nbody_table = "{which}.csv"')
    page, own = visit(address), urlsplit(address).path
    expect(page.legend("bob.u")).to_be_visible()
    for path in ("model.toml", "secret.csv", "../secret.csv", "vendor/../../secret.csv"):
        assert ask(address, own + path).status == 404, path
    assert ask(address, own + "command", {"do": "parameter", "name": "which", "value": "secret"}).status == 422
    ask(address, own + "command", {"do": "open", "example": "secret.csv"})
    expect(page["#mistake"]).to_contain_text("no such model")


def test_a_title_and_a_faulty_line_stay_text(view, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    page = view(f"# {markup}\n" + OSCILLATOR.replace("Oscillator", markup))
    expect(page["#title"]).to_have_text(markup)
    expect(page["#summary"]).to_have_text(markup)
    (tmp_path / "model.toml").write_text(f'"{markup}" = 1')
    expect(page["#mistake pre"]).to_contain_text(markup)
    expect(page["img"]).to_have_count(1)
