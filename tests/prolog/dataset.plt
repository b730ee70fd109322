% Encoding examples as a table: round trips, ranks and error messages.
:- use_module(library(plunit)).
:- use_module('../../pl/util/prelude').
:- use_module('../../pl/data/bitset').
:- use_module('../../pl/data/dataset').
:- use_module('../../pl/data/table').

make_table(Declarations, Instances, Table) :-
    findall(example(Id, yes, Instance), nth1(Id, Instances, Instance), Examples),
    examples_table(Declarations, class-[no, yes], Examples, Table).

% Some pairs are absent, and some instances are out of order.
make_random_instance(Values, Instance) :-
    random_member(Word, Values),
    Integer is random(40) - 20,
    Real is random_float - 0.5,
    include([_]>>maybe(0.9), [word-Word, integer-Integer, real-Real], Known),
    (   maybe(0.2) -> reverse(Known, Instance) ; Instance = Known ).

:- begin_tests(dataset).

test(cells_round_trip, forall(member(RowCount, [1, 2, 3, 55, 56, 57, 300, 4096, 4097, 9000]))) :-
    set_random(seed(RowCount)),
    ValueCount is 1 + RowCount mod 130,
    findall(Value, ( between(1, ValueCount, Number), atom_concat(v, Number, Value) ), Values),
    length(Instances, RowCount),
    maplist(make_random_instance(Values), Instances),
    make_table([word-Values, integer-continuous, real-continuous], Instances, Table),
    forall(nth0(Row, Instances, Instance),
           ( table_example(Table, Row, yes, Pairs),
             msort(Pairs, Sorted),
             msort(Instance, Sorted) )).
test(equal_numbers_have_one_rank, Counts == [1003, 1003, 1001]) :-
    findall([x-Number], between(10, 1009, Number), Distinct),
    Instances = [[x-1], [x-1.0], [x-0.0], [x-(-0.0)], [x-_], [x-2.5]|Distinct],
    make_table([x-continuous], Instances, Table),
    table_column(Table, 1, _, column(_, _, _, numeric(listed(Values), First, Unique)), _),
    compound_name_arity(Values, _, RankCount),
    maplist(bits_count, [First, Unique], FlagCounts),
    Counts = [RankCount|FlagCounts].
test(invalid_example_is_named_in_error, forall(invalid_instance(Instance, Expected))) :-
    catch(make_table([x-continuous, v-[a, b]], [[x-1, v-a], Instance], _),
          error(_, pydt(_, Text)), true),
    assertion(sub_string(Text, 0, _, _, Expected)).

invalid_instance([x-1, v-c], "in example 2, v is c, which is not among").
invalid_instance([x-high, v-a], "in example 2, x is high, which is not a number").
invalid_instance([x-NaN, v-a], "in example 2, x is ") :- NaN is nan.
invalid_instance([x-1, w-a], "example 2 has w-a").
invalid_instance([x-1, x-2], "example 2 has x-2").
invalid_instance([_-1, v-a], "example 2 has _").
invalid_instance(_, "example 2 must have a list").

test(declarations_are_inferred, Declared == Expected) :-
    Examples = [ example(1, b, [wind-9, day-date(2024, 1, 2)]),
                 example(2, a, [sky-sun, wind-2.5, empty-_]),
                 example(3, _, [sky-hail]),
                 example(4, a, [sky-rain, class-true]) ],
    Expected = [ class_-text-values([a, b]), sky-text-values([rain, sun]),
                 class-boolean-values([true]), wind-real-range(2.5, 9.0),
                 day-date-range(19724, 19724), empty-real-range(0, 0) ],
    forall(permutation(Examples, Permuted), list_declarations(Permuted, Expected)),
    list_declarations(Examples, Declared).
test(given_declarations_are_kept, Declared == Expected) :-
    Expected = [size-integer-values([2, 1]), x-integer-range(1, 1), v-text-values([low, high])],
    list_declarations([ attribute_values(v, ordinal([low, high])), class(size),
                        class_values([2, 1]), example(1, 1, [x-1, v-high]) ], Declared).
test(module_does_not_inherit_declarations_of_user,
     [ setup(maplist(assertz, [user:class(other), bare_facts:example(1, a, [])])),
       cleanup(abolish(user:class/1)),
       Declared == [class-text-values([a])] ]) :-
    list_declarations(bare_facts, Declared).
test(task_option_overrides_inference, Task == regression) :-
    dataset_table([example(1, 1, []), example(2, 2, [])], [task(regression)], Table),
    table_schema(Table, Schema),
    schema_task(Schema, Task).
test(invalid_dataset_raises_iso_error, forall(invalid_dataset(Dataset, Expected, Prefix))) :-
    catch(dataset_table(Dataset, _), error(Formal, pydt(_, Text)), true),
    assertion(Formal =@= Expected),
    assertion(sub_string(Text, 0, _, _, Prefix)).

list_declarations(Dataset, Declared) :-
    dataset_schema(Dataset, schema(Attributes, Target)),
    findall(Name-Type-Domain, member(attribute(Name, Type, Domain, _), [Target|Attributes]),
            Declared).

invalid_dataset(_, instantiation_error, "a data set is").
invalid_dataset(f(x), type_error(dataset, f(x)), "a data set is").
invalid_dataset(absent, existence_error(procedure, absent:example/3), "absent is not").
invalid_dataset([], domain_error(non_empty_list, []), "there are no").
invalid_dataset([example(1, a, []), example(a, [])], type_error(example, example(a, [])),
                "element 2 of").
invalid_dataset([example(odd, Class, Instance), example(2, 1, [x-1]), example(3, 2, [x-2])|Facts],
                Formal, Prefix) :-
    member(case(Class, Instance, Facts, Formal, Prefix),
           [ case(1, [x-(?)], [], type_error(number, ?), "in example odd, x is the atom"),
             case(1, [x-f(1)], [], type_error(attribute_value, f(1)), "in example odd, x is f(1)"),
             case(a, [x-1], [], type_error(number, a), "in example odd, class is the atom a"),
             case(1.0, [x-1], [], type_error(integer, 1.0), "in example odd, class is 1.0"),
             case(1, [x=1], [], domain_error(attribute_value_pair, x=1), "example odd has x=1"),
             case(1, x-1, [], type_error(list, x-1), "example odd must have a list"),
             case(1, [xx-1], [attribute_values(x, continuous)], existence_error(attribute, xx),
                  "example odd has the attribute xx") ]).

:- end_tests(dataset).
