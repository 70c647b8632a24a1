"""Making a solution shorter without a search: merging its moves, and taking shortcuts."""
