"""A pickle names the module of each class and function. Release 0.1.0's use these names."""

import sys

from exactrank_proofs import losses
from exactrank_proofs.claims import CLAIMS, kendall, statement
from exactrank_proofs.decide import decision

for old, new in {"claim": statement, "decision": decision, "named_losses": losses}.items():
    sys.modules[f"exactrank_proofs.{old}"] = new
for check in (claim.check for claim in CLAIMS if hasattr(claim.check, "__name__")):
    setattr(sys.modules[check.__module__], f"check_{check.__name__}", check)
vars(kendall).update(
    check_kemeny=kendall.theorem_2.check, check_borda=kendall.borda_approximation.check
)
