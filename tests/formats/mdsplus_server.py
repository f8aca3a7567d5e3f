"""An MDSplus tree with one shot, at mdsthin's interface."""

from types import SimpleNamespace

import numpy as np
from mdsthin.exceptions import TreeFOPENR, TreeNNF, TreeNODATA, TreeNOPATH

TIME = (-0.05 + np.arange(200_000) / 5e5).astype(np.float32)
VALUES = np.sin(np.arange(200_000, dtype=np.float32))


class Server:
    """Stands in for mdsthin.Connection, and like it keeps the last tree that opened."""

    def __init__(self):
        self.nodes = {
            "\\ip": (VALUES[:500], np.arange(501) / 1000),
            "\\sxr_cc_049": TreeNODATA(),
            "\\sxr_cc_048": (VALUES, TIME),
            "\\edge::top.v_phi": (VALUES[:4], np.array([0.1, 0.11, 0.14, 0.2])),
        }
        self.time_units = {}
        self.requests, self.open_connections = [], 0

    def connect(self, address, timeout):
        self.requests.append(address)
        self.open_connections += 1
        return self

    def disconnect(self):
        self.open_connections -= 1

    def openTree(self, tree, number):
        if tree != "jtext":
            raise TreeNOPATH
        if number != 1057000:
            raise TreeFOPENR

    def get(self, expression):
        self.requests.append(expression)
        if expression.startswith("units_of(dim_of("):
            tag = expression.removeprefix("units_of(dim_of(").removesuffix("))")
            return SimpleNamespace(data=lambda: self.time_units.get(tag, " "))
        node = self.nodes.get(expression.removeprefix("dim_of(").removesuffix(")"), TreeNNF())
        if isinstance(node, Exception):
            raise node
        return SimpleNamespace(data=lambda: node[expression.startswith("dim_of(")])
