"""Faults in one monitor's readings.

A doubtful reading is held until later hours bear it out or condemn it. No verdict is ever taken back, so a forecast
that waits for each verdict sees just what it would have seen at the time.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hazecast.data.traits import FaultLimits

REPEATS_AT_FLOOR = 72
REPEATS_AT_CEILING = 48
JUMP_FACTOR = 3
LONGEST_STEP_HOURS = 6
"""Readings farther apart say nothing of each other."""
LEAP_REPEAT_TOLERANCE = 0.01
CLIMB_SHARE = 1 / 8
"""A level was reached by a climb if the reading before had this share of it."""
FEWEST_ZEROS, MOST_ZEROS = 3, 24
FAINT_READINGS = 6


class Verdict(NamedTuple):
    readings: slice | np.ndarray
    fault: str | None
    hour: int = 0
    """When it was reached. Readings before this hour are held until it has ended."""


@dataclass(frozen=True)
class Monitor:
    """The readings of one variable at one site, without its gaps."""

    hours: np.ndarray
    values: np.ndarray
    limits: FaultLimits
    above_whole: np.ndarray
    """Readings far above the variable that they are part of, as PM2.5 is of PM10."""
    without_part: np.ndarray
    """Readings that rose while their part did not."""
    seen_beside: Callable[[int], bool]
    """Whether the site's other particle monitor is high along with the reading at this position."""
    seen_nearby: Callable[[int], bool]
    """Whether a neighbour is."""

    def verdicts(self) -> Iterator[Verdict]:
        """Where two name a fault in one reading, the first stands."""
        run_lengths = equal_run_lengths(self.values)
        yield Verdict(np.flatnonzero(self.above_whole), "above_pm10")
        yield from self._zero_fills(run_lengths)
        yield from self._faint_stretches()
        yield Verdict(self._stuck(run_lengths), "stuck")
        yield from self._leaps()

    def _follows(self, position: int) -> bool:
        """Whether there is such a reading, soon after the one before."""
        return 0 < position < len(self.hours) and self.hours[position] - self.hours[position - 1] <= LONGEST_STEP_HOURS

    def _hour_of(self, position: int) -> int:
        """The hour of this reading, or the last in which it could have followed the one before."""
        return self.hours[position] if self._follows(position) else self.hours[position - 1] + LONGEST_STEP_HOURS

    def _end_of(self, start: int, belongs: Callable[[int], bool]) -> int:
        stop = start + 1
        while self._follows(stop) and belongs(stop):
            stop += 1
        return stop

    def _climbed_to(self, position: int) -> bool:
        level = self.values[position]
        return self._follows(position) and CLIMB_SHARE * level < self.values[position - 1] < level

    def _stuck(self, run_lengths: np.ndarray) -> np.ndarray:
        """Equal readings from the one that makes them too many, unless smoke holds the monitor at its ceiling."""
        stuck = run_lengths >= np.where(self.values > self.limits.floor, self.limits.repeats, REPEATS_AT_FLOOR)
        for position in np.flatnonzero(stuck & (self.values >= self.limits.ceiling)).tolist():
            length = run_lengths[position]
            climbed = length < REPEATS_AT_CEILING and self._climbed_to(position + 1 - length)
            stuck[position] = not (climbed or self.seen_beside(position) or self.seen_nearby(position))
        return np.flatnonzero(stuck)

    def _zero_fills(self, run_lengths: np.ndarray) -> Iterator[Verdict]:
        """An outage that a logger filled with zeros. The clearer the air at both ends, the fewer zeros it takes."""
        values, clear = self.values, self.limits.clear
        for start in (np.flatnonzero((values[1:] <= 0) & (values[:-1] >= clear)) + 1).tolist():
            stop = self._end_of(start, lambda position: run_lengths[position] > 1)
            count = stop - start
            if count >= MOST_ZEROS:
                yield Verdict(slice(start, stop), "zero_fill", self.hours[start + MOST_ZEROS - 1])
                continue
            lower_end = min(values[start - 1], values[stop]) if self._follows(stop) else values[start - 1]
            filled = count >= FEWEST_ZEROS and lower_end >= clear and count * lower_end >= self.limits.repeats * clear
            yield Verdict(slice(start, stop), "zero_fill" if filled else None, self._hour_of(stop))

    def _faint_stretches(self) -> Iterator[Verdict]:
        """Readings finer than any monitor gives. They came in a unit a thousand times their header's."""
        values, resolution = self.values, self.limits.resolution
        faint, stop = (values > 0) & (values < resolution), 0
        for start in np.flatnonzero(faint).tolist():
            if start >= stop:
                stop = self._end_of(start, lambda position: abs(values[position]) < 5 * resolution)
                proofs = start + np.flatnonzero(faint[start:stop])
                if len(proofs) >= FAINT_READINGS:
                    yield Verdict(slice(start, stop), "wrong_scale", self.hours[proofs[FAINT_READINGS - 1]])
                else:
                    yield Verdict(slice(start, stop), None, self._hour_of(stop))

    def _leaps(self) -> Iterator[Verdict]:
        """After a gap, a reading leaps from nothing."""
        follows = np.diff(self.hours, prepend=-np.inf) <= LONGEST_STEP_HOURS
        last_believed = np.maximum.accumulate(np.where(self.above_whole, 0, np.arange(len(self.values))))
        before = np.where(follows, np.roll(self.values[last_believed], 1).clip(0), 0)
        highest_believed = JUMP_FACTOR * before + self.limits.jump
        for start in np.flatnonzero(self.values > highest_believed).tolist():
            if self.limits.plumes or not follows[start]:
                yield self._plume_or_spike(start, still_high=1.5 * before[start] + self.limits.jump / 4)
            else:
                yield self._until_back(start, highest_believed[start])

    def _until_back(self, start: int, highest_believed: float) -> Verdict:
        stop = self._end_of(start, lambda position: self.values[position] > highest_believed)
        return Verdict(slice(start, stop), "spike")

    def _plume_or_spike(self, start: int, still_high: float) -> Verdict:
        """A leap is real if a neighbour has it too, or if it is followed by high readings that vary."""
        values, level = self.values, self.values[start]
        most_repeats = REPEATS_AT_CEILING if self._climbed_to(start) else self.limits.repeats
        most_repeats, proofs_needed = (2, 2) if self.without_part[start] else (most_repeats, 1)
        repeats_end = self._end_of(start, lambda position: abs(values[position] / level - 1) <= LEAP_REPEAT_TOLERANCE)
        position = start
        while position == start or (self._follows(position) and values[position] > still_high):
            if self.above_whole[position]:
                return Verdict(slice(start, position), "spike", self.hours[position])
            # A knock on the cabinet upsets both of a site's monitors, but only for an hour.
            seen = self.seen_nearby(position) or (position > start and self.seen_beside(position))
            if seen or position + 1 >= repeats_end + proofs_needed:
                return Verdict(slice(start, position), None, self.hours[position])
            if position < repeats_end and position + 1 - start >= most_repeats:
                recovered = self._end_of(repeats_end - 1, lambda later: still_high < values[later] < values[later - 1])
                return Verdict(slice(start, recovered), "spike", self.hours[position])
            position += 1
        alone = position == 1 and not self._follows(position)  # A monitor's first reading, with nothing to judge it by.
        return Verdict(slice(start, position), None if alone else "spike", self._hour_of(position))


def equal_run_lengths(values: np.ndarray) -> np.ndarray:
    """How many equal readings end with each one."""
    positions = np.arange(len(values))
    return 1 + positions - np.maximum.accumulate(np.where(np.diff(values, prepend=np.nan) != 0, positions, 0))
