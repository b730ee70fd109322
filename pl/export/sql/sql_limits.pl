:- module(pydt_sql_limits, [must_fit_step_limit/2, must_fit_column_limit/2, must_fit_sql_limit/3]).
:- set_module(base(pydt_prelude)).
:- use_module(sql_dialect).

/** <module> Rejecting a model whose query would exceed a database's limits */

%!  must_fit_step_limit(+Dialect, +Steps:list) is det.
%   @error resource_error(sql_limit) if one query of Dialect cannot have as many Steps.
must_fit_step_limit(Dialect, Steps) :-
    (   dialect_property(Dialect, max_steps(Max))
    ->  length(Steps, Count),
        must_fit_sql_limit(Count, Max, "dependent steps of a computation")
    ;   true
    ).

%!  must_fit_column_limit(+Dialect, +Columns:list) is det.
%   @error resource_error(sql_limit) if one SELECT of Dialect cannot have as many Columns.
must_fit_column_limit(Dialect, Columns) :-
    dialect_property(Dialect, max_columns(Max)),
    length(Columns, Count),
    must_fit_sql_limit(Count, Max, "columns in one SELECT").

%!  must_fit_sql_limit(+Count:nonneg, +Max:nonneg, +Subject:text) is det.
%   @error resource_error(sql_limit) if the Count of Subject, such as "classes", exceeds Max.
must_fit_sql_limit(Count, Max, Subject) :-
    (   Count =< Max
    ->  true
    ;   throw_error(model, resource_error(sql_limit),
                    "cannot export ~D ~w to SQL: databases limit the size of a query, so at most \c
                     ~D fit; export to python or prolog instead", [Count, Subject, Max])
    ).
