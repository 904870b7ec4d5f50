"""Time each feature through the command line, the API and ELAN, on a video whose tracks are in the cache."""

import sys

import numpy as np

from elan_strokes.core.timeline import Span, Tier, shift
from elan_strokes.documents.eaf import Document
from timing import timed

OVERLAY_LIMIT_S = 300
KEYPOINT_RATE = 30

ANNOTATED = "talk.eaf --training-tier strokes"
COMMANDS = {
    "--help": "--help",
    "cache": "cache",
    "track": "track talk.eaf",
    "detect": f"detect {ANNOTATED} -o found.eaf",
    "detect --person all --hand each": f"detect {ANNOTATED} --person all --hand each -o all.eaf",
    "detect --keypoints": f"detect {ANNOTATED} --keypoints points.csv -o points.eaf",
    "table": "table talk.eaf --tier strokes -o strokes.csv",
    "evaluate": f"evaluate {ANNOTATED}",
    "evaluate --compare": f"evaluate {ANNOTATED} --compare second",
    "report": f"report {ANNOTATED}",
    "preview": "preview talk.eaf",
    "preview --overlay": f"preview {ANNOTATED} --overlay overlay.mp4 --overwrite",
}
CALLS = {
    "detect_file()": "detect_file('talk.eaf', training_tier='strokes')",
    "evaluate(compare=)": "evaluate('talk.eaf', training_tier='strokes', compare='second')",
}


def write_keypoints(path, seconds, examples):
    """Of a made-up person whose right wrist rises and falls in each example."""
    times = np.arange(0, 1000 * seconds, 1000 / KEYPOINT_RATE)
    lift = np.zeros(len(times))
    for start, end in examples:
        lift += np.sin(np.pi * ((times - start) / (end - start)).clip(0, 1)) ** 2
    points = {"nose": (85, 20), "right_shoulder": (60, 50), "left_shoulder": (110, 50)}
    points |= {"right_wrist": (55, 120 - 30 * lift), "left_wrist": (115, 120)}
    jitter = np.random.default_rng(0)
    columns = [value + jitter.normal(0, 0.1, len(times)) for xy in points.values() for value in xy]
    header = ",".join(["time_ms", *(f"{name}_{axis}" for name in points for axis in "xy")])
    np.savetxt(path, np.column_stack([times, *columns]), "%.2f", ",", header=header, comments="")


def measure_commands(video, seconds, examples, recognizer):
    folder, strokes = recognizer.folder, tuple(Span(*example) for example in examples)
    document = Document.new(video)
    document.add_tier(Tier("strokes", strokes))
    document.add_tier(Tier("second", tuple(shift(strokes, 80))))
    document.write(folder / "talk.eaf")
    write_keypoints(folder / "points.csv", seconds, examples)

    runs = {name: ["-m", "elan_strokes", *words.split()] for name, words in COMMANDS.items()}
    runs |= {name: ["-c", f"import elan_strokes; elan_strokes.{call}"] for name, call in CALLS.items()}
    if seconds > OVERLAY_LIMIT_S:
        del runs["preview --overlay"]
    for name, arguments in runs.items():
        show(name, timed([sys.executable, *arguments], cwd=folder, env=recognizer.environment))
    show("ELAN with a report", recognizer.run(video, examples, report=folder / "elan.html")[0])
    show("ELAN with keypoints", recognizer.run(video, examples, keypoints=folder / "points.csv")[0])


def show(name, run):
    print(f"  {name} {run.seconds:.2f} s: CPU {run.cpu_seconds:.2f} s, {run.megabytes:.0f} MB", flush=True)
