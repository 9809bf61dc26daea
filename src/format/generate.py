"""Writes C from the table of MPI calls: generate.py TABLE OUTPUT...

An output's file name chooses what goes into it.
"""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

# The least that a forwarder passes on: every register, in case a function of some other library
# has the name of a Fortran binding.
REGISTER_WORDS = 6

FIRST_OF_MPI_4 = 195
CHOICE_BUFFERS = {"sendbuf", "recvbuf", "base"}

# Spellings that the rules would give, and that no MPI has.
UNUSED_SPELLINGS = {"MPI_Buffer_detach_f08"}

# Calls that take further arguments, which mean nothing to MPI.
VARIADIC = {"Pcontrol"}

# How an error's report shows a parameter: by its name, or else by its type. Others are left out.
PARAMETER_KINDS = {
    **dict.fromkeys(["dest", "source", "root", "rank"], "RANK"),
    **dict.fromkeys(["tag", "sendtag", "recvtag"], "TAG"),
    **dict.fromkeys(["sendbuf", "recvbuf", "request", "requests", "flag", "newcomm"], "POINTER"),
    "int": "INTEGER", "MPI_Count": "COUNT",
    "MPI_Comm": "COMM", "MPI_Datatype": "TYPE", "MPI_Op": "OP",
}


@dataclass
class Call:
    number: int
    name: str
    family: str
    parameters: list[str]
    traits: list[str]
    starts: str  # the call that MPI_Start then stands for, if any

    @property
    def constant(self) -> str:
        return f"CLEW_MPI_{self.name.upper()}"


@dataclass
class Form:
    """A call's plain C function, or the one for large counts."""
    call: Call
    is_large: bool
    types: dict[str, str]

    @property
    def name(self) -> str:
        return self.call.name + "_c" * self.is_large

    @property
    def is_optional(self) -> bool:
        return self.is_large or self.call.number >= FIRST_OF_MPI_4

    @property
    def function(self) -> str:
        return f"clew_pmpi_{self.name}" if self.is_optional else f"PMPI_{self.name}"

    @property
    def declarations(self) -> list[str]:
        return [declare(self.types[p], p) for p in self.call.parameters]

    def guard(self, text: str) -> str:
        """Leaves `text` out where mpi.h lacks the call's types."""
        if "session" not in self.call.traits:
            return text
        return f"#ifdef MPI_SESSION_NULL\n{text}\n#endif"


@dataclass
class Table:
    traits: dict[str, str] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)
    large_types: dict[str, str] = field(default_factory=dict)
    families: dict[str, list[Call]] = field(default_factory=dict)

    @property
    def calls(self) -> list[Call]:
        return [call for calls in self.families.values() for call in calls]

    @property
    def forms(self) -> list[Form]:
        large_types = self.types | self.large_types
        return [Form(call, False, self.types) for call in self.calls] + [
            Form(call, True, large_types) for call in self.calls if self.has_large_form(call)]

    def has_large_form(self, call: Call) -> bool:
        names = set(call.parameters)
        return bool(names & self.large_types.keys() and names & {*CHOICE_BUFFERS, "baseptr"})

    def field_type(self, family: str, parameter: str) -> str:
        """The type that holds `parameter` in all forms of the family's calls."""
        large = self.large_types.get(parameter)
        if large is None or not any(map(self.has_large_form, self.families[family])):
            return self.types[parameter]
        return re.sub(r"MPI_\w+ \*", "void *", large)


def declare(c_type: str, name: str) -> str:
    return f"{c_type} {name}".replace("* ", "*")


def read_table(path: Path) -> Table:
    table = Table()
    section = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        words = line.partition("#")[0].split()
        if not words:
            continue
        if line.startswith("["):
            section = line.strip("[]")
        elif section == "traits":
            table.traits[words[0]] = " ".join(words[1:])
        elif section in ("types", "large"):
            types = table.types if section == "types" else table.large_types
            length = (words[0] == "const") + 1 + ("*" in line)
            types.update(dict.fromkeys(words[length:], " ".join(words[:length])))
        else:
            line, _, starts = line.partition("=")
            row, _, traits = line.partition(":")
            number, name, *parameters = row.split()
            call = Call(int(number), name, section, parameters, traits.split(), starts.strip())
            table.families.setdefault(section, []).append(call)
    if len({call.number for call in table.calls}) != len(table.calls):
        sys.exit(f"{path}: two calls have the same number")
    return table


def numbers(table: Table) -> Iterator[str]:
    yield "#pragma once\n\ntypedef enum\n{\n  CLEW_UNLISTED_CALL = -1,\n  CLEW_USER_EVENT = 0,"
    yield from (f"  {call.constant} = {call.number}," for call in table.calls)
    yield f"  CLEW_N_MPI_CALLS = {max(call.number for call in table.calls) + 1},"
    yield "} ClewMpiCall;\n\ntypedef enum\n{\n  CLEW_FAMILY_USER,\n  CLEW_FAMILY_UNLISTED,"
    yield from (f"  CLEW_FAMILY_{family.upper()}," for family in table.families)
    yield "} ClewMpiFamily;\n\ntypedef enum\n{"
    for bit, (trait, meaning) in enumerate(table.traits.items()):
        yield f"  CLEW_TRAIT_{trait.upper()} = 1 << {bit}, /* {meaning} */"
    yield "} ClewMpiTraits;"


def descriptions(table: Table) -> Iterator[str]:
    yield '#include "clew-mpi-calls.h"\n'
    yield "const ClewMpiCallInfo clew_unlisted_call ="
    yield "  { .family = CLEW_FAMILY_UNLISTED, .number = CLEW_UNLISTED_CALL,"
    yield "    .operation = CLEW_UNLISTED_CALL };\n"
    yield "const ClewMpiCallInfo clew_mpi_calls[CLEW_N_MPI_CALLS] = {"
    yield '  [CLEW_USER_EVENT] = { "clew_event", "event", CLEW_FAMILY_USER, 0 },'
    for call in table.calls:
        traits = " | ".join(f"CLEW_TRAIT_{trait.upper()}" for trait in call.traits) or "0"
        operation = f"CLEW_MPI_{(call.starts or call.name).upper()}"
        yield (f'  [{call.constant}] = {{ "MPI_{call.name}", "{call.name.lower()}", '
               f"CLEW_FAMILY_{call.family.upper()}, {traits}, {call.constant}, {operation} }},")
    yield "};"


def fortran_spellings(name: str, has_buffer: bool, has_cptr: bool) -> Iterator[str]:
    for form in [name, f"{name}_cptr"] if has_cptr else [name]:
        yield from (f"mpi_{form.lower()}{tail}" for tail in ("", "_", "__"))
        yield from (f"MPI_{form.upper()}", f"MPI_{form}_f", f"MPI_{form}_f08")
    yield f"mpi_{name.lower()}_f08_"
    if has_buffer:
        yield f"mpi_{name.lower()}_f08ts_"


def large_fortran_spellings(name: str, has_buffer: bool) -> Iterator[str]:
    """Only mpi_f08 has these forms. The standard names them in one way, and MPICH in another."""
    for binding in ["f08", "f08ts"] if has_buffer else ["f08"]:
        yield from (f"mpi_{name.lower()}_c_{binding}_", f"mpi_{name.lower()}_{binding}_large_")


def word_lists(count: int) -> str:
    words = [f"a{i}" for i in range(max(count, 1))]
    return f"({', '.join(f'ClewArgument {word}' for word in words)}), {', '.join(words)}"


def entries(table: Table) -> Iterator[str]:
    yield '#include "clew-shim.h"\n'
    for form in table.forms:
        call = form.call
        words = word_lists(len(call.parameters))
        yield f"CLEW_C_ENTRIES (MPI_{form.name}, {call.constant}, {words})"
        # Fortran adds the error code, and the length of each string.
        count = len(call.parameters) + 1 + sum("char" in table.types[p] for p in call.parameters)
        words = word_lists(max(count, REGISTER_WORDS))
        has_buffer = bool(CHOICE_BUFFERS & set(call.parameters))
        for symbol in (large_fortran_spellings(call.name, has_buffer) if form.is_large
                       else fortran_spellings(call.name, has_buffer, "cptr" in call.traits)):
            if symbol not in UNUSED_SPELLINGS:
                yield f"CLEW_FORTRAN_ENTRY ({symbol}, {call.constant}, {words})"
    for symbol in fortran_spellings("Wtime", False, False):
        yield f"CLEW_FORTRAN_WTIME ({symbol})"


def arguments_type(family: str) -> str:
    return f"Clew{family.capitalize()}Arguments"


def cores(table: Table) -> Iterator[str]:
    yield '#pragma once\n\n#include "clew-invocation.h"\n#include "clew-mpi4.h"'
    for family, calls in table.families.items():
        parameters = dict.fromkeys(p for call in calls for p in call.parameters)
        yield "\ntypedef struct\n{"
        yield from (f"  {declare(table.field_type(family, p), p)};" for p in parameters)
        if any(map(table.has_large_form, calls)):
            yield "  bool is_large; /* so the arrays of counts and displacements are too */"
        yield f"}} {arguments_type(family)};\n"
        yield f"int clew_wrap_{family} (ClewInvocation *call, {arguments_type(family)} *a);"
    yield ""
    for form in table.forms:
        if form.is_optional:
            declarations = ", ".join(form.declarations) or "void"
            yield form.guard(f"CLEW_OPTIONAL_CALL ({form.name}, {declarations});")


def binding(form: Form) -> str:
    call = form.call
    struct = arguments_type(call.family)
    declarations = "".join(f"{declaration}, " for declaration in form.declarations)
    fields = [f".{p} = {p}" for p in call.parameters] + [".is_large = true"] * form.is_large
    return f"""
static int
invoke_{form.name} (const void *arguments)
{{
  __attribute__ ((unused)) const {struct} *a = arguments;

  return {form.function} ({", ".join(f"a->{p}" for p in call.parameters)});
}}

static int
bind_{form.name} ({declarations or "int none, "}const void *caller)
{{
  {struct} a = {{ {", ".join(fields) or "0"} }};
  ClewInvocation call;
  int result;

  if (!clew_invocation_init (&call, {call.constant}, caller, invoke_{form.name}, &a))
    return invoke_{form.name} (&a);
  clew_agent_pass (&call, CLEW_TRIGGER_BEGIN);
  result = clew_wrap_{call.family} (&call, &a);
  clew_agent_pass (&call, CLEW_TRIGGER_END);
  return result;
}}"""


def parameters(table: Table, call: Call) -> Iterator[str]:
    for name in call.parameters:
        c_type = table.field_type(call.family, name)
        if kind := PARAMETER_KINDS.get(name) or PARAMETER_KINDS.get(c_type):
            offset = f"offsetof ({arguments_type(call.family)}, {name})"
            yield f'{{ "{name}", CLEW_PARAMETER_{kind}, {offset} }}, '


def bindings(table: Table) -> Iterator[str]:
    for header in ("agent", "arguments", "cores", "recorder"):
        yield f'#include "clew-{header}.h"'
    yield "\nconst ClewParameter *const clew_parameters[CLEW_N_MPI_CALLS] = {"
    for call in table.calls:
        rows = "".join(parameters(table, call))
        yield f"  [{call.constant}] = (const ClewParameter[]) {{ {rows}{{ NULL }} }},"
    yield "};"
    yield from (form.guard(binding(form)) for form in table.forms)
    yield "\nconst ClewFunction clew_bindings[CLEW_N_MPI_CALLS][2] = {"
    for form in table.forms:
        yield form.guard(f"  [{form.call.constant}][{form.is_large:d}] = "
                         f"(ClewFunction) bind_{form.name},")
    yield "};"


def abi_prototypes(table: Table) -> Iterator[str]:
    yield "#pragma once\n"
    for form in table.forms:
        declarations = form.declarations + ["..."] * (form.name in VARIADIC)
        prototype = f"int PMPI_{form.name} ({', '.join(declarations) or 'void'});"
        if "peek" in form.call.traits:
            prototype = prototype.replace("MPI_Request *", "const MPI_Request *")
        yield prototype


WRITERS: dict[str, Callable[[Table], Iterator[str]]] = {
    "clew-mpi-numbers.h": numbers,
    "clew-mpi-calls.c": descriptions,
    "clew-entries.c": entries,
    "clew-cores.h": cores,
    "clew-bindings.c": bindings,
    "clew-abi-calls.h": abi_prototypes,
}


def main() -> None:
    source, *outputs = map(Path, sys.argv[1:])
    table = read_table(source)
    for output in outputs:
        lines = [f"/* Generated from {source.name}. */", *WRITERS[output.name](table)]
        output.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
