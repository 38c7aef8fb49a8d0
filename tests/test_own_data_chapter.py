"""Chapter 22 keeps its promises: one cell is all that changes, and its column maps are right."""

import re
from ast import literal_eval

import numpy as np
import pandas as pd
import pytest

from fraudbook import Detector, read_transactions, simulate_bank, simulate_transactions
from fraudbook.exercises import CORRECT
from tools.chapters import choose
from tools.run_chapters import code_cells, execute, read_script

(SCRIPT,) = choose(["22"])
SPARKOV = """\
,trans_date_trans_time,cc_num,merchant,category,amt,first,last,gender,street,city,state,zip,lat,\
long,city_pop,job,dob,trans_num,unix_time,merch_lat,merch_long,is_fraud
0,2019-03-04 05:06:07,4000000000000000001,"fraud_A, B and C",misc_net,4.5,A,B,F,1 A St,A,NC,\
20000,36.1,-81.2,100,"Nurse, adult",1980-01-02,0a1b,1330837567,36.0,-82.0,0
1,2019-03-04 05:07:08,4000000000000000002,fraud_D,travel,107.25,C,D,M,2 B St,B,WA,\
90000,48.9,-118.2,200,Baker,1970-03-04,2c3d,1330837628,49.2,-118.2,1
"""
TABFORMER = """\
User,Card,Year,Month,Day,Time,Amount,Use Chip,Merchant Name,Merchant City,Merchant State,Zip,MCC,\
Errors?,Is Fraud?
1,12,2005,3,4,06:07,$34.50,Swipe Transaction,3000000000000000001,A,CA,90000.0,5300,,No
11,2,2004,12,1,17:42,$-77.00,Online Transaction,-3000000000000000001,ONLINE,,,5411,"A,B",Yes
"""


def column_maps():
    prose = "\n".join(cell.source for cell in read_script(SCRIPT).cells)
    return [literal_eval(m) for m in re.findall(r"```python\nCOLUMNS = (.*?)```", prose, re.DOTALL)]


def run_with(settings, folder):
    """Run the chapter with other settings. Return what it showed, its alerts and its report."""
    notebook = read_script(SCRIPT)
    (cell,) = (cell for cell in code_cells(notebook) if cell.source.startswith("PATH = "))
    cell.source += f"\n{settings}\nALERTS_FOLDER = 'out'"
    execute(notebook, folder)
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    complaints = "".join(output.text for output in outputs if output.get("name") == "stderr")
    # A library newer than the pins may announce a deprecation.
    assert set(re.findall(r"\w+Warning", complaints)) <= {"FutureWarning", "DeprecationWarning"}
    (alerts,), (report,) = (folder.glob(f"out/*.{kind}") for kind in ("csv", "html"))
    return str(outputs), pd.read_csv(alerts), report.read_text(encoding="utf-8")


def test_the_maps_for_the_public_data_sets(tmp_path):
    tables = []
    for content, columns in zip((SPARKOV, TABFORMER), column_maps(), strict=True):
        (tmp_path / "a.csv").write_text(content)
        keep = [columns.pop("category")] if "category" in columns else []
        table = read_transactions(tmp_path / "a.csv", columns, keep=keep)
        tables.append(table.astype({"time": str}).to_numpy().tolist())
    assert tables[0] == [
        ["2019-03-04 05:06:07", "4000000000000000001", "fraud_A, B and C", 4.5, 0, "misc_net"],
        ["2019-03-04 05:07:08", "4000000000000000002", "fraud_D", 107.25, 1, "travel"],
    ]
    assert tables[1] == [
        ["2004-12-01 17:42:00", "11/2", "-3000000000000000001", -77.0, 1],
        ["2005-03-04 06:07:00", "1/12", "3000000000000000001", 34.5, 0],
    ]


@pytest.mark.chapter
def test_the_chapter_runs_on_a_file_of_another_shape(tmp_path):
    rows = simulate_transactions(n_cards=300, n_days=30, start="2021-10-15", seed=1)
    rng = np.random.default_rng(0)
    pending = (rows["time"] >= "2021-11-11") | (rng.random(len(rows)) < 0.02)
    local = rows["time"].dt.tz_localize("UTC").dt.tz_convert("America/New_York")
    amount = rows["amount"].mask(rng.random(len(rows)) < 0.02, -rows["amount"])
    export = pd.DataFrame(
        {
            "When": local,
            "Account": "SECRET-" + rows["card"].astype(str) + "<b>é",
            "Value": amount.map("${:,.2f}".format),
            "Disputed": rows["fraud"].eq(1).mask(pending),
        }
    )
    export.sample(frac=1, random_state=0).to_csv(tmp_path / "mine.tsv.gz", sep="\t")

    first_edition = """
PATH = "mine.tsv.gz"
COLUMNS = {"time": "when", "card": "account", "amount": "value", "fraud": "disputed"}
OPTIONS, DELAY_DAYS, ALERTS_PER_DAY, COSTS = {}, 3, 5, fb.Costs(alert=2)
"""
    shown, alerts, report = run_with(first_edition, tmp_path)
    assert f"{len(rows):,} payments" in shown and "The file is short" in report
    assert "SECRET" not in shown + report and "…&lt;b&gt;é" in shown and "<b>é" not in report
    assert shown.count(CORRECT) == 3
    assert alerts["card"].str.startswith("…<b>é").all() and "terminal" not in alerts
    days = alerts.groupby(alerts["time"].str[:10])
    assert days.size().max() == 5 and days["expected_saving"].is_monotonic_decreasing.all()
    assert set(alerts["time"]) <= set(local[pending].astype(str))
    assert alerts["time"].min() >= "2021-11-10", "an old gap in the labels is no alert"


@pytest.mark.chapter
def test_the_chapter_names_what_is_awkward_in_a_file(tmp_path):
    rows = simulate_transactions(n_cards=150, n_terminals=500, n_days=135, seed=2)
    rng = np.random.default_rng(0)
    rows["fraud"] = (rows["amount"] > 150) * 1
    broken = rows["time"].between("2018-07-24", "2018-07-31")
    rows.loc[broken, "fraud"] = rng.permutation(rows.loc[broken, "fraud"])
    checked = (rows["amount"] > 60) | (rows["fraud"] == 1)
    rows.assign(card=rows.index, fraud=rows["fraud"].where(checked)).to_parquet(
        tmp_path / "a.parquet"
    )

    shown, _, report = run_with('PATH, COLUMNS = "a.parquet", {}', tmp_path)
    for text in (shown, report):
        assert re.search(
            r"collapses[^.]* in the week ending 30 July \(AP 0\.[012]\d, frauds: \d+\)\.", text
        )
        assert "100% of the payments are on a card that appears only once" in text
        assert "If labels exist only for checked payments" in text
        assert "on the payments that have a label" in text


@pytest.mark.chapter
def test_the_chapter_joins_chargebacks_and_meets_a_present_rule(tmp_path):
    rows = simulate_bank(n_cards=700, n_days=120).drop(columns="scenario")
    rows = rows.assign(id=rows["id"] + 10**13, flag=np.where(rows["amount"] > 400, "Yes", "No"))
    rows.loc[5, "time"] = pd.Timestamp("2001-01-01")
    rows.drop(columns=["fraud", "reported"]).to_csv(tmp_path / "payments.csv")
    rows[rows["reported"] < "2024-07-30"].to_csv(tmp_path / "disputes.csv")
    settings = """
PATH = "payments.csv"
COLUMNS = {"id": "id", "fraud": None, "present score": "flag", "device": "device"}
OPTIONS = {"chargebacks": {"path": "disputes.csv"}}
MASK_ALERTS = False
"""
    _, alerts, report = run_with(settings, tmp_path)
    assert "present score" in report and "have no label" not in report
    assert alerts["time"].min() >= "2024-07-22" and alerts["reason 1"].notna().mean() > 0.9
    listed = rows.set_index("id").loc[alerts["id"]]
    assert listed["card"].tolist() == alerts["card"].tolist()
    newest = alerts[(alerts["time"] >= "2024-07-29") & alerts["worth_checking"]]
    assert len(newest) and all(f"<td>{key}</td>" in report for key in newest["id"])
    (saved,) = tmp_path.glob("out/*.fraudbook")
    assert set(Detector.load(saved).columns_.index) == {"terminal", "device"}


@pytest.mark.reference
def test_the_chapter_runs_on_sparkov(tmp_path, reference_data):
    path = str(reference_data / "sparkov_year.parquet")
    _, alerts, report = run_with(f"PATH, COLUMNS = {path!r}, {column_maps()[0]}", tmp_path)
    assert float(re.search(r"test AP of ([\d.]*\d)", report)[1]) > 0.95
    assert alerts["card"].str.startswith("…").all() and not re.search(r"\d{12}</td>", report)
