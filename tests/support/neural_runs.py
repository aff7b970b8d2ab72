"""Settings for quick neural training runs, and ways to inspect and break one."""

import sys
import tomllib
from itertools import count

PAIR = {"source": "de", "target": "en"}
SENTENCE, TRANSLATION = "Der alte Vogel hat den rote Apfel gemalt.", "The old bird has painted the red apple."
QUICK = {
    "width": 32,
    "batch_tokens": 256,
    "learning_rate": 0.02,
    "rounds": 2,
    "dropout": 0.05,
    "stand_ins": 0.3,
    "clean": False,
}
SHAPES = {
    "rnn": {"hidden": 48, "encoder_layers": 1},
    "conv": {},
    "transformer": {"heads": 2, "feed_forward": 48, "encoder_layers": 1},
}
WITHOUT_PYTORCH = [
    sys.executable,
    "-c",
    "import sys; sys.modules['torch'] = None; import xindaya.cli.main as m; m.main()",
]


def saved(model):
    return tomllib.loads((model / "config.toml").read_text())


def failing(monkeypatch, owner, name, call, error):
    real, calls = getattr(owner, name), count(1)

    def wrapper(*arguments, **options):
        if next(calls) == call:
            raise error
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, wrapper)
