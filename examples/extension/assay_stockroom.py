"""A small, model-written environment: crates on shelves that hold only so many."""

from assay.plugins import Environment, ToolError

MOVE = {
    "type": "object",
    "properties": {
        "source": {"type": "string"},
        "destination": {"type": "string"},
        "count": {"type": "integer", "minimum": 1},
    },
    "required": ["source", "destination", "count"],
}


class Stockroom(Environment):
    """The task has `shelves`, the crates on each; their `capacity`; and `goal`, the crates wanted on some."""

    tools = (
        {"name": "look", "description": "Count the crates on every shelf."},
        {"name": "move", "description": "Move crates from one shelf to another.", "parameters": MOVE},
    )

    def __init__(self, task):
        self.shelves, self.capacity, self.goal = dict(task["shelves"]), task["capacity"], task["goal"]

    def call(self, name, arguments):
        if name == "move":
            self.move(arguments["source"], arguments["destination"], arguments["count"])
        return {"crates": self.shelves, "capacity": self.capacity}

    def move(self, source, destination, count):
        if unknown := [shelf for shelf in (source, destination) if shelf not in self.shelves]:
            raise ToolError(f"there is no shelf {unknown[0]}.")
        if count > self.shelves[source]:
            raise ToolError(f"{source} has only {self.shelves[source]} crates.")
        if self.shelves[destination] + count > self.capacity:
            raise ToolError(f"{destination} has room for only {self.capacity - self.shelves[destination]} more.")
        self.shelves[source] -= count
        self.shelves[destination] += count

    def score(self, said):
        return sum(self.shelves[shelf] == count for shelf, count in self.goal.items()) / len(self.goal)
