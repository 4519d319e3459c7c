"""A folder for each command.

- ``options.py`` has the class ``NameCommand``: the command's options and its help. It imports nothing heavy.
- ``command.py`` has the function and its result, an :class:`~ursprache.commands.outcome.Outcome`.
- ``document.py`` has ``describe``, which returns what the result says.
"""

COMMANDS = {
    "reconstruct": "commands.reconstruct.command:reconstruct",
    "fit": "commands.fit.command:fit",
    "correlate": "commands.correlate.command:correlate",
    "scan": "commands.scan.command:scan",
    "paper": "paper.study:paper",
    "compare": "commands.compare.command:compare",
    "ancestor": "commands.ancestor.command:ancestor",
    "histories": "commands.histories.command:histories",
    "report": "commands.report.command:report",
    "data": "commands.data.command:sources",
    "trees": "commands.trees.command:sample_trees",
    "simulate": "commands.simulate.command:simulate",
    "calibrate": "commands.calibrate.command:calibrate",
}
"""The function of each command, in the order of the help."""
