"""The dual of a two-class SVM by sequential minimal optimisation, on a float32 kernel matrix.

The method is LIBSVM's, with second-order selection (Fan, Chen and Lin 2005) and the same stopping rule. Its inner
loops have no branches, so they compile to vector instructions. It keeps the gradient in float32, and says so when
that is not enough. LIBSVM itself, in `libsvm`, has no such limit.
"""

import numpy as np

from fer_bench.core.compiled import compiled

TOLERANCE = 1e-3
_BLOCKED = np.float32(1e30)
"""Subtracted from the merit of a sample whose coefficient is at a bound. That excludes it without a branch."""
_LEAST_UNBLOCKED_GAP = -1e20
"""A lower gap can only belong to a blocked sample."""
_LEAST_CURVATURE = 1e-12
"""Stands for the curvature between two equal samples, so that it can be divided by."""
_BOUND_SLACK = 1e-12
"""A coefficient within this share of its range from a bound counts as being at the bound."""
_MOST_DRIFT = 2e3
"""The limit on the root of the summed squares of the gradient's updates. Each is rounded by about 1e-7 of its size."""
_MOST_ITERATIONS_PER_SAMPLE = 200
"""Ordinary problems take fewer than ten. Slow ones gain from LIBSVM's shrinking."""

_MAGNITUDE_BITS = 0x7FFFFFFF
_INDEX_BITS = 0xFFFFFFFF


@compiled()
def _argmax(values: np.ndarray) -> int:
    """The index of the last maximum of float32 values, found without a branch.

    The bits of floats are ordered as integers are, once the magnitudes of the negative ones are inverted. With those
    bits in the upper half of an int64 and the index in the lower half, one running maximum finds both.
    """
    bits = values.view(np.int32)
    best = np.int64(-(2**63))
    for t in range(len(bits)):
        word = np.int64(bits[t])
        ordered = word ^ ((word >> 31) & _MAGNITUDE_BITS)
        best = max(best, (ordered << 32) | t)
    return int(best & _INDEX_BITS)


@compiled(error_model="numpy")
def solve(
    kernel: np.ndarray, signs: np.ndarray, bounds: np.ndarray, typical_entry: float
) -> tuple[np.ndarray, float, bool]:
    """The signed coefficients, the bias and whether they are the solution, for labels of +1 and -1 and each sample's C.

    A sample's residual is its label minus its score without the bias. Each iteration raises the coefficient of the
    sample i with the largest residual, and lowers that of a sample j with a smaller one by as much. The problem is
    solved when no such pair's residuals differ by `TOLERANCE`. There is no solution if the iterations run out, or if
    rounding nears the tolerance.

    The kernel's diagonal must be constant, as it is for any function of distance. `typical_entry` is the magnitude of
    the kernel's values, from which the rounding is estimated.
    """
    n_samples = len(signs)
    coefficients = np.zeros(n_samples)
    lowest = np.zeros(n_samples)
    highest = np.zeros(n_samples)
    cannot_rise = np.zeros(n_samples, np.float32)
    cannot_fall = np.zeros(n_samples, np.float32)
    residuals = np.empty(n_samples, np.float32)
    # The values by which the next sample, i or j, is chosen.
    merits = np.empty(n_samples, np.float32)
    for t in range(n_samples):
        residuals[t] = signs[t]
        if signs[t] > 0:
            highest[t] = bounds[t]
            cannot_fall[t] = _BLOCKED
        else:
            lowest[t] = -bounds[t]
            cannot_rise[t] = _BLOCKED
        merits[t] = residuals[t] - cannot_rise[t]

    diagonal = kernel[0, 0]
    least_curvature = np.float32(_LEAST_CURVATURE)
    top_residual = np.float32(0)
    squared_updates = 0.0
    converged = False
    for _ in range(_MOST_ITERATIONS_PER_SAMPLE * n_samples):
        # Choose i, and then the j with which the objective improves most.
        i = _argmax(merits)
        top_residual = merits[i]
        row_i = kernel[i]
        for t in range(n_samples):
            gap = max(top_residual - residuals[t] - cannot_fall[t], np.float32(0))
            merits[t] = gap * gap / max(diagonal - row_i[t], least_curvature)
        j = _argmax(merits)

        # If that pair is within the tolerance, take the j with the widest gap. Stop if it is within it too.
        if top_residual - residuals[j] - cannot_fall[j] < TOLERANCE:
            for t in range(n_samples):
                merits[t] = top_residual - residuals[t] - cannot_fall[t]
            j = _argmax(merits)
            if merits[j] < TOLERANCE:
                # The middle of the gap is the bias, should every coefficient be at a bound.
                top_residual -= merits[j] / 2 if merits[j] > _LEAST_UNBLOCKED_GAP else 0
                converged = True
                break

        # Take the best step that keeps both coefficients within their bounds.
        row_j = kernel[j]
        step = (top_residual - residuals[j]) / (2.0 * max(diagonal - row_i[j], least_curvature))
        step = min(step, highest[i] - coefficients[i], coefficients[j] - lowest[j])
        squared_updates += (step * typical_entry) ** 2
        if squared_updates > _MOST_DRIFT**2:
            break
        for t, change in ((i, step), (j, -step)):
            coefficients[t] += change
            slack = _BOUND_SLACK * (highest[t] - lowest[t])
            cannot_rise[t] = _BLOCKED if coefficients[t] >= highest[t] - slack else 0
            cannot_fall[t] = _BLOCKED if coefficients[t] <= lowest[t] + slack else 0

        # Update the residuals, and with them the merits for the next i.
        float32_step = np.float32(step)
        for t in range(n_samples):
            residuals[t] -= float32_step * (row_i[t] - row_j[t])
            merits[t] = residuals[t] - cannot_rise[t]

    # The bias is the mean residual of the samples whose coefficients are at neither bound.
    total = 0.0
    n_free = 0
    for t in range(n_samples):
        if cannot_rise[t] == 0 and cannot_fall[t] == 0:
            total += residuals[t]
            n_free += 1
    bias = total / n_free if n_free else float(top_residual)
    return coefficients, bias, converged


@compiled()
def solve_each(
    kernel: np.ndarray, signs: np.ndarray, bounds: np.ndarray, typical_entry: float
) -> tuple[np.ndarray, np.ndarray, bool]:
    """`solve` for each row of `signs` and `bounds`, until one fails. One call saves a small set's time."""
    coefficients = np.zeros(signs.shape)
    biases = np.zeros(len(signs))
    for row in range(len(signs)):
        coefficients[row], biases[row], converged = solve(kernel, signs[row], bounds[row], typical_entry)
        if not converged:
            return coefficients, biases, False
    return coefficients, biases, True
