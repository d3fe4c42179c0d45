"""Run a `Share` on every core: the first in this process, the others in helper processes.

A step is a thousand short NumPy calls. Python threads hand the GIL over at each, and two gain
almost nothing on one. So helpers are processes, and weights and gradients lie in shared memory.
They wait on a pipe, and end when it closes, however the main process ends.
They are not started by `multiprocessing`, which would run a user's script again in each.
"""

import mmap
import os
import pickle
import select
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, suppress
from typing import IO, Any, Self

import numpy as np

from nextword.errors import TrainingError
from nextword.network.arrays import Parameters
from nextword.threads import ThreadPool
from nextword.training.course import Course
from nextword.training.recipe import Recipe
from nextword.training.share import Board, Share

Layout = list[dict[str, tuple[tuple[int, ...], str, int]]]  # shape, type and offset, by name
_ALIGNMENT = 64
_AWAKE_SECONDS = 0.001


class Team:
    """To be used in a `with` block. `parameters` are the weights that all shares work on."""

    def __init__(self, parameters: Parameters, recipe: Recipe, course: Course) -> None:
        layout, size = _lay_out(
            [parameters, Board.blank_posts(parameters, recipe, course.families)]
        )
        common = (recipe, course.counts, course.families)
        with ExitStack() as stack:
            place = _new_memory(size, stack)
            board = _attach(place, layout, size)
            self.parameters = board.parameters
            self.set_parameters(parameters)
            self._own = Share(board, 0, *common)
            self._helpers = [_start_helper(place, stack) for _ in range(recipe.threads - 1)]
            for index, (orders, _) in enumerate(self._helpers, 1):
                _send(orders, (place, layout, size, index, *common))
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(BrokenPipeError):
            self._stack.close()

    def set_parameters(self, parameters: Parameters) -> None:
        for name, weights in parameters.items():
            self.parameters[name][...] = weights

    def each(self, method: str, *arguments: object) -> list[Any]:
        """Call a method of every share at once, and wait for all results."""
        for orders, _ in self._helpers:
            _send(orders, (method, arguments))
        with np.errstate(all="ignore"):  # the trainer checks that results are finite
            own = getattr(self._own, method)(*arguments)
        try:
            return [own, *(_receive(answers) for _, answers in self._helpers)]
        except (EOFError, pickle.UnpicklingError):
            raise TrainingError(
                "A training process ended early, perhaps for lack of memory. Try --threads 1."
            ) from None


def _send(pipe: IO[bytes], message: object) -> None:
    with suppress(BrokenPipeError):  # the other end's death shows at the next read
        pipe.write(pickle.dumps(message))
        pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    """Waking from sleep is slow, so stay awake for a moment first."""
    if sys.platform != "win32":
        patience, poller = time.perf_counter() + _AWAKE_SECONDS, select.poll()
        poller.register(pipe, select.POLLIN)
        while not poller.poll(0) and time.perf_counter() < patience:
            pass
    return pickle.load(pipe)


def _lay_out(groups: list[Parameters]) -> tuple[Layout, int]:
    layout: Layout = []
    size = 0
    for group in groups:
        layout.append({})
        for name, array in group.items():
            layout[-1][name] = (array.shape, array.dtype.str, size)
            size += array.nbytes + -array.nbytes % _ALIGNMENT
    return layout, size


def _new_memory(size: int, stack: ExitStack) -> int | str:
    """A descriptor of memory with no name on disk; on Windows, a tag."""
    if sys.platform == "win32":
        return uuid.uuid4().hex
    if sys.platform == "linux":
        descriptor = os.memfd_create("nextword")
    else:
        descriptor, name = tempfile.mkstemp()
        os.unlink(name)
    stack.callback(os.close, descriptor)
    os.ftruncate(descriptor, size)
    return descriptor


def _attach(place: Any, layout: Layout, size: int) -> Board:
    memory = mmap.mmap(-1, size, place) if sys.platform == "win32" else mmap.mmap(place, size)
    parameters, posted = (
        {name: np.ndarray(shape, kind, memory, at) for name, (shape, kind, at) in group.items()}
        for group in layout
    )
    return Board(parameters, posted)


def _start_helper(place: int | str, stack: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    helper = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=[place] if isinstance(place, int) else [],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        process_group=0,  # Ctrl-C is for the main process, which first saves the run
    )
    stack.enter_context(helper)
    assert helper.stdin and helper.stdout
    return helper.stdin, helper.stdout


def _help() -> None:
    """A helper's whole life."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    orders, answers = sys.stdin.buffer, sys.stdout.buffer
    with ThreadPool(1), np.errstate(all="ignore"), suppress(EOFError, pickle.UnpicklingError):
        place, layout, size, *rest = pickle.load(orders)
        share = Share(_attach(place, layout, size), *rest)
        while True:
            method, arguments = _receive(orders)
            _send(answers, getattr(share, method)(*arguments))
    os._exit(0)  # a normal exit would flush answers that nobody is left to read


if __name__ == "__main__":
    _help()
