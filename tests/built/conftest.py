import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from tests.built.pages import SITE, WIDE

FLAGS = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--no-first-run", "--enable-unsafe-swiftshader"),
]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def address():
    assert SITE.exists(), "Run `make book` first."
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{SITE.name}"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def page(browser, address):
    """A page that fails its test on an outside request, a missing file or a script error."""
    context = browser.new_context(viewport=WIDE)
    page, faults = context.new_page(), []
    outside = re.compile(f"^(?!{re.escape(address)}/|file:|data:|blob:)")
    context.route(outside, lambda route: (faults.append(route.request.url), route.abort()))
    page.on("response", lambda reply: reply.status < 400 or faults.append(reply.url))
    page.on("pageerror", lambda error: "THEBE_JS_URL" in error.message or faults.append(error))
    yield page
    context.close()
    assert not faults
