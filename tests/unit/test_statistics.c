/* Each formula that people will quote, against a value that was worked out without it. */
#include "analyze/ranks.h"
#include "analyze/study.h"
#include "tests/support/testing.h"

#include <math.h>

/*
 * A resample's median is at most the kth of n values with the chance that Binomial(n, k/n) exceeds n/2. For
 * n = 27 that is 1.3% at k = 8, 3.6% at 9 and 8.3% at 10: so 95% lies from 9 to 19, and 90% from 10 to 18.
 */
TEST(the_interval_is_the_exact_bootstrap_one_at_95_percent)
{
    double values[27];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = (double)i + 1;
    struct interval above = bootstrap_median_ratio(values, COUNT_OF(values), &(double){2}, 1);
    assert_true(above.low == 4.5 && above.high == 9.5);
    struct interval below = bootstrap_median_ratio(&(double){171}, 1, values, COUNT_OF(values));
    assert_true(below.low == 9 && below.high == 19);
}

TEST(an_even_count_has_the_mean_of_its_middle_two)
{
    assert_true(median_real((double[]){1, 2, 4, 100}, 4) == 3);
    assert_int_equal(median_integer((int64_t[]){1, 2, 5, 100}, 4), 3);
    /* Of 10, 20, 30 and 40, the median is 10 with a chance of 13 in 256, which is over 2.5%. */
    struct interval four = bootstrap_median_ratio((double[]){10, 20, 30, 40}, 4, &(double){1}, 1);
    assert_true(four.low == 10 && four.high == 40);
    /* Of six, it is the least with 0.9%, and at most the mean of the least two with 3.5%. */
    struct interval six = bootstrap_median_ratio((double[]){10, 20, 30, 40, 50, 60}, 6, &(double){1}, 1);
    assert_true(six.low == 15 && six.high == 55);
}

TEST(noise_between_repeats_widens_the_bounds_of_an_estimate)
{
    struct sample sample = {100, {50, 300}, (double[]){80, 100, 150}, 3};
    struct interval interval = sample_interval(&sample);
    assert_true(interval.low == 40 && interval.high == 450);
}

TEST(a_geometric_mean_takes_the_root_of_as_many_as_did_the_same_work)
{
    struct warning unlike = {.kind = WARNING_DIFFERENT_KERNELS, .unlike_work = true};
    const struct comparison pairs[] = {{.slowdown = 2, .low = 1, .high = 4},
                                       {.slowdown = 3, .low = NAN, .high = NAN},
                                       {.slowdown = 36, .low = 9, .high = 144},
                                       {.slowdown = 1000, .warnings = &unlike, .warning_count = 1},
                                       {.slowdown = NAN}};
    struct means means = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        means_add(&means, &pairs[i], 0, format_count((int64_t)i).text);
    means_add(&means, &pairs[3], 1, "3");
    means_add(&means, &pairs[4], 1, "4");
    means_take(&means);
    struct geometric_mean mean = means.series[0].mean;
    assert_float_equal(mean.slowdown, 6, 1e-6);
    assert_float_equal(mean.range.low, 3, 1e-6);
    assert_float_equal(mean.range.high, 12, 1e-6);
    assert_int_equal(mean.pair_count, 3);
    assert_int_equal(mean.doubtful_count, 1);
    assert_true(isnan(means.series[1].mean.slowdown));
    means_free(&means);
}

/* Iglewicz and Hoaglin write the score as 0.6745 × distance / MAD, so 3.5 is reached at 5.189 MADs. */
TEST(an_outlier_has_a_modified_z_score_over_three_and_a_half)
{
    struct dispersion scatter = {.known_count = 9, .median = 10000, .mad = 1000};
    assert_false(dispersion_is_outlier(&scatter, 15188));
    assert_true(dispersion_is_outlier(&scatter, 15191));
    assert_false(dispersion_is_outlier(&scatter, 4812));
    assert_true(dispersion_is_outlier(&scatter, 4809));
    scatter.mad = 0;
    assert_false(dispersion_is_outlier(&scatter, 11000));
    assert_true(dispersion_is_outlier(&scatter, 11001));
}

TEST(usual_noise_falls_by_the_logarithm_between_one_and_ten_milliseconds)
{
    assert_float_equal(usual_noise(1e3), 0.62, 1e-6);
    assert_float_equal(usual_noise(sqrt(10) * 1e6), 0.22271, 1e-5);
    assert_float_equal(usual_noise(1e12), 0.08, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_is_the_exact_bootstrap_one_at_95_percent),
        cmocka_unit_test(an_even_count_has_the_mean_of_its_middle_two),
        cmocka_unit_test(noise_between_repeats_widens_the_bounds_of_an_estimate),
        cmocka_unit_test(a_geometric_mean_takes_the_root_of_as_many_as_did_the_same_work),
        cmocka_unit_test(an_outlier_has_a_modified_z_score_over_three_and_a_half),
        cmocka_unit_test(usual_noise_falls_by_the_logarithm_between_one_and_ten_milliseconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
