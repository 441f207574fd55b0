"""Steered searches written after the guard's constants were set, to show how it does on kinds that it never saw."""

import numpy as np
from numpy.random import Generator
from scipy.optimize import dual_annealing, minimize
from scipy.signal import lfilter
from searches import Objective, Search, Trials, blends, long_or_short, optimised, real_moves, real_prices, voting_rules


def powell(score: Objective, size: int, rng: Generator, count: int) -> None:
    minimize(lambda weights: -score(weights), rng.uniform(-1, 1, size), method="Powell", bounds=[(-1, 1)] * size)


def scipy_annealing(score: Objective, size: int, rng: Generator, count: int) -> None:
    dual_annealing(lambda weights: -score(weights), [(-2, 2)] * size, no_local_search=True, seed=rng)


def gaussian_process(score: Objective, size: int, rng: Generator, count: int) -> None:
    """Tries the point with the best upper confidence bound, fitted to the last 60 trials."""
    points = rng.uniform(-1, 1, (10, size))
    values = np.array(list(map(score, points)))

    def kernel(some: np.ndarray, others: np.ndarray) -> np.ndarray:
        return np.exp(-((some[:, None] - others) ** 2).sum(axis=2) / size)

    while True:
        known, options = points[-60:], rng.uniform(-1, 1, (100, size))
        inverse, near = np.linalg.inv(kernel(known, known) + 0.01 * np.eye(len(known))), kernel(options, known)
        doubt = np.sqrt(np.maximum(1 - (near @ inverse * near).sum(axis=1), 0))
        chosen = options[np.argmax(near @ inverse @ values[-60:] + values.std() * doubt)]
        points, values = np.vstack([points, chosen]), np.append(values, score(chosen))


def simultaneous_perturbation(score: Objective, size: int, rng: Generator, count: int) -> None:
    weights = rng.standard_normal(size)
    while True:
        step = 0.3 * rng.choice([-1, 1], size)
        weights = weights + 40 * (score(weights + step) - score(weights - step)) * step


def beam(score: Objective, size: int, rng: Generator, count: int) -> None:
    """Keeps the best three rule sets, and tries four changes of one rule on each."""
    kept = [(score(it), it) for it in rng.choice([-1.0, 1.0], (3, size))]
    while True:
        changed = [np.where(np.arange(size) == rng.integers(size), -it, it) for _, it in kept for _ in range(4)]
        kept = sorted(kept + [(score(it), it) for it in changed], key=lambda it: -it[0])[:3]


def tournament(score: Objective, size: int, rng: Generator, count: int) -> None:
    """A steady-state genetic search: two parents that each won a duel have a child, which replaces the oldest."""
    living = [(score(it), it) for it in rng.standard_normal((max(10, count // 10), size))]
    while True:
        one, other = (max((living[at] for at in rng.choice(len(living), 2)), key=lambda it: it[0])[1] for _ in range(2))
        child = np.where(rng.random(size) < 0.5, one, other) + 0.2 * rng.standard_normal(size)
        living = [*living[1:], (score(child), child)]


def select_features(trials: Trials, count: int) -> None:
    """Each round tries every unused feature beside those already chosen, and keeps the best."""
    features, moves = trials.market(max(8, count // 6))
    chosen, unused = np.zeros(trials.periods), list(features)
    while unused:
        chosen = chosen + unused.pop(int(np.argmax([trials.score(np.sign(chosen + it) * moves) for it in unused])))


def pick_the_days(trials: Trials, count: int) -> None:
    """On real prices with tossed signs, changes the position on one day of a 40-day cycle at a time."""
    moves = np.resize(np.roll(real_moves(), trials.rng.integers(5000)), trials.periods)
    moves, day = moves * trials.rng.choice([-1, 1], trials.periods), np.arange(trials.periods) % 40
    held = np.ones(40)
    best = trials.score(moves)
    while True:
        changed = np.where(np.arange(40) == trials.rng.integers(40), trials.rng.integers(-1, 2), held)
        if (value := trials.score(changed[day] * moves)) > best:
            best, held = value, changed


def flip_the_losers(trials: Trials, count: int) -> None:
    """Long the best four signals and short the worst four."""
    signals = trials.signals(count - 1)
    ranked = signals[np.argsort(list(map(trials.score, signals)))]
    trials.score(ranked[-4:].mean(axis=0) - ranked[:4].mean(axis=0))


def target_the_blends_volatility(trials: Trials, count: int) -> None:
    """The best eight, scaled by their recent volatility, so that the last trial is no exact blend."""
    signals = trials.signals(count - 1)
    blend = signals[np.argsort(list(map(trials.score, signals)))[-8:]].mean(axis=0)
    variance = lfilter([0, 0.05], [1, -0.95], blend**2 - blend.var()) + blend.var()
    trials.score(blend * blend.std() / np.sqrt(variance))


SET_ASIDE: dict[str, Search] = {
    "Powell, long or short": optimised(powell, long_or_short, 8),
    "SciPy's annealing, voting rules": optimised(scipy_annealing, voting_rules, 12),
    "Gaussian process, long or short": optimised(gaussian_process, long_or_short, 8),
    "simultaneous perturbation, blends": optimised(simultaneous_perturbation, blends, 15),
    "beam, voting rules": optimised(beam, voting_rules, 25),
    "tournament, real prices": optimised(tournament, real_prices, 20),
    "select features": select_features,
    "pick the days, real prices": pick_the_days,
    "flip the losers": flip_the_losers,
    "target the blend's volatility": target_the_blends_volatility,
}
