"""Take a project's new text through the pipeline. A model is loaded only when there is text for it."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache
from itertools import chain

from xindaya.core.errors import ModelError, UsageError
from xindaya.core.languages import parse_language
from xindaya.core.units import TextUnit, TranslatedUnit, in_windows
from xindaya.engines.llm.remote.names import check_endpoint, is_llm
from xindaya.engines.neural.settings import Hardware
from xindaya.models.loading import engine_opener, find_engine, open_llm
from xindaya.pipeline.driver import Driver
from xindaya.pipeline.executors import open_executor
from xindaya.pipeline.job import Jobs, TranslateOptions
from xindaya.pipeline.scheduler import Scheduler
from xindaya.pipeline.source_language import check_language, with_jobs
from xindaya.pipeline.store import store_beside
from xindaya.project.own_files import SETTINGS_FILE, STORE_FOLDER
from xindaya.project.settings import Project

_FEWEST_CHECKED = 30
"""Fewer new units may rightly be in another language, as the names in a menu of languages are."""


class Models(ExitStack):
    """The models of one run. Until it ends well, what they translate is saved for a run that resumes."""

    def __init__(self, project: Project, hardware: Hardware, endpoint: str | None) -> None:
        super().__init__()
        self._project, self._hardware, self._endpoint = project, hardware, endpoint
        # Languages often share a model, but two large ones may not fit the memory.
        self._opened = lru_cache(maxsize=1)(engine_opener(hardware))
        self._language, self._work = "", ExitStack()
        self._started: tuple[Jobs, Scheduler] | ModelError | UsageError | None = None
        self._store = self.enter_context(store_beside(project.folder / STORE_FOLDER / "sync"))
        self.enter_context(self._work)

    def translate(self, language: str, file: str, units: Sequence[TextUnit]) -> list[TranslatedUnit]:
        """Translate some units of a source file into one of the project's targets."""
        jobs, scheduler = self._start(language)
        if len(units) >= _FEWEST_CHECKED:
            texts = [unit.source.text for unit in units]
            check_language(texts, file, parse_language(self._project.source), jobs.target, may_refuse=True)
        windows = with_jobs(in_windows(units), jobs)
        return list(chain.from_iterable(Driver(windows, scheduler).results(len(units), "segment")))

    def _start(self, language: str) -> tuple[Jobs, Scheduler]:
        """Load a language's model. One that fails is not tried again for each file."""
        if language != self._language or not self._started:
            self._work.close()
            self._language, self._started = language, None
            try:
                jobs = self._jobs(language)
            except (ModelError, UsageError) as error:
                # A project names its model in its settings, and not by an option.
                self._started = type(error)(str(error).replace("`model=`", f"the model in {SETTINGS_FILE}"))
            else:
                executor = self._work.enter_context(open_executor(None, self._hardware.workers))
                self._started = jobs, Scheduler(executor, self._store)
        if isinstance(self._started, Exception):
            raise self._started
        return self._started

    def _jobs(self, language: str) -> Jobs:
        project, model = self._project, self._project.models.get(language)
        source, target = parse_language(project.source), parse_language(language)
        options = TranslateOptions(glossary=[*project.glossaries] or None, memory=[*project.memories] or None)
        if model and is_llm(model):
            check_endpoint([model], self._endpoint)
            engine = open_llm(model, self._endpoint or "", self._hardware, (source, target))
            return Jobs(engine, source, target, options, keeps_links=False)
        found, _ = find_engine(model, source, target, self._hardware, self._opened)
        return Jobs(found, source, target, options, keeps_links=False)
