"""The download, against a server on loopback that holds a small stand-in file."""

import errno
import gzip
import hashlib
import io
import os
import socket
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pooch
import pytest

from fraudbook import load_ulb, ulb
from fraudbook.cli import health, main
from tools.chapters import ROOT

CONTENT = b'"Time","V1","Amount","Class"\n0,-0.00898309914322813,149.62,"0"\n1e+05,0.5,0,"1"\n'
ROWS = [[0, -0.00898309914322813, 149.62, 0], [100_000, 0.5, 0, 1]]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/together":
            self.server.both_arrived.wait(timeout=10)
        first_try = self.server.requests.count(self.path) == 1
        refusals = {
            "/missing": 404,
            "/busy-once": 503 if first_try else 200,
            "/choosy": 200 if self.headers["User-Agent"] == "fraudbook" else 403,
        }
        self.send_response(refusals.get(self.path, 200))
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        bodies = {"/corrupt": CONTENT.replace(b"149", b"941"), "/cut": CONTENT[:20]}
        if first_try:
            bodies["/cut-once"] = CONTENT[:20]
        self.wfile.write(bodies.get(self.path, CONTENT))

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FRAUDBOOK_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(ulb, "SHA256", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setattr(ulb, "ROWS", len(ROWS))
    monkeypatch.setattr(ulb, "COLUMNS", ["Time", "V1", "Amount", "Class"])
    return tmp_path / "cache"


@pytest.fixture
def original(tmp_path):
    (tmp_path / "creditcard.csv").write_bytes(CONTENT)
    return tmp_path / "creditcard.csv"


@pytest.fixture
def serve(monkeypatch):
    """Return a function that points the download at some paths, and gives the request log."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.both_arrived = [], threading.Barrier(2)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def point_at(*paths):
            urls = [f"http://127.0.0.1:{server.server_port}/{path}" for path in paths]
            monkeypatch.setattr(ulb, "URLS", urls)
            return server.requests

        yield point_at
        server.shutdown()


def test_one_download_serves_every_later_load(serve, cache):
    requests = serve("good")
    assert load_ulb().to_numpy().tolist() == load_ulb().to_numpy().tolist() == ROWS
    assert requests == ["/good"]
    assert [file.name for file in cache.iterdir()] == ["creditcard.parquet"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [("corrupt", "corrupt"), ("cut", "no connection"), ("missing", "refused, with status 404")],
)
def test_a_bad_download_leaves_nothing_and_the_mirror_is_tried(serve, cache, path, cause):
    serve(path)
    with pytest.raises(ConnectionError, match=cause):
        load_ulb()
    assert not list(cache.iterdir())
    serve(path, "good")
    assert len(load_ulb()) == 2


@pytest.mark.parametrize("path", ["busy-once", "cut-once"])
def test_a_passing_failure_is_tried_again(serve, path):
    requests = serve(path)
    assert load_ulb().to_numpy().tolist() == ROWS
    assert len(requests) == 2


def test_the_download_gives_its_own_name(serve):
    serve("choosy")
    assert len(load_ulb()) == 2


@pytest.mark.parametrize("address", ["creditcard.csv", "htp://127.0.0.1/a.csv", "http://"])
def test_a_bad_address_is_named(monkeypatch, capsys, address):
    monkeypatch.setenv("FRAUDBOOK_ULB_URL", address)
    assert main(["data"]) == 1
    assert f"{address!r} is no web address. Check FRAUDBOOK_ULB_URL" in capsys.readouterr().err


def test_a_full_disk_is_named_and_not_blamed_on_the_network(serve, cache, monkeypatch, capsys):
    def fill_disk(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    requests = serve("good")
    monkeypatch.setattr(Path, "write_bytes", fill_disk)
    assert main(["data"]) == 1
    said = capsys.readouterr().err
    assert "No space left" in said and str(cache) in said and "FRAUDBOOK_DATA" in said
    assert requests == ["/good"] and not list(cache.iterdir())


def test_a_mirror_of_ones_own_replaces_the_addresses(serve, monkeypatch):
    requests = serve("missing")
    monkeypatch.setenv("FRAUDBOOK_ULB_URL", ulb.URLS[0].replace("missing", "room"))
    assert len(load_ulb()) == 2
    assert requests == ["/room"]


def test_an_interrupted_download_leaves_nothing(serve, cache, monkeypatch):
    def half(self, url, file, pup):
        file.write(CONTENT[:20])
        raise KeyboardInterrupt

    serve("good")
    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", half)
    assert main(["data"]) == 130
    assert not list(cache.iterdir())


def test_two_downloads_at_once_leave_one_good_file(serve, cache):
    serve("together")
    with ThreadPoolExecutor() as pool:
        loads = [pool.submit(load_ulb) for _ in range(2)]
    assert [load.result().to_numpy().tolist() for load in loads] == [ROWS, ROWS]
    assert len(list(cache.iterdir())) == 1


def test_an_attempt_survives_another_that_finishes_first(original, cache, monkeypatch):
    def overtaken(draft, target):
        monkeypatch.setattr(Path, "replace", replace)
        ulb.store_ulb(original)
        assert not draft.exists()
        return replace(draft, target)

    replace = Path.replace
    monkeypatch.setattr(Path, "replace", overtaken)
    ulb.store_ulb(original)
    assert list(cache.iterdir()) == [ulb.ulb_path()] and len(load_ulb()) == 2


@pytest.mark.parametrize("has_copy", [False, True])
def test_what_a_killed_attempt_left_is_removed(serve, original, cache, has_copy):
    serve("good")
    if has_copy:
        ulb.store_ulb(original)
    program = f"""
import os, pathlib
from fraudbook import ulb
ulb.SHA256, pathlib.Path.replace = {ulb.SHA256!r}, lambda *paths: os._exit(9)
ulb.store_ulb({str(original)!r})
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 9
    assert len(list(cache.iterdir())) == 1 + has_copy
    (cache / "partial-k3x_9q0z").mkdir()  # as version 0.1.0 left it
    (cache / "partial-k3x_9q0z" / "creditcard.csv").write_bytes(CONTENT[:20])
    assert main(["data"]) == 0
    assert list(cache.iterdir()) == [ulb.ulb_path()]


def test_a_users_own_folder_is_no_leftover(original, cache):
    notes = cache / "partial-findings" / "notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_bytes(b"mine")
    ulb.store_ulb(original)
    assert notes.read_bytes() == b"mine"


def test_no_network_gets_one_short_message(monkeypatch, capsys):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(ulb, "URLS", [f"http://127.0.0.1:{deaf.getsockname()[1]}/"])
        assert main(["data"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "no connection" in line and line.endswith("fraudbook data --from FILE")


@pytest.mark.parametrize("name", ["creditcard.csv", "creditcard.csv.gz", "archive (1).ZIP"])
def test_a_local_file_is_taken_in(tmp_path, name):
    file = tmp_path / name
    if file.suffix == ".ZIP":
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("creditcard.csv", CONTENT)
    else:
        file.write_bytes(gzip.compress(CONTENT) if file.suffix == ".gz" else CONTENT)
    assert main(["data", "--from", str(file)]) == 0
    assert load_ulb().to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CONTENT.replace(b"\n", b"\r\n"), "SHA-256 differs"),
        ("a.gz", gzip.compress(CONTENT, mtime=0)[:-9], "not a whole .gz archive"),
        ("a.zip", CONTENT, "not a whole .zip archive"),
        ("a.csv", None, "There is no file"),
    ],
    ids=["saved again", "cut short", "not a zip", "absent"],
)
def test_a_wrong_file_is_refused_and_the_good_copy_stays(
    serve, tmp_path, capsys, name, content, message
):
    serve("good")
    load_ulb()
    if content:
        (tmp_path / name).write_bytes(content)
    assert main(["data", "--from", str(tmp_path / name)]) == 1
    assert message in capsys.readouterr().err
    assert len(load_ulb()) == 2


@pytest.mark.parametrize(
    ("spoil", "damage"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:100]), "cut short"),
        (lambda path: path.write_bytes(b""), "cut short"),
        (lambda path: pd.read_parquet(path).head(1).to_parquet(path), "has 1 rows, not 2"),
        (lambda path: pd.read_parquet(path).iloc[:, 1:].to_parquet(path), "columns differ"),
    ],
    ids=["cut", "empty", "few rows", "a column short"],
)
def test_a_damaged_copy_is_named_and_then_replaced(serve, monkeypatch, capsys, spoil, damage):
    monkeypatch.setattr(health, "check_machine", lambda: True)
    serve("good")
    spoil(ulb.store_ulb())
    with pytest.raises(ValueError, match=rf"is damaged: .*{damage}.*fraudbook data"):
        load_ulb()
    assert main(["check"]) == 1
    said = capsys.readouterr()
    assert damage in said.err and "Ready" not in said.out
    assert main(["data"]) == 0
    assert damage in capsys.readouterr().out
    assert main(["check"]) == 0 and len(load_ulb()) == 2


def test_a_copy_stored_by_version_0_1_0_is_used_as_it_is(serve, cache):
    requests, copy = serve("good"), cache / "creditcard.parquet"
    cache.mkdir()
    # These are that version's own steps. They must not follow a change to `store_ulb`.
    frame = pd.read_csv(io.BytesIO(CONTENT), dtype={"Time": float})
    frame.to_parquet(copy, write_page_checksum=True)
    before = copy.read_bytes()
    assert main(["data"]) == 0
    pd.testing.assert_frame_equal(load_ulb(), frame)
    assert copy.read_bytes() == before and not requests


def test_the_workflows_cache_key_follows_the_file_that_defines_the_copy():
    source = Path(*ulb.store_ulb.__module__.split(".")).with_suffix(".py").as_posix()
    workflow = (ROOT / ".github" / "workflows" / "book.yml").read_text(encoding="utf-8")
    assert f"hashFiles('{source}')" in workflow
