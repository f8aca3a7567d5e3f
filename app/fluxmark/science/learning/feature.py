"""The declaration of a feature, which tooltips, tree paths and exports all read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    name: str
    meaning: str  # a noun phrase that reads well in "<meaning> is 0.31, below 0.4"
    paper_number: int | None = None
