% Made-up cases of ailing house plants. Nothing is declared, so dt_learn/2 infers the attributes.

:- module(plant_cases, []).

example(1, overwatering, [leaves-yellow, soil-wet, days_unwatered-2, webs-no, light-indirect]).
example(2, overwatering, [leaves-yellow, soil-wet, days_unwatered-1, webs-no, light-low]).
example(3, overwatering, [leaves-yellow, soil-wet, days_unwatered-3, webs-no, light-direct]).
example(4, overwatering, [leaves-drooping, soil-wet, days_unwatered-2, webs-no, light-indirect]).
example(5, overwatering, [leaves-drooping, soil-wet, days_unwatered-1, webs-no, light-low]).
example(6, overwatering, [leaves-brown, soil-wet, days_unwatered-3, webs-no, light-low]).
example(7, overwatering, [leaves-brown, soil-wet, days_unwatered-2, webs-yes, light-indirect]).
example(8, drought, [leaves-drooping, soil-dry, days_unwatered-14, webs-no, light-direct]).
example(9, drought, [leaves-drooping, soil-dry, days_unwatered-21, webs-no, light-indirect]).
example(10, drought, [leaves-brown, soil-dry, days_unwatered-12, webs-no, light-indirect]).
example(11, drought, [leaves-brown, soil-dry, days_unwatered-18, webs-no, light-direct]).
example(12, drought, [leaves-yellow, soil-dry, days_unwatered-16, webs-no, light-low]).
example(13, drought, [leaves-drooping, soil-dry, days_unwatered-10, webs-no, light-low]).
example(14, sunburn, [leaves-brown, soil-dry, days_unwatered-3, webs-no, light-direct]).
example(15, sunburn, [leaves-brown, soil-dry, days_unwatered-5, webs-no, light-direct]).
example(16, sunburn, [leaves-drooping, soil-dry, days_unwatered-4, webs-no, light-direct]).
example(17, sunburn, [leaves-brown, soil-moist, days_unwatered-4, webs-no, light-direct]).
example(18, sunburn, [leaves-yellow, soil-moist, days_unwatered-6, webs-no, light-direct]).
example(19, mites, [leaves-yellow, soil-moist, days_unwatered-5, webs-yes, light-indirect]).
example(20, mites, [leaves-brown, soil-moist, days_unwatered-7, webs-yes, light-direct]).
example(21, mites, [leaves-yellow, soil-moist, days_unwatered-4, webs-yes, light-low]).
example(22, mites, [leaves-drooping, soil-moist, days_unwatered-6, webs-yes, light-indirect]).
example(23, low_light, [leaves-yellow, soil-moist, days_unwatered-6, webs-no, light-low]).
example(24, low_light, [leaves-drooping, soil-moist, days_unwatered-7, webs-no, light-low]).
example(25, low_light, [leaves-yellow, soil-moist, days_unwatered-5, webs-no, light-low]).
example(26, poor_soil, [leaves-yellow, soil-moist, days_unwatered-5, webs-no, light-indirect]).
example(27, poor_soil, [leaves-yellow, soil-moist, days_unwatered-7, webs-no, light-indirect]).
