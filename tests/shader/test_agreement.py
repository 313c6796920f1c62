"""Random scripts give the same values in Python, as constants, at each vector width, and in GLSL.

Set SDFC_SEEDS to try more of them.
"""

import os

import numpy as np
import pytest
from random_scripts import PARAM, TIME, random_script
from shaders import shader_distances

FIELD = "field(p => f2(p, 1), lipschitz: 1)\n"


@pytest.mark.parametrize("seed", range(int(os.environ.get("SDFC_SEEDS", 30))))
def test_all_evaluators_agree(sdfc, seed):
    functions, reference = random_script(seed)
    points = np.random.default_rng(seed).uniform(-2, 2, (40, 3)).round(3)
    points = [point for point in points if reference.is_steady(point)]
    assert len(points) >= 4
    expected = [reference(point) for point in points]

    # With nothing live, the evaluator takes one side of each branch, as any interpreter would.
    constant = functions.replace(f"param k = {PARAM}", f"let k = {PARAM}; let time = {TIME}")
    prints = "".join(f"print(f2({point.tolist()}, 1))\n" for point in points)
    printed = sdfc.check(constant + prints + "sphere()").split()
    assert np.array(printed, float) == pytest.approx(expected, abs=1e-7)

    script = sdfc.write(functions + FIELD)
    lines = "".join("{} {} {}\n".format(*point) for point in points)
    for width in ("portable", "avx2", "avx512"):
        probed = sdfc(script, "--probe", "--time", TIME, input=lines, env={"SDFC_CPU": width})
        assert np.array(probed.stdout.split(), float) == pytest.approx(expected, abs=1e-3), width
    assert shader_distances(sdfc, script, points, time=TIME) == pytest.approx(expected, abs=1e-3)
