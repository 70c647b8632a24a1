"""Interpretability tools: hooks for any network, and statements, probes and ablations for policy networks.

Start with `probe`, which runs every tool on a `Subject`, and `write_report`, which turns its result into a
web page. A feature is one channel at one probe point. It has one unit for each symmetry, and these tools
describe unit 0, that of the identity.

Example::

    report = probe(Subject("cube-48-v2"), ProbeSettings(states=20_000, features=8))
    write_report(report, "runs/probe")
"""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
