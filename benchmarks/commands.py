"""Time the commands and the Python API on a video whose tracks are in the cache."""

import sys

from elan_strokes.core.timeline import Span, Tier
from elan_strokes.documents.eaf import Document
from timing import timed

API = "import sys, elan_strokes; elan_strokes.detect_file(sys.argv[1], training_tier='strokes')"
OVERLAY_LIMIT_S = 300


def measure_commands(video, seconds, examples, folder, environment):
    document = Document.new(video)
    document.add_tier(Tier("strokes", tuple(Span(*example) for example in examples)))
    document.write(folder / "talk.eaf")
    annotated = "talk.eaf --training-tier strokes"
    commands = {
        "--help": "--help",
        "cache": "cache",
        "track": "track talk.eaf",
        "detect": f"detect {annotated} -o found.eaf",
        "evaluate": f"evaluate {annotated}",
        "evaluate --compare": f"evaluate {annotated} --compare strokes",
        "report": f"report {annotated}",
        "preview": "preview talk.eaf",
    }
    if seconds <= OVERLAY_LIMIT_S:
        commands["preview --overlay"] = f"preview {annotated} --overlay overlay.mp4 --overwrite"
    runs = {name: ["-m", "elan_strokes", *words.split()] for name, words in commands.items()}
    for name, arguments in (runs | {"detect_file()": ["-c", API, "talk.eaf"]}).items():
        run = timed([sys.executable, *arguments], cwd=folder, env=environment)
        print(f"  {name} {run.seconds:.2f} s: CPU {run.cpu_seconds:.2f} s, {run.megabytes:.0f} MB")
