"""Print `Generated.lean` for the `exactrank` that Python imports."""

import sys

from exactrank_proofs.translator import lean_text, translate

sys.stdout.buffer.write(lean_text(translate()).encode())
