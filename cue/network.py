"""The trained network in NumPy: dense SiLU layers, and a linear output that also sees the inputs."""

from dataclasses import dataclass

import numpy as np

from .parameters import Array


@dataclass(frozen=True)
class Network:
    """Layers hold their bias as the last row. The activation is ``z (1 + tanh z)``, which is SiLU of ``2 z``."""

    #: Each ``(n_in + 1, width)``.
    hidden: tuple[Array, ...]
    #: ``(width + n_inputs + 1, n_outputs)``.
    output: Array

    def select(self, columns: Array | slice) -> Network:
        """The network that gives only these outputs."""
        return Network(self.hidden, np.ascontiguousarray(self.output[:, columns]))

    def state(self, inputs: Array) -> Array:
        """``(n, width + n_inputs)``: what the output layer sees."""
        state = inputs = inputs.astype(self.output.dtype)
        for layer in self.hidden:  # for one model, `@`, broadcasting and Python's numbers each cost microseconds
            z = state.dot(layer[:-1])
            z += layer[-1:]
            state = np.tanh(z)
            state *= z
            state += z
        return np.concatenate([state, inputs], axis=1)

    def __call__(self, inputs: Array) -> Array:
        """``(n, n_inputs) -> (n, n_outputs)``, in the precision of the weights."""
        return self.state(inputs).dot(self.output[:-1]) + self.output[-1:]

    def derivatives(self, inputs: Array, tangents: Array) -> Array:
        """Carry the inputs' derivatives ``(n, k, n_inputs)`` through to the outputs' ``(n, k, n_outputs)``."""
        n, k = tangents.shape[:2]
        state = inputs.astype(self.output.dtype)
        slopes = flat = tangents.reshape(n * k, -1).astype(self.output.dtype)
        for layer in self.hidden:
            z = state @ layer[:-1] + layer[-1]
            tanh = np.tanh(z)
            state = z * (1 + tanh)
            gain = (1 + tanh) * (1 + z * (1 - tanh))
            slopes = ((slopes @ layer[:-1]).reshape(n, k, -1) * gain[:, None]).reshape(n * k, -1)
        return (np.concatenate([slopes, flat], axis=1) @ self.output[:-1]).reshape(n, k, -1)
