"""The capstone: what the learners get, and how their files are graded."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from fraudbook import simulate_bank
from fraudbook.cli import main
from fraudbook.cli.capstone import entries, task
from fraudbook.cli.capstone.entries import read_entry

SEED = 918273645
IDS = pd.Series([701, 702, 703])


@pytest.fixture(autouse=True)
def small_bank(monkeypatch):
    monkeypatch.setattr(task, "simulate_bank", lambda seed: simulate_bank(seed, n_cards=1500))


def test_the_learners_get_neither_the_seed_nor_the_answers(tmp_path):
    assert main(["capstone", "new", str(tmp_path), "--seed", str(SEED)]) == 0
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert set(files) == {"past.parquet", "fortnight.parquet", "starter.ipynb"}
    assert not any(str(SEED).encode() in content for content in files.values())
    past, fortnight = (
        pd.read_parquet(io.BytesIO(files[f"{n}.parquet"])) for n in ("past", "fortnight")
    )
    assert set(past) - set(fortnight) == {"fraud", "reported"} and "scenario" not in past
    assert fortnight["time"].dt.date.nunique() == 14
    assert past[["time", "reported"]].max().max() < fortnight["time"].min()
    final = task.simulate_bank(SEED).set_index("id").loc[past["id"]]
    late = (final["reported"] > task.TODAY).to_numpy()
    assert late.sum() > 10 and not (past["fraud"][late] == 1).any()
    assert past["fraud"].sum() == final["fraud"].sum() - late.sum() == past["reported"].count()


def test_a_folder_is_never_left_with_another_seeds_data(tmp_path, capsys):
    assert [main(["capstone", "new", str(tmp_path), *seed]) for seed in ([], [], ["--seed=1"])] == [
        0,
        0,
        1,
    ]
    assert "another capstone" in capsys.readouterr().err


def test_a_folder_is_graded_beside_the_rivals_and_a_bad_file_is_named(tmp_path, capsys):
    _, fortnight, fraud = task.split_bank(SEED)
    noisy = fraud + np.random.default_rng(0).normal(0, 0.4, len(fraud))
    folder = tmp_path / "in"
    folder.mkdir()
    for name, scores in {"perfect": fraud, "=noisy": noisy, "blind": 0.5}.items():
        entry = fortnight[["id"]].assign(score=scores).sample(frac=1, random_state=0)
        entry.to_csv(folder / f"{name}.csv", index=False)
    task.split_bank(None)[1][["id"]].assign(score=1).to_csv(folder / "other bank.csv")
    (folder / "notes.docx").write_bytes(b"PK")
    saved = tmp_path / "board.csv"
    assert main(["capstone", "grade", str(folder), f"--seed={SEED}", f"--save={saved}"]) == 0
    said = capsys.readouterr().out
    assert re.findall(r"Skipped (.+?):", said) == ["notes.docx", "other bank.csv"]
    assert "capstone with this seed" in said and re.search(r"\n 1  perfect.csv +1.000", said)
    board = pd.read_csv(saved, index_col="entry")
    assert board["AP"].is_monotonic_decreasing and len(board.filter(like="Rule", axis=0)) == 3
    assert board["against Detector"][["perfect.csv", "blind.csv"]].tolist() == ["better", "worse"]
    row = board.loc["'=noisy.csv"]  # which a spreadsheet will not run
    assert row["AP"] == pytest.approx(average_precision_score(fraud, noisy), abs=1e-4)
    alerts = fortnight[noisy.groupby(fortnight["time"].dt.date).rank(ascending=False) <= 20]
    assert row["euros"] == pytest.approx(0.8 * alerts["amount"] @ fraud[alerts.index] - 5 * 20 * 14)
    assert row["AP low"] < row["AP"] < row["AP high"]
    assert row["euros low"] < row["euros"] < row["euros high"]


@pytest.mark.parametrize(
    "content",
    [
        b"id,score\n701,0.5\n702,0.001\n703,2\n",
        b",Score,ID\r\n0,2.0,703\r\n1,.5,701.0\r\n2,1e-03,702\r\n\r\n",
        "\ufeffMy scores\nid;score\n701;0,5\n702;0,001\n703;2\n".encode(),
        "id\tscore\n701\t50%\n702\t0.1%\n703\t200%\n".encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_scores(tmp_path, content):
    (tmp_path / "mine.CSV").write_bytes(content)
    assert read_entry(tmp_path / "mine.CSV", IDS).tolist() == [0.5, 0.001, 2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("id,p\n701,1\n702,1\n703,1", "no 'score' column.*'id', 'p'"),
        ("id,score\n701,1\n702,1", "2 of the fortnight's 3"),
        ("id,score\n701,1\n702,1\n702,0\n703,1", "row 4: '702' is listed twice"),
        ("id,score\n0,1\n1,1\n2,1", "row 2: '0' is not in the fortnight"),
        ("id,score\n701,1\n702,\n703,1", "row 3: an empty cell"),
        ("id,score\n701,1\n702,nan\n703,inf", "row 3: 'nan' is not a finite"),
        ("id;score\n701;0.5\n702;1,234\n703;1", "row 3.*one form"),
        ("id,score\n" + "701,1\n" * 200_000, "over the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(entries, "MAX_MEGABYTES", 1)
    (tmp_path / "mine.csv").write_text(content, encoding="utf-8")
    with pytest.raises(ValueError, match=cause):
        read_entry(tmp_path / "mine.csv", IDS)
