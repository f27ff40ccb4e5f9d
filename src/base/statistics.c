#include "base/statistics.h"

#include <math.h>

#define MAD_TO_DEVIATION 1.4826

double ks_quantile(ks_values *values, double share) {
  if (!values->count) return 0;
  KS_SORT(*values, ks_doubles_ascending);
  double place = share * (double)(values->count - 1);
  double below = values->at[(size_t)floor(place)], above = values->at[(size_t)ceil(place)];
  return below + (above - below) * (place - floor(place));
}

double ks_median(ks_values *values) { return ks_quantile(values, 0.5); }

double ks_robust_deviation(ks_values *values) {
  double median = ks_median(values);
  ks_values distances = {0};
  KS_EACH (value, *values) KS_APPEND(distances, fabs(*value - median));
  double deviation = MAD_TO_DEVIATION * ks_median(&distances);
  free(distances.at);
  return deviation;
}

// By Newton's method, which rises to the answer from 0 since the distribution is concave there.
static double normal_quantile(double probability) {
  double z = 0;
  for (int step = 0; step < 12; step++)
    z += (probability - erfc(-z / M_SQRT2) / 2) * sqrt(2 * M_PI) * exp(z * z / 2);
  return z;
}

// Exact for one and two degrees; beyond, the series of Abramowitz and Stegun 26.7.5.
double ks_student_t(double probability, double freedom) {
  double n = floor(freedom), both_tails = 2 * probability - 1;
  if (n <= 1) return tan(M_PI_2 * both_tails);
  if (n == 2) return both_tails * sqrt(2 / (1 - both_tails * both_tails));
  double z = normal_quantile(probability), s = z * z;
  const double terms[] = {(s + 1) / 4, ((5 * s + 16) * s + 3) / 96,
                          (((3 * s + 19) * s + 17) * s - 15) / 384,
                          ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160};
  return z * (1 + (terms[0] + (terms[1] + (terms[2] + terms[3] / n) / n) / n) / n);
}
