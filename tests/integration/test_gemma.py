"""A real GGUF model translates users' files. Gemma 3 270M is weak, so it tries the safeguards too."""

import re
import signal
import subprocess

import pytest
import sacrebleu
from local_llm import recorded_requests

import xindaya
from tests.support import office
from tests.support.command import COMMAND, invoke
from tests.support.gemma import fetch_gemma
from xindaya.engines.llm.gguf.backend import open_gguf

HAN = re.compile(r"[\u4e00-\u9fff]")
BACK_TO_BACK = re.compile(r"(?i)(\b[a-z].{2,200}?)(?:\W+\1){2}")
# The other core is another test worker's.
ONE_THREAD = ["--threads", "1"]


@pytest.fixture(scope="module")
def gemma(downloads):
    return fetch_gemma()


@pytest.fixture(scope="module")
def engine(gemma):
    return open_gguf(gemma, name="gemma", threads=1)


def test_a_word_document_keeps_its_terms_and_bold_words(gemma, tmp_path):
    bold = "<w:b/>"
    body = [
        office.paragraph("请用", office.run("冷水", bold), "清洗茶漏。"),
        office.paragraph("这个水壶不是玩具。", office.run("孩子", bold), "不能使用它。"),
    ]
    (tmp_path / "in.docx").write_bytes(office.docx("".join(body)))
    (tmp_path / "terms.csv").write_text("zh,en\n茶漏,infuser\n水壶,kettle\n", "utf-8")
    arguments = ["-i", "in.docx", "-o", "out.docx", "--to", "en", "--glossary", "terms.csv"]
    result = invoke("translate", *arguments, "--model", gemma, *ONE_THREAD, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    written = (tmp_path / "out.docx").read_bytes()
    text = "".join(office.select(written, "//w:t/text()"))
    assert "infuser" in text and "kettle" in text and not HAN.search(text)
    marked = [one.strip().lower() for one in office.select(written, "//w:r[w:rPr/w:b]/w:t/text()")]
    assert len(marked) == 2 and marked[0] == "cold water" and marked[1].startswith(("child", "kid"))


def test_subtitles_keep_their_times_and_a_cue_reads_the_last_one_s_translation(engine, tmp_path):
    times = [f"00:00:0{second},000 --> 00:00:0{second + 1},500" for second in (1, 3, 5)]
    cues = zip(times, ["我妹妹是医生。", "她住在北京。", "我很想她。"], strict=True)
    source, target = tmp_path / "in.srt", tmp_path / "out.srt"
    source.write_text("".join(f"{n}\n{time}\n{text}\n\n" for n, (time, text) in enumerate(cues, 1)), "utf-8")
    prompts = []

    class Watched:
        info, score = engine.info, engine.score

        def translate(self, segments, options):
            prompts.extend(engine.family.request(segment, options).prompt for segment in segments)
            return engine.translate(segments, options)

    xindaya.Translator(Watched(), "zh", "en").translate_file(source, target)
    blocks = [block.split("\n", 2) for block in target.read_text("utf-8").strip().split("\n\n")]
    assert [block[1] for block in blocks] == times
    assert "doctor" in blocks[0][2] and "Beijing" in blocks[1][2] and not HAN.search(blocks[2][2])
    assert blocks[1][2] in prompts[-1]


def test_a_translation_has_links_and_probabilities_and_is_the_same_each_time(engine):
    translator, source = xindaya.Translator(engine, "en", "zh"), "My sister lives in Beijing."
    first = translator.translate(source, evidence=True)
    assert ("Beijing", "北京") in {(one.source.of(source), one.target.of(first.text)) for one in first.links}
    assert first.score < 0 and any(step.kind == "token" and step.runners_up for step in first.steps)
    list(translator.translate_many(["My sister is a doctor.", source]))
    assert translator.translate(source, evidence=True) == first


def test_news_scores_no_less_than_the_bare_replies_and_no_loop_goes_unflagged(engine, data):
    """A small sample of what benchmarks/local_llm.py measures, so one chrF point is left to chance."""
    lines, references = (
        (data / "flores" / f"test.{side}").read_text("utf-8").split("\n")[:-1:70] for side in ("zh", "en")
    )
    with recorded_requests() as recorded:
        ours = list(xindaya.Translator(engine, "zh", "en").translate_many(lines))
    first = {request: reply.content.strip() for request, reply in reversed(recorded)}
    options = xindaya.Options(source="zh", target="en")
    # A line that was split or masked has no bare reply.
    rows = [
        (first[request], translation.text, reference)
        for line, translation, reference in zip(lines, ours, references, strict=True)
        if (request := engine.family.request(xindaya.Segment(line), options)) in first
    ]
    bare, finished, wanted = zip(*rows, strict=True)
    scores = [sacrebleu.corpus_chrf(texts, [wanted]).score for texts in (bare, finished)]
    assert len(rows) >= 10 and scores[1] > max(30, scores[0] - 1)
    # The benchmark also counts phrases that recur apart, which may be right. Only these are surely loops.
    assert all(one.warnings for one in ours if BACK_TO_BACK.search(one.text))


def test_ctrl_c_stops_a_long_run_cleanly(gemma, tmp_path):
    paragraphs = (f"第{number}个房间里有一张桌子、两把椅子和很多旧书。\n\n" for number in range(30))
    (tmp_path / "in.md").write_text("".join(paragraphs), "utf-8")
    arguments = ["translate", "-i", "in.md", "-o", "out.md", "--from", "zh", "--to", "en", *ONE_THREAD]
    command = [*COMMAND, *arguments, "--model", gemma]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, encoding="utf-8") as process:
        while not (tmp_path / ".out.md.resume").exists() and process.poll() is None:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.2)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert process.returncode == 130 and "resumes" in said and "Traceback" not in said
    assert not (tmp_path / "out.md").exists()
