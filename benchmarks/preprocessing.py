"""Tokenising, detokenising and truecasing beside sacremoses. Speeds are ratios of CPU time in one run."""

import argparse
import gzip
import time
from itertools import accumulate, islice, pairwise
from pathlib import Path

from sacremoses import MosesDetokenizer, MosesDetruecaser, MosesTokenizer, MosesTruecaser

from xindaya.text.normalization import normalize
from xindaya.text.tokens import Tokenizer, _chunk_tokens
from xindaya.text.truecasing import Truecaser

TEXTS = {
    "test": "multi30k/test2016.en multi30k/test2016.de multi30k/test2016.fr tatoeba-zh-en/test.en "
    "kyoto-ja-en/test.en ntrex/test.en ntrex/test.de ntrex/test.fr tatoeba-zh-en/test.zh ntrex/test.zh "
    "kyoto-ja-en/test.ja",
    "dev": "multi30k/dev.en multi30k/dev.de multi30k/dev.fr tatoeba-zh-en/dev.en kyoto-ja-en/dev.en "
    "pydocs-zh-en/dev.en tatoeba-zh-en/dev.zh kyoto-ja-en/dev.ja",
}
CORPORA = ["kyoto-ja-en/train.en.gz", "kyoto-ja-en/train.ja.gz", "tatoeba-zh-en/train.zh.gz"]
# sacremoses does not find their words, so it is no peer for them.
UNSPACED = ("zh", "ja")
TRAINING_LINES = 30_000


def read(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="\n") as lines:
        return [" ".join(line.split()) for line in islice(lines, TRAINING_LINES) if line.strip()]


def timed(function, items):
    """The results, and the least CPU time of three runs, each with nothing remembered from the last."""
    times = []
    for _ in range(3):
        _chunk_tokens.cache_clear()
        start = time.process_time()
        results = [function(item) for item in items]
        times.append(time.process_time() - start)
    return results, min(times)


def share_equal(results, wanted):
    return 100 * sum(one == other for one, other in zip(results, wanted, strict=True)) / len(wanted)


def token_f1(sentences, others):
    """Tokens agree when they cover the same characters, white space aside."""
    shared = total = 0
    for both in zip(sentences, others, strict=True):
        one, other = (set(pairwise(accumulate(map(len, words), initial=0))) for words in both)
        shared += 2 * len(one & other)
        total += len(one) + len(other)
    return 100 * shared / total


def compare_tokenizers(path):
    language = path.suffix[1:]
    lines = read(path)
    tokenizer, peer, peer_joiner = Tokenizer(language), MosesTokenizer(language), MosesDetokenizer(language)

    def peer_words(line):
        return peer.tokenize(line, escape=False)

    def peer_text(words):
        return peer_joiner.detokenize(words, unescape=False)

    words, seconds = timed(tokenizer.words, lines)
    theirs, their_seconds = timed(peer_words, lines)
    texts, joining = timed(tokenizer.detokenize, words)
    their_texts, their_joining = timed(peer_text, theirs)
    plain = [normalize(line, language).text for line in lines]
    theirs_of_plain = [peer_words(line) for line in plain]
    if language in UNSPACED:
        return ["", f"{share_equal(texts, lines):.1f}", "", "", ""]
    return [
        f"{token_f1(words, theirs_of_plain):.1f}",
        f"{share_equal(texts, lines):.1f} / {share_equal(their_texts, lines):.1f}",
        f"{share_equal([normalize(text, language).text for text in texts], plain):.1f} / "
        f"{share_equal(map(peer_text, theirs_of_plain), plain):.1f}",
        f"{their_seconds / seconds:.1f}",
        f"{their_joining / joining:.1f}",
    ]


def compare_truecasers(training, path):
    """Both learn from our tokens. A word's true case is known only inside a sentence, so the test cuts
    each sentence before each such word, gives the word a capital, and asks for its case."""
    tokenizer = Tokenizer(path.suffix[1:])
    corpus, sentences = ([tokenizer.words(line) for line in read(file)] for file in (training, path))
    peer, peer_restorer = MosesTruecaser(), MosesDetruecaser()
    start = time.process_time()
    truecaser = Truecaser.train(corpus)
    middle = time.process_time()
    peer.train(corpus)
    ratio = (time.process_time() - middle) / (middle - start)

    def peer_apply(words):
        # With use_known, it changes the same words as Moses's truecase.perl.
        return peer.truecase(" ".join(words), use_known=True)

    def peer_restore(words):
        return peer_restorer.detruecase(" ".join(words))

    tails = [
        words[index : index + 3]
        for words in sentences
        for index in range(1, len(words))
        if words[index - 1].isalpha() and words[index].isalpha()
    ]
    starts = [[first[0].upper() + first[1:], *rest] for first, *rest in tails]
    first_words, round_trips = [], []
    for apply, restore in ((truecaser.apply, truecaser.restore), (peer_apply, peer_restore)):
        first_words.append(share_equal([apply(words)[0] for words in starts], [tail[0] for tail in tails]))
        round_trips.append(share_equal([restore(apply(words)) for words in sentences], sentences))
    return ["{:.1f} / {:.1f}".format(*pair) for pair in (first_words, round_trips)] + [f"{ratio:.1f}"]


def throughput(path):
    """Millions of tokens in a CPU second, over a whole corpus."""
    tokenizer = Tokenizer(path.suffixes[0][1:])
    with gzip.open(path, "rt", encoding="utf-8") as file:
        lines = list(file)
    _chunk_tokens.cache_clear()
    start = time.process_time()
    count = sum(len(tokenizer.words(line)) for line in lines)
    return [f"{count / 1e6:.1f}", f"{count / 1e6 / (time.process_time() - start):.1f}"]


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public test sets")
    parser.add_argument("--split", choices=TEXTS, default="test")
    arguments = parser.parse_args()
    paths = {name: arguments.data / name for name in TEXTS[arguments.split].split()}
    print("Where a cell has two figures, they are Xindaya / sacremoses.\n")
    print_table(
        ["Text", "Token F1", "Exact", "Exact, normalised", "Tokenise ×", "Detokenise ×"],
        ([name, *compare_tokenizers(path)] for name, path in paths.items()),
    )
    print_table(
        ["Text", "First word", "Round trip", "Train ×"],
        (
            [name, *compare_truecasers(training, path)]
            for name, path in paths.items()
            if (training := path.with_name(f"train{path.suffix}.gz")).exists()
            and path.suffix[1:] not in UNSPACED
        ),
    )
    print_table(
        ["Corpus", "M tokens", "M tokens a second"],
        ([name, *throughput(arguments.data / name)] for name in CORPORA),
    )


if __name__ == "__main__":
    main()
