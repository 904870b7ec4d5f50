"""Each format holds one person, whose right wrist moves a pixel to the right in each of five frames."""

import json
import struct

import numpy as np
import pytest

from elan_strokes.core.errors import StrokesError
from elan_strokes.documents.keypoint_names import pattern_of
from elan_strokes.keypoints.formats import is_keypoints, read_keypoints
from elan_strokes.keypoints.points import our_names

FRAMES = range(5)
WRIST = [[100.5 + frame, 300] for frame in FRAMES]
MILLISECONDS = [40 * frame for frame in FRAMES]

# The header, and a row with its frame, time and x. A bar stands for a tab.
TABLES = {
    "ours": ("time_ms,right_wrist_x,right_wrist_y", "{ms},{x},300"),
    "envisionBOX": (
        "time,X_RIGHT_WRIST,Y_RIGHT_WRIST,Z_RIGHT_WRIST,visibility_RIGHT_WRIST",
        "{ms},{x},300,-1,0.9",
    ),
    "seconds": ("Take 1\n\nTime|RWrist.y|RWrist.x", "{s}|300|{x}"),
    "German Excel": ("sep=;\nZeile;time (s);wristRightX;wristRightY", "{frame};{s};{x};300"),
    "DeepLabCut": (
        "scorer,DLC,DLC,DLC\nbodyparts,r_wrist,r_wrist,r_wrist\ncoords,x,y,likelihood",
        "{frame},{x},300,1",
    ),
    "its human model": (
        "scorer,D,D,D,D\nbodyparts,wrist1,wrist1,forehead,forehead\ncoords,x,y,x,y",
        "{frame},{x},300,1,1",
    ),
}


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "points.csv"
    path.write_text(text.replace("|", "\t"), encoding)
    return path


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tables_of_named_points(tmp_path, form, encoding):
    header, row = TABLES[form]
    rows = "\n".join(row.format(frame=n, ms=40 * n, s=n / 25, x=100.5 + n) for n in FRAMES)
    path = saved(tmp_path, f"{header}\n{rows.replace('.', ',') if ';' in row else rows}\n", encoding)
    found = read_keypoints(path)
    assert is_keypoints(path)
    assert found.in_frames == ("coords" in header)
    assert found.times == pytest.approx(FRAMES if found.in_frames else MILLISECONDS)
    assert [person["right_wrist"].tolist() for person in found.people] == [WRIST]


def test_examples_that_say_where_the_hand_was_are_no_keypoints(tmp_path):
    assert not is_keypoints(saved(tmp_path, "start_ms,end_ms,right_hand_x,right_hand_y\n0,400,1,1"))


@pytest.mark.parametrize(
    ("name", "pattern"), [("a_hands.csv", "*_hands.csv"), ("data_a.csv", "data_*.csv"), ("x.pose", "*.pose")]
)
def test_how_other_recordings_keypoints_would_be_called(tmp_path, name, pattern):
    assert pattern_of(tmp_path / name, tmp_path / "a.eaf") == tmp_path / pattern


def test_names_of_points():
    names = [
        "left_eye",
        "LEFT_INDEX",
        "LEFT_INDEX_FINGER_MCP",
        "LEFT_INDEX_FINGER_TIP",
        "ring_r",
        "RH",
        "Nose",
    ]
    assert our_names([*names, "LEFT_FOOT_INDEX", "ring", "shoulder", "wrist1"]) == {
        "left_index_tip": 3,
        "right_ring_tip": 4,
        "right_hand": 5,
        "nose": 6,
    }


def test_points_that_were_missed_are_gaps(tmp_path):
    rows = ["0,5,6,0.9", "1,,,", "2,NA,NaN,1", "3,0,0,1", "4,5,6,0.01", "5,0,6,"]
    found = read_keypoints(saved(tmp_path, "\n".join(["coords,x_left,y_left,likelihood", *rows])))
    assert np.isfinite(found.people[0]["left_hand"][:, 0]).tolist() == [
        True,
        False,
        False,
        False,
        False,
        True,
    ]


def test_a_lone_hand_that_envisionbox_shifted_is_nobodys(tmp_path):
    names = [
        f"{axis}_{side}_{part}"
        for side in ("LEFT", "RIGHT")
        for part in ("WRIST", "THUMB_CMC")
        for axis in "XY"
    ]
    found = read_keypoints(saved(tmp_path, f"time,{','.join(names)}\n0,1,1,2,2,3,3,4,4\n40,3,3,4,4"))
    assert found.people[0]["left_wrist"][0].tolist() == [1, 1]
    assert np.isnan(found.people[0]["left_wrist"][1]).all()


@pytest.mark.parametrize(
    "text",
    [
        "scorer,D,D,D,D\nindividuals,a,a,b,b\nbodyparts,LH,LH,LH,LH\ncoords,x,y,x,y\n0,1,1,7,7\n1,2,2,8,8",
        "frame,person_id,LH_x,LH_y\n0,a,1,1\n0,b,7,7\n1,b,8,8\n1,a,2,2",
    ],
)
def test_several_people_in_one_table(tmp_path, text):
    people = read_keypoints(saved(tmp_path, text)).people
    assert [person["left_hand"][:, 0].tolist() for person in people] == [[1, 2], [7, 8]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("LH_x,LH_y\n1,1\n2,2", "has no times"),
        ("time_ms,nose_x,nose_y,paw_x,paw_y\n0,1,1,1,1", "no hand or wrist, among 'nose', 'paw'"),
        ("", "no hand or wrist"),
        ("time_ms,LH_x,LH_y", "no keypoints under its header"),
        ("time,LH_x,LH_y\n0,1,1\n1,2,2", "no stated unit"),
        ("time_ms,LH_x,LH_y\n0,1,1\nsoon,2,2", "Line 3 .* 'soon'"),
        ("time_ms,LH_x,LH_y\n0,1,1\n40,2.345.678,2", "Line 3 .* for a coordinate"),
        ("time_ms,LH_x,LH_y\n0,1,1\n40,2,2\n0,3,3", "does not rise at line 4"),
        ("time_ms,LH_x,LH_y\n0,1,1\n0,7,7\n40,2,2\n40,8,8", "column person"),
    ],
)
def test_a_table_says_what_it_lacks(tmp_path, text, cause):
    with pytest.raises(StrokesError, match=cause):
        read_keypoints(saved(tmp_path, text))


def openpose_body(x, frame, coco=False):
    """With the nose at x, and the right wrist as in WRIST if that is 120."""
    nose, right, left, wrist = (x, 100, 1), (x - 40, 150, 1), (x + 40, 150, 1), (x - 19.5 + frame, 300, 1)
    body = np.zeros((25, 3))
    if coco:
        body[[0, 1, 2, 5, 6, 10]] = nose, (x + 5, 95, 1), (x - 5, 95, 1), left, right, wrist
    else:
        body[[0, 1, 2, 5, 4]] = nose, (x, 150, 1), right, left, wrist
    hand = np.zeros((21, 3))
    hand[8] = x, 280, 0.8
    return {"pose_keypoints_2d": body.ravel().tolist(), "hand_right_keypoints_2d": hand.ravel().tolist()}


def write_openpose(folder, frames, name="talk"):
    for number, people in enumerate(frames):
        (folder / f"{name}_{number:012}_keypoints.json").write_text(json.dumps({"people": people}))


@pytest.mark.parametrize("coco", [False, True])
def test_openposes_people_are_kept_apart_in_whatever_order_it_lists_them(tmp_path, coco):
    write_openpose(tmp_path, [[openpose_body(x, n, coco) for x in (120, 500)[:: (-1) ** n]] for n in FRAMES])
    found = read_keypoints(tmp_path)
    assert (found.times.tolist(), found.in_frames) == (list(FRAMES), True)
    first, second = found.people
    assert first["right_wrist"].tolist() == (second["right_wrist"] - (380, 0)).tolist() == WRIST
    assert first["right_index_tip"][0].tolist() == [120, 280]
    assert np.isnan(first["left_wrist"]).all()


def test_a_passer_by_takes_nobody_along_and_a_change_of_shot_adds_nobody(tmp_path):
    frames = [[openpose_body(300 if n < 150 else 900, 0)] for n in range(200)]
    for n in range(50, 80):
        frames[n] = [openpose_body(20 * (n - 50), 0), *(frames[n] if abs(n - 65) > 1 else [])]
    write_openpose(tmp_path, frames)
    (speaker,) = read_keypoints(tmp_path).people
    assert speaker["nose"][70:, 0].tolist() == [300] * 80 + [900] * 50


def test_one_file_chooses_among_the_videos_in_a_folder(tmp_path):
    write_openpose(tmp_path, [[openpose_body(120, n)] for n in FRAMES])
    write_openpose(tmp_path, [[]] * 2, "empty room")
    assert len(read_keypoints(tmp_path / "talk_000000000003_keypoints.json").times) == 5
    for path, cause in ((tmp_path, "several videos"), (next(tmp_path.glob("empty*")), "found nobody")):
        with pytest.raises(StrokesError, match=cause):
            read_keypoints(path)
    (tmp_path / "talk_000000000002_keypoints.json").write_text('{"people": [{"pose_k')
    with pytest.raises(StrokesError, match=r"2_keypoints\.json is damaged"):
        read_keypoints(tmp_path / "talk_000000000003_keypoints.json")


def pose_file(version):
    def text(value):
        return struct.pack("<H", len(value)) + value.encode()

    content = struct.pack("<f4H", version, 640, 480, 0, 2)
    for name, points in (("POSE_LANDMARKS", ["RIGHT_WRIST"]), ("LEFT_HAND_LANDMARKS", ["any"] * 21)):
        content += text(name) + text("XYZC") + struct.pack("<3H", len(points), 1, 1)
        content += b"".join(map(text, points)) + bytes(4 + 6)
    values = np.zeros((5, 22, 4), "<f4")
    values[:, 0, :2], values[:, 0, 3], values[:, 1 + 4] = WRIST, 1, (7, 8, 9, 1)
    if version == 0:
        return (
            content
            + struct.pack("<2H", 25, 5)
            + b"".join(struct.pack("<Hh", 1, -1) + v.tobytes() for v in values)
        )
    content += struct.pack("<3H" if version == 0.1 else "<fIH", 25, 5, 1)
    return content + values[..., :3].tobytes() + values[..., 3].tobytes()


@pytest.mark.parametrize("version", [0, 0.1, 0.2])
def test_pose_files(tmp_path, version):
    path = tmp_path / "talk.pose"
    path.write_bytes(pose_file(version))
    found = read_keypoints(path)
    assert (found.times.tolist(), found.in_frames, found.picture_size) == (MILLISECONDS, False, (640, 480))
    assert found.people[0]["right_wrist"].tolist() == WRIST
    assert found.people[0]["left_thumb_tip"].tolist() == [[7, 8]] * 5
    for length in (0, 20, -9):
        path.write_bytes(pose_file(version)[:length])
        with pytest.raises(StrokesError, match=r"Cannot use talk\.pose"):
            read_keypoints(path)
