"""Every script that the docs, the man pages and the gallery of a release showed still runs.

Each release has a file here, in which a line of `==== name` starts a script. They are never edited.
"""

import re
import shutil

import pytest

from support import ROOT

RELEASES = sorted((ROOT / "tests/released").glob("*.txt"))


def scripts_of(release):
    parts = re.split(r"(?m)^==== (.*)\n", release.read_text("utf-8"))
    return dict(zip(parts[1::2], parts[2::2]))


@pytest.fixture(autouse=True)
def pictures(sdfc):
    for name in ("sky.jpg", "matcap.png"):
        shutil.copy(ROOT / "examples" / name, sdfc.folder)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_each_script_runs_with_no_warning(sdfc, release):
    paths = [sdfc.write(text, f"{name}.sdf") for name, text in scripts_of(release).items()]
    assert len(paths) > 250
    assert "warning:" not in sdfc("--check", *paths).stderr


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_the_tutorial_and_the_manual_still_draw(sdfc, release):
    scripts = scripts_of(release).items()
    for script in (text for name, text in scripts if name.startswith(("tutorial", "language"))):
        assert sdfc.render(script, "--samples", 1, size="32x18").std() > 5
