"""One browser for all tests, and real processes that end with each."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright
from viewer import BIN, Viewer

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def start(tmp_path):
    """Starts one of the programs in the test's folder."""
    processes = []

    def start(program, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "text": True, "cwd": tmp_path} | options
        processes.append(subprocess.Popen([os.fspath(BIN / program), *map(str, arguments)], **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def serve(start, tmp_path):
    """Starts `view` on a model's text, and returns the process and the page's address."""

    def serve(model, *options):
        (tmp_path / "model.toml").write_text(model)
        process = start("bs-client", "view", "model.toml", "--no-open", *options)
        return process, process.stdout.readline().strip()

    return serve


@pytest.fixture
def visit(browser):
    """Opens an address in a new tab. A script's error, or a request to anywhere else, fails the test."""
    context = browser.new_context(viewport={"width": 1100, "height": 700})
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    faults = []

    def visit(address):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda it: it.url.startswith((address, "blob:")) or faults.append(it.url))
        page.goto(address)
        return Viewer(page)

    yield visit
    context.close()
    assert faults == []


@pytest.fixture
def view(serve, visit):
    """A model in a page, paused at t = 0."""
    return lambda model, *options: visit(serve(model, *options)[1]).rewind()
