"""Makes each thread-local variable a macro that reads it by way of the thread pointer.

gdb finds them by itself only under an OS ABI with which it would not let the stub step."""

from typing import Any

import gdb

from simt_base import run


class ThreadLocals:
    def __init__(self) -> None:
        self.macros: list[str] = []
        self.module: str | None = None  # whose variables they are; "" is the program

    def define(self, name: str, place: str, has_namesakes: bool) -> None:
        """A macro knows no scopes, so it leaves a name alone that means other things too."""
        is_errno = name == "errno"  # a macro in C too, and the library may lack debug information
        macro = f"tls_{name}" if has_namesakes and not is_errno else name
        kind = "int" if is_errno else f"typeof({'' if macro == name else '::'}{name})"
        run(f"macro define {macro} ({{{kind}}} ({place}))")
        self.macros.append(macro)

    def follow(self, pc: int) -> None:
        """Each module or library has variables of its own."""
        module = gdb.solib_name(pc) or ""
        if module == self.module:
            return
        self.module = module
        while self.macros:
            run(f"macro undef {self.macros.pop()}")
        for words in map(str.split, run(f"monitor tls {pc:x}").splitlines()):
            if len(words) > 1 and "$tp" in words[1]:
                self.define(words[0], words[1], len(words) > 2)

    def on_new_file(self, _event: Any) -> None:
        self.module = None
