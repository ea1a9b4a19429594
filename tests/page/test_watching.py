"""Playing, plotting and saving."""

import math

import pytest
from playwright.sync_api import expect
from viewer import OSCILLATOR, ROOT, client, columns_of, example, until


def test_an_untouched_run_saves_the_bytes_of_run_whatever_is_plotted(view, tmp_path):
    page = view(OSCILLATOR)
    page.press("Step")
    expect(page["#time"]).to_have_text("0.05")
    page.page.mouse.click(*page.place_of("coil", "}"))
    expect(page.legend("coil.force")).to_be_visible()
    page.finish()
    page["#column"].fill("energy.total")
    page.press("Add")

    until(lambda: page.reading("energy.total") == pytest.approx(2, abs=0.01))
    until(lambda: page.reading("coil.force") == pytest.approx(4 * math.cos(2 * 3.005), abs=0.01))
    assert page.save("table") == client(tmp_path, "run", "model.toml")
    assert page.save("plot").startswith(b"\x89PNG")
    expect(page["#touched"]).to_be_hidden()


def test_rows_that_start_late_are_plotted_from_zero_and_saved_as_run_has_them(view, tmp_path):
    page = view(example("band-gap"), "--set", "cells=5", "--stop", "460")
    page.press("Step")
    until(lambda: not math.isnan(page.reading("shaker.u")))
    page.page.mouse.click(*page.place_of("shell4"))
    expect(page.legend("shell4.u")).to_be_visible()
    page.finish()
    assert page.save("table") == client(tmp_path, "run", "model.toml", "--set", "cells=5", "--stop", "460")


def test_a_second_click_and_a_wrong_column(view):
    page = view(OSCILLATOR)
    page.page.mouse.click(*page.place_of("bob"))
    expect(page.legend("bob.u")).to_be_hidden()
    page["#column"].fill("bbo.u")
    page.press("Add")
    expect(page["#toast"]).to_contain_text('did you mean "bob"')


def test_with_no_model_it_offers_the_examples_and_a_cloth_turns_and_zooms(start, visit):
    page = visit(start("bs-client", "view", "--no-open").stdout.readline().strip())
    expect(page["#examples button"]).to_have_count(len(list((ROOT / "examples").glob("*.toml"))))
    page['#examples button[name="cloth"]'].click()
    expect(page["#title"]).to_have_text("Cloth held at its corners")
    page.rewind()

    def edge():
        (x0, y0), (x1, y1) = page.place_of("g1_1"), page.place_of("g3_1")
        return complex(x1 - x0, y1 - y0)

    first = edge()
    page.page.keyboard.press("+")
    assert edge() == pytest.approx(1.25 * first, rel=0.02)
    page.press("Fit")
    corner = page["#picture"].bounding_box()
    page.page.mouse.move(corner["x"] + 10, corner["y"] + 10)
    page.page.mouse.down()
    page.page.mouse.move(corner["x"] + 10 + math.pi / 0.008, corner["y"] + 10)
    page.page.mouse.up()
    assert edge() == pytest.approx(-first, rel=0.02)


def test_tabs_share_one_run_and_the_keys_steer_it(serve, visit):
    _, address = serve(OSCILLATOR)
    first, second = visit(address).rewind(), visit(address)
    second.expect_phase("Paused")
    second.page.keyboard.press(".")
    expect(first["#time"]).to_have_text("0.05")
    second.page.keyboard.press("r")
    expect(first["#time"]).to_have_text("0")


def test_a_model_with_no_stop_goes_on(view):
    page = view('body = [{ name = "bob", mass = 1, u0 = 1 }]\nspring = [{ from = "ground", to = "bob", k = 1 }]')
    page.play_past(200, speed=12)
    table = columns_of(page.save("table"))
    assert table["t"][-1] > 199
    assert table["bob.u"][:200] == pytest.approx([math.cos(t) for t in table["t"][:200]], abs=0.02)


def test_a_failed_run_says_why_and_keeps_its_rows(view):
    page = view(OSCILLATOR + '[[force]]\non = "bob"\nvalue = "sqrt(1 - t)"')
    page["#speed"].select_option("fastest")
    page.press("Play")
    page.expect_phase("Failed")
    expect(page["#failure"]).to_contain_text("bob")
    assert columns_of(page.save("table"))["t"][-1] == 1


def test_a_million_bodies_are_thinned_to_what_a_screen_shows(serve, visit):
    _, address = serve('time = { stop = 1e6, step = 0.1 }\nchain = [{ name = "b", count = 1e6, mass = 1, k = 1 }]')
    page = visit(address)
    expect(page["#caption"]).to_contain_text("4000 of the 1000000 bodies")
    assert len(page.page.request.get(address + "frame").body()) < 40_000


def test_the_page_says_when_its_program_has_gone(serve, visit):
    process, address = serve(OSCILLATOR)
    page = visit(address).rewind()
    process.terminate()
    page.expect_phase("Disconnected")
