import typing

def __getattr__(name: str) -> typing.Any: ...  # the names in equisolve.released
