"""What a project of many files needs: dependencies for make, and a reference of its own."""

import os
import subprocess

import pytest
from PIL import Image

from support import PROGRAM


def is_stale(sdfc, target):
    return subprocess.run(["make", "-q", target], cwd=sdfc.folder, check=False).returncode == 1


@pytest.mark.parametrize("name", ["part.sdf", "a b#$c: 5%=é[1].sdf"])
def test_make_follows_every_file_that_was_read(sdfc, name):
    sdfc.write(
        f"%.png: %.sdf\n\t'{PROGRAM}' $< -I lib --size 8x8 -o $@ -MD\n-include *.d\n", "Makefile"
    )
    sdfc.write(f'import "{name}"\nball().matte(p => image("map.jpg", p.xy))')
    part = sdfc.write('fn ball() = sphere(read_json("r.json"))', f"lib/{name}")
    radius = sdfc.write("1", "lib/r.json")
    Image.new("RGB", (1, 1)).save(sdfc.folder / "map.jpg")
    make = ["make", "-s", "scene.png"]
    subprocess.run(make, cwd=sdfc.folder, check=True)
    built = (sdfc.folder / "scene.png").stat().st_mtime
    for path in [part, radius, sdfc.folder / "map.jpg"]:
        assert not is_stale(sdfc, "scene.png")
        os.utime(path, (built + 1, built + 1))
        assert is_stale(sdfc, "scene.png")
        os.utime(path, (built - 1, built - 1))

    part.unlink()
    sdfc.write("sphere()")
    subprocess.run(make, cwd=sdfc.folder, check=True)
    assert (sdfc.folder / "scene.png.d").read_text().split() == ["scene.png:", "\\", "scene.sdf"]


def test_the_dependency_file_can_be_named_and_lists_each_frame(sdfc):
    sdfc(
        sdfc.write("sphere()").name,
        "-MF",
        "all.d",
        "-o",
        "f%d.png",
        "--frames",
        "1-2",
        "--size",
        "8x8",
    )
    rule = (sdfc.folder / "all.d").read_text().replace("\\\n", "")
    assert rule.split() == ["f1.png", "f2.png:", "scene.sdf"]
    assert "made from it" in sdfc("scene.sdf", "-o", "a.frag", "-MF", "scene.sdf", status=1).stderr
    assert (
        "needs a file" in sdfc("scene.sdf", "-o", "-", "--format", "glsl", "-MD", status=2).stderr
    )


def test_doc_shows_a_scripts_own_comments(sdfc):
    library = (
        "/// A bolt.\n///\n/// It is metric.\n///\n///     bolt(3)\nfn bolt(d) = 1\nfn _inner() = 1"
    )
    sdfc.write(library.replace("\n", "\r\n"), "lib/hw.sdf")
    sdfc.write(
        'import "hw.sdf" as hw\n/// How \x1b[2Jwide.\nparam size = 1 in [0, 2]\nerror("not run")'
    )
    whole = sdfc("--doc", "scene.sdf", "-I", "lib").stdout
    assert "param size = 1 in [0, 2]\n\n    How \ufffd[2Jwide." in whole and "_inner" not in whole
    bolt = sdfc("scene.sdf", "-I", "lib", "--doc", "hw.bolt").stdout
    assert (
        bolt == "hw.bolt(d)\n\n    A bolt.\n\n    It is metric.\n\n    Example:\n        bolt(3)\n"
    )
    assert bolt in whole
    assert sdfc("--doc", "lib/hw.sdf", "metric").stdout.startswith("bolt ")
    assert "cannot read 'none.sdf'" in sdfc("--doc", "none.sdf", status=1).stderr
