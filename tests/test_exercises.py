import pandas as pd
import pytest

from fraudbook.exercises import CORRECT, STRICT, UNSOLVED, check, claim


@pytest.mark.parametrize(
    ("answer", "expected", "verdict"),
    [
        (..., 1, UNSOLVED),
        (0.1 + 0.2, 0.3, CORRECT),
        ({"b": 2, "a": 1}, pd.Series({"a": 1, "b": 2}), CORRECT),
        (["b", "a"], {"a", "b"}, CORRECT),
        (4, lambda n: n % 2 == 0, CORRECT),
        (3, lambda n: n % 2 == 0, "lacks the property"),
        (0.2, 0.3, "0.2 is too low"),
        (float("nan"), 0.3, "is NaN"),
        (None, 0.3, "does your function return"),
        ("many", 3, "str is not the kind"),
        ("tree", "forest", "not the one"),
        ([1, 2], [1, 2, 3], "shape (2,), and should have (3,)"),
        ([1, 5, 3], [1, 2, 3], "1 of 3 values differ, first at position 1"),
        ({"a"}, {"a", "b"}, "1 missing and 0 too many"),
    ],
)
def test_the_check_says_what_is_off(capsys, answer, expected, verdict):
    check(answer, expected, "A hint.")
    said = capsys.readouterr().out
    assert verdict in said
    assert ("A hint." in said) == (verdict not in (CORRECT, UNSOLVED))


def test_a_broken_claim_is_one_line_for_a_reader_and_a_failure_for_the_tests(monkeypatch, capsys):
    monkeypatch.delenv(STRICT)
    claim(True, "the forest wins")
    claim(False, "the tree wins")
    (line,) = capsys.readouterr().out.splitlines()
    assert "the tree wins" in line
    monkeypatch.setenv(STRICT, "1")
    claim(True, "the forest wins")
    with pytest.raises(AssertionError, match="the tree wins"):
        claim(False, "the tree wins")
