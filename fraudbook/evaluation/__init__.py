"""Folds, metrics, and comparisons that carry their uncertainty."""

from fraudbook.evaluation.bootstrap import paired_bootstrap
from fraudbook.evaluation.comparison import compare
from fraudbook.evaluation.metrics import card_precision_at_k, precision_at_k, recall_by_scenario
from fraudbook.evaluation.prequential import TEST, VALIDATION, PrequentialSplit
from fraudbook.evaluation.routine import fraud_scores, predict_folds, score_folds

__all__ = [
    "TEST",
    "VALIDATION",
    "PrequentialSplit",
    "card_precision_at_k",
    "compare",
    "fraud_scores",
    "paired_bootstrap",
    "precision_at_k",
    "predict_folds",
    "recall_by_scenario",
    "score_folds",
]
