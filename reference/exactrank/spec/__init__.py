"""The specification: every loss, aggregator and model, as the papers state it and in their order.

Nothing here is clever. Where that is too slow, `exactrank` has a faster function of the same name,
which the tests hold to this one. An aggregator returns every ranking that ties for best.

- HF: Hüllermeier and Fürnkranz, *On Loss Functions in Label Ranking and Risk Minimization by
  Pairwise Learning*.
- CV: Clémençon and Vogel, *A Multiclass Classification Approach to Label Ranking*.
"""

from typing import TYPE_CHECKING

# isort: off
from exactrank.spec.top_label import *  # HF 2.2
from exactrank.spec.ranking_losses import *  # HF 3.1
from exactrank.spec.position_losses import *  # HF 3.2 and 3.3
from exactrank.spec.voting import *  # HF 4
from exactrank.spec.risk import *  # HF 5
from exactrank.spec.choice import *  # HF 6
from exactrank.spec.duels import *  # CV
from exactrank.spec.models import *  # CV's model, and Mallows's
from exactrank.spec.scores import *  # beyond the papers: scores with ties,
from exactrank.spec.retrieval import *  # several targets,
from exactrank.spec.lists import *  # lists of ids,
from exactrank.spec.elections import *  # and counted ballots

if not TYPE_CHECKING:  # a type checker follows the imports above, and cannot read a computed list
    __all__ = [name for name, value in list(globals().items()) if callable(value)]
