"""Runs each cmocka program in tests/unit, which `make check` has built."""

import subprocess

import pytest

from support import BUILD, ROOT, TIMEOUT


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("tests/unit/test_*.c")))
def test_unit(name, tmp_path):
    program = BUILD / "tests/unit" / name
    assert subprocess.run([program], cwd=tmp_path, timeout=TIMEOUT, check=False).returncode == 0
