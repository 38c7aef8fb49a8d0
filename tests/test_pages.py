"""The plain pages agree with the package and the chapters."""

import re

import pandas as pd
import pytest

import fraudbook
from tools.chapters import ROOT, SCRIPTS


def page(name):
    return (ROOT / "book" / f"{name}.md").read_text(encoding="utf-8")


def examples(name):
    return re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)


@pytest.mark.parametrize("name", ["standard_calls", "detector"])
def test_a_pages_example_runs(name):
    assert "assert " in examples(name)[0]
    exec(examples(name)[0], {})


def test_the_daily_job_goes_from_two_files_to_alerts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = fraudbook.simulate_transactions(n_cards=200, n_days=32).assign(channel="web")
    table = table.assign(id=table.index + 10**13, card=table["card"] + 4 * 10**14)
    old = table["time"] < "2018-05-02"
    detector = fraudbook.Detector().fit(table[old])
    detector.save("detector.fraudbook")
    headings = {"card": "Card number", "terminal": "Merchant", "id": "Reference"}
    export = table.rename(columns=headings | {"fraud": "Confirmed fraud"})
    export = export.assign(Date=table["time"].dt.strftime("%d/%m/%Y"), time=table["time"].dt.time)
    export[old].to_csv("history.csv")
    export[~old].drop(columns="Confirmed fraud").to_csv("today.csv")
    exec(examples("detector")[1], {})
    alerts = pd.read_csv("alerts.csv")
    expected = detector.score_payments(table[~old], table[old])[alerts["id"] - 10**13]
    assert len(alerts) and alerts["score"].tolist() == pytest.approx(expected.tolist())
    assert alerts["card"].str.startswith("…").all() and alerts["reason 1"].notna().all()


def test_every_method_that_a_chapter_calls_has_its_standard_call():
    rows = re.findall(r"^\| (`.*?) \|", page("standard_calls"), re.MULTILINE)
    listed = set(re.findall(r"`(\w+)`", " ".join(rows)))
    assert listed <= set(fraudbook.__all__)
    text = "".join(script.read_text(encoding="utf-8") for script in SCRIPTS)
    elsewhere = re.compile("plots|surfaces|slider|exercises|simulator|sources|privacy|table|report")
    methods = {
        name
        for name in re.findall(r"\bfb\.([A-Z]?[a-z]\w+)\(", text)
        if not elsewhere.search(getattr(fraudbook, name).__module__)
    }
    assert methods - listed <= {"load_ulb", "ceiling_scores"}


def test_the_page_says_which_chapters_do_not_fit_binder():
    measured = fraudbook.benchmark_results("chapters").iloc[:-1]
    too_large = {n for n, peak in enumerate(measured["peak GB"], 1) if peak > 1.8}
    named = re.findall(r"\d+", re.search(r"Every chapter fits but (.*?), which", page("setup"))[1])
    assert set(map(int, named)) == too_large | {26}
