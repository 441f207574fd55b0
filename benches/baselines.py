"""What an expert would write in NumPy, with BLAS doing the heavy work: the speed to beat.

These skip input checks, ties and uneven blocks, so they are baselines and not oracles.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.special import ndtr, ndtri

CACHE_CELLS = 2**16


def pbo(returns: np.ndarray, blocks: int, metric: str) -> float:
    candidates = returns.shape[1]
    by_block = returns.reshape(blocks, -1, candidates)
    sums = by_block.sum(axis=1)
    squares = np.einsum("bij,bij->bj", by_block, by_block) if metric == "sharpe" else None
    # Only the splits that hold block 0: each is scored both ways, which covers the others.
    others = np.array(list(combinations(range(1, blocks), blocks // 2 - 1)))
    masks = np.zeros((len(others), blocks))
    masks[:, 0] = 1
    np.put_along_axis(masks, others, 1, axis=1)

    def scores(mask: np.ndarray) -> np.ndarray:
        # sum / sqrt(sum of squares) orders candidates as the Sharpe ratio does.
        score = mask @ sums
        if squares is not None:
            scale = mask @ squares
            score /= np.sqrt(scale, out=scale)
        return score

    overfit, step = 0, max(16, CACHE_CELLS // candidates)
    for start in range(0, len(masks), step):
        mask = masks[start : start + step]
        first, second = scores(mask), scores(1 - mask)
        for train, test in ((first, second), (second, first)):
            winner = np.take_along_axis(test, train.argmax(axis=1)[:, None], axis=1)
            rank = 1 + (test < winner).sum(axis=1, dtype=np.int32)
            overfit += np.count_nonzero(2 * rank <= candidates + 1)
    return overfit / (2 * len(masks))


def _sharpe_and_variance_factor(returns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    periods, candidates = returns.shape
    mean, moments = returns.mean(axis=0), np.zeros((3, candidates))
    step = max(8, CACHE_CELLS // candidates)
    for start in range(0, periods, step):
        centred = returns[start : start + step] - mean
        square = centred * centred
        moments += square.sum(axis=0), np.einsum("ij,ij->j", square, centred), np.einsum("ij,ij->j", square, square)
    m2, m3, m4 = moments / periods
    sharpe = mean / np.sqrt(m2 * periods / (periods - 1))
    return sharpe, 1 - m3 / m2**1.5 * sharpe + (m4 / m2**2 - 1) / 4 * sharpe**2


def expected_max_z(trials: float) -> float:
    gamma = np.euler_gamma
    return (1 - gamma) * ndtri(1 - 1 / trials) + gamma * ndtri(1 - 1 / (trials * np.e))


def deflated_sharpe(returns: np.ndarray, trials: float) -> np.ndarray:
    sharpe, factor = _sharpe_and_variance_factor(returns)
    return ndtr((sharpe - sharpe.std(ddof=1) * expected_max_z(trials)) * np.sqrt((len(returns) - 1) / factor))


def min_track_record(returns: np.ndarray) -> np.ndarray:
    sharpe, factor = _sharpe_and_variance_factor(returns)
    return np.where(sharpe > 0, 1 + factor * (ndtri(0.95) / sharpe) ** 2, np.inf)


def effective_trials(returns: np.ndarray) -> int:
    distance = 1 - squareform(np.corrcoef(returns, rowvar=False), checks=False)
    return int(fcluster(linkage(distance, "complete"), 0.5, "distance").max())


def _block_sums(centred: np.ndarray, block_length: int) -> np.ndarray:
    running = np.cumsum(np.vstack([np.zeros_like(centred[:1]), centred, centred[: block_length - 1]]), axis=0)
    return running[block_length:] - running[:-block_length]


def _resample_counts(periods: int, block_length: int, resamples: int, seed: int = 0) -> np.ndarray:
    starts = np.random.default_rng(seed).integers(periods, size=(resamples, periods // block_length))
    starts += periods * np.arange(resamples)[:, None]
    return np.bincount(starts.ravel(), minlength=resamples * periods).reshape(resamples, periods).astype(float)


def expected_sharpe(returns: np.ndarray, block_length: int) -> float:
    periods, spread = len(returns), returns.std(axis=0, ddof=1)
    sharpe, sums = returns.mean(axis=0) / spread, _block_sums(returns - returns.mean(axis=0), block_length)
    counts, squares = _resample_counts(periods, block_length, 500), sums * sums
    s1, s2 = counts @ sums, counts @ squares
    errors = (
        s1
        / np.sqrt(s2 - s1 * s1 / (periods // block_length))
        * np.sqrt(squares.sum(axis=0) / block_length)
        / (periods * spread)
    )
    errors = np.vstack([errors, -errors])
    winners = (sharpe + 1.2 * errors).argmax(axis=1)
    return 0.8 * (sharpe[winners] - errors[np.arange(len(errors)), winners] / 1.2).mean() + 0.2 * sharpe.max()


def comparison_p(pair: np.ndarray, block_length: int, resamples: int) -> float:
    periods, draws, terms = len(pair), len(pair) // block_length, np.hstack([pair, pair * pair])

    def difference_and_slopes(means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, square = means[..., :2], means[..., 2:]
        scale = [1, -1] / np.sqrt(square - mean * mean)
        return (mean * scale).sum(axis=-1), np.concatenate([square * scale**3, -mean / 2 * scale**3], axis=-1)

    centre = terms.mean(axis=0)
    blocks, (observed, slopes) = _block_sums(terms - centre, block_length) / block_length, difference_and_slopes(centre)
    drawn = blocks.take(np.random.default_rng(0).integers(periods, size=(resamples, draws)), axis=0)
    moved, own_slopes = difference_and_slopes(centre + np.ones(draws) @ drawn / draws)
    luck = abs(moved - observed) / (drawn @ own_slopes[..., None])[..., 0].std(axis=1, ddof=1)
    return (1 + (luck >= abs(observed) / (blocks @ slopes).std()).sum()) / (1 + resamples)


def familywise_p(returns: np.ndarray, block_length: int, resamples: int, seed: int = 0) -> np.ndarray:
    """Single-step p-values: the smallest equals the step-down test's."""
    periods = len(returns)
    draws = periods // block_length
    sums = _block_sums(returns - returns.mean(axis=0), block_length)
    squares = sums * sums
    observed = returns.sum(axis=0) / np.sqrt(squares.sum(axis=0) / block_length)
    counts = _resample_counts(periods, block_length, resamples, seed)
    s1, s2 = counts @ sums, counts @ squares
    maxima = np.sort((s1 / np.sqrt(s2 - s1 * s1 / draws)).max(axis=1))
    return (1 + resamples - np.searchsorted(maxima, observed)) / (1 + resamples)


def gate(returns: np.ndarray, block_length: int, count_trials: Callable[[np.ndarray], int] = effective_trials) -> bool:
    """All the work of one default gate."""
    dsr = deflated_sharpe(returns, max(2, count_trials(returns)))
    pbo(returns, 16, "sharpe")
    return bool(((dsr >= 0.95) & (familywise_p(returns, block_length, 1999) <= 0.05)).any())
