"""Where the pickles of version 0.1.0 look for `Decision`."""

from exactrank_proofs.decide.decision import Decision as Decision
