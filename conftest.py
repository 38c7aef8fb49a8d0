"""Rules for every test: no download, no leftover figures, and in CI no skips."""

import matplotlib
import matplotlib.pyplot as plt
import pytest

from fraudbook import ulb

pytest_plugins = ["tools.output_check"]
# A chapter's script is the source of its notebook, not a module to import.
# What earlier versions wrote is input for tests, not a test.
collect_ignore_glob = ["notebooks/*.py", "tests/released/*"]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_configure():
    matplotlib.use("agg")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, and --no-skips forbids that.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def offline_and_tidy(monkeypatch):
    monkeypatch.setattr(ulb, "URLS", ())
    monkeypatch.setattr(ulb, "PAUSES", [0] * len(ulb.PAUSES))
    monkeypatch.delenv("FRAUDBOOK_ULB_URL", raising=False)
    yield
    plt.close("all")
