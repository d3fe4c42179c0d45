"""A whole run, from the user's files to a saved model, safe against being stopped at any moment."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Concatenate, ParamSpec

from nextword import files
from nextword.config import TrainOptions
from nextword.errors import InputError, OutputError, TrainingInterruptedError
from nextword.models import store
from nextword.readers.sources import Sources
from nextword.threads import ThreadPool
from nextword.training import resuming, start
from nextword.training.checkpoint import Checkpoint, SideFile
from nextword.training.course import Course
from nextword.training.events import Event, Progress, Training
from nextword.training.lessons import LabelLesson, Lesson, NextWordLesson
from nextword.training.team import Team
from nextword.training.trainer import Run, Trainer

Fields = ParamSpec("Fields")
_CHECKPOINT_SECONDS = 10
_CHECKPOINT_SPACING = 100  # and at least this many times as long as one takes to write
_REPORT_SECONDS = 0.25


def _taking(
    options: Callable[Fields, TrainOptions],
) -> Callable[
    [Callable[[Sources, TrainOptions], Training]], Callable[Concatenate[Sources, Fields], Training]
]:
    """Let a function take the fields of `options` as keywords, with their types."""

    def decorate(
        function: Callable[[Sources, TrainOptions], Training],
    ) -> Callable[Concatenate[Sources, Fields], Training]:
        def train(corpus: Sources, /, *none: Fields.args, **fields: Fields.kwargs) -> Training:
            return function(corpus, options(*none, **fields))

        train.__doc__ = function.__doc__
        return train

    return decorate


@_taking(TrainOptions)
def train(corpus: Sources, options: TrainOptions) -> Training:
    """Train on files or folders. The keywords are the fields of `nextword.config.TrainOptions`."""
    path = Path(options.model) if options.model else None
    with ExitStack() as stack:
        side = None
        if path:
            store.check_destination(path, force=options.force)
            side = SideFile(path, force=options.force)
            stack.enter_context(files.reserved(path))
        workers = stack.enter_context(ThreadPool(options.threads))

        resumed = side.read() if side and options.resume else None
        if side and side.path.exists() and not resumed:
            options.report(f"{side.path} is an unfinished run, which --resume would go on with.")
        lesson, course, beginning = _prepare(corpus, options, resumed)
        stop = stack.enter_context(_stop_signals())  # after the last step, it would only lose work
        began, run = _run(beginning, course, workers, side, stop, options.report)
        model = replace(beginning.model, parameters=run.best)
        figures = lesson.judge(model, workers)
        figures |= {
            "epochs": run.step / course.steps_per_pass,
            "seconds": time.perf_counter() - began,
            "tokens_per_second": run.tokens / run.step_seconds,
        }
        model, more = lesson.finish(model)
        figures |= more
        # Times stay out of the file, so that the same seed gives the same bytes.
        kept = {k: v for k, v in figures.items() if "second" not in k}
        model = replace(model, training=kept | {"seed": beginning.recipe.seed})
        backup = store.replace(model, path) if path else None
        if side:
            side.discard()
    if resumed:
        figures["resumed_from_step"] = resumed.run.step
    return Training(model, path, backup, figures, run.curve)


def _prepare(
    corpus: Sources, options: TrainOptions, resumed: Checkpoint | None
) -> tuple[Lesson, Course, Checkpoint]:
    """Read the corpus, and make (or check) the state that the run begins from."""
    if resumed:
        options = resuming.as_before(options, resumed.options)
    base = start.base_model(options)
    kind = NextWordLesson if options.label is None else LabelLesson
    lesson = kind(options, base, resumed.model.vocabulary if resumed else None)
    lesson.read(corpus)
    if resumed:
        if lesson.fingerprint != resumed.corpus:
            raise InputError(
                "This is not the text that the stopped run was learning. Give the same corpus, "
                "--valid and --from, or train anew without --resume."
            )
        return lesson, lesson.course(resumed.recipe), resumed

    model, recipe, course = start.untrained(lesson, options, base)
    run, kept = Run(model.parameters), resuming.remembered(options)
    return lesson, course, Checkpoint(model, recipe, run, lesson.fingerprint, kept)


def _run(
    beginning: Checkpoint,
    course: Course,
    workers: ThreadPool,
    side: SideFile | None,
    stop: threading.Event,
    report: Callable[[Event], None],
) -> tuple[float, Run]:
    """Train to the end, with reports and checkpoints. Returns when the clock began, and the run."""
    with Team(beginning.run.parameters, beginning.recipe, course) as team:
        trainer = Trainer(beginning.run, course, beginning.recipe, team, workers)
        next_report, next_save = 0.0, time.monotonic() + _CHECKPOINT_SECONDS
        while trainer.run.progress < 1:
            pace = trainer.run.pace
            trainer.advance()
            run, now = trainer.run, time.monotonic()
            if run.pace < pace:
                report(
                    f"The loss stopped being finite. Back to step {run.step:,}, at half the rate."
                )
            if run.step and (now >= next_report or run.progress == 1):
                left = run.seconds * (1 - run.progress) / run.progress
                report(Progress(run.progress, left, run.tokens / run.step_seconds, run.loss))
                next_report = now + _REPORT_SECONDS

            if stop.is_set() and run.progress < 1:
                if side is None:
                    raise KeyboardInterrupt
                side.write(replace(beginning, run=trainer.snapshot()))
                raise TrainingInterruptedError(
                    f"Stopped at {run.progress:.0%}. The model so far is {side.path} (use it with "
                    "--model). To go on, run the same command with --resume."
                )
            if side and now >= next_save:
                try:
                    side.write(replace(beginning, run=trainer.snapshot()))
                except OutputError as error:  # there may be room again by the end
                    report(f"{error} Training goes on without this checkpoint.")
                took = time.monotonic() - now
                next_save = now + max(_CHECKPOINT_SECONDS, _CHECKPOINT_SPACING * took)
        return trainer.began, trainer.run


@contextmanager
def _stop_signals() -> Iterator[threading.Event]:
    """While in this block, Ctrl-C and SIGTERM only set an event, so that no step is torn."""
    stop = threading.Event()
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                before = signal.signal(number, lambda *_: stop.set())
                stack.callback(signal.signal, number, before)
        yield stop
