"""The plain pages agree with the package and the chapters."""

import re

import pytest

import fraudbook
from tools.chapters import ROOT, SCRIPTS


def page(name):
    return (ROOT / "book" / f"{name}.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["standard_calls", "detector"])
def test_a_pages_example_runs(name):
    (example,) = re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)
    assert "assert " in example
    exec(example, {})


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
