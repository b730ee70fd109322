:- module(pydt_number_text,
          [create_number_style/3, model_number_style/2, number_text/3, model_error_text/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../model/model').
:- use_module('../model/training_record').

/** <module> Estimates of a numeric target, such as means and errors, as rounded text

A *style* is style(Notation, Decimals). Numbers that share one have the same number of decimals, so
they align. Notation is `plain`, `percentage` or `duration`.
*/

significant_digits(4).
max_decimals(9).                % beyond this, and from max_fixed/1, a number has an exponent
max_fixed(1.0e15).

%!  create_number_style(+Target, +Numbers:list(number), -Style) is det.
%   Style shows four significant digits of the median magnitude of Numbers, or of their range if
%   that is smaller. So neither an outlier nor a common offset hides their differences.
create_number_style(Target, Numbers, style(Notation, Decimals)) :-
    (   is_percentage(Target) -> Notation-Factor = percentage-100
    ;   is_duration(Target) -> Notation-Factor = duration-1
    ;   Notation-Factor = plain-1
    ),
    findall(Magnitude, ( member(Number, Numbers), Magnitude is abs(float(Number)), Magnitude > 0 ),
            Magnitudes),
    (   msort(Magnitudes, Sorted), length(Sorted, Count), Middle is Count // 2,
        nth0(Middle, Sorted, Median)
    ->  min_list(Numbers, Min),
        max_list(Numbers, Max),
        (   Max - Min > 1.0e-12*Median -> Scale is min(Median, 10*(Max - Min)) ; Scale = Median ),
        significant_digits(Digits),
        Decimals is max(0, Digits - 1 - floor(log10(Factor*Scale)))
    ;   Decimals = 0
    ).

%!  model_number_style(+Model, -Style) is det.
%   Style suits the predictions of a regression Model.
model_number_style(Model, Style) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    (   model_has(Model, single_component),
        findall(Mean, model_leaf(Model, leaf(Mean, _, _, _)), Numbers), Numbers = [_, _|_]
    ->  true
    ;   model_training_statistics(Model, Statistics),
        statistics_mean(Statistics, Mean),
        statistics_spread(Statistics, Spread),
        High is Mean + Spread,
        Numbers = [Mean, High]
    ),
    create_number_style(Target, Numbers, Style).

%!  model_error_text(+Model, +Error:number, -Text:string) is det.
%   Text is an Error of a regression Model, which may be far smaller than its predictions.
model_error_text(Model, Error, Text) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    create_number_style(Target, [Error], Style),
    number_text(Style, Error, Text).

%!  number_text(+Style, +Number:number, -Text:string) is det.
number_text(style(Notation, Decimals), Number, Text) :-
    max_fixed(MaxFixed),
    max_decimals(MaxDecimals),
    (   Notation == percentage -> Scaled is 100.0*Number, Suffix = "%"
    ;   Scaled is float(Number), Suffix = ""
    ),
    (   ( abs(Scaled) >= MaxFixed ; Decimals > MaxDecimals )
    ->  significant_digits(Digits),
        format(string(Text), "~*g~s", [Digits, Scaled, Suffix])
    ;   Rounded is round(rational(Scaled)*10^Decimals) rdiv 10^Decimals,    % never a negative zero
        (   Notation == duration
        ->  duration_text(Rounded, Padded),
            trim_microseconds(Padded, Decimals, Text)
        ;   format(string(Text), "~*f~s", [Decimals, Rounded, Suffix])
        )
    ).

% duration_text/2 writes a fraction of a second with six decimals. Text keeps only so many.
trim_microseconds(Padded, Decimals, Text) :-
    (   Decimals < 6, sub_string(Padded, Before, 1, 6, ".")
    ->  Length is Before + 1 + Decimals,
        sub_string(Padded, 0, Length, _, Text)
    ;   Text = Padded
    ).
