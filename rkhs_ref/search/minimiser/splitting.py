"""A quick guess at the optimal face by ADMM, which needs one factor however many rows are free."""

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.search.minimiser.cholesky import PointCholesky, precision_for
from rkhs_ref.search.minimiser.dual import Dual
from rkhs_ref.search.minimiser.faces import Face, Pieces
from rkhs_ref.search.minimiser.gram import Gram

_RELAXATION = 1.8
_ROUNDS = 8
_STEPS_A_ROUND = 8


def guess_face(
    dual: Dual, gram: Gram, penalty: FloatArray, anchor: FloatArray
) -> tuple[Face, float]:
    """The face and the intercept. Steps alternate between the quadratic and the box."""
    n, pieces = len(dual.y), Pieces(dual)
    solve = PointCholesky(gram, np.arange(n), penalty, precision_for(gram, penalty, 0.1)).solve
    response = solve(np.ones(n)) if dual.intercept else np.zeros(n)
    ridge = penalty + dual.curvature
    slope, offset = penalty / ridge, pieces.shift / ridge
    intercept = 0.0
    face = pieces.face(slope * anchor - offset)
    for _ in range(_ROUNDS):
        before = face
        for _ in range(_STEPS_A_ROUND):
            smooth = solve(dual.y + penalty * (2 * face.coef - anchor))
            if dual.intercept:
                intercept = dual.imbalance(smooth) / float(response.sum())
                smooth = smooth - intercept * response
            anchor = anchor + _RELAXATION * (smooth - face.coef)
            face = pieces.face(slope * anchor - offset)
        if face.same_as(before):
            break
    return face, intercept
