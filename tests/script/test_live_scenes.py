"""A random script gives the same scene whether its conditions are live, on a param, or constant.

With nothing live the evaluator takes one side of each branch, so that run is the reference for the
forks, exits and yields of the others. Set SDFC_SEEDS to try more scripts.
"""

import os
import random

import numpy as np
import pytest


class Writer:
    """Writes statements that yield shapes and assign variables, under conditions on `t`."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name_count = 0

    def pick(self, *forms):
        return self.random.choice(forms)

    def condition(self):
        edge = self.random.randrange(4) + 0.25
        return self.pick(f"t < {edge}", f"t + n > {edge}", f"t > 1.25 && n < {edge}", "n > 1.5")

    def shape(self):
        ball = f"sphere(0.5 + n / 9).translate([n, {self.random.uniform(-2, 2):.2f}, row[3]])"
        return self.pick(ball, ball, f"({self.condition()} ? {ball} : kept)", f"[{ball}, kept]")

    def body(self, depth, exits):
        lines = [self.statement(depth, exits) for _ in range(self.random.randint(1, 3))]
        return "{\n" + "\n".join(lines) + "\n}"

    def loop(self, depth):
        self.name_count += 1
        i, body = f"i{self.name_count}", self.body(depth - 1, ["break", "continue"])
        return self.pick(
            f"for ({i} in range(3)) {{ n += {i} / 4; if (true) {body} }}",
            f"for ({i} in [1, 2], j in range({i})) {body}",
            f"var {i} = 0; while ({i} < 2) {{ {i} += 1; if (true) {body} }}",
        )

    def statement(self, depth, exits):
        kind = self.random.randrange(9 if depth else 5)
        if kind < 2:
            return self.shape()
        if kind < 4:
            return self.pick("n += 0.5", "row[3] = n / 3", "kept = box(0.4).translate(y: n)")
        if kind == 4:
            return f"if ({self.condition()}) {{ {self.pick('n *= 0.5', *exits)} }}"
        if kind < 7:
            otherwise = self.pick("", f" else {self.body(depth - 1, exits)}")
            return f"if ({self.condition()}) {self.body(depth - 1, exits)}{otherwise}"
        if kind == 7:
            return self.loop(depth)
        return f"union {self.body(depth - 1, [])}.translate(z: 0.3)"

    def script(self):
        statements = "\n".join(self.statement(3, []) for _ in range(4))
        return f"""
            var n = 0; var row = range(40) / 9; var kept = torus(0.5, 0.1)
            union(blend: 0.3) {{ {statements}; kept }}"""


@pytest.mark.parametrize("seed", range(int(os.environ.get("SDFC_SEEDS", 20))))
def test_live_conditions_choose_what_constant_ones_do(sdfc, seed):
    script = Writer(seed).script()
    points = np.random.default_rng(seed).uniform(-2, 3, (60, 3))
    for t in 0.1, 1.6, 3.1:
        expected = pytest.approx(sdfc.probe(f"let t = {t}{script}", points), abs=1e-4)
        assert sdfc.probe(f"let t = time{script}", points, "--time", t) == expected
        assert sdfc.probe(f"param t = {t}{script}", points) == expected
