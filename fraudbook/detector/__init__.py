"""One recipe for any transaction table: fit, score, explain, save and load."""

from fraudbook.detector.backtest import backtest
from fraudbook.detector.estimator import Detector
from fraudbook.detector.prepared import PreparedHistory

__all__ = ["Detector", "PreparedHistory", "backtest"]
