"""How often large amounts keep their value, and how often good translations get a `number` warning.

    python benchmarks/amounts.py DATA [--zh-en MODEL] [--en-zh MODEL]

The amounts are read here with a pattern of its own, so that the product's reader does not judge itself.
"""

import argparse
import re
from collections import Counter
from decimal import Decimal
from pathlib import Path

import xindaya
from xindaya.qa.checks import Checker
from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected

SCALES = {"万亿": 12, "亿": 8, "万": 4, "trillion": 12, "billion": 9, "million": 6}
AMOUNT = re.compile(rf"(?<![\d.,])(\d+(?:,\d{{3}})*(?:\.\d+)?)(?: ?多? ?({'|'.join(SCALES)}))?")
# A translation may say these in words, and the pattern reads only digits.
IN_WORDS = {"a million": "1 million", "one million": "1 million", "ten thousand": "10,000"}
IN_WORDS |= {f"{word}万": f"{digit}万" for digit, word in enumerate("一两三四五六七八九", 1)}


def values(text, *, scaled_only=False):
    found = AMOUNT.findall(text)
    return Counter(
        Decimal(digits.replace(",", "")).scaleb(SCALES.get(scale, 0))
        for digits, scale in found
        if scale or not scaled_only
    )


def in_digits(text):
    for words, digits in IN_WORDS.items():
        text = re.sub(rf"(?i)(?<![a-z十百千]){words}", f" {digits}", text)
    return text


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def kept_values(data, model, source, target):
    """Count NTREX's lines with a large amount in digits: all, those kept, and those changed silently."""
    texts = [line for line in lines(data / f"ntrex/test.{source}") if values(line, scaled_only=True)]
    results = xindaya.load(model, source=source, target=target).translate_many(texts)
    changed = [
        result
        for text, result in zip(texts, results, strict=True)
        if values(text, scaled_only=True) - values(in_digits(result.text))
    ]
    silent = [result for result in changed if all(fault.kind != "number" for fault in result.warnings)]
    return len(texts), len(texts) - len(changed), len(silent)


def warned_lines(data, path, source, target):
    """Count a system's translations of FLORES: all, and those with a `number` warning."""
    pairs = list(zip(lines(data / f"flores/test.{source}"), lines(path), strict=True))
    visible = ([blanked(text, find_protected(text)) for text in pair] for pair in pairs)
    faults = (Checker(source, target).text_faults(*pair) for pair in visible)
    return len(pairs), sum(any(fault.kind == "number" for fault in found) for found in faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--zh-en", help="another model for this pair")
    parser.add_argument("--en-zh")
    arguments = parser.parse_args()
    for source, target, other in (("zh", "en", arguments.zh_en), ("en", "zh", arguments.en_zh)):
        for model in filter(None, ["rules", other]):
            total, kept, silent = kept_values(arguments.data, model, source, target)
            print(f"{source}-{target} {model}: {kept} of {total} keep their value; {silent} change silently")
        for path in sorted((arguments.data / f"system-outputs/{source}-{target}").iterdir()):
            total, warned = warned_lines(arguments.data, path, source, target)
            print(f"{source}-{target} {path.stem}: {warned} of {total} have a warning")


if __name__ == "__main__":
    main()
