"""Fixtures that every test may use, and the count that ends a run."""

import pytest

from support import Sdfc


@pytest.fixture
def sdfc(tmp_path):
    """The built program, at work in an empty folder."""
    return Sdfc(tmp_path)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    count = {outcome: len(reports) for outcome, reports in reporter.stats.items()}
    failed = count.get("failed", 0) + count.get("error", 0)
    reporter.write_line(f"{count.get('passed', 0)} passed, {failed} failed")
