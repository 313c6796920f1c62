"""The man pages, as they are installed."""

import re
import subprocess

import pytest
from support import ROOT


@pytest.mark.parametrize("page", sorted(ROOT.glob("man/*.[17]")), ids=lambda page: page.name)
def test_a_page_is_clean(page):
    lint = subprocess.run(["mandoc", "-Tlint", page], capture_output=True, text=True, check=False)
    # Before they are installed, the pages cannot find one another.
    assert [line for line in lint.stdout.splitlines() if "manual not found" not in line] == []
    for name, section in re.findall(r"^\.Xr (sdfc\S*) (\d)", page.read_text("utf-8"), re.M):
        assert (ROOT / f"man/{name}.{section}").exists()
