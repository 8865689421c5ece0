"""Kendall's tau and Spearman's rho of predictions, against preferences that may be partial."""

import numpy as np

from exactrank.data import Floats
from exactrank.learn.inputs import Cells, Mask


def rank_correlations(places: Cells, weak: Mask, *, coins: bool = True) -> Floats:
    """For each row, tau-b and rho of the prediction in which a lower place is better.

    `weak` is the truth, as from `weak_preferences`. Tau counts the pairs that the row orders or
    ties. Rho is taken among the labels of those pairs, if the row ranks them. Where the truth
    leaves a measure undefined it is NaN. With `coins`, equal places give the mean over all ways
    of breaking their tie; without, they are ties as in the truth, and a constant prediction has 0.
    """
    used = weak.any(axis=(0, 1)) | weak.any(axis=(0, 2))
    if not used.all():  # of many labels, a few rows may mention very few
        places, weak = places[:, used], weak[:, used][:, :, used]
    reverse = weak.transpose(0, 2, 1)
    true, compared = weak.astype(np.intp) - reverse, weak | reverse
    mentioned = np.count_nonzero(compared, axis=2) > 0
    among = mentioned[:, :, None] & mentioned[:, None, :]
    better = places[:, :, None] < places[:, None, :]
    predicted = (better.astype(np.intp) - better.transpose(0, 2, 1)) * among

    # Wins less losses is a label's mid-rank, centred and doubled.
    true_net, predicted_net = true.sum(axis=2), predicted.sum(axis=2)
    is_ranking = (np.sign(true_net[:, :, None] - true_net[:, None, :]) * among == true).all((1, 2))
    tie_sizes, true_squares = (weak & reverse).sum(axis=2) + 1, (true_net**2).sum(axis=1)
    # The squares of the best strict order: breaking a tie of t labels adds (t³ - t)/3.
    squares = true_squares + (tie_sizes**2 - 1).sum(axis=1) / 3
    pairs = (compared if coins else compared & (predicted != 0)).sum(axis=(1, 2))
    if not coins:
        complete = compared.sum(axis=(1, 2)) == among.sum(axis=(1, 2)) - mentioned.sum(axis=1)
        squares = np.where(complete, (predicted_net**2).sum(axis=1), squares)
    with np.errstate(invalid="ignore"):
        ordered = np.count_nonzero(true, axis=(1, 2))
        tau = (true * predicted).sum(axis=(1, 2)) / np.sqrt(ordered * pairs.clip(1))
        rho = (true_net * predicted_net).sum(axis=1) / np.sqrt(true_squares * squares.clip(1))
    return np.column_stack([tau, np.where(is_ranking, rho, np.nan)])
