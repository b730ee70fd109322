"""Terms and calls across SWI-Prolog's C interface. Importing this module starts SWI-Prolog.

pyswip's own queries go through text and mangle terms, and its bindings convert arguments in ways
that lose data, so terms are built and walked with the C functions in its library handle.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import (
    CFUNCTYPE,
    Structure,
    byref,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_void_p,
    string_at,
)
from functools import cache
from typing import Any

from pydt.errors import NO_MEMORY_MESSAGE, DataError, EngineError
from pydt.runtime.locales import restore_thread_locale, set_utf8_thread_locale
from pydt.runtime.startup import PROLOG_DIRECTORY, start_prolog
from pydt.runtime.terms import Packed, Term

_SERVER_PATH = PROLOG_DIRECTORY / "bridge" / "server.pl"
_library = start_prolog()


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    """Return the C function `name`, with these types for its result and its arguments."""
    function = _library[name]  # indexing makes a private pointer, and leaves pyswip's unchanged
    function.restype, function.argtypes = result, arguments
    return function


_ref = c_size_t
_new_ref = _bind("PL_new_term_ref", _ref)
_copy_ref = _bind("PL_copy_term_ref", _ref, _ref)
_reset_refs = _bind("PL_reset_term_refs", None, _ref)
_open_frame = _bind("PL_open_foreign_frame", _ref)
_discard_frame = _bind("PL_discard_foreign_frame", None, _ref)
_mark_strings = _bind("PL_mark_string_buffers", None, c_void_p)
_release_strings = _bind("PL_release_string_buffers_from_mark", None, _ref)
_clear_exception = _bind("PL_clear_exception", None)
_lookup_predicate = _bind("PL_predicate", c_void_p, c_char_p, c_int, c_char_p)
_new_refs = _bind("PL_new_term_refs", _ref, c_int)
_call_predicate = _bind("PL_call_predicate", c_bool, c_void_p, c_int, c_void_p, _ref)
get_engine_id = _bind("PL_thread_self", c_int)  # negative if this thread has no engine
_attach_engine = _bind("PL_thread_attach_engine", c_int, c_void_p)
_destroy_engine = _bind("PL_thread_destroy_engine", c_bool)
_new_atom = _bind("PL_new_atom", _ref, c_char_p)
_new_functor = _bind("PL_new_functor", _ref, _ref, c_size_t)
_unify_chars = _bind("PL_unify_chars", c_bool, _ref, c_int, c_size_t, c_char_p)
_unify_int64 = _bind("PL_unify_int64", c_bool, _ref, c_int64)
_unify_float = _bind("PL_unify_float", c_bool, _ref, c_double)
_unify_list = _bind("PL_unify_list", c_bool, _ref, _ref, _ref)
_unify_nil = _bind("PL_unify_nil", c_bool, _ref)
_unify_compound = _bind("PL_unify_compound", c_bool, _ref, _ref)
_unify = _bind("PL_unify", c_bool, _ref, _ref)
_term_type = _bind("PL_term_type", c_int, _ref)
_get_chars = _bind("PL_get_nchars", c_bool, _ref, c_void_p, c_void_p, c_int)
_get_int64 = _bind("PL_get_int64", c_bool, _ref, c_void_p)
_get_float = _bind("PL_get_float", c_bool, _ref, c_void_p)
_get_list = _bind("PL_get_list", c_bool, _ref, _ref, _ref)
_get_arg = _bind("PL_get_arg", c_bool, c_int, _ref, _ref)
_get_functor = _bind("PL_get_functor", c_bool, _ref, c_void_p)
_functor_name = _bind("PL_functor_name", _ref, _ref)
_functor_arity = _bind("PL_functor_arity", c_int, _ref)
_atom_chars = _bind("PL_atom_mbchars", c_bool, _ref, c_void_p, c_void_p, c_int)
_record = _bind("PL_record_external", c_void_p, _ref, c_void_p)
_recorded = _bind("PL_recorded_external", c_bool, c_char_p, _ref)
_erase_record = _bind("PL_erase_external", c_bool, c_void_p)
_register_foreign = _bind(
    "PL_register_foreign_in_module", c_bool, c_char_p, c_char_p, c_int, c_void_p, c_int
)
try:
    _unify_mpz = _bind("PL_unify_mpz", c_bool, _ref, c_void_p)
    _get_mpz = _bind("PL_get_mpz", c_bool, _ref, c_void_p)
    _mpz_init = _bind("__gmpz_init", None, c_void_p)
    _mpz_clear = _bind("__gmpz_clear", None, c_void_p)
    _mpz_import = _bind(
        "__gmpz_import", None, c_void_p, c_size_t, c_int, c_size_t, c_int, c_size_t, c_char_p
    )
    _HAS_GMP = True
except AttributeError:  # a LibBF build: big integers cross as hexadecimal text
    _HAS_GMP = False

# From SWI-Prolog.h. Some of pyswip's constants differ from it.
_VARIABLE, _ATOM, _INTEGER, _RATIONAL, _FLOAT, _STRING, _COMPOUND, _NIL, _BLOB, _LIST = range(1, 11)
_ATOM_OR_STRING, _BUF_STACK, _UTF8 = 0x3, 0x10000, 0x100000
_NODEBUG_CATCH = 0x4 | 0x8


class _Mpz(Structure):
    _fields_ = [("allocated", c_int), ("size", c_int), ("limbs", c_void_p)]


@contextmanager
def _allocate_mpz() -> Iterator[_Mpz]:
    number = _Mpz()
    _mpz_init(byref(number))
    try:
        yield number
    finally:
        _mpz_clear(byref(number))


@cache
def _intern_functor(name: str, arity: int) -> int:
    return int(_new_functor(_new_atom(name.encode("ascii")), arity))


@cache
def _describe_functor(functor: int) -> tuple[str, int]:
    size, text = c_size_t(), c_void_p()
    _atom_chars(_functor_name(functor), byref(size), byref(text), _BUF_STACK | _UTF8)
    return string_at(text, size.value).decode(), _functor_arity(functor)


def _put_term(target: int, value: Any) -> None:
    """Bind `target` to `value`, at any depth, without recursion."""
    stack = [(target, value)]
    while stack:
        ref, value = stack.pop()
        if isinstance(value, Term):
            is_bound = _unify_compound(ref, _intern_functor(value.name, len(value.args)))
            for number, argument in enumerate(value.args, 1):
                argument_ref = _new_ref()
                is_bound = is_bound and argument_ref and _get_arg(number, ref, argument_ref)
                stack.append((argument_ref, argument))
        elif isinstance(value, list | tuple):
            tail = _copy_ref(ref)
            is_bound = tail
            for item in value:
                head = _new_ref()
                is_bound = is_bound and head and _unify_list(tail, head, tail)
                stack.append((head, item))
            is_bound = is_bound and _unify_nil(tail)
        else:
            is_bound = _put_value(ref, value)
        if not is_bound:
            _clear_exception()
            raise EngineError(NO_MEMORY_MESSAGE)


def _put_value(ref: int, value: Any) -> Any:
    """Bind `ref` to any `value` but a `Term` or a list. The result is false if that fails."""
    match value:
        case str():
            try:
                text = value.encode()
            except UnicodeEncodeError:
                raise DataError(f"{value[:40]!r} is not valid Unicode text") from None
            return _unify_chars(ref, _ATOM | _UTF8, len(text), text)
        case bool():
            return _put_value(ref, "true" if value else "false")
        case int() if value.bit_length() < 64:
            return _unify_int64(ref, value)
        case int() if not _HAS_GMP:
            arguments = _new_refs(2)
            return (
                arguments
                and _put_value(arguments, f"{value:x}")
                and _unify(arguments + 1, ref)
                and _call_conversion(b"parse_hexadecimal", arguments)
            )
        case int():
            words = (value.bit_length() + 63) // 64
            with _allocate_mpz() as number:
                digits = abs(value).to_bytes(8 * words, "little")
                _mpz_import(byref(number), words, -1, 8, -1, 0, digits)
                number.size *= -1 if value < 0 else 1
                return _unify_mpz(ref, byref(number))
        case float():
            return _unify_float(ref, value)
        case bytes():
            return _unify_chars(ref, _ATOM, len(value), value)
        case Packed(record):
            copy = _new_ref()
            return copy and _recorded(record, copy) and _unify(ref, copy)
        case None:
            return True
        case Mapping():
            _put_term(ref, [Term(name, option) for name, option in value.items()])
            return True
    raise DataError(f"a {type(value).__name__} cannot be sent to Prolog")


def _get_term(source: int) -> Any:
    """Convert the term `source`, at any depth, without recursion."""
    result: list[Any] = [None]
    stack = [(source, result, 0)]
    while stack:
        ref, container, index = stack.pop()
        kind = _term_type(ref)
        if kind in (_LIST, _NIL):
            items = container[index] = []
            while _get_list(ref, head := _new_ref(), ref):
                stack.append((head, items, len(items)))
                items.append(None)
        elif kind == _COMPOUND:
            functor = c_size_t()
            _get_functor(ref, byref(functor))
            name, arity = _describe_functor(functor.value)
            refs = [_new_ref() for _ in range(arity)]
            for number, argument_ref in enumerate(refs, 1):
                _get_arg(number, ref, argument_ref)
            if (name, arity) == ("packed", 1):
                container[index] = _get_packed(refs[0])
            else:
                term = container[index] = Term(name, *refs)
                stack.extend((child, term.args, i) for i, child in enumerate(refs))
        else:
            container[index] = _get_constant(ref, kind)
    return result[0]


def _get_constant(ref: int, kind: int) -> Any:
    if kind in (_ATOM, _STRING):
        size, text = c_size_t(), c_void_p()
        _get_chars(ref, byref(size), byref(text), _ATOM_OR_STRING | _UTF8)
        return string_at(text, size.value).decode(errors="replace")
    if kind in (_FLOAT, _RATIONAL):
        _get_float(ref, byref(real := c_double()))
        return real.value
    if kind == _INTEGER:
        if _get_int64(ref, byref(small := c_int64())):
            return small.value
        if not _HAS_GMP:
            return _get_hexadecimal(ref)
        with _allocate_mpz() as number:
            _get_mpz(ref, byref(number))
            digits = string_at(number.limbs, abs(number.size) * 8)
            return int.from_bytes(digits, "little") * (-1 if number.size < 0 else 1)
    if kind == _VARIABLE:
        return None
    raise EngineError(f"Prolog returned a term of type {kind}, which has no Python value")


def _get_hexadecimal(ref: int) -> int:
    arguments = _new_refs(2)
    if arguments and _unify(arguments, ref) and _call_conversion(b"format_hexadecimal", arguments):
        return int(_get_constant(arguments + 1, _STRING), 16)
    _clear_exception()
    raise EngineError(NO_MEMORY_MESSAGE)


def _call_conversion(name: bytes, arguments: int) -> bool:
    predicate = _lookup_binary_predicate(b"pydt_server", name)
    return bool(_call_predicate(None, _NODEBUG_CATCH, predicate, arguments))


def _get_packed(ref: int) -> Packed:
    size = c_size_t()
    record = _record(ref, byref(size))
    if not record:
        _clear_exception()
        raise EngineError("Prolog could not serialize its result")
    try:
        return Packed(string_at(record, size.value))
    finally:
        _erase_record(record)


@contextmanager
def attach_engine() -> Iterator[int]:
    """Attach a Prolog engine to this thread for the block, unless it has one. Yields its id."""
    if (engine_id := get_engine_id()) >= 0:
        yield engine_id
        return
    if (engine_id := _attach_engine(None)) < 0:
        raise EngineError("Prolog could not start another engine")
    try:
        yield engine_id
    finally:
        _destroy_engine()


@cache
def _lookup_binary_predicate(module: bytes, name: bytes) -> int:
    return int(_lookup_predicate(name, 2, module))


def _call_with_values(predicate: int, first: Any, second: Any = None) -> Any:
    frame, mark = _open_frame(), c_size_t()
    _mark_strings(byref(mark))
    thread_locale = set_utf8_thread_locale()
    try:
        arguments = _new_refs(2)
        _put_term(arguments, first)
        if second is not None:
            _put_term(arguments + 1, second)
        _reset_refs(arguments + 2)  # so that consumed input can be garbage collected
        if not _call_predicate(None, _NODEBUG_CATCH, predicate, arguments):
            _clear_exception()
            raise EngineError("a call to Prolog was aborted")
        return _get_term(arguments + 1)
    finally:
        restore_thread_locale(thread_locale)
        _release_strings(mark)
        _discard_frame(frame)


def serve_request(request: Term | str) -> Term:
    """Return the reply of pydt_server:serve/2. Call this within `attach_engine`."""
    reply: Term = _call_with_values(_lookup_binary_predicate(b"pydt_server", b"serve"), request)
    return reply


def _initialise_worker_locale() -> bool:
    """pydt_server:set_utf8_locale/0. A thread that Prolog creates has the process's locale."""
    set_utf8_thread_locale()
    return True


_locale_callback = CFUNCTYPE(c_size_t)(_initialise_worker_locale)  # Prolog keeps the pointer

with attach_engine():
    _register_foreign(b"pydt_server", b"set_utf8_locale", 0, _locale_callback, 0)
    _call_with_values(_lookup_binary_predicate(b"system", b"use_module"), str(_SERVER_PATH), [])
