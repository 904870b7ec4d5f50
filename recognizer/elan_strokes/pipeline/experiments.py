"""The learner for a subject, and the test of how good it is."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from elan_strokes.annotations.examples import Examples
from elan_strokes.core.arrays import Mask
from elan_strokes.core.timeline import Span
from elan_strokes.learning.learner import Learner, Prediction
from elan_strokes.learning.quality import FEWEST_EXAMPLES, Experiment, Trial, hold_out
from elan_strokes.learning.targets import Targets
from elan_strokes.learning.training import TrainingSet
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.recording import Recording
from elan_strokes.signals.subject import Subject, choose_subject


class Learners:
    """One tier's learner for whichever subject, each made once."""

    def __init__(self, recording: Recording, examples: Examples, method: Method) -> None:
        self._recording, self._examples, self._method = recording, examples, method
        self._made: dict[Subject, tuple[Learner, TrainingSet]] = {}

    def of(self, subject: Subject) -> tuple[Learner, TrainingSet]:
        if subject not in self._made:
            self._made[subject] = self._make(subject)
        return self._made[subject]

    def learn_and_test(self, subject: Subject, *, estimate: bool) -> tuple[Prediction, Trial]:
        """The held-out test takes about as long as the learning, so it gets another core."""
        (learner, training), count = self.of(subject), len(self._recording.tracks)
        if not estimate or len(self._examples.strokes) < FEWEST_EXAMPLES:
            return learner.learn(training.targets, 0, count), Trial(None)
        import sklearn.svm  # noqa: F401 (two threads that both began to import it could deadlock)

        with ThreadPoolExecutor(1) as pool:
            trial = pool.submit(hold_out, self.experiment(subject))
            return learner.learn(training.targets, 0, count), trial.result()

    def experiment(self, subject: Subject) -> Experiment:
        """Whatever the examples chose of the subject, each fold chooses again without its held-out ones."""
        tracks, (_, training) = self._recording.tracks, self.of(subject)

        def learner_for(targets: Targets) -> Learner:
            strokes = targets.strokes[targets.strokes[:, 0] < len(tracks)]
            return self.of(choose_subject(tracks, strokes, self._method.settings))[0]

        # An offset that was fitted to the examples leaves none of them unseen.
        blind = self._blind() & (not self._recording.offset.fitted)
        return Experiment(learner_for, training.targets, blind)

    def _make(self, subject: Subject) -> tuple[Learner, TrainingSet]:
        recording = self._method.view(self._recording, subject)
        tracks = recording.tracks
        training = recording.training_set(self._examples, self._method.signals(tracks, subject))
        visible = np.pad(tracks.visible, (0, len(training.signals) - len(tracks)))
        return self._method.learner(training.signals, visible), training

    def _blind(self) -> Mask:
        """All but the proposals that the user took over or rejected, and the gaps on both sides of them."""
        examples, extent = self._examples, self._recording.extent
        made = {span: examples.made[span] == "hand" for span in examples.strokes}
        spans = sorted([*examples.strokes, *examples.rejected])
        edges = [replace(extent, end=extent.start), *spans, replace(extent, start=extent.end)]
        shaped = (
            Span(before.end, max(span.end, after.start))
            for before, span, after in zip(edges, spans, edges[2:], strict=False)
            if not made.get(span)
        )
        return ~self._recording.mask(span for span in shaped if span.duration > 0)
