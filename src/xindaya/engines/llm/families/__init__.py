"""The families of language model, each of which is asked in its own way.

A family's prompts, languages and sampling settings are in its TOML file. Its class only puts them together.
"""

from collections.abc import Iterable

from xindaya.core.errors import ModelError
from xindaya.core.progress import log
from xindaya.engines.llm.families.base_model import BaseModelFamily
from xindaya.engines.llm.families.chat_model import ChatModelFamily
from xindaya.engines.llm.families.hy_mt import HyMTFamily
from xindaya.engines.llm.families.index_translate import IndexTranslateFamily
from xindaya.engines.llm.families.interface import Family
from xindaya.engines.llm.families.qwen_mt import QwenMTFamily

__all__ = ["FAMILIES", "Family", "detect_family", "family"]

FAMILIES: dict[str, type[Family]] = {
    one.name: one
    for one in (HyMTFamily, IndexTranslateFamily, QwenMTFamily, ChatModelFamily, BaseModelFamily)
}


def family(name: str) -> Family:
    """Return the family of a name, or raise a ModelError."""
    if name not in FAMILIES:
        raise ModelError(f"There is no family of prompts {name!r}. The families are {', '.join(FAMILIES)}.")
    return FAMILIES[name]()


def detect_family(names: Iterable[str], has_chat_template: bool) -> Family:
    """Return the family of a model, from the names of its file, in its header or on its server.

    The first name that shows a family decides. A model that none shows is a chat model or a base model.
    """
    named = (kind(name) for name in names for kind in FAMILIES.values() if kind().has_model(name))
    found = next(named, None)
    if has_chat_template:
        return found or ChatModelFamily()
    if found:
        # llama.cpp would frame the family's prompt with the tokens of some other model.
        log.warning(
            "This %s model has no chat template, so it is asked as a base model, which may translate worse. "
            "Use its maker's own GGUF file.",
            found.name,
        )
    return BaseModelFamily()
