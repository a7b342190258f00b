"""Keep the neighbour graph between runs, so that only new faces are searched for."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tisc_desktop.jobs.describe.space import Space
from tisc_desktop.library import engine_state, vectors
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress, Step
from tisc_engine.neighbours import Graph, build_graph, update_graph

_STAGE = "Comparing faces"
_KEY = "neighbours"


def positions(ordered: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted value stands in a rising array, or -1."""
    if not len(ordered):
        return np.full(wanted.shape, -1)
    places = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


def rows_for(wanted_ids: np.ndarray, face_ids: np.ndarray, found: np.ndarray) -> np.ndarray:
    """The vector of each wanted face, or zeros if it has none."""
    if np.array_equal(wanted_ids, face_ids):
        return found
    rows = positions(face_ids, wanted_ids)
    chosen = found[rows] if len(found) else np.empty((len(rows), 1), np.float32)
    chosen[rows < 0] = 0
    return chosen


def percent(progress: Progress, stage: str, share: float) -> None:
    progress(Step(stage, int(100 * share), 100))


@dataclass(frozen=True)
class Described:
    """Faces with their vectors and their graph."""

    face_ids: np.ndarray  # In rising order.
    vectors: np.ndarray
    checksums: np.ndarray  # One for each vector, which tells when it has changed.
    graph: Graph

    @classmethod
    def load(cls, library: Library, space: Space, seed: int, progress: Progress) -> Self:
        def report(share: float = 0) -> None:
            percent(progress, _STAGE, share)

        face_ids, found = vectors.load(library, space.model, report)
        odd_numbers = np.arange(1, 2 * found.shape[1], 2, dtype=np.uint32) ** 3
        checksums = np.einsum("ij,j->i", found.view(np.uint32), odd_numbers, dtype=np.uint64)
        state = engine_state.load(library, _KEY)
        if state is None or state["model"] != space.model or not len(face_ids):
            graph = build_graph(found, seed, report)
        else:
            graph = Graph(state["indices"], state["steps"])
            moved_to = positions(face_ids, state["face_ids"])
            moved_to[checksums[moved_to] != state["checksums"]] = -1
            if np.array_equal(moved_to, np.arange(len(face_ids))):
                return cls(face_ids, found, checksums, graph)
            graph = update_graph(graph, moved_to, found, seed, report)
        arrays = {
            "face_ids": face_ids,
            "checksums": checksums,
            "indices": graph.indices,
            "steps": graph.steps,
        }
        engine_state.save(library, _KEY, {"model": space.model, **arrays})
        return cls(face_ids, found, checksums, graph)

    def of(self, face_ids: np.ndarray) -> tuple[np.ndarray, Graph]:
        """The vectors and graph of these faces alone. One without a vector gets zeros."""
        if np.array_equal(face_ids, self.face_ids):
            return self.vectors, self.graph
        rows = positions(self.face_ids, face_ids)
        known = rows >= 0
        indices = np.full((len(rows), self.graph.indices.shape[1]), -1, np.int32)
        steps = np.zeros(indices.shape, np.int16)
        indices[known] = np.append(positions(face_ids, self.face_ids), -1)[self.graph.indices[rows[known]]]
        steps[known] = self.graph.steps[rows[known]]
        return rows_for(face_ids, self.face_ids, self.vectors), Graph(indices, steps)
