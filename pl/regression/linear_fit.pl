:- module(pydt_linear_fit,
          [ fit_root/3, fit_child/5, simplify_fit/2, list_residuals/3, list_rounded_residuals/3,
            weigh_coefficients/3
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module(linear_gram).

/** <module> Sparse linear regression from a Gram matrix

The first variable (linear_gram.pl) is the target, and the others are features. A *fit* is a dict:

  - gram and weight, of its rows, and scatter, which is the squared error of their mean;
  - intercept, and coefficients: Index-Coefficient, by the ascending index of the variable;
  - error, the weighted sum of squared residuals. If is_exact, that is only a bound on rounding;
  - score, twice the log-likelihood ratio to its parent's fit, less the penalties of its terms.

A child starts from its parent's coefficients, and forward selection picks those worth correcting or
adding. So a small leaf keeps the effects that only its ancestors had the rows to detect. Penalties
has an element for each variable, in the units of `score`, or `none` if it must not be selected.
Weights are in independent observations (effective_size.pl).
*/

pydt_inline:macro(inherited_penalty, 3).    % to correct a coefficient that the parent has
pydt_inline:macro(child_penalty, 2).        % added for a new term, since the split was selected too
pydt_inline:macro(root_weight_per_term, 3).
pydt_inline:macro(child_weight_per_term, 8).
pydt_inline:macro(max_leverage, 0.4).       % one row's share of the scatter of a child's own term
pydt_inline:macro(ridge_weight, 5).         % rows that support the parent's coefficients
pydt_inline:macro(max_inherited_error, 100).    % times the error of a constant
pydt_inline:macro(collinearity_tolerance, 1.0e-8).  % the least unexplained part of a variance
pydt_inline:macro(error_tolerance, 1.0e-12).        % of the target's scatter
pydt_inline:macro(simplification_loss, 0.01).       % of the error, that omitted terms may add
pydt_inline:macro(negligible_loss, 0.0001).         % of the error, for one term

%!  fit_root(+Gram, +Penalties:list, -Fit:dict) is det.
fit_root(Gram, Penalties, Fit) :-
    gram_weight(Gram, Weight),
    MaxCount is floor(Weight/root_weight_per_term),
    correct_coefficients(Gram, Penalties, MaxCount-[], [], Fit, _).

%!  fit_child(+Parent:dict, +Penalties:list(pair), +Gram, +Observations:list, -Fit:dict) is det.
%   Gram is the sum of the Observations, which are some of the rows of the fit Parent. Penalties
%   has Penalty-DesignEffect for each variable.
fit_child(Parent, Penalties0, Gram, Observations, Fit) :-
    _{coefficients: Coefficients, intercept: Intercept} :< Parent,
    scatter_row(Gram, 1, TargetRow),
    TargetRow = [Scatter|_],
    subtract_terms(Gram, Coefficients, TargetRow, _, SlopeError),
    % An outlier in the sibling can make the parent's coefficients useless here.
    (   SlopeError > max_inherited_error*Scatter -> Inherited = [] ; Inherited = Coefficients ),
    foldl(compute_child_penalty(Inherited), Penalties0, Penalties, 1, _),
    gram_weight(Gram, Weight),
    MaxCount is floor(Weight/child_weight_per_term),
    correct_coefficients(Gram, Penalties, MaxCount-Observations, Inherited, Fit0, Selected),
    get_dict(error, Fit0, Error),
    compute_intercept(Gram, Coefficients, BestIntercept),
    ParentError is max(Error, SlopeError + Weight*(BestIntercept - Intercept)**2),
    maplist(get_element(Penalties), Selected, SelectedPenalties),
    sum_list(SelectedPenalties, Penalty),
    length(Selected, Count),
    Score is max(1, Weight - Count - 2)*log(ParentError/Error) - Penalty,
    put_dict(score, Fit0, Score, Fit).

compute_child_penalty(Inherited, Penalty0-Effect, Penalty, Index, NextIndex) :-
    (   Penalty0 == none -> Penalty = none
    ;   memberchk(Index-_, Inherited) -> Penalty is inherited_penalty*Effect
    ;   Penalty is (Penalty0 + child_penalty)*Effect
    ),
    NextIndex is Index + 1.

% Fit has the Initial coefficients, plus corrections at the Selected indices. Ridge regression
% shrinks those the less, the more of the error they explain, so an exact relation is not biased.
correct_coefficients(Gram, Penalties, MaxCount-Observations, Initial, Fit, Selected) :-
    gram_weight(Gram, Weight),
    scatter_row(Gram, 1, TargetRow),
    TargetRow = [Scatter|_],
    MinError is max(Weight, error_tolerance*Scatter),     % the target is rounded to an integer
    subtract_terms(Gram, Initial, TargetRow, Products, InitialError),
    select_variables(Gram, Penalties, limits(MaxCount, MinError, Observations),
                     Products-InitialError, Rows, LeastError),
    Ridge is ridge_weight/Weight*max(0, LeastError)/max(MinError, InitialError),
    solve_normal_equations(Rows, Ridge, Products, Corrections),
    pairs_keys(Corrections, Selected),
    append(Initial, Corrections, Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(sum_group, Groups, Coefficients),
    compute_intercept(Gram, Coefficients, Intercept),
    foldl(subtract_gain(Ridge, Products), Rows, Corrections, InitialError, Remaining),
    (   Remaining > MinError -> IsExact-Error = false-Remaining ; IsExact-Error = true-MinError ),
    Fit = fit{gram: Gram, weight: Weight, coefficients: Coefficients, intercept: Intercept,
              scatter: Scatter, error: Error, is_exact: IsExact, score: 0}.

sum_group(Index-Values, Index-Sum) :-
    sum_list(Values, Sum).

subtract_gain(Ridge, Products, Index-Row, _-Correction, Error0, Error) :-
    nth1(Index, Products, Product),
    nth1(Index, Row, Scatter),
    Error is Error0 - Correction*(Product + Ridge*Scatter*Correction).

compute_intercept(Gram, Coefficients, Intercept) :-
    gram_means(Gram, Means),
    Means = [TargetMean|_],
    foldl(subtract_product(Means), Coefficients, TargetMean, Intercept).

subtract_product(Vector, Index-Coefficient, Sum0, Sum) :-
    nth1(Index, Vector, Value),
    Sum is Sum0 - Coefficient*Value.

% Products has the centred product of each variable with the residual of Coefficients, and Error is
% the residual's own.
subtract_terms(Gram, Coefficients, TargetRow, Products, Error) :-
    foldl(subtract_scatter_row(Gram), Coefficients, TargetRow, Products),
    Products = [TargetProduct|_],
    foldl(subtract_product(Products), Coefficients, TargetProduct, Error).

subtract_scatter_row(Gram, Index-Coefficient, Vector0, Vector) :-
    scatter_row(Gram, Index, Row),
    subtract_multiple(Vector0, Coefficient, Row, Vector).

subtract_multiple([], _, [], []).
subtract_multiple([X|Xs], Factor, [Y|Ys], [Z|Zs]) :-
    Z is X - Factor*Y,
    subtract_multiple(Xs, Factor, Ys, Zs).

get_element(List, Index, Element) :-
    nth1(Index, List, Element).

% Forward selection for a response with these Products and Error0, until no variable repays its
% penalty or a limit is reached. Rows has Index-ScatterRow for each variable that is selected.
% Limits is limits(MaxCount, MinError, Observations), and no term may rest on one of the latter.
select_variables(Gram, Penalties, Limits, Products-Error0, Rows, Error) :-
    gram_weight(Gram, Weight),
    scatter_diagonal(Gram, Diagonal),
    Search = search(Gram, Weight, Diagonal, Penalties, Limits),
    extend_selection(Search, [], Products, Diagonal, Error0, Rows, Error).

% Products and Scatters are of the parts of the variables that are orthogonal to those selected.
% Pivots has Scatter-Row for each of those, at the time that it was selected.
extend_selection(Search, Pivots, Products0, Scatters0, Error0, Rows, Error) :-
    Search = search(Gram, Weight, _, _, limits(MaxCount, MinError, _)),
    length(Pivots, Count),
    Freedom is max(1, Weight - Count - 2),
    (   Count < MaxCount,
        Error0 > MinError,
        find_supported_variable(Search, Scatters0, Products0, Freedom-Error0, Index)
    ->  scatter_row(Gram, Index, Row),
        foldl(subtract_projection(Index), Pivots, Row, Orthogonal),
        nth1(Index, Scatters0, Scatter),
        nth1(Index, Products0, Product),
        Coefficient is Product/Scatter,
        subtract_multiple(Products0, Coefficient, Orthogonal, Products),
        maplist(subtract_square(Scatter), Scatters0, Orthogonal, Scatters),
        Error1 is Error0 - Coefficient*Product,
        Rows = [Index-Row|Tail],
        extend_selection(Search, [Scatter-Orthogonal|Pivots], Products, Scatters, Error1, Tail,
                         Error)
    ;   Rows = [],
        Error = Error0
    ).

% Index is that of the best variable on which no observation has a high leverage. That excludes an
% indicator with fewer than about three rows on one side. Fails if none repays its penalty.
find_supported_variable(Search, Scatters, Products, Residual, Index) :-
    Search = search(Gram, Weight, Diagonal, Penalties, Limits),
    find_best_variable(Penalties, Diagonal, Scatters, Products, Residual, 1, 0-none, _-Best),
    Best \== none,
    Limits = limits(_, _, Observations),
    gram_means(Gram, Means),
    nth1(Best, Means, Mean),
    nth1(Best, Diagonal, Scatter),
    MaxDistance is sqrt(max_leverage*Scatter),
    (   member(observation(_, Values, _), Observations),
        arg(Best, Values, Value),
        abs(Value - Mean) > MaxDistance
    ->  nth1(Best, Penalties, _, Others),
        nth1(Best, Remaining, none, Others),
        find_supported_variable(search(Gram, Weight, Diagonal, Remaining, Limits), Scatters,
                                Products, Residual, Index)
    ;   Index = Best
    ).

% Folds Score-Index for the variable with the highest score.
find_best_variable([], [], [], [], _, _, Best, Best).
find_best_variable([Penalty|Penalties], [Initial|Diagonal], [Scatter|Scatters], [Product|Products],
                   Freedom-Error, Index, BestScore-BestIndex, Best) :-
    (   Penalty \== none,
        Scatter > collinearity_tolerance*Initial,
        Score is -Freedom*log(max(error_tolerance, 1 - Product/Scatter*Product/Error)) - Penalty,
        Score > BestScore*(1 + collinearity_tolerance)      % of duplicates, the first wins
    ->  Best1 = Score-Index
    ;   Best1 = BestScore-BestIndex
    ),
    NextIndex is Index + 1,
    find_best_variable(Penalties, Diagonal, Scatters, Products, Freedom-Error, NextIndex, Best1,
                       Best).

subtract_projection(Index, Scatter-PivotRow, Row0, Row) :-
    nth1(Index, PivotRow, Product),
    Factor is Product/Scatter,
    subtract_multiple(Row0, Factor, PivotRow, Row).

subtract_square(PivotScatter, Scatter0, Product, Scatter) :-
    Scatter is Scatter0 - Product/PivotScatter*Product.

% Solution has Index-Coefficient for each Index-ScatterRow of Rows. The diagonal is multiplied by
% 1 + Ridge.
solve_normal_equations(Rows, Ridge, Products, Solution) :-
    pairs_keys(Rows, Indices),
    maplist(create_equation(Indices, Ridge, Products), Rows, Equations),
    eliminate_unknowns(Equations, Values),
    pairs_keys_values(Solution, Indices, Values).

create_equation(Indices, Ridge, Products, Index-Row, Factors-Product) :-
    maplist(compute_factor(Index-Row, Ridge), Indices, Factors),
    nth1(Index, Products, Product).

compute_factor(RowIndex-Row, Ridge, Index, Factor) :-
    nth1(Index, Row, Scatter),
    (   Index == RowIndex -> Factor is Scatter*(1 + Ridge) ; Factor = Scatter ).

% Gaussian elimination. Forward selection has ensured that the pivots are positive in this order.
eliminate_unknowns([], []).
eliminate_unknowns([[Pivot|Factors]-Constant|Equations], [Value|Values]) :-
    maplist(reduce_equation(Pivot, Factors-Constant), Equations, Reduced),
    eliminate_unknowns(Reduced, Values),
    foldl(substitute_value, Factors, Values, Constant, Remainder),
    Value is Remainder/Pivot.

reduce_equation(Pivot, PivotFactors-PivotConstant, [First|Factors0]-Constant0, Factors-Constant) :-
    Ratio is First/Pivot,
    subtract_multiple([Constant0|Factors0], Ratio, [PivotConstant|PivotFactors],
                      [Constant|Factors]).

substitute_value(Factor, Value, Constant0, Constant) :-
    Constant is Constant0 - Factor*Value.

%!  simplify_fit(+Fit:dict, -Coefficients:list(pair)) is det.
%   Coefficients are for a subset of Fit's variables that nearly reproduces its predictions. None is
%   constant in its rows, or a linear combination of the others.
simplify_fit(Fit, Coefficients) :-
    _{gram: Gram, coefficients: All, error: Error} :< Fit,
    scatter_diagonal(Gram, Diagonal),
    foldl(allow_variable(All), Diagonal, Penalties, 1, _),
    findall(0.0, member(_, Diagonal), Zeros),
    findall(Index-Negated, ( member(Index-Value, All), Negated is -Value ), Negatives),
    foldl(subtract_scatter_row(Gram), Negatives, Zeros, Products),
    foldl(subtract_product(Products), Negatives, 0.0, Scatter),
    length(All, MaxCount),
    MaxLoss is simplification_loss*Error,
    select_variables(Gram, Penalties, limits(MaxCount, MaxLoss, []), Products-Scatter, Rows, _),
    solve_normal_equations(Rows, 0, Products, Solution),
    exclude(is_negligible(Diagonal, Error), Solution, Coefficients).

allow_variable(Coefficients, _, Penalty, Index, NextIndex) :-
    (   memberchk(Index-_, Coefficients) -> Penalty = 0 ; Penalty = none ),
    NextIndex is Index + 1.

% Later variables have made this one redundant.
is_negligible(Diagonal, Error, Term) :-
    weigh_coefficient(Diagonal, Term, Scatter-_),
    Scatter =< negligible_loss*Error.

%!  weigh_coefficients(+Gram, +Coefficients:list(pair), -Weighed:list(pair)) is det.
%   Weighed has Scatter-(Index-Coefficient), by descending Scatter of the term's values.
weigh_coefficients(Gram, Coefficients, Weighed) :-
    scatter_diagonal(Gram, Diagonal),
    maplist(weigh_coefficient(Diagonal), Coefficients, Unsorted),
    sort(1, @>=, Unsorted, Weighed).

weigh_coefficient(Diagonal, Index-Coefficient, Scatter-(Index-Coefficient)) :-
    nth1(Index, Diagonal, VariableScatter),
    Scatter is Coefficient*VariableScatter*Coefficient.

%!  list_rounded_residuals(+Fit:dict, +Observations:list, -Residuals:list(integer)) is det.
list_rounded_residuals(Fit, Observations, Residuals) :-
    list_residuals(Fit, Observations, Floats),
    findall(Residual, ( member(Float, Floats), Residual is round(Float) ), Residuals).

%!  list_residuals(+Fit:dict, +Observations:list, -Residuals:list(float)) is det.
list_residuals(Fit, Observations, Residuals) :-
    _{intercept: Intercept, coefficients: Coefficients} :< Fit,
    list_residuals(Observations, Intercept, Coefficients, Residuals).

list_residuals([], _, _, []).
list_residuals([observation(_, Values, _)|Observations], Intercept, Coefficients,
               [Residual|Residuals]) :-
    arg(1, Values, Target),
    Centred is Target - Intercept,
    subtract_row_terms(Coefficients, Values, Centred, Residual),
    list_residuals(Observations, Intercept, Coefficients, Residuals).

subtract_row_terms([], _, Residual, Residual).
subtract_row_terms([Index-Coefficient|Terms], Values, Residual0, Residual) :-
    arg(Index, Values, Value),
    Residual1 is Residual0 - Coefficient*Value,
    subtract_row_terms(Terms, Values, Residual1, Residual).
