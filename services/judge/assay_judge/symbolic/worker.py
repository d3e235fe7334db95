"""The child process that compares with SymPy."""

from typing import Any

from assay_judge.symbolic.algebra import SymPyAlgebra
from assay_judge.symbolic.comparison import Pair, compare
from assay_judge.symbolic.tree import Result
from assay_judge.worker_loop import serve


def _compared(*pair: Any) -> Result:
    try:
        return compare(Pair(*pair), SymPyAlgebra())
    except ImportError:
        raise
    except Exception:  # SymPy gives up with errors of every kind.
        return Result.UNKNOWN


if __name__ == "__main__":
    serve(_compared)
