"""The check under each exercise, and the guard behind each conclusion."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

CORRECT = "Correct."
UNSOLVED = "Not solved yet: replace the ... above with your answer."
#: The variable that `make test` and `make run` set, so that a broken claim fails.
STRICT = "FRAUDBOOK_STRICT"


def claim(holds: Any, sentence: str) -> None:
    """Say so if the chapter's `sentence` is not true of this run. Under `make test`, fail.

    >>> claim(0.68 > 0.64, "XGBoost beats the forest")
    """
    if not holds:
        note = f"In this run, the text no longer holds where it says: “{sentence}”"
        if os.environ.get(STRICT):
            raise AssertionError(note)
        print(note)


def check(answer: Any, expected: Any, hint: str, tolerance: float = 1e-6) -> None:
    """Tell a learner whether `answer` is right, and if not, what is off. It stops nothing.

    `expected` is a value (text, a set, a number, an array, a mapping or a pandas object), or a
    function that accepts a right answer. Numbers may differ by `tolerance`.

    >>> check(0.3, 3 / 10, "Divide by the number of alerts.")
    Correct.
    >>> check(3, 3 / 10, "Divide by the number of alerts.")
    Not quite: 3 is too high. Divide by the number of alerts.
    """
    if answer is ...:
        print(UNSOLVED)
        return
    try:
        problem = _problem(answer, expected, tolerance)
    except (TypeError, ValueError, AttributeError, LookupError):
        problem = f"this {type(answer).__name__} is not the kind of answer asked for"
    print(f"Not quite: {problem}. {hint}" if problem else CORRECT)


def _problem(answer: Any, expected: Any, tolerance: float) -> str | None:
    if callable(expected):
        return None if expected(answer) else "the answer lacks the property asked for"
    if isinstance(expected, set):
        missing, extra = len(expected - set(answer)), len(set(answer) - expected)
        return f"{missing} missing and {extra} too many" if missing or extra else None
    if answer is None:
        return "the answer is None (does your function return its result?)"
    answer, expected = (pd.Series(x) if isinstance(x, Mapping) else x for x in (answer, expected))
    if np.shape(answer) != np.shape(expected):
        return f"the answer has shape {np.shape(answer)}, and should have {np.shape(expected)}"
    if isinstance(expected, pd.Series | pd.DataFrame) and isinstance(answer, type(expected)):
        pairs = list(zip(answer.axes, expected.axes, strict=True))
        if all(ours.is_unique and set(ours) == set(theirs) for ours, theirs in pairs):
            answer = answer.reindex_like(expected)
    ours, theirs = np.asarray(answer), np.asarray(expected)
    if theirs.dtype.kind not in "biuf":
        return None if np.array_equal(ours, theirs) else "that is not the one"
    ours, theirs = ours.astype(float), theirs.astype(float)
    wrong = ~np.isclose(ours, theirs, rtol=0, atol=tolerance, equal_nan=True)
    if not wrong.any():
        return None
    if ours.ndim:
        return (
            f"{wrong.sum():,} of {wrong.size:,} values differ, first at position {wrong.argmax()}"
        )
    return (
        "the answer is NaN"
        if np.isnan(ours)
        else (f"{ours:g} is too {'high' if ours > theirs else 'low'}")
    )
