#include "analyze/explanation.h"

#include <stdlib.h>

void explanation_conclude(struct explanation *explanation, struct attribution attribution)
{
    explanation->findings = findings_detect(&attribution);
    explanation->plan = plan_make(&attribution, &explanation->findings);
    free(attribution.roles);
    attribution.roles = NULL;
    explanation->attribution = attribution;
}

void explanation_free(struct explanation *explanation)
{
    plan_free(&explanation->plan);
    findings_free(&explanation->findings);
    attribution_free(&explanation->attribution);
    free(explanation->sites.items);
    *explanation = (struct explanation){0};
}
