#include "report/sweep.h"

#include "plots/sweep_words.h"

void sweep_describe(struct document *document, const struct sweep *sweep)
{
    struct sweep_words words = sweep_words_of(sweep);
    document_add(document, BLOCK_CONCLUSION, "%s%s.", words.headline.text,
                 sweep->synthetic ? ", on synthetic data" : "");
    if (*words.growing_work.text)
        document_add(document, BLOCK_WARNING, "%s `--y weak` draws that of weak scaling.",
                     words.growing_work.text);
    const char *const sentences[] = {words.crossings.text, words.eviction.text, words.doubts.text,
                                     words.gaps.text};
    for (size_t i = 0; i < COUNT_OF(sentences); i++)
        if (*sentences[i])
            document_add(document, i < 2 ? BLOCK_ITEM : BLOCK_WARNING, "%s", sentences[i]);
}
