"""The workshop's closing contest: a fortnight to score, and the grading of what is handed in."""
