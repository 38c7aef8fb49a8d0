import pytest

from fraudbook_press.formulas import split_formulas


@pytest.mark.parametrize(
    ("latex", "parts"),
    [
        (r"a = 1, \qquad b = \frac{1}{2}", ["a = 1,", r"b = \frac{1}{2}"]),
        (r"a, \quad\text{so}\quad b", ["a,", r"\text{so}", "b"]),
        (r"\{ x \} \quad y \leftarrow z \quad w", [r"\{ x \}", r"y \leftarrow z", "w"]),
    ],
)
def test_formulas_that_share_a_line_are_parted(latex, parts):
    assert split_formulas(latex) == parts


@pytest.mark.parametrize(
    "latex",
    [r"\frac{a \quad b}{c}", r"\begin{cases} a \quad b \end{cases}", r"\left( a \qquad b \right)"],
)
def test_a_space_inside_a_group_parts_nothing(latex):
    assert split_formulas(latex) == [latex]
