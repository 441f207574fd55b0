"""Searches that choose each trial after seeing earlier results.

A search takes `Trials` and a count, and leaves about that many trials in it, in the order in which they were tried. No
trial has a positive true mean unless `Trials` was given an edge.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

import numpy as np
import scenarios
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.signal import lfilter

Backtest = Callable[[np.ndarray], np.ndarray]


class BudgetSpent(Exception):
    pass


class Trials:
    """Scores trials by their Sharpe ratio on the first `seen` rows, and keeps them all.

    `cost` is the most that a trial pays a period, and `edge` is the annual Sharpe ratio of the best signals.
    """

    def __init__(self, rng: Generator, periods: int, seen: int | None = None, cost: float = 0, edge: float = 0) -> None:
        self.rng, self.periods, self.seen, self.cost, self.edge = rng, periods, seen, cost, edge
        self.tried: list[np.ndarray] = []
        self.budget = np.inf

    def score(self, returns: np.ndarray) -> float:
        if len(self.tried) >= self.budget:
            raise BudgetSpent
        net = returns - self.cost * self.rng.random() * returns.std() / scenarios.VOLATILITY if self.cost else returns
        self.tried.append(net)
        seen = net[: self.seen]
        mean = seen.sum() / len(seen)
        return float(mean / np.sqrt(max(seen @ seen / len(seen) - mean**2, 1e-300)))

    def signals(self, count: int) -> np.ndarray:
        """Independent strategies, a row each, of which the first three have the edge."""
        return scenarios.with_edge(scenarios.independent(self.rng, self.periods, count), slice(3), self.edge).T.copy()

    def market(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Features, a row each, and the market's moves, which only the first feature predicts."""
        features = self.rng.standard_normal((count, self.periods))
        predictable = self.edge / np.sqrt(scenarios.PERIODS_PER_YEAR * 2 / np.pi) * features[0]
        return features, scenarios.VOLATILITY * (self.rng.standard_normal(self.periods) + predictable)

    def run(self, search: Search, count: int) -> np.ndarray:
        self.budget = count
        with suppress(BudgetSpent):
            search(self, count)
        return np.array(self.tried).T


class PrunedTrials(Trials):
    """Stops a trial that is behind the median of the finished ones, at a tenth, a fifth or two fifths of the rows.

    The search is told only that it ranks below them all, and how it stood when it was stopped.
    """

    WARM_UP_TRIALS = 5

    def run(self, search: Search, count: int) -> np.ndarray:
        self.checks = np.array([1, 2, 4]) * self.periods // 10
        self.finished: list[np.ndarray] = []
        self.stops: list[int] = []
        returns = super().run(search, count)
        return np.where(np.arange(self.periods)[:, None] < self.stops, returns, np.nan)

    def score(self, returns: np.ndarray) -> float:
        whole = super().score(returns)
        so_far = np.cumsum(returns)[self.checks - 1] / np.sqrt(np.cumsum(returns**2)[self.checks - 1] * self.checks)
        is_behind = len(self.finished) >= self.WARM_UP_TRIALS and so_far < np.median(self.finished, axis=0)
        if np.any(is_behind):
            self.stops.append(self.checks[np.argmax(is_behind)])
            return so_far[np.argmax(is_behind)] - 1
        self.finished.append(so_far)
        self.stops.append(self.periods)
        return whole


Search = Callable[[Trials, int], object]


# What is searched over. Each gives the backtest of a vector of `size` parameters.


def blends(trials: Trials, size: int) -> Backtest:
    signals = trials.signals(size)
    return lambda weights: weights @ signals


def long_or_short(trials: Trials, size: int) -> Backtest:
    """On the sign of a blend of features, so no trial is a linear blend of the others."""
    features, moves = trials.market(size)
    return lambda weights: np.sign(weights @ features) * moves


@cache
def real_moves() -> np.ndarray:
    from arch.data import sp500

    return sp500.load()["Adj Close"].pct_change().to_numpy()[1:]


def real_prices(trials: Trials, size: int) -> Backtest:
    """Long or flat on a blend of lagged moves of the S&P 500. Each move's sign is tossed, so none can be predicted."""
    first = trials.rng.integers(len(real_moves()) - trials.periods - size + 1)
    moves = real_moves()[first:][: trials.periods + size] * trials.rng.choice([-1, 1], trials.periods + size)
    lagged = np.lib.stride_tricks.sliding_window_view(moves[:-1], size).T.copy()
    return lambda weights: (weights @ lagged > 0) * moves[size:]


def voting_rules(trials: Trials, size: int) -> Backtest:
    """Each slow indicator votes long, short or not at all. Nearby parameters often give the very same trial."""
    features, moves = trials.market(size)
    votes = np.sign(lfilter([1], [1, -0.9], features))
    return lambda weights: np.sign(np.clip(np.round(weights), -1, 1) @ votes + 0.5) * moves


# How it is searched. Each is given a function to maximise.

Objective = Callable[[np.ndarray], float]


def hill_climb(score: Objective, size: int, rng: Generator, count: int) -> None:
    weights, best = rng.standard_normal(size), -np.inf
    while True:
        nearby = weights + 0.4 * rng.standard_normal(size) * weights.std()
        if (value := score(nearby)) > best:
            best, weights = value, nearby


def genetic(score: Objective, size: int, rng: Generator, count: int) -> None:
    """Ten generations, or three of ten members in the shortest searches."""
    members = max(10, count // 10)
    weights, parents = rng.standard_normal((members, size)), max(3, members // 4)
    while True:
        fittest = weights[np.argsort([-score(row) for row in weights])[:parents]]
        weights = fittest[rng.integers(parents, size=weights.shape), np.arange(size)]
        weights += 0.3 * rng.standard_normal(weights.shape)


def nelder_mead(score: Objective, size: int, rng: Generator, count: int) -> None:
    options = {"maxfev": count, "initial_simplex": rng.uniform(-1, 1, (size + 1, size))}
    minimize(lambda weights: -score(weights), np.zeros(size), method="Nelder-Mead", options=options)


def optuna_tpe(score: Objective, size: int, rng: Generator, count: int) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=rng.integers(2**30)))
    study.optimize(lambda trial: score(np.array([trial.suggest_float(str(at), -1, 1) for at in range(size)])), count)


def annealing(score: Objective, size: int, rng: Generator, count: int) -> None:
    weights = rng.standard_normal(size)
    current = score(weights)
    for temperature in np.geomspace(0.01, 0.0005, count):
        nearby = np.where(rng.random(size) < 0.15, rng.standard_normal(size), weights)
        if (value := score(nearby)) > current + temperature * np.log(rng.random()):
            current, weights = value, nearby


def one_at_a_time(score: Objective, size: int, rng: Generator, count: int) -> None:
    """Tries three settings of each parameter in turn, the one in use included, and keeps the best."""
    weights = rng.choice([-1.0, 1.0], size)
    for step in range(count):
        options = [np.where(np.arange(size) == step % size, setting, weights) for setting in (-1, 0.01, 1)]
        weights = max(options, key=score)


def cross_entropy(score: Objective, size: int, rng: Generator, count: int) -> None:
    centre, spread, members = np.zeros(size), np.ones(size), max(10, count // 8)
    while True:
        weights = centre + spread * rng.standard_normal((members, size))
        elite = weights[np.argsort([-score(row) for row in weights])[: max(3, members // 5)]]
        centre, spread = elite.mean(axis=0), (spread + elite.std(axis=0)) / 2


def differential_evolution(score: Objective, size: int, rng: Generator, count: int) -> None:
    weights = rng.standard_normal((max(8, count // 20), size))
    values = np.array(list(map(score, weights)))
    for step in range(count):
        member, (one, other) = step % len(weights), rng.choice(weights, 2, replace=False)
        child = np.where(rng.random(size) < 0.7, weights[values.argmax()] + 0.7 * (one - other), weights[member])
        if (value := score(child)) > values[member]:
            values[member], weights[member] = value, child


def particle_swarm(score: Objective, size: int, rng: Generator, count: int) -> None:
    places = rng.standard_normal((max(6, count // 15), size))
    speeds, own_best, own_values = np.zeros_like(places), places.copy(), np.full(len(places), -np.inf)
    while True:
        values = np.array(list(map(score, places)))
        own_best[values > own_values], own_values = places[values > own_values], np.maximum(values, own_values)
        pulls = 1.5 * rng.random((2, *places.shape))
        speeds = 0.7 * speeds + pulls[0] * (own_best - places) + pulls[1] * (own_best[own_values.argmax()] - places)
        places = places + speeds


def zooming(score: Objective, size: int, rng: Generator, count: int) -> None:
    """A random search, and then three narrower ones round the best so far."""
    best = (-np.inf, np.zeros(size))
    for width in (1, 0.6, 0.36, 0.2):
        points = best[1] + width * rng.standard_normal((count // 4, size))
        best = max([best, *((score(point), point) for point in points)], key=lambda it: it[0])


def restarts(score: Objective, size: int, rng: Generator, count: int) -> None:
    """A new hill climb from a random place every 25 trials."""
    while True:
        weights, best = rng.standard_normal(size), -np.inf
        for _ in range(25):
            if (value := score(nearby := weights + 0.5 * rng.standard_normal(size))) > best:
                best, weights = value, nearby


def polish_the_winner(score: Objective, size: int, rng: Generator, count: int) -> None:
    """A random search, of which only the last 15 trials climb from the best."""
    points = rng.standard_normal((count - 15, size))
    best, weights = max(((score(point), point) for point in points), key=lambda it: it[0])
    while True:
        if (value := score(nearby := weights + 0.4 * rng.standard_normal(size))) > best:
            best, weights = value, nearby


def gradient_steps(score: Objective, size: int, rng: Generator, count: int) -> None:
    """SciPy's default, whose probes differ from each other by one part in a hundred million."""
    minimize(lambda weights: -score(weights), rng.standard_normal(size), method="BFGS")


def optimised(optimiser: Callable[..., None], space: Callable[[Trials, int], Backtest], size: int) -> Search:
    def search(trials: Trials, count: int) -> None:
        backtest = space(trials, size)
        optimiser(lambda weights: trials.score(backtest(weights)), size, trials.rng, count)

    return search


# What a researcher does by hand.


def blend_the_best(trials: Trials, count: int, share: float | None = None) -> None:
    """Tests signals one by one, and then holds the best five, or the best `share` of them."""
    signals = trials.signals(count - 1)
    best = np.argsort([-trials.score(signal) for signal in signals])[: int(share * count) if share else 5]
    trials.score(signals[best].mean(axis=0))


def weigh_by_results(trials: Trials, count: int) -> None:
    signals = trials.signals(count - 1)
    trials.score(np.array(list(map(trials.score, signals))) @ signals)


def blend_more_and_more(trials: Trials, count: int) -> None:
    """The best two, the best three, and so on to the best ten."""
    signals = trials.signals(count - 9)
    ranked = signals[np.argsort([-trials.score(signal) for signal in signals])]
    for size in range(2, 11):
        trials.score(ranked[:size].mean(axis=0))


def blend_each_familys_best(trials: Trials, count: int) -> None:
    signals = scenarios.families(trials.rng, trials.periods, count - 1, 6, 0.6).T
    values = np.array(list(map(trials.score, signals)))
    trials.score(sum(signals[family::6][values[family::6].argmax()] for family in range(6)))


def let_the_best_vote(trials: Trials, count: int) -> None:
    features, moves = trials.market(count - 1)
    best = np.argsort([-trials.score(np.sign(feature) * moves) for feature in features])[:5]
    trials.score(np.sign(np.sign(features[best]).sum(axis=0)) * moves)


def mean_variance(trials: Trials, count: int) -> None:
    """The best portfolio, long and short, of the twelve best of some correlated signals."""
    signals = scenarios.families(trials.rng, trials.periods, count - 1, 3, 0.5).T
    best = signals[np.argsort([-trials.score(signal) for signal in signals])[:12]]
    seen = best[:, : trials.seen]
    weights = np.linalg.solve(np.cov(seen), seen.mean(axis=1))
    trials.score(weights @ best / np.abs(weights).sum())


def add_what_helps(trials: Trials, count: int) -> None:
    """Tries each signal long and short, and keeps it if the whole improves."""
    held, *signals = trials.signals(count // 2 + 1)
    best = trials.score(held)
    for signal in signals:
        value, blend = max(((trials.score(it), it) for it in (held + signal, held - signal)), key=lambda it: it[0])
        if value > best:
            best, held = value, blend


def filter_what_hurts(trials: Trials, count: int) -> None:
    """Tries filters that each skip 8% of the periods, and keeps those that improve the result."""
    held = trials.signals(1)[0]
    best = trials.score(held)
    while True:
        filtered = held * (trials.rng.random(trials.periods) > 0.08)
        if (value := trials.score(filtered)) > best:
            best, held = value, filtered


def drop_what_hurts(trials: Trials, count: int) -> None:
    """Starts from a whole universe of assets, and leaves out each in turn if that helps."""
    assets = trials.signals(count)
    held = assets.sum(axis=0)
    best = trials.score(held)
    for asset in assets:
        if (value := trials.score(held - asset)) > best:
            best, held = value, held - asset


STEERED: dict[str, Search] = {
    "blend the best five": blend_the_best,
    "blend the best fifth": partial(blend_the_best, share=0.2),
    "blend more and more": blend_more_and_more,
    "blend each family's best": blend_each_familys_best,
    "let the best vote": let_the_best_vote,
    "mean-variance": mean_variance,
    "weigh by results": weigh_by_results,
    "add what helps": add_what_helps,
    "filter what hurts": filter_what_hurts,
    "drop what hurts": drop_what_hurts,
    "genetic, blends": optimised(genetic, blends, 20),
    "genetic, long or short": optimised(genetic, long_or_short, 20),
    "hill climb, long or short": optimised(hill_climb, long_or_short, 20),
    "hill climb, real prices": optimised(hill_climb, real_prices, 15),
    "Nelder-Mead, blends": optimised(nelder_mead, blends, 6),
    "Nelder-Mead, long or short": optimised(nelder_mead, long_or_short, 8),
    "Optuna TPE, blends": optimised(optuna_tpe, blends, 10),
    "Optuna TPE, long or short": optimised(optuna_tpe, long_or_short, 10),
    "annealing, voting rules": optimised(annealing, voting_rules, 20),
    "one at a time, voting rules": optimised(one_at_a_time, voting_rules, 15),
    "cross-entropy, long or short": optimised(cross_entropy, long_or_short, 15),
    "differential evolution, real prices": optimised(differential_evolution, real_prices, 12),
    "particle swarm, long or short": optimised(particle_swarm, long_or_short, 12),
    "restarts, long or short": optimised(restarts, long_or_short, 15),
    "polish the winner, long or short": optimised(polish_the_winner, long_or_short, 20),
    "gradient steps, blends": optimised(gradient_steps, blends, 12),
    "zooming, long or short": optimised(zooming, long_or_short, 10),
}
