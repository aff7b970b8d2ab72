"""Choose the family of models that a method belongs to, and train it."""

from collections.abc import Mapping

from xindaya.align.words.classic.em import ClassicAligner
from xindaya.align.words.data.index import CorpusIndex
from xindaya.align.words.joint.model import JointAligner
from xindaya.align.words.shared.history import History
from xindaya.align.words.shared.options import SCHEDULES, directions_of

Trained = JointAligner | ClassicAligner


def train(
    index: CorpusIndex,
    method: str,
    direction: str = "both",
    schedule: Mapping[str, int] | None = None,
    use_dictionary: bool = True,
    history: History | None = None,
) -> Trained:
    """Train a method on an indexed corpus, by its usual schedule unless one is given.

    Iterations are logged only if there is a `history` to record them in.
    """
    schedule, history = schedule or SCHEDULES[method], history or History(is_shown=False)
    if method == "best":
        return JointAligner.train(index, schedule, use_dictionary, history)
    return ClassicAligner.train(index, schedule, directions_of(direction), history)
