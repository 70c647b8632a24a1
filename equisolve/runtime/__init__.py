"""The machine: devices, compiled functions, random streams, progress and signals. Internal."""
