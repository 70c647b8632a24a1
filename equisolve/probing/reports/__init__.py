"""The probe report: running the tools, and writing their findings as data, pictures and a page."""
