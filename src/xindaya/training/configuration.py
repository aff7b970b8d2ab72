"""The names of the engines that can be trained. They stand alone so that the command starts quickly."""

from typing import Literal

EngineName = Literal["auto", "word", "phrase", "rnn", "conv", "transformer"]
