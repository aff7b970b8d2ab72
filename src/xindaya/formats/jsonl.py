"""Read and write JSON Lines, which has one value on each line."""

import json
from collections.abc import Iterable, Iterator
from typing import IO

from xindaya.core.errors import InputError
from xindaya.formats.plain import File, check_line, name_of, read_lines, write_lines

# JSON allows these three inside a string, but many readers end a line at them.
_LINE_ENDS = {chr(code): f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def read_jsonl(file: File, encoding: str | None = None) -> Iterator[tuple[int, object]]:
    """Yield each value after its line number. Numbers stay strings, as they are spelt."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
    for number, line in enumerate(read_lines(file, encoding), 1):
        if not line.strip():
            continue
        try:
            value = decoder.decode(line)
            if "\\ud" in line or "\\uD" in line:
                # Half of a surrogate pair is valid JSON, but is not text.
                json.dumps(value, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            is_surrogate = isinstance(error, UnicodeError)
            cause = "half of a surrogate pair" if is_surrogate else getattr(error, "msg", "too deep")
            raise InputError(
                f"{name_of(file)}, line {number}: this is not JSON Lines ({cause}). "
                'Put one whole object on each line, such as {"en": "tea", "zh": "茶"}.'
            ) from error
        yield number, value


def json_line(value: object) -> str:
    """Return a value as JSON that every reader takes for one line."""
    line = json.dumps(value, ensure_ascii=False)
    for character, escape in _LINE_ENDS.items():
        line = line.replace(character, escape)
    return line


def write_jsonl(stream: IO[bytes], values: Iterable[object]) -> None:
    """Write each value on a line of its own."""
    write_lines(stream, (check_line(json_line(value)) for value in values))
