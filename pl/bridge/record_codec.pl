:- module(pydt_record_codec, [encode_records/2]).
:- set_module(base(pydt_prelude)).

/** <module> Dicts as Python receives them */

%!  encode_records(+Term, -Encoded) is det.
%   A dict becomes record(Pairs), and `none` a variable, which is None in Python.
encode_records(Term, Encoded) :-
    (   is_dict(Term)
    ->  dict_pairs(Term, _, Pairs),
        maplist(encode_pair, Pairs, EncodedPairs),
        Encoded = record(EncodedPairs)
    ;   Term == none
    ->  true
    ;   is_list(Term)
    ->  maplist(encode_records, Term, Encoded)
    ;   Encoded = Term
    ).

% The values of these keys are the user's, and may be the category or the name `none`.
encode_pair(Key-Term, Key-Encoded) :-
    (   memberchk(Key, [value, prediction, label, feature])
    ->  Encoded = Term
    ;   encode_records(Term, Encoded)
    ).
