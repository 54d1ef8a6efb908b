#include "report/html/assets.h"

#include <string.h>

void assets_add_style(struct text *out)
{
    static const char STYLE[] = {
#include "report/html/assets/page.css.inc"
    };
    text_addf(out, "<style>\n%s</style>\n", STYLE);
}

/* Each after the ones that it imports. */
static const char *const MODULES[] = {
    (const char[]){
#include "report/html/assets/format.js.inc"
    },
    (const char[]){
#include "report/html/assets/model.js.inc"
    },
    (const char[]){
#include "report/html/assets/draw.js.inc"
    },
    (const char[]){
#include "report/html/assets/describe.js.inc"
    },
    (const char[]){
#include "report/html/assets/explorer.js.inc"
    },
    (const char[]){
#include "report/html/assets/links.js.inc"
    },
    (const char[]){
#include "report/html/assets/page.js.inc"
    },
};

/* Inline modules cannot import each other, so they become one, without their one-line imports. */
void assets_add_script(struct text *out)
{
    text_add(out, "<script type=\"module\">\n");
    for (size_t i = 0; i < COUNT_OF(MODULES); i++) {
        for (const char *line = MODULES[i]; *line;) {
            size_t length = strcspn(line, "\n");
            length += line[length] == '\n';
            if (strncmp(line, "import ", strlen("import ")) != 0)
                text_add_bytes(out, line, length);
            line += length;
        }
    }
    text_add(out, "</script>\n");
}
