"""A saved detector: whole, private, and readable by every later version."""

import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fraudbook import Detector

RELEASED = Path(__file__).parent / "released" / "detector"


@pytest.fixture(scope="module")
def table():
    return pd.read_parquet(RELEASED / "payments.parquet")


@pytest.fixture(scope="module")
def detector(table):
    return Detector(delay_days=np.int64(5), trusted=["km"]).fit(table.drop(columns="score"))


@pytest.fixture
def path(detector, tmp_path):
    detector.save(tmp_path / "saved")
    return tmp_path / "saved"


def test_format_1_gives_the_scores_that_it_gave_when_it_was_saved(table):
    detector, payments = Detector.load(RELEASED / "format-1.detector"), table.dropna(subset="score")
    scores = detector.score_payments(payments, table.drop(payments.index))
    assert len(payments) > 100 and detector.delay_days == 5
    np.testing.assert_allclose(scores, payments["score"], rtol=1e-5)


def test_a_loaded_detector_is_the_same_detector(detector, path, table):
    loaded = Detector.load(str(path))
    assert loaded.get_params() == detector.get_params() | {"trusted": ("km",)}
    assert loaded.columns_.equals(detector.columns_)
    for method in ("score_payments", "explain", "reasons"):
        first, second = (getattr(d, method)(table[-50:], table[:-50]) for d in (detector, loaded))
        assert first.equals(second)


def test_a_detector_that_was_given_a_generator_can_be_saved(table, path):
    Detector(random_state=np.random.RandomState(0)).fit(table[:1500]).save(path)
    assert Detector.load(path).random_state is None


def test_the_file_is_plain_json_with_no_identifier(path, table):
    text = gzip.decompress(path.read_bytes()).decode()
    assert json.loads(text)["format"] == 1
    names = pd.unique(table[["card", "terminal", "device"]].stack().dropna())
    assert not [name for name in names if name in text]
    columns = json.loads(text)["recipe"]["columns"]
    assert not [c for c in columns if c["name"] in ("terminal", "device") and c["levels"]]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: content[: len(content) // 2],
        lambda content: content[:-1],
        lambda content: content[:900] + bytes([content[900] ^ 1]) + content[901:],
        lambda content: b"",
        lambda content: pickle.dumps({"format": 1}),
        lambda content: gzip.compress(b'{"kind": "fraudbook detector", "format": 1}'),
    ],
)
def test_a_damaged_file_is_named(path, spoil):
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ValueError, match="saved is cut short or damaged"):
        Detector.load(path)


def test_a_newer_format_and_a_missing_file_are_named(path):
    path.write_bytes(gzip.compress(b'{"kind": "fraudbook detector", "format": 2}'))
    with pytest.raises(ValueError, match=r"format 2.*Install a newer Fraudbook"):
        Detector.load(path)
    with pytest.raises(ValueError, match="no file at"):
        Detector.load(path.with_name("other"))


def test_a_failed_save_leaves_the_earlier_file(detector, path, monkeypatch):
    before, write = path.read_bytes(), Path.write_bytes

    def fill_the_disk(self, content):
        write(self, content[:100])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space left"):
        detector.save(path)
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == before


def test_saving_replaces_a_detector_and_nothing_else(detector, path):
    detector.save(path)
    path.write_text("time,card\n")
    with pytest.raises(ValueError, match="is not a detector"):
        detector.save(path)
    assert path.read_text() == "time,card\n"
