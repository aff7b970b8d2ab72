"""Reword the library's messages for callers of the server, who have no command line."""

import re

# What a message quotes is the user's own text, in which `--force` or a full stop means nothing to us.
_QUOTED = re.compile(r"""(?<!\w)'(?:[^'\\\n]|\\.){0,300}'(?!\w)|"[^"\n]{0,300}"|“[^“”\n]{0,300}”""")
_FLAG = re.compile(r"(?<![^\s(`])--[a-z]+(?:-[a-z]+)*(?![\w-]|\.\w)")
_COMMAND = re.compile(rf"{_FLAG.pattern}|`xindaya ")
_SENTENCE_GAP = re.compile(r"(?<=[.?]) (?=[A-Z`-])")
_ALTERNATIVE = re.compile(r"[,;] or |; ")
_LANGUAGE_FLAGS = {
    re.compile(r" (?:with|as) --(?:from|to)(?: and --to)?(?=[.,]|$)"): "",
    re.compile(r"--from and --to\b"): "the two languages",
    re.compile(r"--from\b"): "the source language",
    re.compile(r"--to\b"): "the target language",
}
_HIDDEN = "\0"


def without_flags(message: str) -> str:
    """Keep a message's cause, and those of its remedies that need no command line.

    A message gives its cause in its first sentence. The flags of the two languages become words, since
    every request can name those.
    """
    if not _COMMAND.search(message):
        return message
    quotations = _QUOTED.findall(message)
    numbers = iter(range(len(quotations)))
    text = _QUOTED.sub(lambda _: f"{_HIDDEN}{next(numbers)}{_HIDDEN}", message.replace(_HIDDEN, " "))
    for flag, words in _LANGUAGE_FLAGS.items():
        text = flag.sub(words, text)
    cause, *remedies = _SENTENCE_GAP.split(text)
    cause = _without_commands(cause, is_cause=True)
    text = " ".join(filter(None, [cause, *map(_without_commands, remedies)]))
    return re.sub(rf"{_HIDDEN}(\d+){_HIDDEN}", lambda found: quotations[int(found[1])], text)


def _without_commands(sentence: str, is_cause: bool = False) -> str:
    if not _COMMAND.search(sentence):
        return sentence
    first, *others = _ALTERNATIVE.split(sentence.removesuffix("."))
    if is_cause:
        # It may begin with a file's name, and must stay even if it is about an option.
        first = _FLAG.sub(lambda flag: flag[0].removeprefix("--"), first)
        return ", or ".join([first, *(one for one in others if not _COMMAND.search(one))]) + "."
    kept = ", or ".join(one for one in (first, *others) if not _COMMAND.search(one))
    return kept and f"{kept[0].upper()}{kept[1:]}."
