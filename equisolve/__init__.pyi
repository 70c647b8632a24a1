from .errors import EquisolveError as EquisolveError, InputError as InputError

__version__: str
