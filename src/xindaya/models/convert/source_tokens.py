"""Find out whether a model was trained with a start token before its source, and an end token after it.

Where a CTranslate2 folder does not say that the runtime adds them, it leaves both open: a model from
Transformers expects its tokenizer to add the end token, and one from Eole or OpenNMT-py never saw it. The
wrong choice can give repeats and trailing fragments. So the built-in references are scored each way.
"""

import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from xindaya.core.manifest import Manifest
from xindaya.core.pairs import served_pair
from xindaya.core.progress import log
from xindaya.engines.neural.runtime import open_runtime
from xindaya.engines.neural.settings import KIND, Hardware, Prompt, Settings, SourceMarks, loading
from xindaya.engines.neural.tokenizer import ModelTokenizer, read_vocabulary
from xindaya.models.convert.checkpoint import read_json
from xindaya.models.probes import all_sentences, probe_pairs

# The other families are known by their vocabularies, and always have the end token alone.
_OPEN_FAMILIES = ("plain", "marian", "prompted")
_MAX_PAIRS_TRIED = 2
# To overrule the present choice, the references must be 20 times as likely.
_MIN_GAIN = math.log(20)


class _Fit(NamedTuple):
    """The log-probability of the references, and what a model that knows nothing would give them."""

    log_probability: float
    chance: float


def expected_prompt(folder: Path, family: str, prompt: Prompt) -> Prompt:
    """Return the prompt, with the end token only if the toolkit that seems to have made the folder has one.

    Eole and OpenNMT start the decoder from the start token, and mark neither end of the source. Transformers
    and fairseq start it from another token, and quickmt's own trainer marks both ends.
    """
    config = read_json(folder / "config.json")
    is_like_eole = config.get("decoder_start_token") == "<s>" and SourceMarks.of(config) == SourceMarks()
    return replace(prompt, has_end_token=not (is_like_eole and family in _OPEN_FAMILIES))


def settle_source_tokens(folder: Path, manifest: Manifest) -> Manifest:
    """Return the manifest, with the start and end tokens that make the built-in references likeliest.

    It is unchanged if its files leave nothing open, or if the references show no clear difference.
    """
    if manifest.kind != KIND:
        return manifest
    with loading(folder):
        settings = Settings.of(manifest)
        if settings.family not in _OPEN_FAMILIES or not probe_pairs(manifest):
            return manifest
        fits = _fits(folder, manifest, settings)
    _, present = fits[0]
    prompt, best = max(fits, key=lambda fit: fit[1].log_probability)
    # What a model that cannot translate the references prefers says nothing of its training.
    if best.log_probability <= best.chance or best.log_probability - present.log_probability < _MIN_GAIN:
        return manifest
    log.info(
        "%s will read its source with %s start token and %s end token, since it scores best so.",
        manifest.name,
        *("the" if has else "no" for has in (prompt.has_start_token, prompt.has_end_token)),
    )
    return replace(manifest, settings=asdict(replace(settings, prompt=prompt)))


def _fits(folder: Path, manifest: Manifest, settings: Settings) -> list[tuple[Prompt, _Fit]]:
    """Return each prompt that the files allow, the present one first, with how well the references fit."""
    marks = SourceMarks.of(read_json(folder / "config.json"))
    tokenizer = ModelTokenizer(folder, settings, is_annotated=False)
    examples = [
        (languages, tokenizer.source_pieces(source).tokens, tokenizer.target.encode(target).tokens)
        for languages, source, target in _examples(manifest)
    ]
    runtime = open_runtime(folder, settings.precision, Hardware(device="cpu", threads=1))

    def fit(prompt: Prompt) -> _Fit:
        sources = []
        for languages, source, _ in examples:
            before, after = prompt.around(*languages, marks)
            sources.append([*before, *source, *after])
        targets = [target for *_, target in examples]
        results = runtime.score_batch(sources, targets, max_input_length=settings.max_tokens)
        each = [value for result in results for value in result.log_probs]
        return _Fit(sum(each), -len(each) * math.log(len(tokenizer.writable)))

    return [(prompt, fit(prompt)) for prompt in _candidates(folder, settings.prompt, marks)]


def _candidates(folder: Path, present: Prompt, marks: SourceMarks) -> Iterator[Prompt]:
    starts, ends = [present.has_start_token], [present.has_end_token]
    if not marks.runtime_adds_start and marks.start in read_vocabulary(folder, "source"):
        starts.append(not present.has_start_token)
    if not marks.runtime_adds_end:
        ends.append(not present.has_end_token)
    for has_start, has_end in product(starts, ends):
        yield replace(present, has_start_token=has_start, has_end_token=has_end)


def _examples(manifest: Manifest) -> Iterator[tuple[tuple[str, str], str, str]]:
    """Yield the model's languages with a source and its reference.

    They are whole sentences. On a bare word, any last token helps a model that expects a full stop.
    """
    for pair in probe_pairs(manifest)[:_MAX_PAIRS_TRIED]:
        languages = served_pair(manifest, *pair) or pair
        for source, target in zip(*map(all_sentences, pair), strict=True):
            yield languages, source, target
