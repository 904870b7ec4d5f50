import numpy as np
import pytest

from elan_strokes.video.frame_times import times_of_frames
from video_files import KINDS, write


@pytest.mark.parametrize("name", ["29.97-fps", "variable-rate-mkv", "sound-first", "edit-list"])
def test_a_counted_frame_gets_the_time_at_which_it_is_shown(tmp_path, name):
    kind = KINDS[name]
    path = write(tmp_path / f"clip.{kind.suffix}", kind, 2000)
    times = [float(1000 * n / kind.rate) for n in range(round(2 * kind.rate)) if kind.keeps(n)]
    times = [time for time in times if time >= kind.picture_from_ms]
    assert times_of_frames(path, np.arange(len(times))) == pytest.approx(times, abs=25)
    assert times_of_frames(path, np.arange(3)) == pytest.approx(times[:3], abs=25)
