"""The errors that a user can act on. The command line prints them as one line."""


class GlassvecError(Exception):
    """Something is wrong outside the program, and the message says what to do about it."""


class InputError(GlassvecError):
    """A file or a message cannot be read. The message names it and the place."""
