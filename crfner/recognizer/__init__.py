"""The entity recogniser: presets, training, tagging and the model file."""

from crfner.recognizer.model import Recognizer, load

__all__ = ["Recognizer", "load"]
