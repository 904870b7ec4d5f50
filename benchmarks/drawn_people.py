"""Random drawn people in random rooms, from which the tracker learns what a few real clips cannot teach.

Half have bare arms. Clothes and walls are often the colour of skin, and screens and text move beside them.
Lengths are in shoulder widths from the middle between the shoulders: x right, y down, z towards the camera.
"""

import cv2
import numpy as np

from elan_strokes.tracking.cues import cues_of, difference, liveliness

SIDE = 128
POSES = 4
UPPER_ARM, FOREARM = 0.82, 0.98  # the forearm up to the middle of the hand


def skin_colour(rng):
    dark, light = np.array([75, 48, 36]), np.array([240, 195, 170])
    colour = dark + (light - dark) * rng.random() ** 0.7 + rng.normal(0, 5, 3)
    return colour.mean() + (colour - colour.mean()) * rng.uniform(0.5, 1.3)


def any_colour(rng, skin_share=0.15):
    if rng.random() < skin_share:
        return skin_colour(rng) * rng.uniform(0.7, 1.2) + rng.normal(0, 10, 3)
    return rng.uniform(5, 250) + rng.normal(0, rng.choice([4, 15, 55]), 3)


def ink(colour):
    return np.clip(colour, 0, 255).tolist()


def clouds(rng, cells, channels=1):
    shape = *np.maximum(2, np.multiply(cells, rng.uniform(0.5, 1.5, 2))).astype(int), channels
    coarse = rng.standard_normal(shape, np.float32)
    return cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC).reshape(SIDE, SIDE, -1)


def in_bytes(picture):
    return picture.clip(0, 255).astype(np.uint8)


def clutter(rng, things, colour=None):
    picture = np.full((SIDE, SIDE, 3), ink(any_colour(rng, 0.25) if colour is None else colour), np.uint8)
    for _ in range(things):
        place, size = rng.integers(-10, SIDE, 2), np.exp(rng.uniform(0.3, 4.2, 2)).astype(int)
        paint, kind = ink(any_colour(rng)), rng.random()
        if kind < 0.55:
            cv2.rectangle(picture, place.tolist(), (place + size).tolist(), paint, -1)
        elif kind < 0.8:
            cv2.ellipse(
                picture, place.tolist(), (size // 4 + 1).tolist(), rng.uniform(0, 180), 0, 360, paint, -1
            )
        else:
            cv2.line(
                picture,
                place.tolist(),
                (place + size * (rng.choice([-1, 1]), 1)).tolist(),
                paint,
                int(rng.integers(1, 5)),
            )
    grain = clouds(rng, rng.choice([8, 25, 60], 2)) * rng.exponential(0.06)
    return in_bytes(picture * (1 + 0.1 * clouds(rng, 3) + grain))


def lettering(rng, picture):
    paint, scale = ink(any_colour(rng)), rng.uniform(0.2, 0.7)
    for y in range(8, SIDE, int(32 * scale)):
        text = "".join(map(chr, rng.integers(48, 91, 30)))
        cv2.putText(picture, text, (0, y), cv2.FONT_HERSHEY_SIMPLEX, scale, paint, 1, cv2.LINE_AA)
    return picture


class Figure:
    def __init__(self, rng, neck, width):
        self.rng, self.neck, self.width = rng, np.array(neck), width
        self.turn = np.clip(rng.normal(0, 0.55), -1.15, 1.15)
        self.skin, self.shirt = skin_colour(rng), any_colour(rng, 0.12)
        if rng.random() < 0.12:
            self.shirt = rng.uniform(215, 290) + rng.normal(0, 8, 3)
        self.sleeve = rng.choice([0, 0.4, 0.55, 0.7, 0.85, 1.3, 1.7, 1.75, 1.75])
        self.sleeve_colour = self.shirt * rng.uniform(0.85, 1.15) if rng.random() < 0.85 else any_colour(rng)
        self.build, self.hand_size = rng.uniform(0.85, 1.25), rng.uniform(0.8, 1.2)
        self.perspective = rng.uniform(0, 0.5)
        self.seated, self.reach = rng.random() < 0.5, rng.uniform(0.88, 1.08)
        self.sway = np.exp(rng.uniform(-5, -2.3))
        self.busy = rng.choice([0.0, 0.5, 0.9, 0.9, 0.9], 2)
        self.rest = self._resting_places()
        self.shading = rng.uniform(0.6, 0.95)
        self.trunk, self.outline = self._draw_trunk()

    @property
    def seen_width(self):
        """Somebody who is turned far aside is still given most of their width."""
        return self.width * max(0.75, np.cos(self.turn))

    def _pixels(self, place, shift=0):
        x, y, z = (*place, 0)[:3]
        flat = np.array([x * np.cos(self.turn) + z * np.sin(self.turn), y])
        return self.neck + shift + self.width * flat

    def _bar(self, picture, start, end, radius, colour):
        start, end = (np.rint(16 * (point - 0.5)).astype(int).tolist() for point in (start, end))
        cv2.line(
            picture, start, end, ink(colour), max(1, round(2 * radius * self.width - 0.7)), cv2.LINE_AA, 4
        )

    def _limb(self, picture, start, end, radius, colour):
        self._bar(picture, start, end, radius, colour * self.shading)
        self._bar(picture, start - 0.4, end - 0.4, 0.6 * radius, colour)

    def _draw_trunk(self):
        rng, at = self.rng, self._pixels
        picture, outline = (
            clutter(rng, rng.choice([0, 0, 0, 10, 120]), self.shirt),
            np.zeros((SIDE, SIDE), np.uint8),
        )
        if rng.random() < 0.15:
            lettering(rng, picture)

        def oval(centre, axes, colour):
            centre, axes = (
                np.rint(16 * v).astype(int).tolist() for v in (at(centre) - 0.5, self.width * np.array(axes))
            )
            cv2.ellipse(picture, centre, axes, 0, 0, 360, ink(colour), -1, cv2.LINE_AA, 4)
            cv2.ellipse(outline, centre, axes, 0, 0, 360, 255, -1, cv2.LINE_8, 4)

        waist, half = rng.uniform(0.36, 0.58), self.seen_width / self.width
        right = np.array([(0.15, -0.24), (0.52, -0.08), (0.5, 0.4), (waist, 1.1), (waist + 0.06, 1.6)])
        corners = self.neck + self.width * np.vstack([right, right[::-1] * (-1, 1)]) * (half, 1)
        cv2.fillPoly(outline, [corners.astype(np.int32)], 255)
        trousers, spread = self.shirt if rng.random() < 0.2 else any_colour(rng), rng.uniform(0.15, 0.5)
        for side in (-1, 1):
            knee = (side * spread, 1.9, 1.2) if self.seated else (side * 0.25, 2.8, 0)
            hip, knee, foot = at((side * 0.24, 1.65)), at(knee), at(np.add(knee, (0, 1.3, 0)))
            for start, end, radius in ((knee, foot, 0.18), (hip, knee, 0.25)):
                self._limb(picture, start, end, radius, trousers)
                self._bar(outline, start, end, radius, [255])
        if rng.random() < 0.3:  # an open jacket
            self._bar(
                picture,
                at((0, 0, 0.2)),
                at((0, rng.uniform(0.4, 1.3), 0.2)),
                rng.uniform(0.05, 0.2),
                any_colour(rng),
            )
        size = rng.uniform(0.85, 1.25)
        head = np.array([rng.normal(0, 0.07), -0.22 - 0.33 * size + rng.normal(0, 0.05), rng.uniform(0, 0.3)])
        hair = rng.uniform(10, 70) * np.array([1.15, 1, 0.9]) if rng.random() < 0.65 else any_colour(rng, 0.6)
        if rng.random() < 0.35:
            oval(np.add(head, (0, 0.18, -0.1)), (0.34 * size, rng.uniform(0.4, 0.65)), hair)
        oval(
            (0, -0.2, 0.1), (rng.uniform(0.12, 0.2), rng.uniform(0.12, 0.36)), self.skin * rng.uniform(0.7, 1)
        )
        oval(
            np.add(head, (0, -0.08, -0.06)),
            (0.27 * size, 0.32 * size),
            hair if rng.random() < 0.9 else self.skin,
        )
        look = np.array([rng.normal(0, 0.04), rng.uniform(0, 0.06), 0])
        oval(head + look, (0.22 * size, 0.3 * size), self.skin * self.shading**0.5)
        oval(head + 1.5 * look, (0.16 * size, 0.24 * size), self.skin)
        if rng.random() < 0.15:
            oval(head + look + (0, 0.22 * size, 0), (0.16, 0.11), hair)
        for x, y, wide in ((-0.09, -0.06, 0.055), (0.09, -0.06, 0.055), (0, 0.15, 0.07)):
            oval(
                head + 2 * look + size * np.array([x, y, 0.06]),
                (wide, 0.022),
                self.skin * rng.uniform(0.3, 0.75),
            )
        return in_bytes(picture * (1 + 0.07 * clouds(rng, 14))), outline

    def _resting_places(self):
        rng = self.rng
        lap, hanging, clasped, folded = (
            (0.35, 1.45, 0.7),
            (0.62, 1.75, 0.1),
            (0.06, 1.15, 0.55),
            (-0.3, 0.8, 0.4),
        )
        place = rng.choice([lap if self.seated else hanging, clasped, lap, folded], p=[0.55, 0.3, 0.1, 0.05])
        return (place + rng.normal(0, 0.08, (2, 3))) * [(-1, 1, 1), (1, 1, 1)]

    def pose(self):
        """The hands' places and their moves in one frame, the same for the trunk, and a seed for the rest."""
        rng = self.rng
        raised = rng.normal((0.45, 0.55, 0.75), (0.52, 0.6, 0.25), (2, 3))
        kind = rng.random()
        if kind < 0.25:  # at the chin, before the face or above it
            raised = rng.normal((0.15, -0.35, 0.6), (0.35, 0.4, 0.25), (2, 3))
        elif kind < 0.35:  # together
            raised[0, 0], raised[1] = 0.1, (0.1, *raised[0, 1:])
        if rng.random() < 0.3:
            raised[1] = raised[0] + rng.normal(0, 0.12, 3)
        active = (rng.random(2) < self.busy)[:, None]
        places = np.where(active, raised * [(-1, 1, 1), (1, 1, 1)], self.rest)
        moves = active * rng.normal(0, 1, (2, 3)) * np.exp(rng.uniform(-5, -1.7, (2, 1)))
        shift = rng.normal(0, self.sway * self.width, 2) * (1, 0.4)
        return (
            places,
            moves,
            shift,
            shift * rng.normal(0, 0.15, 2),
            np.where(active[:, 0], rng.integers(1, 1e9, 2), int(self.sway * 1e9)),
        )

    def draw(self, picture, pose, frame):
        """Draw on the picture, and give the places of the right hand, the left hand and the neck."""
        places, moves, shift, drift, seeds = pose
        shift = shift + frame * drift
        move = np.column_stack([np.eye(2), shift])
        trunk, outline = (cv2.warpAffine(each, move, (SIDE, SIDE)) for each in (self.trunk, self.outline))
        cv2.copyTo(trunk, (outline > 127).view(np.uint8), picture)
        hands = {}
        for index in np.argsort(places[:, 2]):
            place = places[index] + frame * moves[index]
            hands[index] = self._draw_arm(
                picture, 2 * index - 1, place, shift, np.random.default_rng(seeds[index])
            )
        return np.array([hands[0], hands[1], self.neck + shift])

    def _draw_arm(self, picture, side, hand, shift, rng):
        shoulder = np.array([0.48 * side, 0.04, 0])
        distance = np.linalg.norm(hand - shoulder)
        along, distance = (hand - shoulder) / distance, np.clip(distance, 0.45, 0.99 * (UPPER_ARM + FOREARM))
        hand = shoulder + distance * along
        part = (UPPER_ARM**2 - FOREARM**2 + distance**2) / (2 * distance)
        out = np.array([side * rng.uniform(0.1, 1.3), 1, -0.4])
        out -= along * (out @ along)
        elbow = shoulder + part * along + np.sqrt(UPPER_ARM**2 - part**2) * out / np.linalg.norm(out)
        wrist = elbow + 0.77 * (hand - elbow)
        hand, nearer = hand + rng.normal(0, 0.08, 3), 1 + self.perspective * hand[2]
        shoulder, elbow, wrist, hand = (
            self._pixels(shoulder + self.reach * (p - shoulder), shift)
            for p in (shoulder, elbow, wrist, hand)
        )
        skin = self.skin * rng.uniform(0.85, 1.12)
        for start, end, radius, covered in (
            (shoulder, elbow, 0.13, self.sleeve),
            (elbow, wrist, 0.1, (self.sleeve - 1) / 0.75),
        ):
            if covered < 1:
                self._limb(picture, start, end, 0.85 * radius * self.build, skin)
                self._limb(picture, start, (start + end) / 2, radius * self.build, skin)
            if covered > 0:
                self._limb(
                    picture,
                    start,
                    start + min(1, covered) * (end - start),
                    1.2 * radius * self.build,
                    self.sleeve_colour,
                )
        size, skin = self.hand_size * nearer * rng.uniform(0.85, 1.15), skin * rng.uniform(0.9, 1.15)
        self._limb(picture, (wrist + hand) / 2, hand, 0.11 * size, skin)
        heading, fan, fingers = (
            np.arctan2(*(hand - wrist)[::-1]),
            rng.uniform(0.08, 0.4),
            rng.uniform(0.08, 0.28),
        )
        for spread in (-1.5, -0.5, 0.5, 1.5, rng.choice([-4, 4])):
            angle = heading + fan * spread
            tip = hand + self.width * size * fingers * rng.uniform(0.7, 1.1) * np.array(
                [np.cos(angle), np.sin(angle)]
            )
            self._bar(picture, hand, tip, 0.03, skin * rng.uniform(0.65, 1.1))
        return hand


def _screen(rng):
    """Paints something that moves and is nobody: scrolling text, or a picture within the picture."""
    content = clutter(rng, rng.choice([0, 30, 100]))
    if rng.random() < 0.6:
        lettering(rng, content)
    if rng.random() < 0.3:
        content = cv2.resize(
            rng.choice([0, 255], (*rng.integers(2, 16, 2), 3)).astype(np.uint8), (SIDE, SIDE), interpolation=0
        )
    (top, left), (height, width) = rng.integers(0, SIDE - 20, 2), rng.integers(15, 90, 2)
    area = (
        np.s_[top : top + height // 4]
        if rng.random() < 0.4
        else np.s_[top : top + height, left : left + width]
    )
    speed, moving = (
        rng.choice([(0, 1), (0, -2), (1, 1), (0, 0)]),
        (clouds(rng, 6)[..., 0] > rng.uniform(-3, 1)).view(np.uint8),
    )

    if rng.random() < 0.3:
        lettering(rng, content)
    flicker, lamps = (
        rng.choice([0, 0.3]),
        (clouds(rng, 30)[..., 0] > 1).view(np.uint8) if rng.random() < 0.15 else None,
    )

    def paint(picture, frame):
        shown = cv2.copyTo(np.roll(content, frame * speed, (0, 1)), moving, content.copy())
        shown = cv2.convertScaleAbs(shown, alpha=1 + flicker * np.sin(frame / 4))
        picture[area] = (shown if lamps is None else cv2.copyTo(shown, lamps, picture.copy()))[area]

    return paint


def scene(rng):
    """Some moments of one scene: the cues, and for each person the places of `Figure.draw` and the width."""
    room, width = clutter(rng, rng.choice([0, 6, 25, 80])), rng.uniform(16, 28)
    neck = rng.uniform((50, 40), (78, 60))
    figures = [Figure(rng, neck, width)] if rng.random() < 0.88 else []
    if figures and rng.random() < 0.25:
        beside = neck + width * np.array([rng.choice([-1, 1]) * rng.uniform(1.5, 2.8), rng.normal(0, 0.3)])
        figures.append(Figure(rng, beside, width * rng.uniform(0.8, 1.2)))
    screens = [_screen(rng) for _ in range(rng.choice([0, 0, 0, 1, 2]) if figures else 2)]
    shake, noise, blur = rng.exponential(0.04), rng.exponential(0.7), rng.uniform(0.3, 0.8)
    grains = [rng.standard_normal((SIDE, SIDE, 3), np.float32) * noise * (1, 0.4, 0.4) for _ in range(3)]
    light = 1 + (rng.uniform(0, 0.15) * clouds(rng, 5) + rng.uniform(-0.1, 0.2)) * (1, 0, 0)

    view = cv2.getRotationMatrix2D(neck.tolist(), rng.normal(0, 5), 1)

    def frame(poses, moment, step):
        picture = room.copy()
        for paint in screens:
            paint(picture, 10 * moment + step)
        places = [figure.draw(picture, pose, step) for figure, pose in zip(figures, poses, strict=True)]
        picture = cv2.warpAffine(
            picture,
            view + rng.normal(0, shake, (2, 1)) * (0, 0, 1),
            (SIDE, SIDE),
            borderMode=cv2.BORDER_REPLICATE,
        )
        picture = cv2.cvtColor(cv2.GaussianBlur(picture, (3, 3), blur), cv2.COLOR_RGB2YCrCb)
        luma, red, blue = cv2.split(
            cv2.add(
                cv2.multiply(picture, light, dtype=cv2.CV_32F), grains[(moment + step) % 3], dtype=cv2.CV_8U
            )
        )
        return np.array([luma, cv2.blur(blue, (2, 2)), cv2.blur(red, (2, 2))]), [
            each @ view[:, :2].T + view[:, 2] for each in places
        ]

    grains, light = [each.astype(np.float32) for each in grains], light.astype(np.float32)
    poses = [[figure.pose() for figure in figures] for _ in range(POSES)]
    stills, places = zip(*(frame(each, moment, 0) for moment, each in enumerate(poses)), strict=True)
    far = [difference(stills[moment], stills[moment - 1]) for moment in range(POSES)]
    lively = liveliness(far)
    for moment, still in enumerate(stills):
        near = [difference(still, frame(poses[moment], moment, step)[0]) for step in (-1, 1)]
        # A hand that is held differs from no frame nearby.
        further = near if rng.random() < 0.2 else (far[moment], far[(moment + 1) % POSES])
        yield (
            cues_of(still, near, further, lively),
            [(each, figure.seen_width) for each, figure in zip(places[moment], figures, strict=True)],
        )
