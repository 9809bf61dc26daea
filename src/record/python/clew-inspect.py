"""Answers a debugger's question about a frame. This runs inside a rank, in any Python from 3.9 on.

It imports nothing that is not built in, since a stopped thread may hold the lock of imports.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType, TracebackType

LONGEST_VALUE = 2000
MOST_ITEMS = 200
MOST_VARIABLES = 100


def list_frames(start: FrameType | None, traceback: TracebackType | None) -> Iterator[FrameType]:
    """From the innermost on."""
    raised = []
    while traceback is not None:
        raised.append(traceback.tb_frame)
        traceback = traceback.tb_next
    yield from reversed(raised)
    while start is not None:
        yield start
        start = start.f_back


def is_at(frame: FrameType, file: str, function: str) -> bool:
    """Clew has made the file's name absolute, and valid UTF-8."""
    name = frame.f_code.co_filename.encode(errors="surrogateescape").decode(errors="replace")
    return frame.f_code.co_name == function and file.endswith(name)


def show(value: object) -> str:
    if (type(value) is list or type(value) is tuple) and len(value) > MOST_ITEMS:
        start = repr(value[:MOST_ITEMS])
        text = f"{start[:-1]}, ...{start[-1]}"
    else:
        text = repr(value)
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "..."


def explain(error: BaseException) -> str:
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def list_names(frame: FrameType) -> dict[str, object]:
    """In one dictionary, or else a comprehension would not see the locals."""
    return {**frame.f_globals, **frame.f_locals}


def read(frame: FrameType, expression: str, unused: str) -> list[str]:
    return [show(eval(expression, list_names(frame)))]


def write(frame: FrameType, target: str, value: str) -> list[str]:
    names = list_names(frame)
    if not target.isidentifier():
        exec(f"{target} = ({value})", names)
        return read(frame, target, "")
    if target not in names:
        raise NameError(f"name {target!r} is not defined")
    new = eval(value, names)
    text = show(new)
    (frame.f_locals if target in frame.f_locals else frame.f_globals)[target] = new
    return [text]


def list_locals(frame: FrameType, *unused: str) -> list[str]:
    """Each name and its value. A module's own functions, classes and imports are left out."""
    is_module = frame.f_locals is frame.f_globals
    answer = []
    for name, value in list(frame.f_locals.items()):
        if is_module and (name.startswith("__") or callable(value) or type(value) is type(sys)):
            continue
        try:
            answer += [name, show(value)]
        except Exception as error:
            answer += [name, f"<{explain(error)}>"]
    return answer[:2 * MOST_VARIABLES]


def answer(operation: int, start: FrameType | None, traceback: TracebackType | None,
           *words: bytes) -> tuple[FrameType | None, bytes]:
    """Returns the frame that was asked, if all went well, and texts that each end with a zero."""
    file, function, subject, value = (word.decode(errors="replace") for word in words)
    frame = next((each for each in list_frames(start, traceback) if is_at(each, file, function)),
                 None)
    try:
        texts = (read, write, list_locals)[operation](frame, subject, value) if frame else []
    except BaseException as error:
        frame, texts = None, [explain(error)]
    joined = "".join(text.replace("\0", "\\x00") + "\0" for text in texts)
    return frame, joined.encode(errors="backslashreplace")
