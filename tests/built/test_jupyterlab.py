"""A reader's copies, in the JupyterLab that `fraudbook lab` starts on loopback."""

import json
import os
import re
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from tests.built.pages import WIDE
from tools.chapters import SCRIPTS

pytestmark = pytest.mark.browser

SETTINGS = {
    "ServerApp": {"allow_root": True, "ip": "127.0.0.1", "port": 0},
    "LabApp": {
        "open_browser": False,
        "expose_app_in_browser": True,
        # Nothing may ask the network.
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    },
}
USER_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that every cell can be found
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    (home / "jupyter_server_config.json").write_text(json.dumps(SETTINGS), encoding="utf-8")
    for name, settings in USER_SETTINGS.items():
        path = home / "lab" / "user-settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings), encoding="utf-8")
    folders = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"], home)
    command = [sys.executable, "-c", "from fraudbook.cli import main; main(['lab'])"]
    with subprocess.Popen(command, cwd=home, env={**os.environ, **folders}) as process:
        while not list(home.glob("jpserver-*-open.html")):
            assert process.poll() is None
            time.sleep(0.2)
        yield json.loads(next(home.glob("jpserver-*.json")).read_text(encoding="utf-8"))
        process.terminate()


@pytest.fixture
def lab(browser, server):
    context = browser.new_context(viewport=WIDE)
    context.route(re.compile(f"^(?!{server['url']}|data:|blob:)"), lambda route: route.abort())
    page = context.new_page()
    page.goto(f"{server['url']}?token={server['token']}")
    expect(page.get_by_role("heading", name="Chapters")).to_be_visible(timeout=60_000)
    yield page
    for command in ("docmanager:save-all", "application:close-all", "kernelmenu:shutdownAll"):
        page.evaluate("command => void jupyterapp.commands.execute(command)", command)
    context.close()


def follow(lab, link, heading):
    lab.get_by_role("link", name=link, exact=True).first.click()
    expect(lab.get_by_role("heading", name=heading, level=1)).to_be_visible(timeout=30_000)
    return lab.locator(".jp-Notebook:visible")


def run_all(lab):
    lab.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
    assert lab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")


def test_each_chapter_is_listed_once_and_the_pages_open_rendered(lab):
    assert lab.locator(".jp-Notebook:visible ol a").count() == len(SCRIPTS)
    lab.locator(".jp-DirListing-item", has_text="chapters").dblclick()
    names = lab.locator(".jp-DirListing-itemText")
    expect(names).to_have_text([f"{script.stem}.ipynb" for script in SCRIPTS])
    for link, heading, words in [
        ("Glossary and notation", "Glossary", "Label delay."),
        ("Pitfalls", "Pitfalls", "Judging by accuracy."),
        ("Part I", "Self-test for Part I", "A detector is 99.2% accurate."),
    ]:
        lab.get_by_role("tab", name="start.ipynb").click()
        text = follow(lab, link, heading).inner_text()
        assert words in text and "{{" not in text and "**" not in text
    answer = lab.locator("details p", has_text="You cannot tell.")
    expect(answer).to_be_hidden()
    lab.locator("summary:visible").first.click()
    expect(answer).to_be_visible()


def test_after_run_all_no_solution_or_claim_shows_and_the_slider_moves(lab):
    notebook = follow(lab, "Thresholds and money", "Thresholds and money")
    run_all(lab)
    text = notebook.inner_text()
    assert "Not solved yet" in text and "Error" not in text
    assert "fb.claim" not in text and "dear_queue" not in text and "no longer holds" not in text
    notebook.locator("summary").first.click()
    assert "dear_queue" in notebook.inner_text()
    money = notebook.locator(".money-saved")
    before = money.inner_text()
    notebook.locator(".threshold-slider").fill("5")
    expect(money).not_to_have_text(before)


def test_after_run_all_choosing_a_model_keeps_the_plot(lab):
    plot = follow(lab, "Model surfaces", "Model surfaces").locator(".js-plotly-plot")
    run_all(lab)
    plot.locator(".updatemenu-header").click()
    plot.locator(".updatemenu-dropdown-button", has_text="forest").click()
    expect(plot.locator(".updatemenu-header")).to_contain_text("forest")
    assert plot.bounding_box()["height"] > 300
