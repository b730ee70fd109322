:- module(pydt_letter_case,
          [case_variant/2, fold_case/2, lower_case_codes/2, normalize_unicode/2]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- autoload(library(unicode), [unicode_map/3, unicode_nfc/2, unicode_nfd/2, unicode_property/2]).

/** <module> Locale-independent case mapping and Unicode normalisation

upcase_atom/2 and char_type/2 depend on the locale, and predictions must not. So non-ASCII letters
are mapped by the Unicode tables.
*/

%!  normalize_unicode(+Text, -Form:atom) is multi.
%   Form is Text with its accents composed (NFC), or decomposed (NFD).
normalize_unicode(Text, Form) :-
    (   is_ascii_text(Text)
    ->  atom_string(Form, Text)
    ;   unicode_nfc(Text, Form)
    ;   unicode_nfd(Text, Form)
    ).

%!  fold_case(+Text, -Folded:atom) is det.
%   Folded is Text without letter case and with its accents composed, as for comparing names.
fold_case(Text, Folded) :-
    (   is_ascii_text(Text)
    ->  lower_case_codes(Text, Codes),
        atom_codes(Folded, Codes)
    ;   unicode_map(Text, Folded, [compose, casefold, stable])
    ).

is_ascii_text(Text) :-
    string_codes(Text, Codes),
    max_list([0|Codes], MaxCode),
    MaxCode < 0x80.

%!  case_variant(+Text, -Variant:string) is nondet.
%   Variant is the word Text in lower case, in upper case, or capitalised. Fails for what training
%   would not merge: identifiers such as `ab` or `A1`, phrases, and mixed case such as `McKay`.
case_variant(Text, Variant) :-
    once(normalize_unicode(Text, Composed)),
    atom_codes(Composed, Codes),
    maplist(is_letter, Codes),
    lower_case_codes(Composed, Lower),
    once(( Lower = [_, _, _|_] ; Lower == `no` )),
    maplist(to_upper_code, Lower, Upper),
    Upper = [Initial|_],
    Lower = [_|Tail],
    Variants = [Lower, Upper, [Initial|Tail]],
    memberchk(Codes, Variants),
    member(VariantCodes, Variants),
    string_codes(Variant, VariantCodes).

%!  lower_case_codes(+Text, -LowerCaseCodes:list(code)) is det.
lower_case_codes(Text, Lower) :-
    atom_codes(Text, Codes),
    maplist(to_lower_code, Codes, Mapped),
    replace_final_sigma(Mapped, Lower).

is_letter(Code) :-
    (   Code < 0x80
    ->  Lower is Code \/ 0x20,
        between(0'a, 0'z, Lower)
    ;   unicode_property(Code, category(Category)),
        sub_atom(Category, 0, 1, _, 'L')
    ->  true
    ).

to_lower_code(Code, Lower) :-
    (   between(0'A, 0'Z, Code) -> Lower is Code + 0x20
    ;   Code >= 0x80, unicode_property(Code, lowercase_mapping(Mapped)) -> Lower = Mapped
    ;   Lower = Code
    ).

to_upper_code(Code, Upper) :-
    (   between(0'a, 0'z, Code) -> Upper is Code - 0x20
    ;   Code >= 0x80, unicode_property(Code, uppercase_mapping(Mapped)) -> Upper = Mapped
    ;   Upper = Code
    ).

% Replaces a trailing Greek sigma (U+03C3) by its word-final form (U+03C2).
replace_final_sigma(Codes0, Codes) :-
    (   append(Prefix, [0x3c3], Codes0) -> append(Prefix, [0x3c2], Codes) ; Codes = Codes0 ).
