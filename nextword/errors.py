"""The errors that nextword raises on purpose. Each message names the cause and the way out."""


class NextwordError(Exception):
    """Base class of all of nextword's own errors."""


class OptionError(NextwordError):
    """The call itself is wrong: an option is out of range, or two do not go together."""


class InputError(NextwordError):
    """A text or data file cannot be used."""


class ModelError(NextwordError):
    """A model is missing, damaged or of the wrong kind."""


class OutputError(NextwordError):
    """A result cannot be written where it was asked for."""


class TrainingError(NextwordError):
    """Training cannot go on."""


class TrainingInterruptedError(TrainingError):
    """Ctrl-C or SIGTERM stopped a run. The message says where its checkpoint is."""
