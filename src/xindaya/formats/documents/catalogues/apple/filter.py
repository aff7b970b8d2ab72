"""What the filters of Apple's three formats share: their messages are the format strings of Foundation."""

from xindaya.core.errors import InputError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.apple.variables import SPECIFIER, variable_of
from xindaya.formats.documents.catalogues.entry_catalogue import EntryCatalogue, FormatEntries
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.codes import Token, with_codes


class AppleCatalogue(EntryCatalogue[FormatEntries]):
    """The base of those filters. Arguments that change places are numbered, as in `%2$@`."""

    def message(self, key: str, form: str, text: str) -> Message:
        is_formatted = bool(self.catalogue.entries[key].syntax)
        tokens = _with_labels_in_order(text) if is_formatted and "%(" in text else [text]
        # Within a variable, arguments with no number count from the variable's own.
        can_number = is_formatted and len(tokens) == 1 and not variable_of(form)
        place, target = self.catalogue.place(key), self.request.target
        return Message(tokens, place, target, "%" * is_formatted, can_number=can_number, language=self.source)


def refuse_compiled(request: DocumentInput, *starts: bytes) -> None:
    """Refuse a file that starts as those in a built app do."""
    if request.data.startswith(starts):
        raise InputError(
            f"{request.name} is a compiled property list, as a built app has. "
            "Use the file of that name in the project's source."
        )


def _with_labels_in_order(text: str) -> list[Token]:
    """Make a code of each `%(name)@`. Unlike Python's, it takes whichever argument is next."""
    labelled = (one.span() for one in SPECIFIER.finditer(text) if one["label"] and not one["number"])
    return with_codes(text, labelled, keeps_order=True)
