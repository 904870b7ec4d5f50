"""How quickly the review page answers on a long video: from a key to the next clip, and learning again.

    python benchmarks/review_speed.py FOOTAGE.mp4 [--case 1080p:60] [--strokes 400] [--keys 100]

The footage is encoded as a camera would, looped, and tracked beforehand. The strokes to begin with are the
first of the run's own proposals: good for timing, and for nothing else. Each clip
is watched once and then decided within a second, as in the model of review_cost.py.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator import DECISION_S, Annotator
from elan_strokes.annotations.examples import read_examples
from elan_strokes.core.timeline import Span
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.preparing import prepare
from elan_strokes.pipeline.recording import NO_OFFSET
from elan_strokes.review.decisions import DecidedSpan, Work
from elan_strokes.review.fits import Training, learn
from long_videos import long_video
from served import reviewing, wait_until_ready

# From the key's own time stamp to the first screen refresh after the next clip's first frame was drawn.
_STOPWATCH = """() => {
  window.waits = [];
  let pressed = null;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  new MutationObserver(() => {
    if (pressed === null || "loading" in document.body.dataset) return;
    const since = pressed;
    pressed = null;
    requestAnimationFrame(() => waits.push(performance.now() - since));
  }).observe(document.body, { attributeFilter: ["data-loading"] });
}"""


def time_learning(recording, strokes):
    work = Work(tuple(map(DecidedSpan, strokes)), (Span(0, strokes[-1].end),))
    seconds = []
    for _ in range(5):
        start = time.perf_counter(), time.process_time()
        learn(Training(work, (), Method(), None), recording, [recording.extent])
        seconds.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    wall, cpu = np.median(seconds, axis=0)
    print(f"Learning again from {len(strokes)} strokes: {wall:.2f} s ({cpu:.2f} s of CPU), the median of 5")


def time_keys(inputs, keys):
    with reviewing(inputs) as (page, _):
        page.evaluate(_STOPWATCH)
        for number in range(keys):
            if not page.is_visible("#accept"):
                break
            page.wait_for_timeout(Annotator(page, (), 0).look().duration + 1000 * DECISION_S)
            page.keyboard.press("Enter" if number % 5 else "Delete")
            wait_until_ready(page)
        waits = page.evaluate("waits")
    median, most, worst = np.quantile(waits, [0.5, 0.95, 1])
    print(f"{len(waits)} keys to the next clip: median {median:.0f} ms, 95% {most:.0f}, worst {worst:.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--case", default="1080p:60")
    parser.add_argument("--strokes", type=int, default=400)
    parser.add_argument("--keys", type=int, default=100)
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="where the long video is kept for next time"
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        video = long_video(given.footage, given.case, given.keep or Path(folder))
        inputs = Inputs(video, (read_examples(()),), linked=NO_OFFSET)
        recording = prepare(inputs, Method())
        found = learn(Training(Work(), (), Method(), None), recording, [recording.extent]).result.proposals
        strokes = [proposal.span for proposal in found[: given.strokes]]
        time_learning(recording, strokes)
        examples = read_examples(strokes, [Span(0, strokes[-1].end)])
        time_keys(replace(inputs, tiers=(examples,)), given.keys)


if __name__ == "__main__":
    main()
