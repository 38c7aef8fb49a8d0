"""The labels that each payment in a history could have known."""

import numpy as np
import pandas as pd

from fraudbook.features.history import History, count_spans


class KnownLabels:
    """A history's labels, from a table with the two columns of `label_columns`.

    A payment that is `delay_days` old is *settled*. If its fraud has not been reported by then, it
    passes for genuine until it is.
    """

    def __init__(self, history: History, table: pd.DataFrame, delay_days: int) -> None:
        #: The final labels. Only the methods know which of them a row may see.
        self.final = history.arrange(table["fraud"].to_numpy())
        #: Where each row's settled history stops.
        self.settled = history.edge(delay_days)
        self._history, self._frauds = history, np.flatnonzero(self.final == 1)
        arrivals = table["arrival"].to_numpy()[history.rows(self._frauds)]
        self._known_from = history.reach(self._frauds, arrivals)
        #: The frauds that pass for genuine when they settle.
        self.late = np.zeros(len(self.final), dtype=bool)
        self.late[self._frauds] = arrivals > history.times(self._frauds) + np.timedelta64(
            delay_days, "D"
        )

    def frauds(
        self, start: np.ndarray, stop: np.ndarray, weights: np.ndarray | None = None
    ) -> np.ndarray:
        """Count the reported frauds in each row's slice, or add up their whole-number `weights`."""
        enters = np.maximum(self._known_from, np.searchsorted(stop, self._frauds, side="right"))
        leaves = np.searchsorted(start, self._frauds, side="right")
        return count_spans(
            enters, leaves, len(stop), 1 if weights is None else weights[self._frauds]
        )

    def run_start(self) -> np.ndarray:
        """Return where each row's run starts: after the last settled payment that looks genuine."""
        history = self._history
        after_genuine = np.maximum.accumulate(np.append(0, history.after_now * (self.final == 0)))
        start = np.maximum(after_genuine[self.settled], history.first)
        late = self.late[self._frauds]
        frauds, known_from = self._frauds[late], self._known_from[late]
        # Walk back through the late frauds in each run, as far as one that is still unreported.
        rows = np.arange(len(start) * bool(len(frauds)))
        latest = np.searchsorted(frauds, self.settled[rows]) - 1
        while len(rows):
            inside = (latest >= 0) & (frauds[latest] >= start[rows])
            hidden = inside & (known_from[latest] > rows)
            start[rows[hidden]] = history.after_now[frauds[latest[hidden]]]
            rows, latest = rows[inside & ~hidden], latest[inside & ~hidden] - 1
        return start
