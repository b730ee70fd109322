:- module(pydt_excluded_columns, [add_excluded_attributes/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../boxes/condition_parser', [normalize_name/2]).
:- use_module(policy_parser).

/** <module> Statements about a column of the training data that is not a feature

No model tests such a column, so ignores/1 holds for it. Any other statement about it is an error.
*/

%!  add_excluded_attributes(+Metadata:list, +Statements:list, +Schema0, -Schema) is det.
%   Schema also has an attribute without values for each such column that one of the Statements
%   ignores. Metadata is that of the table or the model that has Schema0.
%   @error existence_error(attribute, Name) if another statement names such a column.
add_excluded_attributes(Metadata, Statements, Schema0, schema(Attributes, Target)) :-
    Schema0 = schema(Features, Target),
    convlist(create_placeholder(Metadata, Schema0), Statements, Placeholders),
    sort(Placeholders, Distinct),
    append(Features, Distinct, Attributes).

create_placeholder(Metadata, Schema, Statement, attribute(Name, text, values([]), [])) :-
    catch(( parse_policy(Schema, [Statement], _, _), fail ), error(Formal, pydt(_, _)), true),
    Formal = existence_error(attribute, Given),
    atom(Given),
    normalize_name(Given, Normalized),
    once(( excluded_column(Metadata, Schema, Name, Role), normalize_name(Name, Normalized) )),
    Statement = statement(Location, Term),
    (   Term = ignores(_)
    ->  true
    ;   describe_role(Role, Cause),
        throw_error(data, Formal, "~w: ~q is not a feature, since ~s; only ignores/1 can name it",
                    [Location, Name, Cause])
    ).

% The Metadata may come from a corrupt file.
excluded_column(_, schema(_, attribute(Name, _, _, _)), Name, target).
excluded_column(Metadata, _, Name, Role) :-
    member(ignored(Names), Metadata),
    is_of_type(list(atom), Names),
    member(Name, Names),
    (   memberchk(column_role(Name, Recorded), Metadata) -> Role = Recorded ; Role = none ).

describe_role(target, Cause) =>
    Cause = "it is the target".
describe_role(ignore, Cause) =>
    Cause = "the option ignore excludes it".
describe_role(identifier, Cause) =>
    Cause = "it looks like an identifier or free text (the option nominal or numeric keeps it)".
describe_role(Role, Cause), memberchk(Role, [weight, group, time]) =>
    format(string(Cause), "it is the ~w column", [Role]).
describe_role(_, Cause) =>
    Cause = "it was excluded when the training data was read".
