"""./bootstrap, in a copy of the tree that is already built, with stand-ins for the system's tools."""

import shutil
import subprocess

import pytest

from support import PROGRAM, ROOT, TIMEOUT, load_picture


@pytest.fixture
def bootstrap(tmp_path):
    root, tools = tmp_path / "a checkout", tmp_path / "tools"
    (root / "build").mkdir(parents=True)
    tools.mkdir()
    shutil.copy(ROOT / "bootstrap", root)
    (root / "examples").symlink_to(ROOT / "examples")
    (root / "build/sdfc").symlink_to(PROGRAM)
    for name in ["dirname", "env", "getconf", "grep", "mkdir"]:
        (tools / name).symlink_to(shutil.which(name))

    def stand_in(path, body):
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    stand_in(root / "configure", "")
    stand_in(tools / "make", "echo making")
    stand_in(tools / "id", "echo 1000")
    stand_in(tools / "sudo", 'echo "sudo $1" >&2; "$@"')
    stand_in(tools / "dpkg-query", 'case $4 in flex | povray) exit 1 ;; esac; echo "ok installed"')

    def run(*arguments, has_apt=False):
        if has_apt:
            stand_in(tools / "apt-get", 'echo "apt-get $*"')
        return subprocess.run(
            [root / "bootstrap", *arguments],
            cwd=tmp_path,
            env={"PATH": str(tools)},
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=True,
        )

    return run


@pytest.mark.parametrize("verb, packages", [("build", "flex"), ("test", "flex povray")])
def test_only_what_is_missing_and_needed_is_installed(bootstrap, verb, packages):
    said = bootstrap(verb, has_apt=True).stderr
    assert "sudo" in said and f"install -y --no-install-recommends {packages}\n" in said


def test_without_apt_the_packages_are_named(bootstrap):
    assert "Debian packages: flex\n" in bootstrap("build").stderr


def test_with_no_display_the_example_goes_to_a_picture(bootstrap, tmp_path):
    assert "no display" in bootstrap("run", "--size", "32x18").stderr
    assert load_picture(tmp_path / "a checkout/build/preview.png").std() > 10


def test_arguments_and_standard_output_are_the_programs(bootstrap, sdfc):
    sdfc.write("sphere(1)")
    shader = bootstrap("run", "scene.sdf", "-o", "-", "--format", "glsl").stdout
    assert shader.startswith("#version")
