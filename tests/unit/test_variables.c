#include "parse/code/variables.h"
#include "tests/support/testing.h"

#include <stdlib.h>

struct naming_case {
    const char *source; /* the line that allocates is the one after a "@", or else the first */
    const char *variable;
    enum handover handover;
    const char *callee;
    enum handover inner;
};

static void assert_names(const struct naming_case *cases, size_t count)
{
    for (const struct naming_case *one = cases; one < cases + count; one++) {
        char *text = string_copy(one->source);
        char *mark = strchr(text, '@');
        size_t line = 1;
        for (const char *at = text; mark && at < mark; at++)
            line += *at == '\n';
        if (mark)
            *mark = ' ';
        struct source_text source;
        source_text_split(&source, text);
        struct named_memory found = variable_at(&source, line, one->callee ? one->callee : "", one->inner);
        if (strcmp(found.variable, one->variable) != 0 || found.handover != one->handover)
            fail_msg("%s: '%s', handover %d", one->source, found.variable, found.handover);
        source_text_free(&source);
    }
}

#define NAMES(text, name)                                                                                    \
    {                                                                                                        \
        .source = (text), .variable = (name)                                                                 \
    }

TEST(the_ways_that_people_allocate)
{
    static const struct naming_case CASES[] = {
        NAMES("cudaMallocManaged(&a, n);", "a"),
        NAMES("\tcudaMallocManaged( (void**) &d_A , n * sizeof(float) );\r", "d_A"),
        NAMES("checkCudaErrors(cudaMalloc((void **)&(plan->paths), size));", "plan->paths"),
        NAMES("CHECK(cudaMallocManaged(reinterpret_cast<void **>(&rows[i]), n));", "rows[i]"),
        NAMES("cudaError_t err = cudaHostAlloc(&grid.u, bytes, flags); // &other", "grid.u"),
        NAMES("cudaMallocManaged(&wide,\n    n * sizeof *wide);", "wide"),
        NAMES("cudaHostRegister(buffer, n, 0);", "buffer"),
        NAMES("float *x = (float *)managed_alloc(n);", "x"),
        NAMES("ALLOCATE_MANAGED(&field, n);", "field"),
        NAMES("Particle *p = new Particle[n];", "p"),
        NAMES("thrust::universal_vector<float> samples(n);", "samples"),
        NAMES("mesh.nodes.resize(n);", "mesh.nodes"),
    };
    assert_names(CASES, COUNT_OF(CASES));
}

TEST(an_unclear_line_names_nothing)
{
    static const struct naming_case CASES[] = {
        NAMES("cudaMallocManaged(&a, n); cudaMallocManaged(&b, n);", ""),
        NAMES("float *a = my_alloc(n), *b = my_alloc(n);", ""),
        NAMES("array a(n), b(n);", ""),
        NAMES("// cudaMallocManaged(&a, n);", ""),
        NAMES("puts(\"cudaMallocManaged(&a, n)\");", ""),
        NAMES("/*\n@cudaMallocManaged(&a, n);\n*/", ""),
        NAMES("cudaMallocManaged(\n    &a, n);", ""),
        NAMES("cudaMallocPitch(address_of(a), &pitch, w, h);", ""),
        NAMES("int status = solve(&a, &b);", ""),
        NAMES("return solve(a);", ""),
        NAMES("", ""),
    };
    assert_names(CASES, COUNT_OF(CASES));
}

TEST(a_helper_leaves_the_name_to_its_caller)
{
    static const struct naming_case CASES[] = {
        {"T *make(size_t n) {\nT *p;\n@cudaMallocManaged(&p, n);\nreturn p;\n}", "p", HANDOVER_RETURNED, NULL,
         0},
        {"cudaMallocManaged(memory, n);", "", HANDOVER_BY_POINTER, NULL, 0},
        {"auto *b = make<float>(n);", "b", HANDOVER_NONE, "make", HANDOVER_RETURNED},
        {"return make<float>(n);", "", HANDOVER_RETURNED, "make", HANDOVER_RETURNED},
        {"int sum = total(make(n));", "", HANDOVER_NONE, "make", HANDOVER_RETURNED},
        {"make_into(&c, n);", "c", HANDOVER_NONE, "make_into", HANDOVER_BY_POINTER},
        {"make_both(&c, &d, n);", "", HANDOVER_NONE, "make_both", HANDOVER_BY_POINTER},
    };
    assert_names(CASES, COUNT_OF(CASES));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ways_that_people_allocate),
        cmocka_unit_test(an_unclear_line_names_nothing),
        cmocka_unit_test(a_helper_leaves_the_name_to_its_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
