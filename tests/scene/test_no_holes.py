"""Random scenes are drawn where their sign changes, and nowhere else.

SDFC_SCENES=2000 runs that many on the CPU, and a tenth as many in the shader.
"""

import os
import random
import re
import subprocess
from dataclasses import replace

import pytest
from random_scenes import RandomScene, random_scene
from sign_changes import Judge, View, read_depths
from support import PROGRAM, Sdfc

SEEDS = range(100, 100 + int(os.environ.get("SDFC_SCENES", 24)))

# What the library rightly says of some scenes, such as one that bends an endless shape.
REFUSALS = re.compile("with an end|no end on|past the centre|once around|cannot depend on time")


def is_usable(sdfc: Sdfc, scene: RandomScene) -> bool:
    """The eye must be outside, since a sharp union's members have faces within each other."""
    command = [PROGRAM, sdfc.write(str(scene)), "--probe", "--time", str(scene.time)]
    eye = " ".join(str(scene.scale * x) for x in scene.eye)
    result = subprocess.run(command, input=eye, capture_output=True, text=True, check=False)
    assert result.returncode == 0 or REFUSALS.search(result.stderr), f"{scene}{result.stderr}"
    return result.returncode == 0 and float(result.stdout) > 0


def check_scene(sdfc: Sdfc, seed: int, backend: str) -> None:
    rng = random.Random(seed)
    scene = random_scene(rng)
    while not is_usable(sdfc, scene):
        scene = random_scene(rng)
    small = View(tuple(scene.scale * x for x in scene.eye), 8 * scene.scale)
    script = sdfc.write(f"{small}{scene}")
    # A few pixels say little of a share as small as 0.3%, so a larger picture has the last word.
    for view in small, replace(small, width=160, height=120):
        judge = Judge(sdfc, script, view, ("--time", str(scene.time)))
        sdfc(script, *view.options, *judge.options, "--backend", backend, "-j", 1, "-o", "d.png")
        verdict = judge.verdict(read_depths(sdfc.folder / "d.png"))
        if verdict.is_right:
            return
    pytest.fail(f"{verdict} at time {scene.time} of\n{small}{scene}")


@pytest.mark.parametrize("seed", SEEDS)
def test_cpu(sdfc: Sdfc, seed: int) -> None:
    check_scene(sdfc, seed, "cpu")


@pytest.mark.parametrize("seed", SEEDS[::10])
def test_shader(sdfc: Sdfc, seed: int) -> None:
    check_scene(sdfc, seed, "gl")


@pytest.mark.parametrize(
    "drawn, holes, false_hits",
    [("sphere(0.98)", True, False), ("sphere(1.02)", False, True), ("sphere(1)", False, False)],
)
def test_the_judge_sees_a_wrong_picture(
    sdfc: Sdfc, drawn: str, holes: bool, false_hits: bool
) -> None:
    view = View((2, 3, 4), 8)
    sdfc(sdfc.write(f"{view}{drawn}", "drawn.sdf"), *view.options, "-o", "d.png")
    judge = Judge(sdfc, sdfc.write(f"{view}sphere(1)"), view)
    verdict = judge.verdict(read_depths(sdfc.folder / "d.png"))
    assert (verdict.holes > 0, verdict.false_hits > 0) == (holes, false_hits)
