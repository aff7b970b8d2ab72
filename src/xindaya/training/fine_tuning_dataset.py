"""The data of a fine-tuning run, as files in its folder: the corpus, the dev set and the replay data."""

import json
import math
import random
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from xindaya.core.atomic import atomic_file
from xindaya.core.engine import Engine
from xindaya.core.pairs import served_pair
from xindaya.core.progress import log, track
from xindaya.engines.neural.annotation import ANNOTATIONS_FILE
from xindaya.engines.neural.fine_tuning.batches import StoredExamples, save_examples
from xindaya.engines.neural.fine_tuning.encoding import PairEncoder, add_characters
from xindaya.engines.neural.fine_tuning.replay import synthesise_sources
from xindaya.engines.neural.hyperparameters import FineTuningConfig
from xindaya.engines.neural.tokenizer import read_vocabulary
from xindaya.engines.neural.training.data.corpus import Example, report_overlong
from xindaya.engines.neural.training.data.subwords import preprocess_pairs
from xindaya.pipeline.translator import Translator
from xindaya.text.chinese import script_edits
from xindaya.text.edits import Rewrite
from xindaya.training import data
from xindaya.training.base_model import BaseModel
from xindaya.training.checkpoint_adapters import adapter_for
from xindaya.training.interface import Inputs, announce
from xindaya.training.scoring import shuffled, translated

_MAX_HELD_OUT, _SHARE_HELD_OUT = 500, 0.1
_CHARACTERS_SHOWN = 20
_MAX_TEXTS_KEPT, _MAX_OTHER_PAIRS, _SHARE_OF_OTHER_PAIRS = 2000, 4, 1 / 3
_PREPARED_FILE, _TOKENIZER_FOLDER = "prepared.json", "spelling"
_TEXT_KEYS = "clean", "longest_sentence", "most_pairs", "new_characters"


def _in_script(text: str, written_in: str, wanted: str) -> str:
    return text if written_in == wanted else Rewrite(text, script_edits(text, written_in, wanted)).text


class FineTuningDataset:
    """The writer and reader of a run's encoded data, and of its extended tokenizer."""

    def __init__(self, base: BaseModel, inputs: Inputs, config: FineTuningConfig, folder: Path) -> None:
        self._base, self._inputs, self._config, self._folder = base, inputs, config, folder
        self._longest = min(config.longest_sentence, base.settings.max_tokens)
        self.adapter = adapter_for(base, folder / _TOKENIZER_FOLDER, inputs.seed)

    def examples(self, part: str) -> StoredExamples:
        """Open one part of the data: `corpus`, `dev`, or `rehearsed`, which is the replay data."""
        return StoredExamples(self._folder / f"{part}.safetensors")

    def dev(self) -> list[data.Pair]:
        """Return the dev pairs, the user's or those held out, in a shuffled order."""
        dev = self._inputs.dev or [(source, target) for source, target in self._prepared()["held_out"]]
        return shuffled(dev, self._inputs.seed)

    def settings(self) -> dict[str, Any]:
        """Return the settings that the data was prepared with."""
        return dict(self._prepared()["settings"])

    def _prepared(self) -> dict[str, Any]:
        return dict(json.loads((self._folder / _PREPARED_FILE).read_bytes()))

    def prepare(self) -> None:
        """Sample and clean the corpus, hold out a dev set, extend the tokenizer, and encode both."""
        inputs, config = self._inputs, self._config
        pairs: data.Pairs = self._sample()
        if config.clean:
            record = self._folder / f"kept-of-{len(pairs)}"
            pairs = data.cleaned(pairs, inputs.source, inputs.target, record, forgets=True)
        held = {} if inputs.dev else data.held_out(pairs, _SHARE_HELD_OUT, _MAX_HELD_OUT, inputs.seed)
        shown = self._preprocess(data.Without(pairs, held))
        announce(f"Fine-tuning {self._base.manifest.name}", inputs, len(shown), len(inputs.dev or held))
        if not inputs.dev and not held:
            log.warning("There are too few pairs to spare any, so no gain or loss will show. Give `dev=`.")
        prepared = {
            "settings": {key: getattr(config, key) for key in _TEXT_KEYS},
            "held_out": list(held.values()),
            "sample": shown[:: len(shown) // _MAX_TEXTS_KEPT + 1],
        }
        with atomic_file(self._folder / _PREPARED_FILE) as stream:
            stream.write(json.dumps(prepared).encode())
        self._extend_tokenizer(shown if config.new_characters else [])
        encoder, languages = self.adapter.encoder(), self._base.languages
        count = self._save("corpus", self._encoded(encoder, shown, languages))
        report_overlong(count, len(shown) - count, self._longest)
        self._save("dev", self._encoded(encoder, self._preprocess(self.dev()), languages))

    def _sample(self) -> list[data.Pair]:
        pairs, most = self._inputs.pairs, self._config.most_pairs
        if len(pairs) <= most:
            return list(pairs)
        log.info("Taking %s of the %s pairs, as most_pairs is so many.", f"{most:,}", f"{len(pairs):,}")
        chosen = set(random.Random(self._inputs.seed).sample(range(len(pairs)), most))
        return [pair for index, pair in enumerate(pairs) if index in chosen]

    def _preprocess(self, pairs: Iterable[data.Pair]) -> list[data.Pair]:
        """Return the pairs as the pipeline will give them: in the base's scripts, with placeholders."""
        inputs, (own_source, own_target) = self._inputs, self._base.languages
        converted = (
            (_in_script(source, inputs.source, own_source), _in_script(target, inputs.target, own_target))
            for source, target in pairs
        )
        return list(preprocess_pairs(converted, own_source, own_target, inputs.tokenized))

    def _extend_tokenizer(self, pairs: Sequence[data.Pair]) -> None:
        base, tokenizer_folder = self._base, self._folder / _TOKENIZER_FOLDER
        shutil.rmtree(tokenizer_folder, ignore_errors=True)
        tokenizer_folder.mkdir()
        if ANNOTATIONS_FILE in base.manifest.files:
            shutil.copyfile(base.folder / ANNOTATIONS_FILE, tokenizer_folder / ANNOTATIONS_FILE)
        added = add_characters(base.folder, base.settings, pairs, tokenizer_folder)
        for verb, new in zip(("read", "write"), added, strict=True):
            if new:
                shown = " ".join(new[:_CHARACTERS_SHOWN]) + " ..." * (len(new) > _CHARACTERS_SHOWN)
                log.info("Adding characters that the base cannot %s (%s): %s", verb, f"{len(new):,}", shown)

    def _encoded(
        self, encoder: PairEncoder, pairs: Sequence[data.Pair], languages: tuple[str, str]
    ) -> Iterator[Example]:
        with track("Encoding", len(pairs), "pairs") as advance:
            for pair in pairs:
                example = encoder.example(pair, languages)
                advance(1)
                if max(map(len, example)) <= self._longest:
                    yield example

    def _save(self, part: str, examples: Iterable[Example]) -> int:
        return save_examples(self._folder / f"{part}.safetensors", examples)

    def make_replay_data(self, engine: Engine, count: int, seconds: float) -> None:
        """Save up to `count` synthetic sources with the base's translations, some in its other pairs."""
        rng, encoder, examples = random.Random(self._inputs.seed), self.adapter.encoder(), list[Example]()
        texts = dict(zip(self._base.languages, zip(*self._prepared()["sample"], strict=True), strict=True))
        vocabulary, others = read_vocabulary(self._base.folder, "source"), self._other_pairs(rng)
        shares = {pair: _SHARE_OF_OTHER_PAIRS / len(others) for pair in others}
        shares[self._base.languages] = 1 - sum(shares.values())
        for languages, share in shares.items() if count else ():
            deadline, wanted = time.monotonic() + share * seconds, math.ceil(share * count)
            sources = synthesise_sources(
                texts[languages[0]], encoder.tokenizer.source, vocabulary, wanted, rng
            )
            targets = translated(Translator(engine, *languages), sources, deadline, beam=1, raw=True)
            examples += self._encoded(encoder, list(zip(sources, targets, strict=False)), languages)
        self._save("rehearsed", examples)

    def _other_pairs(self, rng: random.Random) -> list[tuple[str, str]]:
        """Return a few of the base's other directions from the corpus's languages, the reverse first."""
        manifest, own = self._base.manifest, self._base.languages
        pairs = product([source for source in own if source in manifest.sources], manifest.targets)
        others = [pair for pair in pairs if pair != own and served_pair(manifest, *pair)]
        rng.shuffle(others)
        return sorted(others, key=lambda pair: pair != own[::-1])[:_MAX_OTHER_PAIRS]
