"""The methods of sentence alignment. Nothing heavy is imported, so that `--help` can list them."""

from typing import Literal

Method = Literal["lexical", "embeddings", "gale-church"]
