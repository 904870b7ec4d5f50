"""Finding documents from a video, videos from a document, and recordings to learn from."""

import os
import shutil
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from elan_strokes import Settings
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import MediaOffset, Span, Tier
from elan_strokes.documents import offsets
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.folders import annotated_tiers as tiers_located_by
from elan_strokes.documents.offsets import find_offset
from elan_strokes.documents.videos import choose_video, named_video
from elan_strokes.pipeline.locating import locate_media

MINE, THEIRS = (Span(100, 500), Span(900, 1300)), (Span(200, 700),)


@pytest.fixture(autouse=True)
def _home(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.chdir(tmp_path)


annotated_tiers = partial(tiers_located_by, locate=partial(locate_media, fit=None))


def video_at(name):
    path = Path(name).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(name)
    return path


def document_at(name, links, spans=MINE):
    (video, offset), *others = links.items()
    document = Document.new(Path(video), offset)
    for video, offset in others:
        document.link_video(Path(video), offset)
    document.add_tier(Tier("strokes", spans))
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    document.write(Path(name))
    return Document.read(Path(name))


@pytest.mark.parametrize(
    "folder", ["p/data/clips", "p/data/clips/eaf", "p/data", "p/data/eaf", "p/notes/ann"]
)
def test_a_document_near_the_video_gives_its_offset(folder):
    video = video_at("p/data/clips/v.mp4")
    video.with_name("broken.eaf").write_text("<")
    assert find_offset(video) is None
    document_at(f"{folder}/talk.eaf", {video_at("p/other.mp4"): 5, video: 2000})
    assert find_offset(video) == find_offset(video, THEIRS) == MediaOffset(2000, "read from talk.eaf")


@pytest.mark.parametrize("folder", [".elan_data", "Library/Preferences/ELAN"])
def test_a_far_document_is_found_among_the_recent_files(folder):
    video = video_at("p/v.mp4")
    path = document_at("elsewhere/talk.eaf", {video: 300}).path.resolve()
    assert find_offset(video) is None
    Path(folder).mkdir(parents=True)
    Path(folder, "elan.pfsx").write_text(
        '<preferences><prefList key="FrameManager.RecentFiles"><String>/gone.eaf</String>'
        f"<String>{path}</String></prefList></preferences>"
    )
    assert find_offset(video).milliseconds == 300


def test_another_video_of_the_same_name_does_not_count():
    video = video_at("p/day1/cam.mp4")
    document_at("p/day2/talk.eaf", {video_at("p/day2/cam.mp4"): 700})
    document_at("p/day3/talk.eaf", {"unplugged/cam.mp4": 900}, THEIRS)
    assert find_offset(video) is None
    assert find_offset(video, MINE) is None
    assert find_offset(video, THEIRS).milliseconds == 900


def test_a_copied_project_has_its_own_document():
    document_at("p/talk.eaf", {video_at("p/v.mp4"): 700})
    shutil.copytree("p", "copy")
    assert find_offset(Path("copy/v.mp4")).milliseconds == 700


def test_examples_break_a_tie_and_otherwise_the_user_does():
    video = video_at("p/v.mp4")
    document_at("p/mine.eaf", {video: 2000})
    document_at("p/theirs.eaf", {video: 0}, THEIRS)
    assert find_offset(video, [*MINE, Span(5000, 5400)]).milliseconds == 2000
    assert find_offset(video, THEIRS).milliseconds == 0
    for unsaved in ([], [Span(1, 2)]):
        with pytest.raises(StrokesError, match=r"0 ms in theirs.eaf, 2000 ms in mine.eaf.*media_offset"):
            find_offset(video, unsaved)
    assert find_offset(video, typed=2000) == MediaOffset(2000, "read from mine.eaf")
    assert find_offset(video, typed=5) is None


def test_a_bounded_search_looks_at_the_likely_places_first(monkeypatch):
    monkeypatch.setattr(offsets, "MOST_FOLDERS", 9)
    monkeypatch.setattr(offsets, "MOST_DOCUMENTS", 2)
    video = video_at("corpus/media/s29/v29.mp4")
    for number in range(30):
        document_at(f"corpus/eaf/s{number}/v{number}.eaf", {f"corpus/media/s{number}/v{number}.mp4": number})
    read = []
    original = Document.read_header
    monkeypatch.setattr(Document, "read_header", lambda path: read.append(path) or original(path))
    assert find_offset(video).milliseconds == 29
    assert len(read) <= 2


@pytest.mark.parametrize("mounted", ["Volumes/stick", "Volumes/server"])
def test_the_search_neither_leaves_nor_enters_a_drive(monkeypatch, mounted):
    video = video_at("Volumes/stick/v.mp4")
    document_at("Volumes/server/talk.eaf", {video: 700})
    assert find_offset(video).milliseconds == 700
    monkeypatch.setattr(os.path, "ismount", lambda path: path == Path(mounted).resolve())
    assert find_offset(video) is None


@pytest.mark.parametrize("flags", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000020}])
def test_a_document_in_the_cloud_is_not_downloaded(monkeypatch, flags):
    video = video_at("p/v.mp4")
    document_at("p/talk.eaf", {video: 700})
    stat = Path.stat
    monkeypatch.setattr(
        Path,
        "stat",
        lambda path, **how: SimpleNamespace(**flags) if path.suffix == ".eaf" else stat(path, **how),
    )
    assert find_offset(video) is None


def test_with_a_typed_offset_or_out_of_time_only_the_videos_folder_is_read(monkeypatch):
    video = video_at("p/media/v.mp4")
    document_at("p/talk.eaf", {video: 700})
    assert find_offset(video).milliseconds == 700
    assert find_offset(video, typed=5) is None
    monkeypatch.setattr(offsets, "MOST_SECONDS", 0)
    assert find_offset(video) is None
    document_at("p/media/v.eaf", {video: 300})
    assert find_offset(video) == find_offset(video, typed=5) == MediaOffset(300, "read from v.eaf")


@pytest.mark.parametrize(("fits", "chosen"), [((0.5, 7), "b.mp4"), ((6.5, 7), None), ((0, 2.5), None)])
def test_of_several_videos_only_a_clear_fit_is_taken(fits, chosen):
    document = document_at("p/talk.eaf", {video_at("p/a.mp4"): 0, video_at("p/b.mp4"): 1})
    arguments = document.path, document.videos, MINE, lambda video, spans, offset: fits[offset]
    if chosen:
        video, offset = choose_video(*arguments)
        assert (video.name, offset.milliseconds) == (chosen, 1)
    else:
        with pytest.raises(StrokesError, match=r"--video among a\.mp4, b\.mp4"):
            choose_video(*arguments)


def test_the_offset_of_a_named_video():
    a, b, other = map(video_at, ["p/a.mp4", "p/b.mp4", "p/smaller.mp4"])
    one, two = document_at("p/one.eaf", {a: 10}), document_at("p/two.eaf", {a: 10, b: 20})
    cases = [(two, b), (two, Path("b.mp4")), (one, other), (two, other)]
    results = [named_video(document.path, document.videos, video) for document, video in cases]
    assert [(video, at.milliseconds) for video, at in results] == [(b, 20), (b, 20), (other, 10), (other, 0)]
    assert "10 ms for a.mp4, 20 ms for b.mp4" in results[-1][1].reason


def test_videos_of_one_name_are_listed_with_their_folders():
    document = document_at("p/a.eaf", {video_at("p/front/1.mp4"): 0, video_at("p/side/1.mp4"): 0})
    with pytest.raises(StrokesError, match=r"front.1\.mp4, .*side.1\.mp4"):
        choose_video(document.path, document.videos, (), None)


def test_recordings_to_learn_from():
    video = video_at("p/v.mp4")
    document_at("p/a.eaf", {video: 40})
    document_at("p/copy/a.eaf", {video: 40}, (*MINE, Span(2000, 2400, "[auto 80%]")))
    document_at("p/guesses.eaf", {video_at("p/w.mp4"): 0}, (Span(0, 400, "[auto 80%]"),))
    document_at("p/lost.eaf", {"gone.mp4": 0})
    warnings = []
    (recording,) = annotated_tiers(
        Settings(learn_from='"p"; p/a.eaf', learn_from_tier="Str*"), warn=warnings.append
    )
    assert (recording.media.video, recording.offset.milliseconds, recording.examples.kept) == (
        video,
        40,
        MINE,
    )
    assert ["gone.mp4" in warning for warning in warnings] == [True]
    with pytest.raises(StrokesError, match="learn_from_tier to one of 'strokes'"):
        annotated_tiers(Settings(learn_from="p", learn_from_tier="phases"))
    with pytest.raises(StrokesError, match="does not exist"):
        annotated_tiers(Settings(learn_from="q", learn_from_tier="strokes"))


def test_learning_from_an_odd_folder():
    folder = Path("Ann; day 2")
    folder.mkdir()
    (folder / "v.mp4").write_bytes(b".")
    (folder / "broken.eaf").write_text("<")
    document = Document.new(folder / "v.mp4")
    document.add_tier(Tier("strokes", MINE))
    document.add_tier(Tier("strokes-review-next", THEIRS))
    document.write(folder / "good.eaf")
    assert [
        found.examples.kept
        for found in annotated_tiers(Settings(learn_from=str(folder), learn_from_tier="strokes*"))
    ] == [MINE]
    with pytest.raises(StrokesError, match="no annotated tier 'stokes'"):
        annotated_tiers(Settings(learn_from=str(folder), learn_from_tier="stokes"))
