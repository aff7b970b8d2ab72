"""The pairs of a JSON Lines file: flat objects, Hugging Face's {"translation": {...}}, or arrays."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice

from xindaya.core.errors import InputError
from xindaya.corpus.columns import Columns, Header, text_columns
from xindaya.corpus.direction import Located, Reading, Request
from xindaya.formats.jsonl import read_jsonl
from xindaya.formats.plain import File, name_of
from xindaya.formats.rows import HEAD_ROWS

_EXAMPLE = '{"en": "tea", "zh": "茶"}'


def read_records(file: File, request: Request) -> Reading:
    name = name_of(file)
    records = ((line, _fields(value, name, line)) for line, value in read_jsonl(file, request.encoding))
    head = list(islice(records, HEAD_ROWS))
    if not head:
        return Reading(None, None, iter(()))
    keys = list(dict.fromkeys(key for _, record in head for key, value in record.items() if _is_text(value)))
    body = [[text if isinstance(text := record.get(key), str) else "" for key in keys] for _, record in head]
    place = f"{name}, line {head[0][0]}"
    if (header := Header(keys, body, request)).names_columns:
        columns = header.columns(f"{place}: the record")
    elif len(used := [0, 1] if len(keys) == 2 else text_columns(body)) == 2:
        columns = Columns(used[0], used[1])
        request.tell(f"{name}: {keys[used[0]]!r} is read as the source, and {keys[used[1]]!r} as the target.")
    else:
        raise InputError(
            f"{place}: the source and the target cannot be told apart among the keys "
            f"({', '.join(keys[:10]) or 'none holds text'}). Name them by language, as in {_EXAMPLE}."
        )

    def pairs() -> Iterator[Located]:
        source, target = keys[columns.source], keys[columns.target]
        for line, record in chain(head, records):
            yield _text(record, source, name, line), _text(record, target, name, line), name, line

    return Reading(columns.source_language, columns.target_language, pairs())


def _fields(value: object, name: str, line: int) -> Mapping[str, object]:
    if isinstance(value, list) and all(map(_is_text, value)):
        return {f"item {number}": item for number, item in enumerate(value, 1)}
    if not isinstance(value, dict):
        raise InputError(
            f"{name}, line {line}: this is not a record. Put one on each line, such as {_EXAMPLE}."
        )
    return translation if isinstance(translation := value.get("translation"), dict) else value


def _is_text(value: object) -> bool:
    return value is None or isinstance(value, str)


def _text(record: Mapping[str, object], key: str, name: str, line: int) -> str:
    value = record.get(key, record)
    if value is None or isinstance(value, str):
        return value or ""
    raise InputError(
        f"{name}, line {line}: there is no text under {key!r}; "
        f"the keys are {', '.join(islice(record, 10)) or 'none'}. "
        "Give it a string or null, or remove the line."
    )
