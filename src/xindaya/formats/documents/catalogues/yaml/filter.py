"""The filter for YAML catalogues: those of Rails, Symfony, Hugo and go-i18n, and plain nested keys."""

from collections.abc import Mapping

from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import Entry
from xindaya.formats.documents.catalogues.entry_catalogue import EntryCatalogue
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.plurals import COUNT_PLACEHOLDER
from xindaya.formats.documents.catalogues.yaml.entries import YamlEntries
from xindaya.text.plural_forms import Form


class Yaml(EntryCatalogue[YamlEntries]):
    """The filter for a YAML file. Only its strings change, and a language at the top becomes the target."""

    def read(self, request: DocumentInput) -> YamlEntries:
        return YamlEntries(request)

    def categories(self, sources: Mapping[str, Message], target: str) -> list[Form]:
        if len(sources) == 1 and not COUNT_PLACEHOLDER.search(sources["other"].source):
            return [Form("other", "other")]
        return super().categories(sources, target)

    def written(self, changes: Mapping[str, Entry]) -> bytes:
        own = self.catalogue.language
        language = self.target_tag(own, "_" if "_" in own else "-") if own else None
        return self.catalogue.relabelled(self.catalogue, changes, language)
