"""Saving a model's files reloads it."""

from playwright.sync_api import expect
from viewer import OSCILLATOR, client, until


def test_a_mistake_shows_its_line_cause_and_cure_while_the_last_good_model_stays(view, tmp_path):
    page, model = view(OSCILLATOR), tmp_path / "model.toml"
    good = client(tmp_path, "run", "model.toml")
    model.write_text(OSCILLATOR.replace("mass = 1", "mas = 1"))
    for words in ("model.toml, line 5", '"mas"', 'did you mean "mass"', "mas = 1, u0 = 1"):
        expect(page["#mistake"]).to_contain_text(words)
    page.finish()
    assert page.save("table") == good

    (tmp_path / "new").write_text(OSCILLATOR.replace("Oscillator", "Renamed"))
    (tmp_path / "new").rename(model)
    expect(page["#title"]).to_have_text("Renamed")
    expect(page["#mistake"]).to_be_hidden()

    text = OSCILLATOR.replace("Oscillator", "In two writes")
    with model.open("w") as file:
        file.write(text[:-20])
        file.flush()
        expect(page["#mistake"]).to_be_visible()
        file.write(text[-20:])
    expect(page["#title"]).to_have_text("In two writes")


def test_a_model_that_is_wrong_at_first_opens_once_its_table_is_there_and_follows_it(serve, visit, tmp_path):
    page = visit(serve('time = { stop = 1, step = 0.01 }\nbody_table = "bodies.csv"')[1])
    expect(page["#mistake"]).to_contain_text("bodies.csv")
    for u0 in (3, 25):
        (tmp_path / "bodies.csv").write_text(f"name,mass,u0\nbob,1,{u0}\n")
        until(lambda: page.reading("bob.u") == u0)  # noqa: B023
    expect(page["#mistake"]).to_be_hidden()
