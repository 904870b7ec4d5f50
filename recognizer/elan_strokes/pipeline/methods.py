"""A method is a tracker, its signals and a learner. Nothing else asks which method is running."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

from elan_strokes.annotations.examples import Examples
from elan_strokes.core.arrays import Array, Mask
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Settings
from elan_strokes.learning.adaptive import AdaptiveLearner
from elan_strokes.learning.baseline import PaperLearner
from elan_strokes.learning.learner import Learner
from elan_strokes.learning.network import Network, shipped_network
from elan_strokes.learning.parameters import Parameters
from elan_strokes.learning.prior import Prior, shipped_priors
from elan_strokes.pipeline.recording import Recording
from elan_strokes.signals.channels import describe
from elan_strokes.signals.subject import Subject
from elan_strokes.tracking.corner_tracker import CornerTracker
from elan_strokes.tracking.hand_tracker import HandTracker
from elan_strokes.tracking.tracks import STEP_MS, Tracks
from elan_strokes.video.region import parse_region
from elan_strokes.video.source import Video


@dataclass(frozen=True)
class Method:
    """The adaptive method, which the others vary."""

    settings: Settings = field(default_factory=Settings)
    priors: tuple[Prior, ...] = field(default_factory=shipped_priors)
    network: Network = field(default_factory=shipped_network)
    parameters: Parameters = field(default_factory=Parameters)
    fills_box: bool = False
    """Whether to track somebody in `person_box` even if nobody is found there, which the cache lacks."""
    follows_subject: ClassVar[bool] = True
    """Whether it tells people and hands apart."""

    def check(self, examples: Examples) -> None:
        """Refuse, before the slow work, what this method cannot do."""

    def check_keypoints(self) -> None:
        """Refuse keypoints, if this method needs the pixels."""

    def tracker(self, video: Video) -> HandTracker:
        roi, around = self.settings.skin_roi, self.settings.person_box
        box = parse_region(around, video, "person_box") if around else None
        return HandTracker(video, parse_region(roi, video) if roi else None, box if self.fills_box else None)

    def view(self, recording: Recording, subject: Subject) -> Recording:
        """The recording as far as this method can see the subject in it."""
        return recording.of(subject) if self.follows_subject else recording

    def signals(self, tracks: Tracks, subject: Subject) -> Array:
        return describe(tracks.people[subject.person - 1], subject.hand)

    def learner(self, signals: Array, visible: Mask) -> Learner:
        settings = self.settings
        priors = [prior for prior in self.priors if settings.unit in ("auto", prior.design.unit)]
        return AdaptiveLearner(
            signals,
            visible,
            priors,
            self.network,
            self.parameters,
            self.hyperparameters,
            settings.sensitivity,
        )

    def settings_for(self, subject: Subject) -> Settings:
        name = self.settings.tier_name or f"{self.settings.name_of(subject.person)}-{subject.hand}"
        return replace(self.settings, tier_name=name, person=subject.person, hand=subject.hand)

    @property
    def hyperparameters(self) -> dict[str, float]:
        """Those that the user has set."""
        size = self.settings.context_size
        typed = {"reach": size and size / STEP_MS, "c": self.settings.svm_c, "gamma": self.settings.svm_gamma}
        return {name: value for name, value in typed.items() if value is not None}


class PaperMethod(Method):
    """Gebre and Wittenburg's, as the baseline."""

    follows_subject = False

    def check(self, examples: Examples) -> None:
        settings = self.settings
        for wrong, reason in (
            (not examples.strokes, "needs examples: choose a training tier"),
            (settings.learn_from, "learns from one video only: clear learn_from"),
            (settings.find == "labels", "finds only strokes: set find to strokes"),
            (settings.unit != "auto", "knows only what its examples show: set unit to auto"),
            (
                settings.person or settings.hand in ("left", "right", "each"),
                "tells no people or hands apart: set both to auto",
            ),
        ):
            if wrong:
                raise StrokesError(f"The paper's method {reason}, or use method adaptive.")

    def check_keypoints(self) -> None:
        raise StrokesError(
            "The paper's method looks at pixels: leave out the keypoints, or use method adaptive."
        )

    def tracker(self, video: Video) -> HandTracker:
        if not self.settings.skin_roi:
            raise StrokesError(
                "The paper's method needs a rectangle on skin: give skin_roi, or use method adaptive."
            )
        return CornerTracker(video, parse_region(self.settings.skin_roi, video))

    def signals(self, tracks: Tracks, subject: Subject) -> Array:
        assert tracks.corners is not None
        return tracks.corners

    def learner(self, signals: Array, visible: Mask) -> Learner:
        return PaperLearner(signals, visible, self.hyperparameters, self.settings.sensitivity)

    def settings_for(self, subject: Subject) -> Settings:
        return replace(self.settings, tier_name=self.settings.tier_name or "strokes-paper")


def method_for(settings: Settings) -> Method:
    return {"adaptive": Method, "paper": PaperMethod}[settings.method](settings)
