:- module(pydt_errors, [throw_error/4, abbreviate_list/2]).
:- set_module(base(pydt_prelude)).

/** <module> User-facing errors

Each is error(Formal, pydt(Kind, Message)): an ISO formal term for programs, and a message for
users. Kind identifies the invalid input, and selects the exception class in Python.
*/

%!  throw_error(+Kind:oneof([data,option,model]), +Formal, +Format, +Arguments:list) is det.
%   Throws Formal, with the message that format/2 makes of Format and Arguments.
throw_error(Kind, Formal, Format, Arguments) :-
    format(string(Message), Format, Arguments),
    throw(error(Formal, pydt(Kind, Message))).

%!  abbreviate_list(+Items:list(atomic), -Text:atom) is det.
%   Text is the first 12 Items, separated by commas, and '...' if there are more.
abbreviate_list(Items, Text) :-
    length(Prefix, 12),
    (   append(Prefix, [_|_], Items) -> append(Prefix, ['...'], Listed) ; Listed = Items ),
    atomic_list_concat(Listed, ', ', Text).

:- multifile prolog:message//1.

prolog:message(error(_, Context)) -->
    { nonvar(Context), Context = pydt(_, Message) },
    ['~w'-[Message]].
