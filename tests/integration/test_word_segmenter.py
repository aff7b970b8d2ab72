"""The word segmenter in a process that other code shares."""

import subprocess
import sys


def test_words_that_other_code_gives_the_segmenter_are_not_ours():
    script = (
        "from xindaya.text.chinese_words import chinese_words as cut; before = cut('我昨天买书');"
        "import rjieba; rjieba.add_word('昨天买', 10**7, None);"
        "assert before == cut('我昨天买书') != rjieba.cut('我昨天买书')"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
