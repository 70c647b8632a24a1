"""Readers of the field's definition files. A definition is data, and none of it is run as code."""
