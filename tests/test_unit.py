"""Runs each cmocka program among the tests, which `make check` has built."""

import subprocess

import pytest

from support import BUILD, ROOT, TIMEOUT

PROGRAMS = sorted(path.relative_to(ROOT).with_suffix("") for path in ROOT.glob("tests/*/test_*.c"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.name)
def test_unit(program, tmp_path):
    result = subprocess.run([BUILD / program], cwd=tmp_path, timeout=TIMEOUT, check=False)
    assert result.returncode == 0
