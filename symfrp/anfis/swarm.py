"""Particle swarm optimisation on PySwarms' backend."""

import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from symfrp.anfis.population import SHARED_OPTIONS, Box, PopulationOptimiser
from symfrp.random_state import seeded_global_generators

_FIRST_SPEED_SHARE = 0.25
_ENVIRONMENT = threading.Lock()


def _quiet_pyswarms() -> tuple[Any, Any, Any, Any]:
    """Import PySwarms and create its handlers without side effects.

    Unless LOG_CFG is set, PySwarms writes report.log and reconfigures logging on import and in each constructor.
    """
    with _ENVIRONMENT:
        earlier = os.environ.get("LOG_CFG")
        os.environ["LOG_CFG"] = str(Path(__file__).with_name("quiet.yaml"))
        try:
            from pyswarms import backend
            from pyswarms.backend.handlers import BoundaryHandler, VelocityHandler
            from pyswarms.backend.topology import Star

            return backend, Star(), BoundaryHandler("nearest"), VelocityHandler("unmodified")
        finally:
            if earlier is None:
                del os.environ["LOG_CFG"]
            else:
                os.environ["LOG_CFG"] = earlier


@dataclass(frozen=True)
class Swarm(PopulationOptimiser):
    """A swarm in which every particle is drawn to its own best point and to the best of all."""

    inertia: float = 0.73
    damping: float = 1.0
    """The inertia is multiplied by this after each iteration."""
    cognitive: float = 1.5
    social: float = 1.5

    default_iterations: ClassVar[int] = 60
    allowed: ClassVar[dict[str, tuple[Any, ...]]] = {
        **SHARED_OPTIONS,
        **{"inertia": (0, 1.5), "damping": (0, 1), "cognitive": (0, 5), "social": (0, 5)},
    }

    def explore(self, box: Box, rng: np.random.Generator) -> Iterator[None]:
        """Score the swarm after each of its moves, and yield after each."""
        backend, star, keep_inside, keep_speed = _quiet_pyswarms()
        speeds = -box.top_speed, box.top_speed
        positions = box.first_points(int(self.population_size), rng)
        swarm = backend.Swarm(
            position=positions,
            velocity=rng.uniform(*speeds, positions.shape) * _FIRST_SPEED_SHARE,
            options={"w": self.inertia, "c1": self.cognitive, "c2": self.social},
            pbest_cost=np.full(len(positions), np.inf),
            best_pos=box.start,
            best_cost=box.start_cost,
        )
        bounds = np.zeros_like(box.start), np.ones_like(box.start)
        while True:
            swarm.current_cost = box.score(swarm.position)
            yield
            swarm.pbest_pos, swarm.pbest_cost = backend.compute_pbest(swarm)
            swarm.best_pos, swarm.best_cost = star.compute_gbest(swarm)
            with seeded_global_generators(rng):
                swarm.velocity = star.compute_velocity(swarm, speeds, keep_speed, bounds)
            swarm.position = star.compute_position(swarm, bounds, keep_inside)
            swarm.options["w"] *= self.damping
