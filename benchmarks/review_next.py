"""Simulate an annotator who reviews the suggested stretches, against one who annotates onward.

    python benchmarks/review_next.py FOLDER

Both start from the first two strokes and never err. Kappa and corrections (strokes to add, delete or move)
are those of the whole tier: the reviewed part, and the proposals for the rest.
"""

import argparse
import tempfile
from pathlib import Path

import av
import numpy as np

from cases import Case, print_header, print_row, read_cases
from elan_strokes import Span
from elan_strokes.annotations.scores import count_events, score
from elan_strokes.core.timeline import Cover, intersect, shift, total, union
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.sources import track
from elan_strokes.signals.subject import choose_person
from elan_strokes.tracking.tracks import to_samples
from elan_strokes.video.frames import read_frames
from elan_strokes.video.source import open_video
from protocols import proposed, run, unseen


def corrections(case, spans):
    """A proposal that touches a stroke but does not match it is moved, which is one correction."""
    spans = intersect(spans, [case.labelled])
    events = count_events(case.strokes, spans, [case.labelled])
    touching = min(
        sum(bool(Cover(there).overlap(span)) for span in here)
        for here, there in ((case.strokes, spans), (spans, case.strokes))
    )
    return events.misses + events.false_alarms - max(0, touching - events.hits)


def simulate(case, method, suggested, last_ms):
    """Rows of seconds reviewed, kappa and corrections left, one for each round."""
    reviewed, rows = [Span(0, case.strokes[1].end)], []
    while not rows or 1000 * rows[-1][0] < last_ms:
        checked = Cover(reviewed)
        known = [stroke for stroke in case.strokes if checked.overlap(stroke)]
        reviewed = union([*reviewed, *known])
        detection = run(case, known, method, reviewed)
        tier = sorted([*known, *proposed(detection)])
        seconds = total(intersect(reviewed, [case.labelled])) / 1000
        rows.append(
            (seconds, score(case.strokes, tier, [case.labelled]).frames.kappa, corrections(case, tier))
        )
        if suggested and len(detection.tiers) == 1:
            break
        onward = [Span(reviewed[0].end, reviewed[0].end + 3000 * method.settings.review_next)]
        reviewed += detection.tiers[1].spans if suggested else onward
    return np.array(rows)


def join(cases, path):
    """One video of all the cases in turn, each cut to an upright strip around the labelled person."""
    strokes, start = [], 0
    with av.open(path, "w") as container:
        stream = container.add_stream(
            "libx264", 25, {"crf": "18", "preset": "veryfast"}, width=320, height=320
        )
        for case in cases:
            tracks, video = track(case.video, Method()), open_video(case.video)
            person = tracks.people[choose_person(tracks, to_samples(case.strokes, len(tracks)))]
            width, height = video.size_within(200_000)
            half = min(height, width // len(tracks.people)) // 2
            middle = int(np.clip(np.nanmedian(person.in_picture[:, :2, 0]) * width, half, width - half))
            for frame in read_frames(video, (width, height), step_ms=40):
                if frame.time_ms < case.labelled.end // 40 * 40:
                    strip = np.pad(
                        frame.rgb()[:, middle - half : middle + half],
                        ((0, 0), (height // 2 - half,) * 2, (0, 0)),
                    )
                    picture = av.VideoFrame.from_ndarray(strip)
                    picture.pts = (start + frame.time_ms) // 40
                    container.mux(stream.encode(picture))
            strokes += shift(case.strokes, start)
            start += case.labelled.end // 40 * 40
        container.mux(stream.encode())
    return Case("joined", path, tuple(strokes), tuple(strokes), Span(0, start))


def compare(title, cases, all_cases, stretches, marks):
    curves = {True: [], False: []}
    for case in cases:
        for suggested, each in curves.items():
            method = unseen(
                all_cases, *(all_cases if case.name == "joined" else [case]), review_next=stretches
            )
            rows = simulate(case, method, suggested, 1000 * marks[-1])
            each.append([np.interp(marks, rows[:, 0], rows[:, column]) for column in (1, 2)])
    (kappa, left), (kappa_onward, left_onward) = (np.mean(curves[way], axis=0) for way in (True, False))
    by_hand = np.mean(
        [[sum(s.start >= 1000 * mark for s in case.strokes) for mark in marks] for case in cases], axis=0
    )
    print_header(
        f"{title}: seconds reviewed",
        "Kappa: suggested / onward",
        "Corrections left: suggested / onward",
        "Strokes left with no proposals",
    )
    for index, mark in enumerate(marks):
        print_row(
            mark,
            (kappa[index], kappa_onward[index]),
            f"{left[index]:.0f} / {left_onward[index]:.0f}",
            f"{by_hand[index]:.0f}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    cases = [case for case in read_cases(parser.parse_args().folder) if case.kind == "stroke"]
    with tempfile.TemporaryDirectory() as folder:
        compare("Mean of the cases", cases, cases, 2, (16, 20, 25, 30))
        compare("Joined", [join(cases, Path(folder, "joined.mp4"))], cases, 5, (20, 40, 80, 160))


if __name__ == "__main__":
    main()
