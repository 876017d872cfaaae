"""The exact PCA of all samples but one, from the PCA of all.

On the axes of all n samples, their scatter is the diagonal matrix of the eigenvalues. Taking out a sample with the
scores s subtracts z z' from it, where z is s times the root of n/(n-1). The new eigenvalues are the roots of a secular
equation, and each eigenvector follows from its root (Bunch, Nielsen and Sorensen 1978).
`few_out` takes out several samples.
"""

import numpy as np

from fer_bench.core.compiled import compiled
from fer_bench.numerics.few_out import eigenpairs_without, space_needed
from fer_bench.numerics.spectrum import ComponentRule, Spectrum, count_resolved, orientation

_MOST_SHARE_OF_SPACE = 0.3
_MOST_ITERATIONS = 200
_ROOT_TOLERANCE = 1e-10
_LEAST_GAP = 1e-9
"""Neighbouring eigenvalues that differ by less than this share are tied."""
_LEAST_SQUARED_SCORE = 1e-20
"""As a share of the eigenvalue. With a smaller score on an axis, the root cannot be told from that eigenvalue."""


@compiled(fastmath=True, error_model="numpy")
def _downdated(values: np.ndarray, z: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The leading eigenvalues of diag(values) - z z'. Their eigenvectors fill the rows of `vectors`.

    They are the roots x of the secular function, 1 - sum(z**2 / (values - x)). It has a pole at each of the falling
    `values`, and root j lies between `values[j + 1]` and `values[j]`. The root's vector is z / (values - x).
    """
    count, size = vectors.shape
    roots = np.empty(count)
    from_pole = np.empty(size)
    for j in range(count):
        # The function's sign halfway tells which pole is nearer. The root is found as a shift from that pole, which
        # keeps it accurate.
        half_gap = (values[j] - values[j + 1]) / 2
        secular_halfway = 1.0
        for t in range(size):
            secular_halfway -= z[t] * z[t] / (values[t] - values[j] + half_gap)
        if secular_halfway > 0:
            pole = j
            low, high = -half_gap, 0.0
        else:
            pole = j + 1
            low, high = 0.0, half_gap
        # These differences are stored. Within one expression, fastmath may add the shift to the pole first, and a
        # shift far smaller than the pole would then be rounded away.
        for t in range(size):
            from_pole[t] = values[t] - values[pole]

        # Use Newton's method, and bisect where its step would leave the bracket.
        shift = (low + high) / 2
        for _ in range(_MOST_ITERATIONS):
            secular = 1.0
            slope = 0.0
            for t in range(size):
                ratio = z[t] / (from_pole[t] - shift)
                secular -= z[t] * ratio
                slope -= ratio * ratio
            if secular > 0:
                low = shift
            else:
                high = shift
            # The step is taken on shift * secular, which has no pole at zero.
            step = shift * secular / (secular + shift * slope)
            if abs(step) <= _ROOT_TOLERANCE * abs(shift):
                break
            shift = shift - step if low < shift - step < high else (low + high) / 2

        roots[j] = values[pole] + shift
        norm = np.sqrt(-slope)
        for t in range(size):
            vectors[j, t] = z[t] / (from_pole[t] - shift) / norm
    return roots


def _has_distinct_roots(values: np.ndarray, z: np.ndarray, count: int) -> bool:
    """Whether the first `count` roots, and the one after them, each lie strictly between two poles."""
    upper = values[: count + 1]
    lower = values[1 : count + 2]
    has_ties = (upper - lower < _LEAST_GAP * upper).any()
    has_zero_score = (z[: count + 1] ** 2 < _LEAST_SQUARED_SCORE * upper).any()
    return not (has_ties or has_zero_score)


def can_leave_out(pca: ComponentRule, n_samples: int, n_left_out: int) -> bool:
    """Whether the method for several samples has a much smaller matrix to decompose than a new PCA has."""
    is_count = isinstance(pca.wanted, int)
    return is_count and space_needed(int(pca.wanted or 0), n_left_out) <= _MOST_SHARE_OF_SPACE * n_samples


class DowndatedPCA:
    """The PCA of all samples, from the (samples, samples) squared distances `between` them."""

    def __init__(self, between: np.ndarray) -> None:
        spectrum = Spectrum(between.astype(np.float64))
        vectors, lengths = spectrum.axes(len(between))
        self._values = lengths**2
        self._scores = (vectors * lengths).astype(between.dtype)

    def scores(self, pca: ComponentRule, left_out: np.ndarray) -> np.ndarray | None:
        """Every sample's scores on the axes of all samples but those `left_out`, or None if this way fails."""
        if not len(self._values):
            return None
        axes = self._axes_without_one(pca, left_out[0]) if len(left_out) == 1 else None
        if axes is None and can_leave_out(pca, len(self._scores), len(left_out)):
            axes = self._axes_without_few(pca, left_out)
        if axes is None:
            return None
        scores = self._scores @ axes
        # Move the origin to the mean of the other samples.
        scores += scores[left_out].sum(axis=0) / (len(scores) - len(left_out))
        return scores * orientation(np.delete(scores, left_out, axis=0))

    def _are_resolved(self, roots: np.ndarray, count: int) -> bool:
        """Rounding is in proportion to the first eigenvalue of all samples, which one left out may have set."""
        return count_resolved(np.concatenate([self._values[:1], roots]), self._scores.dtype) > count

    def _axes_without_few(self, pca: ComponentRule, left_out: np.ndarray) -> np.ndarray | None:
        count = pca.count(self._values, len(self._values))
        if count != pca.wanted:
            return None
        found = eigenpairs_without(self._values, self._scores[left_out].astype(float), len(self._scores), count)
        if found is None:
            return None
        roots, vectors = found
        return vectors.astype(self._scores.dtype) if self._are_resolved(roots, count) else None

    def _axes_without_one(self, pca: ComponentRule, left_out: int) -> np.ndarray | None:
        """None where ties make the equation singular, or where a component is too small to be found this way."""
        values = self._values
        n_samples = len(self._scores)
        z = self._scores[left_out].astype(float) * np.sqrt(n_samples / (n_samples - 1))
        count = pca.count(values, len(values))
        if isinstance(pca.wanted, float):
            count += 1  # Without the sample, that share of the variance may take one more component.
        if count >= len(values) - 1 or not _has_distinct_roots(values, z, count):
            return None

        vectors = np.empty((count, len(values)), self._scores.dtype)
        roots = _downdated(values, z, vectors)
        total = values.sum() - z @ z
        if isinstance(pca.wanted, float) and roots.sum() <= pca.wanted * total:
            return None
        n_kept = pca.count(roots, count, total)
        return vectors[:n_kept].T if self._are_resolved(roots, n_kept) else None
