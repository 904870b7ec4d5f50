"""Simulated gesturers, whose phases are known by construction. No recording goes into them.

A gesture unit leaves the rest position, runs through phrases of preparation, stroke and holds, and retracts.
Each movement is a minimum-jerk reach that overlaps its neighbours. Every gesturer has a style of their own.

Places are complex numbers in shoulder widths, one for each hand: real is outward and imaginary is down from
the top of the head. Times are in samples.
"""

from dataclasses import dataclass, replace

import numpy as np

from elan_strokes import Span
from elan_strokes.core.arrays import smooth
from elan_strokes.tracking.keypoint_tracks import tracks_from_keypoints
from elan_strokes.tracking.tracks import HANDS, HEAD, STEP_MS

_DOWN, _USUAL_REST = np.pi / 2, 0.35 + 2.2j
_OVERRUN = 1500
"""Samples of room for the gesture that is under way when the time is up."""


class Dice:
    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.uniform, self.normal, self.integers = rng.uniform, rng.normal, rng.integers

    def chance(self, probability):
        return self.uniform() < probability

    def about(self, median, spread=0.35, size=None):
        return median * np.exp(self.normal(0, spread, size))

    def shifts(self, size):
        """One for each hand, in any direction."""
        return self.normal(0, size, 2) + 1j * self.normal(0, size, 2)

    def noise(self, shape, blur):
        return smooth(self.normal(size=shape), blur)


@dataclass(frozen=True)
class Style:
    size: float
    lift: float
    """How far above their rest the hands gesture."""
    tempo: float
    vigour: float
    """How much quicker strokes are than usual."""
    swing: float
    """The length of one way of a repeated stroke."""
    idle: float
    """The length of a rest."""
    # The others are chances.
    going_on: float
    two_handed: float
    right_handed: float
    repeated: float
    pointing: float
    downward: float
    holding: float
    fidgeting: float
    twitching: float

    @classmethod
    def any(cls, dice):
        return cls(
            size=dice.about(1, 0.3),
            lift=dice.about(0.5, 0.5),
            tempo=dice.about(1, 0.2),
            vigour=dice.about(1.05, 0.2),
            swing=dice.about(5.5, 0.3),
            idle=dice.about(25, 0.6),
            going_on=dice.uniform(0.2, 0.9),
            two_handed=dice.uniform(0, 0.9),
            right_handed=dice.uniform(0.5, 1),
            repeated=dice.uniform(0.05, 0.7),
            pointing=dice.uniform(0, 0.2),
            downward=dice.uniform(0.3, 0.85),
            holding=dice.uniform(0.1, 0.8),
            fidgeting=dice.uniform(0, 0.6),
            twitching=dice.uniform(-0.4, 0.6),
        )


class Gesturer:
    def __init__(self, dice, count):
        self._dice, self._style, self._now = dice, Style.any(dice), 0.0
        self._rest = dice.uniform(0.1, 0.6) + 1j * dice.uniform(1.9, 2.5) + dice.shifts(0.05)
        self._at, self._active = self._rest, np.zeros(2, bool)
        self._path, self._phases = np.tile(self._rest, (count + _OVERRUN, 1)), []
        while self._now < count:
            self._stay_at_rest()
            self._phrase(first=True)
            while dice.chance(self._style.going_on) and self._now < count:
                self._phrase(first=False)
            self._retract()
        self.path = self._path[:count]
        self.phases = [phase for phase in self._phases if phase.start < STEP_MS * count]

    def _stay_at_rest(self):
        dice, style = self._dice, self._style
        self._wait("rest", min(200, dice.about(style.idle, 0.8)))
        while dice.chance(style.fidgeting):
            hands, size = dice.uniform(size=2) < 0.7, dice.about(0.045, 0.7)
            for _ in range(dice.integers(1, 4)):
                self._step(dice.about(6, 0.5), hands * (dice.shifts(size) + (self._rest - self._at) / 2))
            self._wait("rest", min(100, dice.about(style.idle / 2, 0.7)))

    def _phrase(self, first):
        dice, style = self._dice, self._style
        anew = first or dice.chance(0.25)
        if anew:
            right = dice.chance(style.right_handed)
            self._active = np.array([right, not right]) | dice.chance(style.two_handed)
        if dice.chance(style.repeated):
            stroke, size, wind_up = self._repeat, dice.about(0.18, 0.6), 0.2
        else:
            stroke, size, wind_up = self._sweep, dice.about(0.33, 0.45), 0.5
        way = self._for_each_hand(style.size * size * np.exp(1j * self._direction()))
        elsewhere = anew or dice.chance(0.5)
        if dice.chance(style.pointing):
            # The reach itself is the stroke, unless it is a gesture that was given up.
            self._travel("stroke" if dice.chance(0.7) else "preparation", 11, self._goal(way, elsewhere))
            self._wait("hold", dice.about(15, 0.6), 0.01)
            return
        if dice.chance(0.98 if anew else 0.8):
            self._travel("preparation", 12, self._goal(-wind_up * way, elsewhere))
            if dice.chance(0.15):
                self._wait("hold", dice.about(7, 0.5), 0.01)
        stroke(way)
        self._end("stroke")
        if dice.chance(style.holding):
            self._wait("hold", dice.about(10, 0.6), 0.012)
        # Movements too slight for an annotator to mark.
        while dice.chance(style.twitching):
            twitch = self._for_each_hand(style.size * dice.about(0.07) * np.exp(1j * dice.normal(-_DOWN)))
            self._step(dice.about(7), twitch)
            self._step(dice.about(6), -twitch * dice.about(1))
            self._wait("hold", dice.about(8, 0.9), 0.02)
        if dice.chance(0.12):
            self._travel("retraction", 10, self._at + dice.uniform(0.3, 0.8) * (self._rest - self._at))

    def _direction(self):
        dice = self._dice
        if dice.chance(self._style.downward):
            return dice.normal(_DOWN - 0.3, 0.55)
        return dice.normal(0, 0.7) if dice.chance(0.5) else dice.uniform(0, 2 * np.pi)

    def _for_each_hand(self, way):
        """Mirrored, or else in parallel, or else unrelated. An idle hand stirs a little."""
        dice = self._dice
        other = way
        if dice.chance(0.25):
            other = -np.conj(way) if dice.chance(0.7) else way * np.exp(1j * dice.normal())
        return np.where(self._active, np.array([way, other]) * dice.about(1, 0.15, 2), dice.shifts(0.02))

    def _goal(self, beyond, elsewhere):
        dice = self._dice
        goal = self._at + dice.shifts(0.08)
        if elsewhere:
            away = dice.uniform(-0.2, 0.4) - 1j * dice.about(self._style.lift, 0.4)
            goal = self._rest + self._style.size * away + dice.shifts(0.05)
        goal = goal + beyond
        goal = goal.real + 1j * np.minimum(goal.imag, self._rest.imag - 0.12)
        idle = self._rest if dice.chance(0.8) else self._at
        return np.where(self._active, goal, idle)

    def _sweep(self, way):
        dice, vigour = self._dice, self._style.vigour
        self._step(dice.about(10, 0.3) / vigour, way, skew=dice.uniform(0.7, 1.3))
        if dice.chance(0.25):
            self._step(dice.about(5) / vigour, -way * dice.uniform(0.05, 0.4))
        elif dice.chance(0.33):
            for _ in range(dice.integers(1, 4)):
                way = way * dice.about(0.8) * np.exp(1j * dice.normal(0, 1.5))
                self._step(dice.about(9) / vigour, way)

    def _repeat(self, way):
        """Back and forth, or in circles. The two hands may alternate."""
        dice = self._dice
        swing = dice.about(self._style.swing, 0.25) * (abs(way).max() / 0.15) ** 0.2
        bend = dice.normal(0, 0.5) * dice.chance(0.5)
        way = way * (1, -1 if dice.chance(0.25) else 1)
        drift = self._active * dice.shifts(0.04)[0] * dice.chance(0.4)
        for turn in range(int(np.clip(dice.about(5, 0.55), 2, 14))):
            if turn and dice.chance(0.05):
                self._now += dice.about(5, 0.6)
            this = way * (-1) ** turn * dice.about(1, 0.2) * np.exp(1j * dice.normal(0, 0.15))
            self._step(dice.about(swing, 0.15), this + drift, bend=bend)

    def _retract(self):
        dice = self._dice
        if dice.chance(0.2):
            self._rest = self._rest + dice.shifts(0.08) + 0.3 * (_USUAL_REST - self._rest)
        self._travel("retraction", 14, self._rest + dice.shifts(0.03))
        if dice.chance(0.4):
            self._step(dice.about(6), dice.shifts(0.03))
            self._end("retraction")

    def _travel(self, phase, usual_length, goal):
        """In one go, or in two."""
        dice, way = self._dice, goal - self._at
        length = dice.about(usual_length) * np.sqrt(0.5 + abs(way).max())
        if dice.chance(0.35):
            self._step(
                length * dice.uniform(0.6, 1), dice.uniform(0.3, 0.85) * way + abs(way) * dice.shifts(0.2)
            )
            self._now += dice.about(4, 0.6) * dice.chance(0.25)
            self._step(length * dice.uniform(0.5, 1), goal - self._at)
        else:
            self._step(length, way, skew=dice.uniform(0.7, 1.1))
        self._end(phase)

    def _wait(self, phase, length, drift=0.0):
        self._step(length, self._dice.shifts(drift))
        self._end(phase)

    def _step(self, length, way, skew=1.0, bend=None):
        dice = self._dice
        length = max(2, length * self._style.tempo)
        overlap = length * dice.uniform(0, 0.25)
        start = self._now - overlap + dice.normal(0, 0.6, 2)
        duration = (length + 2 * overlap) * dice.about(1, 0.08, 2)
        first, last = max(0, int(start.min())), int((start + duration).max()) + 1
        time = ((np.arange(first, last)[:, None] - start) / duration).clip(0, 1) ** skew
        done = time**3 * (10 - 15 * time + 6 * time**2)
        bend = dice.normal(0, 0.18) if bend is None else bend
        self._path[first:last] += way * (done + 1j * bend * np.sin(np.pi * done))
        self._path[last:] += way
        self._at, self._now = self._at + way, self._now + length

    def _end(self, phase):
        start = self._phases[-1].end if self._phases else 0
        if self._phases and self._phases[-1].label == phase != "stroke":
            start = self._phases.pop().start
        self._phases.append(Span(start, round(STEP_MS * self._now), phase))


def simulate(seed, count):
    """A `Person` over so many samples, as a fallible tracker would see them, and their phases."""
    dice = Dice(seed)
    gesturer = Gesturer(dice, count)
    hands = np.stack([gesturer.path.real * (-1, 1), gesturer.path.imag], axis=-1)
    unsteadiness = dice.about(0.007, 0.7) * np.exp(dice.noise((count, 2, 1), 8) * dice.uniform(0, 6))
    sway = dice.uniform(0.02, 0.12) * (_USUAL_REST.imag - hands[..., 1:]).clip(0.1, 0.6)
    hands += unsteadiness * dice.noise(hands.shape, dice.uniform(0.5, 1.5)) + sway * dice.noise(
        hands.shape, 6
    )
    points = {}
    for index, side in enumerate(HANDS):
        points[f"{side}_hand"] = hands[:, index]
        points[f"{side}_shoulder"] = np.tile((index - 0.5, HEAD), (count, 1))
    person = tracks_from_keypoints(STEP_MS * np.arange(count), [points]).people[0]
    return _with_faults_of_video(dice, person), gesturer.phases


def _with_faults_of_video(dice, person):
    """Flow misjudges speeds and never quite rests. Places drift, and now and then jump to something else."""
    count, faults = len(person.hands), dice.uniform(0, 0.9)
    floor, misjudged = faults * dice.about(0.12, 0.8), 0.5 * faults * dice.noise(count, 1)

    def as_flow(movement):
        gain = np.exp(misjudged + 0.2 * faults * dice.noise(count, 0.8))
        return replace(
            movement,
            speed=np.hypot(gain * movement.speed, floor * np.exp(dice.noise(count, 2))),
            velocity=(1 - 0.3 * faults) * gain[:, None] * movement.velocity
            + 0.7 * floor * dice.noise((count, 2), 0.7),
            outward=gain * movement.outward,
            energy=gain**2 * movement.energy,
        )

    shape = person.hands.shape
    hands = person.hands + faults * (
        dice.uniform(0, 0.15) * dice.noise(shape, 3) + 2 * dice.noise(shape, 100)
    )
    for start in dice.integers(count, size=round(dice.uniform(0, faults * count / 200))):
        hands[start : start + dice.integers(3, 40), dice.integers(2)] += dice.normal(0, 0.5, 2)
    movement = {hand: as_flow(each) for hand, each in person.movement.items()}
    return replace(person, hands=smooth(hands, 0.5), movement=movement)
