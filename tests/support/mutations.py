"""Seeded changes to a file. XINDAYA_TEST_ROUNDS=100 makes the tests that use them a hundred times as long."""

import os
import re

ROUNDS = int(os.environ.get("XINDAYA_TEST_ROUNDS", "1"))
_PIECE = re.compile(r"<[^<>]*>|\w+|.", re.DOTALL)
NUMBERS = ["0", "-1", "1e999", "nan", "99999999999999999999", "2147483648", "9" * 5000, "²", "٣", "1.5"]
STRANGE = [*"<>{}[]()\"'\\&%#*_`|=:;,.!?@^~$/-+ \t\n\r\x0b\x85\u2028\ufeff茶İ𝒜", "\n\n", "&#0;", "\\ud800"]


def pieces_of(text):
    return _PIECE.findall(text)


def mutated(text, chance):
    """Whole words and tags are moved about, so that most results get past a parser's first checks."""
    pieces = pieces_of(text)
    for _ in range(chance.choice([1, 1, 2, 4])):
        start = chance.randrange(len(pieces) + 1)
        end = start + chance.choice([0, 1, 1, 1, 2, 5, 20])
        other = chance.randrange(len(pieces) + 1)
        match chance.randrange(7):
            case 0:
                del pieces[start:end]
            case 1:
                pieces[start:end] *= chance.choice([2, 3, 30])
            case 2:
                pieces[start:end] = [chance.choice(STRANGE)]
            case 3:
                pieces[start:end] = pieces[other : other + chance.choice([1, 1, 3, 10])]
            case 4:
                pieces = _with_one_replaced(r"\d+", chance.choice(NUMBERS), pieces, chance)
            case 5:
                pieces = _with_one_replaced(r'(?<==")[^"]*|\w+=".*?"', "", pieces, chance)
            case 6:
                lines = "".join(pieces).splitlines(keepends=True) or [""]
                line = lines.pop(chance.randrange(len(lines)))
                lines.insert(chance.randrange(len(lines) + 1), line * chance.randrange(3))
                pieces = pieces_of("".join(lines))
    return "".join(pieces)


def _with_one_replaced(pattern, replacement, pieces, chance):
    text = "".join(pieces)
    if not (found := list(re.finditer(pattern, text))):
        return pieces
    start, end = chance.choice(found).span()
    return pieces_of(text[:start] + replacement + text[end:])


def damages(data, chance):
    """What a crash, a bad copy or a bad disk leaves. None is a file that is gone."""
    yield from (None, b"", data[: len(data) // 2], data[:-1], bytes(len(data)), chance.randbytes(len(data)))
    for _ in range(4 * ROUNDS if data else 0):
        changed = bytearray(data)
        for _ in range(chance.choice([1, 1, 10])):
            # Sizes and offsets are mostly near the start, and aligned.
            at = chance.randrange(min(len(data), chance.choice([64, len(data), len(data), len(data)])))
            absurd = [b"\xff\xff\xff\x7f", b"\xff" * 8, b"\0\0\0\x80", b"\0" * 4, b"\0\0\x80\x7f", b"9"]
            part = chance.choice([*absurd, *(chance.randbytes(size) for size in (1, 1, 1, 16))])
            at -= at % 4 * (len(part) > 1)
            changed[at : at + len(part)] = part
        yield bytes(changed[: len(data)])
