"""Random histories of source edits, target edits, syncs, kills and fresh clones, on whole projects."""

import json
import random
import re
from itertools import count

import pytest

from tests.support.projects import Folder, machine

WORDS = "tea pot cup leaf water kettle spoon tray stove jar lid steam".split()


class JsonFiles:
    suffix = "json"

    def dumps(self, texts):
        return json.dumps(texts, indent=2) + "\n"

    def loads(self, text):
        return json.loads(text)


class AndroidFiles:
    suffix = "xml"

    def dumps(self, texts):
        lines = "".join(f'    <string name="{key}">{text}</string>\n' for key, text in texts.items())
        return f"<resources>\n{lines}</resources>\n"

    def loads(self, text):
        return dict(re.findall(r'<string name="(\w+)">([^<]*)<', text))


class MarkdownFiles:
    """Each value is a paragraph. A document has no keys, so a paragraph is known by its place."""

    suffix = "md"

    def dumps(self, texts):
        return "\n".join(f"{text}\n" for text in texts.values())

    def loads(self, text):
        return dict(enumerate(filter(None, text.split("\n"))))


class History:
    """Plays an author, a translator and their computers, and remembers what each has a right to expect."""

    def __init__(self, path, seed, format):
        self.random, self.numbers, self.format, self.root = random.Random(seed), count(1), format, path
        (path / "0").mkdir()
        self.project = Folder(path / "0", [(f"en/*.{format.suffix}", "{lang}/{path}")])
        self.sources = {name: dict(self.unit() for _ in range(4)) for name in ("a", "b")}
        self.written = set()
        """All that the translator has written, and has not replaced."""
        self.settled = {}
        """The translation that each source text had after the last whole run, or was given since."""
        self.is_killed, self.reviewed = False, set()
        self.save()

    def unit(self):
        words = " ".join(self.random.sample(WORDS, 4))
        return f"key{next(self.numbers)}", f"Use {words} w{next(self.numbers)}."

    def save(self):
        for name, texts in self.sources.items():
            self.project.write(f"en/{name}.{self.format.suffix}", self.format.dumps(texts))

    def target(self, name):
        path = self.project.path / f"de/{name}.{self.format.suffix}"
        return self.format.loads(path.read_text("utf-8")) if path.exists() else {}

    def edit_source(self):
        name = self.random.choice("ab")
        items = list(self.sources[name].items())
        at, action = self.random.randrange(len(items)), self.random.randrange(6)
        key, text = items[at]
        if action == 0 or len(items) < 3:
            items.insert(at, self.unit())
        elif action == 1:
            items[at] = key, re.sub(r"w\d+", f"w{next(self.numbers)}", text)
        elif action == 2:
            del items[at]
        elif action == 3:
            items[at] = self.unit()[0], text
        elif action == 4:
            items.insert(self.random.randrange(len(items)), items.pop(at))
        else:
            del items[at]
            self.sources["b" if name == "a" else "a"][key] = text
        self.sources[name] = dict(items)
        self.save()

    def edit_target(self):
        name = self.random.choice("ab")
        if not (texts := self.target(name)):
            return
        old = self.random.choice(list(texts.values()))
        words = old.split()
        new = " ".join([f"Mensch{next(self.numbers)}x", *words[1:]])
        self.project.replace(f"de/{name}.{self.format.suffix}", old, new)
        self.written = self.written - {old} | {new}
        self.settled = {source: new if text == old else text for source, text in self.settled.items()}
        if self.is_killed:
            # A unit that was moving between files may be in both, and this may be the old copy.
            # And the killed run may have asked for a review, which this edit then ends.
            self.reviewed.add(new)
            self.settled = {source: text for source, text in self.settled.items() if text != new}

    def pairs(self):
        for name, texts in self.sources.items():
            target = self.target(name)
            assert len(target) == len(texts)
            keys = target if isinstance(self.format, MarkdownFiles) else texts
            yield from zip(texts.values(), map(target.get, keys), strict=True)

    def sync(self):
        project, clone = self.project, self.project.clone(self.root / "twin")
        report = project.sync()
        assert not report.failures
        assert not set(project.seen or ()) & set(self.settled), "An unchanged unit went to the model."
        to_review = {item.source for item in report.review}
        for source, text in self.pairs():
            if source in self.settled:
                assert text == self.settled[source], "An unchanged unit changed."
            else:
                is_its_own = text.split()[1:] == machine(source).split()[1:] or text in self.reviewed
                assert is_its_own or source in to_review, "A stale translation was kept in silence."
        self.settled, self.is_killed = dict(self.pairs()), False
        assert clone.sync().review == report.review
        assert clone.files() == project.files()
        before = project.files(with_store=True)
        again = project.sync()
        assert (project.files(with_store=True), project.seen) == (before, None)
        assert (again.new, again.changed, again.removed, again.review) == (0, 0, 0, report.review)

    def kill(self):
        current = {text for texts in self.sources.values() for text in texts.values()}
        self.settled = {source: text for source, text in self.settled.items() if source in current}
        self.is_killed |= self.project.sync_until_killed(self.random.randrange(4))

    def clone(self):
        self.project = self.project.clone(self.root / str(next(self.numbers)))

    def play(self, steps):
        actions = [self.edit_source, self.edit_target, self.sync, self.kill, self.clone]
        for action in [self.sync, *self.random.choices(actions, [6, 5, 2, 2, 1], k=steps), self.sync]:
            action()
            held = b"".join(self.project.files().values()).decode()
            assert not [text for text in self.written if text not in held], "A person's sentence was lost."


@pytest.mark.slow
@pytest.mark.parametrize("format", [JsonFiles(), AndroidFiles(), MarkdownFiles()], ids=lambda one: one.suffix)
@pytest.mark.parametrize("seed", range(6))
def test_no_history_loses_a_persons_sentence_or_changes_an_unchanged_unit(tmp_path, seed, format):
    History(tmp_path, seed, format).play(30)
