:- module(pydt_sql_categories, [convert_category//2, format_padding/2]).
:- set_module(base(pydt_prelude)).
:- use_module(library(dcg/basics), [digits//1]).
:- use_module('../../data/categories').
:- use_module('../../data/letter_case', [lower_case_codes/2]).
:- use_module('../../data/value').
:- use_module('../../util/text_format', [unicode_escape//1]).
:- use_module(sql_conversion).
:- use_module(sql_dialect).
:- use_module(sql_layout, [enclose_lines/4]).
:- use_module(sql_syntax).

/** <module> Matching a value to a category in SQL, by the rule of data/categories.pl */

% A CASE continues on another line after this many characters.
max_case_line_length(140).
% With more categories, a second list of them would cost more than it saves.
max_untrimmed_categories(100).

%!  convert_category(+Input, +Usage:list)// is det.
%   The conversion of a nominal Input, as in sql_conversion.pl: it trims the column's text, and
%   looks that up among the spellings of the categories.
convert_category(Input, Usage) -->
    { Input = input(Dialect, _, Attribute),
      category_keys(Attribute, Keys),
      findall(Key, ( member(Key-_, Keys), \+ trim_padding(Key, Key) ), PaddedKeys),
      findall(Pattern, needs_text_pattern(Pattern, Keys, PaddedKeys), Patterns),
      list_untrimmed_keys(Input, Usage, Keys, PaddedKeys, UntrimmedKeys),
      format_trimmed_text(Input, Patterns, UntrimmedKeys, Trimmed) },
    add_partial_column(Input, text, text, Trimmed, Text),
    { remove_redundant_keys(Usage, Keys, NeededKeys),
      format_category_case(Input, NeededKeys, Text, Lines),
      (   forall(member(Key-_, Keys), is_ascii(Key)) -> Type = ascii ; Type = text ) },
    add_input_column(Input, Type, Lines),
    (   { \+ memberchk(exact_text, Patterns),
          fill_dialect_pattern(Dialect, ignores_case, Text, IgnoresCase) }
    ->  add_invalid_condition(IgnoresCase)
    ;   []
    ).

% Untrimmed are the keys that are matched before trimming: the Padded ones, and for speed the usual.
list_untrimmed_keys(input(Dialect, _, Attribute), Usage, Keys, Padded, Untrimmed) :-
    (   memberchk(optimize(speed), Usage),
        dialect_property(Dialect, trim_speed(slow)),
        Attribute = attribute(_, Type, values(Values), _),
        length(Values, Count), max_untrimmed_categories(Max), Count =< Max
    ->  findall(Key, ( member(Key-Value, Keys), format_category(Type, Value, Category),
                       Key == Category ),
                Usual),
        union(Padded, Usual, Untrimmed)
    ;   Untrimmed = Padded
    ).

format_category(Type, Value, Category) :-
    value_text(Type, Value, Text),
    atom_string(Category, Text).

% A numeral with a point is kept, or it might match another category without its trailing zeros.
remove_redundant_keys(Usage, Keys0, Keys) :-
    option(redundant(Values), Usage, []),
    findall(Value-true, member(Value, Values), Pairs),
    ord_list_to_assoc(Pairs, Redundant),
    exclude(is_redundant_key(Redundant), Keys0, Keys).

is_redundant_key(Redundant, Key-Value) :-
    get_assoc(Value, Redundant, _),
    \+ ( sub_atom(Key, _, _, _, '.'), atom_codes(Key, Codes), last(Codes, Last),
         memberchk(Last, `0.`) ).

% Enumerates the patterns for a column's text that suit the Keys, from the most to the least exact.
needs_text_pattern(numeral_text, Keys, _) :-
    once(( member(Key-_, Keys), find_missing_point(Key, _), is_long_numeral(Key) )).
needs_text_pattern(exact_text, Keys, PaddedKeys) :-
    once(( PaddedKeys \== [] ; has_case_sensitive_keys(Keys) )).
needs_text_pattern(text, _, _).

% SQL Server prints 6 digits of a float, and Spark prints an exponent from 1e7 and below 0.001.
is_long_numeral(Numeral) :-
    once(( atom_length(Numeral, Length), Length > 6 ; sub_atom(Numeral, _, _, _, '.000') )).

% Two Keys of different values differ only in case.
has_case_sensitive_keys(Keys) :-
    findall(Lower-Value, ( member(Key-Value, Keys), lower_case_codes(Key, Lower) ), Pairs),
    sort(Pairs, Distinct),
    once(nextto(Same-_, Same-_, Distinct)).

%!  format_padding(+Dialect, -Expression:string) is det.
%   Expression is the constant pydt_padding: the characters to trim. SQL text cannot hold NUL.
format_padding(Dialect, Expression) :-
    padding_codes(AllCodes),
    exclude(==(0), AllCodes, Codes),
    dialect_property(Dialect, padding(Form)),
    format_padding(Form, Dialect, Codes, Expression).

format_padding(string, Dialect, Codes, Expression) :-
    string_codes(Text, Codes),
    sql_string(Dialect, Text, Expression).
format_padding(code_points, _, Codes, Expression) :-
    atomic_list_concat(Codes, ', ', List),
    fill_pattern("char(@)", List, Expression).
format_padding(json, _, Codes, Expression) :-
    foldl(unicode_escape, Codes, Escaped, []),
    format(string(Expression), "json('[\"~s\"]') ->> 0", [Escaped]).
format_padding(regex, Dialect, Codes, Expression) :-
    format(string(Regex), "^[~s]+|[~s]+$", [Codes, Codes]),
    sql_string(Dialect, Regex, Expression).

% Lines are the trimmed text of the raw column, by the first of the Patterns that the dialect has.
format_trimmed_text(Input, Patterns, UntrimmedKeys, Lines) :-
    Input = input(Dialect, _, _),
    raw_column(Input, Raw),
    fill_dialect_pattern(Dialect, Patterns, Raw, Text),
    fill_dialect_pattern(Dialect, trim, Text, Trimmed),
    findall(Arm, format_untrimmed_arm(Input, UntrimmedKeys, Text, Arm), Arms),
    (   Arms == []
    ->  Lines = [Trimmed]
    ;   string_concat("ELSE ", Trimmed, Else),
        append(Arms, [[Else]], AllArms),
        wrap_arms(AllArms, Lines)
    ).

% Enumerates the CASE arms for values that must match before they are trimmed.
format_untrimmed_arm(Input, Keys, Text, Arm) :-
    Keys \== [],
    format_lookup_arm(Input, Text, Keys, Text, Arm).
% Databases differ in how they print a float that needs an exponent, or many digits.
format_untrimmed_arm(Input, _, _, [Arm]) :-
    Input = input(Dialect, _, attribute(_, Type, values(Values), _)),
    member(Value, Values),
    float(Value), abs(Value) < inf,
    value_text(Type, Value, Key),
    once(( sub_string(Key, _, _, _, e) ; sub_string(Key, 15, _, _, _) )),
    raw_column(Input, Raw),
    sql_number(Value, Literal),
    sql_string(Dialect, Key, Quoted),
    atomics_to_string(["WHEN ", Raw, " = ", Literal, " THEN ", Quoted], Arm).

% Lines are a CASE that maps the column Text to the text of the category that it matches.
format_category_case(Input, Keys, Text, Lines) :-
    Input = input(Dialect, _, attribute(_, Type, _, _)),
    findall(Category-Key, ( member(Key-Value, Keys), format_category(Type, Value, Category) ),
            Pairs),
    list_category_arms(Input, Pairs, Text, Arms),
    wrap_arms(Arms, CaseLines),
    once(append(Leading, [End], CaseLines)),
    fill_dialect_pattern(Dialect, category, End, Last),
    append(Leading, [Last], Lines).

% Enumerates the groups of the Category-Spelling Pairs that share an arm. Its Result is `same` if
% each spelling is its category, `lower` if that is its lower case, and else literal(Category).
group_spellings(Pairs, Result, Spellings) :-
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    partition(has_single_spelling, Groups, Singles, Respelled),
    partition(has_only_case_variants, Respelled, Variants, Others),
    (   Variants = [_, _|_]
    ->  Shared = [same-Singles, lower-Variants], Separate = Others
    ;   Shared = [same-Singles], Separate = Respelled
    ),
    (   member(Result-[First|More], Shared),
        pairs_values([First|More], Lists),
        append(Lists, Spellings)
    ;   member(Category-Spellings, Separate),
        Result = literal(Category)
    ).

has_single_spelling(Category-[Category]).

% Databases agree only on the case of ASCII letters.
has_only_case_variants(Category-Spellings) :-
    atom_codes(Category, Codes),
    forall(member(Spelling, Spellings),
           ( is_ascii(Spelling), lower_case_codes(Spelling, Codes) )).

is_ascii(Text) :-
    atom_codes(Text, Codes),
    forall(member(Code, Codes), Code < 0x80).

format_result(same, _, Text, _, Text).
format_result(literal(Category), Dialect, _, _, Literal) :-
    sql_string(Dialect, Category, Literal).
% In a Turkish locale, the lower case of I has no dot.
format_result(lower, _, Text, Spellings, Expression) :-
    (   member(Spelling, Spellings), sub_atom(Spelling, _, _, _, 'I')
    ->  fill_pattern("lower(replace(@, 'I', 'i'))", Text, Expression)
    ;   fill_pattern("lower(@)", Text, Expression)
    ).

% An arm is a list of fragments, as in sql_layout.pl.
format_lookup_arm(input(Dialect, _, Attribute), Subject, Spellings, Result, Arm) :-
    category_fragments(Dialect, Attribute, Subject, Spellings, Condition),
    string_concat(" THEN ", Result, Then),
    enclose_lines("WHEN ", Condition, Then, Arm).

% Arms match Text to the Category-Spelling Pairs, and last to a numeral with more decimal zeros.
list_category_arms(Input, Pairs, Text, Arms) :-
    Input = input(Dialect, _, Attribute),
    list_numeral_keys(Dialect, Pairs, Text, Subject, Numerals),
    (   Numerals = [Key-Literal], sort(1, @<, Pairs, [_])
    ->  pairs_values(Pairs, Spellings),
        category_fragments(Dialect, Attribute, Text, Spellings, Condition),
        atomics_to_string([" OR ", Subject, " = ", Key, " THEN ", Literal], Closing),
        enclose_lines("WHEN ", Condition, Closing, Only),
        Arms = [Only]
    ;   findall(Arm,
                (   group_spellings(Pairs, Result, Spellings),
                    format_result(Result, Dialect, Text, Spellings, Expression),
                    format_lookup_arm(Input, Text, Spellings, Expression, Arm)
                ;   format_numeral_arm(Subject, Numerals, Arm)
                ),
                Arms)
    ).

% Numerals has two literals for each numeral among the Pairs: the value of the expression Subject
% if Text is that numeral with more decimal zeros, and its category.
list_numeral_keys(Dialect, Pairs, Text, Subject, Numerals) :-
    fill_dialect_pattern(Dialect, trim_zeros, Text, Trimmed),
    (   fill_dialect_pattern(Dialect, terminated_text, Trimmed, Subject)
    ->  Terminator = "|"
    ;   Subject-Terminator = Trimmed-""
    ),
    findall(Key-Literal,
            ( member(Category-Spelling, Pairs),
              find_missing_point(Spelling, Point),
              atomics_to_string([Spelling, Point, Terminator], Unquoted),
              maplist(sql_string(Dialect), [Unquoted, Category], [Key, Literal]) ),
            Numerals).

format_numeral_arm(Subject, Numerals, Arm) :-
    findall(Fragment,
            ( member(Key-Literal, Numerals),
              atomics_to_string(["WHEN ", Key, " THEN ", Literal], Fragment) ),
            [First|Others]),
    atomics_to_string(["ELSE CASE ", Subject, " "], Open),
    enclose_lines(Open, [First|Others], " END", Arm).

% Point is "." if Spelling is an integer, and "" if it has a fraction that does not end in 0.
find_missing_point(Spelling, Point) :-
    atom_codes(Spelling, Codes),
    once(( phrase(( ( `-` ; [] ), digits(_) ), Codes, Fraction),
           (   Fraction == []
           ->  Point = "."
           ;   phrase(( `.`, digits(Digits) ), Fraction), last(Digits, Last), Last \== 0'0,
               Point = ""
           ) )).

% Lines are a CASE of Arms, with as many on each line as fit. Only a longer arm is broken.
wrap_arms(Arms, Lines) :-
    maplist(join_short_arm, Arms, Lists),
    append(Lists, Fragments),
    enclose_lines("CASE ", Fragments, " END", [First|Others]),
    foldl(append_fragment, Others, [First], Reversed),
    reverse(Reversed, Lines).

join_short_arm(Arm, Fragments) :-
    atomic_list_concat(Arm, ' ', Joined),
    (   fits_on_line(Joined) -> Fragments = [Joined] ; Fragments = Arm ).

append_fragment(Fragment, [Line|Previous], Lines) :-
    atomics_to_string([Line, " ", Fragment], Longer),
    (   fits_on_line(Longer)
    ->  Lines = [Longer|Previous]
    ;   string_concat("  ", Fragment, Next),
        Lines = [Next, Line|Previous]
    ).

fits_on_line(Text) :-
    max_case_line_length(Max),
    string_length(Text, Length),
    Length =< Max.
