:- module(pydt_categories,
          [ match_category/3, category_matcher/2, match_category_with/3, category_keys/2,
            category_aliases/2, is_missing_marker/2, padding_codes/1, trim_padding/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module(schema).
:- use_module(value).
:- autoload(library(dcg/basics), [digits//1, number//1]).
:- autoload(letter_case, [case_variant/2, normalize_unicode/2]).

/** <module> Matching an input to a value of a nominal attribute

The rule depends only on the attribute, never on the source of the input:

  1. A value that equals the input matches.
  2. Otherwise the input's text is looked up among the values' texts and their *aliases*: verbatim,
     then trimmed, then without the trailing zeros of a decimal fraction.

The aliases are a finite list, so an interface or an export needs no case mapping or Unicode tables.
*/

%!  match_category(+Attribute, +Term, -Value) is semidet.
%   Value is the value of the nominal Attribute that the input Term matches. Fails if none does.
match_category(Attribute, Term, Value) :-
    Attribute = attribute(_, Type, values(Values), _),
    (   encode_value(Type, Term, Encoded), memberchk(Encoded, Values)
    ->  Value = Encoded
    ;   category_matcher(Attribute, Matcher),
        match_category_with(Matcher, Term, Value)
    ).

%!  category_matcher(+Attribute, -Matcher) is det.
%   Matcher is the lookup table of match_category_with/3, for matching many inputs.
category_matcher(Attribute, matcher(Table)) :-
    category_keys(Attribute, Keys),
    list_to_assoc(Keys, Table).

%!  category_keys(+Attribute, -Keys:list(pair)) is det.
%   Keys has Text-Value for the text of each value of Attribute, then for each alias, as atoms.
category_keys(Attribute, Keys) :-
    attribute_lookup_keys(Attribute, ValueKeys),
    category_aliases(Attribute, Aliases),
    append(ValueKeys, Aliases, Keys).

%!  match_category_with(+Matcher, +Term, -Value) is semidet.
%   As match_category/3, with a Matcher from category_matcher/2.
match_category_with(matcher(Table), Term, Value) :-
    input_lookup_key(Term, Key),
    (   get_assoc(Key, Table, Match)
    ->  true
    ;   trim_padding(Key, Trimmed),
        (   get_assoc(Trimmed, Table, Match)
        ->  true
        ;   trim_decimal_zeros(Trimmed, Numeral),
            get_assoc(Numeral, Table, Match)
        )
    ),
    Value = Match.

input_lookup_key(Term, Key) :-
    term_type(Term, Type),
    encode_value(Type, Term, Encoded),
    value_lookup_key(Type, Encoded, Key).

value_lookup_key(Type, Value, Key) :-
    value_text(Type, Value, Text),
    atom_string(Key, Text).

% Pairs has Key-Value for each value. Of the number 1 and the atom '1', the atom gets the key.
attribute_lookup_keys(attribute(_, Type, values(Values), _), Pairs) :-
    sort(0, @>=, Values, AtomsFirst),
    map_list_to_pairs(value_lookup_key(Type), AtomsFirst, Keyed),
    sort(1, @<, Keyed, Pairs).

%!  is_missing_marker(+Attribute, +Term) is semidet.
%   The input Term is one of Attribute's declared markers of a missing value (na_value).
is_missing_marker(Attribute, Term) :-
    Attribute = attribute(_, Type, _, Annotations),
    memberchk(na_value(_), Annotations),
    attribute_markers(Attribute, Texts, Numbers),
    (   Numbers \== [], encode_value(Type, Term, Value)
    ->  once(( member(Number, Numbers), Number =:= Value ))
    ;   input_lookup_key(Term, Key),
        trim_padding(Key, Trimmed),
        memberchk(Trimmed, Texts)
    ).

%!  padding_codes(-Codes:list(code)) is det.
%   The characters that are trimmed: Unicode's white space, the zero-width space, the byte order
%   mark, and NUL, with which fixed-width files are padded.
padding_codes([ 0x20, 0x09, 0x0a, 0x0b, 0x0c, 0x0d, 0x1c, 0x1d, 0x1e, 0x1f, 0x85, 0xa0, 0x1680,
                0x2000, 0x2001, 0x2002, 0x2003, 0x2004, 0x2005, 0x2006, 0x2007, 0x2008, 0x2009,
                0x200a, 0x200b, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000, 0xfeff, 0x00 ]).

%!  trim_padding(+Text:atom, ?Trimmed:atom) is semidet.
%   Trimmed is Text without padding_codes/1 at either end. split_string/4 would split at a NUL.
trim_padding(Text, Trimmed) :-
    (   sub_atom(Text, 0, 1, _, First), is_padding(First)
    ->  sub_atom(Text, 1, _, 0, Shorter),
        trim_padding(Shorter, Trimmed)
    ;   sub_atom(Text, _, 1, 0, Last), is_padding(Last)
    ->  sub_atom(Text, 0, _, 1, Shorter),
        trim_padding(Shorter, Trimmed)
    ;   Trimmed = Text
    ).

is_padding(Char) :-
    char_code(Char, Code),
    \+ between(0x21, 0x7e, Code),               % fast path for printable ASCII
    padding_codes(Codes),
    memberchk(Code, Codes).

% Numeral is the decimal Text without trailing zeros or a final point. Fails for other text.
trim_decimal_zeros(Text, Numeral) :-
    atom_codes(Text, Codes),
    once(phrase(( minus_signs, digits(_), `.`, digits(_) ), Codes)),
    once(( append(Significant, Zeros, Codes), maplist(==(0'0), Zeros) )),
    (   append(Trimmed, `.`, Significant) -> true ; Trimmed = Significant ),
    atom_codes(Numeral, Trimmed).

minus_signs --> ( `-` -> minus_signs ; [] ).

%!  category_aliases(+Attribute, -Aliases:list(pair)) is det.
%   Aliases has Alias-Value for each other spelling that matches a Value of Attribute. An alias
%   that matches two values with equal priority is omitted.
category_aliases(Attribute, Aliases) :-
    attribute_lookup_keys(Attribute, Keys),
    findall(Alias-(Priority-Value),
            ( member(Key-Value, Keys), derive_alias(Attribute, Key, Priority, Alias) ),
            Derived),
    Attribute = attribute(_, _, _, Annotations),
    findall(Spelling-(1-Value), member(spelling(Spelling, Value), Annotations), Merged),
    attribute_markers(Attribute, Markers, _),
    findall(Marker-(0-missing), member(Marker, Markers), Reserved),
    append([Reserved, Merged, Derived], Candidates),
    sort(Candidates, Sorted),
    group_pairs_by_key(Sorted, Groups),
    convlist(keep_unambiguous_alias, Groups, Aliases).

% Keeps the Value of lowest Priority if it is unique. Priority 0 is a value's text or a missing
% marker, which is no alias; 1 is a spelling that training merged; derive_alias/4 has the others.
keep_unambiguous_alias(Alias-[Priority-Value|Others], Alias-Value) :-
    Priority > 0,
    Others \= [Priority-_|_].

% Enumerates the spellings of Key: itself, then normal forms, case variants and typed forms.
derive_alias(_, Key, 0, Key).
derive_alias(Attribute, Key, Priority, Alias) :-
    trim_padding(Key, Trimmed),
    Trimmed \== '',
    (   Priority = 2,
        normalize_unicode(Trimmed, Alias)
    ;   Priority = 3,
        \+ attribute_notation(Attribute, spelling, exact),
        case_variant(Trimmed, Variant),
        normalize_unicode(Variant, Alias)
    ;   Priority = 4,
        derive_typed_spelling(Attribute, Trimmed, Text),
        atom_string(Alias, Text)
    ).

% Enumerates how Text is written after a data frame or database parses it as a number, a date or a
% boolean. Text of 300 characters or more is not parsed.
derive_typed_spelling(_, Text, Spelling) :-
    string_length(Text, Length),
    Length < 300,
    string_codes(Text, Codes),
    (   catch(phrase(number(Number), Codes), error(syntax_error(_), _), fail)
    ->  (   value_text(real, Number, Spelling)
        ;   float(Number), format(string(Spelling), "~15g", [Number])
        )
    ;   phrase(( digits([_, _, _, _]), `-`, digits([_, _]), `-`, digits([_, _]) ), Codes)
    ->  string_concat(Text, " 00:00:00", Spelling)
    ;   phrase(( digits([_, _, _, _]), `-`, digits([_, _]) ), Codes)     % a month's first day
    ->  member(Suffix, ["-01", "-01 00:00:00"]),
        string_concat(Text, Suffix, Spelling)
    ).
derive_typed_spelling(attribute(_, Type, values(Values), _), Text, Spelling) :-
    Values \= [_, _, _|_],
    boolean_spellings(False, True),
    forall(member(Value, Values),
           ( value_text(Type, Value, ValueText), is_lowercased_member(ValueText, [False, True]) )),
    (   is_lowercased_member(Text, [True])
    ->  member(Spelling, ["true", "True", "TRUE", "1"])
    ;   member(Spelling, ["false", "False", "FALSE", "0"])
    ).

boolean_spellings("false", "true").
boolean_spellings("no", "yes").
boolean_spellings("n", "y").
boolean_spellings("f", "t").
boolean_spellings("0", "1").

is_lowercased_member(Text, LowerCaseWords) :-
    string_lower(Text, Lower),
    memberchk(Lower, LowerCaseWords).
