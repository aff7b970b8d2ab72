"""Xindaya: offline machine translation. What `__all__` names is public, and nothing else is."""

import importlib
from typing import TYPE_CHECKING

from xindaya.core.version import VERSION

__version__ = VERSION

# Each name is imported when it is first used, so that `import xindaya` and `--help` stay quick.
_MODULES = {
    "align.sentences.alignment": ("Bead", "SentenceAlignment"),
    "align.sentences.gold": ("BeadScore",),
    "align.words.aligner": ("Aligner", "Alignments", "align_words", "load_aligner", "train_aligner"),
    "align.words.results.alignment": ("Alignment",),
    "align.words.results.gold": ("AlignmentScore",),
    "align.words.inspection": ("AlignmentModel",),
    "align.words.results.lexicon": ("LexiconEntry",),
    "align.words.shared.history": ("Iteration",),
    "core.engine": ("Engine", "EngineInfo", "Options"),
    "core.errors": ("InputError", "ModelError", "UsageError", "XindayaError"),
    "core.languages": ("parse_language",),
    "core.types": (
        "AttentionMap",
        "Constraint",
        "Context",
        "Fault",
        "Link",
        "Mark",
        "Match",
        "Segment",
        "Span",
        "Step",
        "Translation",
    ),
    "corpus.cleaning": ("CleaningReport", "clean_corpus"),
    "corpus.corpus": ("Corpus", "Pair", "read_corpus"),
    "corpus.splitting": ("split_corpus",),
    "corpus.statistics": ("CorpusStats", "SideStats", "corpus_stats"),
    "corpus.writing": ("write_corpus",),
    "evaluation.data": ("LengthBand", "Score", "SystemReport"),
    "evaluation.report": ("EvaluationReport",),
    "evaluation.running": ("evaluate",),
    "evaluation.scoring": ("evaluate_files", "evaluate_texts"),
    "explain.explanation": ("Explanation", "explain_translation"),
    "lm.model": ("LanguageModel", "Perplexity", "load_language_model", "train_language_model"),
    "models.checking": ("check_model",),
    "models.exporting": ("check_rules", "export_model"),
    "models.loading": ("load",),
    "models.listing": ("ModelInfo", "list_models"),
    "models.manage": ("get_model", "import_model", "remove_model"),
    "models.self_check": ("ModelCheck",),
    "pipeline.files.summary": ("Finding", "Summary"),
    "pipeline.translator": ("Translator",),
    "project.report": ("SyncReport",),
    "project.sync": ("sync_project",),
    "project.update": ("ReviewItem",),
    "project.init": ("init_project",),
    "project.export": ("export_memory",),
    "project.settings": ("FilePair", "Project"),
    "project.checking.running": ("check_translations",),
    "project.checking.report": ("CheckReport", "Issue"),
    "resources.glossary": ("Glossary",),
    "resources.glossary_files": ("load_glossary",),
    "resources.memory": ("Memory",),
    "resources.memory_files": ("load_memory",),
    "server.running": ("serve",),
    "text.detection": ("detect_language",),
    "text.normalization": ("normalize",),
    "text.tokens": ("Tokenizer",),
    "text.truecasing": ("Truecaser",),
    "training.aligning": ("align_sentences",),
    "training.job": ("train",),
    "training.report": ("TrainingCandidate", "TrainingReport"),
}

__all__ = [
    "Aligner",
    "Alignment",
    "AlignmentModel",
    "AlignmentScore",
    "Alignments",
    "AttentionMap",
    "Bead",
    "BeadScore",
    "CheckReport",
    "CleaningReport",
    "Constraint",
    "Context",
    "Corpus",
    "CorpusStats",
    "Engine",
    "EngineInfo",
    "EvaluationReport",
    "Explanation",
    "Fault",
    "FilePair",
    "Finding",
    "Glossary",
    "InputError",
    "Issue",
    "Iteration",
    "LanguageModel",
    "LengthBand",
    "LexiconEntry",
    "Link",
    "Mark",
    "Match",
    "Memory",
    "ModelCheck",
    "ModelError",
    "ModelInfo",
    "Options",
    "Pair",
    "Perplexity",
    "Project",
    "ReviewItem",
    "Score",
    "Segment",
    "SentenceAlignment",
    "SideStats",
    "Span",
    "Step",
    "Summary",
    "SyncReport",
    "SystemReport",
    "Tokenizer",
    "TrainingCandidate",
    "TrainingReport",
    "Translation",
    "Translator",
    "Truecaser",
    "UsageError",
    "XindayaError",
    "align_sentences",
    "align_words",
    "check_model",
    "check_rules",
    "check_translations",
    "clean_corpus",
    "corpus_stats",
    "detect_language",
    "evaluate",
    "evaluate_files",
    "evaluate_texts",
    "explain_translation",
    "export_memory",
    "export_model",
    "get_model",
    "import_model",
    "init_project",
    "list_models",
    "load",
    "load_aligner",
    "load_glossary",
    "load_language_model",
    "load_memory",
    "normalize",
    "parse_language",
    "read_corpus",
    "remove_model",
    "serve",
    "split_corpus",
    "sync_project",
    "train",
    "train_aligner",
    "train_language_model",
    "write_corpus",
]

if TYPE_CHECKING:
    from xindaya.align.sentences.alignment import Bead, SentenceAlignment
    from xindaya.align.sentences.gold import BeadScore
    from xindaya.align.words.aligner import Aligner, Alignments, align_words, load_aligner, train_aligner
    from xindaya.align.words.inspection import AlignmentModel
    from xindaya.align.words.results.alignment import Alignment
    from xindaya.align.words.results.gold import AlignmentScore
    from xindaya.align.words.results.lexicon import LexiconEntry
    from xindaya.align.words.shared.history import Iteration
    from xindaya.core.engine import Engine, EngineInfo, Options
    from xindaya.core.errors import InputError, ModelError, UsageError, XindayaError
    from xindaya.core.languages import parse_language
    from xindaya.core.types import (
        AttentionMap,
        Constraint,
        Context,
        Fault,
        Link,
        Mark,
        Match,
        Segment,
        Span,
        Step,
        Translation,
    )
    from xindaya.corpus.cleaning import CleaningReport, clean_corpus
    from xindaya.corpus.corpus import Corpus, Pair, read_corpus
    from xindaya.corpus.splitting import split_corpus
    from xindaya.corpus.statistics import CorpusStats, SideStats, corpus_stats
    from xindaya.corpus.writing import write_corpus
    from xindaya.evaluation.data import LengthBand, Score, SystemReport
    from xindaya.evaluation.report import EvaluationReport
    from xindaya.evaluation.running import evaluate
    from xindaya.evaluation.scoring import evaluate_files, evaluate_texts
    from xindaya.explain.explanation import Explanation, explain_translation
    from xindaya.lm.model import LanguageModel, Perplexity, load_language_model, train_language_model
    from xindaya.models.checking import check_model
    from xindaya.models.exporting import check_rules, export_model
    from xindaya.models.listing import ModelInfo, list_models
    from xindaya.models.loading import load
    from xindaya.models.manage import get_model, import_model, remove_model
    from xindaya.models.self_check import ModelCheck
    from xindaya.pipeline.files.summary import Finding, Summary
    from xindaya.pipeline.translator import Translator
    from xindaya.project.checking.report import CheckReport, Issue
    from xindaya.project.checking.running import check_translations
    from xindaya.project.export import export_memory
    from xindaya.project.init import init_project
    from xindaya.project.report import SyncReport
    from xindaya.project.settings import FilePair, Project
    from xindaya.project.sync import sync_project
    from xindaya.project.update import ReviewItem
    from xindaya.resources.glossary import Glossary
    from xindaya.resources.glossary_files import load_glossary
    from xindaya.resources.memory import Memory
    from xindaya.resources.memory_files import load_memory
    from xindaya.server.running import serve
    from xindaya.text.detection import detect_language
    from xindaya.text.normalization import normalize
    from xindaya.text.tokens import Tokenizer
    from xindaya.text.truecasing import Truecaser
    from xindaya.training.aligning import align_sentences
    from xindaya.training.job import train
    from xindaya.training.report import TrainingCandidate, TrainingReport
else:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(importlib.import_module(f"xindaya.{module}"), name)
        raise AttributeError(f"module 'xindaya' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
