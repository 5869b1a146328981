"""Folded stacks as the rows that flame.js draws."""

import json
from dataclasses import dataclass, field

# Frames narrower than this share of the whole, or deeper than this, are left in their callers.
_NARROWEST = 0.001
_DEEPEST = 200


@dataclass
class _Frame:
    weights: list[float] = field(default_factory=lambda: [0.0, 0.0])
    # The larger of the two weights of each stack, summed, so that what vanished has a width too.
    width: float = 0.0
    callees: dict[str, "_Frame"] = field(default_factory=dict)


def rows(folded: str, other: str = "") -> str:
    """JSON: [depth, name, left, width, weight, weight in the other] for each, callers first."""
    stacks: dict[str, list[float]] = {}
    for side, text in enumerate((folded, other)):
        for line in text.splitlines():
            stack, _, weight = line.rpartition(" ")
            stacks.setdefault(stack, [0.0, 0.0])[side] += float(weight)

    root = _Frame()
    for stack, weights in stacks.items():
        path = [root]
        for name in stack.split(";")[:_DEEPEST]:
            path.append(path[-1].callees.setdefault(name, _Frame()))
        for frame in path:
            frame.weights = [sum(pair) for pair in zip(frame.weights, weights, strict=True)]
            frame.width += max(weights)

    listed: list[list[object]] = []

    def visit(frame: _Frame, name: str, depth: int, left: float) -> None:
        listed.append([depth, name, left, frame.width, *frame.weights])
        for callee_name, callee in sorted(frame.callees.items()):
            if callee.width > _NARROWEST * root.width:
                visit(callee, callee_name, depth + 1, left)
                left += callee.width

    visit(root, "all", 0, 0)
    return json.dumps(listed, separators=(",", ":"))
