:- module(pydt_derived_feature,
          [ unique_attribute_name/3, boolean_attribute/3, boolean_column/4, model_derived_features/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/column').
:- use_module('../../data/schema').
:- use_module('../../model/model').

/** <module> Derived features: attributes whose values a query computes

A relational model is an ordinary model over its table's columns and its derived features, so it is
printed, drawn, saved and applied as any other is. Its metadata has question(Name, Query) for each
derived feature, and relational(Source), where the feature source is one of:

  - goals(Head), for which prover.pl describes the queries;
  - background, for which derived_columns.pl does;
  - tables(Links), for which join_splitter.pl does.

Each query is self-contained: it repeats whatever it shares with the tests above it.
*/

%!  unique_attribute_name(+Label:atom, +Attributes:list, -Name:atom) is det.
%   Name is Label, with a numeric suffix if one of Attributes has that name.
unique_attribute_name(Label, Attributes, Name) :-
    between(1, inf, Number),
    (   Number =:= 1 -> Name = Label ; format(atom(Name), "~w (~d)", [Label, Number]) ),
    \+ memberchk(attribute(Name, _, _, _), Attributes),
    !.

%!  boolean_attribute(+Name:atom, +Labels:pair, -Attribute) is det.
%   Attribute has the values yes and no. Labels is Yes-No, the text of their branches.
boolean_attribute(Name, Yes-No,
                  attribute(Name, text, values([yes, no]), [notation(yes, Yes), notation(no, No)])).

%!  boolean_column(+Index, +Rows, +Cells:pair, -Column) is det.
%   Cells is Known-Covered: those of Rows that have a value, and those where it is yes.
boolean_column(Index, Rows, Known-Covered, Column) :-
    bits_subtract(Known, Covered, Uncovered),
    nominal_column(Index, Rows, Known-codes(0, [Uncovered]), 2, Column).

%!  model_derived_features(+Model, -Features:list(pair)) is det.
%   Features has Attribute-Query for each derived feature that Model tests, in schema order.
model_derived_features(Model, Features) :-
    tested_attributes(Model, Tested),
    model_metadata(Model, Metadata),
    findall(Attribute-Query,
            ( member(Attribute, Tested),
              attribute_name(Attribute, Name),
              memberchk(question(Name, Query), Metadata) ),
            Features).
