"""The second stage: tracking, once, and settling the media offset."""

from dataclasses import replace

from elan_strokes.core.progress import Progress, part_of, silent
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.other_recordings import find_other_tiers, prepare_others
from elan_strokes.pipeline.recording import Recording
from elan_strokes.pipeline.sources import track
from elan_strokes.pipeline.timing import check_within, settle_offset, stated_offset
from elan_strokes.video.source import open_video


def prepare(inputs: Inputs, method: Method, progress: Progress = silent) -> Recording:
    """Track the video, and those that `learn_from` names. Whatever can be refused is refused first."""
    warnings: list[str] = []
    video, strokes = open_video(inputs.video), inputs.examples.strokes
    stated = stated_offset(inputs.settings, inputs.linked, warnings)
    check_within(video, strokes, stated)
    method.check(inputs.examples)
    other_tiers = find_other_tiers(video.path, strokes, inputs.settings, warnings)

    own_share = 1 / (1 + len(other_tiers))
    recording = Recording(video.path, track(video, method, part_of(progress, 0, own_share)))
    offset = settle_offset(recording, strokes, stated, method.prior, warnings)
    others = prepare_others(other_tiers, warnings, part_of(progress, own_share, 1))
    return replace(recording, offset=offset, others=others, warnings=tuple(warnings))
