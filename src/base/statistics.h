// Statistics of a few measurements, among which some may be wild.
#pragma once

#include "base/alloc.h"

typedef KS_ARRAY(double) ks_values;

// These sort the values, and give 0 for none.
double ks_quantile(ks_values *values, double share); // interpolated
double ks_median(ks_values *values);
// The median absolute deviation, scaled to the standard deviation of a normal distribution.
double ks_robust_deviation(ks_values *values);

// The value that Student's t stays below with this probability, which is from 0.5 to 0.9999.
// Degrees of freedom are rounded down, and INFINITY gives the normal distribution.
// It is good to half a percent up to 0.995.
double ks_student_t(double probability, double freedom);
