"""./bootstrap, in a built copy of the tree with stand-ins for the system's tools; and configure."""

import os
import re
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


def packages_that_configure_names(folder, *flags, **environment):
    result = subprocess.run(
        [ROOT / "configure", "-q", *flags],
        cwd=folder,
        env={"PATH": os.environ["PATH"], **environment},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        check=False,
    )
    assert result.returncode == 1
    return re.search(r"install th\w+ Debian packages?:? (.*)", result.stderr)[1].split()


@pytest.fixture
def unconfigured():
    if (ROOT / "config.status").exists():
        pytest.skip("a tree that is configured in place cannot be configured elsewhere")


def test_configure_names_the_libraries_that_bootstrap_installs(tmp_path, unconfigured):
    installed = re.search(r"build_packages='(.*?)'", (ROOT / "bootstrap").read_text(), re.S)[1]
    tools = {"autoconf", "automake", "bison", "flex", "gcc", "libc6-dev", "make", "pkgconf"}
    named = packages_that_configure_names(tmp_path, "--with-fonts=.", PKG_CONFIG_LIBDIR=".")
    assert set(named) == set(installed.split()) - tools


@pytest.mark.parametrize(
    "programs, package",
    [("make", "make"), ("cc$|clang", "gcc"), ("pkg-?conf", "pkgconf"), ("bison", "bison")],
)
def test_configure_names_a_missing_tool(tmp_path, unconfigured, programs, package):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in os.listdir("/usr/bin"):
        if not re.search(programs, name):
            (tools / name).symlink_to(f"/usr/bin/{name}")
    assert package in packages_that_configure_names(tmp_path, PATH=str(tools))
