#include "analyze/explanation.h"

#include <stdlib.h>

void explanation_free(struct explanation *explanation)
{
    findings_free(&explanation->findings);
    attribution_free(&explanation->attribution);
    free(explanation->sites.items);
    *explanation = (struct explanation){0};
}
