"""Both back ends against other renderers: POV-Ray's exact solids, or a plain shader."""

import sys
from pathlib import Path

import pytest

from support import ROOT

sys.path.insert(0, str(ROOT / "tests/bench"))
import runners
from crowds import write_crowd

SIZE = (640, 360)


@pytest.mark.parametrize("name", ["trio", "blend-12", "crowd-100", "gyroid", "sponge", "glass"])
def test_pictures_match_the_peer(name: str) -> None:
    script = runners.SCENES / f"{name}.sdf"
    if script.with_suffix(".pov").exists():
        peer = runners.draw_povray(script.with_suffix(".pov"), SIZE)
    else:
        peer = runners.draw_shader(script.with_suffix(".frag"), SIZE)
    allowed = runners.allowed_share(name)
    assert allowed is not None
    for ours in runners.draw_sdfc(script, SIZE), runners.draw_export(script, SIZE):
        assert runners.share_off(ours.picture, peer.picture) <= allowed


def test_shapes_a_few_pixels_across_match_the_peer(tmp_path: Path) -> None:
    script, size = write_crowd(tmp_path, 6000), (1280, 720)
    peer = runners.draw_povray(script.with_suffix(".pov"), size)
    assert runners.share_off(runners.draw_sdfc(script, size).picture, peer.picture) <= 0.006
