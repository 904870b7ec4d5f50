"""How well the tracker finds people, hands and shoulder widths, in clips with model-labelled positions.

Each clip is tracked with filters from a fit that did not see it. That takes about half an hour.
On the hand: of the moments when a labelled hand moves faster than half a shoulder width a second, the share
in which that hand's track is within a third of a shoulder width. A missing track counts as wrong.
"""

import argparse
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from cases import print_header, print_row
from drawn_people import scene
from elan_strokes.core.arrays import length
from elan_strokes.tracking.hand_tracker import HandTracker
from elan_strokes.tracking.heat_maps import Finders, shipped_finders
from elan_strokes.tracking.linking import assemble
from elan_strokes.tracking.measuring import Measuring
from elan_strokes.tracking.tracks import FACE, HEAD, STEP_MS
from fit_finders import RECIPES, as_json
from labelled_clips import read_clips

FOLDS = 4
DRAWN_SCENES = 5000


def follow(clip, finders):
    tracker = HandTracker(clip.video, finders=finders)
    with Measuring(clip.video, tracker) as measuring:
        measuring.wait()
        return assemble(measuring.so_far(), tracker.size)


def figures(clip, tracks):
    """On the hand, our width over the labelled one, and how often it is within 15% of that."""
    (times, parts), person = clip.labels, tracks.people[0]
    samples = (times // STEP_MS).astype(int).clip(0, len(tracks) - 1)
    pixels = person.in_picture[samples] * (clip.video.width, clip.video.height)
    width = np.nanmedian(clip.widths)
    moving = length(np.gradient(parts[:, :2], times / 1000, axis=0)) > width / 2
    moving &= ~np.isnan(parts[:, :2, 0])
    on_hand = (length(pixels[:, :2] - parts[:, :2]) < width / 3)[moving].mean()
    # The hands' places are given both in pixels and in widths, which tells the width.
    _, down = np.moveaxis(pixels[:, :2] - pixels[:, 2:], -1, 0)
    below_face = person.hands[samples, :, 1] - (HEAD - FACE)
    ratios = np.where(abs(below_face) > 0.5, down / below_face, np.nan) / width
    ratios = ratios[~np.isnan(ratios)]
    if not len(ratios):
        return float(on_hand), np.nan, 0.0
    return float(on_hand), float(np.median(ratios)), float(np.mean(abs(ratios - 1) < 0.15))


def report(clips, finders_for):
    print_header("Clip", "People: found / true", "Lost", "On the hand", "Width / shoulders", "Within 15%")
    rows = []
    for clip in clips:
        tracks = follow(clip, finders_for(clip))
        rows += [figures(clip, tracks)] if clip.labels else []
        found = sum(person.seen.any() for person in tracks.people)
        lost = 1 - float(tracks.people[0].seen.all(axis=1).mean())
        print_row(clip.name, (found, clip.people), lost, *(rows[-1] if clip.labels else 3 * [""]))
    print_row("mean", "", "", *np.nanmean(rows, axis=0).tolist())


def fitter(labelled):
    """A function that fits on some of these clips, and gives the JSON."""
    drawn = [moment for seed in range(DRAWN_SCENES) for moment in scene(np.random.default_rng(seed))]
    first = {name: recipe.on_drawn(drawn) for name, recipe in RECIPES.items()}
    moments = {clip: clip.moments() for clip in labelled}

    def fit(clips):
        real = [moments[clip] for clip in clips]
        return as_json({name: recipe.on_real(first[name], drawn, real) for name, recipe in RECIPES.items()})

    return fit


def held_out_finders(labelled, fit):
    """For each clip, from a fit that did not see it."""
    held_out = {}
    for fold in (labelled[start::FOLDS] for start in range(FOLDS)):
        held_out |= dict.fromkeys(fold, Finders.from_json(fit([c for c in labelled if c not in fold])))
    return held_out


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="with the folders bench, footage and hands")
    parser.add_argument(
        "--refit", action="store_true", help="also replace the shipped filters, from all clips"
    )
    parser.add_argument("--shipped", action="store_true", help="fit nothing: quick, but they saw these clips")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    clips = read_clips(arguments.folder)
    if arguments.shipped:
        return report(clips, lambda _: shipped_finders())
    labelled = [clip for clip in clips if clip.labels]
    fit = fitter(labelled)
    held_out, whole = held_out_finders(labelled, fit), fit(labelled)
    if arguments.refit:
        files("elan_strokes.tracking").joinpath("finders.json").write_text(whole, encoding="utf-8")
    return report(clips, lambda clip: held_out.get(clip) or Finders.from_json(whole))


if __name__ == "__main__":
    main()
