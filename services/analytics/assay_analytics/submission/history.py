"""What the team's other runs have shown about a run's items."""


def history_of(connection, run, content):
    return None, []
