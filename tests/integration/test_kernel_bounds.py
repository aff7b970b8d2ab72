"""The kernels run as plain Python, which checks every index. Compiled, they check none."""

import os

from tests.support.command import COMMAND, run
from tests.support.paths import TESTS


def test_the_statistical_kernels_stay_in_bounds_as_plain_python():
    files = [
        TESTS / "unit/engines/test_statistical_engines.py",
        TESTS / "unit/engines/test_statistical_learning.py",
        TESTS / "unit/lm/test_language_models.py",
    ]
    chosen = (
        "stored_models or never_crashes or extraction or orientations or counts or saved_model or contexts"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    arguments = ["-q", "-W", "ignore::RuntimeWarning", *files, "-k", chosen]
    result = run(*arguments, command=[COMMAND[0], "-m", "pytest"], env=environment)
    assert result.returncode == 0, result.stdout


def test_the_word_aligners_kernels_stay_in_bounds_as_plain_python():
    tests = [TESTS / "unit/align" / name for name in ("test_word_alignment.py", "test_alignment_models.py")]
    chosen = "saved_aligner or every_pair or far_jumps or by_class or numbered or symmetrising or single_pair"
    # IBM 5 is trained by way of the earlier models, so it runs their kernels too.
    chosen = f"({chosen}) and not ibm2 and not ibm3 and not ibm4"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    result = run("-q", *tests, "-k", chosen, command=[COMMAND[0], "-m", "pytest"], env=environment)
    assert result.returncode == 0, result.stdout


def test_the_sentence_aligners_kernels_stay_in_bounds_as_plain_python():
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    test = f"{TESTS / 'unit/align/test_sentence_alignment.py'}::test_the_command"
    result = run("-q", test, command=[COMMAND[0], "-m", "pytest"], env=environment)
    assert result.returncode == 0, result.stdout
