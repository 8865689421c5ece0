import Spec.Numbers
import Spec.Ranking
import Spec.Distribution
import Spec.Relation
import Spec.RankingLosses
import Spec.PositionLosses
import Spec.Voting
import Spec.Risk
import Spec.Choice
import Spec.Duels
import Spec.Models
import Spec.Characterisation
import Spec.Certificate

/-!
# The definitions

The imports above are in reading order. The first four fix the notation. The last two say what it
means to minimise a loss from pairwise probabilities, and what a certificate claims. The others
mirror the modules of Python's `exactrank.spec`, name for name.

HF is Hüllermeier and Fürnkranz, *On Loss Functions in Label Ranking and Risk Minimization by
Pairwise Learning*. CV is Clémençon and Vogel, *A Multiclass Classification Approach to Label
Ranking* (slides).

Every function is total. Where Python refuses an input, the value here means nothing (x / 0 is 0,
for example), and the theorems exclude that input by a hypothesis.
-/
