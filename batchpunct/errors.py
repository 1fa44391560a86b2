"""The errors that users are meant to see. Each holds one message, so it can cross processes."""


class BatchpunctError(Exception):
    """A problem whose message names the cause and, where there is one, the remedy."""


class UsageError(BatchpunctError, ValueError):
    """The options or arguments are wrong, so no file can succeed."""


class InputError(BatchpunctError):
    """A file's content cannot be read. Trying again will not help until it changes."""


class NotATranscriptError(InputError):
    """A well-formed file that holds no speech, such as a JSON configuration."""


class ModelError(BatchpunctError):
    """A model cannot be found, read or run."""


class BusyError(BatchpunctError):
    """Another run holds the output folder."""
