"""Whether a history is long enough, and whole enough, to give the scores that it should."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fraudbook.labels import DAY


@dataclass(frozen=True)
class Coverage:
    """What the training table's own times were like.

    That is when it `began`, the longest `lull` between payments that came again and again, in days,
    and the time at which each longer pause ended.
    """

    began: str
    lull: float
    holes: list[str]

    @classmethod
    def of(cls, times: np.ndarray, days: int) -> Self:
        """Describe times in order, for features that look back so many `days`."""
        gaps = np.diff(times, prepend=times[0]) / DAY
        after_strays = np.flatnonzero(gaps > days).max(initial=0)
        recent = max(after_strays, times.searchsorted(times[-1] - days * DAY)) + 1
        lull = float(np.sort(gaps[recent:])[-3:].min(initial=days))
        holes = times[gaps > 1 + 2 * lull]
        return cls(str(times[after_strays]), lull, list(map(str, holes)))

    def check(
        self, history: list[np.ndarray], payments: np.ndarray, days: int, max_gap: float | None
    ) -> None:
        """Refuse a history, given as runs of times in order, that starts late or has a hole."""
        first, last, began = payments.min(), payments.max(), np.datetime64(self.began)
        needed = first - days * DAY if first < began else max(first - days * DAY, began)
        limit = 1 + 2 * self.lull if max_gap is None else max_gap
        earliest = min([first, *(times[0] for times in history)])
        if not history or (earliest - needed) / DAY > 1 + self.lull:
            raise ValueError(
                f"The history is too short. It must hold every payment from {_day(needed)} on, "
                + (f"and starts on {_day(earliest)}." if history else "and is empty.")
            )
        inside = [
            times[times.searchsorted(needed) : times.searchsorted(last, "right")]
            for times in history
        ]
        # Few rows are out of order, and a stable sort makes use of that.
        times = np.sort(np.concatenate([[needed], *inside, payments]).view(np.int64), kind="stable")
        gaps = np.diff(times)
        excused = np.array(self.holes, payments.dtype).view(np.int64)
        gaps[np.isin(times[1:], excused)] = 0
        start, stop = times[gaps.argmax() :][:2].view(payments.dtype)
        if (gap := (stop - start) / DAY) > limit:
            raise ValueError(
                f"The history has a hole: no payment between {_day(start)} and {_day(stop)}. Add "
                f"those that are missing. If there were none, set max_gap_days={np.ceil(gap):.0f}."
            )


def _day(time: np.datetime64) -> np.datetime64:
    return time.astype("datetime64[D]")
