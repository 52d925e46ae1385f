"""Which records stand once a whole history is applied, for what reads files rather than a stream."""

from itertools import groupby

import numpy as np

from glassvec.arrays import Array
from glassvec.records.order import rank_after
from glassvec.records.record import NO_PMID


def standing(pmids: Array, claims: Array) -> Array:
    """Whether each record stands, given them in the order in which they came. A claim of 0 is none.

    A deletion can stand, and a record without a PMID always does.
    """
    stands = np.ones(len(pmids), bool)
    order = np.argsort(pmids, kind="stable")
    ordered = pmids[order]
    follows = np.flatnonzero((ordered[1:] == ordered[:-1]) & (ordered[1:] != NO_PMID))
    repeated = order[np.union1d(follows, follows + 1)]  # Only these need a closer look.
    stands[repeated] = False
    for _, rows in groupby(repeated, pmids.__getitem__):
        stored = last = 0
        for row in rows:
            if (rank := rank_after(stored, int(claims[row]) or None)) is not None:
                stored, last = rank, row
        stands[last] = True
    return stands
