"""The tuned constants of the default learner. docs/accuracy.md shows what the main ones contribute.

All were chosen together, as one set for every benchmark case.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Belief:
    """The weights in a blend that are expected before any example is seen."""

    of_prior: float
    of_examples: float
    spread_of_prior: float
    spread_of_examples: float
    log_odds_against: float = 0.0


@dataclass(frozen=True)
class Parameters:
    c: float = 1.0
    gamma: float = 0.003
    """About one over the number of features."""
    reach: float = 17.0
    """Of the context, in samples, for strokes of `USUAL_LENGTH`."""
    reach_exponent: float = 0.8
    """How the reach grows with the examples' length. Long gestures still have sharp edges."""
    svm_share: float = 0.5
    """Of the examples' vote on what lies inside a stroke. The ridge regression has the rest."""
    ridge_alpha: float = 0.025
    """Its penalty at C = 1, for the rows of one example together."""

    network_share: tuple[float, float, float] = (0.3, 0.5, 0.5)
    """In a prior's log odds of inside, start and end. Its regressions have the rest."""
    clear_stroke: float = 1.0
    """Log odds. In a gesture where the two together never reach this, the network may decide alone."""
    inside_beliefs: tuple[Belief, ...] = (Belief(1.0, 0.55, 0.3, 0.4), Belief(0.0, 1.5, 0.3, 0.7, 3.0))
    """Either the tier is much like the prior's, or it holds something else, such as holds."""
    edge_belief: Belief = Belief(0.7, 0.7, 0.3, 0.4)
    observations: float = 4.0
    """How many independent observations one example and its surroundings are worth. An edge is one."""
    spread_of_intercept: float = 0.15

    lag_evidence: float = 4.0
    """The log odds that a clear boundary gives for its lag."""
    against_other_units: float = 1.0
    """Log odds. Most tiers hold strokes, and long strokes are easily taken for whole gestures."""
    correction_weight: float = 2.0
    """Of a rejected proposal or a moved boundary, against time that was merely annotated."""
    doubt_elsewhere: float = 20.0
    """So many examples on other tiers are trusted by half about where strokes lie on this one."""
    rejection_log_odds: float = 2.0
    """Without examples: against a stroke, at a moment that looks just like a rejected proposal."""
    rejection_c: float = 0.2
    """Times C, for that likeness. Low, or the SVM would tell the rejected ones even from their own kind."""

    inside_worth: float = 3.0
    """How many independent observations the inside of a stroke is worth to the decoder."""
    edge_worth: float = 1.2
    stroke_cost: float = 2.5
    """Log odds, so that a doubtful flicker is no stroke. It falls for units shorter than `USUAL_LENGTH`."""
    threshold: float = 0.48
    """The probability above which a moment is better inside a proposal. Kappa is best a little under half."""
    boundary_gain: float = 0.5
    """Of a right boundary, against 1 for a right inside."""
    proposal_cost: float = 0.4
    """On that scale. So a stroke is split where the chance of a boundary exceeds 0.4."""
    boundary_tolerance: float = 0.08
    """How near a boundary must be to count as right, as a share of the strokes' length."""


USUAL_LENGTH = 17
"""Of a stroke, in samples."""
