"""Every statistic again, slowly and plainly, in NumPy and SciPy. It shares no code or shortcut with the core."""

from itertools import combinations

import numpy as np
from scipy import optimize, special, stats
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

TIE = 1e-12


def unit_scale(returns):
    """Exactly, by powers of two, so that fourth powers stay in range."""
    return np.ldexp(returns, -np.frexp(np.abs(returns).max(axis=0))[1])


def centred(returns):
    once = returns - returns.mean(axis=0)
    return once - once.mean(axis=0)


def moments(returns):
    returns = unit_scale(returns)
    m2, m3, m4 = ((centred(returns) ** power).mean(axis=0) for power in (2, 3, 4))
    return returns.mean(axis=0) / centred(returns).std(axis=0, ddof=1), m3 / m2**1.5, m4 / m2**2


def autocorrelation(returns, lag):
    deviations = centred(unit_scale(returns))
    return (deviations[lag:] * deviations[:-lag]).sum(axis=0) / (deviations**2).sum(axis=0)


def variance_factor(sharpe, skewness, kurtosis):
    return 1 - skewness * sharpe + (kurtosis - 1) / 4 * sharpe**2


def influence(series):
    deviations = centred(unit_scale(series))
    standardised = deviations / deviations.std()
    return standardised - moments(series)[0] / 2 * (standardised**2 - 1)


def andrews_bandwidth(series):
    rho = np.clip(series[1:] @ series[:-1] / (series @ series), -0.97, 0.97)
    alpha = 4 * rho**2 / ((1 - rho) ** 2 * (1 + rho) ** 2)
    return np.clip(1.1447 * (alpha * len(series)) ** (1 / 3), 1, len(series) - 1)


def long_run_variance(series):
    width = andrews_bandwidth(series)
    weighted = sum((1 - lag / width) * (series[lag:] @ series[:-lag]) for lag in range(1, int(width) + 1))
    return (series @ series + 2 * weighted) / len(series)


def standard_error(returns, error_model="iid"):
    factor = variance_factor(*moments(returns))
    if error_model == "robust":
        factor = np.maximum(factor, [long_run_variance(influence(series)) for series in returns.T])
    return np.sqrt(factor / (len(returns) - 1))


def hurdle(trials, variance):
    gamma = np.euler_gamma
    return np.sqrt(variance) * max(
        0, (1 - gamma) * stats.norm.isf(1 / trials) + gamma * stats.norm.isf(1 / trials / np.e)
    )


def dsr(returns, trials, error_model="iid", variance=None):
    sharpe = moments(returns)[0]
    variance = sharpe.var(ddof=1) if variance is None else variance
    return stats.norm.cdf((sharpe - hurdle(trials, variance)) / standard_error(returns, error_model))


def min_track_record(returns, reference, confidence, error_model="iid"):
    sharpe, factor = moments(returns)[0], standard_error(returns, error_model) ** 2 * (len(returns) - 1)
    with np.errstate(divide="ignore"):
        return np.where(
            sharpe > reference, 1 + factor * (stats.norm.ppf(confidence) / (sharpe - reference)) ** 2, np.inf
        )


def sharpe_needed(skewness, kurtosis, periods, hurdle_sharpe, confidence):
    def surplus(sharpe):
        error = np.sqrt(variance_factor(sharpe, skewness, kurtosis) / (periods - 1))
        return sharpe - hurdle_sharpe - stats.norm.ppf(confidence) * error

    return optimize.brentq(surplus, hurdle_sharpe, hurdle_sharpe + 10, xtol=1e-14)


def max_trials(sharpe, error, variance, confidence):
    room = sharpe - stats.norm.ppf(confidence) * error
    return (
        0 if room < 0 else np.exp(optimize.brentq(lambda log: hurdle(np.exp(log), variance) - room, 0, 600, xtol=1e-13))
    )


def lo_factor(rho, periods_per_year):
    lags = np.arange(1, periods_per_year)
    return periods_per_year / np.sqrt(periods_per_year + 2 * ((periods_per_year - lags) * rho**lags).sum())


def cluster_labels(returns, threshold):
    distances = np.maximum(pdist(centred(unit_scale(returns)).T, "correlation"), 0)
    clusters = fcluster(linkage(distances, "complete"), threshold + TIE, "distance").tolist()
    by_first_appearance = list(dict.fromkeys(clusters))
    return [by_first_appearance.index(cluster) for cluster in clusters]


def half_sharpe(rows):
    flat = np.ptp(rows, axis=0) <= 1e-9 * np.abs(rows).max(axis=0)
    return np.array([0.0 if is_flat else moments(series)[0] for series, is_flat in zip(rows.T, flat, strict=True)])


def cscv(returns, blocks, metric):
    """The table of cases, as a dict of arrays."""
    periods, count = returns.shape
    block_of = np.searchsorted([block * periods // blocks for block in range(blocks)], np.arange(periods), "right") - 1
    score = half_sharpe if metric == "sharpe" else lambda rows: rows.mean(axis=0)
    size = np.ones(count) if metric == "sharpe" else np.abs(returns).max(axis=0)

    def best(scores):
        top = scores.argmax()
        return np.flatnonzero(scores >= scores[top] - TIE * np.maximum(size, abs(scores[top])))[0]

    cases = []
    for chosen in combinations(range(blocks), blocks // 2):
        inside = np.isin(block_of, chosen)
        train, test = score(returns[inside]), score(returns[~inside])
        winner = best(train)
        tied = np.abs(test - test[winner]) <= TIE * max(size[winner], abs(test[winner]))
        rank = stats.rankdata(np.where(tied, test[winner], test))[winner]
        omega = rank / (count + 1)
        loses = returns[~inside, winner].mean() < -TIE * np.abs(returns[:, winner]).max()
        cases.append(
            (chosen, winner, best(test), train[winner], test[winner], rank, np.log(omega / (1 - omega)), loses)
        )
    names = "in_sample_blocks", "winner", "oos_best", "in_sample", "out_of_sample", "oos_rank", "logit", "loses"
    return dict(zip(names, map(np.array, zip(*cases, strict=True)), strict=True))


def chacha8_words(seed, count):
    """The first words of Bernstein's ChaCha with 8 rounds, the seed as its key and a zero nonce."""
    start = np.zeros((16, -(-count // 16)), dtype=np.uint32)
    start[:6] = np.frombuffer(b"expand 32-byte k" + seed.to_bytes(8, "little"), "<u4")[:, None]
    start[12] = np.arange(start.shape[1])
    state = start.copy()
    for diagonal in (0, 1) * 4:
        for column in range(4):
            a, b, c, d = (4 * row + (column + diagonal * row) % 4 for row in range(4))
            for total, added, mixed, turn in ((a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)):
                state[total] += state[added]
                state[mixed] ^= state[total]
                state[mixed] = state[mixed] << np.uint32(turn) | state[mixed] >> np.uint32(32 - turn)
    return (state + start).T.ravel()[:count]


def block_length(returns):
    periods = len(returns)
    rho = min(0.95, max(np.abs(autocorrelation(returns, lag)).max() for lag in range(1, 6)))
    measured = 2.29 * (4 * rho**2 / (1 - rho**2) ** 2 * periods) ** (1 / 3)
    return min(int(max(measured, 0.7 * np.sqrt(periods)) + 0.5), periods // 10)


def allowance(returns, ratios, length):
    periods, lags = len(returns), np.arange(1, length)

    def ar1_ratio(rho):
        return 1 + 2 * ((1 - lags / length) * np.clip(rho, 0, 0.97) ** lags).sum()

    measured = autocorrelation(returns, 1)
    rho = np.clip(measured + (1 + 3 * measured) / periods, 0, 0.97)
    explained = np.array([ar1_ratio(each) for each in rho])
    excess = np.maximum(ratios / explained, ratios.mean() / ar1_ratio(measured.mean()))
    slow = np.clip(50 / length * (1 - (1 + 1.25 * np.sqrt(4 * length / 3 / periods)) / excess), 0, 1)
    unseen = (0.55 + 20 / periods) * max(0, 1 - periods / 1000)
    return np.sqrt(np.maximum((1 + rho) / (1 - rho) / explained, 1 + unseen + slow))


def familywise(returns, given_length, resamples, seed, unseen_trials=0, confidence=0.95):
    """The t-statistics, their allowances, the p-values and the lower bounds."""
    returns = unit_scale(returns)
    length = given_length or block_length(returns)
    periods, draws = len(returns), len(returns) // length
    sums = sum(np.roll(centred(returns), -offset, axis=0) for offset in range(length))
    observed = returns.sum(axis=0) / np.sqrt((sums**2).sum(axis=0) / length)
    ratios = (sums**2).mean(axis=0) / length / centred(returns).var(axis=0, ddof=1)
    allowed = np.ones(len(ratios)) if given_length else allowance(returns, ratios, length)
    starts = (chacha8_words(seed, resamples * draws).astype(np.uint64) * np.uint64(periods) >> np.uint64(32)).astype(
        int
    )
    drawn = sums[starts.reshape(resamples, draws)]
    spread = drawn.var(axis=1) * draws
    varies = spread > 1e-10 * (drawn**2).sum(axis=1) + 1e-18 * periods * centred(returns).var(axis=0)
    luck = np.where(varies, drawn.sum(axis=1) / np.sqrt(np.where(varies, spread, 1)), 0)
    if not given_length:
        luck /= 1 + (1 / (draws - 1) - 2 / (3 * draws)) / 4 * np.clip(luck**2 - 2.7, 0, 9)

    tested = observed / allowed
    order = np.argsort(-tested, kind="stable")
    reach = tested - 1e-9
    p_values = np.empty(len(order))
    p_values[order] = np.maximum.accumulate(
        [
            (1 + (luck[:, order[at:]].max(axis=1) >= reach[order[at]]).sum()) / (1 + resamples)
            for at in range(len(order))
        ]
    )
    own = (1 + (luck >= reach).sum(axis=0)) / (1 + resamples)
    critical = np.sort(luck.max(axis=1))[-int((1 - confidence + 1e-12) / (1 + unseen_trials) * (1 + resamples))]
    sharpe, _, kurtosis = moments(returns)
    mean_bound = sharpe - critical * allowed * np.sqrt(ratios / periods)
    bound = mean_bound / (1 + max(critical, 0) * np.sqrt((kurtosis - 1) / 4 / periods)) ** np.sign(mean_bound)
    return observed, allowed, np.minimum(1, p_values + unseen_trials * own), bound


def haircut(returns, method, tests):
    """The adjusted p-values and the haircut Sharpe ratios, from the definitions."""
    sharpe, root = moments(returns)[0], np.sqrt(len(returns))
    p_values = 2 * stats.norm.sf(np.abs(sharpe) * root)
    rank = stats.rankdata(p_values, "ordinal")
    harmonic = (1 / np.arange(1, tests + 1)).sum()
    adjusted = {
        "bonferroni": lambda at: tests * p_values[at],
        "sidak": lambda at: stats.binom.sf(0, tests, p_values[at]),
        "holm": lambda at: ((tests + 1 - rank) * p_values)[rank <= rank[at]].max(),
        "bh": lambda at: (tests / rank * p_values)[rank >= rank[at]].min(),
        "by": lambda at: (harmonic * tests / rank * p_values)[rank >= rank[at]].min(),
    }[method]
    adjusted = np.minimum(1, [adjusted(at) for at in range(len(sharpe))])
    return adjusted, np.sign(sharpe) * stats.norm.isf(adjusted / 2) / root


def steered_bars(returns, order, level, hidden_directions):
    """Each column's bar, with the trials tried in `order`."""
    periods, parts = len(returns), []
    units = centred(returns) / np.linalg.norm(centred(returns), axis=0)
    for column in order:
        new = units[:, column] - sum(part * (part @ units[:, column]) for part in parts)
        if new @ new > 1e-6:
            parts.append(new / np.linalg.norm(new))
    ranks = np.arange(1, len(parts) + 1)
    tails = (level / 2 / (ranks * (ranks + 1)) / special.comb(len(parts), ranks)) ** (1 / ranks)
    box = -np.sort(-np.abs(units.T @ np.transpose(parts)), axis=1) @ stats.norm.isf(tails / 2)
    ball = np.sqrt(stats.chi2.isf(level / 2, len(parts) + hidden_directions))
    bound = np.full(len(box), ball) if hidden_directions else np.minimum(ball, box)
    return bound / np.sqrt(1 - bound**2 / periods)
