"""The searches that the race is compared with, replayed on recorded samples."""

import random
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import optuna

Config = frozenset[tuple[str, str]]
# After each step: the seconds spent so far, and the configuration that the search would now pick.
Trace = Iterator[tuple[float, Config]]


@dataclass(frozen=True)
class Sample:
    wall_s: float
    cost_s: float


Recording = dict[Config, list[Sample]]


class Replay:
    """Draws recorded samples, and keeps the clock and the best median so far."""

    def __init__(self, recording: Recording, seed: int) -> None:
        self.recording = recording
        self.random = random.Random(seed)
        self.spent_s = 0.0
        self.times: dict[Config, list[float]] = defaultdict(list)
        self.medians: dict[Config, float] = {}

    def measure(self, config: Config, repeats: int) -> float:
        samples = self.random.choices(self.recording[config], k=repeats)
        self.spent_s += sum(sample.cost_s for sample in samples)
        self.times[config] += [sample.wall_s for sample in samples]
        self.medians[config] = statistics.median(self.times[config])
        return statistics.median(sample.wall_s for sample in samples)

    def state(self) -> tuple[float, Config]:
        return self.spent_s, min(self.medians, key=self.medians.__getitem__)


Search = Callable[[Replay, Config, int], Trace]


def grid(replay: Replay, _start: Config, _repeats: int) -> Trace:
    """A step is a whole round."""
    while True:
        for config in replay.recording:
            replay.measure(config, 1)
        yield replay.state()


def random_search(replay: Replay, start: Config, repeats: int) -> Trace:
    """Without replacement, and round again when it has tried everything."""
    configs = list(replay.recording)
    replay.measure(start, repeats)
    while True:
        replay.random.shuffle(configs)
        for config in configs:
            replay.measure(config, repeats)
            yield replay.state()


def tpe(replay: Replay, start: Config, repeats: int) -> Trace:
    """Optuna's default sampler. A configuration that it asks for again gets fresh samples."""
    values: dict[str, set[str]] = defaultdict(set)
    for name, value in frozenset().union(*replay.recording):
        values[name].add(value)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=replay.random.randrange(2**31))
    )
    study.enqueue_trial(dict(start))
    while True:
        trial = study.ask()
        asked = {
            (name, trial.suggest_categorical(name, sorted(values[name]))) for name in sorted(values)
        }
        # The recorded configuration lacks the knobs that are inactive in it.
        config = next(known for known in replay.recording if known <= asked)
        study.tell(trial, replay.measure(config, repeats))
        yield replay.state()
