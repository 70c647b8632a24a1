"""Files, the cache, wandb and the machine. Internal: the other packages hold the public surface."""

__all__: list[str] = []
