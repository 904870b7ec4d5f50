"""Who is who: which sightings, one for each body in each scene, are of the same person."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from elan_strokes.core.arrays import Array
from elan_strokes.tracking.people import SURE, apart, is_in
from elan_strokes.video.region import Region

_STAYING_SHARE = 0.25
"""People are there for this share of the time that anybody is. A passer-by is not."""
_SAME_PLACE = 1.0
"""Shoulder widths. A doubtful body counts only this near to where somebody is known to be."""


@dataclass(frozen=True)
class Sightings:
    """In order of time. Those of one scene have the same start."""

    starts: Array
    lengths: Array
    bodies: Array
    """The neck's x and y, the shoulder width and the score."""

    @cached_property
    def scenes(self) -> list[Array]:
        return np.split(np.arange(len(self.starts)), np.flatnonzero(np.diff(self.starts)) + 1)

    def people(self) -> list[Array]:
        """For each person, from the left, the indices of their sightings."""
        scores = self.bodies[:, 3]
        sure = [own for scene in self.scenes if len(own := scene[scores[scene] > SURE])]
        if not sure:
            return []
        counts, durations = np.array([(len(own), self.lengths[own[0]]) for own in sure]).T
        count = max(
            n for n in set(counts) if durations[counts >= n].sum() >= _STAYING_SHARE * durations.sum()
        )
        full = [own[np.argsort(-scores[own])[:count]] for own in sure if len(own) >= count]
        homes = self.bodies[max(full, key=lambda own: scores[own].min() * self.lengths[own[0]])]
        for _ in range(2):  # first from the clearest scene, then from all
            linked = self._link(homes)
            homes = np.array([np.median(self.bodies[own], axis=0) for own in linked])
        return self._in_order(linked)

    def with_box(self, box: Region, size: tuple[int, int]) -> tuple[list[Array], int]:
        """The people, among them whoever is in the box, and that one's index.

        A box with a time names a person, who is also followed outside it. One without is a place.
        """
        fit = self.bodies[:, 3] * is_in(box, self.bodies, np.array(size))
        boxed = np.array([s[fit[s].argmax()] for s in self.scenes if fit[s].any()], np.int64)
        people = self.people()
        shared = [self.lengths[np.intersect1d(own, boxed)].sum() for own in people]
        same = people[int(np.argmax(shared))] if people else boxed
        if box.time_ms is not None and len(boxed):
            then = boxed[max(0, int(self.starts[boxed].searchsorted(box.time_ms, "right")) - 1)]
            same = next((own for own in people if then in own), same[:0])
            boxed = np.union1d(same, boxed[~np.isin(self.starts[boxed], self.starts[same])])
        if not np.isin(same, boxed).any():
            same = boxed
        others = [rest for own in people if own is not same and len(rest := np.setdiff1d(own, boxed))]
        people = self._in_order([*others, boxed]) if len(boxed) else [*others, boxed]
        return people, [own is boxed for own in people].index(True)

    def _link(self, homes: Array) -> list[Array]:
        """Squared distances keep people in their order when the camera turns or the shot changes."""
        from_home, scores = apart(homes, self.bodies), self.bodies[:, 3]
        linked: list[list[int]] = [[] for _ in homes]
        for scene in self.scenes:
            last = self.bodies[[own[-1] if own else scene[0] for own in linked]]
            from_last = np.where([[bool(own)] for own in linked], apart(last, self.bodies[scene]), np.inf)
            distances = np.minimum(from_home[:, scene], from_last + 0.3)
            allowed = (scores[scene] > SURE) | (distances < _SAME_PLACE)
            costs = np.where(allowed, distances**2 - 3 * np.log(scores[scene]), 1e6)
            for person, index in zip(*linear_sum_assignment(costs), strict=True):
                if allowed[person, index]:
                    linked[person].append(scene[index])
        return [np.array(own) for own in linked if own]

    def _in_order(self, people: list[Array]) -> list[Array]:
        """From the left, and from the top where one is above another."""
        x, y, width, _ = np.array([np.median(self.bodies[own], axis=0) for own in people]).T
        order = np.argsort(x)
        columns = np.append(0, np.diff(x[order]) > 0.7 * width[order][1:]).cumsum()
        return [people[index] for index in order[np.lexsort((y[order], columns))]]
