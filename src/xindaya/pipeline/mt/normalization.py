"""Normalise a sentence into the spelling that the engine knows, and its translation into the user's."""

from dataclasses import replace

import regex

from xindaya.core.languages import base, is_unspaced
from xindaya.core.types import Segment, Span, Translation
from xindaya.pipeline.job import Job
from xindaya.pipeline.segmentation.split import constraint_spans
from xindaya.qa.draft import Draft, locate_constraints
from xindaya.text.chinese import in_script_of, punctuation_edits, script_edits
from xindaya.text.edits import Edit, Rewrite, blanked, composition_edits, overlapping
from xindaya.text.english_words import is_english_word
from xindaya.text.numbers.comparing import localization_edits
from xindaya.text.words import upper

# Books that are set in columns may have these forms of punctuation, which no engine knows.
_HORIZONTAL = dict(
    zip("︐︑︒︓︰︔︕︖︵︶︻︼︽︾︿﹀﹁﹂﹃﹄", "，、。：：；！？（）【】《》〈〉「」『』", strict=True)
)
_VERTICAL = regex.compile(f"[{''.join(_HORIZONTAL)}]")
# On a form, these are two answers to choose from.
_CHOICES = frozenset("是否 男女 有无 有無 对错 對錯".split())
_SPACED_OUT = regex.compile(r"(?<!\p{Han})\p{Han}(?:([ \u00a0\u2002\u2003\u3000]++)\p{Han}(?!\p{Han}))+")
_CLAUSE_OPENERS = frozenset(
    "a an the and but or so yet because although though while when if unless as that which who where whose "
    "then however therefore also even not to in on at for with by from of after before during including "
    "according he she it we you they this these those there his her its our your their some all".split()
)
_FIRST_WORD = regex.compile(r"""[\s"'(¿¡\p{Pi}\p{Pf}„‚–—]*+([\p{L}\p{N}]++)""")


def source_edits(source: str, visible: str, job: Job) -> list[Edit]:
    """Return edits to the engine's Chinese script, with accents composed and layout undone.

    `visible` is the source with its constraints blank, so that no edit touches one.
    """
    if job.options.is_verbatim and job.source == job.options.source:
        return []
    edits = script_edits(visible, job.source, job.options.source) + composition_edits(visible)
    edits += (Edit(Span(*mark.span()), _HORIZONTAL[mark[0]]) for mark in _VERTICAL.finditer(visible))
    if is_unspaced(job.source) and not job.options.is_verbatim:
        # A title or a form's label may have its characters spaced out: 目  录.
        for run in _SPACED_OUT.finditer(visible):
            if run[0] == source[run.start() : run.end()] and "".join(run[0].split()) not in _CHOICES:
                edits += (Edit(Span(*gap), "") for gap in run.spans(1))
    return edits


def normalize_target(source: str, draft: Draft, job: Job) -> Draft:
    """Give a translation's numbers, Chinese script and punctuation the forms of the target language."""
    is_verbatim, engine_target = job.options.is_verbatim, job.options.target
    if not is_verbatim and draft.translation.text != source:
        edits = localization_edits(blanked(source, draft.in_source), draft.visible, job.source, job.target)
        draft = draft.edited([Edit(span, in_script_of(text, engine_target)) for span, text in edits])
    if not is_verbatim or job.target != engine_target:
        text, kept = draft.translation.text, sorted(draft.in_target)
        draft = draft.edited(script_edits(text, engine_target, job.target, kept))
    if not is_verbatim:
        draft = draft.edited(punctuation_edits(draft.translation.text, job.target, sorted(draft.in_target)))
    return draft


def capitalized(sentence: Segment, translation: Translation, job: Job) -> Translation:
    """Start a translation with a capital if its source does. Code and names such as iPhone keep theirs."""
    before, after = _FIRST_WORD.match(sentence.text), _FIRST_WORD.match(translation.text)
    if not (before and after and before[1][0].isupper() and after[1].islower() and after[1][0].isalpha()):
        return translation
    first = Span(after.start(1), after.start(1) + 1)
    is_kept = overlapping(constraint_spans(sentence), Span(*before.span(1))) or any(
        map(first.overlaps, locate_constraints(sentence, translation).in_target)
    )
    capital = upper(after[1][0], job.target)
    if is_kept or len(capital) > 1 or regex.search(rf"\b{after[1]}\b", sentence.text):
        return translation
    return replace(translation, text=Rewrite(translation.text, [Edit(first, capital)]).text)


def continuing(last: Translation, clause: Translation, job: Job) -> Translation:
    """Take the capital from a clause that goes on after a comma, if its first English word is no name."""
    first = _FIRST_WORD.match(clause.text)
    if base(job.target) != "en" or not first or first.start(1) or not last.text.endswith((",", ";")):
        return clause
    word = first[1]
    # A noun or a verb may be a name too, as Bush and Mark are.
    is_common = word.lower() in _CLAUSE_OPENERS or (word.endswith("ly") and is_english_word(word.lower()))
    return replace(clause, text=word[0].lower() + clause.text[1:]) if is_common and word.istitle() else clause
