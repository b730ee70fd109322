% A lender's policy for a model of credit.csv. `pydt check` reads this file as data.

integer(age).   % restricts the proofs to integer ages

never(approve, [arrears = yes, income < 20000]).
always(refuse, [age < 18]).
ignores(marital_status).
monotone(income, [refuse, review, approve]).
