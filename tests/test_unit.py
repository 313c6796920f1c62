"""Runs each cmocka program among the tests, which `make check` has built."""

import subprocess

import pytest

from support import BUILD, EMULATOR, ROOT, TIMEOUT

PROGRAMS = sorted(path.relative_to(ROOT).with_suffix("") for path in ROOT.glob("tests/*/test_*.c"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_unit(program, tmp_path):
    command = [*EMULATOR, BUILD / program]
    result = subprocess.run(command, cwd=tmp_path, timeout=TIMEOUT, check=False)
    assert result.returncode == 0
