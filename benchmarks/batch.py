"""Measure `elan-strokes batch` on drawn videos: against `detect`, for memory, unchanged, and learning.

python benchmarks/batch.py [--videos 10] [--documents 100] [--seconds 30]
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from elan_strokes.core.timeline import Tier, shift
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.documents.eaf import Document
from timing import timed


def run(cache: Path, *arguments: object) -> tuple[float, float]:
    """The seconds that a command takes, and the peak MB of all its processes together."""
    command = [sys.executable, "-m", "elan_strokes", *map(str, arguments), "--training-tier", "strokes"]
    environment = os.environ | {"ELAN_STROKES_CACHE": str(cache), "ELAN_STROKES_SHARED_CACHE": ""}
    result = timed(command, env=environment)
    return result.seconds, result.megabytes


def write_corpus(folder: Path, videos: dict[Path, Scene], documents: int) -> None:
    """Documents with five examples each, which link the videos in turn."""
    folder.mkdir()
    for number in range(documents):
        video = list(videos)[number % len(videos)]
        document = Document.new(video)
        later_ms = number // len(videos)  # so that no tier is a copy of another
        document.add_tier(Tier("strokes", tuple(shift(videos[video].strokes()[:5], later_ms))))
        document.write(folder / f"{number}.eaf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, default=10)
    parser.add_argument("--documents", type=int, default=100)
    parser.add_argument("--seconds", type=int, default=30)
    sizes = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        scenes = [Scene(duration_ms=1000 * sizes.seconds, seed=seed) for seed in range(sizes.videos)]
        videos = {write_video(scene, root / f"{scene.seed}.mp4", size=(320, 240)): scene for scene in scenes}
        write_corpus(root / "few", videos, sizes.videos)
        write_corpus(root / "many", videos, sizes.documents)
        print(f"{sizes.videos} drawn videos of {sizes.seconds} s at 320x240, on {os.cpu_count()} cores")

        in_turn = sum(
            run(root / "cache-1", "detect", path, "-o", root / path.name)[0]
            for path in root.glob("few/*.eaf")
        )
        together, cold = run(root / "cache-2", "batch", root / "few", "-o", root / "cold")
        print(f"Empty cache: detect in turn {in_turn:.1f} s, batch {together:.1f} s and {cold:.0f} MB")
        print(f"  ratio {together / in_turn:.2f} (target: at most 0.6)")

        _, few = run(root / "cache-2", "batch", root / "few", "-o", root / "warm")
        many_documents = (root / "cache-2", "batch", root / "many", "-o", root / "out")
        _, many = run(*many_documents)
        print(f"Full cache: {few:.0f} MB for {sizes.videos} documents, {many:.0f} MB for {sizes.documents}")
        print(f"  ratio {many / few:.2f} (target: no growth)")

        again, _ = run(*many_documents)
        print(f"Second batch over {sizes.documents} unchanged documents: {again:.2f} s (target: under 5 s)")

        for name, count in (("few", sizes.videos), ("many", sizes.documents)):
            corpus = root / name
            taught, _ = run(
                root / "cache-2", "batch", corpus, "--learn-from", corpus, "-o", root / f"{name}-taught"
            )
            print(f"Learning from the corpus itself, {count} documents: {taught / count:.2f} s for each")


if __name__ == "__main__":
    main()
