"""The consensus of ballots by any method of `exactrank aggregate`, and how stable it is."""

from exactrank import moved
from exactrank.consensus.bradley_terry import Leaderboard
from exactrank.consensus.election import Consensus, aggregate
from exactrank.consensus.resampling import Stability, stability

__all__ = ["Consensus", "Leaderboard", "Stability", "aggregate", "stability"]

moved.publish(__name__)
