"""A report is one file, in which identifiers are masked and text stays text."""

import re

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from IPython.display import HTML

from fraudbook import Costs, threshold_slider, write_report

MARKUP, CARD = '<img src="x" onerror="alert(1)">', "4111111111111234"


def test_nothing_of_the_users_becomes_markup_or_shows_a_card(tmp_path):
    table = pd.DataFrame({MARKUP: [MARKUP], "card": "SECRET99", "device": "SECRET98", "note": CARD})
    parts = [f"{MARKUP} {CARD}", table, table.set_index(MARKUP), (plt.figure(), MARKUP)]
    slider = threshold_slider([1, 0], [0.9, 0.1], [100, 40], Costs(), currency=f"'{MARKUP}")
    write_report(tmp_path / "a.html", MARKUP, {MARKUP: [*parts, HTML(slider)]})
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert page.count("<img") == 1 and "&lt;img src=" in page and 'type="range"' in page
    assert "SECRET" not in page and CARD not in page and "…1234" in page
    assert set(re.findall(r'<[^<>]* (?:src|href)="(\w+)', page)) == {"data"}


def test_an_id_can_be_kept_whole_and_long_text_is_not_cut(tmp_path):
    table = pd.DataFrame({"id": ["900000000000017"], "reason": "long " * 40 + "end"})
    write_report(tmp_path / "a.html", "Alerts", {"Queue": [table]}, whole=["id"])
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "900000000000017" in page and "long end" in page


def test_a_report_overwrites_nothing(tmp_path):
    (tmp_path / "a.html").write_text("mine")
    with pytest.raises(ValueError, match="exists already"):
        write_report(tmp_path / "a.html", "Alerts", {})
    assert (tmp_path / "a.html").read_text() == "mine"
