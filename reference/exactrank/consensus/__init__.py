"""The consensus of ballots by any method of `exactrank aggregate`, and how stable it is."""

from exactrank.consensus.election import Consensus, aggregate

__all__ = ["Consensus", "aggregate"]
