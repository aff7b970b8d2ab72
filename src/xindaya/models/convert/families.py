"""Work out from a model's files which family it is, which languages it has and how to ask for them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

from xindaya.core.languages import base, closest, english_name, find_code, find_language
from xindaya.core.progress import log
from xindaya.engines.neural.settings import Prompt
from xindaya.models.convert.checkpoint import read_json
from xindaya.text.subwords import Subwords

_JOINT_MODELS = "joint.spm spiece sentencepiece.bpe sentencepiece spm flores200_sacrebleu_tokenizer_spm"
_SUBWORD_FILES = (
    ("source.spm", "target.spm"),
    ("src.spm.model", "tgt.spm.model"),
    *((f"{stem}.model", f"{stem}.model") for stem in _JOINT_MODELS.split()),
)
# Tags that are not the standard code for what they mean.
_ODD_CODES = {"ns": "nso"}


@dataclass(frozen=True, kw_only=True)
class Claims:
    """What the user or the catalogue says of a model, beside what its files say."""

    sources: Sequence[str] = ()
    targets: Sequence[str] = ()
    prompt: str | None = None
    licence: str | None = None
    overrule_files: bool = False
    """Whether the claims win. A fine-tuned model's files may still name the languages of its base."""


class Family(NamedTuple):
    """A model's family, its languages, and the prompt that asks for them."""

    name: str
    sources: Sequence[str]
    targets: Sequence[str]
    prompt: Prompt = Prompt()


class ModelFiles(NamedTuple):
    """The parts of a model that show its family."""

    folder: Path
    name: str
    source_vocabulary: Sequence[str]
    subwords: Subwords


def find_subword_files(names: Iterable[str]) -> tuple[str, str] | None:
    """Return the names of the source's and the target's SentencePiece models among some files, or None."""
    present = set(names)
    return next((pair for pair in _SUBWORD_FILES if present.issuperset(pair)), None)


def card_values(folder: Path, key: str) -> list[str]:
    """Return what the front matter of a Hugging Face model card lists under a key.

    A card is a courtesy, so a bad one counts as none.
    """
    path = folder / "README.md"
    found = re.match(rb"\s*---\r?\n(.*?)\n---", path.read_bytes(), re.DOTALL) if path.exists() else None
    try:
        # The base loader keeps every value a string: "no" is Norwegian.
        card = yaml.load(found[1], Loader=yaml.BaseLoader) if found else None
    except yaml.YAMLError:
        return []
    value = card.get(key, []) if isinstance(card, dict) else []
    return [item for item in ([value] if isinstance(value, str) else value) if isinstance(item, str)]


def identify(files: ModelFiles, claims: Claims) -> Family:
    """Return a model's family. Its languages are empty where neither the files nor the claims give them."""
    if claims.prompt is not None:
        request = files.subwords.encode(claims.prompt.strip()).tokens
        prompt = Prompt(target_requests=dict.fromkeys(claims.targets, request))
        return Family("prompted", claims.sources, claims.targets, prompt)
    for recognise in (_tagged_on_both_sides, _madlad, _t5):
        if family := recognise(files):
            return family
    sources, targets = _named_languages(files)
    if claims.overrule_files:
        for named, claimed in ((sources, claims.sources), (targets, claims.targets)):
            if named and claimed and not closest(claimed[0], named):
                said = ", ".join(named)
                log.warning("The model's files say %s; %s is used, as you asked.", said, claimed[0])
        sources, targets = list(claims.sources) or sources, list(claims.targets) or targets
    name = "marian" if (files.folder / "source.spm").exists() else "plain"
    # Whether OPUS-MT needs a target token shows only in its vocabulary; its metadata can be wrong.
    requests = _tags(files.source_vocabulary, r">>(\w+)<<")
    if requests:
        return Family(name, sources or claims.sources, list(requests), Prompt(target_requests=requests))
    return Family(name, sources or claims.sources, targets or claims.targets)


def _tags(vocabulary: Sequence[str], pattern: str) -> dict[str, list[str]]:
    """Return the vocabulary's token for each language, among the tokens that match a pattern."""
    tags: dict[str, list[str]] = {}
    matches = [match for match in map(re.compile(pattern).fullmatch, vocabulary) if match]
    # Of two tags for one language, the more exact wins: >>cmn_Hans<< over >>cmn<<.
    for match in sorted(matches, key=lambda match: -len(match[1])):
        if language := find_code(_ODD_CODES.get(match[1], match[1])):
            tags.setdefault(language, [match[0]])
    return dict(sorted(tags.items()))


def _tagged_on_both_sides(files: ModelFiles) -> Family | None:
    legacy = bool(read_json(files.folder / "tokenizer_config.json").get("legacy_behaviour"))
    for name, pattern in (("m2m100", r"__([a-z]{2,3})__"), ("nllb", r"([a-z]{3}_[A-Z][a-z]{3})")):
        if len(tags := _tags(files.source_vocabulary, pattern)) > 1:
            prompt = Prompt(source_tags=tags, target_tags=tags, source_tag_last=legacy and name == "nllb")
            return Family(name, list(tags), list(tags), prompt)
    return None


def _madlad(files: ModelFiles) -> Family | None:
    tags = _tags(files.source_vocabulary, r"<2([a-z]{2,3}(?:_\w+)?)>")
    requests = {language: files.subwords.encode(tag).tokens for language, (tag,) in tags.items()}
    return Family("t5", list(tags), list(tags), Prompt(target_requests=requests)) if tags else None


def _t5(files: ModelFiles) -> Family | None:
    """Recognise T5, which is asked in words that its configuration lists."""
    config = read_json(files.folder / "config.json")
    tasks = config.get("task_specific_params") or {}
    prefixes = {name: one.get("prefix", "") for name, one in tasks.items() if name.startswith("translation")}
    if "model_type" not in config and {"▁translate", "<extra_id_0>"}.issubset(files.source_vocabulary):
        # A ready CTranslate2 folder has lost the list. These are the three tasks that T5 was trained on.
        prefixes = {
            f"translation_en_to_{code}": f"translate English to {english_name(code)}:"
            for code in ("de", "fr", "ro")
        }
    requests: dict[str, list[str]] = {}
    sources: list[str] = []
    for task, prefix in prefixes.items():
        source, _, target = map(find_language, task.removeprefix("translation_").partition("_to_"))
        if source and target and sources in ([], [source]):
            sources, requests[target] = [source], files.subwords.encode(prefix.strip()).tokens
    return Family("t5", sources, list(requests), Prompt(target_requests=requests)) if requests else None


def _named_languages(files: ModelFiles) -> tuple[list[str], list[str]]:
    """Return the languages from the tokenizer's settings, or from a name such as `quickmt-zh-en`."""
    tokenizer = read_json(files.folder / "tokenizer_config.json")
    named = re.search(r"(?:quickmt|opus-mt(?:-tc-[a-z]+)?)-(\w+)-(\w+)", files.name)
    source = tokenizer.get("source_lang") or (named[1] if named else "")
    target = tokenizer.get("target_lang") or (named[2] if named else "")
    sources, targets = _individual(re.split(r"[+_]", source)), _individual([target])
    if source and not sources:
        # A group, such as "mul" or "ROMANCE": the card lists its members.
        listed = card_values(files.folder, "language")
        sources = [tag for tag in _individual(listed) if base(tag) not in targets]
    return sources, targets


def _individual(codes: Iterable[str]) -> list[str]:
    tags = dict.fromkeys(filter(None, map(find_code, codes)))
    return [tag for tag in tags if not english_name(tag).endswith("languages")]
