"""`verify --lean` builds in an empty folder. The tests start from a finished build, to save time.

`python -m tests.lean.resume BUILD WORDS...` runs `exactrank WORDS...` in that way.
"""

import shutil
import sys
from contextlib import contextmanager

from exactrank.cli.main import main
from exactrank_proofs import lean


def resuming(build, workspace=lean.workspace):
    @contextmanager
    def resumed(translation=None):
        with workspace(translation) as folder:
            shutil.copytree(build, folder / ".lake")
            yield folder

    return resumed


if __name__ == "__main__":
    lean.workspace = resuming(sys.argv[1])
    sys.exit(main(sys.argv[2:]))
