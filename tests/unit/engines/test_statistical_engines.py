"""Training and translating, as a user does them."""

import json
import math
import random
import shutil
import tarfile
from collections import Counter

import pytest
import regex

import xindaya
from tests.support import toy_corpus
from tests.support.command import invoke
from tests.support.paths import FIXTURES
from xindaya import Span
from xindaya.engines.statistical.training.phrase_builder import PhraseBuilder

pytestmark = pytest.mark.slow

PAIR = {"source": "de", "target": "en"}
QUICK = {"tuning_rounds": 2, "classes": 8}
SENTENCE, TRANSLATION = "Der alte Vogel hat den rote Apfel gemalt.", "The old bird has painted the red apple."
CHINESE = [
    ("我喜欢茶。", "I like tea."),
    ("我喜欢咖啡。", "I like coffee."),
    ("他喜欢茶。", "He likes tea."),
    ("他喝咖啡。", "He drinks coffee."),
    ("我喝茶。", "I drink tea."),
    ("他喝水。", "He drinks water."),
    ("我喜欢水。", "I like water."),
    ("我们喜欢狗。", "We like dogs."),
    ("我们喝水。", "We drink water."),
    ("他写了爱。", "He wrote 爱."),
]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return toy_corpus.written(tmp_path_factory.mktemp("corpus") / "toy.tsv", toy_corpus.pairs(400))


@pytest.fixture(scope="module")
def report(corpus):
    return xindaya.train(corpus, corpus.with_name("phrase"), config=QUICK, threads=2, **PAIR)


@pytest.fixture(scope="module")
def phrase(report):
    return xindaya.load(report.path)


@pytest.fixture(scope="module")
def word(corpus):
    return xindaya.load(xindaya.train(corpus, corpus.with_name("word"), engine="word", **PAIR).path)


@pytest.fixture(params=["phrase", "word"])
def translator(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(FIXTURES / "statistical-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_held_out_pairs_give_a_score_and_are_put_back(report):
    assert report.scores["BLEU"] > 95
    assert 20 <= report.dev_pairs < report.pairs == len(set(toy_corpus.pairs(400)))
    assert not report.path.with_name("phrase.training").exists()


def test_it_reorders_and_links(translator):
    result = translator.translate(SENTENCE)
    assert result.text.rstrip(".") == TRANSLATION.rstrip(".")
    links = {(link.source.of(SENTENCE), link.target.of(result.text)) for link in result.links}
    assert {("gemalt", "painted"), ("Vogel", "bird"), ("rote", "red")} <= links


def test_lists_are_distinct_and_agree_with_evidence_and_scoring(translator):
    result = translator.translate(SENTENCE, n_best=10, evidence=True, raw=True)
    found = [result, *result.alternatives]
    assert len({one.text for one in found}) == 10
    assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
    for one in found:
        assert sum(step.scores["total"] for step in one.steps) == pytest.approx(one.score, abs=1e-3)
        assert sorted("".join(step.source.of(SENTENCE) for step in one.steps).replace(" ", "")) == sorted(
            SENTENCE.replace(" ", "")
        )
    assert translator.score(SENTENCE, result.text).score == pytest.approx(result.score, abs=1e-3)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("{who} hat den Ball gesehen.", "{who} has seen the ball."),
        ("Der Hund hat https://example.org/a?b=1 gefunden.", "The dog has found https://example.org/a?b=1."),
        ("Der <b>Hund</b> hat den Ball gesehen.", "The <b>dog</b> has seen the ball."),
        ("Der Hund hat den Gartentisch gesehen.", "The dog has seen the garden table."),
        ("Der Hund hat den roten Ball gesehen.", "The dog has seen the red ball."),
        ("der Hund hat den Ball gesehen.", "the dog has seen the ball."),
    ],
)
def test_protected_and_unknown_words(phrase, source, target):
    result = phrase.translate(source)
    assert (result.text, result.warnings) == (target, ())


def test_brackets_and_quotes_keep_their_words_and_never_block_the_search(translator):
    generator = random.Random(0)
    for source, _ in toy_corpus.pairs(60, seed=3):
        words = f"{source} und {source}".replace(".", "").split()
        first, last = sorted(generator.sample(range(len(words) + 1), 2))
        words[first:last] = [(marks := generator.choice(["()", '""']))[0], *words[first:last], marks[1]]
        words.insert(generator.randrange(len(words)), generator.choice(["<br>", "Hund"]))
        text = " ".join(words)
        result = translator.translate(text, tokenized=True, evidence=True, beam=generator.choice([1, 10]))
        opening, closing = text.index(marks[0]), text.rindex(marks[1])
        run = [step.source.start for step in result.steps if step.source.overlaps(Span(opening, closing + 1))]
        order = [step.source.start for step in result.steps]
        assert order[order.index(run[0]) :][: len(run)] == run
        assert (run[0], run[-1]) == (opening, closing)


def test_a_very_long_sentence_is_translated_whole_or_refused(phrase):
    text = " ".join(source for source, _ in toy_corpus.pairs(300, seed=5))
    steps = phrase.translate(text, raw=True, evidence=True).steps
    assert sum(len(step.source.of(text).replace(" ", "")) for step in steps) == len(text.replace(" ", ""))
    with pytest.raises(xindaya.InputError, match="limit is 10,000"):
        phrase.translate("Hund " * 10_001, raw=True)


def test_the_word_engine_is_a_noisy_channel(stored):
    """Each factor of P(source | target) P(target) has the weight 1, for a word dropped and one inserted."""
    source = "ich trinke ja Tee"
    result = xindaya.load(stored / "word").translate(source, tokenized=True, evidence=True)
    values = Counter()
    for step in result.steps:
        values.update(step.scores)
    assert result.text == "I do drink tea"
    assert "ja" not in {link.source.of(source) for link in result.links}
    assert "do" not in {link.target.of(result.text) for link in result.links}
    fluency = math.log(10) * xindaya.load_language_model(stored / "word/words.lm").score(
        result.text, tokenized=True
    )
    assert values["language_model"] == pytest.approx(fluency, abs=1e-4)
    channel = sum(
        values[name] for name in ("translation", "fertility", "null", "distortion", "later_distortion")
    )
    assert result.score == pytest.approx(channel + fluency, abs=1e-4)
    (dropped,) = (step for step in result.steps if not step.label)
    assert dropped.scores["distortion"] == pytest.approx(math.log(math.comb(4 - 1, 1)))


@pytest.mark.parametrize("limit", [2, 20])
def test_an_edited_distortion_limit_leaves_the_jump_scores_alone(stored, limit):
    before = xindaya.load(stored / "word").translate("ich trinke Tee")
    manifest = json.loads((stored / "word/xindaya.json").read_bytes())
    manifest["settings"]["distortion_limit"] = limit
    (stored / "word/xindaya.json").write_text(json.dumps(manifest))
    assert xindaya.load(stored / "word").translate("ich trinke Tee").score == pytest.approx(before.score)


def test_a_wider_beam_finds_better_translations(word):
    sources = [source for source, _ in toy_corpus.pairs(40, seed=9)]
    greedy, wide = (
        sum(one.score for one in word.translate_many(sources, beam=beam, raw=True)) for beam in (1, 100)
    )
    assert wide > greedy


@pytest.mark.parametrize("engine", ["phrase", "word"])
def test_ten_pairs_train_and_no_chinese_is_left(tmp_path, engine):
    corpus = toy_corpus.written(tmp_path / "ten.tsv", CHINESE)
    report = xindaya.train(corpus, tmp_path / "model", source="zh", target="en", engine=engine)
    translator = xindaya.load(report.path)
    assert (report.pairs, report.scores) == (10, {})
    assert translator.translate("我喜欢火山。").text == "I like volcano."
    assert not translator.score("火山喜欢茶。", translator.translate("火山喜欢茶。").text).warnings
    assert "Li Xiaoming" in translator.translate("李小明喜欢茶。").text
    for text in ("他写了爱。", "郗犇喜欢《鱻》、茶和咖啡！", "我喜歡茶。", "我是⼀个⼈。"):
        assert not regex.search(r"[\p{Han}、《！]", translator.translate(text).text)


def test_monolingual_text_gets_a_language_model(tmp_path, corpus):
    (tmp_path / "more.en").write_text("The dog has seen the zebra.\n\nSee {name}.\n")
    config = {"tuning_rounds": 0, "class_order": 0}
    report = xindaya.train(
        corpus, tmp_path / "model", monolingual=tmp_path / "more.en", config=config, **PAIR
    )
    assert "zebra" in xindaya.load_language_model(report.path / "monolingual.lm").vocabulary
    result = xindaya.load(report.path).translate(SENTENCE, evidence=True)
    assert (result.text, result.steps[0].scores["monolingual_model"] < 0) == (TRANSLATION, True)


def test_monolingual_text_does_not_give_the_dev_set_away(tmp_path, corpus):
    dev = toy_corpus.written(tmp_path / "dev.tsv", [("Der Hund bellt.", "The dog barks.")])
    (tmp_path / "more.en").write_text("the dog barks\nThe dog sleeps.\n")
    report = xindaya.train(corpus, tmp_path / "model", dev=dev, monolingual=tmp_path / "more.en", **PAIR)
    words = xindaya.load_language_model(report.path / "monolingual.lm").vocabulary
    assert ("sleeps" in words, "barks" in words) == (True, False)


def test_a_stopped_run_keeps_the_old_model_and_resumes_to_the_same_bytes(
    tmp_path, monkeypatch, corpus, report
):
    def stop(builder):
        raise KeyboardInterrupt

    def train(**options):
        return xindaya.train(corpus, output, **{"config": QUICK, "threads": 1, **PAIR, **options})

    output = shutil.copytree(FIXTURES / "model-v1", tmp_path / "phrase")
    with pytest.raises(xindaya.InputError, match="overwrite"):
        train()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(PhraseBuilder, "_score_phrases", stop)
        train(overwrite=True)
    assert contents(output) == contents(FIXTURES / "model-v1")
    with pytest.raises(xindaya.InputError, match="resume"):
        train()
    with pytest.raises(xindaya.InputError, match="another seed"):
        train(resume=True, seed=1)
    aligned, align = [], PhraseBuilder._align
    monkeypatch.setattr(PhraseBuilder, "_align", lambda builder: aligned.append(align(builder)))
    train(resume=True)
    assert len(aligned) == 1, "only with the held-out pairs put back"
    assert contents(output) == contents(report.path)
    assert [path.name for path in tmp_path.iterdir()] == ["phrase"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"config": {"beem": 3}}, "did you mean beam"),
        ({"config": {"beam": "3"}}, "whole number"),
        ({"config": {"distortion_limit": 99}}, "from 0 to 60"),
        ({"config": {"weights": {"lm": 1}}}, "no weight 'lm'"),
        ({"config": {"longest_sentence": 1}}, "No pair has"),
        ({"engine": "hiero"}, "Unknown engine"),
        ({"target": None}, "`target=`"),
        ({"monolingual": "missing"}, "missing is not a file"),
        ({"resume": True, "overwrite": True}, "not both"),
    ],
)
def test_bad_requests_are_refused_and_leave_nothing(tmp_path, corpus, options, message):
    with pytest.raises(xindaya.XindayaError, match=message):
        xindaya.train(corpus, tmp_path / "model", **(PAIR | options))
    assert not list(tmp_path.iterdir())


def test_only_a_model_is_ever_overwritten(stored, corpus):
    (stored / "phrase/notes.txt").write_text("mine")
    with pytest.raises(xindaya.InputError, match="something other than a model"):
        xindaya.train(corpus, stored / "phrase", overwrite=True, **PAIR)


@pytest.mark.parametrize("family", ["phrase", "word", "moses"])
def test_stored_models_of_format_1_translate(stored, family):
    translator = xindaya.load(xindaya.import_model(stored / family).name)
    assert translator.translate("ich trinke Tee").text == "I do drink tea"


def test_a_cut_or_altered_model_never_crashes(stored):
    generator, translated = random.Random(0), 0
    paths = sorted((stored / "phrase").iterdir())
    for number, path in enumerate(paths * 12):
        folder, whole = shutil.copytree(stored / "phrase", stored / str(number)), bytearray(path.read_bytes())
        if number < len(paths):
            (folder / path.name).write_bytes(whole[:-2])
            with pytest.raises(xindaya.ModelError, match=r"cut short|damaged"):
                xindaya.load(folder)
            continue
        for _ in range(number // len(paths)):
            whole[generator.randrange(len(whole) // 3, len(whole))] = generator.choice([0, 127, 128, 255])
        (folder / path.name).write_bytes(whole)
        try:
            translator = xindaya.load(folder)
            translated += bool(translator.translate("du trinke ja Tee Milch x", n_best=3, evidence=True))
            translator.score("ich trinke Tee", "I drink tea")
        except xindaya.ModelError:
            pass
    assert translated


def test_the_command_ends_with_the_score_and_how_to_use_the_model(tmp_path, corpus):
    toy_corpus.written(tmp_path / "dev.tsv", toy_corpus.pairs(30, seed=1))
    (tmp_path / "quick.toml").write_text("tuning_rounds = 1\nclasses = 8\n")
    options = ["--from", "de", "--to", "en", "--dev", "dev.tsv", "--config", "quick.toml"]
    result = invoke("train", corpus, "--engine", "phrase", "-o", "my model", *options, cwd=tmp_path)
    score, usage = result.stdout.splitlines()
    assert "[5/5] Tuning" in result.stderr
    assert usage == "Use it with: xindaya translate --model 'my model' TEXT"
    (evaluated,) = xindaya.evaluate(tmp_path / "dev.tsv", tmp_path / "my model").systems
    assert f"BLEU {evaluated.scores['BLEU'].value:.2f}" in score
    assert json.loads((tmp_path / "my model/xindaya.json").read_text())["kind"] == "statistical"


def test_the_score_on_tatoeba(data, tmp_path):
    folder = data / "tatoeba-zh-en"
    xindaya.train(
        folder / "train",
        tmp_path / "model",
        source="zh",
        target="en",
        config={"tuning_rounds": 0},
        dev=folder / "dev",
    )
    (system,) = xindaya.evaluate(folder / "test", tmp_path / "model").systems
    assert system.scores["BLEU"].value > 26.9
    assert not regex.search(r"\p{Han}", "".join(system.translations))
