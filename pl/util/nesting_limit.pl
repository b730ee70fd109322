:- module(pydt_nesting_limit, [is_within_nesting_limit/1]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).

/** <module> Limiting the bracket depth of text before it is parsed as a term

Prolog's reader recurses in C at each bracket. At a depth of some thousands it overflows the C
stack, which terminates a process that embeds Prolog.
*/

max_depth(200).

%!  is_within_nesting_limit(+Text:string) is semidet.
%   The bracket depth of Text is at most max_depth/1. If Text has more brackets than that, it must
%   also have no comment, string or character code, which could hide one and which writeq/1 does
%   not write for atoms and numbers.
is_within_nesting_limit(Text) :-
    max_depth(MaxDepth),
    split_string(Text, "([{", "", Parts),
    (   length(Parts, Count), Count =< MaxDepth
    ->  true
    ;   string_codes(Text, Codes),
        phrase(scan_unquoted(MaxDepth), Codes)
    ).

% Consumes all text, starting outside quotes. Fails if it nests deeper than DepthLeft.
scan_unquoted(DepthLeft) -->
    (   [Code] -> scan_code(Code, DepthLeft, DepthLeft1), scan_unquoted(DepthLeft1) ; [] ).

% Updates the remaining depth for one unquoted Code, and skips a quoted atom that it opens.
scan_code(Code, DepthLeft0, DepthLeft) -->
    (   { memberchk(Code, `([{`) }
    ->  { DepthLeft0 > 0, DepthLeft is DepthLeft0 - 1 }
    ;   { memberchk(Code, `)]}`) }
    ->  { max_depth(MaxDepth), DepthLeft is min(DepthLeft0 + 1, MaxDepth) }
    ;   { Code == 0'\' }
    ->  skip_quoted_atom, { DepthLeft = DepthLeft0 }
    ;   \+ starts_unsupported_token(Code), { DepthLeft = DepthLeft0 }
    ).

starts_unsupported_token(Code) --> { memberchk(Code, `"\`%`) }.
starts_unsupported_token(0'/) --> "*".
starts_unsupported_token(Code) --> { code_type(Code, digit) }, "'".

skip_quoted_atom -->
    (   "'" -> []
    ;   "\\" -> skip_escape, skip_quoted_atom
    ;   [_], skip_quoted_atom
    ).

skip_escape -->
    (   "x" -> skip_escape_digits(16) ; digit(8) -> skip_escape_digits(8) ; [_] ).

% A numeric escape may end with a backslash, which then escapes nothing.
skip_escape_digits(Base) -->
    (   digit(Base) -> skip_escape_digits(Base) ; "\\" -> [] ; [] ).

digit(Base) --> [Code], { code_type(Code, xdigit(Weight)), Weight < Base }.
