:- module(pydt_declarations, [infer_attribute_names/3, infer_attribute/4, infer_classes/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module(task).
:- use_module(value).

/** <module> Inferring the declarations that a data set omits

The results are those of a file with the same rows, and do not depend on the order of the examples.
A row is row(Id, Class, Cell, ...), as in dataset.pl.
*/

:- meta_predicate infer_attribute_names(2, +, -).

%!  infer_attribute_names(:Examples, +Declared:list(atom), -Names:list(atom)) is det.
%   Names are the attributes of each solution of call(Examples, Id, Instance), in the order of the
%   longest instance, and then the other Declared ones. The caller rejects a malformed instance.
%   @error existence_error(attribute, Name) for a rare name beside Declared ones: it is misspelt.
infer_attribute_names(Examples, Declared, Names) :-
    findall(Length-Keys,
            ( call(Examples, _, Instance), list_keys(Instance, Keys), length(Keys, Length) ),
            Layouts),
    sort(0, @>=, Layouts, LongestFirst),
    clumped(LongestFirst, Counted),
    foldl(merge_layout, Counted, [], Merged),
    append(Merged, Declared, Repeated),
    list_to_set(Repeated, Names),
    (   Declared \== [], member(Name, Merged), \+ memberchk(Name, Declared), is_rare(Name, Counted)
    ->  once(( call(Examples, Id, Instance), list_keys(Instance, Keys), memberchk(Name, Keys) )),
        abbreviate_list(Declared, Choices),
        throw_error(data, existence_error(attribute, Name),
                    "example ~q has the attribute ~q, which is undeclared and absent from most \c
                     examples. Declare it with attribute_values/2, or write one of: ~w",
                    [Id, Name, Choices])
    ;   true
    ).

list_keys(Instance, Keys) :-
    is_list(Instance),
    convlist(get_key, Instance, Keys).

get_key(Name-_, Name) :-
    atom(Name).

% Names is Names0 with each new name of a layout after the name that precedes it there.
merge_layout((_-Keys)-_, Names0, Names) :-
    maplist(sort, [Keys, Names0], [KeySet, NameSet]),
    ord_subtract(KeySet, NameSet, New),
    (   New == [] -> Names = Names0
    ;   Names0 == [] -> Names = Keys
    ;   foldl(insert_name, Keys, []-Names0, _-Names)
    ).

insert_name(Name, Previous-Names0, Name-Names) :-
    (   memberchk(Name, Names0) -> Names = Names0
    ;   append(Before, [Previous|After], Names0) -> append(Before, [Previous, Name|After], Names)
    ;   Names = [Name|Names0]
    ).

is_rare(Name, Counted) :-
    aggregate_all(sum(Count), ( member((_-Keys)-Count, Counted), memberchk(Name, Keys) ), Present),
    aggregate_all(sum(Count), member(_-Count, Counted), Total),
    2*Present < Total.

%!  infer_attribute(+Rows:list, +ArgIndex:positive_integer, +Name:atom, -Values) is det.
%   Values declares the column at ArgIndex of Rows: `continuous`, or its categories in order.
%   @error type_error(Kind, Cell), naming the example, if the column mixes kinds of values.
infer_attribute(Rows, ArgIndex, Name, Values) :-
    infer_kind(Rows, ArgIndex, Name, Kind),
    (   memberchk(Kind, [atom, string])
    ->  list_distinct_cells(Rows, ArgIndex, Values)
    ;   Values = continuous
    ).

%!  infer_classes(+Rows:list, ?Task, -Values) is det.
%   As infer_attribute/4, for the target. An unbound Task is bound as by select_numeric_task/3.
infer_classes(Rows, Task, Values) :-
    infer_kind(Rows, 2, class, Kind),
    list_distinct_cells(Rows, 2, Distinct),
    (   nonvar(Task)
    ->  true
    ;   Kind == number
    ->  remove_equal_numbers(Distinct, Numbers),
        length(Numbers, Count),
        describe_spacing(Numbers, Spacing),
        select_numeric_task(Count, Spacing, Task)
    ;   Task = classification
    ),
    (   ( Task == regression ; Kind == none )
    ->  Values = continuous
    ;   Kind == number, nextto(Float, Integer, Distinct), Float =:= Integer
    ->  once(( member(Row, Rows), arg(2, Row, Class), Class == Float )),
        arg(1, Row, Id),
        throw_error(data, type_error(integer, Float),
                    "in example ~q, class is ~q, but other examples write that class as ~q",
                    [Id, Float, Integer])
    ;   Values = Distinct
    ).

% Standard order puts 1.0 just before 1.
remove_equal_numbers([], []).
remove_equal_numbers([Number|Sorted], Numbers) :-
    (   Sorted = [Next|_], Number =:= Next -> Numbers = Tail ; Numbers = [Number|Tail] ),
    remove_equal_numbers(Sorted, Tail).

list_distinct_cells(Rows, ArgIndex, Distinct) :-
    findall(Cell, ( member(Row, Rows), arg(ArgIndex, Row, Cell), nonvar(Cell) ), Cells),
    sort(Cells, Distinct).

% Kind is that of every bound cell of a column, or `none` if there is none.
infer_kind(Rows, ArgIndex, Name, Kind) :-
    (   find_common_kind(Rows, ArgIndex, none, Common), Common \== invalid
    ->  Kind = Common
    ;   findall(CellKind-(Id-Cell),
                ( member(Row, Rows), arg(ArgIndex, Row, Cell), nonvar(Cell), arg(1, Row, Id),
                  cell_kind(Cell, CellKind) ),
                Pairs),
        throw_kind_error(Pairs, Name)
    ).

find_common_kind([], _, Kind, Kind).
find_common_kind([Row|Rows], ArgIndex, Kind0, Kind) :-
    arg(ArgIndex, Row, Cell),
    (   var(Cell)
    ->  Kind1 = Kind0
    ;   cell_kind(Cell, Kind1),
        ( Kind1 == Kind0 -> true ; Kind0 == none )
    ),
    find_common_kind(Rows, ArgIndex, Kind1, Kind).

cell_kind(Cell, Kind) :-
    (   atom(Cell) -> Kind = atom
    ;   ( integer(Cell) ; float(Cell), Cell =:= Cell ) -> Kind = number
    ;   string(Cell) -> Kind = string
    ;   ground(Cell), encode_value(timestamp, Cell, _) -> Kind = date
    ;   ground(Cell), encode_value(time, Cell, _) -> Kind = time
    ;   Kind = invalid
    ).

% Names the first cell that is invalid, or else the first that is not of the most frequent kind.
throw_kind_error(Pairs, Name) :-
    (   memberchk(invalid-(Id-Cell), Pairs)
    ->  throw_error(data, type_error(attribute_value, Cell),
                    "in example ~q, ~q is ~W, which is not an atom, a string, a number, a date or \c
                     a time. Leave a missing value unbound",
                    [Id, Name, Cell, [quoted(true), max_depth(8)]])
    ;   pairs_keys(Pairs, Kinds),
        msort(Kinds, Sorted),
        clumped(Sorted, Counts),
        sort(2, @>=, Counts, [Expected-_|_]),
        memberchk(Expected-(OtherId-OtherCell), Pairs),
        once(( member(Kind-(Id-Cell), Pairs), Kind \== Expected )),
        throw_error(data, type_error(Expected, Cell),
                    "in example ~q, ~q is the ~w ~q, but in example ~q it is the ~w ~q. Use one \c
                     type, leave a missing value unbound, or declare the values as a list",
                    [Id, Name, Kind, Cell, OtherId, Expected, OtherCell])
    ).
