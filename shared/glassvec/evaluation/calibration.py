"""Two ways from a score to a probability, and what each gives on pairs that it was not fitted to."""

from collections.abc import Callable

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from glassvec.arrays import Array
from glassvec.synonyms.paper import isotonic

FOLDS = 5
Regression = Callable[[Array, Array, Array], Array]
"""Takes scores, their labels and new scores. Gives the probabilities of the new ones."""


def logistic(scores: Array, labels: Array, new_scores: Array) -> Array:
    model = make_pipeline(StandardScaler(), LogisticRegression(C=np.inf)).fit(scores[:, None], labels)
    return np.asarray(model.predict_proba(new_scores[:, None])[:, 1])


REGRESSIONS: dict[str, Regression] = {"isotonic": isotonic, "logistic": logistic}


def held_out(regression: Regression, scores: Array, labels: Array) -> Array:
    """Each pair's probability, from a fit to the other folds."""
    probabilities = np.empty(len(scores))
    for seen, unseen in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(scores, labels):
        probabilities[unseen] = regression(scores[seen], labels[seen], scores[unseen])
    return probabilities
