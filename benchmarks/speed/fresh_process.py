"""Fit each pickled job in turn, and print the clock when each is done.

This imports nothing heavy until it is asked to fit, so the first time includes every import.
"""

import pickle
import sys
import time
from pathlib import Path


def main() -> None:
    """Do what the peers are timed on: fit, average effects, and each row's effects."""
    jobs = pickle.loads(Path(sys.argv[1]).read_bytes())
    from mtcnnlstm import fit_mtcnnlstm

    for job in jobs:
        fit = fit_mtcnnlstm(**job, treatment="z", progress=False)
        fit.ate()
        fit.cate(job["data"])
        print(time.time())


if __name__ == "__main__":
    main()
