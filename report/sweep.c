#include "report/sweep.h"

#include "plots/sweep_words.h"

void sweep_describe(struct document *document, const struct sweep *sweep)
{
    document_add(document, BLOCK_CONCLUSION, "%s%s.", sweep_headline(sweep).text,
                 sweep->synthetic ? ", on synthetic data" : "");
    for (enum sweep_topic topic = 0; topic < SWEEP_TOPIC_COUNT; topic++) {
        struct name sentence = sweep_sentence(sweep, topic);
        if (*sentence.text)
            document_add(document,
                         topic == SWEEP_CROSSINGS || topic == SWEEP_EVICTION ? BLOCK_ITEM : BLOCK_WARNING,
                         "%s%s", sentence.text,
                         topic == SWEEP_GROWING_WORK ? " `--y weak` draws that of weak scaling." : "");
    }
}
