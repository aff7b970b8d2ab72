"""Random histories of an author's and a translator's edits to a document, with syncs and fresh clones."""

import random
import re
from itertools import count

import pytest

from tests.support.marked_up import Html, Markdown, Text, Word, plain
from tests.support.projects import Folder, machine

COMMON = "the on with of in and then to".split()
WORDS = "tea pot cup leaf water kettle spoon tray stove jar lid steam milk sugar bowl cloth fire salt".split()


def numbers_in(sentence):
    """The source sentences that a sentence is, or translates. Two words of each end in its number."""
    return set(re.findall(r"(?i)\b[xy](\d+)", plain(sentence)))


def words_of(sentence):
    return sentence.removesuffix(".").split(" ")


def sentence_of(words):
    text = " ".join(words)
    return f"{text[0].upper()}{text[1:]}."


class History:
    """Plays an author and a translator. Each edits a list of paragraphs, which are lists of sentences."""

    def __init__(self, path, seed, format):
        self.random, self.numbers, self.format, self.root = random.Random(seed), count(1), format, path
        self.names = f"en.{format.suffix}", f"de.{format.suffix}"
        (path / "0").mkdir()
        self.project = Folder(path / "0", [(self.names[0], f"{{lang}}.{format.suffix}")])
        self.source = [self.paragraph() for _ in range(6)]
        self.synced, self.target, self.log = {}, [], []
        self.edited = set()
        """The sentences that the translator has touched since the last run. Each is touched only once."""
        self.sync()

    def sentence(self):
        number = next(self.numbers)
        words = [*self.random.sample(WORDS, 5), *self.random.sample(COMMON, 3)]
        self.random.shuffle(words)
        words = [words[0], f"x{number}", *words[1:7], f"y{number}", words[7]]
        if self.random.random() < 0.4:
            self.mark_up(words)
        return sentence_of(words)

    def paragraph(self):
        return [self.sentence() for _ in range(self.random.randint(1, 4))]

    def mark_up(self, words):
        free = [at for at in (2, 7) if at < len(words) - 1 and words[at].isalpha()]
        if self.format.has_markup and free:
            at, link = self.random.choice(free), f"https://tea.example/{next(self.numbers)}"
            words[at] = self.random.choice((f"**{words[at]}**", f"[{words[at]}]({link})"))

    def rearrange(self, document, action, paragraph, sentence):
        """Do what both people do. `paragraph` and `sentence` make new ones."""
        index = self.random.randrange(len(document))
        own = document[index]
        at = self.random.randrange(len(own))
        match action:
            case "add paragraph":
                document.insert(self.random.randint(0, len(document)), paragraph())
            case "add sentence":
                own.insert(at + self.random.randint(0, 1), sentence())
            case "delete paragraph" if len(document) > 3:
                del document[index]
            case "delete sentence" if len(own) > 1:
                del own[at]
            case "move paragraph":
                document.insert(self.random.randrange(len(document)), document.pop(index))
            case "move sentence" if len(own) > 1:
                other = self.random.choice([own, *document])
                other.insert(self.random.randrange(len(other)), own.pop(at))
            case "split paragraph" if at:
                document[index : index + 1] = own[:at], own[at:]
            case "join paragraphs" if index:
                document[index - 1] += document.pop(index)

    def edit_source(self, action):
        own = self.random.choice(self.source)
        at = self.random.randrange(len(own))
        words = words_of(own[at])
        match action:
            case "reword":
                words[self.random.choice((3, 6))] = f"v{next(self.numbers)}"
            case "mark up":
                self.mark_up(words)
            case "link":
                words = [re.sub(r"/\d+\)", f"/{next(self.numbers)})", word) for word in words]
        own[at] = sentence_of(words)
        self.rearrange(self.source, action, self.paragraph, self.sentence)

    def note(self):
        return sentence_of([f"Own{next(self.numbers)}", *(f"n{next(self.numbers)}" for _ in range(4))])

    def edit_target(self, action):
        # With no words in common, a deletion beside an addition is rightly read as a rewording.
        kind = action.split()[0]
        if {kind, *self.edited} >= {"add", "delete"}:
            return
        self.edited.add(kind)
        own = self.random.choice(self.target)
        at = self.random.randrange(len(own))
        words, touched = words_of(own[at]), numbers_in(" ".join(own[at : at + 2]))
        if touched and touched.isdisjoint(self.edited):
            self.edited |= touched
            match action:
                case "reword":
                    words.insert(self.random.randrange(1, len(words)), f"own{next(self.numbers)}")
                case "mark up":
                    self.mark_up(words)
                case "split" if len(words) > 9 and all(
                    map(numbers_in, (" ".join(words[:5]), " ".join(words[5:])))
                ):
                    own.insert(at + 1, sentence_of([f"Own{next(self.numbers)}", *words[5:]]))
                    words = words[:5]
                case "join" if own[at + 1 :] and all(map(numbers_in, own[at : at + 2])):
                    words += [f"own{next(self.numbers)}", *words_of(own.pop(at + 1))]
            own[at] = sentence_of(words)
        self.rearrange(self.target, action, lambda: [self.note()], self.note)

    def save(self, name, document):
        self.project.write(name, self.format.dumps([" ".join(paragraph) for paragraph in document]))

    def sync(self):
        self.save(self.names[0], self.source)
        if self.edited:
            self.save(self.names[1], self.target)
        before, files = [one for paragraph in self.target for one in paragraph], self.project.files()
        report = self.project.sync()
        assert not report.failures
        data = self.project.files()[self.names[1]]
        self.target = [re.split(r"(?<=\.) ", text) for text in self.format.loads(data)]
        source = {numbers_in(one).pop(): one for paragraph in self.source for one in paragraph}
        if self.synced and self.source == self.last_source:
            assert data == files[self.names[1]]
        self.check(source, before)
        self.synced, self.edited, self.last_source = (
            source,
            set(),
            [[*paragraph] for paragraph in self.source],
        )

        # A fresh clone finds nothing to do.
        clone = self.project.clone(self.root / str(next(self.numbers)))
        assert not clone.sync().failures
        assert (clone.files(), clone.seen) == (self.project.files(), None)
        self.project = self.random.choice((self.project, clone))

    def check(self, source, before):
        after = [one for paragraph in self.target for one in paragraph]
        same = {at for at, text in source.items() if plain(text) == plain(self.synced.get(at, ""))}
        restyled = {at for at in same if source[at] != self.synced[at]}
        # Sentences that a person joined stand or fall together, and the author may part them.
        joined = {at for one in before if len(numbers_in(one)) > 1 for at in numbers_in(one)}
        is_rearranged = any(
            action.startswith("source") and action.split()[1] in ("move", "split", "join")
            for action in self.log
        )
        stable = same - joined if is_rearranged or same != set(self.synced) else same

        assert {at for text in self.project.seen or () for at in numbers_in(text)}.isdisjoint(stable)
        for one in before:
            if (own := numbers_in(one)) and own <= stable:
                assert plain(one) in map(plain, after)
                assert one in after or own & restyled
        kept = " ".join(after) + self.project.text("xindaya.lock")
        for one in before:
            assert all(re.search(rf"\b{word}\b", kept) for word in re.findall(r"(?i)\bown\d+", one))

        had, has = ({at for one in side for at in numbers_in(one)} for side in (before, after))
        assert has <= set(source)
        assert has >= {at for at in source if at not in same or at in had}
        assert has.isdisjoint(stable - had)
        for at in set(source) - same - self.edited - joined:
            assert [plain(one) for one in after if at in numbers_in(one)] == [machine(plain(source[at]))]
        for at in restyled & has & stable - self.edited:
            translation = " ".join(one for one in after if at in numbers_in(one))
            assert all(
                address in translation
                for address in re.findall(r"\(.*?\)", source[at])
                if address not in self.synced[at]
            )

    def play(self, runs):
        shared = [
            f"{verb} {noun}" for verb in ("add", "delete", "move") for noun in ("paragraph", "sentence")
        ]
        shared += ["split paragraph", "join paragraphs", "mark up", "reword", "reword", "reword"]
        for _ in range(runs):
            self.log = []
            for _ in range(self.random.randint(0, 4)):
                self.edit_target(action := self.random.choice([*shared, "split", "join"]))
                self.log.append(f"target {action}")
            for _ in range(self.random.randint(0, 4)):
                self.edit_source(action := self.random.choice([*shared, "link"]))
                self.log.append(f"source {action}")
            self.sync()


@pytest.mark.parametrize("format", [Text, Markdown, Html, Word])
@pytest.mark.parametrize("seed", range(2))
def test_nothing_of_a_persons_is_lost_and_no_unchanged_sentence_changes(tmp_path, format, seed):
    History(tmp_path, seed, format()).play(4)
