"""Parse a grammar's files: declarations, passes, and rules (`before < pattern > after -> result`)."""

import re
from collections.abc import Iterable
from itertools import product

from xindaya.engines.rules.notation.files import Line
from xindaya.engines.rules.notation.grammar import Example, Grammar, Pass, Rule, Template, TemplateItem
from xindaya.engines.rules.notation.tags import ROLES, Condition, TagSet, Test

_NAME = re.compile(r"[^\W\d][\w-]*")
_RULE = re.compile(r"([\w-]+) ?[:：](.*)")
_EXAMPLE = re.compile(r"e\.g\.\s*(.+?)\s*[=＝]\s*(.+)", re.IGNORECASE)
_MAX_PASSES, _MAX_RULES = 500, 20_000
_TOKEN = re.compile(r'(?:"[^"]*"|[^\s"])+')
_ALTERNATIVE, _PART = (re.compile(rf'(?:"[^"]*"|[^"{mark}])+') for mark in "|.")
# The straight quotation mark cannot be written between two of itself.
_QUOTE = "quote"
_ITEM = re.compile(
    r'(?:(?P<copy>\^)?(?P<number>\d{1,3})(?:=(?P<sense>"[^"]+"|[^."]+))?|(?P<word>"[^"]+"|[^\d."^<-][^."]*))'
    r"(?P<tags>(?:\.[^.]+)*)"
)
_LONGEST_PATTERN, _MAX_OPTIONAL, _MAX_CONDITIONS, _LONGEST_TEMPLATE = 12, 4, 2000, 24
_ANYTHING: Test = (Condition(),)


def parse_grammar(lines: Iterable[Line]) -> Grammar:
    """Return the grammar that the lines spell, or raise a ModelError that names the faulty line."""
    parser = _GrammarParser()
    for line in lines:
        parser.read(line)
    return parser.grammar


class _GrammarParser:
    def __init__(self) -> None:
        self.grammar = Grammar(TagSet())
        self._rules = RuleParser(self.grammar.tags)
        self._stage = self.grammar.analysis
        self._current: Pass | None = None
        self._places: dict[str, Line] = {}

    def read(self, line: Line) -> None:
        keyword, *words = line.text.split()
        match [keyword.lower(), *words]:
            case [role, *names] if role in ROLES and all(map(_NAME.fullmatch, names)):
                self.grammar.tags.declare(role, names)
            case ["set", name, "=", element]:
                self._rules.define(name, element, line)
            case ["generation"]:
                self._stage, self._current = self.grammar.generation, None
            case ["pass", name] | ["pass", name, "from", "left" | "right"]:
                self._claim(f"pass {name}", line)
                self._current = Pass(name, from_right=words[1:] == ["from", "right"])
                self._run(self._current, line)
            case ["again", *names]:
                for name in names:
                    earlier = next((one for one in self._stage if one.name == name), None)
                    if earlier is None:
                        raise line.error(f"No earlier pass of this stage is named {name}. Check the name.")
                    self._run(earlier, line)
                self._current = None
            case _:
                self._read_rule_or_example(line)

    def _read_rule_or_example(self, line: Line) -> None:
        example, rule = _EXAMPLE.fullmatch(line.text), _RULE.fullmatch(line.text)
        if example and self._current and self._current.rules:
            self._current.rules[-1].examples.append(Example(example[1], example[2], line))
        elif rule and self._current:
            self._claim(f"rule {rule[1]}", line)
            is_generating = self._stage is self.grammar.generation
            self._current.rules.append(self._rules.read(rule[1], rule[2], line, is_generating))
        elif example or rule:
            raise line.error("A rule must follow a line `pass NAME`, and an example must follow its rule.")
        else:
            raise line.error(
                "This is no rule (`name: pattern -> result : template`), example (`e.g. source = target`) "
                "or declaration. A comment starts with #."
            )

    def _claim(self, name: str, line: Line) -> None:
        """Record where a pass or a rule is named, and refuse a name that is taken."""
        if name in self._places:
            raise line.error(f"There is a {name} already, in {self._places[name].place}. Rename one.")
        if len(self._places) >= _MAX_RULES:
            raise line.error(f"A grammar may have {_MAX_RULES:,} rules. Move phrases to a file of words.")
        self._places[name] = line

    def _run(self, one: Pass, line: Line) -> None:
        if len(self._stage) >= _MAX_PASSES:
            raise line.error(f"A stage may have {_MAX_PASSES} passes. Merge some.")
        self._stage.append(one)


class RuleParser:
    """A parser of single rules, which knows the sets that were declared so far."""

    def __init__(self, tags: TagSet) -> None:
        self._tags = tags
        self._sets: dict[str, Test] = {"any": _ANYTHING, _QUOTE: (Condition(tags.mention_word('"')),)}

    def define(self, name: str, element: str, line: Line) -> None:
        """Give an element a name, as a `set` line does."""
        self._sets[name] = self._test(element, line)

    def read(self, name: str, text: str, line: Line, is_generating: bool) -> Rule:
        """Parse the text that follows a rule's name."""
        tokens = _TOKEN.findall(text)
        if text.count('"') % 2:
            raise line.error("A quotation mark is not closed.")
        if tokens.count("->") != 1:
            raise line.error("A rule needs one ->, with a space on each side, after its pattern.")
        left, right = _split(tokens, "->")
        before, elements, after = self._contexts(left, line)
        heads = [index for index, element in enumerate(elements) if element.startswith("^")]
        optional = tuple(index for index, element in enumerate(elements) if element.endswith("?"))
        required = [index for index in range(len(elements)) if index not in optional]
        if not required or len(heads) > 1 or set(heads) & set(optional):
            raise line.error("A pattern needs one head, which is not optional. Mark it with ^.")
        if len(left) > _LONGEST_PATTERN or len(optional) > _MAX_OPTIONAL:
            raise line.error(
                f"A pattern may have {_LONGEST_PATTERN} elements, {_MAX_OPTIONAL} of them optional. "
                "Build its parts with other rules."
            )
        elements = [element.removeprefix("^").removesuffix("?") for element in elements]
        if is_generating and ":" in right:
            raise line.error(
                "This rule comes after the line `generation`, where rules have no result. "
                "Remove the result and its colon, or move the rule to a file whose name sorts earlier."
            )
        result, written = ([], right) if is_generating else _split(right, ":")[:2]
        if not is_generating and (len(result) != 1 or right.count(":") > 1):
            raise line.error("After -> comes one result, such as NP.plural, then ` : ` and any template.")
        if not written and (is_generating or len(elements) == 1):
            if is_generating or ":" in right:
                raise line.error("The template is empty. To remove element 1, write -1.")
            choices = []
        else:
            choices = _split(written or [str(number + 1) for number in range(len(elements))], ";")
        edges = self._tags.of("START.END")
        return Rule(
            name=name,
            line=line,
            before=tuple(self._test(element, line) for element in before),
            pattern=tuple(
                tuple(Condition(present, absent | edges) for present, absent in self._test(element, line))
                for element in elements
            ),
            after=tuple(self._test(element, line) for element in after),
            optional=optional,
            head=(heads or required)[-1],
            result=self._change(result[0], line) if result else Condition(),
            templates=self._templates(choices, elements, line),
        )

    def _contexts(self, tokens: list[str], line: Line) -> tuple[list[str], list[str], list[str]]:
        start = tokens.index("<") + 1 if "<" in tokens else 0
        end = tokens.index(">") if ">" in tokens else len(tokens)
        if tokens.count("<") > 1 or tokens.count(">") > 1 or start > end:
            raise line.error("Context goes before one < and after one >.")
        return tokens[: max(0, start - 1)], tokens[start:end], tokens[end + 1 :]

    def _test(self, element: str, line: Line) -> Test:
        conditions: list[Condition] = []
        for alternative in _ALTERNATIVE.findall(element):
            parts = _PART.findall(alternative)
            # A word by itself is that word. After a category, it is the head of a phrase too.
            found = [Condition(self._tags.of("word") if alternative.startswith('"') else 0)]
            for part in parts:
                both = product(found, self._part(part, line))
                found = [Condition(one[0] | other[0], one[1] | other[1]) for one, other in both]
                if len(found) + len(conditions) > _MAX_CONDITIONS:
                    raise line.error("An element has too many alternatives. Make its words a class.")
            conditions += found
        if not conditions:
            raise line.error(f"{element!r} is no element. Write a category, a feature or a word in quotes.")
        return tuple(conditions)

    def _part(self, part: str, line: Line) -> Test:
        name = part.removeprefix("!")
        if name in self._sets:
            test = self._sets[name]
        elif name.startswith('"'):
            test = tuple(Condition(self._tags.mention_word(word)) for word in name.strip('"').split("|"))
        elif name.startswith("~"):
            wanted = {self._tags.declared(one, line) for one in name[1:].split("+")}
            test = (Condition(self._tags.mention_possible(sum(wanted))),)
        else:
            test = (Condition(self._tags.declared(name, line)),)
        if name == part:
            return test
        bits = {present & ~self._tags.of("word") or present for present, _ in test}
        if any(absent for _, absent in test) or any(bit.bit_count() != 1 for bit in bits):
            raise line.error(f"! can deny only a set of single tags or words, which {name} is not.")
        return (Condition(0, sum(bits)),)

    def _change(self, text: str, line: Line) -> Condition:
        present = absent = 0
        for name in filter(None, text.split(".")):
            (more, fewer), *others = self._part(name, line)
            if others or name.lstrip("!")[:1] in ('"', "~"):
                raise line.error(f"{name} cannot be given to a word. Name categories and features.")
            present, absent = present & ~fewer | more, absent & ~more | fewer
        return Condition(present, absent)

    def _templates(self, choices: list[list[str]], elements: list[str], line: Line) -> tuple[Template, ...]:
        templates = []
        for number, tokens in enumerate(choices, 1):
            is_guarded = tokens[1:2] == ["=>"]
            if is_guarded == (number == len(choices)):
                raise line.error("Each template but the last needs a test and =>, and the last has none.")
            guard, tokens = (self._test(tokens[0], line), tokens[2:]) if is_guarded else (_ANYTHING, tokens)
            removals = [token for token in tokens if re.fullmatch(r"-\d{1,3}", token)]
            items = tuple(self._item(token, len(elements), line) for token in tokens if token not in removals)
            written = [item.element for item in items if item.kind == "element"]
            named = [self._element(token[1:], len(elements), line) for token in removals]
            if len({*written, *named}) < len(written) + len(named) or len(items) > _LONGEST_TEMPLATE:
                raise line.error(f"A template has each element once, and up to {_LONGEST_TEMPLATE} items.")
            removed = tuple(index for index in range(len(elements)) if index not in written)
            for index in removed:
                if index not in named and not re.fullmatch(r'"[^"]*"(\.[^|]+)?', elements[index]):
                    raise line.error(
                        f"The template loses element {index + 1}, {elements[index]}. "
                        f"Write {index + 1} to keep it, or -{index + 1} to remove it."
                    )
            templates.append(Template(guard, items, removed))
        return tuple(templates)

    def _item(self, token: str, elements: int, line: Line) -> TemplateItem:
        if token.startswith("<"):
            return TemplateItem("gather", change=Condition(self._tags.declared(token[1:], line)))
        if not (match := _ITEM.fullmatch(token)) or token in ("=>", ":"):
            raise line.error(f"{token!r} is neither an element's number nor a word. Put a word in quotes.")
        names = match["tags"].split(".")
        partners = [self._element(name[1:], elements, line) for name in names if name.startswith("@")]
        return TemplateItem(
            "word" if match["word"] else "copy" if match["copy"] else "element",
            -1 if match["word"] else self._element(match["number"], elements, line),
            (match["word"] or match["sense"] or "").strip('"'),
            self._change(".".join(name for name in names if name != "^" and name[:1] != "@"), line),
            "^" in names,
            partners[0] if partners else -1,
        )

    @staticmethod
    def _element(number: str, elements: int, line: Line) -> int:
        if not re.fullmatch(r"\d{1,3}", number) or not 1 <= int(number) <= elements:
            raise line.error(f"There is no element {number}: the pattern has {elements}, its context apart.")
        return int(number) - 1


def _split(tokens: list[str], mark: str) -> list[list[str]]:
    """Split tokens at a mark.

    Any mark but the semicolon gives at least two parts, the second perhaps empty.
    """
    parts: list[list[str]] = [[]]
    for token in tokens:
        if token == mark:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts if len(parts) > 1 or mark == ";" else [*parts, []]
