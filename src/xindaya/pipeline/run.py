# MOVED: the whole file
from xindaya.pipeline.job import TranslateOptions as TranslateOptions
from xindaya.pipeline.source_language import SameLanguageError as SameLanguageError
