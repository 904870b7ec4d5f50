import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from lxml import etree

from documents_for_tests import SCENE, copy_of_video, rows_of, run, write_document
from elan_strokes.annotations.marks import is_marked
from elan_strokes.core.timeline import Span
from elan_strokes.corpus import batch, cluster
from elan_strokes.corpus.batch import run_batch
from elan_strokes.corpus.jobs import Recipe
from elan_strokes.corpus.workers import Failure, attempt, run_locally
from elan_strokes.documents.eaf import Document
from elan_strokes.tracking import cache

STROKES = SCENE.strokes()
RECIPE = Recipe(training_tier="* strokes")
BATCH = ("batch", "corpus", "--training-tier", "* strokes", "-o", "corpus/out")


@pytest.fixture(autouse=True)
def video(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    video = copy_of_video(tmp_path_factory, tmp_path / "corpus/media/v.mp4")
    write_document(Path("corpus/a.eaf"), video, {"Ann strokes": STROKES[:3]})
    write_document(Path("corpus/day 2/b.eaf"), video, {"Bo strokes": STROKES[:2]})
    return video


@pytest.fixture
def in_process(monkeypatch):
    """Spare the tests of the bookkeeping a worker's start."""
    monkeypatch.setattr(cluster, "run_locally", lambda work, jobs, _: ((j, attempt(work, j)) for j in jobs))


def written(folder):
    paths = [*Path(folder).rglob("*.eaf"), *Path(folder).glob("*.csv")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_corpus_with_bad_files(video):
    checked = [Span(0, STROKES[4].end)]
    tiers = {"L strokes": STROKES[:2], "L checked": checked, "R strokes": STROKES[:2]}
    write_document(Path("corpus/hands.eaf"), video, tiers | {"X strokes": [Span(0, 400, "hold")]})
    write_document(Path("corpus/new.eaf"), video, {})
    write_document(Path("corpus/lost.eaf"), Path("gone.mp4"), {"Cy strokes": STROKES})
    Path("corpus/broken.eaf").write_text("<")
    Path("corpus/._a.eaf").write_text("macOS")
    output = run(*BATCH, "--reviewed-tier", "* checked", "--workers", "2", status=1)
    assert "3 done, 0 unchanged, 0 edited and kept, 3 failed" in output
    assert "Failed: lost.eaf, tier 'Cy strokes': Cannot find the video" in output
    assert "detect --video" not in output

    files = rows_of(Path("corpus/out/files.csv"))
    assert [(row["document"], row["training_tier"], row["status"], row["examples"]) for row in files] == [
        ("a.eaf", "Ann strokes", "done", "3"),
        ("broken.eaf", "", "failed", ""),
        ("hands.eaf", "L strokes", "done", "2"),
        ("hands.eaf", "R strokes", "done", "2"),
        ("hands.eaf", "X strokes", "failed", ""),
        ("lost.eaf", "Cy strokes", "failed", ""),
        ("new.eaf", "", "done", "0"),
        ("day 2/b.eaf", "Bo strokes", "done", "2"),
    ]
    table, first_proposal = rows_of(Path("corpus/out/strokes.csv")), {}
    for row in (row for row in files if row["status"] == "done"):
        copy = Document.read(Path("corpus/out", row["document"]))
        assert copy.videos[0].locate() == video
        spans, key = copy.annotations(row["result_tier"]), (row["document"], row["training_tier"])
        starts = [int(each["start_ms"]) for each in table if (each["document"], each["training_tier"]) == key]
        assert starts == [span.start for span in spans]
        first_proposal[row["training_tier"]] = min(span.start for span in spans if is_marked(span.label))
    assert first_proposal["R strokes"] < checked[0].end <= first_proposal["L strokes"]


def test_only_what_changed_is_done_again(video, in_process):
    run(*BATCH)
    before = written("corpus/out")
    assert "0 done, 2 unchanged" in run(*BATCH)
    assert written("corpus/out") == before

    write_document(Path("corpus/a.eaf"), video, {"Ann strokes": STROKES[:4]})
    assert "1 done, 1 unchanged" in run(*BATCH)
    assert [row["examples"] for row in rows_of(Path("corpus/out/files.csv"))] == ["4", "2"]
    Path("corpus/out/a.eaf").unlink()
    assert "1 done, 1 unchanged" in run(*BATCH)
    shifted = run(*BATCH, "--media-offset", "40")
    assert "2 done" in shifted
    assert "Warning: a.eaf: media_offset is 40 ms" in shifted
    os.utime(video, (1, 1))
    assert "2 done" in run(*BATCH, "--media-offset", "40")


def test_what_someone_edited_is_never_overwritten(in_process):
    run(*BATCH)
    for name in ("a.eaf", "strokes.csv"):
        Path("corpus/out", name).write_text("my work")

    def edit_meanwhile(share, step):
        if step.startswith("0 of"):
            Path("corpus/out/day 2/b.eaf").write_text("my work")

    report = run_batch(Path("corpus"), Path("corpus/out"), Recipe(), progress=edit_meanwhile)
    assert (len(report.edited), report.tables[1].name) == (2, "strokes-1.csv")
    assert [row["status"] for row in rows_of(report.tables[0])] == ["edited", "edited"]
    shutil.rmtree("corpus/out/.elan-strokes")
    Path("corpus/out").rename("out")
    assert "2 edited and kept" in run(*BATCH[:-1], "out")
    assert {written("out")[name] for name in ("a.eaf", "day 2/b.eaf", "strokes.csv")} == {b"my work"}


def test_an_interrupted_batch_resumes(in_process):
    def interrupt(share, step):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_batch(Path("corpus"), Path("out"), RECIPE, progress=interrupt)
    report = run_batch(Path("corpus"), Path("out"), RECIPE)
    assert (report.unchanged, report.done) == ([Path("a.eaf")], [Path("day 2/b.eaf")])
    assert {row["document"] for row in rows_of(report.tables[1])} == {"a.eaf", "day 2/b.eaf"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("corpus --training-tier gest* -o out", "'gest*': fit the name to some of 'Ann strokes'"),
        ("corpus --reviewed-tier seen -o out", "tier like 'seen'"),
        ("corpus --learn-from corpus --learn-from-tier x -o out", "learn_from has a tier like 'x'"),
        ("corpus -o corpus", "their own folder"),
        ("corpus/media -o out", "no .eaf file"),
        ("corpus/a.eaf -o out", "not a folder"),
        ("corpus -o corpus/a.eaf/out", "Cannot create"),
    ],
)
def test_a_batch_that_cannot_work_does_not_start(monkeypatch, arguments, cause):
    monkeypatch.delattr(batch, "run_jobs")
    assert cause in run("batch", *arguments.split(), status=1)
    assert not Path("out").exists()


def test_a_worker_that_dies_or_raises_fails_only_its_own_job():
    jobs = ["1 + 1", "__import__('os')._exit(9)", "1 / 0", "__import__('os').environ['OMP_NUM_THREADS']"]
    results = dict(run_locally(eval, jobs, workers=2))
    assert results[jobs[0]] == 2
    assert isinstance(results[jobs[1]], Failure)
    assert "worker died" in results[jobs[1]].cause
    assert "ZeroDivisionError" in results[jobs[2]].cause
    assert 1 <= int(results[jobs[3]]) <= max(1, os.cpu_count() // 2)


def test_workers_end_when_the_batch_is_killed():
    job = "print(__import__('os').getpid(), flush=True) or __import__('time').sleep(600)"
    script = f"from elan_strokes.corpus.workers import run_locally; list(run_locally(eval, [{job!r}]))"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        try:
            # The pipe closes only when the worker, which shares it, has ended too.
            assert parent.communicate(timeout=60)[0] == b""
        finally:
            with suppress(psutil.NoSuchProcess):
                worker.kill()


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(video, in_process):
    distributed = pytest.importorskip("distributed")
    for number in range(3):
        write_document(Path(f"corpus/c{number}.eaf"), video, {"Cy strokes": STROKES[number : number + 2]})
    run_batch(Path("corpus"), Path("local"), RECIPE)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as dask:
        killed = []

        def kill_a_busy_worker(share, step):
            if share and not killed:
                busiest = max(dask.scheduler.workers.values(), key=lambda worker: len(worker.processing))
                killed.append(len(busiest.processing))
                psutil.Process(dask.workers[busiest.name].pid).kill()

        report = run_batch(
            Path("corpus"),
            Path("dask"),
            RECIPE,
            scheduler=dask.scheduler_address,
            progress=kill_a_busy_worker,
        )
    assert killed[0] > 0
    assert len(report.done) == 5
    assert written("dask") == written("local")


def test_track_fills_the_cache_and_names_what_it_cannot(tmp_path, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_CACHE", str(tmp_path / "cache"))
    Path("corpus/empty.MOV").touch()
    write_document(Path("corpus/lost.eaf"), Path("gone.mp4"), {})
    output = run("track", "corpus", status=1)
    assert "1 tracked, 2 failed" in output
    assert "empty.MOV is empty" in output
    assert "Cannot find gone.mp4" in output
    assert "Warning" not in output
    assert cache.usage().recordings == 1


def test_track_warns_of_a_cache_that_is_too_small(video, tmp_path, monkeypatch, in_process):
    monkeypatch.setenv("ELAN_STROKES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ELAN_STROKES_CACHE_LIMIT", "1kB")
    output = run("track", video, status=1)
    assert "the limit is 1 KB" in output
    assert "could not be kept" in output
    monkeypatch.setenv("ELAN_STROKES_CACHE", str(video / "cache"))
    assert "Nothing can be kept" in run("track", video, status=1)


def test_further_rounds_go_on_from_the_corrected_results(video, in_process):
    tiers = {"L strokes": STROKES[:2], "R strokes": STROKES[:1], "L checked": [Span(0, STROKES[1].end)]}
    write_document(Path("corpus/hands.eaf"), video, tiers)
    write_document(Path("corpus/new.eaf"), video, {})
    source, examples = "corpus", [3, 2, 1, 0, 2]
    latest = ["Ann strokes", "L strokes", "R strokes", "", "Bo strokes"]
    for folder, pattern in {"one": "* strokes", "two": "* strokes-*", "three": "* strokes-*-two"}.items():
        names = ("--training-tier", pattern, "--reviewed-tier", "* checked", "--tier-name", folder)
        output = run("batch", source, *names, "-o", folder)
        assert ("No examples in 1 of them, such as new.eaf" in output) == (folder == "one")
        assert "No tier like 'r checked'" in output
        assert "'l checked'" not in output
        rows = rows_of(Path(folder, "files.csv"))
        assert [int(row["examples"]) for row in rows] == examples
        assert [row["training_tier"] for row in rows] == latest
        for row in rows:
            accept_one_proposal(Path(folder, row["document"]), row["result_tier"])
        source, examples, latest = folder, [n + 1 for n in examples], [row["result_tier"] for row in rows]


def test_a_second_round_takes_no_stretches_to_review_as_examples(in_process):
    run("batch", "corpus", "--training-tier", "* strokes", "--tier-name", "found", "-o", "one")
    assert Document.read(Path("one/a.eaf")).tier_names[1:] == [
        "Ann strokes-found",
        "Ann strokes-found-review-next",
    ]
    run("batch", "one", "--training-tier", "*found*", "--find", "labels", "-o", "two")
    rows = [(row["training_tier"], row["examples"]) for row in rows_of(Path("two/files.csv"))]
    assert rows == [("Ann strokes-found", "3"), ("Bo strokes-found", "2")]


def test_a_round_that_passes_over_an_earlier_result_says_so(in_process):
    names = ("--training-tier", "Ann strokes", "--tier-name", "found")
    assert "already" not in run("batch", "corpus", *names, "-o", "one")
    assert Document.read(Path("one/a.eaf")).tier_names[1:] == ["found", "found-review-next"]
    assert "'found' was there already" in run("batch", "one", *names, "-o", "two")


def accept_one_proposal(path, tier):
    tree = etree.parse(path)
    value = next(
        v for v in tree.iterfind(f"TIER[@TIER_ID='{tier}']//ANNOTATION_VALUE") if is_marked(v.text or "")
    )
    value.text = "stroke"
    tree.write(path)
