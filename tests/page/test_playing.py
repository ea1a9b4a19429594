"""Pulling, sliders and modes, against theory."""

import math
import re

import pytest
from playwright.sync_api import expect
from viewer import OSCILLATOR, client, columns_of, example, until

AT_REST = OSCILLATOR.replace("u0 = 1", "u0 = 0")


@pytest.mark.parametrize("method", ["verlet", "newmark"])
def test_a_body_that_is_plucked_while_paused_swings_from_rest_and_past_the_stop(view, method):
    page = view(AT_REST, "--method", method)
    page.grab("bob", 60, 0)
    page.page.mouse.up()
    expect(page["#touched"]).to_be_visible()
    expect(page["#time"]).to_have_text("0.01")
    until(lambda: page.reading("bob.u") > 0)
    amplitude = page.reading("bob.u")
    page.play_past(4)

    table = columns_of(page.save("table"))
    expected = [amplitude * math.cos(2 * (t - 0.01)) for t in table["t"][1:]]
    assert table["bob.u"][1:] == pytest.approx(expected, abs=0.015 * amplitude)
    page.press("Restart")
    expect(page["#touched"]).to_be_hidden()


def test_a_chain_follows_a_held_body_to_its_static_shape(view):
    page = view("""
        time = { stop = 1, step = 0.01 }
        chain = [{ name = "b", count = 3, mass = 1, k = 1, friction = 2 }]
    """)
    page.finish()
    page["#speed"].select_option(index=12)
    page.grab("b1", 30, 0)
    until(
        lambda: page.reading("b1.u") > 0 and page.reading("b3.u") == pytest.approx(page.reading("b1.u") / 3, rel=0.01)
    )
    held = page.reading("b1.u")
    assert page.reading("b2.u") == pytest.approx(2 * held / 3, rel=0.02)
    page.page.mouse.up()
    until(lambda: abs(page.reading("b1.u")) < 0.01 * held)


def test_a_pendulum_that_is_lifted_swings_with_the_energy_that_it_had_in_the_hand(view):
    page = view("""
        dimensions = 2
        gravity = [0, -10]
        time = { stop = 1, step = 0.001 }
        output = { every = 0.001, columns = ["bob.uy", "energy.total"] }
        body = [{ name = "pivot", at = [0, 0], fixed = true }, { name = "bob", at = [0, -1], mass = 2 }]
        spring = [{ from = "pivot", to = "bob", k = 20 }]
    """)
    page.grab("bob", 30, -40)
    page.page.mouse.up()
    until(lambda: page.reading("bob.uy") > 0.01)
    released = until(page.time)
    page.play_past(released + 0.1, speed=6)
    table = columns_of(page.save("table"))
    highest = table["bob.uy"].index(max(table["bob.uy"]))
    energies = table["energy.total"][highest:]
    assert energies == pytest.approx([energies[-1]] * len(energies), rel=1e-3)
    assert energies[0] >= 20 * table["bob.uy"][highest]


def test_a_click_beside_a_springs_axis_plots_it_and_space_plays_after_restart(view):
    page = view(OSCILLATOR.replace('k = "k"', 'k = "k", c = 0.1'))
    x, y = page.place_of("coil", "}")
    page.page.mouse.click(x, y - 15)
    expect(page.legend("coil.force")).to_be_visible()
    page.press("Restart")
    page.page.keyboard.press("Space")
    until(lambda: page.time() > 0)


def test_keys_pull_a_rope_without_tripping_the_guard_on_energy(view):
    page = view(example("rope"))
    page.place_of("p11")
    page.page.keyboard.down("Shift")
    for _ in range(12):
        page.page.keyboard.press("ArrowUp")
    page.page.keyboard.up("Shift")
    until(lambda: page.reading("p11.uy") > 1)
    page.play_past(2, speed=8)
    expect(page["#failure"]).to_be_hidden()


def test_a_parameter_gives_the_run_of_set_and_a_bad_value_keeps_the_last(view, tmp_path):
    page = view(OSCILLATOR)
    page.page.get_by_role("slider", name="k").press("ArrowRight")
    expect(page.page.get_by_label("Exact value of k")).to_have_value("4.1")
    page.set("k", 1e9)
    expect(page["#mistake"]).to_contain_text("unstable")
    expect(page.page.get_by_label("Exact value of k")).to_have_value("4.1")
    expect(page["#mistake"]).to_contain_text("That value cannot be used")
    expect(page.page.get_by_role("slider", name="k")).to_have_attribute("max", "12")
    page.set("k", 9)
    expect(page["#mistake"]).to_be_hidden()
    page.finish()
    assert page.save("table") == client(tmp_path, "run", "model.toml", "--set", "k=9")


def test_a_count_has_a_slider_of_whole_numbers(view):
    page = view(example("polymer"), "--stop", "1")
    page.page.get_by_role("slider", name="beads").press("ArrowRight")
    expect(page["#summary"]).to_have_attribute("title", re.compile("33 bodies"))


def test_an_input_acts_from_when_it_is_set(view):
    page = view(AT_REST + '[[force]]\non = "bob"\nvalue = { input = "push" }')
    page.press("Step")
    expect(page["#time"]).to_have_text("0.05")
    page.set("push", 8)
    expect(page["#touched"]).to_be_visible()
    page.play_past(2)
    table = columns_of(page.save("table"))
    expected = [2 * (1 - math.cos(2 * max(0, t - 0.05))) for t in table["t"]]
    assert table["bob.u"] == pytest.approx(expected, abs=0.005)


def test_a_mode_swings_in_its_shape_and_tells_its_period(view):
    page = view(example("coupled-oscillators"))
    page.open_tab("Modes")
    page["#mode-list button"].nth(1).click()
    expect(page["#swinging"]).to_contain_text(f"Mode 2: period {2 * math.pi / math.sqrt(1.2):.4g}")
    until(lambda: page.place_of("left") != page.place_of("left"))
    page.open_tab("Parameters")
    page.set("coupling", 0.25)
    expect(page["#swinging"]).to_contain_text(f"Mode 2: period {2 * math.pi / math.sqrt(1.5):.4g}")
    page.press("Back to the run")
    expect(page["#swinging"]).to_be_hidden()


def test_a_held_body_keeps_an_implicit_run_with_modal_damping_going(view):
    page = view(
        """
        time = { stop = 1, step = 0.05, method = "newmark" }
        damping.modal = 1
        chain = [{ name = "b", count = 2, mass = 1, k = 1 }]
        """
    )
    page["#speed"].select_option(index=12)
    page.press("Play")
    page.grab("b2", -30, 0)
    until(lambda: 0 > page.reading("b2.u") == pytest.approx(2 * page.reading("b1.u"), rel=0.01))
