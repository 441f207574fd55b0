"""Every statistic again, slowly and plainly, in NumPy and SciPy. It shares no code or shortcut with the core."""

from itertools import combinations
from typing import NamedTuple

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


def block_starts(periods, length, resamples, seed):
    words = chacha8_words(seed, resamples * (periods // length)).astype(np.uint64)
    return (words * np.uint64(periods) >> np.uint64(32)).astype(int).reshape(resamples, -1)


def life_of(series):
    return ~np.isnan(series)


def fitted(series, factors):
    """Over one life: the return net of the fitted exposures, the betas, each period's weight, and the inflation."""
    periods, count = factors.shape
    terms = np.linalg.pinv(np.column_stack([np.ones(periods), factors]))
    betas, weights = terms[1:] @ series, periods * terms[0] * np.sqrt((periods - 1) / (periods - 1 - count))
    return series - factors @ betas, betas, weights, (weights**2).mean()


def each_life(returns, factors=None):
    """For each column: its own returns net of any factors, the periods' weights, and the inflation."""
    for series in returns.T:
        life = life_of(series)
        if factors is None:
            yield unit_scale(series[life]), 1, 1
        else:
            net, _, weights, inflation = fitted(series[life], factors[life])
            yield net, weights, inflation


def block_length(returns, factors=None):
    def called_for(series):
        rho = min(0.95, max(abs(autocorrelation(series, lag)) for lag in range(1, 6)))
        return 2.29 * (4 * rho**2 / (1 - rho**2) ** 2 * len(series)) ** (1 / 3)

    measured = max(called_for(series) for series, _, _ in each_life(returns, factors))
    return min(int(max(measured, 0.7 * np.sqrt(len(returns))) + 0.5), len(returns) // 10)


def allowance(measured, ratios, lives, lengths, length):
    """From each column's lag-1 autocorrelation, variance ratio, life and block length, and the sweep's block length."""

    @np.vectorize
    def ar1_ratio(rho, span):
        lags = np.arange(1, span)
        return 1 + 2 * ((1 - lags / span) * np.clip(rho, 0, 0.97) ** lags).sum()

    rho = np.clip(measured + (1 + 3 * measured) / lives, 0, 0.97)
    explained = ar1_ratio(rho, lengths)
    of_sweep = np.average(ratios, weights=lives) / ar1_ratio(np.average(measured, weights=lives), length)
    excess = np.maximum(ratios / explained, of_sweep)
    slow = np.clip(50 / lengths * (1 - (1 + 1.25 * np.sqrt(4 * lengths / 3 / lives)) / excess), 0, 1)
    unseen = (0.55 + 20 / lives) * np.maximum(0, 1 - lives / 1000)
    return np.sqrt(np.maximum((1 + rho) / (1 - rho) / explained, 1 + unseen + slow))


def block_sums(series, length):
    return sum(np.roll(series, -offset) for offset in range(length))


def without_skill(deviations, mean, life, length):
    """A loser that is quiet in most blocks is paid in proportion to its squares, and not evenly."""
    squares = np.zeros(len(life))
    squares[life] = deviations**2
    blocks = np.split(squares, range(length, len(life), length))
    quiet = sum(len(block) for block in blocks if block.mean() < 0.1 * squares[life].mean()) - (~life).sum()
    return deviations + mean * (1 - deviations**2 / squares[life].mean()) * (mean < 0 and quiet > life.sum() / 2)


def over_all_rows(sums, life):
    """A row outside the life stands for the nearest one inside that is a whole number of steps away."""
    (first, *_, last), step = np.flatnonzero(life), len(life)
    while step > len(sums):
        step //= 2
    rows = np.arange(len(life))
    rows = np.where(
        rows < first, first + (rows - first) % step, np.where(rows > last, last - (last - rows) % step, rows)
    )
    return centred(sums[rows - first])


def on_the_resampled_scale(t, series, own_length, periods, length):
    """Hall's cubic for the skewness that the resamples lack, and Wallace's formula there and back."""
    if len(series) == periods:
        return t

    def as_normal(value, blocks):
        freedom = 1.5 * blocks
        size = np.sqrt(freedom * np.log1p(value**2 * (1 - 1 / blocks) / freedom))
        return np.sign(value) * size * (8 * freedom + 1) / (8 * freedom + 3)

    skew = min(moments(series)[1], 0) * max(len(series) ** -0.5 - (periods // length * own_length) ** -0.5, 0) * (t > 0)
    target = as_normal(t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6, len(series) / own_length)
    return optimize.brentq(lambda value: as_normal(value, periods / length) - target, -1e6, 1e6, xtol=1e-13)


class Familywise(NamedTuple):
    t_statistic: np.ndarray
    allowance: np.ndarray
    p_value: np.ndarray
    bound: np.ndarray
    tested: np.ndarray
    critical_t: float
    best_by_luck: np.ndarray
    luck: np.ndarray


def familywise(returns, given_length, resamples, seed, unseen_trials=0, confidence=0.95, factors=None):
    """Columns may be NaN outside their lives. The allowance and the bound are those of a whole life."""
    periods, length = len(returns), given_length or block_length(returns, factors)
    nets, weights, inflations = zip(*each_life(returns, factors), strict=True)
    lives = np.array(list(map(len, nets)))
    lengths = np.full(len(lives), length) if given_length else np.minimum(length, lives // 10)
    ratios, sums = [], []
    for net, weight, own_length, life in zip(nets, weights, lengths, life_of(returns).T, strict=True):
        deviations = weight * centred(net) / centred(net).std(ddof=1)
        ratios.append((block_sums(deviations, own_length) ** 2).mean() / own_length)
        sums.append(
            over_all_rows(block_sums(without_skill(deviations, moments(net)[0], life, length), own_length), life)
        )
    (sharpe, _, kurtosis), ratios = np.transpose(list(map(moments, nets))), np.array(ratios)
    observed, measured = sharpe / np.sqrt(ratios / lives), np.array([autocorrelation(net, 1) for net in nets])
    allowed = np.ones(len(ratios)) if given_length else allowance(measured, ratios / inflations, lives, lengths, length)

    draws = periods // length
    drawn = np.transpose(sums)[block_starts(periods, length, resamples, seed)]
    spread = drawn.var(axis=1) * draws
    varies = spread > 1e-10 * (drawn**2).sum(axis=1) + 1e-18 * periods
    luck = np.where(varies, drawn.sum(axis=1) / np.sqrt(np.where(varies, spread, 1)), 0)
    if not given_length:
        luck /= 1 + (1 / (draws - 1) - 2 / (3 * draws)) / 4 * np.clip(luck**2 - 2.7, 0, 9)

    each = zip(observed / allowed, nets, lengths, strict=True)
    tested = np.array([on_the_resampled_scale(*its, periods, length) for its in each])
    order, reach = np.argsort(-tested, kind="stable"), tested - 1e-9
    p_values = np.empty(len(order))
    p_values[order] = np.maximum.accumulate(
        [
            (1 + (luck[:, order[at:]].max(axis=1) >= reach[order[at]]).sum()) / (1 + resamples)
            for at in range(len(order))
        ]
    )
    own, best = (1 + (luck >= reach).sum(axis=0)) / (1 + resamples), luck.max(axis=1)
    critical = np.sort(best)[-int((1 - confidence + 1e-12) / (1 + unseen_trials) * (1 + resamples))]
    mean_bound = sharpe - critical * allowed * np.sqrt(ratios / lives)
    bound = mean_bound / (1 + max(critical, 0) * np.sqrt((kurtosis - 1) / 4 / lives)) ** np.sign(mean_bound)
    p_values = np.minimum(1, p_values + unseen_trials * own)
    return Familywise(observed, allowed, p_values, bound, tested, critical, best, luck)


def gate_dsr(returns, trials, is_loser, error_model="iid", is_blind=False, factors=None):
    """Each column over its own life, with the proven losers left out of the variance."""
    nets, _, inflations = zip(*each_life(returns, factors), strict=True)
    sharpe, scale = np.array([moments(net)[0] for net in nets]), np.sqrt(len(returns) / np.array(list(map(len, nets))))
    by_luck, variance = inflations[scale.argmin()] / (len(returns) - 1), (sharpe / scale).var(ddof=1)
    if is_loser.any():
        kept = (sharpe / scale)[~is_loser]
        variance = min(variance, max(kept.var(ddof=1) if len(kept) > 1 else 0, by_luck))
    errors = np.array([standard_error(net[:, None], error_model)[0] for net in nets]) * np.sqrt(inflations)
    return stats.norm.cdf((sharpe - scale * hurdle(trials, max(variance, by_luck * is_blind))) / errors)


def resamples_taken(first, unseen_trials, deciding_p_value):
    """Four times as many, up to three times over, while the p-value is within three errors of 0.05."""
    resamples = first
    for _ in range(3):
        if not abs(np.sqrt(deciding_p_value(resamples)) - np.sqrt(0.05)) <= 1.5 * np.sqrt(
            (1 + unseen_trials) / resamples
        ):
            break
        resamples = 4 * resamples + 3
    return resamples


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


def expected_sharpe(returns, given_length, seed, factors=None):
    """The best column, and what to expect of it."""
    test, nets = (
        familywise(returns, given_length, 500, seed, factors=factors),
        [it[0] for it in each_life(returns, factors)],
    )
    sharpe, scale = np.array([(moments(net)[0], np.sqrt(len(returns) / len(net))) for net in nets]).T
    errors = np.vstack([test.luck, -test.luck]) * sharpe / test.t_statistic
    winners, best = ((sharpe + 1.2 * errors) / scale).argmax(axis=1), (sharpe / scale).argmax()
    scores = (sharpe - errors / 1.2)[np.arange(len(errors)), winners]
    return best, min(
        sharpe[best], scores.mean() + 0.2 * (sharpe[best] / scale[best] - (scores / scale[winners]).mean())
    )


def _rows_of_resamples(periods, length, resamples, seed):
    """Resamples by blocks by the rows of a block."""
    return (block_starts(periods, length, resamples, seed)[..., None] + np.arange(length)) % periods


def _beyond_block(rho, periods, length):
    rho, lags = np.clip(rho + (1 + 3 * rho) / periods, 0, 0.97), np.arange(1, length)
    return (1 + rho) / (1 - rho) / (1 + 2 * ((1 - lags / length) * rho**lags).sum())


def comparison(pair, given_length, resamples, seed, confidence=0.95):
    """Ledoit and Wolf's test, on each resample's own raw moments. Gives the difference, its margin and its p-value."""
    periods, pair = len(pair), pair / pair.std(axis=0)

    def difference_and_influence(rows):
        # The observed ratio is over T - 1, and each resample's moves from there.
        shifted = rows - pair.mean(axis=0) + moments(pair)[0]
        mean, square = shifted.mean(axis=0), (shifted**2).mean(axis=0)
        each = (square * (shifted - mean) - mean / 2 * (shifted**2 - square)) / (square - mean**2) ** 1.5
        return -np.diff(mean / np.sqrt(square - mean**2))[0], each[:, 0] - each[:, 1]

    def long_run_variance(length):
        return (block_sums(effects, length) ** 2).sum() / length / (periods - length)

    difference, effects = difference_and_influence(pair)
    length, allowed = given_length or max(block_length(pair), block_length(effects[:, None])), 1
    if not given_length:
        of_echoes = 2 - long_run_variance(length // 2) / long_run_variance(length)
        allowed = max(_beyond_block(autocorrelation(effects, 1), periods, length), of_echoes)
    error, luck = np.sqrt(allowed * long_run_variance(length) / periods), []
    for rows in _rows_of_resamples(periods, length, resamples, seed):
        moved, own = difference_and_influence(pair[rows.ravel()])
        luck.append(abs(moved - difference) / stats.sem(own.reshape(rows.shape).mean(axis=1)))
    critical = np.sort(luck)[-int((1 - confidence + 1e-12) * (1 + resamples))]
    return difference, critical * error, (1 + (np.array(luck) >= abs(difference) / error).sum()) / (1 + resamples)


def confidence_set(returns, given_length, resamples, seed, factors=None):
    """Each column's p-value, by dropping one at a time with every pair in memory."""
    periods, length = len(returns), given_length or block_length(returns, factors)
    nets, weights, _ = zip(*each_life(returns, factors), strict=True)
    sharpe, skewness, kurtosis = moments(np.transpose(nets))
    counted = sharpe if given_length else sharpe * (variance_factor(sharpe, skewness, kurtosis) >= 1)
    scores = stats.zscore(np.transpose(nets))
    effects = scores * np.transpose(weights) - counted / 2 * (scores**2 - 1)
    rows = _rows_of_resamples(periods, length, resamples, seed).reshape(resamples, -1)
    errors = effects[rows].mean(axis=1) * np.sqrt(rows.shape[1] / periods)
    gaps = errors[:, :, None] - errors[:, None]
    spread = np.sqrt((gaps**2).mean(axis=0)) + np.eye(len(sharpe))
    observed = (sharpe - sharpe[:, None]) / spread
    if not given_length:
        blocks, beyond = (
            0.6 * periods / length,
            _beyond_block(autocorrelation(np.transpose(nets), 1).mean(), periods, length),
        )
        size = np.sqrt(1.5 * blocks * np.log1p(observed**2 / beyond * (1 - 1 / blocks) / (1.5 * blocks)))
        observed = np.sign(observed) * size * (12 * blocks + 1) / (12 * blocks + 3)
    left, p_values, highest = list(range(len(sharpe))), np.ones(len(sharpe)), 0
    while len(left) > 1:
        among = observed[np.ix_(left, left)]
        ranges = (gaps / spread)[:, left][:, :, left].max(axis=(1, 2))
        highest = max(highest, (1 + (ranges >= among.max()).sum()) / (1 + resamples))
        p_values[left.pop(among.max(axis=1).argmax())] = highest
    return p_values
