"""Many lights share their shadow rays. Light adds up, so a few lights at a time give the answer."""

import numpy as np
import pytest

from support import share_off, to_linear

SCENE = """
render(tonemap: "none"); camera([0, 6, 5], [0, 0, 0]); ambient(0); background(0)
plane().matte(0.8); %s
for (i in %s) {
  lamp([3 * cos(i), 3, 3 * sin(i)], color: hsv(i / 12, 0.7, 1), intensity: 0.5 + i / 6, radius: 0)
}
"""


@pytest.mark.parametrize("shape, noise", [("", 0.003), ("sphere(0.7).translate(y: 1)", 0.008)])
def test_they_give_the_sum_of_their_light(sdfc, shape, noise):
    together, *apart = (
        to_linear(sdfc.render(SCENE % (shape, list(lights)), "--samples", 16, size="96x64"))
        for lights in (range(12), range(6), range(6, 12))
    )
    error = together - sum(apart)
    assert together.mean() > 0.1 and abs(error.mean()) < 0.001
    assert np.sqrt((error**2).mean()) < noise


def test_the_shader_chooses_the_same_lights(sdfc):
    script = SCENE % ("sphere(0.7).translate(y: 1)", list(range(12)))
    cpu, gl = (sdfc.render(script, "--backend", name, size="96x64") for name in ("cpu", "gl"))
    assert share_off(cpu, gl) < 0.01
