"""Chains as their users change them: more springs, other methods, baths, energies and laws of their own."""

from collections.abc import Iterator

from harness import Figure, check_agreement
from race import (
    COMPARED_STEPS,
    CUBIC,
    YIELDING,
    YIELDING_STEP,
    chain_model,
    compare,
    compiled,
    on_one_worker,
    race,
    time_both,
)

BODIES = 1000
TARGET = 0.7
EXPRESSION_TARGET = 0.35
QUARTIC = 'law = "polynomial", k3 = 1'
PATTERNS = {
    "SECOND": (
        "second neighbours",
        f'spring = [{{ from = "b{{i}}", to = "b{{i+2}}", count = {BODIES - 2}, k = 0.5 }}]',
    ),
    "RESONATOR": (
        "a resonator on each body",
        f'body = [{{ name = "r{{i}}", count = {BODIES}, mass = 0.25 }}]\n'
        f'spring = [{{ from = "b{{i}}", to = "r{{i}}", count = {BODIES}, k = 0.5 }}]',
    ),
    "ALTERNATING": (
        "laws that alternate",
        f'spring = [{{ name = "b{{2*i-1}}-b{{2*i}}", count = {BODIES // 2}, law = "cable" }}]',
    ),
}


def on_site(bodies: int, keys: str, method: str = "verlet") -> str:
    springs = f'spring = [{{ from = "ground", to = "b{{i}}", count = {bodies}, {keys} }}]'
    return chain_model(bodies, "k = 1", f'time.method = "{method}"\n{springs}')


def pattern(what: str, model: str, variant: str, bodies: int = BODIES, least: float = TARGET) -> Figure:
    return race(what, bodies, on_one_worker(model), compiled("patterns", bodies, variant=variant), least)


def patterns() -> Iterator[Figure]:
    for bodies in (128, BODIES, 100_000):
        yield pattern("on-site springs", on_site(bodies, QUARTIC), "ON_SITE", bodies)
    for variant, (what, more) in PATTERNS.items():
        yield pattern(what, chain_model(BODIES, "k = 1", more), variant)


def methods() -> Iterator[Figure]:
    yield pattern("yoshida4 with disorder", on_site(BODIES, f'{QUARTIC}, k = "1.5+cos(3*i)"', "yoshida4"), "YOSHIDA")
    job = on_one_worker(on_site(BODIES, QUARTIC, "rk4"))
    yield race("rk4 with on-site springs", BODIES, job, compiled("rk4", BODIES), TARGET)


def end_baths(bodies: int, temperature: float) -> str:
    ends = ", ".join(f'{{ name = "b{end}", friction = 1, temperature = {temperature} }}' for end in (1, bodies))
    return chain_model(bodies, CUBIC, f"body = [{ends}]")


def all_baths(bodies: int, temperature: float) -> str:
    return chain_model(bodies, f"{CUBIC}, friction = 1, temperature = {temperature}")


def baths() -> Iterator[Figure]:
    """The two sides draw different noise, so their motion is compared without any, and its strength by the energy."""
    for bodies in (128, BODIES):
        peer = compiled("baths", bodies, variant="ENDS")
        compare(on_one_worker(end_baths(bodies, 0)), peer, 0)
        yield time_both("baths on the ends", bodies, on_one_worker(end_baths(bodies, 1)), peer, TARGET)
    bodies = 10_000
    peer, model = compiled("baths", bodies, variant="ALL"), all_baths(bodies, 1)
    compare(on_one_worker(all_baths(bodies, 0)), peer, 0)
    kinetic = on_one_worker(model.replace("b10.u", "energy.kinetic")).result(COMPARED_STEPS)
    check_agreement(kinetic, peer.numbers(COMPARED_STEPS)[2], 0.08)
    yield time_both("a bath on every body", bodies, on_one_worker(model), peer, TARGET)


def energies() -> Iterator[Figure]:
    bodies = 100_000
    job = on_one_worker(chain_model(bodies, CUBIC, columns='"energy.total", "b10.u"'))._replace(every=20)
    peer = compiled("patterns", bodies, variant="CUBIC")
    yield race("energy.total every 20 steps, which C leaves out", bodies, job, peer, TARGET)
    shaken = chain_model(BODIES, YIELDING, 'ground.acceleration = "3*sin(3*t)"', "0", '"energy.dissipated"')
    job, peer = on_one_worker(shaken, YIELDING_STEP), compiled("yielding", BODIES, variant="LOSSES")
    yield race("shaken and yielding, with energy.dissipated", BODIES, job, peer, TARGET)


def expressions() -> Iterator[Figure]:
    cubic, sine, damper = (
        f'law = "expression", tension = "{tension}"' for tension in ("d + d^3", "0.1*sin(d)", "d + 0.1*rate*abs(rate)")
    )
    yield pattern("the expression d + d^3", chain_model(BODIES, cubic), "CUBIC", least=EXPRESSION_TARGET)
    yield pattern("the expression 0.1*sin(d) on each site", on_site(BODIES, sine), "SINE", least=EXPRESSION_TARGET)
    job = on_one_worker(chain_model(BODIES, damper))
    yield race("an expression that reads rate", BODIES, job, compiled("dampers", BODIES), EXPRESSION_TARGET)


def measure() -> Iterator[Figure]:
    for group in (patterns, methods, baths, energies, expressions):
        yield from group()
