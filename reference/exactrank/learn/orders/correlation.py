"""Kendall's tau and Spearman's rho of predictions, against preferences that may be partial."""

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.inputs import Mask


def rank_correlations(places: Indices, before: Mask) -> Floats:
    """For each row, tau and rho of the prediction in which a lower place is better.

    Labels with equal places give the mean over all the ways of breaking their tie. Both measures
    are 1 for a prediction that keeps every true preference, and -1 for one that reverses them all.
    Tau is (kept - reversed) / (pairs that the row orders). Rho is taken among the labels that the
    row orders, if it ranks those, with or without ties. Where one is undefined it is NaN.
    """
    used = before.any(axis=(0, 1)) | before.any(axis=(0, 2))
    if not used.all():  # of many labels, a few rows may mention very few
        places, before = places[:, used], before[:, used][:, :, used]
    true = before.astype(np.intp) - before.transpose(0, 2, 1)
    mentioned = np.count_nonzero(true, axis=2) > 0
    among = mentioned[:, :, None] & mentioned[:, None, :]
    predicted = np.sign(places[:, None, :] - places[:, :, None]) * among

    # Wins less losses is a label's mid-rank, centred and scaled.
    true_net, predicted_net = true.sum(axis=2), predicted.sum(axis=2)
    is_ranking = (np.sign(true_net[:, :, None] - true_net[:, None, :]) * among == true).all((1, 2))
    with np.errstate(invalid="ignore"):
        tau = (true * predicted).sum(axis=(1, 2)) / (true * true).sum(axis=(1, 2))
        rho = (true_net * predicted_net).sum(axis=1) / (true_net * true_net).sum(axis=1)
    return np.column_stack([tau, np.where(is_ranking, rho, np.nan)])
