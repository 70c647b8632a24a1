"""Interpretability tools: hooks for any network, and programs, plans and statements for policy networks.

Start with `probe`, which runs the main tools on a `Subject`, and `write_report`, which turns its result into
a web page. A feature is one channel at one probe point. It has one unit for each symmetry, and these tools
describe unit 0, that of the identity.

An argument means the same in every tool that takes it:

- ``subject`` is the network under study, and ``ablations`` is that with the means that replace its features.
- ``feature`` is a `Feature` or a pair (point, channel). ``features`` are several, and by default all.
- ``states`` is an array [n, pieces], or a number of states to draw from random walks.
- ``min_depth`` leaves out states of fewer moves, since near the goal nearly all pieces are solved.
- ``effort`` scales all samples and searches, ``seed`` picks them, and ``progress`` shows a bar.

Example::

    report = probe(Subject("cube-48-v2"), ProbeSettings(states=20_000, features=8))
    write_report(report, "runs/probe")
"""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
