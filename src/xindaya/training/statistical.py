"""Train a word-based or phrase-based model."""

from pathlib import Path

from xindaya.compute.chunks import Runner
from xindaya.engines.statistical.learning.builder import Material
from xindaya.engines.statistical.learning.phrase_builder import PhraseBuilder
from xindaya.engines.statistical.learning.recipes import PhraseRecipe, WordRecipe
from xindaya.engines.statistical.learning.word_builder import WordBuilder
from xindaya.engines.statistical.settings import Settings

RECIPES: dict[str, type[WordRecipe | PhraseRecipe]] = {"word": WordRecipe, "phrase": PhraseRecipe}


def build(
    material: Material, recipe: WordRecipe | PhraseRecipe, folder: Path, runner: Runner
) -> tuple[Path, Settings]:
    """The folder of a model that lacks only its manifest, and its settings."""
    builder = (
        WordBuilder(material, recipe, folder, runner)
        if isinstance(recipe, WordRecipe)
        else PhraseBuilder(material, recipe, folder, runner)
    )
    return builder.model_folder, builder.build()
