"""A shader's distance function, with only its types and loop heads respelled, gives the same values."""

import re

import numpy as np
import pytest
from shaders import evaluate
from support import ROOT

GLSL = (ROOT / "tests/script/ports.glsl").read_text("utf-8")
TYPE = r"\b(?:float|int|vec\d|mat\d) "
TIME = 0.7


def ported(glsl):
    text = re.sub(
        r"for \(int (\w) = (\S+); \1 < (\S+); \1\+\+\)", r"for (\1 in range(\2, \3))", glsl
    )
    text = re.sub(
        r"for \(int (\w) = (\S+); \1 <= (\S+); \1\+\+\)", r"for (\1 in range(\2, \3 + 1))", text
    )
    text = re.sub(TYPE + r"(\w+)\(", r"fn \1(", text)
    text = re.sub(TYPE + r"(\w+) =", r"var \1 =", text)
    return re.sub(TYPE, "", text).replace("iTime", "time")


@pytest.mark.parametrize("name", re.findall(r"float (map_\w+)", GLSL))
def test_port(sdfc, name):
    points = np.random.default_rng(1).uniform(-2, 2, (200, 3)).astype(np.float32)
    original = evaluate(f"float iTime = {TIME};\n{GLSL}", f"vec4({name}(p))", points)[:, 0]
    script = ported(GLSL) + f"field({name}, lipschitz: 1)"
    assert sdfc.probe(script, points, "--time", TIME) == pytest.approx(original, abs=1e-3)
