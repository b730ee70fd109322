:- module(pydt_encode_column, [encode_column/5]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(column).
:- use_module(schema).
:- use_module(transpose).
:- use_module(value).

/** <module> Encoding one column from a list of Prolog values

These loops run once per cell of a data set, so they use explicit recursion instead of maplist/3.
*/

%!  encode_column(+Index:nonneg, +Declaration:pair, +Cells:list, -Attribute, -Column) is det.
%   Attribute is the schema entry, and Column the bit planes, of Cells; an unbound cell is missing.
%   Declaration is Name-Values, where Values is a list, ordinal(List) or `continuous`.
%   @throws invalid_cell(Cell, Reason), to which the caller adds the example's identifier.
encode_column(Index, Name-Values, Cells, Attribute, Column) :-
    find_known_rows(Cells, Known),
    (   Values == continuous
    ->  encode_numeric(Name, Cells, Attribute, Planes, ValueTable, Occurrences),
        numeric_column(Index, Known-codes(0, Planes), ValueTable, Occurrences, Column)
    ;   subsumes_term(ordinal(_), Values)
    ->  Values = ordinal(Levels),
        encode_nominal(Name, Levels, Cells, attribute(_, Type, Domain, _), Codes),
        Attribute = attribute(Name, Type, Domain, [notation(order, declared)]),
        maplist(copy_code_if_known, Cells, Codes, LevelIndices),
        encode_column(Index, Name-continuous, LevelIndices, _, Column)
    ;   encode_nominal(Name, Values, Cells, Attribute, Codes),
        length(Values, ValueCount),
        transpose_codes(Codes, ValueCount, Planes),
        length(Cells, RowCount),
        all_bits(RowCount, AllRows),
        nominal_column(Index, AllRows, Known-codes(0, Planes), ValueCount, Column)
    ).

copy_code_if_known(Cell, Code, Copy) :-
    (   var(Cell) -> true ; Copy = Code ).

% Known is the bit set of the bound Cells, or `all`.
find_known_rows(Cells, Known) :-
    (   ground(Cells)
    ->  Known = all
    ;   flag_known_cells(Cells, Flags),
        flags_bits(Flags, Known)
    ).

flag_known_cells([], []).
flag_known_cells([Cell|Cells], [Flag|Flags]) :-
    (   var(Cell) -> Flag = 0 ; Flag = 1 ),
    flag_known_cells(Cells, Flags).

% Validates Values and yields Attribute. Codes has each cell's index in Values; 0 if it is missing.
encode_nominal(Name, Values, Cells, Attribute, Codes) :-
    (   is_list(Values), ground(Values),
        infer_common_type(Values, Type),
        maplist(encode_value(Type), Values, Encoded),
        Attribute = attribute(Name, Type, values(Encoded), []),
        is_attribute(Attribute)
    ->  setup_call_cleanup(trie_new(Trie),
                           ( forall(nth0(Code, Values, Value), trie_insert(Trie, Value, Code)),
                             look_up_codes(Cells, Trie, Codes) ),
                           trie_destroy(Trie))
    ;   throw_error(data, domain_error(attribute_values, Values),
                    "the values of ~q must be `continuous`, a list of distinct constants, or \c
                     ordinal(List), not ~q", [Name, Values])
    ).

look_up_codes([], _, []).
look_up_codes([Cell|Cells], Trie, [Code|Codes]) :-
    (   var(Cell)
    ->  Code = 0
    ;   trie_lookup(Trie, Cell, Code)
    ->  true
    ;   throw(invalid_cell(Cell, "is not among its declared values"))
    ),
    look_up_codes(Cells, Trie, Codes).

% Yields the Attribute, the bit planes of the Cells' ranks, and the other arguments of
% numeric_column/5. Each row's code is its rank and two low flag bits, for the first occurrence of
% a value (2) and for a unique value (1), so one transposition yields all bit sets.
encode_numeric(Name, Cells, Attribute, RankPlanes, listed(Values), FirstOccurrences-UniqueRows) :-
    infer_common_type(Cells, CommonType),
    (   memberchk(CommonType, [text, boolean]) -> Type = real ; Type = CommonType ),
    compound_name_arguments(CellArray, cells, Cells),
    findall(Pair, ( sort_chunk(CellArray, Type, Chunk), member(Pair, Chunk) ), Pairs),
    keysort(Pairs, Sorted),
    length(Cells, RowCount),
    length(Codes, RowCount),
    compound_name_arguments(CodeArray, codes, Codes),
    assign_rank_codes(Sorted, CodeArray, 0, Distinct),
    term_variables(Codes, MissingCodes),
    maplist(=(0), MissingCodes),
    compound_name_arguments(Values, values, Distinct),
    length(Distinct, ValueCount),
    Bound is 4*max(1, ValueCount),
    transpose_codes(Codes, Bound, Planes),
    once(append(RankPlanes, [FirstOccurrences, UniqueRows], Planes)),
    (   Distinct = [Min|_] -> last(Distinct, Max) ; Min = 0, Max = 0 ),
    Attribute = attribute(Name, Type, range(Min, Max), []).

% Enumerates the sorted Key-Row pairs of each chunk of rows. A chunk is sorted within the CPU cache
% and merged in memory order; sorting all rows at once takes up to three times as long.
sort_chunk(CellArray, Type, Chunk) :-
    ChunkSize = 4096,
    compound_name_arity(CellArray, _, RowCount),
    MaxChunkIndex is RowCount // ChunkSize,
    between(0, MaxChunkIndex, ChunkIndex),
    FirstRow is ChunkSize*ChunkIndex + 1,
    LastRow is min(RowCount, FirstRow + ChunkSize - 1),
    collect_sort_keys(FirstRow, LastRow, CellArray, Type, Pairs),
    keysort(Pairs, Chunk).

% Pairs has Key-Row for each bound cell from Row to LastRow.
collect_sort_keys(Row, LastRow, CellArray, Type, Pairs) :-
    (   Row > LastRow
    ->  Pairs = []
    ;   arg(Row, CellArray, Cell),
        (   var(Cell)
        ->  Pairs = Tail
        ;   ( Type == integer ; Type == real, float(Cell), abs(Cell) > 0 )
        ->  Pairs = [Cell-Row|Tail]
        ;   encode_value(Type, Cell, Encoded)
        ->  make_sort_key(Type, Encoded, Key),
            Pairs = [Key-Row|Tail]
        ;   throw(invalid_cell(Cell, "is not a number, or a date or time of the column's type"))
        ),
        Next is Row + 1,
        collect_sort_keys(Next, LastRow, CellArray, Type, Tail)
    ).

% Equal numbers get identical keys: 1 and 1.0, 0.0 and -0.0. An integer that no float equals stays.
make_sort_key(Type, Value, Key) :-
    (   Type \== real -> Key = Value
    ;   Value =:= 0 -> Key = 0.0
    ;   integer(Value), ( abs(Value) >> 1023 > 0 ; integer(float(Value)) =\= Value ) -> Key = Value
    ;   Key is float(Value)
    ).

% Binds each row of the sorted Value-Row pairs, in CodeArray, to RankCode (4*Rank) plus its flags.
assign_rank_codes([], _, _, []).
assign_rank_codes([Value-Row|Sorted0], CodeArray, RankCode, [Value|Values]) :-
    (   Sorted0 = [Value-_|_]
    ->  FlaggedCode is RankCode + 2,
        assign_duplicate_codes(Sorted0, Value, CodeArray, RankCode, Sorted)
    ;   FlaggedCode is RankCode + 3,
        Sorted = Sorted0
    ),
    arg(Row, CodeArray, FlaggedCode),
    Next is RankCode + 4,
    assign_rank_codes(Sorted, CodeArray, Next, Values).

% Binds the leading rows that have Value to RankCode, with no flag. Sorted is the other pairs.
assign_duplicate_codes(Sorted0, Value, CodeArray, RankCode, Sorted) :-
    (   Sorted0 = [Value-Row|Sorted1]
    ->  arg(Row, CodeArray, RankCode),
        assign_duplicate_codes(Sorted1, Value, CodeArray, RankCode, Sorted)
    ;   Sorted = Sorted0
    ).

infer_common_type(Terms, Type) :-
    collect_types(Terms, none, Types),
    sort(Types, Distinct),
    (   Distinct = [Type] -> true
    ;   Distinct == [integer, real] -> Type = real
    ;   Distinct == [date, timestamp] -> Type = timestamp
    ;   Type = text
    ).

% Types has the type of each bound term, omitting consecutive numbers of one type.
collect_types([], _, []).
collect_types([Term|Terms], PreviousType, Types) :-
    (   ( PreviousType == real, float(Term) ; PreviousType == integer, integer(Term) ; var(Term) )
    ->  collect_types(Terms, PreviousType, Types)
    ;   term_type(Term, Type),
        Types = [Type|Tail],
        collect_types(Terms, Type, Tail)
    ).
